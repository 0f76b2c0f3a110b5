package tickd

import (
	"cmp"
	"context"
	"math"

	"tickd/tickdv1"
)

// Moment names the state that was read, as [State] does.
type Moment struct {
	Epoch, Tick, Revision uint64
	// Time is in simulated seconds.
	Time float64
}

func momentOf(at *tickdv1.Moment) Moment {
	return Moment{at.GetEpoch(), at.GetTick(), at.GetRevision(), at.GetTime()}
}

// Ray is a half line in the world frame. Its direction may have any length but 0.
type Ray struct{ Origin, Direction Vec3 }

// RayOptions are the settings of [World.CastRays].
type RayOptions struct {
	// MaxDistance is in m. Default 1000.
	MaxDistance *float64
	// Ignore names bodies that the rays pass through, as they do triggers.
	Ignore []string
}

// RayHit is what a ray hit first. For a miss Distance is +Inf, and the rest is zero.
type RayHit struct {
	Body string
	// Distance is in m.
	Distance float64
	// Point and Normal are in the world frame.
	Point, Normal Vec3
}

// RayHits has one hit for each ray that was cast.
type RayHits struct {
	At   Moment
	Hits []RayHit
}

// CastRays finds what each ray hits first.
func (w *World) CastRays(ctx context.Context, rays []Ray, options *RayOptions) (*RayHits, error) {
	options = cmp.Or(options, &RayOptions{})
	reply, err := w.client.stub.CastRays(ctx, &tickdv1.CastRaysRequest{
		World:       w.name,
		Origins:     packVectors(each(rays, func(ray Ray) Vec3 { return ray.Origin })),
		Directions:  packVectors(each(rays, func(ray Ray) Vec3 { return ray.Direction })),
		MaxDistance: options.MaxDistance,
		Ignore:      options.Ignore,
	})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(
		checkColumn("distances", reply.Distances, float32Column, 1, len(rays)),
		checkColumn("normals", reply.Normals, float32Column, 3, len(rays)),
		checkColumn("bodies", reply.Bodies, uint32Column, 1, len(rays)),
	); err != nil {
		return nil, err
	}
	hits := make([]RayHit, len(rays))
	for i, ray := range rays {
		hit := &hits[i]
		hit.Distance = floatAt(reply.Distances, i)
		if id := uint32At(reply.Bodies, i); id != 0 {
			hit.Body, hit.Point, hit.Normal = reply.Names[id], ray.at(hit.Distance), vec3At(reply.Normals, i)
		}
	}
	return &RayHits{At: momentOf(reply.At), Hits: hits}, nil
}

func (r Ray) at(distance float64) Vec3 {
	o, d := r.Origin, r.Direction
	scale := distance / math.Sqrt(d.X*d.X+d.Y*d.Y+d.Z*d.Z)
	return Vec3{o.X + scale*d.X, o.Y + scale*d.Y, o.Z + scale*d.Z}
}

// Overlap is the bodies that overlap a shape, in order of id. Triggers do not count.
type Overlap struct {
	At     Moment
	Bodies []string
}

// Overlap finds the bodies that overlap a shape. A nil rotation is none.
func (w *World) Overlap(ctx context.Context, shape *Shape, position Vec3, rotation *Quaternion) (*Overlap, error) {
	reply, err := w.client.stub.Overlap(ctx, &tickdv1.OverlapRequest{
		World: w.name, Shape: shape, Position: position.message(), Rotation: rotation.message(),
	})
	if err != nil {
		return nil, err
	}
	return &Overlap{At: momentOf(reply.At), Bodies: reply.Bodies}, nil
}

// Gap is the space between two bodies.
type Gap struct {
	At Moment
	// Distance is between their surfaces, in m. It is negative if they overlap.
	Distance float64
	// Point and OtherPoint are the nearest point of each, in the world frame.
	Point, OtherPoint Vec3
}

// Distance measures the gap between two bodies. One with no collider counts as the point at its origin.
func (w *World) Distance(ctx context.Context, body, other string) (*Gap, error) {
	gap, err := w.client.stub.GetDistance(ctx, &tickdv1.GetDistanceRequest{World: w.name, Body: body, Other: other})
	if err != nil {
		return nil, err
	}
	return &Gap{momentOf(gap.At), gap.Distance, vec3Of(gap.Point), vec3Of(gap.OtherPoint)}, nil
}
