"""One world on a server."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from tickd import arguments, commands, options
from tickd.chunks import whole_messages
from tickd.commands import BodyRef, Command, Rotation
from tickd.connection import Connection
from tickd.description import Description, read_description
from tickd.errors import ProtocolError, invalid
from tickd.state import Names, State, read_state
from tickd.status import Status, read_status
from tickd.v1 import scene_pb2, service_pb2, state_pb2
from tickd.watch import Watcher

if TYPE_CHECKING:
    from typing_extensions import Unpack


class World:
    """A handle to one world, from `Client.world`, `load` or `create_world`. Threads may share it.

    Every call returns once its effect is in the world, and what it returns says at which tick. A body is given by its
    name or id. Vectors are any three numbers, in the world frame.
    """

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self._call = connection.call
        self._stub = connection.stub
        self._name = name
        # Another thread may replace this at any time, so a call reads it once and decodes its reply with that copy.
        self._names = Names()

    @property
    def name(self) -> str:
        """The world's name on the server."""
        return self._name

    def __repr__(self) -> str:
        return f"<World {self._name!r} at {self._connection.address}>"

    def step(self, ticks: int = 1, *, commands: Iterable[Command] = ()) -> State:
        """Applies commands, runs ticks and gives the state after the last, in one round trip.

        Args:
            ticks: How many to run, which may be 0.
            commands: From `tickd.commands`. If one is refused, none applies and no tick runs.

        Raises:
            FailedPreconditionError: The server's clock is running. Pause the world first.
            AbortedError: Someone reset or loaded the world meanwhile.
        """
        known = self._names
        request = service_pb2.StepRequest(
            world=self._name, commands=_listed(commands), ticks=arguments.count("ticks", ticks), format=_packed(known)
        )
        return self._read_state(self._call(self._stub.Step, request).state, known)

    def advance(self, seconds: float, *, commands: Iterable[Command] = ()) -> State:
        """As `step`, for a simulated duration. The fraction of a physics step left over is kept for the next call."""
        known = self._names
        request = service_pb2.AdvanceRequest(
            world=self._name,
            commands=_listed(commands),
            seconds=arguments.number("seconds", seconds),
            format=_packed(known),
        )
        return self._read_state(self._call(self._stub.Advance, request).state, known)

    def reset(self) -> State:
        """Makes the world what it was when its scene was loaded, and gives tick 0 of the new epoch.

        The run policy stays, so a world that was playing plays on.
        """
        known = self._names
        request = service_pb2.ResetRequest(world=self._name, format=_packed(known))
        return self._read_state(self._call(self._stub.Reset, request).state, known)

    def state(self) -> State:
        """Gives the state now."""
        known = self._names
        request = service_pb2.GetStateRequest(world=self._name, format=_packed(known))
        return self._read_state(self._call(self._stub.GetState, request).state, known)

    def hash(self) -> str:
        """Gives a digest of the state now. One changed bit changes it; the epoch and the run policy do not."""
        no_bodies = state_pb2.StateFormat(encoding=state_pb2.ENCODING_NONE)
        request = service_pb2.GetStateRequest(world=self._name, format=no_bodies)
        return self._call(self._stub.GetState, request).state.hash

    def describe(self) -> Description:
        """Gives the world's bodies and settings, and its load report."""
        stream = self._connection.stream(self._stub.Describe, service_pb2.DescribeRequest(world=self._name))
        descriptions = list(whole_messages(stream, scene_pb2.Description))
        if not descriptions:
            raise ProtocolError("the stream ended before the description did")
        return read_description(descriptions[0])

    def status(self) -> Status:
        """Gives where the world is, and how it is running."""
        return read_status(self._call(self._stub.GetStatus, service_pb2.GetStatusRequest(world=self._name)).status)

    def watch(self, hz: float | None = None) -> Watcher:
        """Follows the world: `for state in world.watch(): ...`.

        The first state comes at once, and another whenever the world or its status has changed. A slow loop skips
        states and always gets the newest; the world never waits for it.

        Args:
            hz: The most states per wall second. 0 is unlimited. By default, the scene's `render_hz`.
        """
        request = service_pb2.WatchRequest(
            world=self._name,
            hz=None if hz is None else arguments.number("hz", hz),
            encoding=state_pb2.ENCODING_PACKED,
            velocities=True,
        )
        return Watcher(self._connection, request)

    def play(self, *, pause_at_tick: int | None = None) -> Status:
        """Lets the world run, and returns at once. Given `pause_at_tick`, it pauses again when that tick has run."""
        tick = None if pause_at_tick is None else arguments.count("pause_at_tick", pause_at_tick)
        request = service_pb2.PlayRequest(world=self._name, pause_at_tick=tick)
        return read_status(self._call(self._stub.Play, request).status)

    def pause(self) -> Status:
        """Stops the server's clock. `step` and `advance` still work."""
        return read_status(self._call(self._stub.Pause, service_pb2.PauseRequest(world=self._name)).status)

    def single_step(self) -> Status:
        """Lets one tick through, and leaves the world paused."""
        return read_status(self._call(self._stub.SingleStep, service_pb2.SingleStepRequest(world=self._name)).status)

    def set_real_time_factor(self, real_time_factor: float) -> Status:
        """Sets the simulated seconds per wall second of a paced world. Outside [0.01, 10] it clamps and warns."""
        factor = arguments.number("real_time_factor", real_time_factor)
        request = service_pb2.SetRealTimeFactorRequest(world=self._name, real_time_factor=factor)
        return read_status(self._call(self._stub.SetRealTimeFactor, request).status)

    def set_run_policy(self, **policy: Unpack[options.RunPolicy]) -> Status:
        """Changes any of `driver`, `run_mode`, `real_time_factor`, `paused` and `threads`: see `RunPolicy`."""
        request = service_pb2.SetRunPolicyRequest(world=self._name)
        options.fill(policy, request.policy)
        return read_status(self._call(self._stub.SetRunPolicy, request).status)

    def apply(self, commands: Iterable[Command]) -> Status:
        """Applies commands from `tickd.commands` between two ticks: all of them, or none."""
        request = service_pb2.ApplyRequest(world=self._name, commands=_listed(commands))
        return read_status(self._call(self._stub.Apply, request).status)

    def spawn(self, **keys: Any) -> Status:
        """Adds a body, or with `repeat` a grid of them. The keywords are a body's keys in a scene file.

        For example: `world.spawn(name="ball", shape={"sphere": 0.1}, position=[0, 0, 1])`. As in `set_body`,
        `rotation` may also be a bare quaternion.
        """
        return self.apply([commands.spawn(**keys)])

    def remove(self, body: BodyRef) -> Status:
        """Removes a body, and wakes whatever rested on it."""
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

    def set_gravity(self, gravity: ArrayLike) -> Status:
        """Changes gravity, in m/s^2, until the next reset. It wakes every body."""
        return self.apply([commands.set_gravity(gravity)])

    def delete(self) -> None:
        """Deletes the world from the server. Its watchers and unfinished steps end with `NotFoundError`."""
        self._call(self._stub.DeleteWorld, service_pb2.DeleteWorldRequest(world=self._name))

    def _read_state(self, message: state_pb2.State, known: Names) -> State:
        state, self._names = read_state(message, known)
        return state


def _packed(known: Names) -> state_pb2.StateFormat:
    return state_pb2.StateFormat(encoding=state_pb2.ENCODING_PACKED, known_names_key=known.key)


def _listed(given: Iterable[Command]) -> list[Command]:
    if not isinstance(given, Iterable):
        raise invalid("commands", given, "must be a list of commands")
    listed = list(given)
    for index, command in enumerate(listed):
        if not isinstance(command, Command):
            raise invalid(f"commands[{index}]", command, "must come from a function of tickd.commands")
    return listed
