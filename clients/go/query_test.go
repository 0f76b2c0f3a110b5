package tickd_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"tickd"
	"tickd/tickdv1"
)

const yard = tickd.Text(`
bodies:
  - {name: floor, shape: plane}
  - {name: crate, shape: {box: [1, 1, 1]}, position: [3, 0, 0.5]}
  - {name: ball, shape: {sphere: 0.1}, position: [0, 0, 10]}
`)

func TestEachKindOfSensorReads(t *testing.T) {
	f := start(t)
	world := f.create(t, yard)
	lookingDown := &tickd.Quaternion{Y: math.Sqrt(0.5), W: math.Sqrt(0.5)}
	must(world.Step(f.ctx, 20,
		tickd.Spawn(tickd.Sensor{Name: "touch", Body: "crate", Kind: tickd.ContactSensor{}}),
		tickd.Spawn(tickd.Sensor{Name: "imu", Body: "crate", Kind: tickd.IMU{}}),
		tickd.Spawn(tickd.Sensor{
			Name: "camera", Position: tickd.Vec3{X: 3, Z: 4}, Rotation: lookingDown, Kind: tickd.Camera{Width: 5, Height: 3},
		}),
	))(t)
	readings := must(world.ReadSensors(f.ctx))(t)
	equal(t, "the tick", readings.At.Tick, 20)
	touch, camera := readings.Contacts["touch"], readings.Ranges["camera"]
	within(t, "the weight and the pull", 0.1, []float64{touch.Force.Z, readings.IMUs["imu"].Acceleration.Z}, 9.81, 9.81)
	equal(t, "the image", fmt.Sprint(camera.Width, camera.Height, camera.BodyIDs[5:10]), "5 3 [1 1 2 1 1]")
	within(t, "the depths", 0.01, []float64{float64(camera.Distances[0]), float64(camera.Distances[7])}, 4, 3)

	contacts := must(world.Contacts(f.ctx, "floor"))(t).Points
	equal(t, "the number of contacts", len(contacts), len(touch.Contacts))
	equal(t, "the bodies", contacts[0].Body+" "+contacts[0].Other, "floor crate")
	near(t, "the normal", contacts[0].Normal, tickd.Vec3{Z: -1})
	must(world.RemoveSensor(f.ctx, "imu"))(t)
	refusal(t, errorOf(world.ReadSensors(f.ctx, "imu")), tickd.ErrNotFound)
}

func TestRaysOverlapsAndDistances(t *testing.T) {
	f := start(t)
	world := f.create(t, yard)
	rays := []tickd.Ray{{Origin: tickd.Vec3{X: 3, Z: 5}, Direction: tickd.Vec3{Z: -2}}, {Origin: tickd.Vec3{Z: 1}, Direction: tickd.Vec3{Y: 1}}}
	cast := func(options *tickd.RayOptions) []tickd.RayHit {
		return must(world.CastRays(f.ctx, rays, options))(t).Hits
	}
	miss := tickd.RayHit{Distance: math.Inf(1)}
	equal(t, "the hit", cast(nil)[0], tickd.RayHit{Body: "crate", Distance: 4, Point: tickd.Vec3{X: 3, Z: 1}, Normal: tickd.Vec3{Z: 1}})
	equal(t, "the miss", cast(nil)[1], miss)
	equal(t, "the hit past the crate", cast(&tickd.RayOptions{Ignore: []string{"crate"}})[0].Body, "floor")
	equal(t, "the short ray", cast(&tickd.RayOptions{MaxDistance: new(3.0)})[0], miss)
	equal(t, "the hits of no rays", len(must(world.CastRays(f.ctx, nil, nil))(t).Hits), 0)

	overlap := must(world.Overlap(f.ctx, tickd.Sphere(0.6), tickd.Vec3{X: 2, Z: 0.5}, nil))(t)
	equal(t, "the overlap", strings.Join(overlap.Bodies, " "), "floor crate")
	gap := must(world.Distance(f.ctx, "ball", "floor"))(t)
	within(t, "the gap", 1e-5, []float64{gap.Distance, gap.Point.Z, gap.OtherPoint.Z}, 9.9, 9.9, 0)
}

func TestEventsComeWithAStepAndToAWatch(t *testing.T) {
	f := start(t)
	world := f.create(t, yard)
	gate := tickd.Body{Name: "gate", Kind: tickd.BodyFixed, Shape: tickd.Box(1, 1, 1), Position: tickd.Vec3{Z: 5}, Trigger: true}
	must(world.Apply(f.ctx, tickd.Remove("crate"), tickd.Spawn(gate)))(t)
	watching := watch(t, f.ctx, world, &tickd.WatchOptions{Events: true})
	watching.next(t)

	events := append(must(world.WithEvents().Step(f.ctx, 60))(t).Events, must(world.WithEvents().Advance(f.ctx, 0.5))(t).Events...)
	kinds := []tickdv1.EventKind{tickd.TriggerEnter, tickd.TriggerExit, tickd.ContactBegin}
	if !slices.EqualFunc(events, kinds, func(e *tickd.Event, kind tickdv1.EventKind) bool { return e.Kind == kind && e.Other == "ball" }) {
		t.Errorf("the events are %v, want the ball's %v", events, kinds)
	}
	var watched []*tickd.Event
	for tick := uint64(0); tick < 90; {
		view := watching.next(t)
		tick, watched = view.Status.Tick, append(watched, view.Events...)
	}
	if !slices.EqualFunc(watched, events, func(a, b *tickd.Event) bool { return proto.Equal(a, b) }) {
		t.Errorf("the watch saw %v, want %v", watched, events)
	}
	equal(t, "the events not asked for", len(must(world.Step(f.ctx, 90, tickd.Reset()))(t).Events), 0)
}

func TestAWatchCountsTheEventsThatItCannotKeep(t *testing.T) {
	const kept = 1 << 16
	frame := &tickdv1.Frame{Status: &tickd.Status{}, Description: twoBodies, MissedEvents: 2}
	for tick := range uint64(kept + 3) {
		frame.Events = append(frame.Events, &tickd.Event{Tick: tick})
	}
	world := fakeWorld(t, &fakeServer{watch: func(stream grpc.ServerStreamingServer[tickdv1.WatchResponse]) error {
		return stream.Send(whole(frame))
	}})
	view := watch(t, bounded(t), world, nil).next(t)
	equal(t, "the events, the first's tick and the missed", fmt.Sprint(len(view.Events), view.Events[0].Tick, view.MissedEvents), fmt.Sprint(kept, 3, 5))
}
