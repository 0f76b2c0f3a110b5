// Quickstart watches a running server, controls its playback, and drops a crate into its world.
//
// Start "tickd serve", then run "go run ./quickstart". Set TICKD_ADDRESS if the server is not at 127.0.0.1:50051.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"tickd"
)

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
	world, err := sim.World(ctx, tickd.DefaultWorld)
	if err != nil {
		return err
	}

	// Have the server run one simulated second, and watch until it pauses by itself.
	policy := &tickd.RunPolicy{Driver: tickd.DriverServer, RunMode: tickd.RunModePaced, Paused: new(true)}
	start, err := world.SetRunPolicy(ctx, policy)
	if err != nil {
		return err
	}
	if _, err := world.PlayUntil(ctx, start.Tick+60); err != nil {
		return err
	}
	for view, err := range world.Watch(ctx, &tickd.WatchOptions{Hz: new(10.0)}) {
		if err != nil {
			return err
		}
		if ball, ok := view.Body("ball"); ok {
			fmt.Fprintf(out, "tick %d: ball at %.2f\n", view.Status.Tick, ball.Position)
		}
		if view.Status.Paused {
			break
		}
	}

	// A paused world can be stepped. One round trip adds the crate, runs 30 ticks and reads the result.
	crate := tickd.Body{Name: "go-crate", Shape: tickd.Box(0.5, 0.5, 0.5), Position: tickd.Vec3{Z: 20}}
	state, err := world.Step(ctx, 30, tickd.Spawn(crate))
	if err != nil {
		return err
	}
	if fallen, ok := state.Body(crate.Name); ok {
		fmt.Fprintf(out, "tick %d: the crate fell %.1f m\n", state.Tick, crate.Position.Z-fallen.Position.Z)
	}

	if _, err := world.Remove(ctx, crate.Name); err != nil {
		return err
	}
	_, err = world.Play(ctx)
	return err
}
