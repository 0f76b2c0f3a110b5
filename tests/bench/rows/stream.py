"""The bytes that a body adds to a frame of a Watch stream."""

import grpc

import tickd
from rows.track import Track
from tickd.v1 import service_pb2, state_pb2
from tickd.v1.service_pb2_grpc import SimulationServiceStub

TICKS_TO_SLEEP = 240


def sizes(track: Track) -> None:
    sim, side = track.serve().sim, track.size(20, 2)
    stub = SimulationServiceStub(track.resources.enter_context(grpc.insecure_channel(sim.address)))
    count = side * 25
    print(f"What {count} more boxes add to a frame, on 1 thread, solver balanced (substeps: 4), sleeping on")

    def frame_bytes(rows: int, *, moving: bool, compact: bool) -> int:
        boxes = {"name": "box", "shape": {"box": [0.5] * 3}, "position": [0, 0, 1 if moving else 0.25]}
        boxes["repeat"] = {"count": [rows, 25, 1], "spacing": [1, 1, 0]}
        world: tickd.World = sim.load(
            {"bodies": [{"name": "floor", "shape": "plane"}, boxes]}, run_mode="headless_fast", paused=False, threads=1
        )
        sleepers = world.step(1 if moving else TICKS_TO_SLEEP).bodies.sleeping[1:]
        assert (sleepers != moving).all()
        frames = stub.Watch(service_pb2.WatchRequest(hz=0, encoding=state_pb2.ENCODING_PACKED, compact=compact))
        next(frames)
        tick = world.step().tick
        size = next(reply for reply in frames if reply.frame.status.tick == tick).frame
        frames.cancel()
        # Its length varies with the wall clock's figures.
        size.ClearField("status")
        return size.ByteSize()

    for name, how in [("moving", (True, False)), ("moving, compact", (True, True)), ("asleep", (False, False))]:
        few, many = (frame_bytes(rows, moving=how[0], compact=how[1]) for rows in (side, 2 * side))
        print(f"  {name}: {(many - few) / count:.1f} B a body")
