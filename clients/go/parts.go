package tickd

import "tickd/tickdv1"

// Parts is a scene of these things, with default settings. When spawned, they may name bodies that the world has.
type Parts struct {
	Bodies    []Body
	Joints    []Joint
	Actuators []*Actuator
	Sensors   []Sensor
}

func (p Parts) source() source {
	scene := &tickdv1.Scene{
		Bodies:    each(p.Bodies, Body.message),
		Joints:    each(p.Joints, Joint.message),
		Actuators: p.Actuators,
		Sensors:   each(p.Sensors, Sensor.message),
	}
	return source{message: &tickdv1.SceneSource{Source: &tickdv1.SceneSource_Scene{Scene: scene}}}
}

func each[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Joint joins two bodies as they stand, with the keys of a scene file. Name, Kind and Child are required. Units are
// rad and N m for one that turns, and m and N for one that slides. [tickdv1.Joint] explains each field.
type Joint struct {
	Name string
	// Kind is [JointFixed], [JointRevolute], [JointPrismatic], [JointSpherical] or [JointSpring].
	Kind tickdv1.JointKind
	// Parent defaults to the world.
	Parent, Child string
	// Anchor, and a spring's ChildAnchor, are in the world frame. Default: the child's origin.
	Anchor, ChildAnchor *Vec3
	// Axis is in the world frame. Default: Z.
	Axis *Vec3
	// Reference is its position as the bodies stand, and Position where it starts. Default: 0, and Reference.
	Reference float64
	Position  *float64
	Velocity  float64
	Limits    *Range

	Damping, Friction, Armature, Stiffness float64
	RestPosition                           *float64
	MaxEffort, MaxVelocity                 *float64
	Mimic                                  *Mimic
	Drive                                  *Drive
	// Collide says whether parent and child do. Default: only for a spring.
	Collide              *bool
	InSeries, Constraint bool
}

func (j Joint) source() source { return Parts{Joints: []Joint{j}}.source() }

func (j Joint) message() *tickdv1.Joint {
	return &tickdv1.Joint{
		Name: j.Name, Kind: j.Kind, Parent: j.Parent, Child: j.Child,
		Anchor: j.Anchor.message(), ChildAnchor: j.ChildAnchor.message(), Axis: j.Axis.message(),
		Reference: j.Reference, Position: j.Position, Velocity: j.Velocity, Limits: j.Limits,
		Damping: j.Damping, Friction: j.Friction, Armature: j.Armature, Stiffness: j.Stiffness,
		RestPosition: j.RestPosition, MaxEffort: j.MaxEffort, MaxVelocity: j.MaxVelocity,
		Mimic: j.Mimic, Drive: j.Drive, Collide: j.Collide, InSeries: j.InSeries, Constraint: j.Constraint,
	}
}

// Sensor is a sensor on a body. It looks along its +X, with +Z up. Name and Kind are required.
type Sensor struct {
	Name string
	// Body defaults to the world.
	Body string
	// Position and Rotation are in the body's frame.
	Position Vec3
	Rotation *Quaternion
	Kind     SensorKind
}

// SensorKind is a [ContactSensor], [IMU], [RaySensor], [Lidar] or [Camera].
type SensorKind interface{ fill(*tickdv1.Sensor) }

// ContactSensor reads what touches its body.
type ContactSensor struct{}

// IMU reads its orientation, rate of turn and specific force.
type IMU struct{}

// RaySensor reads one distance.
type RaySensor struct {
	// MaxRange is in m. Default 100.
	MaxRange float64
}

// Lidar reads a fan of distances, from the top left. A field that is 0 takes its default.
type Lidar struct {
	// Columns and Rows default to 360 and 1.
	Columns, Rows uint32
	// HorizontalFOV and VerticalFOV are from the first ray to the last, in rad. Default: a full turn, and 0.
	HorizontalFOV, VerticalFOV float64
	// MinRange and MaxRange are in m. Default 0 and 100.
	MinRange, MaxRange float64
}

// Camera reads depth and segmentation, by a ray through each pixel. A field that is 0 takes its default.
type Camera struct {
	// Width and Height default to 160 and 120.
	Width, Height uint32
	// VerticalFOV is in rad. Default pi / 3.
	VerticalFOV float64
	// MinRange and MaxRange are in m. Default 0 and 100.
	MinRange, MaxRange float64
}

func (s Sensor) source() source { return Parts{Sensors: []Sensor{s}}.source() }

func (s Sensor) message() *tickdv1.Sensor {
	sensor := &tickdv1.Sensor{Name: s.Name, Body: s.Body, Position: unlessZero(s.Position), Rotation: s.Rotation.message()}
	if s.Kind != nil {
		s.Kind.fill(sensor)
	}
	return sensor
}

func (ContactSensor) fill(s *tickdv1.Sensor) {
	s.Kind = &tickdv1.Sensor_Contact{Contact: &tickdv1.ContactSensor{}}
}

func (IMU) fill(s *tickdv1.Sensor) { s.Kind = &tickdv1.Sensor_Imu{Imu: &tickdv1.Imu{}} }

func (r RaySensor) fill(s *tickdv1.Sensor) {
	s.Kind = &tickdv1.Sensor_Ray{Ray: &tickdv1.RaySensor{MaxRange: given(r.MaxRange)}}
}

func (l Lidar) fill(s *tickdv1.Sensor) {
	s.Kind = &tickdv1.Sensor_Lidar{Lidar: &tickdv1.Lidar{
		Columns: given(l.Columns), Rows: given(l.Rows), HorizontalFov: given(l.HorizontalFOV),
		VerticalFov: l.VerticalFOV, MinRange: l.MinRange, MaxRange: given(l.MaxRange),
	}}
}

func (c Camera) fill(s *tickdv1.Sensor) {
	s.Kind = &tickdv1.Sensor_Camera{Camera: &tickdv1.Camera{
		Width: given(c.Width), Height: given(c.Height), VerticalFov: given(c.VerticalFOV),
		MinRange: c.MinRange, MaxRange: given(c.MaxRange),
	}}
}

// given leaves out a number for which 0 can only mean the default.
func given[Number uint32 | float64](number Number) *Number {
	if number == 0 {
		return nil
	}
	return &number
}
