"""What a world holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from tickd import enums
from tickd.state import no_such_body
from tickd.status import Timing, read_timing
from tickd.v1 import geometry_pb2, scene_pb2


@dataclass(frozen=True)
class BodyDescription:
    """A body as it entered the world, with every default filled in. `State` has its pose and velocity now.

    The fields are the scene file's keys. `shape` is as a file writes it, such as "plane" or {"sphere": 0.1};
    `rotation` is x, y, z, w; `color` is RGBA from 0 to 255, or None if the viewer picks one.
    """

    id: int
    name: str
    kind: str
    shape: Any
    position: tuple[float, float, float]
    rotation: tuple[float, float, float, float]
    velocity: tuple[float, float, float]
    angular_velocity: tuple[float, float, float]
    mass: float
    friction: float
    restitution: float
    color: tuple[int, int, int, int] | None


@dataclass(frozen=True, repr=False)
class Description:
    """What a world holds now.

    Attributes:
        timing: The world's rates.
        gravity: In m/s^2.
        sleeping: Whether bodies at rest may sleep.
        background: RGBA from 0 to 255, or None if the scene gives none.
        bodies: By name, in the order in which they were made.
        warnings: The load report: what was repaired or ignored in the scene.
    """

    timing: Timing
    gravity: tuple[float, float, float]
    sleeping: bool
    background: tuple[int, int, int, int] | None
    bodies: Mapping[str, BodyDescription]
    warnings: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Description: {len(self.bodies)} bodies, gravity {self.gravity}, {len(self.warnings)} warnings>"


class _BodiesByName(dict[str, BodyDescription]):
    def __missing__(self, name: str) -> NoReturn:
        raise no_such_body(name, self)


def read_description(message: scene_pb2.Description) -> Description:
    """Reads a description from a reply."""
    return Description(
        timing=read_timing(message.timing),
        gravity=_vector(message.gravity),
        sleeping=message.sleeping,
        background=_color(message.background.color) if message.background.HasField("color") else None,
        bodies=_BodiesByName((entry.body.name, _body(entry.id, entry.body)) for entry in message.bodies),
        warnings=tuple(message.warnings),
    )


def _body(body_id: int, body: scene_pb2.Body) -> BodyDescription:
    return BodyDescription(
        id=body_id,
        name=body.name,
        kind=enums.word_of(body, "kind"),
        shape=_shape(body.shape),
        position=_vector(body.position),
        rotation=(body.rotation.x, body.rotation.y, body.rotation.z, body.rotation.w),
        velocity=_vector(body.velocity),
        angular_velocity=_vector(body.angular_velocity),
        mass=body.mass,
        friction=body.friction,
        restitution=body.restitution,
        color=_color(body.color) if body.HasField("color") else None,
    )


def _shape(shape: geometry_pb2.Shape) -> object:
    match kind := shape.WhichOneof("kind"):
        case "box":
            return {kind: list(_vector(shape.box))}
        case "sphere":
            return {kind: shape.sphere}
        case "capsule" | "cylinder":
            size = getattr(shape, kind)
            return {kind: {"radius": size.radius, "length": size.length}}
        case _:
            return kind or "unknown"


def _vector(vector: geometry_pb2.Vec3) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z


def _color(color: geometry_pb2.Color) -> tuple[int, int, int, int]:
    return color.red, color.green, color.blue, color.alpha if color.HasField("alpha") else 255
