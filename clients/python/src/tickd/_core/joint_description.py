"""Joints and actuators as a world holds them. The fields are the scene file's keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from google.protobuf.message import Message

from tickd._core import enums, geometry
from tickd._core.geometry import Vector
from tickd.v1 import joint_pb2

MOVABLE_KINDS = (joint_pb2.JOINT_KIND_REVOLUTE, joint_pb2.JOINT_KIND_PRISMATIC)


class Range(NamedTuple):
    """An interval."""

    lower: float
    upper: float


@dataclass(frozen=True)
class Mimic:
    """Ties a joint to another: position = multiplier x that joint's position + offset."""

    joint: str
    multiplier: float
    offset: float


@dataclass(frozen=True)
class JointDescription:
    """A joint, with its present gains and limits. Units are rad and N m if it turns, and m and N if it slides.

    `kind` is "fixed", "revolute", "prismatic", "spherical" or "spring". `anchor` and `axis` are in the world frame as
    the bodies stood when it was made, at the position `reference`. A limit that it lacks is None, as are `kp` and `kd`
    until a file, `World.set_gains` or the first target brings them.
    """

    name: str
    kind: str
    parent: str
    child: str
    anchor: Vector = field(repr=False)
    axis: Vector = field(repr=False)
    reference: float = field(repr=False)
    limits: Range | None
    max_effort: float | None
    max_velocity: float | None
    damping: float = field(repr=False)
    friction: float = field(repr=False)
    armature: float = field(repr=False)
    stiffness: float = field(repr=False)
    rest_position: float = field(repr=False)
    mimic: Mimic | None = field(repr=False)
    kp: float | None
    kd: float | None
    ki: float = field(repr=False)
    collide: bool = field(repr=False)
    constraint: bool = field(repr=False)

    @property
    def movable(self) -> bool:
        """Whether it has a position and takes targets: whether it is in `State.joints`."""
        return self.kind in ("revolute", "prismatic")


@dataclass(frozen=True)
class ActuatorDescription:
    """MuJoCo's actuator. `joints` gives the gear of each joint that it drives.

    Its force is gain x control + bias - stiffness x length - damping x the rate of length, where the length is the sum
    of gear x position. Each joint gets gear x force.
    """

    name: str
    joints: Mapping[str, float]
    gain: float
    bias: float
    stiffness: float
    damping: float
    control_range: Range | None
    force_range: Range | None


def read_joint(joint: joint_pb2.Joint) -> JointDescription:
    """Reads a joint from a description."""
    mimic = joint.mimic
    return JointDescription(
        name=joint.name,
        kind=enums.word_of(joint, "kind"),
        parent=joint.parent or "world",
        child=joint.child,
        anchor=geometry.vector(joint.anchor),
        axis=geometry.vector(joint.axis),
        reference=joint.reference,
        limits=_range(joint, "limits"),
        max_effort=_optional(joint, "max_effort"),
        max_velocity=_optional(joint, "max_velocity"),
        damping=joint.damping,
        friction=joint.friction,
        armature=joint.armature,
        stiffness=joint.stiffness,
        rest_position=joint.rest_position,
        mimic=Mimic(mimic.joint, _factor(mimic, "multiplier"), mimic.offset) if joint.HasField("mimic") else None,
        kp=_optional(joint.drive, "kp"),
        kd=_optional(joint.drive, "kd"),
        ki=joint.drive.ki,
        collide=joint.collide,
        constraint=joint.constraint,
    )


def read_actuator(actuator: joint_pb2.Actuator) -> ActuatorDescription:
    """Reads an actuator from a description."""
    return ActuatorDescription(
        name=actuator.name,
        joints={transmission.joint: _factor(transmission, "gear") for transmission in actuator.joints},
        gain=_factor(actuator, "gain"),
        bias=actuator.bias,
        stiffness=actuator.stiffness,
        damping=actuator.damping,
        control_range=_range(actuator, "control_range"),
        force_range=_range(actuator, "force_range"),
    )


def _optional(message: Message, name: str) -> float | None:
    return float(getattr(message, name)) if message.HasField(name) else None


def _factor(message: Message, name: str) -> float:
    return float(getattr(message, name)) if message.HasField(name) else 1.0


def _range(message: Message, name: str) -> Range | None:
    interval = getattr(message, name)
    return Range(interval.lower, interval.upper) if message.HasField(name) else None
