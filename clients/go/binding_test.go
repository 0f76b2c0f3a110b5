package tickd_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tickd"
	"tickd/tickdtest"
)

const cartpole = tickd.Builtin("cartpole")

var (
	pushCart    = []tickd.Selector{tickd.SelectJoints("slider").Effort()}
	jointMotion = []tickd.Selector{tickd.SelectJoints("*").Position(), tickd.SelectJoints("*").Velocity()}
)

func bind(t *testing.T, world *tickd.World, options *tickd.BindOptions) *tickd.Binding {
	t.Helper()
	io := must(world.Bind(bounded(t), options))(t)
	t.Cleanup(func() { io.Close() })
	return io
}

func inBackground(call func() error) <-chan error {
	ended := make(chan error, 1)
	go func() { ended <- call() }()
	return ended
}

func named(t *testing.T, got []string, want string) {
	t.Helper()
	equal(t, "the names", strings.Join(got, " "), want)
}

func mentions(t *testing.T, err, kind error, text string) {
	t.Helper()
	if refused := refusal(t, err, kind); !strings.Contains(refused.Message, text) {
		t.Errorf("%q does not mention %q", refused, text)
	}
}

func TestABindingActsStepsAndObservesThatTick(t *testing.T) {
	f := start(t)
	world, twin := f.create(t, cartpole), f.create(t, cartpole)
	io := bind(t, world, &tickd.BindOptions{Act: pushCart, Observe: jointMotion})
	named(t, io.ActionNames(), "slider.effort")
	named(t, io.ObservationNames(), "slider.position hinge.position slider.velocity hinge.velocity")
	within(t, "the start", 1e-6, must(io.Observe(f.ctx))(t).Values, 0, 0.02, 0, 0)

	push := tickd.SetTargets(tickd.Targets{Effort: tickd.ByName{"slider": 4}})
	knock := tickd.ApplyImpulse("pole", tickd.Impulse{Linear: tickd.Vec3{X: 0.1}})
	same := func(got *tickd.Observation, want *tickd.State) {
		t.Helper()
		slider, hinge := joint(t, want, "slider"), joint(t, want, "hinge")
		within(t, "the observation", 0, got.Values, slider.Position, hinge.Position, slider.Velocity, hinge.Velocity)
		equal(t, "the moment", got.At, tickd.Moment{Epoch: want.Epoch, Tick: want.Tick, Time: want.Time})
		if value, found := got.Value("hinge.velocity"); !found || value != hinge.Velocity {
			t.Errorf("hinge.velocity is %v (%v), want %v", value, found, hinge.Velocity)
		}
	}
	same(must(io.Step(f.ctx, []float64{4}))(t), must(twin.Step(f.ctx, 1, push))(t))
	same(must(io.Step(f.ctx, nil, knock))(t), must(twin.Step(f.ctx, 1, knock))(t))
	same(must(io.StepWith(f.ctx, nil, &tickd.BindingStepOptions{Ticks: new(uint32(5))}))(t), must(twin.Step(f.ctx, 5))(t))

	must(io.Step(f.ctx, nil, tickd.SetJointState(tickd.JointChange{Position: tickd.ByName{"slider": 9}})))(t)
	if warnings := f.takeWarnings(); len(warnings) != 1 || warnings[0].World != world.Name() {
		t.Errorf("a clamped position warned %v", warnings)
	}
}

func TestABindingNamesBadInputAndGoesOn(t *testing.T) {
	f := start(t)
	world := f.create(t, cartpole)
	nothing := &tickd.BindOptions{Observe: []tickd.Selector{tickd.SelectJoints("knee*").Position()}}
	if err := errorOf(world.Bind(f.ctx, nothing)); err == nil || !strings.Contains(err.Error(), "knee*") {
		t.Errorf("a pattern that matches nothing gave %v", err)
	}
	mentions(t, errorOf(world.Bind(f.ctx, &tickd.BindOptions{Act: []tickd.Selector{{}}})), tickd.ErrInvalidArgument, "quantity")

	io := bind(t, world, &tickd.BindOptions{Act: pushCart})
	mentions(t, errorOf(io.Step(f.ctx, []float64{math.NaN()})), tickd.ErrInvalidArgument, "slider.effort")
	for _, action := range [][]float64{{}, {1, 2}} {
		equal(t, "the field", refusal(t, errorOf(io.Step(f.ctx, action)), tickd.ErrInvalidArgument).Field, "action")
	}
	equal(t, "the tick", must(io.Step(f.ctx, []float64{1}))(t).At.Tick, 1)

	equal(t, "the result of Delete", world.Delete(f.ctx), nil)
	isError(t, errorOf(io.Step(f.ctx, nil)), tickd.ErrNotFound)
	equal(t, "the result of Close", io.Close(), nil)
	isError(t, errorOf(io.Step(f.ctx, nil)), tickd.ErrClosed)
}

func TestAStepFromAnUnexpectedStateIsRefused(t *testing.T) {
	f := start(t)
	world := f.create(t, cartpole)
	io := bind(t, world, nil)
	for tick, step := range []func(tickd.Expectation) error{
		func(e tickd.Expectation) error {
			return errorOf(io.StepWith(f.ctx, nil, &tickd.BindingStepOptions{Expect: &e}))
		},
		func(e tickd.Expectation) error { return errorOf(world.Expecting(e).WithEvents().Step(f.ctx, 1)) },
		func(e tickd.Expectation) error { return errorOf(world.Expecting(e).Advance(f.ctx, 1.0/60)) },
		func(e tickd.Expectation) error { return errorOf(world.Expecting(e).StepUntil(f.ctx, 1)) },
		func(e tickd.Expectation) error { return errorOf(world.Expecting(e).RunUntil(f.ctx, 1.0/60)) },
	} {
		isError(t, step(tickd.Expectation{Epoch: 1, Tick: uint64(tick)}), tickd.ErrFailedPrecondition)
		equal(t, "the error", step(tickd.Expectation{Tick: uint64(tick)}), nil)
		isError(t, step(tickd.Expectation{Tick: uint64(tick)}), tickd.ErrFailedPrecondition)
	}
}

func TestAPauseHoldsABindingAndSingleStepLetsOneTickThrough(t *testing.T) {
	f := start(t)
	world := f.create(t, cartpole)
	io := bind(t, world, nil)
	must(io.Step(f.ctx, nil))(t)
	must(world.Pause(f.ctx))(t)
	ticks := make(chan uint64, 2)
	ended := inBackground(func() error {
		for range 2 {
			observation, err := io.Step(f.ctx, nil)
			if err != nil {
				return err
			}
			ticks <- observation.At.Tick
		}
		return nil
	})
	equal(t, "the tick", must(world.SingleStep(f.ctx))(t).Tick, 2)
	equal(t, "the tick observed", <-ticks, 2)
	equal(t, "the tick while paused", must(world.Status(f.ctx))(t).Tick, 2)
	must(world.Play(f.ctx))(t)
	equal(t, "the error", <-ended, nil)
	equal(t, "the tick observed", <-ticks, 3)
}

func TestTheContextEndsAHeldStepAndTheBindingGoesOn(t *testing.T) {
	f := start(t)
	world := f.create(t, cartpole)
	opening, opened := context.WithCancel(f.ctx)
	io := must(world.Bind(opening, nil))(t)
	defer io.Close()
	opened()
	isError(t, errorOf(io.Step(opening, nil)), context.Canceled)
	isError(t, errorOf(world.Bind(opening, nil)), context.Canceled)
	equal(t, "the tick", must(io.Step(f.ctx, nil))(t).At.Tick, 1)

	must(world.Pause(f.ctx))(t)
	ctx, cancel := context.WithTimeout(f.ctx, 100*time.Millisecond)
	defer cancel()
	// One waits for the server, and the other for its turn.
	other := inBackground(func() error { return errorOf(io.Step(ctx, nil)) })
	isError(t, errorOf(io.Step(ctx, nil)), context.DeadlineExceeded)
	isError(t, <-other, context.DeadlineExceeded)

	must(world.Play(f.ctx))(t)
	observation := must(io.Step(f.ctx, nil))(t)
	equal(t, "the tick", observation.At.Tick, must(world.Status(f.ctx))(t).Tick)
	equal(t, "the next tick", must(io.Step(f.ctx, nil))(t).At.Tick, observation.At.Tick+1)
}

func TestANewStreamCannotChangeWhatTheNumbersMean(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	io := bind(t, world, &tickd.BindOptions{Observe: []tickd.Selector{tickd.SelectBodies().Mass()}})
	must(world.Pause(f.ctx))(t)
	ctx, cancel := context.WithTimeout(f.ctx, 200*time.Millisecond)
	defer cancel()
	isError(t, errorOf(io.Step(ctx, nil)), context.DeadlineExceeded)

	must(world.Apply(f.ctx, tickd.Remove("ball"), tickd.Spawn(tickd.Body{Name: "new", Shape: tickd.Sphere(0.1)})))(t)
	mentions(t, errorOf(io.Observe(f.ctx)), tickd.ErrFailedPrecondition, "bind again")
}

func TestGoroutinesTakeTurnsOnABinding(t *testing.T) {
	f := start(t)
	io := bind(t, f.create(t, cartpole), nil)
	seen := make([]bool, 100)
	var steppers sync.WaitGroup
	for range 4 {
		steppers.Go(func() {
			for range len(seen) / 4 {
				observation, err := io.Step(f.ctx, nil)
				if equal(t, "the error", err, nil); err == nil {
					seen[observation.At.Tick-1] = true
				}
			}
		})
	}
	steppers.Wait()
	equal(t, "the index of a tick that nobody saw", slices.Index(seen, false), -1)
}

func TestABindingActsOnAPlayingWorldAndItsActionExpires(t *testing.T) {
	f := start(t)
	world := f.create(t, cartpole)
	io := bind(t, world, &tickd.BindOptions{Act: pushCart, Observe: pushCart, Expiry: new(0.05)})
	efforts := must(io.Step(f.ctx, []float64{3}))(t).Values
	for range 4 {
		efforts = append(efforts, must(io.Step(f.ctx, nil))(t).Values...)
	}
	within(t, "the efforts", 1e-6, slices.Delete(efforts, 2, 3), 3, 3, 0, 0)

	must(world.SetRunPolicy(f.ctx, &tickd.RunPolicy{Driver: tickd.DriverServer, RunMode: tickd.RunModePaced}))(t)
	isError(t, errorOf(io.Step(f.ctx, nil)), tickd.ErrFailedPrecondition)
	eventually(t, "the action shows", func() bool { return must(io.Act(f.ctx, []float64{2}))(t).Values[0] == 2 })
	eventually(t, "it expires", func() bool { return must(io.Observe(f.ctx))(t).Values[0] == 0 })
}

func BenchmarkLockstep(b *testing.B) {
	ctx := b.Context()
	sim, err := tickd.Connect(ctx, tickdtest.Start(b, "--paused").Address, nil)
	if err != nil {
		b.Fatal(err)
	}
	defer sim.Close()
	world, err := sim.CreateWorld(ctx, cartpole, nil)
	if err != nil {
		b.Fatal(err)
	}
	io, err := world.Bind(ctx, &tickd.BindOptions{Act: pushCart, Observe: jointMotion})
	if err != nil {
		b.Fatal(err)
	}
	defer io.Close()
	b.ReportAllocs()
	action := []float64{0}
	for tick := uint64(1); b.Loop(); tick++ {
		if observation, err := io.Step(ctx, action); err != nil || observation.At.Tick != tick {
			b.Fatalf("step %d gave %v, %v", tick, observation, err)
		}
	}
}
