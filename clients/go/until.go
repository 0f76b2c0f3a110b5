package tickd

import (
	"context"
	"slices"

	"tickd/tickdv1"
)

// Condition is something to run until. The server checks it after every tick. Bodies are given by patterns, as in a
// [Selector], and an empty one is any body.
type Condition struct{ message *tickdv1.Condition }

// AtTime holds once simulated time has reached these seconds since the scene began.
func AtTime(seconds float64) Condition {
	return Condition{&tickdv1.Condition{Kind: &tickdv1.Condition_Time{Time: seconds}}}
}

// Touching holds when two bodies touch, or did during the tick.
func Touching(body, other string) Condition {
	pair := &tickdv1.BodyPair{Body: body, Other: other}
	return Condition{&tickdv1.Condition{Kind: &tickdv1.Condition_Contact{Contact: pair}}}
}

// Triggered holds when other is inside a trigger of body, or was during the tick.
func Triggered(body, other string) Condition {
	pair := &tickdv1.BodyPair{Body: body, Other: other}
	return Condition{&tickdv1.Condition{Kind: &tickdv1.Condition_Trigger{Trigger: pair}}}
}

// Rest says what counts as being at rest.
type Rest struct {
	// Bodies defaults to all that are dynamic.
	Bodies []string
	// MaxSpeed is in m/s. Default 0.01.
	MaxSpeed *float64
	// MaxAngularSpeed is in rad/s. Default 0.05.
	MaxAngularSpeed *float64
	// Duration is how long they must stay so slow, in simulated seconds, so that the top of a bounce does not count.
	// Default 0.25.
	Duration *float64
}

// AtRest holds once bodies have all been slow for a while.
func AtRest(rest Rest) Condition {
	return Condition{&tickdv1.Condition{Kind: &tickdv1.Condition_AtRest{AtRest: &tickdv1.AtRest{
		Bodies: slices.Clone(rest.Bodies), MaxSpeed: rest.MaxSpeed, MaxAngularSpeed: rest.MaxAngularSpeed,
		Duration: rest.Duration,
	}}}}
}

// Outcome is the state in which a run stopped, and why it did.
type Outcome struct {
	*State
	// Met is false if the run reached its limit with no condition holding.
	Met bool
	// Condition is the index of the first that holds, or -1.
	Condition int
}

// StepUntil runs ticks until any of the conditions holds, and at most maxTicks. Reaching that limit is not an error.
func (w *World) StepUntil(ctx context.Context, maxTicks uint64, conditions ...Condition) (*Outcome, error) {
	names := w.knownNames.Load()
	reply, err := w.client.stub.Step(ctx, &tickdv1.StepRequest{
		World: w.name, Until: conditionMessages(conditions), Ticks: &maxTicks, Format: names.format(),
		Events: w.events, Expect: w.expect.message(),
	})
	if err != nil {
		return nil, err
	}
	return w.readOutcome(names, reply, reply.Met)
}

// RunUntil is [World.StepUntil] with its limit in simulated seconds.
func (w *World) RunUntil(ctx context.Context, maxSeconds float64, conditions ...Condition) (*Outcome, error) {
	names := w.knownNames.Load()
	reply, err := w.client.stub.Advance(ctx, &tickdv1.AdvanceRequest{
		World: w.name, Until: conditionMessages(conditions), Seconds: maxSeconds, Format: names.format(),
		Events: w.events, Expect: w.expect.message(),
	})
	if err != nil {
		return nil, err
	}
	return w.readOutcome(names, reply, reply.Met)
}

func conditionMessages(conditions []Condition) []*tickdv1.Condition {
	return each(conditions, func(condition Condition) *tickdv1.Condition { return condition.message })
}

func (w *World) readOutcome(names *stateNames, reply stepReply, met *uint32) (*Outcome, error) {
	state, err := w.readStep(names, reply)
	switch {
	case err != nil:
		return nil, err
	case met == nil:
		return &Outcome{State: state, Condition: -1}, nil
	default:
		return &Outcome{State: state, Met: true, Condition: int(*met)}, nil
	}
}
