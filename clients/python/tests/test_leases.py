"""What becomes of a client's temporary things when it closes, dies, stops or is cut off."""

import gc
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

import tickd

OWNER = """
import sys, tickd
sim, name = tickd.connect(sys.argv[1]), sys.argv[2]
world = sim.create_world(name=name, temporary=True)
{more}
print(flush=True)
sys.stdin.read()
"""


def held(sim):
    things = [status.world for status in sim.worlds()], sim.batches(), sim.checkpoints()
    return sorted(getattr(thing, "name", thing) for kind in things for thing in kind)


@pytest.fixture
def shared(serve):
    """A server whose leases soon lapse, and a way to start clients of it in processes of their own."""
    server, processes = serve("127.0.0.1:0", "--paused", "--limit", "lease-seconds=2"), []

    def start(name, more=""):
        command = [sys.executable, "-c", OWNER.format(more=more), server.address, name]
        processes.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert processes[-1].stdout.readline() == b"\n"
        return processes[-1]

    with tickd.connect(server.address) as sim:
        yield SimpleNamespace(sim=sim, start=start, address=server.address, process=server.process)
    for process in processes:
        with process:
            process.kill()


def test_closing_deletes_what_is_temporary_at_once_and_nothing_else(sim, tmp_path):
    with tickd.connect(sim.address) as visitor:
        world = visitor.create_world("cartpole", name="kept-world")
        saved = world.checkpoint("kept-checkpoint")
        saved.save(tmp_path / "a.tickd")
        world.fork(name="kept-fork")
        visitor.create_batch("cartpole", 1, name="kept-batch")
        kept = [*held(sim), visitor.create_batch("cartpole", 1, temporary=False).name]
        assert "tickd-lease" not in [thread.name for thread in threading.enumerate()]
        temporary = [
            visitor.create_world(temporary=True),
            visitor.create_world(saved, temporary=True),
            world.fork(temporary=True),
            visitor.create_batch("cartpole", 1),
            visitor.create_batch("cartpole", 1, name="named", temporary=True),
            world.checkpoint(),
            visitor.checkpoint(tmp_path / "a.tickd"),
        ]
        assert len(held(sim)) == len(kept) + len(temporary)
    assert held(sim) == sorted(kept)


def test_a_client_that_dies_exits_or_is_collected_leaves_nothing(shared, wait_until):
    more = """
import tickd.gym
things = world.checkpoint(), sim.create_batch("cartpole", 2)
envs = [make(address=sim.address) for make in (
    lambda **at: tickd.gym.Env(tickd.gym.CARTPOLE, **at),
    lambda **at: tickd.gym.VectorEnv(tickd.gym.CARTPOLE, 2, name="train", **at),
)]"""
    killed, exiting = shared.start("killed", more), shared.start("exiting")
    forgotten = tickd.connect(shared.address).create_world(temporary=True)
    assert len(held(shared.sim)) == 8
    killed.kill()
    exiting.communicate(timeout=60)
    assert exiting.returncode == 0
    del forgotten
    gc.collect()
    wait_until(lambda: held(shared.sim) == ["default"])


def test_a_lease_outlasts_idleness_a_stop_a_fork_ctrl_c_and_cuts(shared, relay, wait_until):
    fork_and_interrupt = """
import os, signal
if os.fork() == 0:
    sim.close()
    sys.exit()
os.wait()
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.1)
try:
    world.step(2**40)
except KeyboardInterrupt:
    pass"""
    shared.start("interrupted", fork_and_interrupt)
    shared.start("stopped").send_signal(signal.SIGSTOP)
    proxy = relay(shared.address)
    with tickd.connect(proxy.address) as flaky:
        flaky.create_world(name="cut", temporary=True)
        for _ in range(2):
            proxy.cut()
            # Once a lease that was let go after the cut has lapsed, so would any of the others have.
            shared.start("killed").kill()
            wait_until(lambda: "killed" not in held(shared.sim))
            assert held(shared.sim) == ["cut", "default", "interrupted", "stopped"]


def test_a_lease_is_held_on_a_server_that_has_restarted(shared, serve, wait_until):
    shared.sim.create_world(temporary=True)
    shared.process.terminate()
    shared.process.wait(60)
    serve(shared.address, "--paused", "--limit", "lease-seconds=2")
    shared.sim.create_world(name="again", temporary=True)
    shared.start("killed").kill()
    wait_until(lambda: "killed" not in held(shared.sim))
    assert held(shared.sim) == ["again", "default"]
