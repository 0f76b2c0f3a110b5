"""A control loop on the cartpole, beside a bare gRPC echo through a worker thread, in each language."""

import os
import queue
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import grpc
import numpy as np
from google.protobuf.wrappers_pb2 import BytesValue

import tickd
from rows.race import Turn, list_times, race, ratio, timed
from rows.track import MissingError, Track, optional, solver_of

# About as long as a cartpole's observation.
MESSAGE = BytesValue(value=bytes(56)).SerializeToString()
GAINS = np.array([[5.0, 60, 7, 14]])


def all_cores(track: Track) -> None:
    compare(track, build_go(track))


def one_core(track: Track) -> None:
    go, cores = build_go(track), os.sched_getaffinity(0)
    track.resources.callback(keep_to, cores)
    keep_to({min(cores)})
    compare(track, go)


def keep_to(cores: set[int]) -> None:
    """Every thread of this process, and whatever it starts from now on."""
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), cores)


def build_go(track: Track) -> Path | None:
    with optional():
        if not shutil.which("go"):
            raise MissingError("go is not installed")
        subprocess.run(
            ["go", "build", "-buildvcs=false", "-o", track.folder / "go"],
            cwd=Path(__file__).parents[1] / "go",
            check=True,
        )
        return track.folder / "go"
    return None


def compare(track: Track, go: Path | None) -> None:
    sim, trips = track.serve().sim, track.size(400, 20)
    _, echo = track.start(track.rust, "serve-echo")
    alone, cores = sim.create_world("cartpole"), len(os.sched_getaffinity(0))
    print(f"cartpole on 1 thread, 4 steps a tick, {solver_of(alone.status().timing)}, sleeping off. Cores: {cores}")
    contenders = {"physics": physics(alone, trips)}
    programs = {"Rust": track.rust} | ({"Go": go} if go else {})
    for language, program in programs.items():
        contenders[f"{language} echo"] = track.contender(trips, program, "echo", echo)
        contenders[f"{language} loop"] = track.contender(trips, program, "lockstep", sim.address)
    looped = sim.create_world("cartpole")
    contenders |= {"Python echo": python_echo(track, echo, trips), "Python loop": python_loop(track, looped, trips)}
    times = race(contenders, track.size(20, 2), warm_up=1)
    list_times(times, trips, "each")
    for language in [*programs, "Python"]:
        least = times[f"{language} echo"] + times["physics"]
        print(f"  {language}'s loop takes {ratio(times[f'{language} loop'], least)} its echo plus the physics")
    between, in_a_row = (world.status().tick_wall_time * 1e6 for world in (looped, alone))
    print(f"  a tick itself took {between:.0f} us between Python's round trips, and {in_a_row:.0f} us in a row")


def physics(world: tickd.World, ticks: int) -> Turn:
    """In one call, whose own round trip is spread over them all."""
    return timed(lambda: world.step(ticks))


def python_echo(track: Track, address: str, trips: int) -> Turn:
    channel, messages = track.resources.enter_context(grpc.insecure_channel(address)), queue.SimpleQueue()
    replies = channel.stream_stream("/bench.Echo/Echo")(iter(messages.get, None))
    track.resources.callback(messages.put, None)

    def turn() -> None:
        for _ in range(trips):
            messages.put(MESSAGE)
            next(replies)

    return timed(turn)


def python_loop(track: Track, world: tickd.World, trips: int) -> Turn:
    joints = tickd.joints()
    io = track.resources.enter_context(
        world.bind(act=tickd.joints("slider").effort, observe=[joints.position, joints.velocity])
    )

    def turn() -> None:
        for _ in range(trips):
            io.step(GAINS @ io.observation)

    return timed(turn)
