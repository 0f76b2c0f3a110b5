// Watch prints the highest body of a running world ten times a second, for two simulated seconds.
//
// Start "tickd serve", then run "go run ./watch". It changes nothing.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"slices"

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

	start, err := world.Status(ctx)
	if err != nil {
		return err
	}

	// Each view is the newest. For every tick without fail, use Subscribe.
	for view, err := range world.Watch(ctx, &tickd.WatchOptions{Hz: new(10.0)}) {
		if err != nil {
			return err
		}
		if len(view.Bodies) > 0 {
			top := slices.MaxFunc(view.Bodies, func(a, b tickd.BodyState) int {
				return cmp.Compare(a.Position.Z, b.Position.Z)
			})
			fmt.Fprintf(out, "%.2f s: %s is highest, at %.2f m\n", view.Status.Time, top.Name, top.Position.Z)
		}
		if view.Status.Time >= start.Time+2 {
			break
		}
	}
	return nil
}
