"""A client that takes one of everything, begins two uploads, says so, and waits to be killed."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from loads import Wire

import tickd
from tickd.v1.checkpoint_pb2 import UploadCheckpointRequest
from tickd.v1.service_pb2 import UploadFileRequest

UPLOAD_PIECES = 4
PIECE_BYTES = 1 << 20


def main() -> None:
    sim = tickd.connect()
    world = sim.create_world("cartpole", temporary=True)
    push = {"act": [tickd.joints("slider").effort], "observe": [tickd.joints("slider").position]}
    held = [
        world.fork(temporary=True),
        world.checkpoint(),
        world.watch(),
        world.bind(**push, name="pilot"),
        sim.create_batch("cartpole", 16, **push),
    ]
    wire, half_sent = Wire(os.environ["TICKD_ADDRESS"], os.environ["TICKD_TOKEN"]), Barrier(3)

    def never_ending(request: type) -> Iterator[object]:
        for _ in range(UPLOAD_PIECES):
            yield request(data=os.urandom(PIECE_BYTES))
        half_sent.wait()
        sys.stdin.read()

    uploading = ThreadPoolExecutor()
    held.append(uploading.submit(wire.stub.UploadFile, never_ending(UploadFileRequest), metadata=wire.metadata))
    held.append(
        uploading.submit(wire.stub.UploadCheckpoint, never_ending(UploadCheckpointRequest), metadata=wire.metadata)
    )
    half_sent.wait()
    print("ready", flush=True)
    # It ends with its parent too.
    sys.stdin.read()
    os._exit(1)


if __name__ == "__main__":
    main()
