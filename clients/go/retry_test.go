package tickd_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"tickd"
	"tickd/tickdtest"
	"tickd/tickdv1"
)

// scriptedRun is the run that every client's tests make. It gives the hash.
func scriptedRun(t *testing.T, sim *tickd.Client, controller *tickd.Controller) string {
	ctx := bounded(t)
	world := must(sim.CreateWorld(ctx, cartpole, nil))(t)
	io := bind(t, world, &tickd.BindOptions{Act: pushCart, Observe: jointMotion, Controller: controller})
	for i := range 300 {
		if i == 100 {
			must(world.ApplyImpulse(ctx, "pole", tickd.Impulse{Linear: tickd.Vec3{X: 0.5}}))(t)
		}
		if tick := must(io.Step(ctx, []float64{float64(i%7-3) * 2.5}))(t).At.Tick; tick != uint64(i+1) {
			t.Fatalf("step %d gave tick %d", i, tick)
		}
	}
	equal(t, "the result of Close", io.Close(), nil)
	hasControllers(t, must(world.Status(ctx))(t).Controllers)
	return must(world.Hash(ctx))(t)
}

func scriptedHash(t *testing.T) string {
	return strings.TrimSpace(string(must(os.ReadFile("../../tests/scripted_run.hash"))(t)))
}

func TestTheScriptedRunGivesEveryClientsHash(t *testing.T) {
	equal(t, "the hash", scriptedRun(t, start(t).sim, nil), scriptedHash(t))
}

func TestCutConnectionsLeaveTheHashUnchanged(t *testing.T) {
	f := start(t)
	for seed, controller := range []*tickd.Controller{nil, nil, {Name: "pilot", Timeout: patience}} {
		sim, proxy := f.throughProxy(t, uint64(seed), 500, 2000)
		equal(t, fmt.Sprint("the hash with seed ", seed), scriptedRun(t, sim, controller), scriptedHash(t))
		proxy.hasCut(t, 10)
	}
}

func TestCutConnectionsRepeatNoChange(t *testing.T) {
	f := start(t)
	run := func(sim *tickd.Client, name string) string {
		var results []any
		for round := range 12 {
			options := &tickd.WorldOptions{Name: fmt.Sprint(name, round)}
			world := must(sim.CreateWorld(f.ctx, cartpole, options))(t)
			must(sim.Load(f.ctx, floating, &tickd.WorldOptions{Name: options.Name, Controllers: []string{"absent"}}))(t)
			hasControllers(t, must(world.Evict(f.ctx, "absent"))(t).WaitingFor)
			must(world.Reset(f.ctx))(t)
			must(world.ApplyImpulse(f.ctx, "ball", tickd.Impulse{Linear: tickd.Vec3{X: 1}}))(t)
			must(world.Step(f.ctx, 3, tickd.Spawn(tickd.Body{Name: "new", Shape: tickd.Sphere(0.1)})))(t)
			must(world.SingleStep(f.ctx))(t)
			state := must(world.Advance(f.ctx, 0.1))(t)
			results = append(results, state.Epoch, state.Tick, state.Hash, len(must(world.Describe(f.ctx))(t).Bodies))
			equal(t, "the result of Delete", world.Delete(f.ctx), nil)

			batch := must(sim.CreateBatch(f.ctx, cartpole, 2, &tickd.BatchOptions{
				Name: options.Name, Act: pushCart, Observe: jointMotion,
			}))(t)
			results = append(results, must(batch.Step(f.ctx, []float64{1, 2}, nil))(t).Values)
			equal(t, "the result of Delete", batch.Delete(f.ctx), nil)
		}
		return fmt.Sprint(results)
	}
	sim, proxy := f.throughProxy(t, 7, 400, 1500)
	equal(t, "the results", run(sim, "cut"), run(f.sim, "whole"))
	proxy.hasCut(t, 10)
}

func TestCutConnectionsRepeatNoTimeTravel(t *testing.T) {
	f := start(t)
	run := func(sim *tickd.Client, name string) string {
		var results []any
		for range 16 {
			world := must(sim.CreateWorld(f.ctx, cartpole, &tickd.WorldOptions{Policy: keepHistory}))(t)
			must(world.Step(f.ctx, 4))(t)
			saved := must(world.Checkpoint(f.ctx, name))(t)
			twin := must(world.At(3).Fork(f.ctx, &tickd.ResumeOptions{Name: name}))(t)
			rewound := must(world.Rewind(f.ctx, 2, nil))(t)
			restored := must(world.Restore(f.ctx, saved, nil))(t)
			tried := must(twin.Rollout(f.ctx, tickd.Rollout{Count: 1, Length: 1, Observe: jointMotion}))(t)
			succeeds(t, errors.Join(saved.Delete(f.ctx), twin.Delete(f.ctx), world.Delete(f.ctx)))
			results = append(results, saved.Hash, rewound.Epoch, restored.Epoch, restored.Tick, tried.Observations)
		}
		return fmt.Sprint(results, len(must(f.sim.Worlds(f.ctx))(t)), len(must(f.sim.Checkpoints(f.ctx))(t)))
	}
	want := run(f.sim, "whole")
	sim, proxy := f.throughProxy(t, 3, 500, 1000)
	equal(t, "the results", run(sim, "cut"), want)
	proxy.hasCut(t, 10)
}

func TestCutConnectionsRepeatNoRecording(t *testing.T) {
	f := start(t)
	sim, proxy := f.throughProxy(t, 5, 400, 700)
	world := must(sim.World(f.ctx, f.create(t, floating).Name()))(t)
	for range 24 {
		must(world.StartRecording(f.ctx, ""))(t)
		succeeds(t, must(world.StopRecording(f.ctx))(t).Delete(f.ctx))
	}
	equal(t, "the number of recordings", len(must(f.sim.Recordings(f.ctx))(t)), 0)
	proxy.hasCut(t, 10)
}

func TestEveryCallNamesAServerThatWentAway(t *testing.T) {
	f := start(t)
	world := f.create(t, cartpole)
	idle, held := bind(t, world, nil), bind(t, world, nil)
	batch := must(f.sim.CreateBatch(f.ctx, cartpole, 1, nil))(t)
	subscription := subscribe(t, f.ctx, world, 1)
	subscription.next(t)
	must(world.Pause(f.ctx))(t)
	running := inBackground(func() error { return errorOf(held.Step(f.ctx, nil)) })

	killed := time.Now()
	equal(t, "the result of Kill", f.server.Process.Kill(), nil)
	for _, ended := range []<-chan error{
		running,
		inBackground(func() error { return errorOf(idle.Step(f.ctx, nil)) }),
		inBackground(func() error { return errorOf(batch.Step(f.ctx, nil, nil)) }),
		inBackground(func() error { return errorOf(world.Bind(f.ctx, nil)) }),
		inBackground(func() error { return errorOf(world.Describe(f.ctx)) }),
		inBackground(func() error { return errorOf(world.Step(f.ctx, 1)) }),
		inBackground(subscription.end),
	} {
		unreachableAt(t, <-ended, f.server.Address)
	}
	// The promise is 2 s.
	t.Log("the last error came after", time.Since(killed))
	if took := time.Since(killed); took > 20*time.Second {
		t.Errorf("the errors took %v", took)
	}

	ctx, cancel := context.WithTimeout(f.ctx, 50*time.Millisecond)
	defer cancel()
	isError(t, errorOf(world.Status(ctx)), context.DeadlineExceeded)
}

// unavailableServer fails every Apply, as tickd does when it shuts down or, with no details, as a proxy might.
type unavailableServer struct {
	fakeServer
	failure *status.Status
	calls   atomic.Int64
}

func (s *unavailableServer) Apply(context.Context, *tickdv1.ApplyRequest) (*tickdv1.ApplyResponse, error) {
	s.calls.Add(1)
	return nil, s.failure.Err()
}

func TestOnlyTheTransportsFailuresAreRetried(t *testing.T) {
	bare := status.New(codes.Unavailable, "gone")
	for failure, retried := range map[*status.Status]bool{
		bare: true,
		must(bare.WithDetails(&errdetails.ErrorInfo{Domain: "tickd"}))(t): false,
	} {
		server := &unavailableServer{failure: failure}
		address := serveFake(t, server)
		world := must(connect(t, address, nil).World(bounded(t), ""))(t)
		unreachableAt(t, errorOf(world.Apply(bounded(t))), address)
		equal(t, "whether it was retried", server.calls.Load() > 1, retried)
	}
}

func TestAChangeThatAKillCutOffIsNotSentAgainToTheNextServer(t *testing.T) {
	ctx, folder := bounded(t), t.TempDir()
	server := tickdtest.Start(t, "--paused", "--state-dir", folder)
	world := must(connect(t, server.Address, nil).CreateWorld(ctx, cartpole, nil))(t)
	ended := make(chan error)
	go func() { ended <- errorOf(world.Step(ctx, 1<<30)) }()
	eventually(t, "the step has begun", func() bool { return must(world.Status(ctx))(t).Tick > 0 })

	succeeds(t, server.Process.Kill())
	must(server.Process.Wait())(t)
	tickdtest.Start(t, "--listen", server.Address, "--state-dir", folder)
	isError(t, <-ended, tickd.ErrUnavailable)
	tick := must(world.Status(ctx))(t).Tick
	equal(t, "the next tick", must(world.Step(ctx, 1))(t).Tick, tick+1)
}
