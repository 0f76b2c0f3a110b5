// The Go contenders of tests/bench/compare.py: "echo ADDRESS" and "lockstep ADDRESS".
//
// Each prints "ready". Then for each line of input, a count, it makes that many round trips and prints the seconds.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"tickd"
)

// messageBytes is about as long as a cartpole's observation.
const messageBytes = 56

type roundTrip func() error

func main() {
	contenders := map[string]func(context.Context, string) (roundTrip, error){"echo": echo, "lockstep": lockstep}
	if len(os.Args) != 3 || contenders[os.Args[1]] == nil {
		log.Fatal("usage: tickd-bench echo|lockstep ADDRESS")
	}
	trip, err := contenders[os.Args[1]](context.Background(), os.Args[2])
	if err == nil {
		err = takeTurns(trip)
	}
	if !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func takeTurns(trip roundTrip) error {
	fmt.Println("ready")
	for {
		var count int
		if _, err := fmt.Scanln(&count); err != nil {
			return err
		}
		start := time.Now()
		for range count {
			if err := trip(); err != nil {
				return fmt.Errorf("a round trip failed: %v", err)
			}
		}
		fmt.Println(time.Since(start).Seconds())
	}
}

func echo(ctx context.Context, address string) (roundTrip, error) {
	connection, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return nil, err
	}
	stream, err := connection.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/bench.Echo/Echo")
	message := wrapperspb.Bytes(make([]byte, messageBytes))
	return func() error {
		if err := stream.SendMsg(message); err != nil {
			return err
		}
		return stream.RecvMsg(message)
	}, err
}

func lockstep(ctx context.Context, address string) (roundTrip, error) {
	sim, err := tickd.Connect(ctx, address, nil)
	if err != nil {
		return nil, err
	}
	world, err := sim.CreateWorld(ctx, tickd.Builtin("cartpole"), nil)
	if err != nil {
		return nil, err
	}
	joints := tickd.SelectJoints("*")
	loop, err := world.Bind(ctx, &tickd.BindOptions{
		Act:     []tickd.Selector{tickd.SelectJoints("slider").Effort()},
		Observe: []tickd.Selector{joints.Position(), joints.Velocity()},
	})
	var force float64
	return func() error {
		now, err := loop.Step(ctx, []float64{force})
		if err == nil {
			force = 5*now.Values[0] + 60*now.Values[1] + 7*now.Values[2] + 14*now.Values[3]
		}
		return err
	}, err
}
