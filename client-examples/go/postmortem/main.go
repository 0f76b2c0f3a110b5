// Postmortem finds a rare failure in a long run, and forks the run just before it: once to see the same failure again,
// bit for bit, and once to try a fix. The run is of a cartpole that a weak motor balances in gusts of wind.
//
// Start "tickd serve", then run "go run ./postmortem". Or serve a recording of such a run, with
// "tickd replay FILE --serve", and it looks through that.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"

	"tickd"
)

const (
	weakMotor, strongMotor = 6.0, 50.0 // N
	runTicks               = 20 * second
	second                 = 60 // ticks
)

var joints = tickd.SelectJoints("slider", "hinge")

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
	world, err := finishedRun(ctx, sim)
	if err != nil {
		return err
	}
	fallen, err := findFall(ctx, world)
	if err != nil {
		return err
	}
	original, err := world.At(fallen).Hash(ctx)
	if err != nil {
		return err
	}
	before := fallen - min(fallen, 2*second)
	fmt.Fprintf(out, "the pole is down at tick %d; forking at tick %d\n", fallen, before)

	for _, motor := range []float64{weakMotor, strongMotor} {
		end, err := tryMotor(ctx, world.At(before), motor, fallen)
		if err != nil {
			return err
		}
		hinge, _ := end.Joint("hinge")
		fmt.Fprintf(out, "%.0f N motor: down %t, same bits as the run %t\n", motor, isDown(hinge.Position), end.Hash == original)
	}
	return nil
}

// finishedRun gives a world whose history holds a run: the recording that the server plays, or else a new one.
func finishedRun(ctx context.Context, sim *tickd.Client) (*tickd.World, error) {
	if world, err := sim.World(ctx, tickd.DefaultWorld); err == nil {
		if status, err := world.Status(ctx); err != nil || status.Replay != nil {
			return world, err
		}
	}
	fast := &tickd.RunPolicy{RunMode: tickd.RunModeHeadlessFast}
	world, err := sim.Load(ctx, tickd.Builtin("cartpole"), &tickd.WorldOptions{Policy: fast})
	if err != nil {
		return nil, err
	}
	return world, balance(ctx, world, weakMotor, runTicks)
}

// findFall reads the history twice a second, which changes nothing, and gives the first of those ticks with the pole down.
func findFall(ctx context.Context, world *tickd.World) (uint64, error) {
	status, err := world.Status(ctx)
	if err != nil {
		return 0, err
	}
	for tick := status.History.GetFirstTick(); tick <= status.History.GetLastTick(); tick += second / 2 {
		then, err := world.At(tick).ReadValues(ctx, joints.Position())
		if err != nil || isDown(then.Values[1]) {
			return tick, err
		}
	}
	return 0, errors.New("the pole never fell")
}

func isDown(angle float64) bool { return math.Abs(angle) > 1 }

func tryMotor(ctx context.Context, from *tickd.Past, motor float64, until uint64) (*tickd.State, error) {
	fork, err := from.Fork(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer fork.Delete(context.WithoutCancel(ctx))
	if err := balance(ctx, fork, motor, until); err != nil {
		return nil, err
	}
	return fork.State(ctx)
}

func balance(ctx context.Context, world *tickd.World, motor float64, until uint64) error {
	loop, err := world.Bind(ctx, &tickd.BindOptions{
		Act: []tickd.Selector{joints.Effort()}, Observe: []tickd.Selector{joints.Position(), joints.Velocity()},
	})
	if err != nil {
		return err
	}
	defer loop.Close()
	now, err := loop.Observe(ctx)
	for err == nil && now.At.Tick < until {
		x, angle, speed, spin := now.Values[0], now.Values[1], now.Values[2], now.Values[3]
		push := min(max(5*x+60*angle+7*speed+14*spin, -motor), motor)
		now, err = loop.Step(ctx, []float64{push, gust(now.At.Tick)})
	}
	return err
}

// gust is the wind's torque on the pole, in N m: mostly slight. It depends on the tick alone, so a fork meets it too.
func gust(tick uint64) float64 {
	return 0.012 * math.Pow(rand.New(rand.NewPCG(1, tick/10)).NormFloat64(), 3)
}
