package tickd_test

import (
	"context"
	"iter"
	"slices"
	"strings"
	"testing"

	"tickd"
)

// subscriber is a subscription's loop that a test turns by hand.
type subscriber func() (*tickd.Observation, error, bool)

func subscribe(t *testing.T, ctx context.Context, world *tickd.World, every uint64, observe ...tickd.Selector) subscriber {
	next, stop := iter.Pull2(world.Subscribe(ctx, every, observe...))
	t.Cleanup(stop)
	return next
}

func (s subscriber) next(t *testing.T) *tickd.Observation {
	t.Helper()
	observation, err, _ := s()
	return must(observation, err)(t)
}

func (s subscriber) end() error {
	for {
		if _, err, ok := s(); err != nil || !ok {
			return err
		}
	}
}

func TestASubscriptionQueuesEveryNthTick(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	must(world.Step(f.ctx, 1, tickd.SetBody("ball", tickd.BodyChange{Velocity: &tickd.Vec3{X: 60}})))(t)
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	subscription := subscribe(t, ctx, world, 4, tickd.SelectBodies("ball").Position())
	equal(t, "the first tick", subscription.next(t).At.Tick, 1)

	must(world.Step(f.ctx, 40))(t)
	for _, tick := range []uint64{4, 8, 12} {
		observation := subscription.next(t)
		named(t, observation.Names, "ball.position.x ball.position.y ball.position.z")
		equal(t, "the tick", observation.At.Tick, tick)
		within(t, "the position", 1e-3, observation.Values, float64(tick), 0, 1)
	}
	cancel()
	_, err, _ := subscription()
	isError(t, err, context.Canceled)

	isError(t, subscribe(t, f.ctx, world, 0).end(), tickd.ErrInvalidArgument)
	subscription = subscribe(t, f.ctx, world, 1)
	subscription.next(t)
	equal(t, "the result of Delete", world.Delete(f.ctx), nil)
	isError(t, subscription.end(), tickd.ErrNotFound)
}

func TestASlowSubscriberIsToldWhatItMissed(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	// Observations this wide soon fill gRPC's buffers.
	wide := slices.Repeat([]tickd.Selector{tickd.SelectState()}, 20)
	subscription := subscribe(t, f.ctx, world, 1, wide...)
	subscription.next(t)
	last := must(world.Step(f.ctx, 12000))(t).Tick

	for tick := uint64(0); ; {
		observation := subscription.next(t)
		if tick += observation.Missed + 1; observation.At.Tick != tick {
			t.Fatalf("tick %d came where %d was due", observation.At.Tick, tick)
		}
		if observation.Missed > 0 {
			return
		}
		if tick == last {
			t.Fatal("none was missed")
		}
		if tick%100 == 0 {
			must(world.Step(f.ctx, 1))(t)
		}
	}
}

func TestScheduledCommandsApplyAtTheirTick(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	late := tickd.Spawn(tickd.Text("bodies: [{name: late, shape: {sphere: 0.1}, position: [9, 9, 9]}]"))
	must(world.Schedule(f.ctx, 5, late, tickd.Remove("ball")))(t)
	must(world.Schedule(f.ctx, 7, tickd.Remove("ball")))(t)
	hasNames(t, must(world.Step(f.ctx, 5))(t).Bodies, "ball", "crate")
	hasNames(t, must(world.Step(f.ctx, 1))(t).Bodies, "crate", "late")

	events := must(world.WithEvents().Step(f.ctx, 3))(t).Events
	if len(events) != 1 || events[0].Kind != tickd.WarningEvent || !strings.Contains(events[0].Message, "ball") {
		t.Errorf("a command that was refused at its tick gave the events %v", events)
	}
	if err := errorOf(world.Schedule(f.ctx, 2)); err == nil || !strings.Contains(err.Error(), "tick") {
		t.Errorf("a tick in the past gave %v", err)
	}
}

func TestTargetsAndControlsExpire(t *testing.T) {
	f := start(t)
	world := f.create(t, workshop)
	speedAfter := func(commands ...tickd.Command) float64 {
		return joint(t, must(world.Advance(f.ctx, 1, append([]tickd.Command{tickd.Reset()}, commands...)...))(t), "axle").Velocity
	}
	within(t, "the speeds", 0.01, []float64{
		speedAfter(tickd.SetTargets(tickd.Targets{Effort: tickd.ByName{"axle": 2}})),
		speedAfter(tickd.SetTargets(tickd.Targets{Effort: tickd.ByName{"axle": 2}, Expiry: new(0.25)})),
		speedAfter(tickd.SetTargets(tickd.Targets{Controls: tickd.ByName{"motor": 2}, Expiry: new(0.5)})),
	}, 1, 0.25, 1.5)

	must(world.SetControls(f.ctx, tickd.ByName{"motor": 2}))(t)
	must(world.ReleaseActuators(f.ctx, "motor"))(t)
	within(t, "the speed", 0.01, []float64{joint(t, must(world.Advance(f.ctx, 1))(t), "axle").Velocity}, 1.5)
}
