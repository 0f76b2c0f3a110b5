// Balance keeps a cartpole upright in lockstep: each call acts, runs one tick and observes it.
//
// Start "tickd serve", then run "go run ./balance". A viewer shows it, and can pause it.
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
	world, err := sim.Load(ctx, tickd.Builtin("cartpole"), nil)
	if err != nil {
		return err
	}
	joints := tickd.SelectJoints("slider", "hinge")
	loop, err := world.Bind(ctx, &tickd.BindOptions{
		Act:     []tickd.Selector{tickd.SelectJoints("slider").Effort()},
		Observe: []tickd.Selector{joints.Position(), joints.Velocity()},
	})
	if err != nil {
		return err
	}
	defer loop.Close()

	// Knock the pole, then catch it.
	now, err := loop.Step(ctx, nil, tickd.ApplyImpulse("pole", tickd.Impulse{Linear: tickd.Vec3{X: 0.05}}))
	for err == nil && now.At.Tick <= 300 {
		x, angle, speed, spin := now.Values[0], now.Values[1], now.Values[2], now.Values[3]
		if now.At.Tick%30 == 0 {
			fmt.Fprintf(out, "tick %d: cart at %.2f m, pole at %.3f rad\n", now.At.Tick, x, angle)
		}
		now, err = loop.Step(ctx, []float64{5*x + 60*angle + 7*speed + 14*spin})
	}
	return err
}
