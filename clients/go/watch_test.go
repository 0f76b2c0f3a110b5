package tickd_test

import (
	"context"
	"fmt"
	"iter"
	"math"
	"os"
	"slices"
	"testing"

	"go.uber.org/goleak"
	"google.golang.org/protobuf/proto"

	"tickd"
)

var everything = &tickd.WatchOptions{Hz: new(0.0)}

// watcher is a watch loop that a test turns by hand.
type watcher func() (*tickd.View, error, bool)

func watch(t *testing.T, ctx context.Context, world *tickd.World, options *tickd.WatchOptions) watcher {
	next, stop := iter.Pull2(world.Watch(ctx, options))
	t.Cleanup(stop)
	return next
}

func (w watcher) next(t *testing.T) *tickd.View {
	t.Helper()
	view, err, ok := w()
	if err != nil || !ok {
		t.Fatalf("the watch ended: %v", err)
	}
	return view
}

// reach reads on to the view of this state.
func (w watcher) reach(t *testing.T, state *tickd.State) *tickd.View {
	t.Helper()
	for {
		view := w.next(t)
		if s := view.Status; s.Epoch == state.Epoch && s.Tick == state.Tick && s.Revision == state.Revision {
			return view
		}
	}
}

// end reads on to the error, after which nothing may come.
func (w watcher) end(t *testing.T) error {
	t.Helper()
	for {
		if _, err, ok := w(); err != nil || !ok {
			if _, _, more := w(); more {
				t.Error("the watch went on after its error")
			}
			return err
		}
	}
}

func TestTheListOfWorldsIsWatched(t *testing.T) {
	f := start(t)
	next, stop := iter.Pull2(f.sim.WatchWorlds(f.ctx))
	defer stop()
	lists := func(worlds string, batches int) {
		t.Helper()
		list, err, _ := next()
		named(t, must(list, err)(t).Worlds, worlds)
		equal(t, "the number of batches", len(list.Batches), batches)
	}
	lists("default", 0)
	world := must(f.sim.CreateWorld(f.ctx, floating, &tickd.WorldOptions{Name: "a"}))(t)
	lists("a default", 0)
	must(f.sim.CreateBatch(f.ctx, cartpole, 2, nil))(t)
	lists("a default", 1)
	succeeds(t, world.Delete(f.ctx))
	lists("default", 1)

	succeeds(t, f.server.Process.Kill())
	_, err, _ := next()
	unreachableAt(t, err, f.server.Address)
}

func TestLateAndSlowWatchersEndWithTheServersBodies(t *testing.T) {
	f := start(t)
	world := f.create(t, tickd.Builtin("demo"))
	slow := watch(t, f.ctx, world, everything)
	rare := watch(t, f.ctx, world, &tickd.WatchOptions{Hz: new(5.0)})
	first := slow.next(t)
	firstBodies := slices.Clone(first.Bodies)
	rare.next(t)

	var state *tickd.State
	for round := range 40 {
		at := tickd.Vec3{X: 30 + float64(round), Z: 1}
		commands := []tickd.Command{tickd.Spawn(tickd.Body{Name: fmt.Sprint("extra", round), Shape: tickd.Sphere(0.2), Position: at})}
		switch {
		case round == 10:
			commands = append(commands, tickd.Reset())
		case round%3 == 0 && round > 0:
			commands = append(commands, tickd.Remove(fmt.Sprint("extra", round-1)))
		}
		state = must(world.Step(f.ctx, 3, commands...))(t)
	}

	sameBodies(t, slow.reach(t, state).Bodies, state.Bodies)
	sameBodies(t, rare.reach(t, state).Bodies, state.Bodies)
	sameBodies(t, watch(t, f.ctx, world, everything).next(t).Bodies, state.Bodies)
	sameBodies(t, first.Bodies, firstBodies)
}

func TestAWatchHasMotionUnlessItAsksForPosesOnly(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	state := must(world.Step(f.ctx, 5, tickd.SetBody("ball", tickd.BodyChange{Velocity: &tickd.Vec3{X: 1}})))(t)

	want := body(t, state, "ball")
	got, _ := watch(t, f.ctx, world, nil).next(t).Body("ball")
	equal(t, "the ball", got, want)
	want.Velocity = tickd.Vec3{}
	got, _ = watch(t, f.ctx, world, &tickd.WatchOptions{PosesOnly: true}).next(t).Body("ball")
	equal(t, "its pose alone", got, want)
}

func TestAWatchMarksTeleportsAndFollowsALoad(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	watching := watch(t, f.ctx, world, everything)
	first := watching.next(t)

	state := must(world.Step(f.ctx, 0, tickd.SetBody("crate", tickd.BodyChange{Position: &tickd.Vec3{X: 9}})))(t)
	view := watching.reach(t, state)
	if want := []uint32{body(t, state, "crate").ID}; !slices.Equal(view.Teleported, want) {
		t.Errorf("teleported %v, want %v", view.Teleported, want)
	}
	equal(t, "the description", view.Description, first.Description)
	equal(t, "the teleports of the next tick", len(watching.reach(t, must(world.Step(f.ctx, 1))(t)).Teleported), 0)

	must(f.sim.Load(f.ctx, tickd.Builtin("demo"), &tickd.WorldOptions{Name: world.Name()}))(t)
	state = must(world.State(f.ctx))(t)
	sameBodies(t, watching.reach(t, state).Bodies, state.Bodies)
}

func TestTwentyThousandBodiesComeInChunks(t *testing.T) {
	f := start(t)
	world := f.create(t, tickd.Body{
		Name: "grain", Shape: tickd.Sphere(0.1),
		Repeat: &tickd.Repeat{Count: [3]uint32{50, 40, 10}, Spacing: tickd.Vec3{X: 2, Y: 2, Z: 2}},
	})
	description := must(world.Describe(f.ctx))(t)
	equal(t, "the bodies described", len(description.Bodies), 20_000)
	if size := proto.Size(description); size <= 1<<20 {
		t.Fatalf("a description of %d bytes is not chunked", size)
	}

	watching := watch(t, f.ctx, world, everything)
	first := watching.next(t)
	equal(t, "whether both descriptions agree", proto.Equal(first.Description, description), true)
	sameBodies(t, first.Bodies, must(world.State(f.ctx))(t).Bodies)
	last, _ := first.Body("grain.19999")
	equal(t, "the last position", last.Position, tickd.Vec3{X: 98, Y: 78, Z: 18})

	// Every body falls, and at 57 bytes each this frame passes 1 MiB with no description.
	state := must(world.Step(f.ctx, 1))(t)
	sameBodies(t, watching.reach(t, state).Bodies, state.Bodies)
}

func TestLeavingTheLoopLeaksNothing(t *testing.T) {
	f := start(t)
	world := must(f.sim.World(f.ctx, tickd.DefaultWorld))(t)
	must(world.Play(f.ctx))(t)
	running := goleak.IgnoreCurrent()

	views := world.Watch(f.ctx, nil)
	for range 3 {
		for view, err := range views {
			if must(view, err)(t).Status.Tick > 0 {
				break
			}
		}
	}
	func() {
		defer func() { equal(t, "the panic", recover(), any("in the loop")) }()
		for range views {
			panic("in the loop")
		}
	}()

	goleak.VerifyNone(t, running)
	eventually(t, "the server has no watchers", func() bool { return must(world.Status(f.ctx))(t).Watchers == 0 })
}

func TestAWatchEndsWithTheReason(t *testing.T) {
	f := start(t)
	started := func(ctx context.Context, world *tickd.World) watcher {
		watching := watch(t, ctx, world, nil)
		watching.next(t)
		return watching
	}
	world := f.create(t, floating)

	backward := watch(t, f.ctx, world, &tickd.WatchOptions{Hz: new(-1.0)})
	equal(t, "the field", refusal(t, backward.end(t), tickd.ErrInvalidArgument).Field, "hz")

	ctx, cancel := context.WithCancel(f.ctx)
	watching := started(ctx, world)
	cancel()
	isError(t, watching.end(t), context.Canceled)

	watching = started(f.ctx, world)
	equal(t, "the result of Delete", world.Delete(f.ctx), nil)
	isError(t, watching.end(t), tickd.ErrNotFound)
	isError(t, watch(t, f.ctx, world, nil).end(t), tickd.ErrNotFound)
}

func TestAWatchNamesAServerThatGoesAway(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String(), func(t *testing.T) {
			f := start(t)
			watching := watch(t, f.ctx, f.create(t, floating), nil)
			watching.next(t)
			equal(t, "the result of Signal", f.server.Process.Signal(signal), nil)
			unreachableAt(t, watching.end(t), f.server.Address)
		})
	}
}

func TestACompactWatchSeesRoundedPoses(t *testing.T) {
	f, ctx := start(t), bounded(t)
	world := f.create(t, tickd.Text(`bodies:
  - {name: far, shape: {sphere: 0.1}, position: [600, 0, 9]}
  - {name: near, shape: {sphere: 0.1}, position: [-1.2344, 0, 9], angular_velocity: [1, -2, 3]}`))
	views := watch(t, ctx, world, &tickd.WatchOptions{Hz: new(0.0), Compact: true})
	views.next(t)
	state := must(world.Step(ctx, 30))(t)
	view := views.reach(t, state)

	equal(t, "the far body", view.Bodies[0].Position, state.Bodies[0].Position)
	seen, exact := view.Bodies[1], state.Bodies[1]
	equal(t, "the near body", seen.Position, tickd.Vec3{X: -1.234, Z: math.Round(exact.Position.Z*1000) / 1000})
	a, b := seen.Rotation, exact.Rotation
	if max(math.Abs(a.X-b.X), math.Abs(a.Y-b.Y), math.Abs(a.Z-b.Z), math.Abs(a.W-b.W)) > 1e-3 {
		t.Errorf("the rotation is %v, not %v", a, b)
	}
}
