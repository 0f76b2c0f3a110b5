package tickd_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/iotest"

	"tickd"
)

// tumbling is in the middle of its collisions at tick 30.
const tumbling = tickd.Text(`
bodies:
  - {name: floor, kind: fixed, shape: plane}
  - name: crate
    shape: {box: [0.3, 0.3, 0.3]}
    position: [0, 0, 0.4]
    rotation: {rpy_deg: [20, 30, 0]}
    repeat: {count: [2, 1, 3], spacing: [0.55, 0.55, 0.55]}
`)

func (f *fixture) hashAfter(t *testing.T, world *tickd.World, ticks uint64) string {
	t.Helper()
	return must(world.Step(f.ctx, ticks))(t).Hash
}

// midTumble gives a world at tick 90, its checkpoint of tick 30, and its hash.
func (f *fixture) midTumble(t *testing.T) (*tickd.World, *tickd.Checkpoint, string) {
	t.Helper()
	world := f.create(t, tumbling)
	must(world.Step(f.ctx, 30, tickd.Schedule(40, tickd.ApplyImpulse("crate.0", tickd.Impulse{Linear: tickd.Vec3{Y: 2}}))))(t)
	saved := must(world.Checkpoint(f.ctx, ""))(t)
	return world, saved, f.hashAfter(t, world, 60)
}

func (f *fixture) holdsCheckpoints(t *testing.T, want string) {
	t.Helper()
	var names []string
	for _, saved := range must(f.sim.Checkpoints(f.ctx))(t) {
		names = append(names, saved.Name)
	}
	named(t, names, want)
}

func (f *fixture) fileOf(t *testing.T, saved *tickd.Checkpoint) []byte {
	t.Helper()
	var file bytes.Buffer
	succeeds(t, saved.Download(f.ctx, &file))
	return file.Bytes()
}

func TestCheckpointsAreKeptByNameUntilDeleted(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	state := must(world.Step(f.ctx, 6))(t)
	saved := must(world.Checkpoint(f.ctx, "b"))(t)
	equal(t, "the moment", saved.At, tickd.Moment{Tick: 6, Time: state.Time})
	if saved.Name != "b" || saved.Hash != state.Hash || !saved.Exact || saved.BodyCount != 2 || saved.Bytes == 0 {
		t.Errorf("the checkpoint is %+v", saved)
	}
	must(world.Checkpoint(f.ctx, "a"))(t)
	isError(t, errorOf(world.Checkpoint(f.ctx, "a")), tickd.ErrAlreadyExists)
	succeeds(t, world.Delete(f.ctx))
	f.holdsCheckpoints(t, "a b")
	equal(t, "the hash of the one found", must(f.sim.Checkpoint(f.ctx, "b"))(t).Hash, saved.Hash)

	succeeds(t, saved.Delete(f.ctx))
	f.holdsCheckpoints(t, "a")
	mentions(t, errorOf(f.sim.Checkpoint(f.ctx, "b")), tickd.ErrNotFound, `"b"`)
	isError(t, saved.Delete(f.ctx), tickd.ErrNotFound)
	isError(t, errorOf(f.sim.Restore(f.ctx, saved, nil)), tickd.ErrNotFound)
	for _, missing := range []tickd.Saved{nil, (*tickd.Checkpoint)(nil), &tickd.Checkpoint{Name: "a"}} {
		isError(t, errorOf(f.sim.Fork(f.ctx, missing, nil)), tickd.ErrInvalidArgument)
	}
}

func TestRestoresAndForksGoOnAsTheUnbrokenRun(t *testing.T) {
	f := start(t)
	world, saved, unbroken := f.midTumble(t)
	watching := watch(t, f.ctx, world, everything)
	watching.next(t)

	status := must(world.Restore(f.ctx, saved, &tickd.RunPolicy{Paused: new(true)}))(t)
	if status.Epoch != 1 || status.Tick != 30 || !status.Paused {
		t.Errorf("the status is %v", status)
	}
	restored := must(world.State(f.ctx))(t)
	sameBodies(t, watching.reach(t, restored).Bodies, restored.Bodies)

	twin := must(world.Fork(f.ctx, &tickd.ResumeOptions{Name: "twin", Policy: keepHistory}))(t)
	equal(t, "the name", twin.Name(), "twin")
	equal(t, "the history", must(twin.Status(f.ctx))(t).History.GetBudgetBytes(), *keepHistory.HistoryBytes)
	isError(t, errorOf(f.sim.Fork(f.ctx, saved, &tickd.ResumeOptions{Name: "twin"})), tickd.ErrAlreadyExists)
	made := must(f.sim.Restore(f.ctx, saved, &tickd.ResumeOptions{Name: "made"}))(t)
	equal(t, "the name", made.Name(), "made")
	for _, copied := range []*tickd.World{world, twin, made, must(f.sim.Fork(f.ctx, saved, nil))(t)} {
		equal(t, "the hash of "+copied.Name(), f.hashAfter(t, copied, 60), unbroken)
	}
}

func TestACheckpointGoesOnInAnotherServer(t *testing.T) {
	f, other := start(t), start(t)
	_, saved, unbroken := f.midTumble(t)
	path := filepath.Join(t.TempDir(), "a.tickd")
	succeeds(t, saved.Save(f.ctx, path))
	must(other.create(t, floating).Checkpoint(f.ctx, saved.Name))(t)

	loaded := must(other.sim.OpenCheckpoint(f.ctx, path))(t)
	uploaded := must(other.sim.UploadCheckpoint(f.ctx, iotest.HalfReader(bytes.NewReader(f.fileOf(t, saved)))))(t)
	for _, from := range []tickd.Saved{tickd.CheckpointFile(path), saved, loaded, uploaded} {
		world := must(other.sim.Restore(f.ctx, from, nil))(t)
		equal(t, "the name", world.Name(), tickd.DefaultWorld)
		equal(t, "the hash", other.hashAfter(t, world, 60), unbroken)
	}
	succeeds(t, errors.Join(loaded.Delete(f.ctx), uploaded.Delete(f.ctx)))
	isError(t, errorOf(other.sim.Fork(f.ctx, saved, &tickd.ResumeOptions{Name: "no name"})), tickd.ErrInvalidArgument)
	other.holdsCheckpoints(t, saved.Name)
}

func TestACheckpointOfSeveralPiecesSurvivesCuts(t *testing.T) {
	f := start(t)
	random, heights := rand.New(rand.NewPCG(1, 2)), make([][]float32, 600)
	for row := range heights {
		for range heights {
			heights[row] = append(heights[row], random.Float32())
		}
	}
	world := f.create(t, tickd.Body{Name: "hills", Kind: tickd.BodyFixed, Shape: tickd.Heightfield(50, 50, heights)})
	saved := must(world.Checkpoint(f.ctx, ""))(t)
	size := int64(len(f.fileOf(t, saved)))
	if size <= 1<<20 {
		t.Fatalf("a file of %d bytes is one piece", size)
	}

	// A connection carries the file once each way, and is cut the second time.
	sim, proxy := f.throughProxy(t, 1, size*5/4, size*7/4)
	remote, path := must(sim.Checkpoint(f.ctx, saved.Name))(t), filepath.Join(t.TempDir(), "a.tickd")
	for range 2 {
		succeeds(t, remote.Save(f.ctx, path))
	}
	for range 2 {
		// It cannot seek.
		file := struct{ io.Reader }{bytes.NewReader(must(os.ReadFile(path))(t))}
		equal(t, "the hash", must(sim.UploadCheckpoint(f.ctx, file))(t).Hash, saved.Hash)
	}
	proxy.hasCut(t, 2)
}

func TestABadFileIsAnErrorAndChangesNothing(t *testing.T) {
	f := start(t)
	world, saved, before := f.midTumble(t)
	whole, path := f.fileOf(t, saved), filepath.Join(t.TempDir(), "a.tickd")
	isError(t, errorOf(world.Restore(f.ctx, tickd.CheckpointFile(path), nil)), fs.ErrNotExist)

	flipped := slices.Clone(whole)
	flipped[len(flipped)/2] ^= 1
	for _, damaged := range [][]byte{flipped, whole[:len(whole)-1]} {
		succeeds(t, os.WriteFile(path, damaged, 0o666))
		mentions(t, errorOf(world.Restore(f.ctx, tickd.CheckpointFile(path), nil)), tickd.ErrDataLoss, path)
	}
	broken := errors.New("broken")
	unreadable := io.MultiReader(bytes.NewReader(whole), iotest.ErrReader(broken))
	isError(t, errorOf(f.sim.UploadCheckpoint(f.ctx, unreadable)), broken)
	equal(t, "the hash", must(world.Hash(f.ctx))(t), before)
	f.holdsCheckpoints(t, saved.Name)
}

func TestASaveThatFailsKeepsTheEarlierFile(t *testing.T) {
	f := start(t)
	saved, path := must(f.create(t, floating).Checkpoint(f.ctx, ""))(t), filepath.Join(t.TempDir(), "a.tickd")
	writeFile(t, path, "earlier")
	ended, cancel := context.WithCancel(f.ctx)
	cancel()
	isError(t, saved.Save(ended, path), context.Canceled)
	isError(t, saved.Save(f.ctx, filepath.Join(filepath.Dir(path), "absent", "a.tickd")), fs.ErrNotExist)
	reader, writer := io.Pipe()
	reader.Close()
	isError(t, saved.Download(f.ctx, writer), io.ErrClosedPipe)
	succeeds(t, saved.Delete(f.ctx))
	isError(t, saved.Save(f.ctx, path), tickd.ErrNotFound)

	equal(t, "the file", string(must(os.ReadFile(path))(t)), "earlier")
	equal(t, "the number of files", len(must(os.ReadDir(filepath.Dir(path)))(t)), 1)
}
