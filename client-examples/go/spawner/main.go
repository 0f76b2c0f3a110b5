// Spawner is a service beside a live world. It drops parcels, and replaces each one when it hits something.
//
// Start "tickd serve", then run "go run ./spawner". A viewer shows the parcels.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"

	"tickd"
)

const parcels = 3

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

	delivered, parcel := 0, ""
	for view, err := range world.Watch(ctx, &tickd.WatchOptions{Events: true}) {
		if err != nil {
			return err
		}
		// The first parcel waits for the first view, so that its contacts cannot come before the watch has begun.
		var commands []tickd.Command
		if parcel != "" {
			hit := firstHit(view.Events, parcel)
			if hit == "" {
				continue
			}
			delivered++
			fmt.Fprintf(out, "parcel %d hit %s\n", delivered, hit)
			commands = append(commands, tickd.Remove(parcel))
		}
		if delivered < parcels {
			parcel = fmt.Sprintf("parcel.%d.%d", os.Getpid(), delivered)
			above := tickd.Vec3{X: rand.Float64() - 0.5, Y: rand.Float64() - 0.5, Z: 3}
			box := tickd.Body{Name: parcel, Shape: tickd.Box(0.2, 0.2, 0.2), Position: above}
			commands = append(commands, tickd.Spawn(box))
		}
		// Both commands apply between the same two ticks, while the world plays on.
		if _, err := world.Apply(ctx, commands...); err != nil || delivered == parcels {
			return err
		}
	}
	return nil
}

// firstHit names the first body that this one began to touch, if any.
func firstHit(events []*tickd.Event, body string) string {
	for _, event := range events {
		switch {
		case event.Kind != tickd.ContactBegin:
		case event.Body == body:
			return event.Other
		case event.Other == body:
			return event.Body
		}
	}
	return ""
}
