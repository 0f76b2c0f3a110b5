"""The Python client for tickd, a physics simulation daemon.

    with tickd.connect("127.0.0.1:50051") as sim:
        world = sim.create_world("demo")
        print(world.step(10).bodies["ball"].position)

Units are SI and radians. Z is up, and quaternions are x, y, z, w.
"""

from tickd import aio, commands, markers, until
from tickd.assets import Mesh
from tickd.batch import Batch, BatchStatus
from tickd.binding import Binding
from tickd.body_description import BodyDescription, Collider, Visual
from tickd.checkpoint import Checkpoint
from tickd.client import Client
from tickd.description import Description, ModelDescription, SensorDescription
from tickd.errors import (
    AbortedError,
    AlreadyExistsError,
    CertificateError,
    ClosedError,
    DataLossError,
    DisconnectedError,
    Error,
    FailedPreconditionError,
    FileError,
    ForkError,
    InternalError,
    InvalidArgumentError,
    LaunchError,
    NotFoundError,
    OutOfRangeError,
    PermissionDeniedError,
    ProtocolError,
    ResourceExhaustedError,
    SceneFileError,
    ServerWarning,
    TlsError,
    UnauthenticatedError,
    UnavailableError,
)
from tickd.events import Event
from tickd.export import read_recording
from tickd.joint_description import ActuatorDescription, JointDescription, Mimic, Range
from tickd.joint_space import IkSolution, JointMatrix, JointVector, Pose
from tickd.options import RunPolicy, TimingOptions, WorldOptions
from tickd.readings import Contact, ContactReading, Gap, ImuReading, Moment, RangeImage, RayHit, RayHits
from tickd.recording import Recorder, Recording
from tickd.rollout import Rollout
from tickd.selectors import (
    GRAVITY,
    STATE,
    ActuatorSelection,
    BodySelection,
    JointSelection,
    Selector,
    SensorSelection,
    actuators,
    bodies,
    joints,
    sensors,
)
from tickd.starting import connect, launch, replay
from tickd.state import Bodies, Body, Joint, Joints, State, StoppedState, WatchedState
from tickd.status import HistoryStatus, RecordingStatus, ReplayStatus, Status, Timing
from tickd.subscription import Subscription
from tickd.trajectory import BodyTrack, BodyTracks, JointTrack, JointTracks, Trajectory
from tickd.values import Values
from tickd.watch import Watcher
from tickd.world import World
from tickd.world_list import WorldList, WorldListWatcher

__all__ = [
    "GRAVITY",
    "STATE",
    "AbortedError",
    "ActuatorDescription",
    "ActuatorSelection",
    "AlreadyExistsError",
    "Batch",
    "BatchStatus",
    "Binding",
    "Bodies",
    "Body",
    "BodyDescription",
    "BodySelection",
    "BodyTrack",
    "BodyTracks",
    "CertificateError",
    "Checkpoint",
    "Client",
    "ClosedError",
    "Collider",
    "Contact",
    "ContactReading",
    "DataLossError",
    "Description",
    "DisconnectedError",
    "Error",
    "Event",
    "FailedPreconditionError",
    "FileError",
    "ForkError",
    "Gap",
    "HistoryStatus",
    "IkSolution",
    "ImuReading",
    "InternalError",
    "InvalidArgumentError",
    "Joint",
    "JointDescription",
    "JointMatrix",
    "JointSelection",
    "JointTrack",
    "JointTracks",
    "JointVector",
    "Joints",
    "LaunchError",
    "Mesh",
    "Mimic",
    "ModelDescription",
    "Moment",
    "NotFoundError",
    "OutOfRangeError",
    "PermissionDeniedError",
    "Pose",
    "ProtocolError",
    "Range",
    "RangeImage",
    "RayHit",
    "RayHits",
    "Recorder",
    "Recording",
    "RecordingStatus",
    "ReplayStatus",
    "ResourceExhaustedError",
    "Rollout",
    "RunPolicy",
    "SceneFileError",
    "Selector",
    "SensorDescription",
    "SensorSelection",
    "ServerWarning",
    "State",
    "Status",
    "StoppedState",
    "Subscription",
    "Timing",
    "TimingOptions",
    "TlsError",
    "Trajectory",
    "UnauthenticatedError",
    "UnavailableError",
    "Values",
    "Visual",
    "WatchedState",
    "Watcher",
    "World",
    "WorldList",
    "WorldListWatcher",
    "WorldOptions",
    "actuators",
    "aio",
    "bodies",
    "commands",
    "connect",
    "joints",
    "launch",
    "markers",
    "read_recording",
    "replay",
    "sensors",
    "until",
]
