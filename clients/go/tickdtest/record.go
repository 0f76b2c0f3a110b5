package tickdtest

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"tickd"
)

const recordTimeout = time.Minute

// Record records a world from now on, through any loads and resets. If the test fails it keeps the file and logs its
// path: among the test's artifacts under "go test -artifacts", and otherwise in a temporary folder that stays.
func (s *Server) Record(t testing.TB, world string) {
	t.Helper()
	// The test's own clients and context end before its cleanups run.
	ctx, cancel := context.WithTimeout(context.Background(), recordTimeout)
	defer cancel()
	sim, err := tickd.Connect(ctx, s.Address, nil)
	if err != nil {
		t.Fatalf("cannot record: %v", err)
	}
	t.Cleanup(func() { _ = sim.Close() })
	recorded, err := sim.World(ctx, world)
	if err != nil {
		t.Fatalf("cannot record: %v", err)
	}
	recording, err := recorded.StartRecording(ctx, "")
	if err != nil {
		t.Fatalf("cannot record: %v", err)
	}
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		if path, err := keep(t, recorded, recording); err != nil {
			t.Logf("the recording of %s is lost: %v", recorded.Name(), err)
		} else {
			t.Logf("to see what happened to %s: tickd replay %q --serve --view --listen 127.0.0.1:0", recorded.Name(), path)
		}
	})
}

func keep(t testing.TB, world *tickd.World, recording *tickd.Recording) (path string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), recordTimeout)
	defer cancel()
	// The test may have stopped it already, or deleted the world.
	if _, err := world.StopRecording(ctx); errors.Is(err, tickd.ErrUnavailable) {
		return "", err
	}
	folder, err := lastingFolder(t)
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, recording.Name+".mcap")
	return path, recording.Save(ctx, path)
}

func lastingFolder(t testing.TB) (string, error) {
	// Without that flag the artifacts go with the test.
	if kept := flag.Lookup("test.artifacts"); kept != nil && kept.Value.String() == "true" {
		return t.ArtifactDir(), nil
	}
	return os.MkdirTemp("", "tickd-failed-")
}
