"""The calls of a world that keep its states, and go back to them."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from tickd._core import arguments, errors, options, recording
from tickd._core.checkpoint import Checkpoint, Saved, held
from tickd._core.handle import Handle
from tickd._core.recording import Recorder, Recording
from tickd._core.status import Status, read_status
from tickd.v1 import checkpoint_pb2

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class TimeTravel(Handle):
    """The calls of `World` that checkpoint, restore, fork, rewind and record it. Each continues bit for bit."""

    def checkpoint(self, name: str | None = None, *, tick: int | None = None) -> Checkpoint:
        """Keeps the world's whole state in the server: contacts, sleep, targets, scheduled commands and its scene.

        Args:
            name: Letters, digits, ".", "_" and "-". With a name it stays until it is deleted, for any client to use.
                Without one it is released when the result is closed or collected, or the client ends.
            tick: A tick in the history. By default, the present.
        """
        request = checkpoint_pb2.CreateCheckpointRequest(
            world=self._name,
            checkpoint=arguments.optional_text("name", name),
            tick=arguments.optional_count("tick", tick),
        )
        request.lease = self._connection.lease(temporary=not request.checkpoint)
        info = self._call(self._stub.CreateCheckpoint, request).info
        return Checkpoint(self._connection, info, temporary=not request.checkpoint)

    def restore(self, checkpoint: Saved, **policy: Unpack[options.RunPolicy]) -> Status:
        """Makes the world what a checkpoint holds, at its tick and in a new epoch. Bindings and viewers stay attached.

        A file that another engine wrote is restored as nearly as can be, with a `ServerWarning`.

        Args:
            checkpoint: A `Checkpoint`, even of another world or server; the path of a saved one; or the name of one.
            **policy: Changes to make with it, such as `paused=True`: see `RunPolicy`.

        Raises:
            DataLossError: The file is damaged. The world is as it was.
            FailedPreconditionError: The file is of a newer format.
        """
        request = checkpoint_pb2.RestoreRequest(world=self._name)
        options.fill(policy, request.policy)
        with held(self._connection, checkpoint) as request.checkpoint:
            return read_status(self._call(self._stub.Restore, request).status)

    def fork(
        self,
        *,
        tick: int | None = None,
        name: str | None = None,
        temporary: bool = False,
        **policy: Unpack[options.RunPolicy],
    ) -> Self:
        """Makes a new world that is an exact copy of this one. It lasts until it is deleted, as by a `with`.

        Args:
            tick: A tick in the history. By default, the present.
            name: As in `Client.create_world`.
            temporary: Likewise.
            **policy: See `RunPolicy`. By default it is client-driven, steps as fast as it can, and keeps no history.
        """
        request = checkpoint_pb2.ForkRequest(
            world=self._name,
            tick=arguments.optional_count("tick", tick),
            new_world=arguments.optional_text("name", name),
        )
        options.fill(policy, request.policy)
        request.lease = self._connection.lease(temporary=arguments.flag("temporary", temporary))
        twin = self._call(self._stub.Fork, request).status.world
        self._connection.witness.notice(twin, made_it=True)
        return type(self)(self._connection, twin, made_it=True)

    def rewind(self, tick: int, **policy: Unpack[options.RunPolicy]) -> Status:
        """Takes the world back to a tick in its history, in a new epoch, and forgets what came after.

        Args:
            tick: From `status().history.first_tick` to its `last_tick`.
            **policy: As in `restore`.

        Raises:
            OutOfRangeError: The history does not hold that tick.
        """
        request = checkpoint_pb2.RewindRequest(world=self._name, tick=arguments.count("tick", tick))
        options.fill(policy, request.policy)
        return read_status(self._call(self._stub.Rewind, request).status)

    def record(self, path: str | os.PathLike[str]) -> Recorder:
        """Records to a file on this machine: `with world.record("run.mcap"): ...`.

        The file is fetched at the end of the block, even if that raises.
        """
        return Recorder(self._connection, self._name, arguments.path("path", path))

    def start_recording(self, name: str | None = None) -> Recording:
        """Begins to write all that happens to the world, through every epoch, to an MCAP file in the server.

        Args:
            name: Letters, digits, ".", "_" and "-". By default the server picks one.
        """
        chosen = arguments.optional_text("name", name)
        self._connection.witness.make_way(self._name)
        return recording.start_recording(self._connection, self._name, chosen)

    def stop_recording(self) -> Recording:
        """Ends the world's recording, whoever began it. It warns if that had failed; `save` the result to fetch it."""
        self._connection.witness.make_way(self._name)
        try:
            status = recording.stop_recording(self._connection, self._name)
        finally:
            self._connection.witness.notice(self._name)
        errors.warn([recording.ended_early(status)] if status.failure else [])
        return Recording(self._connection, status.name)
