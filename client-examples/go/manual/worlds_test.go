package manual

import (
	"fmt"
	"image/color"
	"testing"

	"tickd"
	"tickd/tickdtest"
)

func TestFirstSteps(t *testing.T) {
	ctx, _ := start(t)
	sim, err := tickd.Connect(ctx, "", nil)
	check(t, err)
	defer sim.Close()
	world, err := sim.CreateWorld(ctx, tickd.File("cell.yaml"), &tickd.WorldOptions{
		Timing: &tickd.Timing{PhysicsHz: new(240.0)},
	})
	check(t, err)
	state, err := world.Step(ctx, 10, tickd.ApplyForce("crate", tickd.Force{Linear: tickd.Vec3{X: 5}}))
	check(t, err)
	crate, found := state.Body("crate")
	expect(t, found, true)
	expectNear(t, crate.Velocity.X, 5.0/60, 0.001)
}

func TestScenesAndRobots(t *testing.T) {
	ctx, _, world := load(t, tickd.File("cell.yaml"))
	state, err := world.State(ctx)
	check(t, err)
	_, err = world.Spawn(ctx, tickd.Model{Name: "arm", File: "panda.urdf", FixedBase: true})
	check(t, err)
	solution, err := world.InverseKinematics(ctx, "arm/panda_hand", tickd.Goal{Position: &tickd.Vec3{X: 0.4, Z: 0.3}})
	check(t, err)
	if solution.Reached {
		state, err = world.Advance(ctx, 2, tickd.SetTargets(tickd.Targets{Position: solution.Positions}))
		check(t, err)
	}
	hand, _ := state.Body("arm/panda_hand")
	expectNear(t, hand.Position.X, 0.4, 0.02)
	_, err = world.Spawn(ctx, tickd.Joint{Name: "grasp", Kind: tickd.JointFixed, Parent: "arm/panda_hand", Child: "crate"})
	check(t, err)
	_, err = world.Spawn(ctx, tickd.Sensor{Name: "eye", Body: "arm/panda_hand", Kind: tickd.Camera{Width: 64, Height: 48}})
	check(t, err)
	readings, err := world.ReadSensors(ctx)
	check(t, err)
	depth := readings.Ranges["eye"].Distances
	expect(t, len(depth), 64*48)
}

func TestRunningUntil(t *testing.T) {
	ctx, _, world := load(t, tickd.File("cell.yaml"))
	outcome, err := world.RunUntil(ctx, 10, tickd.Touching("ball", "floor"), tickd.AtRest(tickd.Rest{}))
	check(t, err)
	expect(t, outcome.Met, true)
	expect(t, outcome.Condition, 0)
}

func TestMarkers(t *testing.T) {
	ctx, _, world := load(t, tickd.File("cell.yaml"))
	markers := func() int {
		for view, err := range world.Watch(ctx, &tickd.WatchOptions{Markers: true}) {
			check(t, err)
			return len(view.Markers)
		}
		return -1
	}
	points := []tickd.Vec3{{}, {X: 1}}
	var err error
	err = world.SetMarkers(ctx, tickd.Marker{Name: "plan", Kind: tickd.MarkerPath, Points: points, Color: color.White})
	check(t, err)
	expect(t, markers(), 1)
	err = world.RemoveMarkers(ctx, "plan*")
	check(t, err)
	expect(t, markers(), 0)
}

func TestWatching(t *testing.T) {
	ctx, _, world := load(t, tickd.File("cell.yaml"))
	bodies := 0
	check(t, func() error {
		for view, err := range world.Watch(ctx, &tickd.WatchOptions{Hz: new(30.0)}) {
			if err != nil {
				return err
			}
			fmt.Println(view.Status.Tick, view.Bodies[0].Position)
			bodies = len(view.Bodies)
			break
		}
		return nil
	}())
	expect(t, bodies, 3)
}

func TestAPrivateServer(t *testing.T) {
	server := tickdtest.Start(t, "--paused")
	server.Record(t, tickd.DefaultWorld)
	sim, err := tickd.Connect(t.Context(), server.Address, nil)
	check(t, err)
	defer sim.Close()
	recordings, err := sim.Recordings(t.Context())
	check(t, err)
	expect(t, len(recordings), 1)
}
