"""The Python client for tickd, a physics simulation daemon.

    with tickd.connect("127.0.0.1:50051") as sim:
        world = sim.create_world("demo")
        print(world.step(10).bodies["ball"].position)

Units are SI and radians. Z is up, and quaternions are x, y, z, w.
"""

from tickd import commands
from tickd.assets import Mesh
from tickd.body_description import BodyDescription, Collider, Visual
from tickd.client import Client, connect, launch
from tickd.description import Description, ModelDescription, SensorDescription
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
from tickd.events import Event
from tickd.joint_description import ActuatorDescription, JointDescription, Mimic, Range
from tickd.joint_space import IkSolution, JointMatrix, JointVector, Pose
from tickd.options import RunPolicy, WorldOptions
from tickd.readings import Contact, ContactReading, Gap, ImuReading, Moment, RangeImage, RayHit, RayHits
from tickd.state import Bodies, Body, Joint, Joints, State, WatchedState
from tickd.status import Status, Timing
from tickd.watch import Watcher
from tickd.world import World

__all__ = [
    "AbortedError",
    "ActuatorDescription",
    "AlreadyExistsError",
    "Bodies",
    "Body",
    "BodyDescription",
    "Client",
    "ClosedError",
    "Collider",
    "Contact",
    "ContactReading",
    "Description",
    "Error",
    "Event",
    "FailedPreconditionError",
    "Gap",
    "IkSolution",
    "ImuReading",
    "InternalError",
    "InvalidArgumentError",
    "Joint",
    "JointDescription",
    "JointMatrix",
    "JointVector",
    "Joints",
    "LaunchError",
    "Mesh",
    "Mimic",
    "ModelDescription",
    "Moment",
    "NotFoundError",
    "PermissionDeniedError",
    "Pose",
    "ProtocolError",
    "Range",
    "RangeImage",
    "RayHit",
    "RayHits",
    "ResourceExhaustedError",
    "RunPolicy",
    "SceneFileError",
    "SensorDescription",
    "ServerWarning",
    "State",
    "Status",
    "Timing",
    "UnavailableError",
    "Visual",
    "WatchedState",
    "Watcher",
    "World",
    "WorldOptions",
    "commands",
    "connect",
    "launch",
]
