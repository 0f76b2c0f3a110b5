package tickd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"tickd/tickdv1"
)

// Saved is a state to go on from: a [*Checkpoint], which is copied over if another server holds it, or a
// [CheckpointFile]. One that is not exact gives a [Warning].
type Saved interface {
	// bringTo gives it as a checkpoint of that client's server, and says whether that was made for this call.
	bringTo(ctx context.Context, c *Client) (held *Checkpoint, temporary bool, err error)
}

// CheckpointFile is the path of a file that [Checkpoint.Save] wrote, on the client's machine. The server holds it only
// during the call, so use [Client.OpenCheckpoint] for one that is needed often.
type CheckpointFile string

func (f CheckpointFile) bringTo(ctx context.Context, c *Client) (*Checkpoint, bool, error) {
	// The call that uses it gives the same warnings.
	held, _, err := c.uploadCheckpointFile(ctx, string(f))
	return held, true, err
}

func (s *Checkpoint) bringTo(ctx context.Context, c *Client) (*Checkpoint, bool, error) {
	if s == nil || s.client == nil {
		return nil, false, errNoCheckpoint()
	}
	if s.client.address == c.address {
		return s, false, nil
	}
	// Its name could mean another state here.
	var file bytes.Buffer
	if err := s.client.retry(ctx, func() error {
		file.Reset()
		_, err := s.download()(ctx, &file)
		return err
	}); err != nil {
		return nil, false, err
	}
	held, _, err := c.uploadCheckpoint(ctx, &file)
	return held, true, err
}

func errNoCheckpoint() error {
	return invalidArgument("checkpoint", "", "is missing", "give one from World.Checkpoint or Client.Checkpoint")
}

// loan holds checkpoints on a server for one call.
type loan struct {
	client    *Client
	temporary map[Saved]*Checkpoint
}

func (c *Client) newLoan() *loan { return &loan{c, map[Saved]*Checkpoint{}} }

// take gives the name that the server knows a saved state by.
func (l *loan) take(ctx context.Context, saved Saved) (string, error) {
	if saved == nil {
		return "", errNoCheckpoint()
	}
	if held, ok := l.temporary[saved]; ok {
		return held.Name, nil
	}
	held, temporary, err := saved.bringTo(ctx, l.client)
	if err != nil {
		return "", err
	}
	if temporary {
		l.temporary[saved] = held
	}
	return held.Name, nil
}

// end works after the context has ended. What it cannot delete is a warning, as the call may have had its effect.
func (l *loan) end(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
	defer cancel()
	for _, held := range l.temporary {
		if err := held.Delete(ctx); err != nil && !errors.Is(err, ErrNotFound) {
			l.client.warn(held.Name, []string{fmt.Sprintf("the temporary checkpoint was not deleted: %v", err)})
		}
	}
}

// ResumeOptions are the settings of [World.Fork], [Client.Fork] and [Client.Restore].
type ResumeOptions struct {
	// Name is the world's. It may hold letters, digits, '.', '_' and '-'.
	Name string
	// Policy overrides the world's run policy, field by field.
	Policy *RunPolicy
	// Temporary is as in [WorldOptions], for a fork alone.
	Temporary bool
}

// Restore makes the world what was saved, at the saved tick of a new epoch. Its watchers stay attached, and its run
// policy stays but for the fields that policy sets.
func (w *World) Restore(ctx context.Context, saved Saved, policy *RunPolicy) (*Status, error) {
	return statusOf(w.client.restore(ctx, saved, w.name, policy))
}

// Restore is [World.Restore] for a world that need not exist yet, by default [DefaultWorld].
func (c *Client) Restore(ctx context.Context, saved Saved, options *ResumeOptions) (*World, error) {
	options = cmp.Or(options, &ResumeOptions{})
	if options.Temporary {
		return nil, notTemporary("Fork")
	}
	return c.worldOf(c.restore(ctx, saved, options.Name, options.Policy))
}

func (c *Client) restore(ctx context.Context, saved Saved, world string, policy *RunPolicy) (statusReply, error) {
	held := c.newLoan()
	defer held.end(ctx)
	name, err := held.take(ctx, saved)
	if err != nil {
		return nil, err
	}
	return c.stub.Restore(ctx, &tickdv1.RestoreRequest{World: world, Checkpoint: name, Policy: policy})
}

// Fork makes a new world that is an exact copy, and goes on by itself. By default the server picks its name, and it is
// client-driven, steps as fast as it can and keeps no history.
func (w *World) Fork(ctx context.Context, options *ResumeOptions) (*World, error) {
	return w.client.fork(ctx, &tickdv1.ForkRequest{World: w.name, Tick: w.tick}, options)
}

// Fork is [World.Fork] from a saved state.
func (c *Client) Fork(ctx context.Context, saved Saved, options *ResumeOptions) (*World, error) {
	held := c.newLoan()
	defer held.end(ctx)
	name, err := held.take(ctx, saved)
	if err != nil {
		return nil, err
	}
	return c.fork(ctx, &tickdv1.ForkRequest{Checkpoint: name}, options)
}

func (c *Client) fork(ctx context.Context, request *tickdv1.ForkRequest, options *ResumeOptions) (*World, error) {
	options = cmp.Or(options, &ResumeOptions{})
	lease, err := c.leaseFor(ctx, options.Temporary)
	if err != nil {
		return nil, err
	}
	request.NewWorld, request.Policy, request.Lease = options.Name, options.Policy, lease
	return c.worldOf(c.stub.Fork(ctx, request))
}
