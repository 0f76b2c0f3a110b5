package tickd

import "tickd/tickdv1"

// Vec3 is a vector in a right-handed frame with Z up.
type Vec3 struct{ X, Y, Z float64 }

// Quaternion is a rotation. It has unit length, so no rotation is Quaternion{W: 1}.
type Quaternion struct{ X, Y, Z, W float64 }

func (v *Vec3) message() *tickdv1.Vec3 {
	if v == nil {
		return nil
	}
	return &tickdv1.Vec3{X: v.X, Y: v.Y, Z: v.Z}
}

func (q *Quaternion) message() *tickdv1.Quaternion {
	if q == nil {
		return nil
	}
	return &tickdv1.Quaternion{X: q.X, Y: q.Y, Z: q.Z, W: q.W}
}

// Box is a box with these full extents, in m.
func Box(x, y, z float64) *Shape {
	return &Shape{Kind: &tickdv1.Shape_Box{Box: &tickdv1.Vec3{X: x, Y: y, Z: z}}}
}

// Sphere is a sphere with this radius, in m.
func Sphere(radius float64) *Shape {
	return &Shape{Kind: &tickdv1.Shape_Sphere{Sphere: radius}}
}

// Capsule is a capsule along Z, in m. Its length leaves out the two caps.
func Capsule(radius, length float64) *Shape {
	return &Shape{Kind: &tickdv1.Shape_Capsule{Capsule: &tickdv1.Round{Radius: radius, Length: length}}}
}

// Cylinder is a cylinder along Z, in m.
func Cylinder(radius, length float64) *Shape {
	return &Shape{Kind: &tickdv1.Shape_Cylinder{Cylinder: &tickdv1.Round{Radius: radius, Length: length}}}
}

// Plane is everything below the body's XY plane.
func Plane() *Shape {
	return &Shape{Kind: &tickdv1.Shape_Plane{Plane: &tickdv1.Plane{}}}
}
