package tickd_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"tickd"
)

func hasFlags(t *testing.T, result *tickd.RolloutResult, want ...bool) {
	t.Helper()
	if !slices.Equal(result.Valid, want) {
		t.Fatalf("valid = %v (%v), want %v", result.Valid, result.Failures, want)
	}
}

func TestRolloutsForetellABindingsSteps(t *testing.T) {
	f := start(t)
	world := f.create(t, cartpole)
	// The effort lapses within each action, so the expiry shows.
	options := &tickd.BindOptions{Act: pushCart, Observe: jointMotion, Expiry: new(0.02)}
	io := bind(t, world, options)
	now := must(io.Step(f.ctx, []float64{3}))(t)
	before := must(world.Hash(f.ctx))(t)

	rollout := tickd.Rollout{Count: 2, Length: 3, Actions: []float64{1, 2, 3, -9, 0, 9}, Ticks: new(uint32(4))}
	result := must(io.Rollout(f.ctx, rollout))(t)
	hasFlags(t, result, true, true)
	equal(t, "the start", result.At, now.At)
	named(t, result.ObservationNames, "slider.position hinge.position slider.velocity hinge.velocity")
	equal(t, "the hash", must(world.Hash(f.ctx))(t), before)
	for sequence, actions := range slices.Collect(slices.Chunk(rollout.Actions, 3)) {
		twin := bind(t, must(world.Fork(f.ctx, nil))(t), options)
		for i, action := range actions {
			stepped := must(twin.StepWith(f.ctx, []float64{action}, &tickd.BindingStepOptions{Ticks: rollout.Ticks}))(t)
			within(t, "the observation", 0, result.Row(sequence, i), stepped.Values...)
		}
	}

	rollout.Observe = []tickd.Selector{tickd.SelectJoints("hinge").Position()}
	within(t, "the chosen observation", 0, must(io.Rollout(f.ctx, rollout))(t).Row(1, 2), result.Row(1, 2)[1])
	rollout.Act, rollout.Observe, rollout.Expiry, rollout.Threads = pushCart, jointMotion, options.Expiry, 1
	within(t, "the world's rollouts", 0, must(world.Rollout(f.ctx, rollout))(t).Observations, result.Observations...)
	succeeds(t, io.Close())
	isError(t, errorOf(io.Rollout(f.ctx, rollout)), tickd.ErrClosed)
}

var ballPosition = []tickd.Selector{tickd.SelectBodies("ball").Position()}

func TestRolloutsStartFromGivenStates(t *testing.T) {
	f, other := start(t), start(t)
	world := f.create(t, floating)
	ends := func(rollout tickd.Rollout, want ...float64) {
		t.Helper()
		rollout.Count, rollout.Length, rollout.Ticks, rollout.Observe = len(want)/3, 1, new(uint32(60)), ballPosition
		within(t, "the positions", 1e-4, must(world.Rollout(f.ctx, rollout))(t).Observations, want...)
	}
	velocity := []tickd.Selector{tickd.SelectBodies("ball").Velocity()}
	ends(tickd.Rollout{Start: velocity, Starts: []float64{1, 0, 0, 0, 0, 2}}, 1, 0, 1, 0, 0, 3)
	moved := must(world.FlatState(f.ctx))(t).Values
	moved[0] = 7
	ends(tickd.Rollout{Starts: moved}, 7, 0, 1)

	savedAt := func(f *fixture, x float64) *tickd.Checkpoint {
		world := f.create(t, floating)
		must(world.SetBody(f.ctx, "ball", tickd.BodyChange{Position: &tickd.Vec3{X: x}}))(t)
		return must(world.Checkpoint(f.ctx, "moved"))(t)
	}
	here, there := savedAt(f, 4), savedAt(other, 5)
	ends(tickd.Rollout{Checkpoints: []*tickd.Checkpoint{here}}, 4, 0, 0, 4, 0, 0)
	ends(tickd.Rollout{Checkpoints: []*tickd.Checkpoint{there, here, there}}, 5, 0, 0, 4, 0, 0, 5, 0, 0)
	f.holdsCheckpoints(t, "moved")
}

func TestASequenceThatFailsOrIsLateIsFlagged(t *testing.T) {
	f := start(t)
	io := bind(t, f.create(t, cartpole), &tickd.BindOptions{Act: pushCart, Observe: jointMotion})
	mass := []tickd.Selector{tickd.SelectBodies("cart").Mass()}
	result := must(io.Rollout(f.ctx, tickd.Rollout{Count: 2, Length: 2, Act: mass, Actions: []float64{1, -1, 1, 1}}))(t)
	hasFlags(t, result, false, true)
	within(t, "the row before the failure", 0, result.Row(0, 0), result.Row(1, 0)...)
	if len(result.Failures) != 1 || !strings.Contains(result.Failures[0], "mass") || !math.IsNaN(result.Row(0, 1)[0]) {
		t.Errorf("the result is %+v", result)
	}

	endless := tickd.Rollout{Count: 2, Length: 5000, Ticks: new(uint32(10_000)), Deadline: 50 * time.Millisecond}
	result = must(io.Rollout(f.ctx, endless))(t)
	hasFlags(t, result, false, false)
	equal(t, "the number of failures", len(result.Failures), 0)
	equal(t, "whether the last row is NaN", math.IsNaN(result.Row(1, 4999)[0]), true)
}

func TestARolloutOfTheWrongShapeIsRefused(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	io := bind(t, world, &tickd.BindOptions{
		Act: []tickd.Selector{tickd.SelectBodies("ball").Force()}, Observe: []tickd.Selector{tickd.SelectState()},
	})
	for field, rollout := range map[string]tickd.Rollout{
		"count":    {Length: 1},
		"length":   {Count: 1, Length: -1},
		"actions":  {Count: 2, Length: 1, Actions: []float64{1, 2, 3}},
		"NaN":      {Count: 1, Length: 1, Actions: []float64{1, math.NaN(), 3}},
		"deadline": {Count: 1, Length: 1, Deadline: -time.Second},
	} {
		mentions(t, errorOf(io.Rollout(f.ctx, rollout)), tickd.ErrInvalidArgument, field)
	}
	must(world.Remove(f.ctx, "crate"))(t)
	mentions(t, errorOf(io.Rollout(f.ctx, tickd.Rollout{Count: 1, Length: 1})), tickd.ErrFailedPrecondition, "bind again")
}

func TestALargeResultComesInChunks(t *testing.T) {
	f := start(t)
	world := f.create(t, tickd.Body{
		Name: "ball", Shape: tickd.Sphere(0.1), Repeat: &tickd.Repeat{Count: [3]uint32{100, 1, 1}, Spacing: tickd.Vec3{X: 1}},
	})
	result := must(world.Rollout(f.ctx, tickd.Rollout{
		Count: 4, Length: 110, Ticks: new(uint32(0)), Observe: []tickd.Selector{tickd.SelectState()},
	}))(t)
	equal(t, "whether it passes gRPC's stock limit", 8*len(result.Observations) > 4<<20, true)
	within(t, "the last row", 0, result.Row(3, 109), must(world.FlatState(f.ctx))(t).Values...)
}
