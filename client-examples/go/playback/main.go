// Playback pauses a running world, steps it, and plays it in slow motion.
//
// Start "tickd serve", then run "go run ./playback". A viewer shows what happens.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"

	"tickd"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, os.Stdout); err != nil && ctx.Err() == nil {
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

	status, err := world.Pause(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "paused at tick", status.Tick)

	for range 3 {
		if status, err = world.SingleStep(ctx); err != nil {
			return err
		}
		fmt.Fprintln(out, "stepped to tick", status.Tick)
	}

	// Play 30 ticks at half speed. The world pauses by itself after them.
	if _, err := world.SetRealTimeFactor(ctx, 0.5); err != nil {
		return err
	}
	if _, err := world.PlayUntil(ctx, status.Tick+30); err != nil {
		return err
	}
	for view, err := range world.Watch(ctx, nil) {
		if err != nil {
			return err
		}
		if view.Status.Paused {
			fmt.Fprintf(out, "played to tick %d at %vx\n", view.Status.Tick, view.Status.RealTimeFactor)
			break
		}
	}

	_, err = world.SetRunPolicy(ctx, &tickd.RunPolicy{RealTimeFactor: new(1.0), Paused: new(false)})
	return err
}
