"""Changes to a world, as values to send together: all of them apply, or none.

    world.step(commands=[tickd.commands.apply_force("ball", [0, 0, 20]), tickd.commands.remove("lid")])

Each function takes the arguments of the `World` method of the same name.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tickd import arguments, scene
from tickd.errors import invalid
from tickd.v1 import command_pb2, geometry_pb2
from tickd.v1.command_pb2 import Command

__all__ = ["Command", "apply_force", "apply_impulse", "remove", "reset", "set_body", "set_gravity", "spawn"]

BodyRef: TypeAlias = str | int | np.integer[Any]
"""A body's name or id."""

Rotation: TypeAlias = ArrayLike | Mapping[str, ArrayLike]
"""A quaternion (x, y, z, w), or a dict with one key: "quaternion", "rpy" or "rpy_deg"."""


def spawn(**keys: Any) -> Command:
    """Adds a body: see `World.spawn`."""
    if not isinstance(keys.get("rotation"), Mapping | None):
        keys["rotation"] = {"quaternion": keys["rotation"]}
    return Command(spawn=command_pb2.Spawn(source=scene.from_keys({"bodies": [keys]})))


def remove(body: BodyRef) -> Command:
    """Removes a body: see `World.remove`."""
    return Command(remove=command_pb2.Remove(body=_body(body)))


def set_body(
    body: BodyRef,
    *,
    position: ArrayLike | None = None,
    rotation: Rotation | None = None,
    velocity: ArrayLike | None = None,
    angular_velocity: ArrayLike | None = None,
) -> Command:
    """Sets a body's pose or velocity: see `World.set_body`."""
    change = command_pb2.SetBody(
        body=_body(body),
        position=_vector("position", position),
        rotation=None if rotation is None else arguments.rotation("rotation", rotation),
        velocity=_vector("velocity", velocity),
        angular_velocity=_vector("angular_velocity", angular_velocity),
    )
    return Command(set_body=change)


def apply_force(
    body: BodyRef,
    force: ArrayLike | None = None,
    *,
    torque: ArrayLike | None = None,
    point: ArrayLike | None = None,
    duration: float | None = None,
) -> Command:
    """Pushes a body: see `World.apply_force`."""
    push = command_pb2.ApplyForce(
        body=_body(body),
        force=_vector("force", force),
        torque=_vector("torque", torque),
        point=_vector("point", point),
        duration=None if duration is None else arguments.number("duration", duration),
    )
    return Command(apply_force=push)


def apply_impulse(
    body: BodyRef,
    impulse: ArrayLike | None = None,
    *,
    angular_impulse: ArrayLike | None = None,
    point: ArrayLike | None = None,
) -> Command:
    """Strikes a body: see `World.apply_impulse`."""
    strike = command_pb2.ApplyImpulse(
        body=_body(body),
        impulse=_vector("impulse", impulse),
        angular_impulse=_vector("angular_impulse", angular_impulse),
        point=_vector("point", point),
    )
    return Command(apply_impulse=strike)


def set_gravity(gravity: ArrayLike) -> Command:
    """Changes gravity: see `World.set_gravity`."""
    return Command(set_gravity=command_pb2.SetGravity(gravity=arguments.vector("gravity", gravity)))


def reset() -> Command:
    """Starts the scene again: see `World.reset`."""
    return Command(reset=command_pb2.Reset())


def _body(body: object) -> command_pb2.BodyRef:
    if isinstance(body, str):
        return command_pb2.BodyRef(name=arguments.text("body", body))
    if isinstance(body, int | np.integer):
        return command_pb2.BodyRef(id=arguments.count("body", body, bits=32))
    raise invalid("body", body, "must be a body's name or id")


def _vector(field: str, value: object) -> geometry_pb2.Vec3 | None:
    return None if value is None else arguments.vector(field, value)
