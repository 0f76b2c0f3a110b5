package tickd

import (
	"context"

	"tickd/tickdv1"
)

// Play lets the world run. A client-driven world still ticks only when it is stepped.
func (w *World) Play(ctx context.Context) (*Status, error) {
	return statusOf(w.client.stub.Play(ctx, &tickdv1.PlayRequest{World: w.name}))
}

// PlayUntil plays, and has the world pause by itself once tick has run. It does not wait for that.
func (w *World) PlayUntil(ctx context.Context, tick uint64) (*Status, error) {
	return statusOf(w.client.stub.Play(ctx, &tickdv1.PlayRequest{World: w.name, PauseAtTick: &tick}))
}

// Pause stops the server's clock.
func (w *World) Pause(ctx context.Context) (*Status, error) {
	return statusOf(w.client.stub.Pause(ctx, &tickdv1.PauseRequest{World: w.name}))
}

// SingleStep lets one tick through, and leaves the world paused.
func (w *World) SingleStep(ctx context.Context) (*Status, error) {
	return statusOf(w.client.stub.SingleStep(ctx, &tickdv1.SingleStepRequest{World: w.name}))
}

// SetRealTimeFactor sets the simulated seconds per wall second. It is clamped to [0.01, 10], with a [Warning].
func (w *World) SetRealTimeFactor(ctx context.Context, factor float64) (*Status, error) {
	request := &tickdv1.SetRealTimeFactorRequest{World: w.name, RealTimeFactor: &factor}
	return statusOf(w.client.stub.SetRealTimeFactor(ctx, request))
}

// SetRunPolicy changes the fields of the run policy that are set.
func (w *World) SetRunPolicy(ctx context.Context, policy *RunPolicy) (*Status, error) {
	return statusOf(w.client.stub.SetRunPolicy(ctx, &tickdv1.SetRunPolicyRequest{World: w.name, Policy: policy}))
}
