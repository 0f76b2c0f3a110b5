package tickd_test

import (
	"bytes"
	"context"
	"os"
	"slices"
	"syscall"
	"testing"

	"tickd"
)

// holdings names the server's worlds, batches and checkpoints.
func (f *fixture) holdings(t *testing.T) (names []string) {
	t.Helper()
	for _, status := range must(f.sim.Worlds(f.ctx))(t) {
		names = append(names, status.World)
	}
	for _, status := range must(f.sim.Batches(f.ctx))(t) {
		names = append(names, status.Batch)
	}
	for _, saved := range must(f.sim.Checkpoints(f.ctx))(t) {
		names = append(names, saved.Name)
	}
	slices.Sort(names)
	return names
}

func (f *fixture) startOwner(t *testing.T, world string) *os.Process {
	t.Helper()
	process, said := startClient(t, f.server, world)
	equal(t, "the error of "+world, said, "<nil>\n")
	return process
}

func TestCloseDeletesWhatIsTemporaryAtOnceAndNothingElse(t *testing.T) {
	f := start(t)
	visitor := connect(t, f.server.Address, nil)
	world := must(visitor.CreateWorld(f.ctx, cartpole, &tickd.WorldOptions{Name: "world"}))(t)
	saved := must(world.Checkpoint(f.ctx, "saved"))(t)
	must(world.Fork(f.ctx, &tickd.ResumeOptions{Name: "fork"}))(t)
	must(visitor.CreateBatch(f.ctx, cartpole, 1, &tickd.BatchOptions{Name: "batch"}))(t)
	must(visitor.CreateBatch(f.ctx, cartpole, 1, &tickd.BatchOptions{Temporary: new(false)}))(t)
	kept := f.holdings(t)

	temporary := &tickd.ResumeOptions{Temporary: true}
	watching := watch(t, f.ctx, must(visitor.CreateWorld(f.ctx, nil, &tickd.WorldOptions{Temporary: true}))(t), nil)
	watching.next(t)
	must(world.Fork(f.ctx, temporary))(t)
	must(visitor.Fork(f.ctx, saved, temporary))(t)
	must(visitor.CreateBatch(f.ctx, cartpole, 1, nil))(t)
	must(visitor.CreateBatch(f.ctx, cartpole, 1, &tickd.BatchOptions{Name: "named", Temporary: new(true)}))(t)
	must(world.Checkpoint(f.ctx, ""))(t)
	must(visitor.UploadCheckpoint(f.ctx, bytes.NewReader(f.fileOf(t, saved))))(t)
	equal(t, "the number of things", len(f.holdings(t)), len(kept)+7)
	mentions(t, errorOf(visitor.Restore(f.ctx, saved, temporary)), tickd.ErrInvalidArgument, "use Fork")
	mentions(t, errorOf(visitor.Load(f.ctx, cartpole, &tickd.WorldOptions{Temporary: true})), tickd.ErrInvalidArgument, "use CreateWorld")

	succeeds(t, visitor.Close())
	if left := f.holdings(t); !slices.Equal(left, kept) {
		t.Errorf("the server holds %q, want %q", left, kept)
	}
	isError(t, watching.end(t), tickd.ErrClosed)
	isError(t, errorOf(world.Checkpoint(f.ctx, "")), tickd.ErrClosed)
}

func TestALeaseOutlastsItsContextAStopAndCutsButNotAKill(t *testing.T) {
	f := start(t, "--limit", "lease-seconds=2")
	succeeds(t, f.startOwner(t, "stopped").Signal(syscall.SIGSTOP))
	flaky, proxy := f.throughProxy(t, 1, 1<<30, 1<<31)
	ctx, cancel := context.WithCancel(f.ctx)
	must(flaky.CreateWorld(ctx, nil, &tickd.WorldOptions{Name: "cut", Temporary: true}))(t)
	cancel()

	for range 2 {
		proxy.cut()
		// Once a lease that was let go after the cut has lapsed, so would any of the others have.
		succeeds(t, f.startOwner(t, "killed").Kill())
		eventually(t, "the lease lapses", func() bool { return !slices.Contains(f.holdings(t), "killed") })
		named(t, f.holdings(t), "cut default stopped")
	}
}
