// Swingup swings a hanging cartpole up and holds it there, by sampling model-predictive control. It has no model of its
// own: it tries variations of its plan as rollouts, takes the first push of the best, and plans again.
//
// Start "tickd serve", then run "go run ./swingup". A viewer shows it, with the planned path of the pole's tip.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"

	"tickd"
)

const (
	candidates   = 32
	horizon      = 10 // pushes
	ticksPerPush = 5
	maxForce     = 20.0 // N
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
	world, err := sim.Load(ctx, tickd.Builtin("cartpole"), &tickd.WorldOptions{Timing: &tickd.Timing{PhysicsHz: new(60.0)}})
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
	if _, err := world.SetValues(ctx, []float64{0, math.Pi}, joints.Position()); err != nil {
		return err
	}

	random, plan, ticks := rand.New(rand.NewPCG(1, 0)), make([]float64, horizon), new(uint32(ticksPerPush))
	now, err := loop.Observe(ctx)
	for err == nil {
		if now.At.Tick%60 == 0 {
			fromUpright := math.Abs(math.Remainder(now.Values[1], 2*math.Pi))
			fmt.Fprintf(out, "%.0f s: cart at %.1f m, pole %.2f rad from upright\n", now.At.Time, now.Values[0], fromUpright)
		}
		if now.At.Tick == 300 {
			break
		}
		pushes := vary(plan, random)
		futures, failed := loop.Rollout(ctx, tickd.Rollout{Count: candidates, Length: horizon, Actions: pushes, Ticks: ticks})
		if failed != nil {
			return failed
		}
		best := cheapest(futures)
		if err := world.SetMarkers(ctx, pathOfTip(futures, best)); err != nil {
			return err
		}
		chosen := pushes[best*horizon:][:horizon]
		now, err = loop.StepWith(ctx, chosen[:1], &tickd.BindingStepOptions{Ticks: ticks})
		plan = append(slices.Clone(chosen[1:]), 0)
	}
	return err
}

// vary gives the plan itself, then ever wilder variations: small ones balance, and large ones find the swing.
func vary(plan []float64, random *rand.Rand) (pushes []float64) {
	for candidate := range candidates {
		spread := maxForce / 2 * math.Pow(float64(candidate)/candidates, 2)
		for _, push := range plan {
			pushes = append(pushes, min(max(push+spread*random.NormFloat64(), -maxForce), maxForce))
		}
	}
	return pushes
}

// cheapest picks the candidate that keeps the pole highest, with the least travel and speed. Later counts for more.
func cheapest(futures *tickd.RolloutResult) (best int) {
	lowest := math.Inf(1)
	for candidate, valid := range futures.Valid {
		cost := 0.0
		for i := range horizon {
			row := futures.Row(candidate, i)
			x, angle, speed, spin := row[0], row[1], row[2], row[3]
			cost += float64(horizon+i) * (10*(1-math.Cos(angle)) + 3*x*x + 0.2*speed*speed + 0.05*spin*spin)
		}
		if valid && cost < lowest {
			best, lowest = candidate, cost
		}
	}
	return best
}

func pathOfTip(futures *tickd.RolloutResult, candidate int) tickd.Marker {
	path := tickd.Marker{Name: "plan", Kind: tickd.MarkerPath, Body: "rail"}
	for i := range horizon {
		row := futures.Row(candidate, i)
		path.Points = append(path.Points, tickd.Vec3{X: row[0] + math.Sin(row[1]), Y: -0.13, Z: math.Cos(row[1])})
	}
	return path
}
