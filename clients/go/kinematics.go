package tickd

import (
	"cmp"
	"context"
	"slices"

	"tickd/tickdv1"
)

// Pose is where a body's frame is in the world.
type Pose struct {
	// Position is in m.
	Position Vec3
	Rotation Quaternion
}

// Poses is where links would be.
type Poses struct {
	At     Moment
	ByBody map[string]Pose
}

// ForwardKinematics gives the poses of links or massless frames: by default, every link of the mechanisms of the joints
// in positions. A joint that positions leaves out is where it is now, or where the joint that it mimics puts it.
//
// Like the other calls in joint coordinates, it holds a floating base still, and leaves out joints that are constraints.
func (w *World) ForwardKinematics(ctx context.Context, positions ByName, bodies ...string) (*Poses, error) {
	request := &tickdv1.ForwardKinematicsRequest{World: w.name, Bodies: bodies, Positions: positions}
	reply, err := w.client.stub.ForwardKinematics(ctx, request)
	if err != nil {
		return nil, err
	}
	poses := &Poses{At: momentOf(reply.At), ByBody: make(map[string]Pose, len(reply.Poses))}
	for _, pose := range reply.Poses {
		poses.ByBody[pose.Body] = Pose{vec3Of(pose.Position), quaternionOf(pose.Rotation)}
	}
	return poses, nil
}

// Goal is where a link should be, and how to search for it.
type Goal struct {
	// Position is of its origin, in the world frame, in m. Default: anywhere.
	Position *Vec3
	// Rotation is in the world frame. Default: anyhow.
	Rotation *Quaternion
	// Joints are those that may move. Default: all between the base and the link.
	Joints []string
	// Start is where the search starts. Default: where the joints are.
	Start ByName
	// Tolerance is in m and rad. Default 1e-4.
	Tolerance *float64
}

// IKSolution is the best that inverse kinematics found.
type IKSolution struct {
	At Moment
	// Joints are those that could move, and Positions are within their limits.
	Joints    []string
	Positions ByName
	// Reached says whether both errors are within the tolerance.
	Reached bool
	// PositionError is in m, and RotationError in rad.
	PositionError, RotationError float64
}

// InverseKinematics searches for joint positions that put a link at a pose. A goal out of reach is no error: check
// [IKSolution.Reached].
func (w *World) InverseKinematics(ctx context.Context, body string, goal Goal) (*IKSolution, error) {
	reply, err := w.client.stub.InverseKinematics(ctx, &tickdv1.InverseKinematicsRequest{
		World: w.name, Body: body, Position: goal.Position.message(), Rotation: goal.Rotation.message(),
		Joints: goal.Joints, Positions: goal.Start, Tolerance: goal.Tolerance,
	})
	if err != nil {
		return nil, err
	}
	positions, err := byJoint(reply.Joints, reply.Positions)
	if err != nil {
		return nil, err
	}
	return &IKSolution{momentOf(reply.At), reply.Joints, positions, reply.Reached, reply.PositionError, reply.RotationError}, nil
}

// Mechanism picks a robot, and the positions at which to look at it.
type Mechanism struct {
	// Body is any of its links. Default: the mechanism of the joints named, or the world's only one.
	Body string
	// Joints are those to report on. Default: all of its revolute and prismatic joints.
	Joints []string
	// Positions default to where each joint is now, or where the joint that it mimics puts it.
	Positions ByName
}

// Matrix has a column for each joint.
type Matrix struct {
	At     Moment
	Joints []string
	// Rows is indexed as Rows[row][column].
	Rows [][]float64
}

// Jacobian gives how a point of the link m.Body, in that link's frame, moves with each joint. The six rows are the
// point's velocity, then the angular velocity, in the world frame.
func (w *World) Jacobian(ctx context.Context, m Mechanism, localPoint Vec3) (*Matrix, error) {
	reply, err := w.client.stub.GetJacobian(ctx, &tickdv1.GetJacobianRequest{
		World: w.name, Body: m.Body, LocalPoint: localPoint.message(), Joints: m.Joints, Positions: m.Positions,
	})
	if err != nil {
		return nil, err
	}
	return matrixOf(reply.At, reply.Joints, reply.Jacobian)
}

// MassMatrix gives a mechanism's inertia in joint coordinates, armature included.
func (w *World) MassMatrix(ctx context.Context, m Mechanism) (*Matrix, error) {
	request := &tickdv1.GetMassMatrixRequest{World: w.name, Body: m.Body, Joints: m.Joints, Positions: m.Positions}
	reply, err := w.client.stub.GetMassMatrix(ctx, request)
	if err != nil {
		return nil, err
	}
	return matrixOf(reply.At, reply.Joints, reply.MassMatrix)
}

// Motion is how joints move, for [World.InverseDynamics].
type Motion struct {
	// Velocities default to those of the joints now.
	Velocities ByName
	// Accelerations default to 0.
	Accelerations ByName
}

// Dynamics is the efforts that a motion needs against inertia, armature and gravity.
type Dynamics struct {
	At      Moment
	Joints  []string
	Efforts ByName
}

// InverseDynamics gives the efforts that a motion needs. Damping, friction, springs and contacts are left out.
func (w *World) InverseDynamics(ctx context.Context, m Mechanism, motion *Motion) (*Dynamics, error) {
	motion = cmp.Or(motion, &Motion{})
	reply, err := w.client.stub.InverseDynamics(ctx, &tickdv1.InverseDynamicsRequest{
		World: w.name, Body: m.Body, Joints: m.Joints,
		Positions: m.Positions, Velocities: motion.Velocities, Accelerations: motion.Accelerations,
	})
	if err != nil {
		return nil, err
	}
	efforts, err := byJoint(reply.Joints, reply.Efforts)
	if err != nil {
		return nil, err
	}
	return &Dynamics{At: momentOf(reply.At), Joints: reply.Joints, Efforts: efforts}, nil
}

func byJoint(joints []string, numbers []float64) (ByName, error) {
	if len(joints) != len(numbers) {
		return nil, protocolError("%d numbers came for %d joints", len(numbers), len(joints))
	}
	byName := make(ByName, len(joints))
	for i, joint := range joints {
		byName[joint] = numbers[i]
	}
	return byName, nil
}

func matrixOf(at *tickdv1.Moment, joints []string, matrix *tickdv1.Matrix) (*Matrix, error) {
	if len(matrix.GetValues()) != int(matrix.GetRows())*len(joints) {
		return nil, protocolError("a matrix has the wrong count of numbers")
	}
	rows := slices.Collect(slices.Chunk(matrix.GetValues(), max(1, len(joints))))
	return &Matrix{At: momentOf(at), Joints: joints, Rows: rows}, nil
}
