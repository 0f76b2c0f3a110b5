package tickd_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"tickd"
	"tickd/internal/private"
	"tickd/tickdv1"
)

func TestStepAdvanceAndResetKeepTime(t *testing.T) {
	f := start(t)
	world := f.create(t, tickd.Builtin("demo"))
	initial := must(world.Hash(f.ctx))(t)

	stepped := must(world.Step(f.ctx, 30))(t)
	equal(t, "the tick", stepped.Tick, 30)
	equal(t, "the time", stepped.Time, 0.5)
	equal(t, "the physics steps", stepped.PhysicsSteps, 60)
	equal(t, "the hash", must(world.Hash(f.ctx))(t), stepped.Hash)
	equal(t, "the tick after a step of none", must(world.Step(f.ctx, 0))(t).Tick, 30)
	equal(t, "the physics steps after 1/30 s", must(world.Advance(f.ctx, 1.0/30))(t).PhysicsSteps, 64)

	reset := must(world.Reset(f.ctx))(t)
	equal(t, "the epoch", reset.Epoch, 1)
	equal(t, "the tick", reset.Tick, 0)
	equal(t, "the hash", reset.Hash, initial)

	again := must(world.Step(f.ctx, 30, tickd.Reset()))(t)
	equal(t, "the epoch", again.Epoch, 2)
	equal(t, "the hash of the same run", again.Hash, stepped.Hash)
	sameBodies(t, again.Bodies, stepped.Bodies)
}

func TestPackedColumnsHoldWhatPlainMessagesDo(t *testing.T) {
	f := start(t)
	world := f.create(t, tickd.Bodies{
		{Name: "floor", Shape: tickd.Plane()},
		{Name: "resting", Shape: tickd.Box(1, 1, 1), Position: tickd.Vec3{Z: 0.5}},
		{
			Name: "tumbling", Shape: tickd.Box(1, 2, 3), Position: tickd.Vec3{X: 9, Y: 8, Z: 500},
			Velocity: tickd.Vec3{X: 1, Y: 2}, AngularVelocity: tickd.Vec3{X: 3, Y: 2, Z: 1},
		},
	})
	state := must(world.Step(f.ctx, 300))(t)
	equal(t, "whether the resting body sleeps", body(t, state, "resting").Sleeping, true)

	ctx := metadata.AppendToOutgoingContext(f.ctx, "authorization", "Bearer "+private.Token(f.server.Address))
	conn := must(grpc.NewClient(f.server.Address, grpc.WithTransportCredentials(insecure.NewCredentials())))(t)
	defer conn.Close()
	plain := must(tickdv1.NewSimulationServiceClient(conn).GetState(ctx, &tickdv1.GetStateRequest{World: world.Name()}))(t)
	vec := func(v *tickdv1.Vec3) tickd.Vec3 { return tickd.Vec3{X: v.X, Y: v.Y, Z: v.Z} }
	var want []tickd.BodyState
	for _, b := range plain.State.Bodies {
		want = append(want, tickd.BodyState{
			ID: b.Id, Name: b.Name, Position: vec(b.Position), Sleeping: b.Sleeping,
			Rotation: tickd.Quaternion{X: b.Rotation.X, Y: b.Rotation.Y, Z: b.Rotation.Z, W: b.Rotation.W},
			Velocity: vec(b.Velocity), AngularVelocity: vec(b.AngularVelocity),
		})
	}
	sameBodies(t, state.Bodies, want)

	slices.Reverse(state.Bodies)
	equal(t, "a body found after reordering", body(t, state, "tumbling"), want[2])
}

func TestEachCommandHasItsEffect(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	after := func(ticks uint64, name string) tickd.BodyState {
		t.Helper()
		return body(t, must(world.Step(f.ctx, ticks))(t), name)
	}
	rest := tickd.BodyChange{
		Position: &tickd.Vec3{}, Rotation: &tickd.Quaternion{W: 1}, Velocity: &tickd.Vec3{}, AngularVelocity: &tickd.Vec3{},
	}

	must(world.SetBody(f.ctx, "ball", tickd.BodyChange{Velocity: &tickd.Vec3{X: 1}, Rotation: &tickd.Quaternion{X: 1}}))(t)
	ball := after(60, "ball")
	near(t, "the position after coasting", ball.Position, tickd.Vec3{X: 1, Z: 1})
	equal(t, "the rotation", ball.Rotation, tickd.Quaternion{X: 1})

	// The crate has a mass of 6 kg, and an inertia of 1 kg m^2 about every axis.
	must(world.SetBody(f.ctx, "ball", tickd.BodyChange{Position: &tickd.Vec3{Z: 100}}))(t)
	must(world.SetBody(f.ctx, "crate", rest))(t)
	must(world.ApplyImpulse(f.ctx, "crate", tickd.Impulse{
		Linear: tickd.Vec3{X: 12}, Angular: tickd.Vec3{X: 1}, Point: &tickd.Vec3{Z: 0.25},
	}))(t)
	near(t, "the velocity after an impulse", after(0, "crate").Velocity, tickd.Vec3{X: 2})
	near(t, "the spin after an impulse", after(0, "crate").AngularVelocity, tickd.Vec3{X: 1, Y: 3})

	must(world.SetBody(f.ctx, "crate", rest))(t)
	must(world.ApplyForce(f.ctx, "crate", tickd.Force{Linear: tickd.Vec3{Y: 12}, Torque: tickd.Vec3{Z: 4}, Duration: new(0.5)}))(t)
	crate := after(60, "crate")
	near(t, "the velocity after a lasting force", crate.Velocity, tickd.Vec3{Y: 1})
	near(t, "the spin after a lasting torque", crate.AngularVelocity, tickd.Vec3{Z: 2})

	must(world.SetBody(f.ctx, "crate", rest))(t)
	must(world.ApplyForce(f.ctx, "crate", tickd.Force{Linear: tickd.Vec3{X: 6}, Point: &tickd.Vec3{Z: 0.5}}))(t)
	crate = after(10, "crate")
	near(t, "the velocity after one tick of force", crate.Velocity, tickd.Vec3{X: 1.0 / 60})
	near(t, "the spin after one tick of force", crate.AngularVelocity, tickd.Vec3{Y: 3.0 / 60})

	must(world.SetGravity(f.ctx, tickd.Vec3{Z: -2}))(t)
	near(t, "the velocity after falling", after(30, "ball").Velocity, tickd.Vec3{X: 1, Z: -1})

	spawned := must(world.Spawn(f.ctx, tickd.Body{Name: "new", Shape: tickd.Sphere(1), Position: tickd.Vec3{X: -9}}))(t)
	if id := after(0, "new").ID; !slices.Equal(spawned.Spawned, []uint32{id}) {
		t.Errorf("spawned %v, want [%d]", spawned.Spawned, id)
	}
	equal(t, "the bodies after a removal", must(world.Remove(f.ctx, "ball"))(t).Status.BodyCount, 2)
	hasNames(t, must(world.State(f.ctx))(t).Bodies, "crate", "new")
}

func TestAStepAppliesItsCommandsBeforeItsTicks(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	state := must(world.Step(f.ctx, 30,
		tickd.Spawn(tickd.Body{Name: "dart", Shape: tickd.Sphere(0.1), Position: tickd.Vec3{X: 5}}),
		tickd.SetBody("dart", tickd.BodyChange{Velocity: &tickd.Vec3{X: 2}}),
	))(t)
	dart := body(t, state, "dart")
	near(t, "the position", dart.Position, tickd.Vec3{X: 6})
	if !slices.Equal(state.Spawned, []uint32{dart.ID}) {
		t.Errorf("spawned %v, want [%d]", state.Spawned, dart.ID)
	}
	hasNames(t, must(world.Advance(f.ctx, 0.1, tickd.Remove("ball")))(t).Bodies, "crate", "dart")
}

func TestARefusalNamesTheFieldAndChangesNothing(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	before := must(world.State(f.ctx))(t)
	nan := &tickd.Vec3{Y: math.NaN()}
	noRate := &tickd.WorldOptions{Name: world.Name(), Timing: &tickd.Timing{PhysicsHz: new(0.0)}}
	spawn := func(scene tickd.Scene) func() error {
		return func() error { return errorOf(world.Spawn(f.ctx, scene)) }
	}

	for name, c := range map[string]struct {
		call         func() error
		kind         error
		field, value string
	}{
		"negative mass": {
			spawn(tickd.Body{Name: "a", Shape: tickd.Sphere(1), Mass: new(-1.0)}), tickd.ErrInvalidArgument, "mass", "-1",
		},
		"negative size":  {spawn(tickd.Body{Name: "a", Shape: tickd.Sphere(-3)}), tickd.ErrInvalidArgument, "sphere", "-3"},
		"no shape":       {spawn(tickd.Body{Name: "a"}), tickd.ErrInvalidArgument, "shape", ""},
		"duplicate name": {spawn(tickd.Body{Name: "ball", Shape: tickd.Sphere(1)}), tickd.ErrAlreadyExists, "name", "ball"},
		"typo":           {spawn(tickd.Text("bodies: [{name: a, shape: plane, mas: 1}]")), tickd.ErrInvalidArgument, "mas", ""},
		"NaN velocity": {
			func() error { return errorOf(world.SetBody(f.ctx, "ball", tickd.BodyChange{Velocity: nan})) },
			tickd.ErrInvalidArgument, "velocity", "NaN",
		},
		"NaN speed": {
			func() error { return errorOf(world.SetRealTimeFactor(f.ctx, math.NaN())) },
			tickd.ErrInvalidArgument, "real_time_factor", "NaN",
		},
		"negative duration": {
			func() error { return errorOf(world.Advance(f.ctx, -1)) }, tickd.ErrInvalidArgument, "seconds", "-1",
		},
		"rate of 0": {
			func() error { return errorOf(f.sim.Load(f.ctx, floating, noRate)) }, tickd.ErrInvalidArgument, "physics_hz", "0",
		},
		"unknown body after a good command": {
			func() error { return errorOf(world.Step(f.ctx, 5, tickd.Remove("crate"), tickd.Remove("bal"))) },
			tickd.ErrNotFound, "commands[1]", "bal",
		},
		"zero command": {
			func() error { return errorOf(world.Apply(f.ctx, tickd.Command{})) }, tickd.ErrInvalidArgument, "commands[0]", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			refused := refusal(t, c.call(), c.kind)
			if !strings.Contains(refused.Field, c.field) || !strings.Contains(refused.Value, c.value) {
				t.Errorf("%#v does not name the field %q and the value %q", refused, c.field, c.value)
			}
			after := must(world.State(f.ctx))(t)
			equal(t, "the hash", after.Hash, before.Hash)
			equal(t, "the state's name", [...]uint64{after.Epoch, after.Tick, after.Revision}, [...]uint64{0, 0, 0})
		})
	}
}

func TestPlaybackIsControlled(t *testing.T) {
	f := start(t)
	world := must(f.sim.World(f.ctx, tickd.DefaultWorld))(t)
	equal(t, "the tick after a single step", must(world.SingleStep(f.ctx))(t).Tick, 1)
	equal(t, "the real-time factor", must(world.SetRealTimeFactor(f.ctx, 4))(t).RealTimeFactor, 4)

	equal(t, "paused after PlayUntil", must(world.PlayUntil(f.ctx, 20))(t).Paused, false)
	eventually(t, "it pauses", func() bool { return must(world.Status(f.ctx))(t).Paused })
	state := must(world.State(f.ctx))(t)
	equal(t, "the tick at which it paused", state.Tick, 20)
	equal(t, "the hash", state.Hash, must(f.create(t, tickd.Builtin("demo")).Step(f.ctx, 20))(t).Hash)

	equal(t, "paused after Play", must(world.Play(f.ctx))(t).Paused, false)
	if refused := refusal(t, errorOf(world.Step(f.ctx, 1)), tickd.ErrFailedPrecondition); refused.Remedy == "" {
		t.Errorf("%#v has no remedy", refused)
	}
	paused := must(world.Pause(f.ctx))(t)
	equal(t, "paused after Pause", paused.Paused, true)
	equal(t, "the tick after a step", must(world.Step(f.ctx, 1))(t).Tick, paused.Tick+1)
}

func TestTheContextEndsALongStep(t *testing.T) {
	f := start(t)
	world := must(f.sim.Load(f.ctx, floating, nil))(t)
	const anHour = 60 * 60 * 60

	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	ended := make(chan error, 1)
	go func() { ended <- errorOf(world.Step(ctx, anHour)) }()
	eventually(t, "the step runs", func() bool { return must(world.Status(f.ctx))(t).Tick > 0 })
	cancel()
	isError(t, <-ended, context.Canceled)

	ctx, cancel = context.WithTimeout(f.ctx, 50*time.Millisecond)
	defer cancel()
	isError(t, errorOf(world.Step(ctx, anHour)), context.DeadlineExceeded)

	// Steps run in order, so this one returns only if the server has given up both.
	if tick := must(world.Step(f.ctx, 1))(t).Tick; tick >= anHour {
		t.Errorf("the world ran on to tick %d", tick)
	}
}

func TestNamesStayRightWhileGoroutinesShareAWorld(t *testing.T) {
	f := start(t)
	world := f.create(t, tickd.Text("gravity: [0, 0, 0]"))
	// A body's name says where it is, so a stale list of names shows.
	nameAt := func(at tickd.Vec3) string { return fmt.Sprintf("at-%.0f-%.0f", at.X, at.Y) }
	check := func(state *tickd.State, err error) {
		if err != nil {
			t.Error(err)
			return
		}
		for _, body := range state.Bodies {
			equal(t, "the name", body.Name, nameAt(body.Position))
		}
	}

	var group sync.WaitGroup
	for x := range 6 {
		group.Go(func() {
			for y := range 25 {
				at := tickd.Vec3{X: float64(x), Y: float64(y)}
				check(world.Step(f.ctx, 1, tickd.Spawn(tickd.Body{Name: nameAt(at), Shape: tickd.Sphere(0.1), Position: at})))
				check(world.State(f.ctx))
				check(world.Step(f.ctx, 0, tickd.Remove(nameAt(at))))
			}
		})
	}
	group.Wait()
	equal(t, "the tick", must(world.State(f.ctx))(t).Tick, 6*25)
}

func TestADragPullsAPointToItsTargetUntilItLetsGo(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	pull := tickd.Pull{Target: &tickd.Vec3{X: 3, Z: 1}, LocalPoint: &tickd.Vec3{X: 0.5}, Duration: new(100.0)}
	must(world.Drag(f.ctx, "ball", pull))(t)
	within(t, "the ball's x", 0.01, []float64{body(t, must(world.Advance(f.ctx, 5))(t), "ball").Position.X}, 2.5)

	away := tickd.Vec3{Y: 1}
	state := must(world.Advance(f.ctx, 1, tickd.Drag("ball", tickd.Pull{}), tickd.SetBody("ball", tickd.BodyChange{Velocity: &away})))(t)
	near(t, "the velocity once let go", body(t, state, "ball").Velocity, away)
}
