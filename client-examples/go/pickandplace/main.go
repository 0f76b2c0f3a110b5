// Pickandplace has an arm pick up a block by inverse kinematics, and put it down somewhere else.
//
// Start "tickd serve", and "tickd-viewer" to watch, then run "go run ./pickandplace". Set TICKD_ADDRESS if the server
// is not at 127.0.0.1:50051.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"tickd"
)

// How far each finger is from the middle, in m.
const open, shut = 0.035, 0.0

var pointingDown = tickd.Quaternion{Y: 1}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	sim, err := tickd.Connect(ctx, "", nil)
	if err != nil {
		return err
	}
	defer sim.Close()
	world, err := sim.Load(ctx, tickd.Builtin("arm"), nil)
	if err != nil {
		return err
	}
	state, err := world.State(ctx)
	if err != nil {
		return err
	}
	block, _ := state.Body("block")
	here, there := block.Position, tickd.Vec3{X: 0.3, Y: 0.3, Z: 0.02}

	for _, move := range []struct {
		name string
		goal tickd.Vec3
		grip float64
	}{
		{"reach", above(here), open},
		{"grasp", here, shut},
		{"lift", above(here), shut},
		{"carry", above(there), shut},
		{"put down", there, open},
		{"leave", above(there), open},
	} {
		tool, _ := state.Body("tool")
		if err := moveTool(ctx, world, tool.Position, move.goal); err != nil {
			return err
		}
		// One finger is driven, and the other mimics it.
		state, err = world.Advance(ctx, 0.4, tickd.SetTargets(tickd.Targets{Position: tickd.ByName{"grip": move.grip}}))
		if err != nil {
			return err
		}
		block, _ = state.Body("block")
		fmt.Fprintf(out, "%s: the block is at %.2f\n", move.name, block.Position)
	}
	return nil
}

func above(point tickd.Vec3) tickd.Vec3 { return tickd.Vec3{X: point.X, Y: point.Y, Z: point.Z + 0.12} }

// moveTool takes the point between the fingers along a straight line, in 0.6 s.
func moveTool(ctx context.Context, world *tickd.World, from, to tickd.Vec3) error {
	const waypoints = 24
	for i := range waypoints {
		between := func(a, b float64) float64 { return a + (b-a)*float64(i+1)/waypoints }
		point := tickd.Vec3{X: between(from.X, to.X), Y: between(from.Y, to.Y), Z: between(from.Z, to.Z)}
		solution, err := world.InverseKinematics(ctx, "tool", tickd.Goal{Position: &point, Rotation: &pointingDown})
		if err != nil {
			return err
		}
		if !solution.Reached {
			return fmt.Errorf("%.2f is out of reach by %.3f m", point, solution.PositionError)
		}
		if _, err := world.Advance(ctx, 0.025, tickd.SetTargets(tickd.Targets{Position: solution.Positions})); err != nil {
			return err
		}
	}
	return nil
}
