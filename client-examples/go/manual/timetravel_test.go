package manual

import (
	"testing"

	"tickd"
	"tickd/tickdtest"
)

func expectHash(t *testing.T, world *tickd.World, want string) {
	t.Helper()
	hash, err := world.Hash(t.Context())
	check(t, err)
	expect(t, hash, want)
}

func TestCheckpointsAndForks(t *testing.T) {
	ctx, sim, world := load(t, tickd.File("cell.yaml"))
	saved, err := world.Checkpoint(ctx, "")
	check(t, err)
	defer saved.Delete(ctx)
	_, err = world.Step(ctx, 5)
	check(t, err)
	status, err := world.Restore(ctx, saved, nil)
	check(t, err)
	expect(t, status.Tick, 0)
	twin, err := world.Fork(ctx, nil)
	check(t, err)
	expectHash(t, twin, saved.Hash)
	err = saved.Save(ctx, "a.tickd")
	check(t, err)
	world, err = sim.Restore(ctx, tickd.CheckpointFile("a.tickd"), nil)
	check(t, err)
	expectHash(t, world, saved.Hash)
}

func TestHistory(t *testing.T) {
	ctx, _, world := load(t, tickd.File("cell.yaml"))
	_, err := world.SetRunPolicy(ctx, &tickd.RunPolicy{HistoryBytes: new(uint64(1 << 24))})
	check(t, err)
	_, err = world.Step(ctx, 150)
	check(t, err)
	then, err := world.At(120).State(ctx)
	check(t, err)
	twin, err := world.At(120).Fork(ctx, nil)
	check(t, err)
	expectHash(t, twin, then.Hash)
	status, err := world.Rewind(ctx, 120, &tickd.RunPolicy{Paused: new(true)})
	check(t, err)
	expect(t, status.Tick, 120)
}

func TestRecordings(t *testing.T) {
	ctx, _, world := load(t, tickd.File("cell.yaml"))
	recording, err := world.StartRecording(ctx, "")
	check(t, err)
	_, err = world.Step(ctx, 5)
	check(t, err)
	recording, err = world.StopRecording(ctx)
	check(t, err)
	expect(t, recording.Ticks, 5)
	err = recording.Save(ctx, "run.mcap")
	check(t, err)
	err = recording.Delete(ctx)
	check(t, err)
	tickdtest.Replay(t, "run.mcap")
}
