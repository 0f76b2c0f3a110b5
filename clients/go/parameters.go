package tickd

import (
	"context"

	"tickd/tickdv1"
)

// BodyParameters is what a body is made of. What is nil stays as it is.
type BodyParameters struct {
	// Mass is in kg. The inertia is scaled with it, unless that is given too.
	Mass *float64
	// CenterOfMass and Inertia are in the body's frame.
	CenterOfMass *Vec3
	Inertia      *Inertia
	// Friction and Restitution are of all of its colliders.
	Friction, Restitution *float64
}

// SetBodyParameters changes a body until the next reset. It keeps its pose and velocity.
func SetBodyParameters(body string, p BodyParameters) Command {
	return parametersCommand(&tickdv1.SetParameters{Bodies: []*tickdv1.BodyParameters{{
		Body: bodyNamed(body), Mass: p.Mass, CenterOfMass: p.CenterOfMass.message(), Inertia: p.Inertia,
		Friction: p.Friction, Restitution: p.Restitution,
	}}})
}

// JointParameters is what resists joints' motion.
type JointParameters struct {
	// Damping is effort per unit of velocity.
	Damping ByName
	// Friction is the effort needed to move at all.
	Friction ByName
	// Armature is the inertia of a motor's rotor, as the joint feels it.
	Armature ByName
}

// SetJointParameters changes joints until the next reset.
func SetJointParameters(p JointParameters) Command {
	return parametersCommand(&tickdv1.SetParameters{
		Joints: each(namesIn(p.Damping, p.Friction, p.Armature), func(joint string) *tickdv1.JointParameters {
			return &tickdv1.JointParameters{
				Joint: joint, Damping: p.Damping.of(joint), Friction: p.Friction.of(joint),
				Armature: p.Armature.of(joint),
			}
		}),
	})
}

func parametersCommand(set *tickdv1.SetParameters) Command {
	return Command{message: &tickdv1.Command{Kind: &tickdv1.Command_SetParameters{SetParameters: set}}}
}

// SetBodyParameters applies the [SetBodyParameters] command.
func (w *World) SetBodyParameters(ctx context.Context, body string, parameters BodyParameters) (*Applied, error) {
	return w.Apply(ctx, SetBodyParameters(body, parameters))
}

// SetJointParameters applies the [SetJointParameters] command.
func (w *World) SetJointParameters(ctx context.Context, parameters JointParameters) (*Applied, error) {
	return w.Apply(ctx, SetJointParameters(parameters))
}
