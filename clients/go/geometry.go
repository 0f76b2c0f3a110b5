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

func vec3Messages(points []Vec3) []*tickdv1.Vec3 {
	return each(points, func(point Vec3) *tickdv1.Vec3 { return point.message() })
}

func vec3Of(v *tickdv1.Vec3) Vec3 { return Vec3{v.GetX(), v.GetY(), v.GetZ()} }

func quaternionOf(q *tickdv1.Quaternion) Quaternion {
	return Quaternion{q.GetX(), q.GetY(), q.GetZ(), q.GetW()}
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

// Cone is a cone with its tip toward +Z and the origin half way up, in m.
func Cone(radius, length float64) *Shape {
	return &Shape{Kind: &tickdv1.Shape_Cone{Cone: &tickdv1.Round{Radius: radius, Length: length}}}
}

// Hull is the smallest convex solid that holds some points, in m.
func Hull(points ...Vec3) *Shape {
	hull := &tickdv1.Hull{Points: vec3Messages(points)}
	return &Shape{Kind: &tickdv1.Shape_Hull{Hull: hull}}
}

// Heightfield is a terrain over a rectangle that is centred on the origin, in m. Its rows of heights, which are of one
// length, run from -Y, and each from -X.
func Heightfield(sizeX, sizeY float64, heights [][]float32) *Shape {
	grid := &tickdv1.Heightfield{SizeX: sizeX, SizeY: sizeY, Rows: uint32(len(heights))}
	for _, row := range heights {
		// With the longest row as the width, ragged rows leave too few heights, which the server refuses.
		grid.Columns, grid.Heights = max(grid.Columns, uint32(len(row))), append(grid.Heights, row...)
	}
	return &Shape{Kind: &tickdv1.Shape_Heightfield{Heightfield: grid}}
}

// Plane is everything below the body's XY plane.
func Plane() *Shape {
	return &Shape{Kind: &tickdv1.Shape_Plane{Plane: &tickdv1.Plane{}}}
}
