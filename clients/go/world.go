package tickd

import (
	"context"
	"sync/atomic"

	"tickd/tickdv1"
)

// World is a handle to one world on a server. Get one from [Client.World], [Client.CreateWorld] or [Client.Load].
type World struct {
	client *Client
	name   string
	// knownNames are those of the last state read, which the server need not send again.
	knownNames atomic.Pointer[bodyNames]
}

// Name is the world's name on the server.
func (w *World) Name() string { return w.name }

// Status says where the world is, and how it is running.
func (w *World) Status(ctx context.Context) (*Status, error) {
	return statusOf(w.client.stub.GetStatus(ctx, &tickdv1.GetStatusRequest{World: w.name}))
}

// State gives the present state.
func (w *World) State(ctx context.Context) (*State, error) {
	names := w.knownNames.Load()
	reply, err := w.client.stub.GetState(ctx, &tickdv1.GetStateRequest{World: w.name, Format: names.format()})
	if err != nil {
		return nil, err
	}
	return w.readState(names, reply.State, nil)
}

// Hash gives the hash of the present state, without fetching its bodies.
func (w *World) Hash(ctx context.Context) (string, error) {
	format := &tickdv1.StateFormat{Encoding: tickdv1.Encoding_ENCODING_NONE}
	reply, err := w.client.stub.GetState(ctx, &tickdv1.GetStateRequest{World: w.name, Format: format})
	if err == nil && reply.State == nil {
		return "", protocolError("the state is missing")
	}
	return reply.GetState().GetHash(), err
}

// Describe gives the world's bodies and settings, and its load report.
func (w *World) Describe(ctx context.Context) (*Description, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := w.client.stub.Describe(ctx, &tickdv1.DescribeRequest{World: w.name})
	if err != nil {
		return nil, w.client.typedError(ctx, err)
	}
	return receiveWhole(func() (*Description, *tickdv1.Chunk, error) {
		reply, err := stream.Recv()
		if err != nil {
			return nil, nil, w.client.typedError(ctx, err)
		}
		return reply.GetDescription(), reply.GetChunk(), nil
	})
}

// Step applies any commands, runs ticks and gives the state after the last, in one round trip. With 0 ticks it only
// applies and reads. While the server's clock runs it fails with [ErrFailedPrecondition]: pause first. Ending the
// context stops it after the present tick.
func (w *World) Step(ctx context.Context, ticks uint64, commands ...Command) (*State, error) {
	messages, err := messagesOf(commands)
	if err != nil {
		return nil, err
	}
	names := w.knownNames.Load()
	reply, err := w.client.stub.Step(ctx, &tickdv1.StepRequest{
		World: w.name, Commands: messages, Ticks: &ticks, Format: names.format(),
	})
	if err != nil {
		return nil, err
	}
	return w.readState(names, reply.State, reply.Spawned)
}

// Advance is [World.Step] for a duration in simulated seconds. The fraction of a physics step left over is kept.
func (w *World) Advance(ctx context.Context, seconds float64, commands ...Command) (*State, error) {
	messages, err := messagesOf(commands)
	if err != nil {
		return nil, err
	}
	names := w.knownNames.Load()
	reply, err := w.client.stub.Advance(ctx, &tickdv1.AdvanceRequest{
		World: w.name, Commands: messages, Seconds: seconds, Format: names.format(),
	})
	if err != nil {
		return nil, err
	}
	return w.readState(names, reply.State, reply.Spawned)
}

// Reset starts the scene again, and gives tick 0 of the new epoch.
func (w *World) Reset(ctx context.Context) (*State, error) {
	names := w.knownNames.Load()
	reply, err := w.client.stub.Reset(ctx, &tickdv1.ResetRequest{World: w.name, Format: names.format()})
	if err != nil {
		return nil, err
	}
	return w.readState(names, reply.State, nil)
}

// Delete deletes the world. Its watches and unfinished steps end with [ErrNotFound].
func (w *World) Delete(ctx context.Context) error {
	_, err := w.client.stub.DeleteWorld(ctx, &tickdv1.DeleteWorldRequest{World: w.name})
	return err
}

// readState takes the names that the request spoke of, as another goroutine may have replaced the shared ones since.
func (w *World) readState(names *bodyNames, message *tickdv1.State, spawned []uint32) (*State, error) {
	if message == nil {
		return nil, protocolError("the state is missing")
	}
	if names == nil || names.key != message.NamesKey {
		names = newBodyNames(message.NamesKey, message.Names)
	}
	state, err := newState(message, names, spawned)
	if err == nil {
		w.knownNames.Store(names)
	}
	return state, err
}

type statusReply interface{ GetStatus() *Status }

func statusOf(reply statusReply, err error) (*Status, error) {
	if err != nil {
		return nil, err
	}
	if reply.GetStatus() == nil {
		return nil, protocolError("the status is missing")
	}
	return reply.GetStatus(), nil
}
