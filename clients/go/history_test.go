package tickd_test

import (
	"context"
	"reflect"
	"testing"

	"tickd"
)

var keepHistory = &tickd.RunPolicy{HistoryBytes: new(uint64(16 << 20))}

func (f *fixture) createWithHistory(t *testing.T, scene tickd.Scene) *tickd.World {
	t.Helper()
	return must(f.sim.CreateWorld(f.ctx, scene, &tickd.WorldOptions{Policy: keepHistory}))(t)
}

func TestLoadKeepsAHistoryUnlessToldOtherwise(t *testing.T) {
	f := start(t)
	budget := func(world *tickd.World, err error) uint64 {
		return must(must(world, err)(t).Status(f.ctx))(t).History.GetBudgetBytes()
	}
	none := &tickd.WorldOptions{Policy: &tickd.RunPolicy{HistoryBytes: new(uint64(0))}}
	equal(t, "the budget when told none", budget(f.sim.Load(f.ctx, floating, none)), 0)
	equal(t, "the budget of a loaded world", budget(f.sim.Load(f.ctx, floating, nil)), 256<<20)
	equal(t, "the budget of a created world", budget(f.sim.CreateWorld(f.ctx, floating, nil)), 0)
}

// readable is what a World and its Past have in common.
type readable interface {
	State(context.Context) (*tickd.State, error)
	Hash(context.Context) (string, error)
	Describe(context.Context) (*tickd.Description, error)
	ReadValues(context.Context, ...tickd.Selector) (*tickd.Observation, error)
	FlatState(context.Context) (*tickd.Observation, error)
	ReadSensors(context.Context, ...string) (*tickd.Readings, error)
	Contacts(context.Context, string) (*tickd.Contacts, error)
	Checkpoint(context.Context, string) (*tickd.Checkpoint, error)
	Fork(context.Context, *tickd.ResumeOptions) (*tickd.World, error)
}

func TestThePastReadsAsThePresentDid(t *testing.T) {
	f := start(t)
	readAll := func(from readable) map[string]any {
		return map[string]any{
			"State":       must(from.State(f.ctx))(t).Bodies,
			"Hash":        must(from.Hash(f.ctx))(t),
			"Describe":    len(must(from.Describe(f.ctx))(t).Bodies),
			"ReadValues":  must(from.ReadValues(f.ctx, tickd.SelectBodies("crate.*").Position()))(t),
			"FlatState":   must(from.FlatState(f.ctx))(t),
			"ReadSensors": must(from.ReadSensors(f.ctx))(t),
			"Contacts":    must(from.Contacts(f.ctx, "floor"))(t),
			"Checkpoint":  must(from.Checkpoint(f.ctx, ""))(t).Hash,
			"Fork":        f.hashAfter(t, must(from.Fork(f.ctx, nil))(t), 20),
		}
	}
	world := f.createWithHistory(t, tumbling)
	must(world.Step(f.ctx, 30, tickd.Spawn(tickd.Sensor{Name: "imu", Body: "crate.1", Kind: tickd.IMU{}})))(t)
	then := readAll(world)
	must(world.Step(f.ctx, 25, tickd.Remove("crate.0")))(t)

	past, now := readAll(world.At(30)), readAll(world)
	for call := range then {
		if !reflect.DeepEqual(past[call], then[call]) || reflect.DeepEqual(now[call], then[call]) {
			t.Errorf("%s gave %v then, gives %v for then, and %v for now", call, then[call], past[call], now[call])
		}
	}
	status := must(world.Status(f.ctx))(t)
	if status.Epoch != 0 || status.Tick != 55 || status.History.GetFirstTick() != 0 || status.History.GetLastTick() != 55 {
		t.Errorf("the status is %v", status)
	}
	isError(t, errorOf(world.At(56).State(f.ctx)), tickd.ErrOutOfRange)
	isError(t, errorOf(world.At(56).Describe(f.ctx)), tickd.ErrOutOfRange)
	isError(t, errorOf(world.At(56).Asset(f.ctx, "any")), tickd.ErrOutOfRange)
}

func TestRewindGoesBackAndForgets(t *testing.T) {
	f := start(t)
	world := f.createWithHistory(t, tumbling)
	first := must(world.Hash(f.ctx))(t)
	unbroken := f.hashAfter(t, world, 60)
	must(world.Step(f.ctx, 5, tickd.Remove("crate.0")))(t)

	status := must(world.Rewind(f.ctx, 30, &tickd.RunPolicy{Paused: new(true)}))(t)
	if status.Epoch != 1 || status.Tick != 30 || !status.Paused || status.History.GetLastTick() != 30 {
		t.Errorf("the status is %v", status)
	}
	isError(t, errorOf(world.Rewind(f.ctx, 31, nil)), tickd.ErrOutOfRange)
	state := must(world.Step(f.ctx, 30))(t)
	equal(t, "the hash", state.Hash, unbroken)
	body(t, state, "crate.0")

	equal(t, "the hash of tick 0", must(world.At(0).Hash(f.ctx))(t), first)
	equal(t, "the tick", must(world.Rewind(f.ctx, 0, nil))(t).Tick, 0)
}

func TestARequestThatIsTooLargeIsNotTakenForAMissingTick(t *testing.T) {
	f := start(t)
	isError(t, errorOf(f.create(t, floating).SetFlatState(f.ctx, make([]float64, 9_000_000))), tickd.ErrResourceExhausted)
}
