package tickd

import (
	"context"
	"crypto/rand"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"tickd/tickdv1"
)

// leasePause is between tries to hold a lease again. The server waits at least a second.
const leasePause = 50 * time.Millisecond

type leaseStream = grpc.ServerStreamingClient[tickdv1.HoldLeaseResponse]

// lease ties what a client makes to the client's life, so that even a killed one leaves nothing in the server.
type lease struct {
	id string
	// life ends when the client is closed.
	life context.Context
	drop context.CancelFunc
	// opening is a lock that a context can give up on.
	opening chan struct{}
	// used says that the server may know the lease, and held that a goroutine is keeping it.
	used, held atomic.Bool
}

func newLease() *lease {
	life, drop := context.WithCancel(context.Background())
	return &lease{id: rand.Text(), life: life, drop: drop, opening: make(chan struct{}, 1)}
}

// leaseFor gives the lease field of a request that makes something, once the server has said that the lease is held.
func (c *Client) leaseFor(ctx context.Context, temporary bool) (string, error) {
	if !temporary {
		return "", nil
	}
	l := c.lease
	select {
	case l.opening <- struct{}{}:
		defer func() { <-l.opening }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	// The goroutine gives up if the server refuses it, and this is then the call that can report why.
	if l.held.Load() {
		return l.id, nil
	}
	l.used.Store(true)
	// The caller's context bounds the opening alone.
	holding, release := context.WithCancel(l.life)
	detach := context.AfterFunc(ctx, release)
	var stream leaseStream
	err := c.retry(ctx, func() (err error) {
		stream, err = c.openLease(holding)
		return c.typedError(ctx, err)
	})
	if !detach() {
		err = ctx.Err()
	}
	if err != nil {
		release()
		return "", err
	}
	l.held.Store(true)
	go func() {
		defer l.held.Store(false)
		defer release()
		c.holdLease(holding, stream)
	}()
	return l.id, nil
}

func notTemporary(instead string) error {
	return invalidArgument("temporary", "true", "does not apply to a world that may exist already", "use "+instead)
}

func (c *Client) openLease(ctx context.Context) (leaseStream, error) {
	stream, err := c.stub.HoldLease(ctx, &tickdv1.HoldLeaseRequest{Lease: c.lease.id})
	if err == nil {
		_, err = stream.Recv()
	}
	return stream, err
}

// holdLease opens the stream again whenever it ends, until the context does or the server refuses.
func (c *Client) holdLease(ctx context.Context, stream leaseStream) {
	for err := error(nil); ; stream, err = c.openLease(ctx) {
		for err == nil {
			_, err = stream.Recv()
		}
		switch status.Code(err) {
		// The plain end of a stream is Unknown too.
		case codes.Unavailable, codes.Canceled, codes.Internal, codes.Unknown:
		default:
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(leasePause):
		}
	}
}

// endLease has the server delete the lease's things now. If it cannot be told, it does so when the lease lapses.
func (c *Client) endLease() {
	c.lease.drop()
	if c.lease.used.Load() {
		ctx, cancel := context.WithTimeout(context.Background(), tidyTimeout)
		defer cancel()
		_, _ = c.stub.EndLease(ctx, &tickdv1.EndLeaseRequest{Lease: c.lease.id}, onlyOnce{})
	}
}
