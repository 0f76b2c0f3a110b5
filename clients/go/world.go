package tickd

import (
	"context"
	"sync/atomic"

	"tickd/tickdv1"
)

// World is a handle to one world on a server. Get one from [Client.World], [Client.CreateWorld], [Client.Load] or
// [World.Fork].
type World struct {
	client *Client
	name   string
	// knownNames are those of the last state read, which the server need not send again.
	knownNames atomic.Pointer[stateNames]
	events     bool
	expect     *Expectation
	// tick is set only in the handle that a [Past] reads through.
	tick *uint64
}

// Name is the world's name on the server.
func (w *World) Name() string { return w.name }

// WithEvents gives a handle to the same world, whose steps also report their contact and trigger events.
func (w *World) WithEvents() *World { return w.with(true, w.expect) }

// Expecting gives a handle to the same world, whose steps must begin in this state.
func (w *World) Expecting(state Expectation) *World { return w.with(w.events, &state) }

func (w *World) with(events bool, expect *Expectation) *World {
	handle := &World{client: w.client, name: w.name, events: events, expect: expect}
	handle.knownNames.Store(w.knownNames.Load())
	return handle
}

// Status says where the world is, and how it is running.
func (w *World) Status(ctx context.Context) (*Status, error) {
	return statusOf(w.client.stub.GetStatus(ctx, &tickdv1.GetStatusRequest{World: w.name}))
}

// State gives the present state.
func (w *World) State(ctx context.Context) (*State, error) {
	names := w.knownNames.Load()
	reply, err := w.client.stub.GetState(ctx, &tickdv1.GetStateRequest{World: w.name, Format: names.format(), Tick: w.tick})
	if err != nil {
		return nil, err
	}
	return w.readState(names, reply.State)
}

// Hash gives the hash of the present state, without fetching its bodies.
func (w *World) Hash(ctx context.Context) (string, error) {
	format := &tickdv1.StateFormat{Encoding: tickdv1.Encoding_ENCODING_NONE}
	reply, err := w.client.stub.GetState(ctx, &tickdv1.GetStateRequest{World: w.name, Format: format, Tick: w.tick})
	if err == nil && reply.State == nil {
		return "", protocolError("the state is missing")
	}
	return reply.GetState().GetHash(), err
}

// Describe gives the world's bodies, joints, actuators, sensors, models and settings, and its load report.
func (w *World) Describe(ctx context.Context) (*Description, error) {
	request := &tickdv1.DescribeRequest{World: w.name, Tick: w.tick}
	return fetchWhole(ctx, w.client, w.client.stub.Describe, request, (*tickdv1.DescribeResponse).GetDescription)
}

// Asset gives a mesh or an image, by the id that the description gives it.
func (w *World) Asset(ctx context.Context, id string) (*Asset, error) {
	request := &tickdv1.GetAssetRequest{World: w.name, Id: id, Tick: w.tick}
	return fetchWhole(ctx, w.client, w.client.stub.GetAsset, request, (*tickdv1.GetAssetResponse).GetAsset)
}

// Step applies any commands, runs ticks and gives the state after the last, in one round trip. With 0 ticks it only
// applies and reads. While the server's clock runs it fails with [ErrFailedPrecondition]: pause first. Ending the
// context stops it half a second later, which is how long the server waits for a retry.
func (w *World) Step(ctx context.Context, ticks uint64, commands ...Command) (*State, error) {
	messages, err := w.client.messagesOf(ctx, commands)
	if err != nil {
		return nil, err
	}
	names := w.knownNames.Load()
	reply, err := w.client.stub.Step(ctx, &tickdv1.StepRequest{
		World: w.name, Commands: messages, Ticks: &ticks, Format: names.format(), Events: w.events,
		Expect: w.expect.message(),
	})
	if err != nil {
		return nil, err
	}
	return w.readStep(names, reply)
}

// Advance is [World.Step] for a duration in simulated seconds. The fraction of a physics step left over is kept.
func (w *World) Advance(ctx context.Context, seconds float64, commands ...Command) (*State, error) {
	messages, err := w.client.messagesOf(ctx, commands)
	if err != nil {
		return nil, err
	}
	names := w.knownNames.Load()
	reply, err := w.client.stub.Advance(ctx, &tickdv1.AdvanceRequest{
		World: w.name, Commands: messages, Seconds: seconds, Format: names.format(), Events: w.events,
		Expect: w.expect.message(),
	})
	if err != nil {
		return nil, err
	}
	return w.readStep(names, reply)
}

// Reset starts the scene again, and gives tick 0 of the new epoch.
func (w *World) Reset(ctx context.Context) (*State, error) {
	names := w.knownNames.Load()
	reply, err := w.client.stub.Reset(ctx, &tickdv1.ResetRequest{World: w.name, Format: names.format()})
	if err != nil {
		return nil, err
	}
	return w.readState(names, reply.State)
}

// Delete deletes the world. Its watches and unfinished steps end with [ErrNotFound].
func (w *World) Delete(ctx context.Context) error {
	_, err := w.client.stub.DeleteWorld(ctx, &tickdv1.DeleteWorldRequest{World: w.name})
	return err
}

// readState takes the names that the request spoke of, as another goroutine may have replaced the shared ones since.
func (w *World) readState(names *stateNames, message *tickdv1.State) (*State, error) {
	if message == nil {
		return nil, protocolError("the state is missing")
	}
	if names == nil || names.key != message.NamesKey {
		names = &stateNames{message.NamesKey, newRowNames(message.Names), newRowNames(message.JointNames)}
	}
	state, err := newState(message, *names)
	if err == nil {
		w.knownNames.Store(names)
	}
	return state, err
}

type stepReply interface {
	GetState() *tickdv1.State
	GetSpawned() []uint32
	GetEvents() []*Event
	GetMissedEvents() uint64
}

func (w *World) readStep(names *stateNames, reply stepReply) (*State, error) {
	state, err := w.readState(names, reply.GetState())
	if err == nil {
		state.Spawned, state.Events, state.MissedEvents = reply.GetSpawned(), reply.GetEvents(), reply.GetMissedEvents()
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
