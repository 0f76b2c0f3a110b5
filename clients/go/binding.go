package tickd

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"sync/atomic"

	"google.golang.org/grpc/codes"

	"tickd/tickdv1"
)

// BindOptions are the settings of [World.Bind].
type BindOptions struct {
	// Act is what an action sets, and Observe what an observation holds.
	Act, Observe []Selector
	// Controller joins the world under a name. Default: the binding steps the world by itself.
	Controller *Controller
	// Expiry is how long an action's targets and controls last, in simulated seconds. Default: until they are changed.
	Expiry *float64
}

// Binding steps a world with flat arrays, over a stream of its own. It is safe for concurrent use, and takes one step
// at a time.
type Binding struct {
	client *Client
	open   *tickdv1.OpenBinding
	// layout holds the names. It is set once, by Bind.
	layout *tickdv1.OpenedBinding
	// life is the parent of the streams that steps use.
	life   context.Context
	end    context.CancelFunc
	closed atomic.Bool

	// turn is the lock on the fields below it. A channel, so that a context can end the wait for it.
	turn chan struct{}
	// stream is nil after it has failed, until a step opens another.
	stream   *bindStream
	sequence uint64
	// dismissed says that it was the server that ended the last stream, so that there is no seat to leave.
	dismissed bool
}

// Bind chooses actions and observations once, for a control loop. The context bounds this call alone: the binding
// lasts until [Binding.Close].
func (w *World) Bind(ctx context.Context, options *BindOptions) (*Binding, error) {
	options = cmp.Or(options, &BindOptions{})
	b := &Binding{client: w.client, turn: make(chan struct{}, 1), open: &tickdv1.OpenBinding{
		World: w.name, Act: selectorMessages(options.Act), Observe: selectorMessages(options.Observe),
		BindingId: rand.Text(), Controller: options.Controller.message(),
	}}
	if options.Expiry != nil {
		b.open.Expiry = new(*options.Expiry)
	}
	b.life, b.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := b.client.retry(ctx, func() error { return b.connect(ctx, b.life) }); err != nil {
		b.end()
		return nil, err
	}
	return b, nil
}

// ActionNames has a name for each number of an action.
func (b *Binding) ActionNames() []string { return slices.Clone(b.layout.ActionNames) }

// ObservationNames has a name for each number of an observation.
func (b *Binding) ObservationNames() []string { return slices.Clone(b.layout.ObservationNames) }

// Step applies any commands and then the action, runs one tick and observes it. A nil action sets nothing. In a
// client-driven world a pause holds it.
//
// After a refusal the binding can go on. So it can after the context has ended a step, but that step may still run.
func (b *Binding) Step(ctx context.Context, action []float64, commands ...Command) (*Observation, error) {
	return b.StepWith(ctx, action, &BindingStepOptions{Commands: commands})
}

// Observe reads the present state, and runs no tick.
func (b *Binding) Observe(ctx context.Context) (*Observation, error) { return b.Act(ctx, nil) }

// Act applies an action and observes, with no tick, so it works while the server's clock runs. A [Controller] cannot
// act between its steps.
func (b *Binding) Act(ctx context.Context, action []float64) (*Observation, error) {
	return b.StepWith(ctx, action, &BindingStepOptions{Ticks: new(uint32(0))})
}

// BindingStepOptions are the settings of [Binding.StepWith].
type BindingStepOptions struct {
	// Ticks is from 0 to 10,000. Default 1.
	Ticks *uint32
	// Commands apply before the action: all of them and the action, or none.
	Commands []Command
	// Expect defaults to any state.
	Expect *Expectation
}

// StepWith is [Binding.Step] with options.
func (b *Binding) StepWith(ctx context.Context, action []float64, options *BindingStepOptions) (*Observation, error) {
	options = cmp.Or(options, &BindingStepOptions{})
	commands, err := b.client.messagesOf(ctx, options.Commands)
	if err != nil {
		return nil, err
	}
	reply, err := b.send(ctx, &tickdv1.BindingStep{
		Action: numbersOf(action), Ticks: options.Ticks, Commands: commands, Expect: options.Expect.message(),
	})
	if err != nil {
		return nil, err
	}
	if refused := reply.GetRefusal(); refused != nil {
		return nil, b.client.refusalInReply(refused)
	}
	b.client.warn(b.open.World, reply.GetObservation().GetWarnings())
	return observationOf(reply.GetObservation(), b.layout.ObservationNames)
}

// send numbers a step, so that the server knows it if it comes again on a new stream.
func (b *Binding) send(ctx context.Context, step *tickdv1.BindingStep) (reply *tickdv1.BindResponse, err error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if b.closed.Load() {
		return nil, errBindingClosed
	}

	b.sequence++
	step.Sequence = b.sequence
	request := &tickdv1.BindRequest{Kind: &tickdv1.BindRequest_Step{Step: step}}
	err = b.client.retryChange(ctx, func() (err error) {
		if err = b.connect(ctx, b.life); err != nil {
			return err
		}
		if reply, err = b.stream.exchange(ctx, request); err != nil || b.stream.isCut() {
			b.stream = nil
		}
		return b.client.typedError(ctx, err)
	})
	if err != nil && b.closed.Load() {
		return nil, errBindingClosed
	}
	_, b.dismissed = err.(*Error)
	return reply, err
}

// connect opens a stream that lasts as long as life, unless there is one.
func (b *Binding) connect(ctx, life context.Context) error {
	if b.stream != nil {
		return nil
	}
	stream, opened, err := b.client.openBindStream(ctx, life, b.open)
	switch {
	case err != nil:
		return err
	case b.layout == nil:
		b.layout = opened
	case !slices.Equal(opened.ActionNames, b.layout.ActionNames),
		!slices.Equal(opened.ObservationNames, b.layout.ObservationNames):
		// The change matters more than any failure to leave.
		_ = stream.finish(ctx)
		return errPatternsChanged()
	}
	b.stream = stream
	return nil
}

func errPatternsChanged() error {
	const problem, remedy = "the binding's patterns no longer match the same things", "bind again"
	return &Error{Code: codes.FailedPrecondition, Message: problem + "; " + remedy, Problem: problem, Remedy: remedy}
}

// Close ends the binding. A controller has left its world when it returns nil. Steps, running or later, fail with
// [ErrClosed]. It waits at most 5 s for the server.
func (b *Binding) Close() error {
	if b.closed.Swap(true) {
		return nil
	}
	defer b.end()
	select {
	case b.turn <- struct{}{}:
	default:
		// The running step may be held for ever.
		b.end()
		b.turn <- struct{}{}
		b.stream = nil
	}
	defer func() { <-b.turn }()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(b.life), tidyTimeout)
	defer cancel()
	return ignoreGone(b.client.retry(ctx, func() error { return b.leave(ctx) }))
}

func (b *Binding) leave(ctx context.Context) error {
	if b.open.Controller == nil || b.dismissed {
		if b.stream != nil {
			// It holds no seat, so a cut stream has ended as well as any.
			_ = b.stream.finish(ctx)
		}
		return nil
	}
	// A controller keeps its seat when its stream breaks, so it needs a stream to leave by.
	if err := b.connect(ctx, ctx); err != nil {
		return err
	}
	err := b.stream.finish(ctx)
	b.stream = nil
	return b.client.typedError(ctx, err)
}

// ignoreGone drops the server's refusal to a controller that is leaving: its world or its seat has gone already.
func ignoreGone(err error) error {
	if refused, ok := err.(*Error); ok && refused.Code != codes.Internal {
		return nil
	}
	return err
}
