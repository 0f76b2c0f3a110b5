"""One world on a server."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import grpc
from google.protobuf.message import Message

from tickd._core import arguments, options
from tickd._core.assets import Mesh, read_asset
from tickd._core.binding import Expected, write_expectation
from tickd._core.changes import upload_files
from tickd._core.chunks import whole_message
from tickd._core.connection import Connection
from tickd._core.control import Control
from tickd._core.description import Description, read_description
from tickd._core.errors import NotFoundError, invalid
from tickd._core.events import read_events
from tickd._core.kinematics import Kinematics
from tickd._core.queries import Queries
from tickd._core.state import KnownNames, State, StoppedState, read_state
from tickd._core.status import Status, read_status
from tickd._core.time_travel import TimeTravel
from tickd._core.viewer import Viewer
from tickd._core.watch import Watcher
from tickd.commands import Command
from tickd.markers import Marker
from tickd.until import Condition
from tickd.v1 import asset_pb2, marker_pb2, scene_pb2, service_pb2, state_pb2

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Request = TypeVar("_Request")
_Whole = TypeVar("_Whole", bound=Message)


class World(Control, Queries, Kinematics, TimeTravel):
    """A handle to one world, from `Client.world`, `load`, `create_world` or `fork`. Threads may share it.

    Every call returns once its effect is in the world, and what it returns says at which tick. A change takes a body's
    name or id, and a read its name. Vectors are any three numbers, in the world frame. A read that is given a `tick`
    is of the state that this tick of the history left, and raises `OutOfRangeError` if the history does not hold it.

    The world lasts until it is deleted. Leaving a `with` deletes one from `create_world` or `fork`, but not one that
    was looked up or loaded, which others may be using.
    """

    def __init__(self, connection: Connection, name: str, *, made_it: bool = False) -> None:
        super().__init__(connection, name, made_it=made_it)
        # Another thread may replace this at any time, so a call reads it once and decodes its reply with that copy.
        self._names = KnownNames()

    def __repr__(self) -> str:
        return f"<World {self._name!r} at {self._connection.address}>"

    def __enter__(self) -> World:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._made_it and self._connection.can_tidy_after(error):
            with contextlib.suppress(NotFoundError):
                self.delete()

    def step(
        self, ticks: int = 1, *, commands: Iterable[Command] = (), events: bool = False, expect: Expected | None = None
    ) -> State:
        """Applies commands, runs ticks and gives the state after the last, in one round trip.

        Args:
            ticks: How many to run, which may be 0.
            commands: From `tickd.commands`. If one is refused, none applies and no tick runs.
            events: Whether to fill the state's `events` with the contact and trigger events of these ticks.
            expect: The epoch and tick at which the step must begin, such as the last state.

        Raises:
            FailedPreconditionError: The server's clock is running, so pause the world first; or controllers are joined;
                or the world is not where `expect` says.
            AbortedError: Someone reset, loaded, restored or rewound the world meanwhile.
        """
        known = self._names
        request = service_pb2.StepRequest(
            world=self._name,
            commands=arguments.commands(commands),
            ticks=arguments.count("ticks", ticks),
            format=_packed(known),
            events=arguments.flag("events", events),
            expect=write_expectation(expect),
        )
        upload_files(self._connection, request.commands)
        return self._read_step(self._call(self._stub.Step, request), known)

    def advance(
        self, seconds: float, *, commands: Iterable[Command] = (), events: bool = False, expect: Expected | None = None
    ) -> State:
        """As `step`, for a simulated duration. The fraction of a physics step left over is kept for the next call."""
        known = self._names
        request = service_pb2.AdvanceRequest(
            world=self._name,
            commands=arguments.commands(commands),
            seconds=arguments.number("seconds", seconds),
            format=_packed(known),
            events=arguments.flag("events", events),
            expect=write_expectation(expect),
        )
        upload_files(self._connection, request.commands)
        return self._read_step(self._call(self._stub.Advance, request), known)

    def run_until(
        self, *conditions: Condition, limit: float, commands: Iterable[Command] = (), events: bool = False
    ) -> StoppedState:
        """As `advance`, but stops after the first tick at which a condition holds. Check the result's `met`.

        Args:
            *conditions: From `tickd.until`, such as `tickd.until.contact("ball", "floor")`.
            limit: The most simulated seconds to run.
            commands: As in `step`.
            events: As in `step`.
        """
        if not conditions or not all(isinstance(condition, Condition) for condition in conditions):
            raise invalid("conditions", conditions, "must be one or more from the functions of tickd.until")
        known = self._names
        request = service_pb2.AdvanceRequest(
            world=self._name,
            commands=arguments.commands(commands),
            seconds=arguments.number("limit", limit),
            format=_packed(known),
            events=arguments.flag("events", events),
            until=conditions,
        )
        upload_files(self._connection, request.commands)
        reply = self._call(self._stub.Advance, request)
        met = reply.HasField("met")
        return StoppedState(**vars(self._read_step(reply, known)), met=met, condition=reply.met if met else None)

    def reset(self) -> State:
        """Makes the world what it was when its scene was loaded, and gives tick 0 of the new epoch.

        The run policy stays, so a world that was playing plays on.
        """
        known = self._names
        request = service_pb2.ResetRequest(world=self._name, format=_packed(known))
        return self._read_state(self._call(self._stub.Reset, request).state, known)

    def state(self, *, tick: int | None = None) -> State:
        """Gives the state now, or at a tick in the history."""
        known = self._names
        request = service_pb2.GetStateRequest(
            world=self._name, format=_packed(known), tick=arguments.optional_count("tick", tick)
        )
        return self._read_state(self._call(self._stub.GetState, request).state, known)

    def hash(self, *, tick: int | None = None) -> str:
        """Gives a digest of the state. One changed bit changes it; the epoch and the run policy do not."""
        no_bodies = state_pb2.StateFormat(encoding=state_pb2.ENCODING_NONE)
        request = service_pb2.GetStateRequest(
            world=self._name, format=no_bodies, tick=arguments.optional_count("tick", tick)
        )
        return self._call(self._stub.GetState, request).state.hash

    def describe(self, *, tick: int | None = None) -> Description:
        """Gives the world's bodies, joints, actuators, sensors, models and settings, and its load report."""
        request = service_pb2.DescribeRequest(world=self._name, tick=arguments.optional_count("tick", tick))
        return read_description(self._fetch(self._stub.Describe, request, scene_pb2.Description))

    def asset(self, asset_id: str, *, tick: int | None = None) -> Mesh | bytes:
        """Gives a mesh, or the bytes of a PNG or JPEG file, by the id that the description gives it."""
        request = service_pb2.GetAssetRequest(
            world=self._name, id=arguments.text("asset_id", asset_id), tick=arguments.optional_count("tick", tick)
        )
        return read_asset(self._fetch(self._stub.GetAsset, request, asset_pb2.Asset))

    def status(self) -> Status:
        """Gives where the world is, and how it is running."""
        return read_status(self._call(self._stub.GetStatus, service_pb2.GetStatusRequest(world=self._name)).status)

    def watch(
        self, hz: float | None = None, *, events: bool = False, poses_only: bool = False, compact: bool = False
    ) -> Watcher:
        """Follows the world: `for state in world.watch(): ...`.

        The first state comes at once, and another whenever the world or its status has changed. A slow loop skips
        states and always gets the newest; the world never waits for it.

        Args:
            hz: The most states per wall second. 0 is unlimited. By default, the scene's `render_hz`.
            events: Whether each state's `events` holds all since the state before, those of skipped states included.
            poses_only: For 32 bytes a moving body in place of 57. Velocities are then NaN, no body reads as asleep, and
                there are no joints.
            compact: For a slow link: only poses, in 13 bytes a moving body, good to 1 mm and 0.1 degrees.
        """
        compact = arguments.flag("compact", compact)
        request = service_pb2.WatchRequest(
            world=self._name,
            hz=arguments.optional_number("hz", hz),
            encoding=state_pb2.ENCODING_PACKED,
            velocities=not arguments.flag("poses_only", poses_only) and not compact,
            compact=compact,
            events=arguments.flag("events", events),
        )
        return self._connection.retrying(lambda: Watcher(self._connection, request))

    def play(self, *, pause_at_tick: int | None = None) -> Status:
        """Lets the world run, and returns at once. Given `pause_at_tick`, it pauses again when that tick has run."""
        tick = arguments.optional_count("pause_at_tick", pause_at_tick)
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
        """Changes how the world is run, such as `paused=True` or `history_bytes=2**28`: see `RunPolicy`."""
        request = service_pb2.SetRunPolicyRequest(world=self._name)
        options.fill(policy, request.policy)
        return read_status(self._call(self._stub.SetRunPolicy, request).status)

    def set_markers(self, *markers: Marker | Iterable[Marker], remove: str | Iterable[str] = ()) -> None:
        """Has viewers draw things from `tickd.markers`, until they are removed or a scene is loaded.

        Args:
            *markers: Each replaces any marker of the same name. They are no part of the world's state.
            remove: Markers to remove first, as in `remove_markers`. Viewers never show the gap.
        """
        request = marker_pb2.SetMarkersRequest(
            world=self._name, markers=arguments.markers(markers), remove=arguments.names("remove", remove)
        )
        self._call(self._stub.SetMarkers, request)

    def remove_markers(self, names: str | Iterable[str] = "*") -> None:
        """Removes markers by name, or by patterns with `*` and `?`. By default, all."""
        self.set_markers(remove=arguments.names("names", names))

    def open_viewer(self, *flags: str) -> Viewer:
        """Opens a window of `tickd-viewer` on this world, as this client connects, and returns once it is watching.

        The window closes with the client, so end a script with the viewer's `wait()` to keep it open.

        Args:
            *flags: More of the viewer's own, such as "--overlay=contacts".

        Raises:
            LaunchError: The program was not found, or failed, as it does with no display.
        """
        connection = self._connection
        viewer = Viewer(
            connection.endpoint, self._name, arguments.names("flags", flags), lambda: self.status().watchers
        )
        connection.viewers = [*(earlier for earlier in connection.viewers if earlier.is_open), viewer]
        return viewer

    def delete(self) -> None:
        """Deletes the world from the server. Its watchers and unfinished steps end with `NotFoundError`."""
        self._call(self._stub.DeleteWorld, service_pb2.DeleteWorldRequest(world=self._name))

    def _fetch(
        self, method: grpc.UnaryStreamMultiCallable[_Request, Any], request: _Request, kind: type[_Whole]
    ) -> _Whole:
        return self._connection.retrying(lambda: whole_message(self._connection.stream(method, request), kind))

    def _read_step(self, reply: service_pb2.StepResponse | service_pb2.AdvanceResponse, known: KnownNames) -> State:
        state = self._read_state(reply.state, known)
        if reply.events or reply.missed_events:
            return replace(state, events=read_events(reply.events), missed_events=reply.missed_events)
        return state

    def _read_state(self, message: state_pb2.State, known: KnownNames) -> State:
        state, self._names = read_state(message, known)
        return state


def _packed(known: KnownNames) -> state_pb2.StateFormat:
    return state_pb2.StateFormat(encoding=state_pb2.ENCODING_PACKED, known_names_key=known.key)
