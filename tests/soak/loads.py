"""What the soak's clients do."""

import itertools
import os
import random
import signal
import subprocess
import sys
import time
import uuid
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path
from threading import Event

import grpc

import tickd
from tickd.v1 import service_pb2, service_pb2_grpc, state_pb2

HISTORY_BYTES = 4 << 20
# The world that bodies are spawned in. Watchers follow it and the demo.
YARD = "yard"
BODIES_IN_THE_YARD = 50
SPAWNS_IN_A_CALL = 10
REMEMBERED_REQUESTS = 100_000
CALLS_IN_FLIGHT = 64
# Only to turn a hang into a failure.
CALL_SECONDS = 120


class Wire:
    """A connection of its own with bare stubs, since the library never stops reading or leaves an upload half done."""

    def __init__(self, address: str, token: str) -> None:
        # Without its probes, gRPC keeps a small window, which a stalled watcher soon fills.
        options = {"grpc.use_local_subchannel_pool": 1, "grpc.http2.bdp_probe": 0, "grpc.enable_http_proxy": 0}
        self.channel = grpc.insecure_channel(address, list(options.items()))
        self.stub = service_pb2_grpc.SimulationServiceStub(self.channel)
        self.metadata = [("authorization", f"Bearer {token}")]


class Loads:
    """Each load runs on a thread of its own, and gives a count of what it did."""

    def __init__(self, sim: tickd.Client, token: str, seconds: float) -> None:
        self._sim, self._token, self._seconds = sim, token, seconds
        self._yard = sim.create_world(
            {"bodies": [{"name": "floor", "kind": "fixed", "shape": "plane"}]},
            name=YARD,
            driver="server",
            run_mode="paced",
            history_bytes=HISTORY_BYTES,
        )
        self.over = Event()

    def fill_remembered_requests(self) -> None:
        wire, calls = Wire(self._sim.address, self._token), deque()
        with wire.channel, self._sim.create_world() as world:
            for _ in range(REMEMBERED_REQUESTS):
                request = service_pb2.ApplyRequest(world=world.name, request_id=uuid.uuid4().hex)
                calls.append(wire.stub.Apply.future(request, CALL_SECONDS, wire.metadata))
                if len(calls) == CALLS_IN_FLIGHT:
                    calls.popleft().result()
            for call in calls:
                call.result()

    def watch(self, seed: int) -> Counter[str]:
        """Comes, reads, may stall and read again, and goes: by cancelling, or by closing the connection."""
        chance, done = random.Random(seed), Counter()
        while not self.over.is_set():
            stalls = chance.random() < 1 / 3
            request = service_pb2.WatchRequest(
                world=chance.choice(["default", YARD]),
                hz=60 if stalls else 5,
                encoding=chance.choice([state_pb2.ENCODING_PACKED, state_pb2.ENCODING_PLAIN]),
                velocities=True,
                events=chance.random() < 0.5,
            )
            wire = Wire(self._sim.address, self._token)
            with wire.channel:
                frames = wire.stub.Watch(request, CALL_SECONDS, wire.metadata)
                done["frames read"] += sum(1 for _ in itertools.islice(frames, chance.randint(1, 60)))
                if stalls:
                    self.over.wait(chance.uniform(5, 30))
                    done["frames read"] += sum(1 for _ in itertools.islice(frames, chance.choice([0, 50])))
                if chance.random() < 0.5:
                    frames.cancel()
            done.update({"watches": 1, "stalls": int(stalls)})
        return done

    def spawn_and_remove(self, count: int) -> Counter[str]:
        alive, done = deque(), Counter()

        def removals(down_to: int) -> list[tickd.commands.Command]:
            commands = [tickd.commands.remove(alive.popleft()) for _ in range(len(alive) - down_to)]
            done["removals"] += len(commands)
            return commands

        for _ in self._paced(count // SPAWNS_IN_A_CALL):
            commands = removals(down_to=BODIES_IN_THE_YARD - SPAWNS_IN_A_CALL)
            for _ in range(SPAWNS_IN_A_CALL):
                number = done["spawns"]
                shape = {"sphere": 0.2} if number % 2 else {"box": [0.4, 0.4, 0.4]}
                alive.append(f"body-{number}")
                position = [number % BODIES_IN_THE_YARD, 0, 0.25]
                commands.append(tickd.commands.spawn(name=alive[-1], shape=shape, position=position))
                done["spawns"] += 1
            self._yard.apply(commands)
        self._yard.apply(removals(down_to=0))
        return done

    def make_and_delete_worlds(self, count: int) -> Counter[str]:
        """Each has a name of its own, and is deleted under a watcher. One in ten is recorded."""
        scenes, done = itertools.cycle(["cartpole", "arm", "demo", "rover", "planar", "quadruped", "demo"]), Counter()
        for number in self._paced(count):
            world = self._sim.create_world(next(scenes), name=f"passing-{number}", history_bytes=HISTORY_BYTES)
            with world.watch():
                if is_recorded := number % 10 == 0:
                    world.start_recording()
                world.step(10)
                world.state(tick=5)
                if is_recorded:
                    world.stop_recording().delete()
                world.delete()
            done["worlds"] += 1
        return done

    def kill_clients(self, count: int) -> Counter[str]:
        """Every other one is frozen first, so that its connections are there but deaf."""
        command, done = [sys.executable, Path(__file__).with_name("doomed_client.py")], Counter()
        environment = os.environ | {"TICKD_ADDRESS": self._sim.address, "TICKD_TOKEN": self._token}
        for number in self._paced(count):
            with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
                if client.stdout.readline() != b"ready\n":
                    raise RuntimeError("a client failed before it could be killed")
                if number % 2:
                    client.send_signal(signal.SIGSTOP)
                    self.over.wait(5)
                client.kill()
            done["killed clients"] += 1
        return done

    def leftovers(self) -> list[str]:
        """What the server still holds for clients that have gone."""
        worlds = self._sim.worlds()
        left = {
            "worlds": sum(status.world not in ("default", YARD) for status in worlds),
            "watchers": sum(status.watchers for status in worlds),
            "batches": len(self._sim.batches()),
            "checkpoints": len(self._sim.checkpoints()),
        }
        return [f"{count} {what} are left" for what, count in left.items() if count]

    def _paced(self, count: int) -> Iterator[int]:
        """Spreads the numbers up to `count` over the run, which lasts longer if the machine cannot keep up."""
        start = time.monotonic()
        for number in range(count):
            yield number
            if self.over.wait(start + self._seconds * (number + 1) / count - time.monotonic()):
                return
