"""Picks a world's numbers by name, to lay them out as one flat array.

    arm = tickd.joints("arm/joint*")
    io = world.bind(act=[arm.target_position], observe=[arm.position, tickd.bodies("tool").position])

In a pattern, * matches any text and ? any one character. Each pattern brings its matches in the scene file's order. One
that matches nothing is an error when it is used.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, TypeAlias, overload

from tickd._core import arguments
from tickd._core.errors import invalid
from tickd.v1 import values_pb2


@dataclass(frozen=True)
class Selector:
    """One quantity of some things, such as `tickd.joints("elbow").position`."""

    quantity: values_pb2.Quantity.ValueType
    patterns: tuple[str, ...]
    _spelling: str

    def __repr__(self) -> str:
        return self._spelling


GRAVITY = Selector(values_pb2.QUANTITY_GRAVITY, (), "tickd.GRAVITY")
"""x, y, z, in m/s^2."""

STATE = Selector(values_pb2.QUANTITY_STATE, (), "tickd.STATE")
"""Each free base's pose and velocities, then all joints' positions, and then their velocities."""


class _Selection:
    _FUNCTION: ClassVar[str]

    def __init__(self, patterns: Iterable[str | Iterable[str]]) -> None:
        self.patterns = tuple(name for given in patterns for name in _patterns(given)) or ("*",)

    def __repr__(self) -> str:
        return f"tickd.{self._FUNCTION}({', '.join(map(repr, self.patterns))})"


class _Quantity:
    """An attribute of a selection that gives a `Selector`."""

    def __init__(self, quantity: values_pb2.Quantity.ValueType) -> None:
        self._quantity = quantity

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, selection: None, owner: type) -> _Quantity: ...
    @overload
    def __get__(self, selection: _Selection, owner: type) -> Selector: ...
    def __get__(self, selection: _Selection | None, owner: type) -> _Quantity | Selector:
        if selection is None:
            return self
        return Selector(self._quantity, selection.patterns, f"{selection!r}.{self._name}")


class JointSelection(_Selection):
    """Revolute and prismatic joints. Each attribute picks one number of each, to read or to set.

    Attributes:
        position: In rad or m. Setting it teleports.
        velocity: Per second.
        effort: In N m or N. It sets the feed-forward effort, and reads as what the drive and actuators gave.
        target_position: With no target it reads as the position.
        target_velocity: With no target it reads as 0.
        kp: The drive's stiffness.
        kd: The drive's damping.
        damping: The joint's own viscous damping.
        friction: Its dry friction.
        armature: Its rotor's inertia.
    """

    _FUNCTION = "joints"
    position = _Quantity(values_pb2.QUANTITY_JOINT_POSITION)
    velocity = _Quantity(values_pb2.QUANTITY_JOINT_VELOCITY)
    effort = _Quantity(values_pb2.QUANTITY_JOINT_EFFORT)
    target_position = _Quantity(values_pb2.QUANTITY_JOINT_TARGET_POSITION)
    target_velocity = _Quantity(values_pb2.QUANTITY_JOINT_TARGET_VELOCITY)
    kp = _Quantity(values_pb2.QUANTITY_JOINT_KP)
    kd = _Quantity(values_pb2.QUANTITY_JOINT_KD)
    damping = _Quantity(values_pb2.QUANTITY_JOINT_DAMPING)
    friction = _Quantity(values_pb2.QUANTITY_JOINT_FRICTION)
    armature = _Quantity(values_pb2.QUANTITY_JOINT_ARMATURE)


class BodySelection(_Selection):
    """Bodies. Each attribute picks x, y, z of each, to read or to set, unless it says otherwise.

    Attributes:
        position: Of its frame, in m.
        rotation: x, y, z, w.
        velocity: Of its centre of mass, in the world frame.
        angular_velocity: In the world frame.
        local_velocity: Along its own axes. Read only.
        local_angular_velocity: Along its own axes. Read only.
        contact_force: The sum of those on it in the last physics step, in the world frame. Read only.
        force: On its centre of mass, in the world frame, for one step. It cannot be read.
        torque: Likewise.
        mass: One number, in kg.
        center_of_mass: In its frame.
        inertia: xx, yy, zz, xy, xz, yz.
        friction: One number, for all of its colliders.
    """

    _FUNCTION = "bodies"
    position = _Quantity(values_pb2.QUANTITY_BODY_POSITION)
    rotation = _Quantity(values_pb2.QUANTITY_BODY_ROTATION)
    velocity = _Quantity(values_pb2.QUANTITY_BODY_VELOCITY)
    angular_velocity = _Quantity(values_pb2.QUANTITY_BODY_ANGULAR_VELOCITY)
    local_velocity = _Quantity(values_pb2.QUANTITY_BODY_LOCAL_VELOCITY)
    local_angular_velocity = _Quantity(values_pb2.QUANTITY_BODY_LOCAL_ANGULAR_VELOCITY)
    contact_force = _Quantity(values_pb2.QUANTITY_BODY_CONTACT_FORCE)
    force = _Quantity(values_pb2.QUANTITY_BODY_FORCE)
    torque = _Quantity(values_pb2.QUANTITY_BODY_TORQUE)
    mass = _Quantity(values_pb2.QUANTITY_BODY_MASS)
    center_of_mass = _Quantity(values_pb2.QUANTITY_BODY_CENTER_OF_MASS)
    inertia = _Quantity(values_pb2.QUANTITY_BODY_INERTIA)
    friction = _Quantity(values_pb2.QUANTITY_BODY_FRICTION)


class SensorSelection(_Selection):
    """Sensors. The selection itself stands for its `reading`.

    Attributes:
        reading: A contact sensor's force (3); an IMU's rotation (4), angular velocity (3) and acceleration (3); the
            distance along each ray of the others, which is their range for a miss. Read only.
    """

    _FUNCTION = "sensors"
    reading = _Quantity(values_pb2.QUANTITY_SENSOR_READING)


class ActuatorSelection(_Selection):
    """Actuators, such as an MJCF file's. The selection itself stands for its `control`.

    Attributes:
        control: One number, in the actuator's own unit.
    """

    _FUNCTION = "actuators"
    control = _Quantity(values_pb2.QUANTITY_ACTUATOR_CONTROL)


_Pick: TypeAlias = Selector | SensorSelection | ActuatorSelection
Selectors: TypeAlias = _Pick | Iterable[_Pick]
"""One selector, or several in the order in which their numbers are laid out."""


def joints(*patterns: str | Iterable[str]) -> JointSelection:
    """Selects the movable joints that match names or patterns. By default, all."""
    return JointSelection(patterns)


def bodies(*patterns: str | Iterable[str]) -> BodySelection:
    """Selects the bodies that match names or patterns. By default, all."""
    return BodySelection(patterns)


def sensors(*patterns: str | Iterable[str]) -> SensorSelection:
    """Selects the sensors that match names or patterns. By default, all."""
    return SensorSelection(patterns)


def actuators(*patterns: str | Iterable[str]) -> ActuatorSelection:
    """Selects the actuators that match names or patterns. By default, all."""
    return ActuatorSelection(patterns)


def write_selectors(field: str, given: object) -> list[values_pb2.Selector]:
    """Checks one selector or several."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [_write(field, given)]
    return [_write(f"{field}[{index}]", pick) for index, pick in enumerate(given)]


def _write(field: str, pick: object) -> values_pb2.Selector:
    if isinstance(pick, SensorSelection):
        pick = pick.reading
    elif isinstance(pick, ActuatorSelection):
        pick = pick.control
    if not isinstance(pick, Selector):
        raise invalid(field, pick, "must pick a quantity, as tickd.joints(...).position does")
    return values_pb2.Selector(quantity=pick.quantity, patterns=pick.patterns)


def _patterns(given: object) -> list[str]:
    if names := arguments.names("patterns", given):
        return names
    # To the server no pattern means all, which an empty list of names must not.
    raise invalid("patterns", given, "must name at least one")
