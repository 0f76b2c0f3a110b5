// The job of job.py, from Go, on the server at TICKD_ADDRESS. tests/install/check builds it in a new module.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"

	"tickd"
)

const joint, target, tolerance, ticks = "shoulder", 0.5, 0.05, 240

func main() {
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, robot string) error {
	sim, err := tickd.Connect(ctx, "", nil)
	if err != nil {
		return err
	}
	defer sim.Close()
	world, err := sim.CreateWorld(ctx, tickd.File(robot), nil)
	if err != nil {
		return err
	}
	state, err := world.Step(ctx, ticks, tickd.SetTargets(tickd.Targets{Position: tickd.ByName{joint: target}}))
	if err != nil {
		return err
	}
	if reached, _ := state.Joint(joint); math.Abs(reached.Position-target) > tolerance {
		return fmt.Errorf("%s is at %v, not %v", joint, reached.Position, target)
	}
	fmt.Println(state.Hash)
	return nil
}
