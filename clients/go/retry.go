package tickd

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"tickd/tickdv1"
)

const (
	// retryWindow leaves time to report a dead server within 2 s.
	retryWindow = 1500 * time.Millisecond
	retryPause  = 5 * time.Millisecond
	// An attempt that lasts this long had its connection back, so its failure opens a new window.
	steadyAttempt = 500 * time.Millisecond
	// maxRetryWindows ends a call through a proxy that fails slowly every time.
	maxRetryWindows = 16
)

var errRestarted = errors.New("it restarted during the call, which may or may not have been carried out")

// onlyOnce marks a call that is itself part of a retry.
type onlyOnce struct{ grpc.EmptyCallOption }

func isOnlyOnce(option grpc.CallOption) bool {
	_, is := option.(onlyOnce)
	return is
}

// giveRequestID lets the server tell a retry from a new change. A request with no such field is safe to repeat.
func giveRequestID(request any) (isChange bool) {
	message := request.(proto.Message).ProtoReflect()
	field := message.Descriptor().Fields().ByName("request_id")
	if field != nil {
		message.Set(field, protoreflect.ValueOfString(rand.Text()))
	}
	return field != nil
}

// removedAlready knows the answer to the retry of a removal that has no id, when only its reply was lost.
func removedAlready(request any, err error) bool {
	switch request.(type) {
	case *tickdv1.DeleteBatchRequest, *tickdv1.EvictControllerRequest:
		return errors.Is(err, ErrNotFound)
	default:
		return false
	}
}

func wasCut(err error) bool {
	unreachable, ok := errors.AsType[*UnreachableError](err)
	return ok && unreachable.cut
}

// retry repeats an attempt, whose errors are typed, while it fails because the connection was cut.
func (c *Client) retry(ctx context.Context, attempt func() error) error {
	err := attempt()
	if err == nil || !c.greeted {
		return err
	}
	deadline := time.Now().Add(retryWindow)
	for windows := 1; wasCut(err); {
		if !c.awaitConnection(ctx, deadline) {
			return c.endedOr(ctx, err)
		}
		began := time.Now()
		if err = attempt(); time.Since(began) > steadyAttempt && windows < maxRetryWindows {
			deadline, windows = time.Now().Add(retryWindow), windows+1
		}
	}
	return err
}

// retryChange is retry for what only the server that was first sent it can tell from a new change. The next server on
// the same state folder cannot.
func (c *Client) retryChange(ctx context.Context, attempt func() error) error {
	sentTo, attempts := c.durableInstance.Load(), 0
	return c.retry(ctx, func() error {
		if attempts++; attempts > 1 {
			info, err := c.stub.GetServerInfo(ctx, &tickdv1.GetServerInfoRequest{}, onlyOnce{})
			if err != nil {
				return err
			}
			if info.DurableInstance != "" && info.DurableInstance != sentTo {
				return &UnreachableError{Address: c.address, Err: errRestarted}
			}
		}
		return attempt()
	})
}

// awaitConnection does the waiting that an attempt would, which could not be bounded without bounding its work too.
func (c *Client) awaitConnection(ctx context.Context, deadline time.Time) (connected bool) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	select {
	case <-ctx.Done():
	case <-time.After(retryPause):
	}
	for ctx.Err() == nil {
		state := c.conn.GetState()
		if state == connectivity.Ready || state == connectivity.Shutdown {
			return state == connectivity.Ready
		}
		c.conn.Connect()
		c.conn.WaitForStateChange(ctx, state)
	}
	return false
}

// endedOr gives the caller's own reason to stop, if there is one.
func (c *Client) endedOr(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case c.closed.Load():
		return errClientClosed
	default:
		return err
	}
}
