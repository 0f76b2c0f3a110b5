package main

import (
	"path/filepath"
	"testing"

	"tickd"
	"tickd-examples/internal/exampletest"
	"tickd/tickdtest"
)

const findings = `^the pole is down at tick 810; forking at tick 690
6 N motor: down true, same bits as the run true
50 N motor: down false, same bits as the run false
$`

func TestTheFallIsFoundAndFixedInAHistoryAndInItsRecording(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, server, file := t.Context(), tickdtest.Start(t, "--paused"), filepath.Join(t.TempDir(), "run.mcap")
	sim, err := tickd.Connect(ctx, server.Address, nil)
	check(err)
	defer sim.Close()
	world, err := sim.World(ctx, tickd.DefaultWorld)
	check(err)
	recording, err := world.StartRecording(ctx, "")
	check(err)

	exampletest.PrintsOn(t, server, run, findings)
	check(recording.Save(ctx, file))
	exampletest.PrintsOn(t, tickdtest.Replay(t, file), run, findings)
}
