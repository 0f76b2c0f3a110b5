"""What sensors and queries give."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from tickd._core import columns
from tickd._core.errors import ProtocolError
from tickd._core.geometry import array
from tickd._core.named import ByName
from tickd.v1 import query_pb2, sensor_pb2

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Moment:
    """Names the state that was read, as `State` does. `time` is in simulated seconds."""

    epoch: int
    tick: int
    revision: int
    time: float


class ListAt(list[_Item]):
    """A list that also says `at` which moment it was read."""

    def __init__(self, items: Iterable[_Item], at: Moment) -> None:
        super().__init__(items)
        self.at = at


class DictAt(ByName[_Item]):
    """A dict by name that also says `at` which moment it was read."""

    def __init__(self, noun: str, items: Iterable[tuple[str, _Item]], at: Moment) -> None:
        super().__init__(noun, items)
        self.at = at


@dataclass(frozen=True, eq=False)
class Contact:
    """One point at which two bodies touched in the last physics step. Vectors are in the world frame.

    Attributes:
        body: One body's name.
        other: The other's.
        position: In m.
        normal: A unit vector: the way that `body` is pushed.
        depth: How far they overlap, in m. Negative for a small gap.
        force: On `body`, friction included, in N.
    """

    body: str
    other: str
    position: NDArray[np.float64]
    normal: NDArray[np.float64]
    depth: float
    force: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class ContactReading:
    """From a contact sensor: the `contacts` of its body, and the sum of their `force`, in the world frame, in N."""

    force: NDArray[np.float64]
    contacts: tuple[Contact, ...]


@dataclass(frozen=True, eq=False)
class ImuReading:
    """From an IMU.

    Attributes:
        rotation: Of the sensor in the world: x, y, z, w.
        angular_velocity: In the sensor's frame, in rad/s.
        acceleration: Less gravity, in the sensor's frame, in m/s^2. At rest it is 9.81 upward.
    """

    rotation: NDArray[np.float64]
    angular_velocity: NDArray[np.float64]
    acceleration: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class RangeImage:
    """From a ray, a lidar or a camera. The arrays have the shape (rows, columns), from the top left.

    Attributes:
        distances: In m: along the ray, or for a camera along its +X. Infinity where nothing was hit.
        body_ids: The id of the body that was hit, or 0.
    """

    distances: NDArray[np.float32]
    body_ids: NDArray[np.uint32]


Reading: TypeAlias = ContactReading | ImuReading | RangeImage


@dataclass(frozen=True, eq=False)
class RayHits:
    """What each ray hit first. The arrays have the shape of the rays, such as (N,), and vectors add a last axis of 3.

    Attributes:
        distances: In m. Infinity where nothing was hit.
        points: In the world frame, in m. NaN where nothing was hit.
        normals: Unit vectors in the world frame. 0 where nothing was hit.
        body_ids: The id of the body that was hit, or 0.
        names: The name of each id in `body_ids`.
        at: The state that was read.
    """

    distances: NDArray[np.float32]
    points: NDArray[np.float32]
    normals: NDArray[np.float32]
    body_ids: NDArray[np.uint32]
    names: Mapping[int, str]
    at: Moment = field(repr=False)


@dataclass(frozen=True, eq=False)
class RayHit:
    """What one ray hit first: the `body`, its `distance` in m, and the `point` and `normal` in the world frame."""

    body: str
    distance: float
    point: NDArray[np.float32]
    normal: NDArray[np.float32]
    at: Moment = field(repr=False)


@dataclass(frozen=True, eq=False)
class Gap:
    """The space between two bodies.

    Attributes:
        distance: Between their surfaces, in m. Negative if they overlap.
        point: The nearest point of the first, in the world frame.
        other_point: The nearest point of the second.
        at: The state that was read.
    """

    distance: float
    point: NDArray[np.float64]
    other_point: NDArray[np.float64]
    at: Moment = field(repr=False)


def read_moment(at: query_pb2.Moment) -> Moment:
    """Reads which state a reply is of."""
    return Moment(at.epoch, at.tick, at.revision, at.time)


def read_contact(it: sensor_pb2.Contact) -> Contact:
    """Reads a contact from a reply."""
    return Contact(it.body, it.other, array(it.position), array(it.normal), it.depth, array(it.force))


def read_reading(reading: sensor_pb2.SensorReading) -> Reading:
    """Reads one sensor's part of a reply."""
    match reading.WhichOneof("kind"):
        case "contact":
            return ContactReading(array(reading.contact.force), tuple(map(read_contact, reading.contact.contacts)))
        case "imu":
            imu = reading.imu
            return ImuReading(array(imu.rotation), array(imu.angular_velocity), array(imu.acceleration))
        case "ranges":
            width = max(reading.ranges.distances.width, 1)
            distances = columns.read(reading.ranges, "distances", columns.FLOAT32, width).reshape(-1, width)
            body_ids = columns.read(reading.ranges, "bodies", columns.UINT32, width, len(distances))
            return RangeImage(distances, body_ids.reshape(-1, width))
        case _:
            raise ProtocolError(f"the sensor {reading.name!r} is of a kind that this client does not know")


def read_hits(reply: query_pb2.CastRaysResponse, origins: NDArray[np.float32], rays: NDArray[np.float32]) -> RayHits:
    """Reads the reply to a cast along `rays`."""
    shape, count = rays.shape[:-1], rays.size // 3
    distances = columns.read(reply, "distances", columns.FLOAT32, 1, count).reshape(shape)
    lengths = np.linalg.norm(rays.astype(np.float64), axis=-1)
    scales = np.where(np.isfinite(distances), distances, np.nan) / lengths
    return RayHits(
        distances=distances,
        points=(origins + rays * scales[..., np.newaxis]).astype(np.float32),
        normals=columns.read(reply, "normals", columns.FLOAT32, 3, count).reshape(rays.shape),
        body_ids=columns.read(reply, "bodies", columns.UINT32, 1, count).reshape(shape),
        names=dict(reply.names),
        at=read_moment(reply.at),
    )
