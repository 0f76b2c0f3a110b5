"""The calls that change a world, each of which sends one command."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from tickd import commands
from tickd._core import arguments
from tickd._core.connection import Connection
from tickd._core.files.upload import PackagePath, upload
from tickd._core.handle import Handle
from tickd._core.scene import Scene
from tickd._core.status import Status, read_status
from tickd.commands import BodyRef, ByJoint, Command, Rotation, schedule
from tickd.v1 import service_pb2


class Changes(Handle):
    """The calls of `World` that change it between two ticks. Each gives the status once its effect is in the world."""

    def apply(self, commands: Iterable[Command], *, package_path: PackagePath = ()) -> Status:
        """Applies commands from `tickd.commands`: all of them, or none. `package_path` is as in `Client.load`."""
        request = service_pb2.ApplyRequest(world=self._name, commands=arguments.commands(commands))
        upload_files(self._connection, request.commands, package_path)
        return read_status(self._call(self._stub.Apply, request).status)

    def spawn(self, /, **keys: Any) -> Status:
        """Adds a body, or with `repeat` a grid of them. The keywords are a body's keys in a scene file.

        For example: `world.spawn(name="ball", shape={"sphere": 0.1}, position=[0, 0, 1])`. As in `set_body`,
        `rotation` may also be a bare quaternion. Given a `file`, this is `spawn_model`.
        """
        package_path = keys.pop("package_path", ())
        return self.apply([commands.spawn(**keys)], package_path=package_path)

    def spawn_model(
        self,
        /,
        file: str | os.PathLike[str],
        *,
        package_path: PackagePath = (),
        allow_missing_meshes: bool = False,
        **keys: Any,
    ) -> Status:
        """Adds a robot from a URDF or MJCF file, and uploads what the server lacks.

        Args:
            file: Its path.
            package_path: As in `Client.load`.
            allow_missing_meshes: As in `Client.load`.
            **keys: A model's keys in a scene file, such as `name`, `position`, `rotation`, `fixed_base` and
                `joint_positions`. Its links and joints are called NAME/..., after its `name`.
        """
        command = commands.spawn_model(file, allow_missing_meshes=allow_missing_meshes, **keys)
        return self.apply([command], package_path=package_path)

    def spawn_scene(
        self,
        scene: Scene,
        *,
        fixed_base: bool = False,
        keyframe: str | int | None = None,
        package_path: PackagePath = (),
        allow_missing_meshes: bool = False,
    ) -> Status:
        """Adds a scene's bodies, joints, actuators, sensors and models, which may name bodies that the world has.

        The arguments are those of `Client.load`. A robot file comes without a floor, and its names have no prefix.
        """
        command = commands.spawn_scene(
            scene, fixed_base=fixed_base, keyframe=keyframe, allow_missing_meshes=allow_missing_meshes
        )
        return self.apply([command], package_path=package_path)

    def add_joint(self, /, **keys: Any) -> Status:
        """Joins two bodies as they stand now. The keywords are a joint's keys in a scene file.

        For a grasp: `world.add_joint(name="grasp", kind="fixed", parent="arm/hand", child="cube")`.
        """
        return self.apply([commands.add_joint(**keys)])

    def add_sensor(self, /, **keys: Any) -> Status:
        """Puts a sensor on a body. The keywords are a sensor's keys in a scene file.

        For example: `world.add_sensor(name="eye", body="arm/hand", camera={"width": 64, "height": 48})`.
        """
        return self.apply([commands.add_sensor(**keys)])

    def remove_joint(self, joint: str) -> Status:
        """Removes a joint, with its actuators. What it held goes on with the velocity that it had."""
        return self.apply([commands.remove_joint(joint)])

    def remove_sensor(self, sensor: str) -> Status:
        """Removes a sensor."""
        return self.apply([commands.remove_sensor(sensor)])

    def remove_model(self, model: str) -> Status:
        """Removes all of a model's bodies, with their joints and sensors."""
        return self.apply([commands.remove_model(model)])

    def remove(self, body: BodyRef) -> Status:
        """Removes a body with its joints and sensors, and wakes whatever rested on it."""
        return self.apply([commands.remove(body)])

    def set_body(
        self,
        body: BodyRef,
        *,
        position: ArrayLike | None = None,
        rotation: Rotation | None = None,
        velocity: ArrayLike | None = None,
        angular_velocity: ArrayLike | None = None,
    ) -> Status:
        """Sets the parts of a body's state that are given, and wakes it. A new pose is a teleport.

        The base of a robot takes its links along. A link that hangs from a moving joint is refused.

        Args:
            body: Its name or id.
            position: In m.
            rotation: A quaternion (x, y, z, w), or as in a scene file: `{"rpy_deg": [0, 0, 90]}`.
            velocity: Of the centre of mass, in m/s.
            angular_velocity: In rad/s.
        """
        change = commands.set_body(
            body, position=position, rotation=rotation, velocity=velocity, angular_velocity=angular_velocity
        )
        return self.apply([change])

    def move_body(
        self,
        body: BodyRef,
        position: ArrayLike | None = None,
        rotation: Rotation | None = None,
        *,
        duration: float | None = None,
    ) -> Status:
        """Sends a kinematic body to a pose at a steady speed, to stop there. It pushes and carries what it touches.

        Args:
            body: Its name or id.
            position: In m. By default, where it is.
            rotation: By default, as it is.
            duration: In simulated seconds. By default, one tick.
        """
        return self.apply([commands.move_body(body, position, rotation, duration=duration)])

    def set_targets(
        self,
        *,
        position: ByJoint | None = None,
        velocity: ByJoint | None = None,
        effort: ByJoint | None = None,
        replace: bool = False,
        expiry: float | None = None,
    ) -> Status:
        """Drives joints, by name, until their targets are changed. A joint with no gains gets some: see `describe`.

        At every physics step, within the joint's effort and velocity limits:
        effort = kp x position error + kd x velocity error + ki x integral + feed-forward.

        Args:
            position: In rad or m.
            velocity: In rad/s or m/s.
            effort: Feed-forward, in N m or N.
            replace: First drop these joints' other targets, as when going from position control to effort.
            expiry: Simulated seconds after which these joints go limp, unless they get another target first.
        """
        change = commands.set_targets(
            position=position, velocity=velocity, effort=effort, replace=replace, expiry=expiry
        )
        return self.apply([change])

    def release(self, joints: str | Iterable[str]) -> Status:
        """Drops the targets of one joint or several, so that they go limp."""
        return self.apply([commands.release(joints)])

    def release_actuators(self, actuators: str | Iterable[str]) -> Status:
        """Switches one actuator or several off, until their next control. A control of 0 would still hold a servo."""
        return self.apply([commands.release_actuators(actuators)])

    def set_controls(self, controls: Mapping[str, float], *, expiry: float | None = None) -> Status:
        """Sets the controls of actuators, such as an MJCF file's, by name, until they are changed or expire."""
        return self.apply([commands.set_controls(controls, expiry=expiry)])

    def set_gains(
        self,
        *,
        kp: ByJoint | None = None,
        kd: ByJoint | None = None,
        ki: ByJoint | None = None,
        max_effort: ByJoint | None = None,
        max_velocity: ByJoint | None = None,
    ) -> Status:
        """Changes joints' gains and limits, by name, until the next reset. `set_targets` gives the law."""
        return self.apply([commands.set_gains(kp=kp, kd=kd, ki=ki, max_effort=max_effort, max_velocity=max_velocity)])

    def set_joint_state(self, *, position: ByJoint | None = None, velocity: ByJoint | None = None) -> Status:
        """Teleports joints, and those that mimic them. Targets stay, and a position outside the limits is clamped."""
        return self.apply([commands.set_joint_state(position=position, velocity=velocity)])

    def apply_force(
        self,
        body: BodyRef,
        force: ArrayLike | None = None,
        *,
        torque: ArrayLike | None = None,
        point: ArrayLike | None = None,
        duration: float | None = None,
    ) -> Status:
        """Pushes a dynamic body. Forces on one body add up.

        Args:
            body: Its name or id.
            force: In N.
            torque: In N m.
            point: Where the force acts, in m; it then moves with the body. By default, the centre of mass.
            duration: In simulated seconds. By default, one tick.
        """
        return self.apply([commands.apply_force(body, force, torque=torque, point=point, duration=duration)])

    def apply_impulse(
        self,
        body: BodyRef,
        impulse: ArrayLike | None = None,
        *,
        angular_impulse: ArrayLike | None = None,
        point: ArrayLike | None = None,
    ) -> Status:
        """Changes a dynamic body's momentum at once.

        Args:
            body: Its name or id.
            impulse: In N s.
            angular_impulse: In N m s.
            point: Where the impulse acts, in m. By default, the centre of mass.
        """
        return self.apply([commands.apply_impulse(body, impulse, angular_impulse=angular_impulse, point=point)])

    def drag(
        self,
        body: BodyRef,
        target: ArrayLike | None,
        *,
        local_point: ArrayLike | None = None,
        duration: float | None = None,
    ) -> Status:
        """Pulls a dynamic body with a damped spring that suits its mass, as the viewer's mouse does.

        Args:
            body: Its name or id. This replaces any earlier drag of it.
            target: Where to pull it, in m. None lets it go.
            local_point: Where it is held, in the body's own frame, in m. By default, the centre of mass.
            duration: Simulated seconds after which it lets go by itself. By default 1.
        """
        return self.apply([commands.drag(body, target, local_point=local_point, duration=duration)])

    def set_gravity(self, gravity: ArrayLike) -> Status:
        """Changes gravity, in m/s^2, until the next reset. It wakes every body."""
        return self.apply([commands.set_gravity(gravity)])

    def set_body_parameters(
        self,
        body: BodyRef,
        *,
        mass: float | None = None,
        center_of_mass: ArrayLike | None = None,
        inertia: ArrayLike | None = None,
        friction: float | None = None,
        restitution: float | None = None,
    ) -> Status:
        """Changes what a body is made of, until the next reset. It keeps its pose and velocity.

        Args:
            body: Its name or id.
            mass: In kg. Unless `inertia` is given too, that is scaled with it.
            center_of_mass: In the body's frame, in m.
            inertia: In kg m^2: xx, yy, zz, or those and xy, xz, yz, or a 3 x 3 matrix.
            friction: Of all of its colliders.
            restitution: Of all of its colliders.
        """
        change = commands.set_body_parameters(
            body, mass=mass, center_of_mass=center_of_mass, inertia=inertia, friction=friction, restitution=restitution
        )
        return self.apply([change])

    def set_joint_parameters(
        self, *, damping: ByJoint | None = None, friction: ByJoint | None = None, armature: ByJoint | None = None
    ) -> Status:
        """Changes joints' own damping, dry friction and rotor inertia, by name, until the next reset."""
        return self.apply([commands.set_joint_parameters(damping=damping, friction=friction, armature=armature)])

    def schedule(self, tick: int, commands: Iterable[Command], *, package_path: PackagePath = ()) -> Status:
        """Applies commands, all or none, once the world has reached `tick` and just before it runs the next.

        They are checked now and again then, when a refusal becomes a "warning" event. A reset drops them.
        """
        return self.apply([schedule(tick, commands)], package_path=package_path)


def upload_files(connection: Connection, sent: Iterable[Command], package_path: PackagePath = ()) -> None:
    """Takes a request's copies of the commands, since the answers are added to them."""
    for command in sent:
        if command.HasField("spawn"):
            upload(connection, command.spawn.source, package_path)
        elif command.HasField("schedule"):
            upload_files(connection, command.schedule.commands, package_path)
