package tickd

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tickd/tickdv1"
)

// Rollout is sequences of actions to try, each on its own copy of a state. Count and Length are required.
type Rollout struct {
	// Count is the number of sequences, and Length the number of actions in each.
	Count, Length int
	// Actions is flat: one sequence after another, with a row for each action. Nil sets nothing.
	Actions []float64
	// Act, Observe and Expiry are as in [BindOptions]. For [Binding.Rollout] each defaults to the binding's.
	Act, Observe []Selector
	Expiry       *float64
	// Ticks is how many each action lasts, from 0 to 10,000. Default 1.
	Ticks *uint32
	// Checkpoints are the states to start from: one for all, or one for each sequence. Default: the world's present.
	Checkpoints []*Checkpoint
	// Starts has a row for each sequence, laid out by Start, which is set before its first action. Start defaults to
	// [SelectState].
	Start  []Selector
	Starts []float64
	// Deadline has the server reply with what is done by then, where the context's would lose it all. Default: none.
	Deadline time.Duration
	// Threads never changes a result. Default: one for each core.
	Threads uint32
}

// RolloutResult is what the sequences of a [Rollout] led to. It is the caller's to keep.
type RolloutResult struct {
	// At is the state that the first sequence started from.
	At Moment
	// Observations is flat: one sequence after another, with a row of what each of its Length actions left. It is NaN
	// from where a sequence stopped.
	Observations []float64
	Length       int
	// ObservationNames has one for each number in a row.
	ObservationNames []string
	// Valid says for each sequence whether it ran to its end.
	Valid []bool
	// Failures says, by index, why a sequence blew up or was refused. One that the deadline stopped is not here.
	Failures map[int]string
}

// Row is the part of Observations that one action of one sequence left.
func (r *RolloutResult) Row(sequence, action int) []float64 {
	width := len(r.ObservationNames)
	rows := slices.Clip(r.Observations[sequence*r.Length*width : (sequence+1)*r.Length*width])
	return slices.Clip(rows[action*width : (action+1)*width])
}

// Rollout tries sequences of actions on all of the server's cores. The world neither changes nor waits. A sequence that
// fails or misses the deadline is not an error: see [RolloutResult.Valid].
func (w *World) Rollout(ctx context.Context, rollout Rollout) (*RolloutResult, error) {
	return w.client.rollout(ctx, &tickdv1.OpenBinding{World: w.name}, rollout)
}

// Rollout is [World.Rollout] with the binding's actions and observations. It does not wait for the binding's step.
func (b *Binding) Rollout(ctx context.Context, rollout Rollout) (*RolloutResult, error) {
	if b.closed.Load() {
		return nil, errBindingClosed
	}
	result, err := b.client.rollout(ctx, b.open, rollout)
	if err == nil && rollout.Observe == nil && !slices.Equal(result.ObservationNames, b.layout.ObservationNames) {
		return nil, errPatternsChanged()
	}
	return result, err
}

func (c *Client) rollout(ctx context.Context, defaults *tickdv1.OpenBinding, rollout Rollout) (*RolloutResult, error) {
	request, err := rollout.message(defaults)
	if err != nil {
		return nil, err
	}
	held := c.newLoan()
	defer held.end(ctx)
	for _, saved := range rollout.Checkpoints {
		name, err := held.take(ctx, saved)
		if err != nil {
			return nil, err
		}
		request.World, request.Checkpoints = "", append(request.Checkpoints, name)
	}
	reply, err := fetchWhole(ctx, c, c.stub.Rollout, request, (*tickdv1.RolloutResponse).GetResult)
	if err != nil {
		return nil, err
	}
	c.warn(defaults.World, reply.Warnings)
	return rollout.resultOf(reply)
}

func (r Rollout) message(defaults *tickdv1.OpenBinding) (*tickdv1.RolloutRequest, error) {
	request := &tickdv1.RolloutRequest{
		World: defaults.World, Act: defaults.Act, Observe: defaults.Observe, Expiry: cmp.Or(r.Expiry, defaults.Expiry),
		Actions: numbersOf(r.Actions), Ticks: r.Ticks, Start: selectorMessages(r.Start), Starts: numbersOf(r.Starts),
		Threads: r.Threads,
	}
	if r.Act != nil {
		request.Act = selectorMessages(r.Act)
	}
	if r.Observe != nil {
		request.Observe = selectorMessages(r.Observe)
	}
	if r.Start == nil && r.Starts != nil {
		request.Start = selectorMessages([]Selector{SelectState()})
	}
	if r.Deadline != 0 {
		request.Deadline = new(r.Deadline.Seconds())
	}
	var err error
	if request.Count, err = countOf("count", r.Count, "sequences"); err == nil {
		request.Length, err = countOf("length", r.Length, "actions")
	}
	return request, err
}

func (r Rollout) resultOf(reply *tickdv1.RolloutResult) (*RolloutResult, error) {
	if len(reply.Valid) != r.Count {
		return nil, protocolError("%d flags came for %d sequences", len(reply.Valid), r.Count)
	}
	observations, err := unpackFloat64s("observations", reply.Observations, len(reply.ObservationNames), r.Count*r.Length)
	if err != nil {
		return nil, err
	}
	return &RolloutResult{
		At: momentOf(reply.At), Observations: observations, Length: r.Length, ObservationNames: reply.ObservationNames,
		Valid: each(reply.Valid, func(flag byte) bool { return flag != 0 }), Failures: failuresOf(reply.Failures),
	}, nil
}
