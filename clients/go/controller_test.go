package tickd_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tickd"
)

func hasControllers(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("the controllers are %q, want %q", got, want)
	}
}

func join(t *testing.T, world *tickd.World, controller tickd.Controller) *tickd.Binding {
	t.Helper()
	return bind(t, world, &tickd.BindOptions{Act: pushCart, Observe: pushCart, Controller: &controller})
}

// stepWaitingFor starts a step, and returns once the status says who holds it up.
func stepWaitingFor(t *testing.T, ctx context.Context, world *tickd.World, io *tickd.Binding, others ...string) <-chan error {
	t.Helper()
	ended := inBackground(func() error { return errorOf(io.Step(ctx, nil)) })
	eventually(t, "the status names the others", func() bool {
		return slices.Equal(must(world.Status(ctx))(t).WaitingFor, others)
	})
	return ended
}

func TestControllersWithRandomDelaysGiveOneHash(t *testing.T) {
	f := start(t)
	const steps = 20
	names := []string{"a", "b", "c"}
	// They all drive one joint, so the last by name has its way.
	alone := f.create(t, cartpole)
	io := bind(t, alone, &tickd.BindOptions{Act: pushCart})
	for step := range steps {
		must(io.Step(f.ctx, []float64{float64(step%5 - 2)}))(t)
	}

	for run := range uint64(20) {
		world := must(f.sim.CreateWorld(f.ctx, cartpole, &tickd.WorldOptions{Controllers: names}))(t)
		var controllers []<-chan error
		for i, name := range names {
			random := rand.New(rand.NewPCG(run, uint64(i)))
			controllers = append(controllers, inBackground(func() error {
				io, err := world.Bind(f.ctx, &tickd.BindOptions{Act: pushCart, Controller: &tickd.Controller{Name: name}})
				if err != nil {
					return err
				}
				defer io.Close()
				for step := 0; step < steps && err == nil; step++ {
					time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond)
					_, err = io.Step(f.ctx, []float64{float64(step%5 - i)})
				}
				return err
			}))
		}
		for _, ended := range controllers {
			equal(t, "the error", <-ended, nil)
		}
		equal(t, "the hash", must(world.Hash(f.ctx))(t), must(alone.Hash(f.ctx))(t))
	}
}

func TestAControllerThatBlocksIsNamedAndEvicted(t *testing.T) {
	f := start(t)
	options := &tickd.WorldOptions{Controllers: []string{"absent", "eager", "stuck"}}
	world := must(f.sim.Load(f.ctx, cartpole, options))(t)
	eager := join(t, world, tickd.Controller{Name: "eager"})
	stuck := join(t, world, tickd.Controller{Name: "stuck", Timeout: patience})
	hasControllers(t, must(world.Status(f.ctx))(t).Controllers, "eager", "stuck")
	isError(t, errorOf(world.Bind(f.ctx, &tickd.BindOptions{Controller: &tickd.Controller{Name: "eager"}})), tickd.ErrAlreadyExists)
	isError(t, errorOf(world.Step(f.ctx, 1)), tickd.ErrFailedPrecondition)

	must(world.Evict(f.ctx, "absent"))(t)
	ended := stepWaitingFor(t, f.ctx, world, eager, "stuck")
	status := must(world.Evict(f.ctx, "stuck"))(t)
	equal(t, "the error", <-ended, nil)
	hasControllers(t, status.Controllers, "eager")
	isError(t, errorOf(world.Evict(f.ctx, "nobody")), tickd.ErrNotFound)

	mentions(t, errorOf(stuck.Step(f.ctx, nil)), tickd.ErrAborted, "stuck")
	equal(t, "the result of Close", stuck.Close(), nil)
	if dropped := must(world.Status(f.ctx))(t).DroppedControllers; dropped["stuck"] == "" {
		t.Errorf("the dropped controllers are %v", dropped)
	}
}

func TestAFrozenControllerTimesOutGoesLimpAndJoinsAgain(t *testing.T) {
	f := start(t)
	world := f.create(t, cartpole)
	frozen := join(t, world, tickd.Controller{Name: "frozen", Timeout: 100 * time.Millisecond, GoLimp: true})
	within(t, "the effort", 1e-6, must(frozen.Step(f.ctx, []float64{3}))(t).Values, 3)

	other := join(t, world, tickd.Controller{Name: "other", Timeout: patience})
	began := time.Now()
	within(t, "the effort", 0, must(other.Step(f.ctx, nil))(t).Values, 0)
	if took := time.Since(began); took > time.Second {
		t.Errorf("the other waited for %v", took)
	}
	isError(t, errorOf(frozen.Step(f.ctx, nil)), tickd.ErrAborted)

	back := join(t, world, tickd.Controller{Name: "frozen", Timeout: patience})
	ended := stepWaitingFor(t, f.ctx, world, other, "frozen")
	equal(t, "the tick", must(back.Step(f.ctx, nil))(t).At.Tick, 3)
	equal(t, "the error", <-ended, nil)
	equal(t, "the number dropped", len(must(world.Status(f.ctx))(t).DroppedControllers), 0)
}

func TestAControllerHasLeftWhenCloseReturns(t *testing.T) {
	f := start(t)
	world := f.create(t, cartpole)
	join(t, world, tickd.Controller{Name: "idle", Timeout: patience})
	for _, before := range []func(*tickd.Binding) (after func()){
		func(*tickd.Binding) func() { return func() {} },
		func(io *tickd.Binding) func() {
			ended := stepWaitingFor(t, f.ctx, world, io, "idle")
			return func() { isError(t, <-ended, tickd.ErrClosed) }
		},
		func(io *tickd.Binding) func() {
			ctx, cancel := context.WithCancel(f.ctx)
			ended := stepWaitingFor(t, ctx, world, io, "idle")
			cancel()
			isError(t, <-ended, context.Canceled)
			return func() {}
		},
	} {
		io := join(t, world, tickd.Controller{Name: "leaver", Timeout: patience})
		after := before(io)
		equal(t, "the result of Close", io.Close(), nil)
		status := must(world.Status(f.ctx))(t)
		hasControllers(t, status.Controllers, "idle")
		equal(t, "the number dropped", len(status.DroppedControllers), 0)
		after()
	}
}
