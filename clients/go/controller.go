package tickd

import (
	"context"
	"time"

	"tickd/tickdv1"
)

// Controller makes a [Binding] one of several that step a client-driven world together. A tick runs once each has
// sent its step, and their actions apply in order of name. A [Status] lists those that have joined, are waited for,
// and were dropped.
type Controller struct {
	// Name is unique among the world's controllers.
	Name string
	// Timeout is how long it may keep another waiting, or be cut off, before it is dropped. Default 5 s.
	Timeout time.Duration
	// GoLimp releases the joints and actuators that it drives when it is dropped or leaves. Otherwise they hold.
	GoLimp bool
}

func (c *Controller) message() *tickdv1.Controller {
	if c == nil {
		return nil
	}
	return &tickdv1.Controller{Name: c.Name, Timeout: given(c.Timeout.Seconds()), GoLimp: c.GoLimp}
}

// Evict drops a controller as its timeout would, or stops waiting for one that has yet to join.
func (w *World) Evict(ctx context.Context, controller string) (*Status, error) {
	request := &tickdv1.EvictControllerRequest{World: w.name, Controller: controller}
	reply, err := w.client.stub.EvictController(ctx, request)
	if err == nil && reply.Status == nil {
		// The reply was lost, and the retry found the work done.
		return w.Status(ctx)
	}
	return statusOf(reply, err)
}

// Expectation is the state in which a step must begin. In any other it fails with [ErrFailedPrecondition], and changes
// nothing. It shows that nobody else has stepped or reset the world; retries are safe without it.
type Expectation struct{ Epoch, Tick uint64 }

func (e *Expectation) message() *tickdv1.Expectation {
	if e == nil {
		return nil
	}
	return &tickdv1.Expectation{Epoch: e.Epoch, Tick: e.Tick}
}
