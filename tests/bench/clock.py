"""Measures how well a server keeps time, how soon it answers and stops, and what it costs when paused.

    .venv/bin/python tests/bench/clock.py target/release/tickd

It takes under three minutes, on Linux, and wants an otherwise idle machine.
"""

import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tickd

LIGHT_SCENE = {
    "sleeping": False,
    "bodies": [
        {"name": "floor", "shape": "plane"},
        {"name": "ball", "shape": {"sphere": 0.1}, "position": [0, 0, 1], "restitution": 0.9},
    ],
}
PACE_SECONDS = 60
IDLE_SECONDS = 20
LAUNCHES = 20


@contextmanager
def serve(binary: str, *flags: str) -> Iterator[tuple[subprocess.Popen[str], tickd.Client]]:
    command = [binary, "serve", "--listen", "127.0.0.1:0", "--log", "warn", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            with tickd.connect(server.stdout.readline().split()[-1]) as sim:
                yield server, sim
        finally:
            server.kill()


def at_next_tick(world: tickd.World) -> tuple[float, tickd.Status]:
    """Reads the wall clock just as a tick lands, so that the 17 ms between ticks do not blur the figure."""
    tick = world.status().tick
    while (status := world.status()).tick == tick:
        pass
    return time.monotonic(), status


def pace(binary: str, factor: float) -> None:
    with serve(binary, "--paused") as (_, sim):
        world = sim.create_world(LIGHT_SCENE, driver="server", run_mode="paced", real_time_factor=factor)
        start, before = at_next_tick(world)
        time.sleep(PACE_SECONDS)
        end, after = at_next_tick(world)
    achieved = (after.time - before.time) / (end - start)
    dropped = after.dropped_wall_time - before.dropped_wall_time
    print(f"RTF {factor}: achieved {achieved:.5f} ({achieved / factor - 1:+.4%}), dropped {dropped:.3f} s")


def start_and_stop(binary: str) -> None:
    starts, stops = [], []
    for _ in range(LAUNCHES):
        launched = time.monotonic()
        with serve(binary) as (server, sim):
            world = sim.world("default")
            starts.append(time.monotonic() - launched)
            frames = iter(world.watch())
            next(frames)
            signalled = time.monotonic()
            server.send_signal(signal.SIGTERM)
            server.wait()
            stops.append(time.monotonic() - signalled)
    for what, times in [("launch to first answer", starts), ("SIGTERM to exit, a stream open", stops)]:
        print(f"{what}: median {statistics.median(times) * 1e3:.1f} ms, worst {max(times) * 1e3:.1f} ms")


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def idle(binary: str) -> None:
    with serve(binary, "--paused") as (server, sim):
        frames = iter(sim.world("default").watch())
        next(frames)
        before = cpu_seconds(server.pid)
        time.sleep(IDLE_SECONDS)
        print(f"paused, with a watcher: {(cpu_seconds(server.pid) - before) / IDLE_SECONDS:.4%} of a core")


if __name__ == "__main__":
    server_binary = str(Path(sys.argv[1]).resolve())
    start_and_stop(server_binary)
    idle(server_binary)
    pace(server_binary, 1)
    pace(server_binary, 10)
