package tickd_test

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"tickd"
	"tickd/tickdtest"
)

// patience only turns a hang into a failure.
const patience = time.Minute

// floating has no contacts and no gravity, so that each command's effect is exact.
const floating = tickd.Text(`
gravity: [0, 0, 0]
sleeping: false
bodies:
  - {name: ball, shape: {sphere: 0.5}, position: [0, 0, 1], mass: 2}
  - {name: crate, shape: {box: [1, 1, 1]}, position: [0, 50, 1], mass: 6}
`)

func TestMain(m *testing.M) {
	if role := os.Getenv(roleVariable); role != "" {
		actAs(role)
		return
	}
	// The developer's own settings are kept from the tests.
	for _, name := range []string{"ADDRESS", "TOKEN", "TOKEN_FILE", "TLS_CA", "TLS_NAME"} {
		os.Unsetenv("TICKD_" + name)
	}
	goleak.VerifyTestMain(m)
}

// fixture is a real server, with its default world paused, and a client of it.
type fixture struct {
	ctx    context.Context
	server *tickdtest.Server
	sim    *tickd.Client

	mutex    sync.Mutex
	warnings []tickd.Warning
}

func start(t *testing.T, arguments ...string) *fixture {
	t.Helper()
	f := &fixture{ctx: bounded(t), server: tickdtest.Start(t, append(arguments, "--paused")...)}
	f.sim = connect(t, f.server.Address, &tickd.ConnectOptions{OnWarning: func(warning tickd.Warning) {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.warnings = append(f.warnings, warning)
	}})
	t.Cleanup(func() {
		if left := f.takeWarnings(); len(left) > 0 {
			t.Errorf("unexpected warnings: %v", left)
		}
	})
	return f
}

func (f *fixture) takeWarnings() []tickd.Warning {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	taken := f.warnings
	f.warnings = nil
	return taken
}

func (f *fixture) create(t *testing.T, scene tickd.Scene) *tickd.World {
	t.Helper()
	return must(f.sim.CreateWorld(f.ctx, scene, nil))(t)
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func connect(t *testing.T, address string, options *tickd.ConnectOptions) *tickd.Client {
	t.Helper()
	sim := must(tickd.Connect(bounded(t), address, options))(t)
	t.Cleanup(func() { sim.Close() })
	return sim
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func near(t *testing.T, what string, got, want tickd.Vec3) {
	t.Helper()
	if !(math.Hypot(math.Hypot(got.X-want.X, got.Y-want.Y), got.Z-want.Z) < 1e-4) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func isError(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got the error %v, want one that matches %q", err, kind)
	}
}

func refusal(t *testing.T, err, kind error) *tickd.Error {
	t.Helper()
	isError(t, err, kind)
	refused, ok := errors.AsType[*tickd.Error](err)
	if !ok {
		t.Fatalf("%v is a %T, not a refusal", err, err)
	}
	return refused
}

func body(t *testing.T, state *tickd.State, name string) tickd.BodyState {
	t.Helper()
	found, ok := state.Body(name)
	if !ok {
		t.Fatalf("there is no body %q", name)
	}
	return found
}

func sameBodies(t *testing.T, got, want []tickd.BodyState) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d bodies, want %d", len(got), len(want))
	}
	for row := range want {
		if got[row] != want[row] {
			t.Fatalf("body %d is %+v, want %+v", row, got[row], want[row])
		}
	}
}

func hasNames(t *testing.T, bodies []tickd.BodyState, want ...string) {
	t.Helper()
	var got []string
	for _, body := range bodies {
		got = append(got, body.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the bodies are %q, want %q", got, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
