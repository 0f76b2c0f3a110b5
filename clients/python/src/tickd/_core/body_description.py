"""A body as it entered the world. The fields are the scene file's keys, and rotations are x, y, z, w."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from tickd._core import enums, geometry
from tickd._core.geometry import Color, Quaternion, Vector
from tickd.v1 import body_pb2


@dataclass(frozen=True)
class Collider:
    """A shape that touches things, in its body's frame.

    `shape` is as a file writes it, such as {"sphere": 0.1}. `groups` and `collides_with` hold the numbers of groups.
    """

    shape: Any
    position: Vector
    rotation: Quaternion
    friction: float
    restitution: float
    trigger: bool
    groups: tuple[int, ...]
    collides_with: tuple[int, ...]


@dataclass(frozen=True)
class Visual:
    """A shape that is drawn, in its body's frame. `color` is RGBA from 0 to 255, `texture` an id for `World.asset`."""

    shape: Any
    position: Vector
    rotation: Quaternion
    color: Color | None
    texture: str | None


@dataclass(frozen=True)
class BodyDescription:
    """A body as it entered the world, with every default filled in. `State` has its pose and velocity now.

    The fields are the scene file's keys. A link's pose is that with every joint at its reference position. `inertia` is
    the 3 x 3 tensor about the centre of mass, along the body's axes. `color` is RGBA from 0 to 255, or None if the
    viewer picks one. `model` is None unless it is a link of one.
    """

    id: int
    name: str
    kind: str
    model: str | None
    position: Vector
    rotation: Quaternion
    velocity: Vector = field(repr=False)
    angular_velocity: Vector = field(repr=False)
    mass: float
    center_of_mass: Vector = field(repr=False)
    inertia: tuple[Vector, Vector, Vector] = field(repr=False)
    friction: float = field(repr=False)
    restitution: float = field(repr=False)
    linear_damping: float = field(repr=False)
    angular_damping: float = field(repr=False)
    gravity_scale: float = field(repr=False)
    ccd: bool = field(repr=False)
    lock_rotation: bool = field(repr=False)
    ignore: tuple[str, ...] = field(repr=False)
    color: Color | None = field(repr=False)
    colliders: tuple[Collider, ...] = field(repr=False)
    visuals: tuple[Visual, ...] = field(repr=False)

    @property
    def shape(self) -> Any:
        """The shape of its first collider, or None if it has none."""
        return self.colliders[0].shape if self.colliders else None


def read_body(body_id: int, body: body_pb2.Body) -> BodyDescription:
    """Reads a body from a description."""
    tensor = body.inertia
    return BodyDescription(
        id=body_id,
        name=body.name,
        kind=enums.word_of(body, "kind"),
        model=body.model or None,
        position=geometry.vector(body.position),
        rotation=geometry.quaternion(body.rotation),
        velocity=geometry.vector(body.velocity),
        angular_velocity=geometry.vector(body.angular_velocity),
        mass=body.mass,
        center_of_mass=geometry.vector(body.center_of_mass),
        inertia=(
            (tensor.xx, tensor.xy, tensor.xz),
            (tensor.xy, tensor.yy, tensor.yz),
            (tensor.xz, tensor.yz, tensor.zz),
        ),
        friction=body.friction,
        restitution=body.restitution,
        linear_damping=body.linear_damping,
        angular_damping=body.angular_damping,
        gravity_scale=body.gravity_scale,
        ccd=body.ccd,
        lock_rotation=body.lock_rotation,
        ignore=tuple(body.ignore),
        color=_color(body),
        colliders=tuple(map(_collider, body.colliders)),
        visuals=tuple(map(_visual, body.visuals)),
    )


def _collider(collider: body_pb2.Collider) -> Collider:
    return Collider(
        *_placed_shape(collider),
        friction=collider.friction,
        restitution=collider.restitution,
        trigger=collider.trigger,
        groups=_groups(collider.groups),
        collides_with=_groups(collider.collides_with),
    )


@lru_cache
def _groups(mask: int) -> tuple[int, ...]:
    return tuple(group for group in range(mask.bit_length()) if mask >> group & 1)


def _visual(visual: body_pb2.Visual) -> Visual:
    return Visual(*_placed_shape(visual), color=_color(visual), texture=visual.texture or None)


def _placed_shape(part: body_pb2.Collider | body_pb2.Visual) -> tuple[Any, Vector, Quaternion]:
    return geometry.read_shape(part.shape), geometry.vector(part.position), geometry.quaternion(part.rotation)


def _color(owner: body_pb2.Body | body_pb2.Visual) -> Color | None:
    return geometry.color(owner.color) if owner.HasField("color") else None
