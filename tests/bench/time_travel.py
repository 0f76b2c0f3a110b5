"""Measures how long a fork takes, and what a history, a recording and a state folder each cost a large world.

    .venv/bin/python tests/bench/time_travel.py target/release/tickd

It takes about two minutes, on Linux, and wants an otherwise idle machine. Files are written under $TMPDIR.
"""

import argparse
import json
import os
import random
import secrets
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import grpc
import numpy as np
from clock import serve

import tickd
from tickd.v1 import checkpoint_pb2, service_pb2
from tickd.v1.service_pb2_grpc import SimulationServiceStub

Result = TypeVar("Result")

FORKS = 2000
# A server holds at most 1,024 worlds.
KEPT_FORKS = 500
TICKS_PER_TURN = 60

BOXES = {"name": "box", "shape": {"box": [0.5, 0.5, 0.5]}, "position": [0, 0, 0.3]}
SCENES = {
    "1,000 boxes in stacks": {
        "sleeping": False,
        "bodies": [
            {"name": "floor", "kind": "fixed", "shape": "plane"},
            {**BOXES, "repeat": {"count": [10, 10, 10], "spacing": [0.6, 0.6, 0.55]}},
        ],
    },
    # The least physics that awake bodies can take, so the worst case for a ratio.
    "1,000 boxes that spin and never touch": {
        "sleeping": False,
        "gravity": [0, 0, 0],
        "bodies": [{**BOXES, "angular_velocity": [1, 2, 3], "repeat": {"count": [10, 10, 10], "spacing": [2, 2, 2]}}],
    },
}


def timed(times: list[float], call: Callable[..., Result], *arguments: object) -> Result:
    start = time.perf_counter()
    result = call(*arguments)
    times.append(time.perf_counter() - start)
    return result


def spread(times: list[float]) -> str:
    return f"median {statistics.median(times) * 1e3:.3f} ms, p90 {statistics.quantiles(times, n=10)[-1] * 1e3:.3f} ms"


def fork(binary: str, *, keep: bool) -> None:
    """The server's part is the time beyond a GetStatus, which touches no world and has the same reply."""
    trivial: list[float] = []
    forks: list[float] = []
    with serve(binary, "arm", "--paused") as (_, sim), grpc.insecure_channel(sim.address) as channel:
        stub, expected = SimulationServiceStub(channel), sim.world().step(60).hash
        for _ in range(KEPT_FORKS if keep else FORKS):
            timed(trivial, stub.GetStatus, service_pb2.GetStatusRequest())
            request = checkpoint_pb2.ForkRequest(request_id=secrets.token_hex(16))
            twin = sim.world(timed(forks, stub.Fork, request).status.world)
            assert twin.hash() == expected
            if not keep:
                twin.delete()
    in_server = [whole - part for whole, part in zip(forks, trivial, strict=True)]
    print(f"forking an arm, {len(forks)} times, each fork {'kept' if keep else 'deleted'}")
    for what, times in [("the whole call", forks), ("a trivial call", trivial), ("the difference", in_server)]:
        print(f"  {what}: {spread(times)}")


def copy(binary: str) -> None:
    """A rollout of no ticks is a copy of the world, with no thread to wake for it."""
    times: list[float] = []
    with serve(binary, "arm", "--paused") as (_, sim):
        sim.world().step(60)
        joint = tickd.joints("joint1")
        with sim.world().bind(act=joint.target_position, observe=joint.position) as io:
            for _ in range(10):
                assert timed(times, lambda: io.rollout(np.zeros((FORKS, 1, 1)), ticks=0, threads=1)).valid.all()
    print(f"copying an arm, in rollouts of {FORKS}: {spread([each / FORKS for each in times])}")


def cpu_seconds(pid: int) -> float:
    """Of all of its threads, even those that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@dataclass
class Contender:
    """A server of its own, so that the work of its other threads can be counted."""

    pid: int
    world: tickd.World
    cpu_at_start: float
    times: list[float]

    def costs(self) -> tuple[float, float]:
        """Sums and not medians, which would hide whatever is done only now and then."""
        return sum(self.times), cpu_seconds(self.pid) - self.cpu_at_start


def overheads(binary: str, title: str, seconds: float) -> None:
    """The servers take turns at the same ticks, in random order. The second plain one shows the noise."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        scene = Path(folder, "scene.yaml")
        scene.write_text(json.dumps(SCENES[title]))

        def start(history: str, *flags: str) -> Contender:
            policy = ["--driver", "client", "--run-mode", "headless_fast", "--history", history]
            server, sim = servers.enter_context(serve(binary, str(scene), *policy, *flags))
            return Contender(server.pid, sim.world(), cpu_seconds(server.pid), [])

        contenders = {
            "plain": start("0"),
            "plain again": start("0"),
            "history": start("256MiB"),
            "recording": start("0"),
            "state folder": start("0", "--state-dir", f"{folder}/state"),
        }
        recorded = contenders["recording"]
        timed(recorded.times, recorded.world.start_recording)
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            order = random.sample(list(contenders.values()), len(contenders))
            states = [timed(each.times, each.world.step, TICKS_PER_TURN) for each in order]
            assert len({state.hash for state in states}) == 1
        recording = timed(recorded.times, recorded.world.stop_recording).status()
        costs = {name: contender.costs() for name, contender in contenders.items()}

        ticks, history = states[0].tick, contenders["history"].world.status().history
        assert not any(body.sleeping for body in states[0].bodies.values())
        assert history
        assert (history.last_tick, recording.ticks) == (ticks, ticks)
        assert not recording.failure
        assert not contenders["state folder"].world.status().storage_failure

    plain_wall, plain_cpu = costs.pop("plain")
    print(f"{title}, {ticks} ticks of {plain_wall / ticks * 1e3:.2f} ms")
    for name, (wall, cpu) in costs.items():
        print(f"  {name}: {wall / plain_wall - 1:+.1%} wall time, {cpu / plain_cpu - 1:+.1%} processor time")
    print(f"  the history holds {history.bytes / 1e6:.1f} MB, and the recording {recording.bytes / 1e6:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--seconds", type=float, default=55, help="for each large scene")
    options = parser.parse_args()
    server_binary = str(options.binary.resolve())
    fork(server_binary, keep=False)
    fork(server_binary, keep=True)
    copy(server_binary)
    for scene_title in SCENES:
        overheads(server_binary, scene_title, options.seconds)
