package tickd

import (
	"context"

	"tickd/tickdv1"
)

// Rewind takes the world back to a tick in its history, in a new epoch, and forgets what came after. Its run policy
// stays but for the fields that policy sets, so a world that is playing plays on unless it is paused here.
func (w *World) Rewind(ctx context.Context, tick uint64, policy *RunPolicy) (*Status, error) {
	return statusOf(w.client.stub.Rewind(ctx, &tickdv1.RewindRequest{World: w.name, Tick: &tick, Policy: policy}))
}

// Past is a tick in a world's history: the state that the tick left, before any later commands. Its calls are those of
// [World], and change nothing for the world or its other clients. They fail with [ErrOutOfRange] unless the tick is
// within Status.History.
type Past struct{ world *World }

// At gives a tick of the world's history, to read or to copy. It makes no call.
func (w *World) At(tick uint64) *Past {
	handle := w.with(false, nil)
	handle.tick = &tick
	return &Past{handle}
}

// State is [World.State] at that tick.
func (p *Past) State(ctx context.Context) (*State, error) { return p.world.State(ctx) }

// Hash is [World.Hash] at that tick.
func (p *Past) Hash(ctx context.Context) (string, error) { return p.world.Hash(ctx) }

// Describe is [World.Describe] at that tick.
func (p *Past) Describe(ctx context.Context) (*Description, error) { return p.world.Describe(ctx) }

// Asset is [World.Asset] at that tick.
func (p *Past) Asset(ctx context.Context, id string) (*Asset, error) { return p.world.Asset(ctx, id) }

// ReadValues is [World.ReadValues] at that tick.
func (p *Past) ReadValues(ctx context.Context, selectors ...Selector) (*Observation, error) {
	return p.world.ReadValues(ctx, selectors...)
}

// FlatState is [World.FlatState] at that tick.
func (p *Past) FlatState(ctx context.Context) (*Observation, error) { return p.world.FlatState(ctx) }

// ReadSensors is [World.ReadSensors] at that tick.
func (p *Past) ReadSensors(ctx context.Context, names ...string) (*Readings, error) {
	return p.world.ReadSensors(ctx, names...)
}

// Contacts is [World.Contacts] at that tick.
func (p *Past) Contacts(ctx context.Context, body string) (*Contacts, error) {
	return p.world.Contacts(ctx, body)
}

// Checkpoint is [World.Checkpoint] of that tick.
func (p *Past) Checkpoint(ctx context.Context, name string) (*Checkpoint, error) {
	return p.world.Checkpoint(ctx, name)
}

// Fork is [World.Fork] of that tick.
func (p *Past) Fork(ctx context.Context, options *ResumeOptions) (*World, error) {
	return p.world.Fork(ctx, options)
}
