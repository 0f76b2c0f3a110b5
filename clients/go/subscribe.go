package tickd

import (
	"cmp"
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
		var names []string
		for reply, err := range follow(ctx, w.client, w.client.stub.Subscribe, request) {
			var observation *Observation
			if err == nil {
				if names == nil {
					names = reply.Names
				}
				observation, err = observationOf(reply.Observation, names)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			observation.Missed = reply.Missed
			if !yield(observation, nil) {
				return
			}
		}
	}
}

// WorldList holds the names of a server's Worlds and the status of its Batches, each in order of name.
type WorldList = tickdv1.WatchWorldsResponse

// WatchWorlds yields the server's worlds and batches as they are now, and then whenever one is made or deleted.
//
// The sequence ends only with an error, as that of [World.Watch] does. Each loop opens its own stream.
func (c *Client) WatchWorlds(ctx context.Context) iter.Seq2[*WorldList, error] {
	return follow(ctx, c, c.stub.WatchWorlds, &tickdv1.WatchWorldsRequest{})
}

// follow yields each reply of a stream that has no end, and then the error that ended it.
func follow[Request, Reply any](ctx context.Context, c *Client,
	call func(context.Context, Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Reply], error), request Request,
) iter.Seq2[*Reply, error] {
	return func(yield func(*Reply, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var stream grpc.ServerStreamingClient[Reply]
		var reply *Reply
		// Only the start is retried: a new stream could not count what was lost between the two.
		err := c.retry(ctx, func() (err error) {
			if stream, err = call(ctx, request); err == nil {
				reply, err = stream.Recv()
			}
			return c.typedError(ctx, err)
		})
		// gRPC goes on giving what it has buffered after the context ends.
		for err == nil && ctx.Err() == nil {
			if !yield(reply, nil) {
				return
			}
			reply, err = stream.Recv()
			err = c.typedError(ctx, err)
		}
		yield(nil, cmp.Or(err, ctx.Err()))
	}
}
