"""What a world holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tickd._core import geometry
from tickd._core.body_description import BodyDescription, read_body
from tickd._core.geometry import Color, Quaternion, Vector
from tickd._core.joint_description import ActuatorDescription, JointDescription, read_actuator, read_joint
from tickd._core.named import ByName
from tickd._core.status import Timing, read_timing
from tickd.v1 import scene_pb2, sensor_pb2


@dataclass(frozen=True)
class SensorDescription:
    """A sensor. It looks along its +X, with +Z up.

    Attributes:
        name: Unique among its world's sensors.
        kind: "contact", "imu", "ray", "lidar" or "camera".
        body: What carries it: a body's name, or "world".
        position: In the body's frame, in m.
        rotation: In the body's frame: x, y, z, w.
        settings: Those of its kind, by the scene file's keys, such as "max_range".
    """

    name: str
    kind: str
    body: str
    position: Vector
    rotation: Quaternion
    settings: Mapping[str, float]


@dataclass(frozen=True)
class ModelDescription:
    """A group of bodies that came from one file, with the names of its `bodies` and of the `joints` that hold them."""

    name: str
    self_collision: bool
    bodies: tuple[str, ...] = field(repr=False)
    joints: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True, repr=False)
class Description:
    """What a world holds now. Each mapping is by name, in the order in which the things were made.

    Attributes:
        timing: The world's rates.
        gravity: In m/s^2.
        sleeping: Whether bodies at rest may sleep.
        planar: Whether bodies keep to planes of constant Y.
        bounds: The lowest and the highest corner at which free bodies stop, or None.
        background: RGBA from 0 to 255, an image's id for `World.asset`, or None if the scene gives none.
        bodies: Links and massless frames included.
        joints: Of every kind, with their present gains and limits.
        actuators: What `World.set_controls` drives.
        sensors: What `World.read_sensors` reads.
        models: The robots.
        warnings: The load report: what was repaired or ignored in the scene.
    """

    timing: Timing
    gravity: Vector
    sleeping: bool
    planar: bool
    bounds: tuple[Vector, Vector] | None
    background: Color | str | None
    bodies: Mapping[str, BodyDescription]
    joints: Mapping[str, JointDescription]
    actuators: Mapping[str, ActuatorDescription]
    sensors: Mapping[str, SensorDescription]
    models: Mapping[str, ModelDescription]
    warnings: tuple[str, ...]

    def __repr__(self) -> str:
        counts = f"{len(self.bodies)} bodies, {len(self.joints)} joints"
        return f"<Description: {counts}, gravity {self.gravity}, {len(self.warnings)} warnings>"


def read_description(message: scene_pb2.Description) -> Description:
    """Reads a description from a reply."""
    bodies = ByName("body", ((entry.body.name, read_body(entry.id, entry.body)) for entry in message.bodies))
    joints = ByName("joint", ((joint.name, read_joint(joint)) for joint in message.joints))
    background, bounds = message.background, message.bounds
    return Description(
        timing=read_timing(message.timing),
        gravity=geometry.vector(message.gravity),
        sleeping=message.sleeping,
        planar=message.planar,
        bounds=(geometry.vector(bounds.min), geometry.vector(bounds.max)) if message.HasField("bounds") else None,
        background=geometry.color(background.color) if background.HasField("color") else background.image or None,
        bodies=bodies,
        joints=joints,
        actuators=ByName("actuator", ((actuator.name, read_actuator(actuator)) for actuator in message.actuators)),
        sensors=ByName("sensor", ((sensor.name, _sensor(sensor)) for sensor in message.sensors)),
        models=_models(message, bodies, joints),
        warnings=tuple(message.warnings),
    )


def _sensor(sensor: sensor_pb2.Sensor) -> SensorDescription:
    kind = sensor.WhichOneof("kind")
    settings = getattr(sensor, kind) if kind else sensor_pb2.ContactSensor()
    return SensorDescription(
        name=sensor.name,
        kind=kind or "unknown",
        body=sensor.body or "world",
        position=geometry.vector(sensor.position),
        rotation=geometry.quaternion(sensor.rotation),
        settings={key: getattr(settings, key) for key in settings.DESCRIPTOR.fields_by_name},
    )


def _models(
    message: scene_pb2.Description, bodies: Mapping[str, BodyDescription], joints: Mapping[str, JointDescription]
) -> ByName[ModelDescription]:
    links: dict[str | None, list[str]] = {}
    for body in bodies.values():
        links.setdefault(body.model, []).append(body.name)
    holders: dict[str | None, list[str]] = {}
    for joint in joints.values():
        holders.setdefault(bodies[joint.child].model, []).append(joint.name)
    models = (
        ModelDescription(it.name, it.self_collision, tuple(links.get(it.name, ())), tuple(holders.get(it.name, ())))
        for it in message.models
    )
    return ByName("model", ((model.name, model) for model in models))
