package tickd_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"tickd"
	"tickd/tickdtest"
)

const mcapMagic = "\x89MCAP0\r\n"

// replayed serves a recording, and gives its world.
func replayed(t *testing.T, path string) *tickd.World {
	t.Helper()
	return must(connect(t, tickdtest.Replay(t, path).Address, nil).World(bounded(t), ""))(t)
}

func TestARecordingIsKeptUntilDeleted(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	started := must(world.StartRecording(f.ctx, "run"))(t)
	if started.Name != "run" || started.World != world.Name() || !started.Active {
		t.Errorf("the recording is %+v", started)
	}
	must(world.Step(f.ctx, 20))(t)
	equal(t, "the status's recording", must(world.Status(f.ctx))(t).Recording.GetRecording(), "run")
	isError(t, started.Delete(f.ctx), tickd.ErrFailedPrecondition)

	stopped := must(world.StopRecording(f.ctx))(t)
	var file bytes.Buffer
	succeeds(t, started.Download(f.ctx, &file))
	if stopped.Active || stopped.Ticks != 20 || stopped.Bytes != uint64(file.Len()) {
		t.Errorf("the recording is %+v, and its file has %d bytes", stopped, file.Len())
	}
	if magic := []byte(mcapMagic); !bytes.HasPrefix(file.Bytes(), magic) || !bytes.HasSuffix(file.Bytes(), magic) {
		t.Error("the file is not a whole MCAP file")
	}
	succeeds(t, world.Delete(f.ctx))
	equal(t, "the one found", *must(f.sim.Recording(f.ctx, "run"))(t), *stopped)

	succeeds(t, stopped.Delete(f.ctx))
	equal(t, "the number of recordings", len(must(f.sim.Recordings(f.ctx))(t)), 0)
	isError(t, errorOf(f.sim.Recording(f.ctx, "run")), tickd.ErrNotFound)
	isError(t, stopped.Download(f.ctx, &file), tickd.ErrNotFound)
}

func TestARecordingSavedWhileItRunsCanBeReadAndForked(t *testing.T) {
	f := start(t)
	world, path := f.create(t, tumbling), filepath.Join(t.TempDir(), "run.mcap")
	recording := must(world.StartRecording(f.ctx, ""))(t)
	middle, last := f.hashAfter(t, world, 30), f.hashAfter(t, world, 30)
	succeeds(t, recording.Save(f.ctx, path))

	replay := replayed(t, path)
	status := must(replay.Status(f.ctx))(t)
	if !status.Replay.GetExact() || status.History.GetLastTick() != 60 {
		t.Errorf("the status is %v", status)
	}
	equal(t, "the hash of the middle", must(replay.At(30).Hash(f.ctx))(t), middle)
	equal(t, "the hash of a fork", f.hashAfter(t, must(replay.At(30).Fork(f.ctx, nil))(t), 30), last)
	isError(t, errorOf(replay.Remove(f.ctx, "crate.0")), tickd.ErrFailedPrecondition)
}

// pretendTest ends as it is told to, without failing the real test.
type pretendTest struct {
	testing.TB
	failed bool
	log    *string
	folder string
}

func (p pretendTest) Failed() bool        { return p.failed }
func (p pretendTest) ArtifactDir() string { return p.folder }
func (p pretendTest) Logf(format string, arguments ...any) {
	*p.log += fmt.Sprintf(format, arguments...)
}

func TestOnlyAFailedTestKeepsItsRecording(t *testing.T) {
	f := start(t)
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	run := func(failed bool) (log, hash string) {
		t.Run(fmt.Sprint("failed=", failed), func(t *testing.T) {
			world := f.create(t, tumbling)
			f.server.Record(pretendTest{t, failed, &log, folder}, world.Name())
			hash = f.hashAfter(t, world, 30)
			succeeds(t, world.Delete(f.ctx))
		})
		return log, hash
	}
	log, _ := run(false)
	equal(t, "the log of a pass", log, "")
	equal(t, "the files of a pass", len(must(os.ReadDir(folder))(t)), 0)

	log, hash := run(true)
	command := regexp.MustCompile(`tickd replay "(.+)" --serve --view --listen 127\.0\.0\.1:0$`).FindStringSubmatch(log)
	if command == nil {
		t.Fatalf("the log is %q", log)
	}
	equal(t, "the hash", must(replayed(t, command[1]).At(30).Hash(f.ctx))(t), hash)
}
