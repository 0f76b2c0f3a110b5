package tickd_test

import (
	"context"
	"errors"
	"log"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"tickd"
	"tickd/tickdtest"
)

func unreachableAt(t *testing.T, err error, address string) {
	t.Helper()
	isError(t, err, tickd.ErrUnavailable)
	unreachable, ok := errors.AsType[*tickd.UnreachableError](err)
	if !ok || unreachable.Address != address || !strings.Contains(err.Error(), address) {
		t.Errorf("%#v does not name %s", err, address)
	}
}

func TestConnectReadsTheAddressFromTheEnvironment(t *testing.T) {
	address := tickdtest.Start(t, "--paused", "--allow-anonymous").Address
	for _, setting := range []string{address, "http://" + address} {
		t.Setenv("TICKD_ADDRESS", setting)
		sim := connect(t, "", nil)
		equal(t, "the address", sim.Address(), setting)
		if info := must(sim.ServerInfo(bounded(t)))(t); info.Version == "" || info.Engine == "" {
			t.Errorf("the server's info is incomplete: %v", info)
		}
	}
}

func TestConnectIsRefusedWithoutWaitingWhenNothingListens(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	address := listener.Addr().String()
	listener.Close()

	_, err := tickd.Connect(bounded(t), address, nil)
	unreachableAt(t, err, address)
	if errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "refused") {
		t.Errorf("it waited, or lost the cause: %v", err)
	}
}

func TestConnectGivesUpOnASilentListener(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()

	_, err := tickd.Connect(ctx, listener.Addr().String(), nil)
	unreachableAt(t, err, listener.Addr().String())
	isError(t, err, context.DeadlineExceeded)
}

func TestConnectNamesABadSetting(t *testing.T) {
	for _, address := range []string{"localhost", "localhost:", "localhost:99999", "https://localhost:1", "tls://", "unix:"} {
		err := errorOf(tickd.Connect(bounded(t), address, nil))
		equal(t, "the field for "+address, refusal(t, err, tickd.ErrInvalidArgument).Field, "address")
	}
	err := errorOf(tickd.Connect(bounded(t), serveFake(t, &fakeServer{}), &tickd.ConnectOptions{Token: "secret\n"}))
	equal(t, "the field", refusal(t, err, tickd.ErrInvalidArgument).Field, "token")
	if strings.Contains(err.Error(), "secret") {
		t.Errorf("the error shows the token: %v", err)
	}
}

func TestAKilledServerIsNamedAndItsSuccessorIsFound(t *testing.T) {
	f := start(t)
	world := must(f.sim.World(f.ctx, ""))(t)
	if err := f.server.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	var err error
	eventually(t, "calls fail", func() bool { _, err = world.Status(f.ctx); return err != nil })
	unreachableAt(t, err, f.server.Address)

	tickdtest.Start(t, "--paused", "--listen", f.server.Address)
	eventually(t, "calls work again", func() bool { return errorOf(world.Status(f.ctx)) == nil })
}

func TestAClosedClientSaysSo(t *testing.T) {
	f := start(t)
	world := f.create(t, floating)
	var ended error
	for _, ended = range world.Watch(f.ctx, nil) {
		equal(t, "the result of Close", f.sim.Close(), nil)
	}
	isError(t, ended, tickd.ErrClosed)
	isError(t, errorOf(world.Step(f.ctx, 1)), tickd.ErrClosed)
}

func TestWorldsAreCreatedListedAndDeleted(t *testing.T) {
	f := start(t)
	unnamed := f.create(t, nil)
	hasNames(t, must(unnamed.State(f.ctx))(t).Bodies)
	status := must(unnamed.Status(f.ctx))(t)
	equal(t, "the driver", status.Driver, tickd.DriverClient)
	equal(t, "the run mode", status.RunMode, tickd.RunModeHeadlessFast)

	options := &tickd.WorldOptions{
		Name:   "cell",
		Timing: &tickd.Timing{PhysicsHz: new(240.0)},
		Policy: &tickd.RunPolicy{RunMode: tickd.RunModePaced, RealTimeFactor: new(2.0)},
	}
	cell := must(f.sim.CreateWorld(f.ctx, floating, options))(t)
	status = must(cell.Status(f.ctx))(t)
	equal(t, "the decimation", status.Decimation, 4)
	equal(t, "the run mode", status.RunMode, tickd.RunModePaced)
	equal(t, "the real-time factor", status.RealTimeFactor, 2)
	isError(t, errorOf(f.sim.CreateWorld(f.ctx, floating, options)), tickd.ErrAlreadyExists)

	var names []string
	for _, status := range must(f.sim.Worlds(f.ctx))(t) {
		names = append(names, status.World)
	}
	if want := slices.Sorted(slices.Values([]string{"cell", "default", unnamed.Name()})); !slices.Equal(names, want) {
		t.Errorf("the worlds are %q, want %q", names, want)
	}

	equal(t, "the result of Delete", cell.Delete(f.ctx), nil)
	isError(t, errorOf(f.sim.World(f.ctx, "cell")), tickd.ErrNotFound)
	isError(t, errorOf(cell.Describe(f.ctx)), tickd.ErrNotFound)
}

func TestLoadMakesTheDefaultWorldClientDrivenPacedAndUnpaused(t *testing.T) {
	f := start(t)
	world := must(f.sim.Load(f.ctx, floating, nil))(t)
	status := must(world.Status(f.ctx))(t)
	equal(t, "the name", world.Name(), tickd.DefaultWorld)
	equal(t, "the driver", status.Driver, tickd.DriverClient)
	equal(t, "the run mode", status.RunMode, tickd.RunModePaced)
	equal(t, "paused", status.Paused, false)
	hasNames(t, must(world.Step(f.ctx, 1))(t).Bodies, "ball", "crate")

	options := &tickd.WorldOptions{Name: "other", Policy: &tickd.RunPolicy{Paused: new(true)}}
	status = must(must(f.sim.Load(f.ctx, floating, options))(t).Status(f.ctx))(t)
	equal(t, "the name", status.World, "other")
	equal(t, "paused", status.Paused, true)
	equal(t, "the run mode", status.RunMode, tickd.RunModePaced)
}

func TestWarningsReachTheHandlerBeforeTheCallReturns(t *testing.T) {
	f := start(t)
	var world *tickd.World
	warned := func(call, about string) {
		t.Helper()
		warnings := f.takeWarnings()
		if len(warnings) != 1 || warnings[0].World != world.Name() || !strings.Contains(warnings[0].Message, about) {
			t.Errorf("%s warned %+v, want one warning about %s in %s", call, warnings, about, world.Name())
		}
	}
	tooFast := &tickd.RunPolicy{RealTimeFactor: new(50.0)}
	withGravity := func(name string) tickd.Text {
		return tickd.Text(`{gravity: [0, 0, 1], bodies: [{name: ` + name + `, shape: {sphere: 0.1}}]}`)
	}

	world = must(f.sim.Load(f.ctx, floating, &tickd.WorldOptions{Policy: tooFast}))(t)
	warned("Load", "50")
	world = must(f.sim.CreateWorld(f.ctx, floating, &tickd.WorldOptions{Policy: tooFast}))(t)
	warned("CreateWorld", "50")
	equal(t, "the clamped factor", must(world.SetRealTimeFactor(f.ctx, 0))(t).RealTimeFactor, 0.01)
	warned("SetRealTimeFactor", "0.01")
	equal(t, "the clamped factor", must(world.SetRunPolicy(f.ctx, tooFast))(t).RealTimeFactor, 10)
	warned("SetRunPolicy", "50")
	must(world.Spawn(f.ctx, withGravity("a")))(t)
	warned("Spawn", "gravity")
	must(world.Step(f.ctx, 1, tickd.Spawn(withGravity("b"))))(t)
	warned("Step", "gravity")
	must(world.Advance(f.ctx, 0.1, tickd.Spawn(withGravity("c"))))(t)
	warned("Advance", "gravity")
}

func TestWarningsAreLoggedWithoutAHandler(t *testing.T) {
	ctx := bounded(t)
	world := must(connect(t, tickdtest.Start(t, "--paused").Address, nil).World(ctx, ""))(t)
	var logged strings.Builder
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)

	must(world.SetRealTimeFactor(ctx, 50))(t)
	if text := logged.String(); !strings.Contains(text, "WARN tickd: ") || !strings.Contains(text, "world=default") {
		t.Errorf("the log holds %q", text)
	}
}
