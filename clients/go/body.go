package tickd

import (
	"image/color"

	"tickd/tickdv1"
)

// Body is a rigid body as it enters a world, with the keys of a scene file. Only Name is required. A mesh or a
// texture needs a file, so write such a body as [Text].
type Body struct {
	// Name is unique in its world.
	Name string
	// Kind defaults to [BodyDynamic], or to [BodyFixed] for a plane.
	Kind tickdv1.BodyKind
	// Shape is short for a first collider of this shape, at the body's origin.
	Shape *Shape
	// Colliders is what it touches things with.
	Colliders []Collider
	// Visuals is what it looks like. Default: its colliders, unless it is Invisible.
	Visuals   []Visual
	Invisible bool
	// Position is in m.
	Position Vec3
	// Rotation defaults to none.
	Rotation *Quaternion
	// Velocity is in the world frame, in m/s.
	Velocity Vec3
	// AngularVelocity is in the world frame, in rad/s.
	AngularVelocity Vec3
	// Mass is in kg. Default: from Density, in kg/m^3, or else 1. A massless frame has 0, and needs a joint.
	Mass, Density *float64
	// CenterOfMass and Inertia are in the body's frame. Default: those of its shapes.
	CenterOfMass *Vec3
	Inertia      *Inertia
	// LinearDamping and AngularDamping are the rates at which its velocities decay, in 1/s.
	LinearDamping, AngularDamping float64
	// GravityScale defaults to 1.
	GravityScale *float64
	// CCD sweeps it against moving bodies too, so that it cannot pass through them.
	CCD          bool
	LockRotation bool
	// Trigger makes it report what overlaps it, and stop nothing.
	Trigger bool
	// Groups and CollidesWith have a bit for each group. Both of a pair must agree. Default: 1, and every bit.
	Groups, CollidesWith *uint32
	// Ignore names bodies that it never collides with.
	Ignore []string
	// Friction is the Coulomb coefficient. Default 1.
	Friction *float64
	// Restitution is from 0 (no bounce) to 1. Default 0.
	Restitution *float64
	// Color defaults to the viewer's choice.
	Color color.Color
	// Repeat makes a grid of copies, named NAME.0, NAME.1 and so on.
	Repeat *Repeat
}

// Collider is a shape that touches things, placed in its body's frame. What is nil is the body's: see [Body].
type Collider struct {
	Shape                 *Shape
	Position              Vec3
	Rotation              *Quaternion
	Friction, Restitution *float64
	Trigger               bool
	Groups, CollidesWith  *uint32
}

// Visual is a shape that is drawn, placed in its body's frame.
type Visual struct {
	Shape    *Shape
	Position Vec3
	Rotation *Quaternion
	// Color defaults to the body's.
	Color color.Color
}

// Repeat is a grid of copies that starts at the body's position.
type Repeat struct {
	// Count is the copies along the world's X, Y and Z, each at least 1.
	Count [3]uint32
	// Spacing is between neighbours, in m.
	Spacing Vec3
}

func (b Body) source() source { return Bodies{b}.source() }

func (b Body) message() *tickdv1.Body {
	body := &tickdv1.Body{
		Name:            b.Name,
		Kind:            b.Kind,
		Shape:           b.Shape,
		Position:        b.Position.message(),
		Rotation:        b.Rotation.message(),
		Velocity:        unlessZero(b.Velocity),
		AngularVelocity: unlessZero(b.AngularVelocity),
		Mass:            b.Mass,
		Friction:        b.Friction,
		Restitution:     b.Restitution,
		Color:           colorMessage(b.Color),
		Colliders:       each(b.Colliders, Collider.message),
		Visuals:         each(b.Visuals, Visual.message),
		Invisible:       b.Invisible,
		Density:         b.Density,
		CenterOfMass:    b.CenterOfMass.message(),
		Inertia:         b.Inertia,
		LinearDamping:   b.LinearDamping,
		AngularDamping:  b.AngularDamping,
		GravityScale:    b.GravityScale,
		Ccd:             b.CCD,
		LockRotation:    b.LockRotation,
		Trigger:         b.Trigger,
		Groups:          b.Groups,
		CollidesWith:    b.CollidesWith,
		Ignore:          b.Ignore,
	}
	if b.Repeat != nil {
		body.Repeat = &tickdv1.Repeat{Count: b.Repeat.Count[:], Spacing: b.Repeat.Spacing.message()}
	}
	return body
}

func (c Collider) message() *tickdv1.Collider {
	return &tickdv1.Collider{
		Shape: c.Shape, Position: unlessZero(c.Position), Rotation: c.Rotation.message(), Friction: c.Friction,
		Restitution: c.Restitution, Trigger: c.Trigger, Groups: c.Groups, CollidesWith: c.CollidesWith,
	}
}

func (v Visual) message() *tickdv1.Visual {
	return &tickdv1.Visual{
		Shape: v.Shape, Position: unlessZero(v.Position), Rotation: v.Rotation.message(), Color: colorMessage(v.Color),
	}
}

func colorMessage(chosen color.Color) *tickdv1.Color {
	if chosen == nil {
		return nil
	}
	c := color.NRGBAModel.Convert(chosen).(color.NRGBA)
	return &tickdv1.Color{Red: uint32(c.R), Green: uint32(c.G), Blue: uint32(c.B), Alpha: new(uint32(c.A))}
}

// unlessZero leaves out a vector that was never given, such as a velocity, which a fixed body must not have.
func unlessZero(v Vec3) *tickdv1.Vec3 {
	if v == (Vec3{}) {
		return nil
	}
	return v.message()
}

// Bodies is a scene of these bodies, with default settings.
type Bodies []Body

func (bodies Bodies) source() source { return Parts{Bodies: bodies}.source() }
