package tickd_test

import (
	"math"
	"slices"
	"testing"

	"tickd"
)

func TestAWorldOfABatchEqualsOneRunAlone(t *testing.T) {
	f := start(t)
	timing := &tickd.Timing{PhysicsHz: new(120.0)}
	for _, threads := range []uint32{1, 2} {
		batch := must(f.sim.CreateBatch(f.ctx, cartpole, 3, &tickd.BatchOptions{
			Act: pushCart, Observe: jointMotion, Timing: timing, Threads: threads,
		}))(t)
		alone := must(f.sim.CreateWorld(f.ctx, cartpole, &tickd.WorldOptions{Timing: timing}))(t)
		io := bind(t, alone, &tickd.BindOptions{Act: pushCart, Observe: jointMotion})
		named(t, batch.ActionNames(), "slider.effort")
		equal(t, "whether the names agree", slices.Equal(batch.ObservationNames(), io.ObservationNames()), true)
		within(t, "the first observation", 0, batch.FirstObservation(), must(io.Observe(f.ctx))(t).Values...)

		ticks := new(uint32(2))
		for step := range 20 {
			push := float64(step%5 - 2)
			observed := must(batch.Step(f.ctx, []float64{7, push, -7}, &tickd.BatchStepOptions{Ticks: ticks}))(t)
			want := must(io.StepWith(f.ctx, []float64{push}, &tickd.BindingStepOptions{Ticks: ticks}))(t)
			within(t, "row 1", 0, observed.Row(1), want.Values...)
		}
		equal(t, "the hash", must(batch.World(1).Hash(f.ctx))(t), must(alone.Hash(f.ctx))(t))
		equal(t, "the tick watched", watch(t, f.ctx, batch.World(2), nil).next(t).Status.Tick, 40)

		listed := must(f.sim.Batches(f.ctx))(t)
		if len(listed) != 1 || listed[0].Batch != batch.Name() || listed[0].Threads != threads {
			t.Errorf("the batches are %v", listed)
		}
		equal(t, "the result of Delete", batch.Delete(f.ctx), nil)
		isError(t, errorOf(batch.Step(f.ctx, nil, nil)), tickd.ErrNotFound)
	}
}

func TestAMaskResetsWorldsToTheirStarts(t *testing.T) {
	f := start(t)
	starts := []tickd.Selector{tickd.SelectJoints("slider").Position(), tickd.SelectBodies("cart").Mass()}
	batch := must(f.sim.CreateBatch(f.ctx, cartpole, 3, &tickd.BatchOptions{
		Name: "carts", Act: pushCart, Observe: starts, Start: starts,
	}))(t)
	equal(t, "the length", batch.Len(), 3)
	named(t, batch.StartNames(), "slider.position cart.mass")
	within(t, "the scene's start", 1e-6, batch.SceneStart(), 0, 1)

	observed := must(batch.Step(f.ctx, []float64{9, 0, 9}, &tickd.BatchStepOptions{
		Reset: []bool{true, false, true}, Starts: []float64{0.5, 2, -1, 3},
	}))(t)
	within(t, "the observations", 1e-4, observed.Values, 0.5, 2, 0, 1, -1, 3)
	for i, tick := range []uint64{0, 1, 0} {
		equal(t, "the tick", must(batch.World(i).Status(f.ctx))(t).Tick, tick)
	}
	within(t, "the observations", 1e-6, must(batch.Reset(f.ctx, nil))(t).Values, 0, 1, 0, 1, 0, 1)

	must(batch.Reset(f.ctx, []float64{0, 1, 9, 1, 0, 1}))(t)
	if warnings := f.takeWarnings(); len(warnings) != 1 || warnings[0].World != "carts" {
		t.Errorf("a clamped start warned %v", warnings)
	}
	mentions(t, errorOf(batch.Step(f.ctx, []float64{1}, nil)), tickd.ErrInvalidArgument, "actions")
	mentions(t, errorOf(batch.Step(f.ctx, nil, &tickd.BatchStepOptions{Reset: []bool{true}})), tickd.ErrInvalidArgument, "reset")
	for _, count := range []int{-1, 0} {
		mentions(t, errorOf(f.sim.CreateBatch(f.ctx, cartpole, count, nil)), tickd.ErrInvalidArgument, "count")
	}
}

func TestAFailedWorldIsFlaggedAndTheRestGoOn(t *testing.T) {
	f := start(t)
	mass := []tickd.Selector{tickd.SelectBodies("cart").Mass()}
	batch := must(f.sim.CreateBatch(f.ctx, cartpole, 3, &tickd.BatchOptions{Act: mass, Observe: mass}))(t)
	observed := must(batch.Step(f.ctx, []float64{2, -1, 3}, nil))(t)
	if len(observed.Failures) != 1 || observed.Failures[1] == "" || !math.IsNaN(observed.Row(1)[0]) {
		t.Errorf("the step gave %+v", observed)
	}
	within(t, "the others", 1e-6, slices.Concat(observed.Row(0), observed.Row(2)), 2, 3)
	equal(t, "the failures after a reset", len(must(batch.Reset(f.ctx, nil))(t).Failures), 0)
}
