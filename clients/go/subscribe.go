package tickd

import (
	"context"
	"iter"

	"google.golang.org/grpc"

	"tickd/tickdv1"
)

// Subscribe yields an observation of the present state, and then one of each tick whose number is a multiple of every.
// They wait in a queue for a slow loop, which never slows the world: [Observation.Missed] counts any that did not fit.
//
// The sequence ends only with an error, as that of [World.Watch] does. Each loop opens its own stream.
func (w *World) Subscribe(ctx context.Context, every uint64, observe ...Selector) iter.Seq2[*Observation, error] {
	request := &tickdv1.SubscribeRequest{World: w.name, Observe: selectorMessages(observe), Every: &every}
	return func(yield func(*Observation, error) bool) {
		if err := w.subscribe(ctx, request, yield); err != nil {
			yield(nil, err)
		}
	}
}

// subscribe gives nil once the loop has been left.
func (w *World) subscribe(ctx context.Context, request *tickdv1.SubscribeRequest,
	yield func(*Observation, error) bool,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var stream grpc.ServerStreamingClient[tickdv1.SubscribeResponse]
	var reply *tickdv1.SubscribeResponse
	// Only the start is retried: a new stream could not count what was lost between the two.
	err := w.client.retry(ctx, func() (err error) {
		if stream, err = w.client.stub.Subscribe(ctx, request); err == nil {
			reply, err = stream.Recv()
		}
		return w.client.typedError(ctx, err)
	})
	if err != nil {
		return err
	}
	// gRPC goes on giving what it has buffered after the context ends.
	for names := reply.Names; ctx.Err() == nil; {
		observation, err := observationOf(reply.Observation, names)
		if err != nil {
			return err
		}
		observation.Missed = reply.Missed
		if !yield(observation, nil) {
			return nil
		}
		if reply, err = stream.Recv(); err != nil {
			return w.client.typedError(ctx, err)
		}
	}
	return ctx.Err()
}
