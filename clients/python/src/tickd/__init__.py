"""The Python client for tickd, a physics simulation daemon.

    with tickd.connect("127.0.0.1:50051") as sim:
        world = sim.create_world("demo")
        print(world.step(10).bodies["ball"].position)

Units are SI and radians. Z is up, and quaternions are x, y, z, w.
"""

from tickd import aio, commands, markers, until
from tickd._core.assets import Mesh
from tickd._core.batch import Batch, BatchStatus
from tickd._core.binding import Binding
from tickd._core.body_description import BodyDescription, Collider, Visual
from tickd._core.checkpoint import Checkpoint
from tickd._core.client import Client
from tickd._core.description import Description, ModelDescription, SensorDescription
from tickd._core.errors import (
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
from tickd._core.events import Event
from tickd._core.export import read_recording
from tickd._core.joint_description import ActuatorDescription, JointDescription, Mimic, Range
from tickd._core.joint_space import IkSolution, JointMatrix, JointVector, Pose
from tickd._core.options import RunPolicy, TimingOptions, WorldOptions
from tickd._core.readings import Contact, ContactReading, Gap, ImuReading, Moment, RangeImage, RayHit, RayHits, Reading
from tickd._core.recording import Recorder, Recording
from tickd._core.rollout import RolloutResult
from tickd._core.scene import Scene
from tickd._core.selectors import (
    GRAVITY,
    STATE,
    ActuatorSelection,
    BodySelection,
    JointSelection,
    Selector,
    Selectors,
    SensorSelection,
    actuators,
    bodies,
    joints,
    sensors,
)
from tickd._core.starting import connect, launch, replay
from tickd._core.state import Bodies, Body, Joint, Joints, State, StoppedState, WatchedState
from tickd._core.status import HistoryStatus, RecordingStatus, ReplayStatus, Status, Timing
from tickd._core.subscription import Subscription
from tickd._core.trajectory import BodyTrack, BodyTracks, JointTrack, JointTracks, Trajectory
from tickd._core.values import Values
from tickd._core.viewer import Viewer
from tickd._core.watch import Watcher
from tickd._core.world import World
from tickd._core.world_list import WorldList, WorldListWatcher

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
    "Reading",
    "Recorder",
    "Recording",
    "RecordingStatus",
    "ReplayStatus",
    "ResourceExhaustedError",
    "RolloutResult",
    "RunPolicy",
    "Scene",
    "SceneFileError",
    "Selector",
    "Selectors",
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
    "Viewer",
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
