package tickd

import (
	"slices"

	"tickd/tickdv1"
)

// Selector picks some of a world's numbers. A list of selectors lays them out as one flat array, in the list's order.
// Each number has a name, such as "elbow.position" or "crate.velocity.z".
//
// The functions that make one take patterns: names in which * matches any text and ? any one character. Each pattern
// brings its matches in the description's order, and is an error if it has none. No patterns means everything.
type Selector struct {
	quantity tickdv1.Quantity
	patterns []string
}

func selectorMessages(selectors []Selector) []*tickdv1.Selector {
	return each(selectors, func(s Selector) *tickdv1.Selector {
		return &tickdv1.Selector{Quantity: s.quantity, Patterns: s.patterns}
	})
}

// SelectState picks where everything is and how it moves: the pose and velocities of each free base, then all
// joints' positions, and then their velocities.
func SelectState() Selector { return Selector{quantity: tickdv1.Quantity_QUANTITY_STATE} }

// SelectGravity picks gravity: x y z, in m/s^2.
func SelectGravity() Selector { return Selector{quantity: tickdv1.Quantity_QUANTITY_GRAVITY} }

// SelectControls picks the controls of actuators, such as an MJCF file's.
func SelectControls(patterns ...string) Selector {
	return Selector{tickdv1.Quantity_QUANTITY_ACTUATOR_CONTROL, slices.Clone(patterns)}
}

// SelectReadings picks what sensors read. A contact sensor gives a force, an IMU its rotation, angular velocity and
// acceleration, and the others a distance for each ray.
func SelectReadings(patterns ...string) Selector {
	return Selector{tickdv1.Quantity_QUANTITY_SENSOR_READING, slices.Clone(patterns)}
}

// JointSelection is some revolute and prismatic joints. Each method picks one number of each, to read or to set.
type JointSelection struct{ patterns []string }

// SelectJoints chooses joints by their names: see [Selector].
func SelectJoints(patterns ...string) JointSelection { return JointSelection{slices.Clone(patterns)} }

// Position is in rad or m. Setting it teleports.
func (j JointSelection) Position() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_JOINT_POSITION, j.patterns}
}

// Velocity is in rad/s or m/s.
func (j JointSelection) Velocity() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_JOINT_VELOCITY, j.patterns}
}

// Effort is in N m or N. It sets the feed-forward, and reads as in [JointState].
func (j JointSelection) Effort() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_JOINT_EFFORT, j.patterns}
}

// TargetPosition is in rad or m. With no target it reads as the position.
func (j JointSelection) TargetPosition() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_JOINT_TARGET_POSITION, j.patterns}
}

// TargetVelocity is in rad/s or m/s. With no target it reads as 0.
func (j JointSelection) TargetVelocity() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_JOINT_TARGET_VELOCITY, j.patterns}
}

// Kp is the drive's position gain: see [Targets].
func (j JointSelection) Kp() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_JOINT_KP, j.patterns}
}

// Kd is the drive's velocity gain.
func (j JointSelection) Kd() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_JOINT_KD, j.patterns}
}

// Damping is as in [JointParameters].
func (j JointSelection) Damping() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_JOINT_DAMPING, j.patterns}
}

// Friction is as in [JointParameters].
func (j JointSelection) Friction() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_JOINT_FRICTION, j.patterns}
}

// Armature is as in [JointParameters].
func (j JointSelection) Armature() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_JOINT_ARMATURE, j.patterns}
}

// BodySelection is some bodies. Each method picks a few numbers of each, to read or to set unless it says otherwise.
type BodySelection struct{ patterns []string }

// SelectBodies chooses bodies by their names: see [Selector].
func SelectBodies(patterns ...string) BodySelection { return BodySelection{slices.Clone(patterns)} }

// Position is x y z, in m. Setting it teleports.
func (b BodySelection) Position() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_POSITION, b.patterns}
}

// Rotation is x y z w. Setting it teleports.
func (b BodySelection) Rotation() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_ROTATION, b.patterns}
}

// Velocity is of the centre of mass, in the world frame: x y z, in m/s.
func (b BodySelection) Velocity() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_VELOCITY, b.patterns}
}

// AngularVelocity is in the world frame: x y z, in rad/s.
func (b BodySelection) AngularVelocity() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_ANGULAR_VELOCITY, b.patterns}
}

// LocalVelocity is the velocity along the body's own axes. It cannot be set.
func (b BodySelection) LocalVelocity() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_LOCAL_VELOCITY, b.patterns}
}

// LocalAngularVelocity is the angular velocity along the body's own axes. It cannot be set.
func (b BodySelection) LocalAngularVelocity() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_LOCAL_ANGULAR_VELOCITY, b.patterns}
}

// ContactForce is the sum over the last physics step's contacts, in the world frame: x y z, in N. It cannot be set.
func (b BodySelection) ContactForce() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_CONTACT_FORCE, b.patterns}
}

// Force pushes the centre of mass for one step, in the world frame: x y z, in N. It cannot be read.
func (b BodySelection) Force() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_FORCE, b.patterns}
}

// Torque turns the body for one step, in the world frame: x y z, in N m. It cannot be read.
func (b BodySelection) Torque() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_TORQUE, b.patterns}
}

// Mass is in kg.
func (b BodySelection) Mass() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_MASS, b.patterns}
}

// CenterOfMass is in the body's frame: x y z, in m.
func (b BodySelection) CenterOfMass() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_CENTER_OF_MASS, b.patterns}
}

// Inertia is xx yy zz xy xz yz, in kg m^2.
func (b BodySelection) Inertia() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_INERTIA, b.patterns}
}

// Friction sets that of all the body's colliders, and reads as the first's.
func (b BodySelection) Friction() Selector {
	return Selector{tickdv1.Quantity_QUANTITY_BODY_FRICTION, b.patterns}
}
