package manual

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"tickd"
)

func TestAControlLoop(t *testing.T) {
	ctx, _, world := load(t, panda)
	policy := func([]float64) []float64 { return slices.Repeat([]float64{0.2}, 7) }
	arm := tickd.SelectJoints("arm/panda_joint*")
	loop, err := world.Bind(ctx, &tickd.BindOptions{
		Act:     []tickd.Selector{arm.TargetPosition()},
		Observe: []tickd.Selector{arm.Position(), arm.Velocity()},
	})
	check(t, err)
	defer loop.Close()
	now, err := loop.Observe(ctx)
	for err == nil {
		now, err = loop.Step(ctx, policy(now.Values))
		if err == nil && now.At.Tick == 60 {
			break
		}
	}
	check(t, err)
	expectNear(t, now.Values[0], 0.2, 0.01)
}

func TestNamedControllers(t *testing.T) {
	ctx, sim := start(t)
	scene, arm := panda, tickd.SelectJoints("arm/panda_joint*")
	world, err := sim.Load(ctx, scene, &tickd.WorldOptions{Controllers: []string{"arm", "belt"}})
	check(t, err)
	loop, err := world.Bind(ctx, &tickd.BindOptions{
		Act:        []tickd.Selector{arm.Effort()},
		Controller: &tickd.Controller{Name: "arm", Timeout: time.Second, GoLimp: true},
	})
	check(t, err)
	defer loop.Close()
	status, err := world.Status(ctx)
	check(t, err)
	expect(t, strings.Join(status.WaitingFor, " "), "belt")
}

func TestRealTime(t *testing.T) {
	ctx, _, world := load(t, panda)
	arm := tickd.SelectJoints("arm/panda_joint*")
	efforts := func([]float64) tickd.ByName { return tickd.ByName{"arm/panda_joint1": 0.125} }
	check(t, func() error {
		for now, err := range world.Subscribe(ctx, 6, arm.Position()) {
			if err != nil {
				return err
			}
			hold := tickd.SetTargets(tickd.Targets{Effort: efforts(now.Values), Expiry: new(0.2)})
			if _, err := world.Schedule(ctx, now.At.Tick+3, hold); err != nil {
				return err
			}
			break
		}
		return nil
	}())
	// Stepping in the clock's place makes the ticks certain.
	for _, want := range []float64{0, 0.125} {
		state, err := world.Step(ctx, 3)
		check(t, err)
		joint, _ := state.Joint("arm/panda_joint1")
		expect(t, joint.Effort, want)
	}
}

func TestBatches(t *testing.T) {
	ctx, sim := start(t)
	joints := tickd.SelectJoints("*")
	batch, err := sim.CreateBatch(ctx, tickd.Builtin("cartpole"), 64, &tickd.BatchOptions{
		Act:     []tickd.Selector{tickd.SelectJoints("slider").Effort()},
		Observe: []tickd.Selector{joints.Position(), joints.Velocity()},
		Start:   []tickd.Selector{tickd.SelectState(), tickd.SelectBodies("pole").Mass()},
	})
	check(t, err)
	defer batch.Delete(ctx)
	actions, done, starts := make([]float64, 64), make([]bool, 64), batch.SceneStart()
	done[3], starts[slices.Index(batch.StartNames(), "hinge.position")] = true, 0.5
	result, err := batch.Step(ctx, actions, &tickd.BatchStepOptions{Reset: done, Starts: starts})
	check(t, err)
	angle := result.Row(3)[1]
	expectNear(t, angle, 0.5, 1e-6)
}

func TestRollouts(t *testing.T) {
	ctx, _, world := load(t, tickd.Builtin("cartpole"))
	slider := tickd.SelectJoints("slider")
	loop, err := world.Bind(ctx, &tickd.BindOptions{
		Act:     []tickd.Selector{slider.Effort()},
		Observe: []tickd.Selector{slider.Position()},
	})
	check(t, err)
	defer loop.Close()
	actions := slices.Repeat([]float64{1}, 64*20)
	futures, err := loop.Rollout(ctx, tickd.Rollout{
		Count: 64, Length: 20, Actions: actions,
		Deadline: 10 * time.Millisecond,
	})
	check(t, err)
	if futures.Valid[3] {
		last := futures.Row(3, 19)
		expect(t, last[0] > 0, true)
	}
	expect(t, math.IsNaN(futures.Row(3, 19)[0]), !futures.Valid[3])
}
