package tickd

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"tickd/tickdv1"
)

// BatchStatus is a batch's name, size, threads and rates.
type BatchStatus = tickdv1.BatchStatus

// BatchOptions are the settings of [Client.CreateBatch].
type BatchOptions struct {
	// Name may hold letters, digits, '.', '_' and '-'. Default: the server picks one.
	Name string
	// Act is what an action sets, and Observe what an observation holds.
	Act, Observe []Selector
	// Start is what a reset may set, such as a state and masses.
	Start []Selector
	// Timing overrides the scene's timing, field by field.
	Timing *Timing
	// Threads never changes a result. Default: one for each core.
	Threads uint32
	// Temporary is as in [WorldOptions]. Default: true, unless the batch has a Name.
	Temporary *bool
}

// Batch is copies of one scene, which one call steps on all of the server's cores. Its arrays are flat: a row for
// each world, one after another.
type Batch struct {
	client             *Client
	created            *tickdv1.CreateBatchResponse
	observation, start []float64
}

// CreateBatch makes count worlds, which stay on the server until [Batch.Delete] or, if the batch is temporary, until
// the client ends.
func (c *Client) CreateBatch(ctx context.Context, scene Scene, count int, options *BatchOptions) (*Batch, error) {
	options = cmp.Or(options, &BatchOptions{})
	worlds, err := countOf("count", count, "worlds")
	if err != nil {
		return nil, err
	}
	source, err := c.sendFiles(ctx, sourceOf(scene))
	if err != nil {
		return nil, err
	}
	lease, err := c.leaseFor(ctx, *cmp.Or(options.Temporary, new(options.Name == "")))
	if err != nil {
		return nil, err
	}
	created, err := c.stub.CreateBatch(ctx, &tickdv1.CreateBatchRequest{
		Batch: options.Name, Source: source, Timing: options.Timing, Count: worlds, Threads: options.Threads,
		Act: selectorMessages(options.Act), Observe: selectorMessages(options.Observe),
		Start: selectorMessages(options.Start), Lease: lease,
	})
	if err != nil {
		return nil, err
	}
	if created.Status == nil {
		return nil, protocolError("the status is missing")
	}
	b := &Batch{client: c, created: created}
	b.observation, err = unpackFloat64s("observation", created.Observation, len(created.ObservationNames), 1)
	if err != nil {
		return nil, err
	}
	if b.start, err = unpackFloat64s("scene_start", created.SceneStart, len(created.StartNames), 1); err != nil {
		return nil, err
	}
	return b, nil
}

// Batches gives the status of every batch, in order of name.
func (c *Client) Batches(ctx context.Context) ([]*BatchStatus, error) {
	reply, err := c.stub.ListWorlds(ctx, &tickdv1.ListWorldsRequest{})
	return reply.GetBatches(), err
}

// DeleteBatch deletes a batch by name, such as one that a crashed program left.
func (c *Client) DeleteBatch(ctx context.Context, name string) error {
	_, err := c.stub.DeleteBatch(ctx, &tickdv1.DeleteBatchRequest{Batch: name})
	return err
}

// Name is the batch's name on the server.
func (b *Batch) Name() string { return b.created.Status.Batch }

// Len is the number of worlds.
func (b *Batch) Len() int { return int(b.created.Status.Count) }

// ActionNames has a name for each number in a row of actions.
func (b *Batch) ActionNames() []string { return slices.Clone(b.created.ActionNames) }

// ObservationNames has a name for each number in a row of observations.
func (b *Batch) ObservationNames() []string { return slices.Clone(b.created.ObservationNames) }

// StartNames has a name for each number in a row of starts.
func (b *Batch) StartNames() []string { return slices.Clone(b.created.StartNames) }

// FirstObservation is the row that every world gives at tick 0.
func (b *Batch) FirstObservation() []float64 { return slices.Clone(b.observation) }

// SceneStart is the row of starts that the scene itself gives, to make others from.
func (b *Batch) SceneStart() []float64 { return slices.Clone(b.start) }

// World gives world i, named "BATCH/i". It can be watched, read and given commands, but only the batch steps it.
func (b *Batch) World(i int) *World {
	return &World{client: b.client, name: b.Name() + "/" + strconv.Itoa(i)}
}

// Delete deletes the batch and its worlds.
func (b *Batch) Delete(ctx context.Context) error { return b.client.DeleteBatch(ctx, b.Name()) }

// BatchStepOptions are the settings of [Batch.Step].
type BatchStepOptions struct {
	// Ticks is from 0 to 10,000. Default 1.
	Ticks *uint32
	// Reset has an entry for each world. One that is true resets, and neither acts nor steps.
	Reset []bool
	// Starts has a row for each world that resets, in order. Default: the scene's own.
	Starts []float64
}

// BatchObservations is the result of a batch's step. It is the caller's to keep.
type BatchObservations struct {
	// Values has a row of Width numbers for each world. That of a failed world is NaN.
	Values []float64
	Width  int
	// Failures says, by index, why each failed world has failed. One that blew up stays so until it is reset.
	Failures map[int]string
}

// Row is the part of Values that is world i's.
func (o *BatchObservations) Row(i int) []float64 {
	return slices.Clip(o.Values[i*o.Width : (i+1)*o.Width])
}

// Step gives each world its row of actions, runs ticks and observes. Nil actions set nothing. A world that fails is
// not an error: it is in [BatchObservations.Failures], and the rest go on.
func (b *Batch) Step(ctx context.Context, actions []float64, options *BatchStepOptions) (*BatchObservations, error) {
	options = cmp.Or(options, &BatchStepOptions{})
	mask := make([]byte, len(options.Reset))
	for i, resets := range options.Reset {
		if resets {
			mask[i] = 1
		}
	}
	reply, err := b.client.stub.StepBatch(ctx, &tickdv1.StepBatchRequest{
		Batch: b.Name(), Actions: numbersOf(actions), Ticks: options.Ticks, Reset_: mask,
		Starts: numbersOf(options.Starts),
	})
	if err != nil {
		return nil, err
	}
	result := &BatchObservations{Width: len(b.created.ObservationNames), Failures: failuresOf(reply.Failures)}
	if result.Values, err = unpackFloat64s("observations", reply.Observations, result.Width, b.Len()); err != nil {
		return nil, err
	}
	return result, nil
}

func failuresOf(reasons map[uint32]string) map[int]string {
	failures := make(map[int]string, len(reasons))
	for i, reason := range reasons {
		failures[int(i)] = reason
	}
	return failures
}

// Reset resets every world, each to its row of starts. Nil starts are the scene's own.
func (b *Batch) Reset(ctx context.Context, starts []float64) (*BatchObservations, error) {
	return b.Step(ctx, nil, &BatchStepOptions{Reset: slices.Repeat([]bool{true}, b.Len()), Starts: starts})
}
