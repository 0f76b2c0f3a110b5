"""The Python client for tickd, a physics simulation daemon.

    with tickd.connect("127.0.0.1:50051") as sim:
        world = sim.create_world("demo")
        print(world.step(10).bodies["ball"].position)

Units are SI and radians. Z is up, and quaternions are x, y, z, w.
"""

from tickd import commands
from tickd.client import Client, connect, launch
from tickd.description import BodyDescription, Description
from tickd.errors import (
    AbortedError,
    AlreadyExistsError,
    ClosedError,
    Error,
    FailedPreconditionError,
    InternalError,
    InvalidArgumentError,
    LaunchError,
    NotFoundError,
    PermissionDeniedError,
    ProtocolError,
    ResourceExhaustedError,
    SceneFileError,
    ServerWarning,
    UnavailableError,
)
from tickd.options import RunPolicy, WorldOptions
from tickd.state import Bodies, Body, State, WatchedState
from tickd.status import Status, Timing
from tickd.watch import Watcher
from tickd.world import World

__all__ = [
    "AbortedError",
    "AlreadyExistsError",
    "Bodies",
    "Body",
    "BodyDescription",
    "Client",
    "ClosedError",
    "Description",
    "Error",
    "FailedPreconditionError",
    "InternalError",
    "InvalidArgumentError",
    "LaunchError",
    "NotFoundError",
    "PermissionDeniedError",
    "ProtocolError",
    "ResourceExhaustedError",
    "RunPolicy",
    "SceneFileError",
    "ServerWarning",
    "State",
    "Status",
    "Timing",
    "UnavailableError",
    "WatchedState",
    "Watcher",
    "World",
    "WorldOptions",
    "commands",
    "connect",
    "launch",
]
