"""Controllers in processes of their own, which are killed or frozen."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import tickd

TIMEOUT_S = 1
CONTROLLER = f"""
import sys, tickd
world = tickd.connect(sys.argv[1]).world(sys.argv[2])
io = world.bind(act=[tickd.joints("slider").effort], name="other", timeout={TIMEOUT_S}, go_limp=True)
io.step([1.0])
print("stepped", flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize(("blow", "reason"), [(signal.SIGKILL, "was cut off"), (signal.SIGSTOP, "kept the world")])
def test_status_names_a_lost_controller_the_rest_go_on_and_it_can_rejoin(sim, share, wait_until, blow, reason):
    share(sim)
    world = sim.create_world("cartpole", controllers=["ours", "other"])
    io = world.bind(observe=[tickd.joints("slider").effort], name="ours", timeout=60)
    command = [sys.executable, "-c", CONTROLLER, sim.address, world.name]
    with (
        ThreadPoolExecutor() as pool,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other,
    ):
        try:
            assert io.step().tolist() == [1.0]
            assert other.stdout.readline() == b"stepped\n"
            other.send_signal(blow)
            held = pool.submit(io.step)
            wait_until(lambda: list(world.status().waiting_for) == ["other"])
            assert held.result(timeout=10 * TIMEOUT_S).tolist() == [0.0]
        finally:
            other.kill()
        assert reason in world.status().dropped_controllers["other"]

        back = world.bind(act=[tickd.joints("slider").effort], name="other")
        pushed = pool.submit(back.step, [2.0])
        assert io.step().tolist() == [2.0]
        pushed.result()
        assert (world.status().tick, dict(world.status().dropped_controllers)) == (3, {})
