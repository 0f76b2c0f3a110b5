"""Changes to a world, as values to send together: all of them apply, or none.

    world.step(commands=[tickd.commands.apply_force("ball", [0, 0, 20]), tickd.commands.remove("lid")])

Each function takes the arguments of the `World` method of the same name.
"""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tickd._core import arguments
from tickd._core.errors import invalid
from tickd._core.scene import Scene, scene_source
from tickd._core.selectors import Selectors, write_selectors
from tickd._core.values import flat_bytes, write_numbers
from tickd.v1 import body_pb2, command_pb2
from tickd.v1.command_pb2 import Command

__all__ = [
    "Command",
    "add_joint",
    "add_sensor",
    "apply_force",
    "apply_impulse",
    "drag",
    "move_body",
    "release",
    "release_actuators",
    "remove",
    "remove_joint",
    "remove_model",
    "remove_sensor",
    "reset",
    "schedule",
    "set_body",
    "set_body_parameters",
    "set_controls",
    "set_gains",
    "set_gravity",
    "set_joint_parameters",
    "set_joint_state",
    "set_targets",
    "set_values",
    "spawn",
    "spawn_model",
    "spawn_scene",
]

BodyRef: TypeAlias = str | int | np.integer[Any]
"""A body's name or id."""

Rotation: TypeAlias = ArrayLike | Mapping[str, ArrayLike]
"""A quaternion (x, y, z, w), or a dict with one key: "quaternion", "rpy" or "rpy_deg"."""

ByJoint: TypeAlias = Mapping[str, float]
"""A number for each of some joints, by name."""


def spawn(**keys: Any) -> Command:
    """Adds a body, or given a `file` a model: see `World.spawn`."""
    return spawn_model(**keys) if "file" in keys else spawn_scene({"bodies": [keys]})


def spawn_model(file: str | os.PathLike[str], *, allow_missing_meshes: bool = False, **keys: Any) -> Command:
    """Adds a robot: see `World.spawn_model`. Give any `package_path` to `World.apply`."""
    return spawn_scene({"models": [{"file": file, **keys}]}, allow_missing_meshes=allow_missing_meshes)


def spawn_scene(
    scene: Scene, *, fixed_base: bool = False, keyframe: str | int | None = None, allow_missing_meshes: bool = False
) -> Command:
    """Adds all that a scene holds: see `World.spawn_scene`. Give any `package_path` to `World.apply`."""
    source = scene_source(scene, fixed_base=fixed_base, keyframe=keyframe, allow_missing_meshes=allow_missing_meshes)
    return Command(spawn=command_pb2.Spawn(source=source))


def add_joint(**keys: Any) -> Command:
    """Joins two bodies: see `World.add_joint`."""
    return spawn_scene({"joints": [keys]})


def add_sensor(**keys: Any) -> Command:
    """Puts a sensor on a body: see `World.add_sensor`."""
    return spawn_scene({"sensors": [keys]})


def remove_joint(joint: str) -> Command:
    """Removes a joint: see `World.remove_joint`."""
    return Command(remove_joint=command_pb2.RemoveJoint(joint=arguments.text("joint", joint)))


def remove_sensor(sensor: str) -> Command:
    """Removes a sensor: see `World.remove_sensor`."""
    return Command(remove_sensor=command_pb2.RemoveSensor(sensor=arguments.text("sensor", sensor)))


def remove_model(model: str) -> Command:
    """Removes a robot: see `World.remove_model`."""
    return Command(remove_model=command_pb2.RemoveModel(model=arguments.text("model", model)))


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
        position=arguments.optional_vector("position", position),
        rotation=arguments.optional_rotation("rotation", rotation),
        velocity=arguments.optional_vector("velocity", velocity),
        angular_velocity=arguments.optional_vector("angular_velocity", angular_velocity),
    )
    return Command(set_body=change)


def move_body(
    body: BodyRef,
    position: ArrayLike | None = None,
    rotation: Rotation | None = None,
    *,
    duration: float | None = None,
) -> Command:
    """Moves a kinematic body to a pose: see `World.move_body`."""
    move = command_pb2.MoveBody(
        body=_body(body),
        duration=arguments.optional_number("duration", duration),
        position=arguments.optional_vector("position", position),
        rotation=arguments.optional_rotation("rotation", rotation),
    )
    return Command(move_body=move)


def set_targets(
    *,
    position: ByJoint | None = None,
    velocity: ByJoint | None = None,
    effort: ByJoint | None = None,
    replace: bool = False,
    expiry: float | None = None,
) -> Command:
    """Drives joints: see `World.set_targets`."""
    drop_old = arguments.flag("replace", replace)
    entries = _entries(position=position, velocity=velocity, effort=effort)
    targets = [command_pb2.JointTarget(**entry, release=drop_old) for entry in entries]
    return Command(
        set_targets=command_pb2.SetTargets(joints=targets, expiry=arguments.optional_number("expiry", expiry))
    )


def release(joints: str | Iterable[str]) -> Command:
    """Lets joints go limp: see `World.release`."""
    targets = [command_pb2.JointTarget(joint=joint, release=True) for joint in arguments.names("joints", joints)]
    return Command(set_targets=command_pb2.SetTargets(joints=targets))


def release_actuators(actuators: str | Iterable[str]) -> Command:
    """Switches actuators off: see `World.release_actuators`."""
    names = arguments.names("actuators", actuators)
    entries = [command_pb2.ActuatorControl(actuator=name, release=True) for name in names]
    return Command(set_targets=command_pb2.SetTargets(actuators=entries))


def set_controls(controls: Mapping[str, float], *, expiry: float | None = None) -> Command:
    """Drives actuators: see `World.set_controls`."""
    checked = arguments.by_name("controls", controls).items()
    entries = [command_pb2.ActuatorControl(actuator=actuator, control=control) for actuator, control in checked]
    return Command(
        set_targets=command_pb2.SetTargets(actuators=entries, expiry=arguments.optional_number("expiry", expiry))
    )


def set_gains(
    *,
    kp: ByJoint | None = None,
    kd: ByJoint | None = None,
    ki: ByJoint | None = None,
    max_effort: ByJoint | None = None,
    max_velocity: ByJoint | None = None,
) -> Command:
    """Tunes joints' drives: see `World.set_gains`."""
    entries = _entries(kp=kp, kd=kd, ki=ki, max_effort=max_effort, max_velocity=max_velocity)
    return Command(set_gains=command_pb2.SetGains(joints=[command_pb2.JointGains(**entry) for entry in entries]))


def set_joint_state(*, position: ByJoint | None = None, velocity: ByJoint | None = None) -> Command:
    """Teleports joints: see `World.set_joint_state`."""
    values = [command_pb2.JointValues(**entry) for entry in _entries(position=position, velocity=velocity)]
    return Command(set_joint_state=command_pb2.SetJointState(joints=values))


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
        force=arguments.optional_vector("force", force),
        torque=arguments.optional_vector("torque", torque),
        point=arguments.optional_vector("point", point),
        duration=arguments.optional_number("duration", duration),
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
        impulse=arguments.optional_vector("impulse", impulse),
        angular_impulse=arguments.optional_vector("angular_impulse", angular_impulse),
        point=arguments.optional_vector("point", point),
    )
    return Command(apply_impulse=strike)


def drag(
    body: BodyRef, target: ArrayLike | None, *, local_point: ArrayLike | None = None, duration: float | None = None
) -> Command:
    """Pulls a body with a spring: see `World.drag`."""
    pull = command_pb2.Drag(
        body=_body(body),
        target=arguments.optional_vector("target", target),
        local_point=arguments.optional_vector("local_point", local_point),
        duration=arguments.optional_number("duration", duration),
    )
    return Command(drag=pull)


def set_gravity(gravity: ArrayLike) -> Command:
    """Changes gravity: see `World.set_gravity`."""
    return Command(set_gravity=command_pb2.SetGravity(gravity=arguments.vector("gravity", gravity)))


def set_body_parameters(
    body: BodyRef,
    *,
    mass: float | None = None,
    center_of_mass: ArrayLike | None = None,
    inertia: ArrayLike | None = None,
    friction: float | None = None,
    restitution: float | None = None,
) -> Command:
    """Changes what a body is made of: see `World.set_body_parameters`."""
    change = command_pb2.BodyParameters(
        body=_body(body),
        mass=arguments.optional_number("mass", mass),
        center_of_mass=arguments.optional_vector("center_of_mass", center_of_mass),
        inertia=None if inertia is None else _inertia(inertia),
        friction=arguments.optional_number("friction", friction),
        restitution=arguments.optional_number("restitution", restitution),
    )
    return Command(set_parameters=command_pb2.SetParameters(bodies=[change]))


def set_joint_parameters(
    *, damping: ByJoint | None = None, friction: ByJoint | None = None, armature: ByJoint | None = None
) -> Command:
    """Changes what joints are made of: see `World.set_joint_parameters`."""
    entries = _entries(damping=damping, friction=friction, armature=armature)
    changes = [command_pb2.JointParameters(**entry) for entry in entries]
    return Command(set_parameters=command_pb2.SetParameters(joints=changes))


def set_values(selectors: Selectors, values: ArrayLike) -> Command:
    """Sets numbers from a flat array: see `World.set_values`."""
    numbers = write_numbers(flat_bytes("values", values))
    return Command(set_values=command_pb2.SetValues(selectors=write_selectors("selectors", selectors), values=numbers))


def schedule(tick: int, commands: Iterable[Command]) -> Command:
    """Keeps commands for a later tick: see `World.schedule`."""
    return Command(
        schedule=command_pb2.Schedule(tick=arguments.count("tick", tick), commands=arguments.commands(commands))
    )


def reset() -> Command:
    """Starts the scene again: see `World.reset`."""
    return Command(reset=command_pb2.Reset())


def _inertia(given: object) -> body_pb2.Inertia:
    problem = "must be xx, yy, zz, or those and xy, xz, yz, or a symmetric 3 x 3 matrix"
    numbers = arguments.array("inertia", given, problem)
    if numbers.shape == (3, 3) and np.allclose(numbers, numbers.T, atol=1e-12):
        numbers = numbers[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
    if numbers.shape not in ((3,), (6,)):
        raise invalid("inertia", given, problem)
    return body_pb2.Inertia(**dict(zip(("xx", "yy", "zz", "xy", "xz", "yz"), map(float, numbers), strict=False)))


def _body(body: object) -> command_pb2.BodyRef:
    if isinstance(body, str):
        return command_pb2.BodyRef(name=arguments.text("body", body))
    if isinstance(body, int | np.integer):
        return command_pb2.BodyRef(id=arguments.count("body", body, bits=32))
    raise invalid("body", body, "must be a body's name or id")


def _entries(**fields: ByJoint | None) -> list[dict[str, Any]]:
    """Turns a mapping by joint for each field into the fields of a message for each joint."""
    entries: dict[str, dict[str, Any]] = {}
    for field, by_joint in fields.items():
        for joint, number in arguments.by_name(field, by_joint).items():
            entries.setdefault(joint, {"joint": joint})[field] = number
    return list(entries.values())
