package tickd

import (
	"context"

	"tickd/tickdv1"
)

// Command is one change to a world. [World.Apply], [World.Step] and [World.Advance] take several, and apply all of
// them or none. Each function that makes one has a method of [World] with the same name, which applies it alone.
type Command struct {
	message *tickdv1.Command
	// spawn stands in for the message of a [Spawn], whose files have to be sent first.
	spawn *source
	// schedule does so for a [Schedule], which may hold one.
	schedule *schedule
}

func (c *Client) messagesOf(ctx context.Context, commands []Command) ([]*tickdv1.Command, error) {
	messages := make([]*tickdv1.Command, len(commands))
	for i, command := range commands {
		messages[i] = command.message
		if command.spawn != nil {
			source, err := c.sendFiles(ctx, *command.spawn)
			if err != nil {
				return nil, err
			}
			messages[i] = &tickdv1.Command{Kind: &tickdv1.Command_Spawn{Spawn: &tickdv1.Spawn{Source: source}}}
		}
		if command.schedule != nil {
			var err error
			if messages[i], err = c.scheduleMessage(ctx, command.schedule); err != nil {
				return nil, err
			}
		}
	}
	return messages, nil
}

func bodyNamed(name string) *tickdv1.BodyRef {
	return &tickdv1.BodyRef{Key: &tickdv1.BodyRef_Name{Name: name}}
}

// Spawn adds a scene's bodies, joints, actuators, sensors and models, which may name bodies that the world has. So a
// fixed [Joint] from a hand is a grasp. The scene's settings are ignored, with a warning.
func Spawn(scene Scene) Command { return Command{spawn: new(sourceOf(scene))} }

// Remove removes a body with its joints and sensors, and wakes whatever rested on it.
func Remove(body string) Command {
	remove := &tickdv1.Remove{Body: bodyNamed(body)}
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_Remove{Remove: remove}}}
}

// RemoveJoint removes a joint, with its actuators. What it held goes on with the velocity that it had.
func RemoveJoint(joint string) Command {
	remove := &tickdv1.RemoveJoint{Joint: joint}
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_RemoveJoint{RemoveJoint: remove}}}
}

// RemoveSensor removes a sensor.
func RemoveSensor(sensor string) Command {
	remove := &tickdv1.RemoveSensor{Sensor: sensor}
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_RemoveSensor{RemoveSensor: remove}}}
}

// RemoveModel removes all of a model's bodies, with their joints and sensors.
func RemoveModel(model string) Command {
	remove := &tickdv1.RemoveModel{Model: model}
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_RemoveModel{RemoveModel: remove}}}
}

// BodyChange is the part of a body's state to set. What is nil stays as it is.
type BodyChange struct {
	// Position is in m.
	Position *Vec3
	Rotation *Quaternion
	// Velocity is in the world frame, in m/s.
	Velocity *Vec3
	// AngularVelocity is in the world frame, in rad/s.
	AngularVelocity *Vec3
}

// SetBody sets a body's state and wakes it. A new position or rotation is a teleport. The base of a robot takes its
// links along.
func SetBody(body string, change BodyChange) Command {
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_SetBody{SetBody: &tickdv1.SetBody{
		Body:            bodyNamed(body),
		Position:        change.Position.message(),
		Rotation:        change.Rotation.message(),
		Velocity:        change.Velocity.message(),
		AngularVelocity: change.AngularVelocity.message(),
	}}}}
}

// Move is where a kinematic body should go. What is nil stays as it is.
type Move struct {
	// Position is in m.
	Position *Vec3
	Rotation *Quaternion
	// Duration is how long it takes, in simulated seconds. Default: one tick.
	Duration *float64
}

// MoveBody sends a kinematic body to a pose at a steady speed, to stop there. It pushes and carries what it touches.
func MoveBody(body string, move Move) Command {
	message := &tickdv1.MoveBody{
		Body: bodyNamed(body), Position: move.Position.message(), Rotation: move.Rotation.message(), Duration: move.Duration,
	}
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_MoveBody{MoveBody: message}}}
}

// Force is a push, in the world frame.
type Force struct {
	// Linear is in N.
	Linear Vec3
	// Torque is in N m.
	Torque Vec3
	// Point is where it acts, in m; it then moves with the body. Default: the centre of mass.
	Point *Vec3
	// Duration is how long it lasts, in simulated seconds. Default: one tick.
	Duration *float64
}

// ApplyForce pushes a dynamic body for a while. Forces on one body add up.
func ApplyForce(body string, force Force) Command {
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_ApplyForce{ApplyForce: &tickdv1.ApplyForce{
		Body:     bodyNamed(body),
		Force:    force.Linear.message(),
		Torque:   force.Torque.message(),
		Point:    force.Point.message(),
		Duration: force.Duration,
	}}}}
}

// Impulse is a blow, in the world frame.
type Impulse struct {
	// Linear is in N s.
	Linear Vec3
	// Angular is in N m s.
	Angular Vec3
	// Point is where it acts, in m. Default: the centre of mass.
	Point *Vec3
}

// ApplyImpulse changes a dynamic body's momentum at once.
func ApplyImpulse(body string, impulse Impulse) Command {
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_ApplyImpulse{ApplyImpulse: &tickdv1.ApplyImpulse{
		Body:           bodyNamed(body),
		Impulse:        impulse.Linear.message(),
		AngularImpulse: impulse.Angular.message(),
		Point:          impulse.Point.message(),
	}}}}
}

// Pull is a spring from a point of a body to a target.
type Pull struct {
	// Target is in the world frame, in m. Nil lets the body go.
	Target *Vec3
	// LocalPoint is in the body's frame, in m. Default: the centre of mass.
	LocalPoint *Vec3
	// Duration is how long it holds on, in simulated seconds. Default 1.
	Duration *float64
}

// Drag pulls a dynamic body with a damped spring that suits its mass, as the viewer's mouse does. It replaces any
// earlier drag of that body.
func Drag(body string, pull Pull) Command {
	drag := &tickdv1.Drag{
		Body: bodyNamed(body), Target: pull.Target.message(), LocalPoint: pull.LocalPoint.message(),
		Duration: pull.Duration,
	}
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_Drag{Drag: drag}}}
}

// SetGravity changes gravity, in m/s^2, until the next reset.
func SetGravity(gravity Vec3) Command {
	set := &tickdv1.SetGravity{Gravity: gravity.message()}
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_SetGravity{SetGravity: set}}}
}

// Reset makes the world what it was when its scene was loaded, in a new epoch.
func Reset() Command {
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_Reset_{Reset_: &tickdv1.Reset{}}}}
}

// Applied is the result of commands.
type Applied struct {
	// Status is the world's, just after them.
	Status *Status
	// Spawned holds the ids of the bodies that they made, in order.
	Spawned []uint32
}

// Apply applies commands in order between two ticks: all of them, or none. The world may be playing.
func (w *World) Apply(ctx context.Context, commands ...Command) (*Applied, error) {
	messages, err := w.client.messagesOf(ctx, commands)
	if err != nil {
		return nil, err
	}
	reply, err := w.client.stub.Apply(ctx, &tickdv1.ApplyRequest{World: w.name, Commands: messages})
	status, err := statusOf(reply, err)
	if err != nil {
		return nil, err
	}
	return &Applied{Status: status, Spawned: reply.Spawned}, nil
}

// Spawn applies the [Spawn] command.
func (w *World) Spawn(ctx context.Context, scene Scene) (*Applied, error) {
	return w.Apply(ctx, Spawn(scene))
}

// Remove applies the [Remove] command.
func (w *World) Remove(ctx context.Context, body string) (*Applied, error) {
	return w.Apply(ctx, Remove(body))
}

// RemoveJoint applies the [RemoveJoint] command.
func (w *World) RemoveJoint(ctx context.Context, joint string) (*Applied, error) {
	return w.Apply(ctx, RemoveJoint(joint))
}

// RemoveSensor applies the [RemoveSensor] command.
func (w *World) RemoveSensor(ctx context.Context, sensor string) (*Applied, error) {
	return w.Apply(ctx, RemoveSensor(sensor))
}

// RemoveModel applies the [RemoveModel] command.
func (w *World) RemoveModel(ctx context.Context, model string) (*Applied, error) {
	return w.Apply(ctx, RemoveModel(model))
}

// MoveBody applies the [MoveBody] command.
func (w *World) MoveBody(ctx context.Context, body string, move Move) (*Applied, error) {
	return w.Apply(ctx, MoveBody(body, move))
}

// SetBody applies the [SetBody] command.
func (w *World) SetBody(ctx context.Context, body string, change BodyChange) (*Applied, error) {
	return w.Apply(ctx, SetBody(body, change))
}

// ApplyForce applies the [ApplyForce] command.
func (w *World) ApplyForce(ctx context.Context, body string, force Force) (*Applied, error) {
	return w.Apply(ctx, ApplyForce(body, force))
}

// ApplyImpulse applies the [ApplyImpulse] command.
func (w *World) ApplyImpulse(ctx context.Context, body string, impulse Impulse) (*Applied, error) {
	return w.Apply(ctx, ApplyImpulse(body, impulse))
}

// Drag applies the [Drag] command.
func (w *World) Drag(ctx context.Context, body string, pull Pull) (*Applied, error) {
	return w.Apply(ctx, Drag(body, pull))
}

// SetGravity applies the [SetGravity] command.
func (w *World) SetGravity(ctx context.Context, gravity Vec3) (*Applied, error) {
	return w.Apply(ctx, SetGravity(gravity))
}
