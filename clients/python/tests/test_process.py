"""Ctrl-C and fork(), each in a Python of its own."""

import signal
import subprocess
import sys
import textwrap

import pytest

import tickd

INTERRUPTED = """
import signal, sys, threading, tickd
signal.signal(signal.SIGINT, signal.default_int_handler)
sim = tickd.connect(sys.argv[1])
world = sim.world("cartpole")
io = world.bind(act=tickd.joints("slider").effort, name="pilot", timeout=600)
threading.Timer(0.2, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    io.close()
    print("interrupted", world.status().controllers)
"""


def python(script, *arguments):
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.parametrize(
    "call",
    [
        "io.step([1])",
        "list(world.subscribe(tickd.STATE))",
        "list(world.watch())",
        "sim.load('cartpole').run_until(tickd.until.time(1e6), limit=1e6)",
    ],
)
def test_ctrl_c_interrupts_a_call(sim, share, cartpole, call):
    share(sim)
    cartpole.pause()
    assert python(INTERRUPTED.format(call=call), sim.address) == ["interrupted ()"]


def test_a_forked_child_fails_clearly_and_leaves_the_parent_whole():
    script = """
        import os, sys, tickd
        with tickd.launch(paused=True) as sim, sim.create_world("cartpole") as world, sim.create_batch("cartpole", 1):
            with world.bind(name="pilot") as io, world.watch() as watcher, world.subscribe(tickd.STATE) as feed:
                next(watcher), next(feed), io.step()
                if os.fork() == 0:
                    calls = [world.state, world.describe, io.step, watcher.__next__, feed.__next__, tickd.launch]
                    for call in [*calls, lambda: tickd.connect(sim.address)]:
                        try:
                            call()
                        except tickd.ForkError as error:
                            print("spawn" in str(error))
                    sys.exit()
                print(os.wait()[1])
                io.step()
                print(io.at.tick, next(feed).at.tick, world.status().controllers)
    """
    assert python(textwrap.dedent(script)) == ["True"] * 7 + ["0", "2 1 ('pilot',)"]


def test_a_child_forked_before_the_first_connection_works(sim, share):
    share(sim)
    script = """
        import multiprocessing, sys, tickd
        def work(ticks):
            with tickd.connect(sys.argv[1]) as sim:
                return sim.create_world("cartpole").step(ticks).tick
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, [1, 2, 3]))
    """
    assert python(textwrap.dedent(script), sim.address) == ["[1, 2, 3]"]


def test_a_forked_child_does_not_keep_its_dead_parents_daemon_alive(wait_until):
    script = "import os, tickd; sim = tickd.launch(); os.fork() or print(sim.address, flush=True); input()"

    def is_gone():
        try:
            tickd.connect(address)
        except tickd.Error as error:
            return not isinstance(error, tickd.UnauthenticatedError)

    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        address = parent.stdout.readline().decode().strip()
        assert not is_gone()
        parent.send_signal(signal.SIGKILL)
        wait_until(is_gone)
        parent.communicate(b"\n")
