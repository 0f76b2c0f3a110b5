package tickd

import (
	"cmp"
	"context"
	"iter"
	"sync"

	"tickd/tickdv1"
)

// WatchOptions are the settings of [World.Watch].
type WatchOptions struct {
	// Hz is the most views per wall second; 0 is unlimited. Default: the scene's render_hz.
	Hz *float64
	// PosesOnly does without velocities, sleep and joints, for 32 bytes a moving body in place of 57. They are zero.
	PosesOnly bool
	// Events asks for contact and trigger events.
	Events bool
	// Markers asks for those of [World.SetMarkers].
	Markers bool
	// Compact gives only poses, those of moving bodies rounded to 1 mm and 0.1 degrees, in 13 bytes each.
	Compact bool
}

// Watch yields the world as it is now, and then again whenever it has changed. A loop that falls behind skips to the
// newest view, and never slows the world.
//
// The sequence ends only with an error: the context's, [ErrNotFound] when the world is deleted, or
// [ErrUnavailable] when the server goes away. Leaving the loop ends the stream. Each loop opens its own.
func (w *World) Watch(ctx context.Context, options *WatchOptions) iter.Seq2[*View, error] {
	options = cmp.Or(options, &WatchOptions{})
	request := &tickdv1.WatchRequest{
		World: w.name, Hz: options.Hz, Velocities: !options.PosesOnly && !options.Compact, Events: options.Events,
		Markers: options.Markers, Compact: options.Compact, Encoding: tickdv1.Encoding_ENCODING_PACKED,
	}
	return func(yield func(*View, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var draining sync.WaitGroup
		defer draining.Wait()
		defer cancel()

		// HTTP/2 would queue stale frames for a slow loop, so a goroutine takes each as it comes.
		var newest merger
		var ended error
		changed := make(chan struct{}, 1)
		draining.Go(func() {
			defer close(changed)
			ended = w.drain(ctx, request, &newest, changed)
		})

		for range changed {
			if ctx.Err() != nil {
				yield(nil, ctx.Err())
				return
			}
			if view := newest.take(); view != nil && !yield(view, nil) {
				return
			}
		}
		yield(nil, ended)
	}
}

// drain merges frames until the stream ends, and says why it did.
func (w *World) drain(ctx context.Context, request *tickdv1.WatchRequest, into *merger, changed chan<- struct{}) error {
	stream, err := w.client.stub.Watch(ctx, request)
	if err != nil {
		return w.client.typedError(ctx, err)
	}
	for {
		frame, err := receiveWhole(ctx, w.client, stream, (*tickdv1.WatchResponse).GetFrame)
		if err != nil {
			return err
		}
		if err := into.merge(frame); err != nil {
			return err
		}
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}
