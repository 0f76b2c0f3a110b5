// Package manual runs the samples of docs/go.md. tests/manual checks that each is quoted from one of these tests.
package manual

import (
	"context"
	"math"
	"os"
	"testing"

	"tickd"
	"tickd/tickdtest"
)

// start gives a private server, and a working folder that holds the files which the samples name.
func start(t *testing.T) (context.Context, *tickd.Client) {
	t.Helper()
	server := tickdtest.Start(t, "--paused")
	t.Setenv("TICKD_ADDRESS", server.Address)
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("testdata")))
	check(t, os.CopyFS(folder, os.DirFS("../../../tests/manual/files")))
	t.Chdir(folder)
	sim, err := tickd.Connect(t.Context(), server.Address, nil)
	check(t, err)
	t.Cleanup(func() { sim.Close() })
	return t.Context(), sim
}

func load(t *testing.T, scene tickd.Scene) (context.Context, *tickd.Client, *tickd.World) {
	t.Helper()
	ctx, sim := start(t)
	world, err := sim.CreateWorld(ctx, scene, nil)
	check(t, err)
	return ctx, sim, world
}

var panda = tickd.Model{Name: "arm", File: "panda.urdf", FixedBase: true}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func expectNear(t *testing.T, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("got %v, want %v within %v", got, want, tolerance)
	}
}
