package tickd

import (
	"context"
	"maps"
	"slices"

	"tickd/tickdv1"
)

// ByName is a number for each of some joints or actuators. Units are rad and N m for a joint that turns, and m and N
// for one that slides.
type ByName map[string]float64

func (b ByName) of(name string) *float64 {
	if number, ok := b[name]; ok {
		return &number
	}
	return nil
}

// namesIn sorts the names, so that equal maps give equal commands.
func namesIn(all ...ByName) []string {
	var names []string
	for _, numbers := range all {
		names = slices.AppendSeq(names, maps.Keys(numbers))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Targets are what joints' drives follow until they are changed. At every physics step, within a joint's limits:
//
//	effort = kp x position error + kd x velocity error + ki x integral + feed-forward
type Targets struct {
	Position, Velocity ByName
	// Effort is the feed-forward.
	Effort ByName
	// Replace first drops these joints' other targets, as when going from position control to effort.
	Replace bool
	// Controls are those of actuators, as in [SetControls].
	Controls ByName
	// Expiry releases all of these after so many simulated seconds, unless they get another target first. So a program
	// that crashes leaves no torque on. Default: never.
	Expiry *float64
}

// SetTargets drives joints. One with no gains gets some, which [World.Describe] reports.
func SetTargets(t Targets) Command {
	return targetsCommand(&tickdv1.SetTargets{
		Joints: each(namesIn(t.Position, t.Velocity, t.Effort), func(joint string) *tickdv1.JointTarget {
			return &tickdv1.JointTarget{
				Joint: joint, Position: t.Position.of(joint), Velocity: t.Velocity.of(joint), Effort: t.Effort.of(joint),
				Release: t.Replace,
			}
		}),
		Actuators: each(namesIn(t.Controls), func(actuator string) *tickdv1.ActuatorControl {
			return &tickdv1.ActuatorControl{Actuator: actuator, Control: t.Controls[actuator]}
		}),
		Expiry: t.Expiry,
	})
}

// Release drops joints' targets, so that they go limp.
func Release(joints ...string) Command {
	release := func(joint string) *tickdv1.JointTarget { return &tickdv1.JointTarget{Joint: joint, Release: true} }
	return targetsCommand(&tickdv1.SetTargets{Joints: each(joints, release)})
}

// SetControls sets the controls of actuators, such as an MJCF file's. They last until they are changed.
func SetControls(controls ByName) Command { return SetTargets(Targets{Controls: controls}) }

// ReleaseActuators switches actuators off until their next control.
func ReleaseActuators(actuators ...string) Command {
	return targetsCommand(&tickdv1.SetTargets{
		Actuators: each(actuators, func(actuator string) *tickdv1.ActuatorControl {
			return &tickdv1.ActuatorControl{Actuator: actuator, Release: true}
		}),
	})
}

func targetsCommand(targets *tickdv1.SetTargets) Command {
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_SetTargets{SetTargets: targets}}}
}

// Gains are the gains and limits of joints' drives: see [Targets].
type Gains struct{ Kp, Kd, Ki, MaxEffort, MaxVelocity ByName }

// SetGains changes gains and limits until the next reset.
func SetGains(g Gains) Command {
	joints := each(namesIn(g.Kp, g.Kd, g.Ki, g.MaxEffort, g.MaxVelocity), func(joint string) *tickdv1.JointGains {
		return &tickdv1.JointGains{
			Joint: joint, Kp: g.Kp.of(joint), Kd: g.Kd.of(joint), Ki: g.Ki.of(joint),
			MaxEffort: g.MaxEffort.of(joint), MaxVelocity: g.MaxVelocity.of(joint),
		}
	})
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_SetGains{SetGains: &tickdv1.SetGains{Joints: joints}}}}
}

// JointChange is the part of joints' state to set.
type JointChange struct{ Position, Velocity ByName }

// SetJointState teleports joints, and those that mimic them. Targets stay, and a position outside the limits is clamped.
func SetJointState(change JointChange) Command {
	set := &tickdv1.SetJointState{
		Joints: each(namesIn(change.Position, change.Velocity), func(joint string) *tickdv1.JointValues {
			return &tickdv1.JointValues{Joint: joint, Position: change.Position.of(joint), Velocity: change.Velocity.of(joint)}
		}),
	}
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_SetJointState{SetJointState: set}}}
}

// SetSphericalJoint teleports a spherical joint. The rotation is how far the child has turned since the joint was made,
// and the angular velocity is in rad/s. What is nil stays as it is.
func SetSphericalJoint(joint string, rotation *Quaternion, angularVelocity *Vec3) Command {
	set := &tickdv1.SetJointState{Joints: []*tickdv1.JointValues{
		{Joint: joint, Rotation: rotation.message(), AngularVelocity: angularVelocity.message()},
	}}
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_SetJointState{SetJointState: set}}}
}

// SetTargets applies the [SetTargets] command.
func (w *World) SetTargets(ctx context.Context, targets Targets) (*Applied, error) {
	return w.Apply(ctx, SetTargets(targets))
}

// Release applies the [Release] command.
func (w *World) Release(ctx context.Context, joints ...string) (*Applied, error) {
	return w.Apply(ctx, Release(joints...))
}

// SetControls applies the [SetControls] command.
func (w *World) SetControls(ctx context.Context, controls ByName) (*Applied, error) {
	return w.Apply(ctx, SetControls(controls))
}

// ReleaseActuators applies the [ReleaseActuators] command.
func (w *World) ReleaseActuators(ctx context.Context, actuators ...string) (*Applied, error) {
	return w.Apply(ctx, ReleaseActuators(actuators...))
}

// SetGains applies the [SetGains] command.
func (w *World) SetGains(ctx context.Context, gains Gains) (*Applied, error) {
	return w.Apply(ctx, SetGains(gains))
}

// SetJointState applies the [SetJointState] command.
func (w *World) SetJointState(ctx context.Context, change JointChange) (*Applied, error) {
	return w.Apply(ctx, SetJointState(change))
}

// SetSphericalJoint applies the [SetSphericalJoint] command.
func (w *World) SetSphericalJoint(ctx context.Context, joint string, rotation *Quaternion, angularVelocity *Vec3,
) (*Applied, error) {
	return w.Apply(ctx, SetSphericalJoint(joint, rotation, angularVelocity))
}
