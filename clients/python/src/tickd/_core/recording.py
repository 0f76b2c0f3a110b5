"""The MCAP files that the server writes, and fetching them."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from tickd._core import arguments, errors, fork
from tickd._core.connection import Connection
from tickd._core.downloads import check_writable, download
from tickd._core.named import ByName
from tickd._core.status import RecordingStatus, read_recording_status
from tickd.v1 import recording_pb2, service_pb2


class Recording:
    """An MCAP file in the server, which outlives its world. From `World.start_recording` or `Client.recording`.

    Attributes:
        name: Its name on the server.
    """

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self.name = name

    def status(self) -> RecordingStatus:
        """Gives how much has been written, and whether that goes on."""
        return find_recording(self._connection, self.name)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Fetches the file, usually to `*.mcap`. If this fails, an earlier file is kept.

        One that is still being written comes cut off, after every tick that has been run.
        """
        request = recording_pb2.DownloadRecordingRequest(recording=self.name)
        download(self._connection, self._connection.stub.DownloadRecording, request, arguments.path("path", path))

    def delete(self) -> None:
        """Deletes the file from the server, if it is still there. It must have stopped."""
        request = recording_pb2.DeleteRecordingRequest(recording=self.name)
        with contextlib.suppress(errors.NotFoundError):
            self._connection.call(self._connection.stub.DeleteRecording, request)

    def __repr__(self) -> str:
        return f"<Recording {self.name!r} at {self._connection.address}>"


class Recorder:
    """Records a world until it is closed, which leaving a `with` does. From `World.record`.

    Attributes:
        path: Where the file goes.
    """

    def __init__(self, connection: Connection, world: str, path: Path) -> None:
        check_writable(path)
        self._connection = connection
        self._world = world
        # The working folder may change meanwhile.
        self.path = path.absolute()
        connection.witness.make_way(world)
        self._recording: Recording | None = start_recording(connection, world, "")

    def close(self) -> None:
        """Stops, fetches the file and deletes the server's copy.

        Raises:
            FileError: The file could not be written. The server keeps its copy, so close again once there is room.
            DataLossError: The server had to end the recording early. What there is of it is beside `path`.
        """
        if self._recording is None or fork.inherited():
            return
        recording = self._recording
        finish_recording(self._connection, self._world, recording.name)
        self._connection.witness.notice(self._world)
        status = recording.status()
        path = self.path if status.failure is None else self.path.with_suffix(f".partial{self.path.suffix}")
        try:
            recording.save(path)
        except errors.FileError as error:
            raise errors.FileError(f"{error}; the server still holds the recording {recording.name!r}") from error
        self._recording = None
        recording.delete()
        if status.failure is not None:
            raise errors.DataLossError(f"{ended_early(status)}; what there is of it is in {path}")

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # A run that ends in an error is the one that is most wanted.
        if not isinstance(error, errors.UnavailableError):
            self.close()

    def __repr__(self) -> str:
        return f"<Recorder of {self._world!r} to {self.path}{', closed' if self._recording is None else ''}>"


def start_recording(connection: Connection, world: str, name: str) -> Recording:
    """Begins one. With an empty name, the server picks one."""
    request = recording_pb2.StartRecordingRequest(world=world, recording=name)
    return Recording(connection, connection.call(connection.stub.StartRecording, request).status.recording)


def stop_recording(connection: Connection, world: str) -> RecordingStatus:
    """Ends whichever one a world has."""
    request = recording_pb2.StopRecordingRequest(world=world)
    return read_recording_status(connection.call(connection.stub.StopRecording, request).status)


def finish_recording(connection: Connection, world: str, name: str) -> None:
    """Ends this one, unless someone has done so already, or has deleted the world."""
    with contextlib.suppress(errors.NotFoundError):
        status = connection.call(connection.stub.GetStatus, service_pb2.GetStatusRequest(world=world)).status
        if status.recording.recording == name:
            stop_recording(connection, world)


def ended_early(status: RecordingStatus) -> str:
    """Says why a recording failed."""
    return f"the recording of {status.world!r} ended early: {status.failure}"


def list_recordings(connection: Connection) -> list[RecordingStatus]:
    """Gives those that the server holds."""
    reply = connection.call(connection.stub.ListRecordings, recording_pb2.ListRecordingsRequest())
    return [read_recording_status(status) for status in reply.recordings]


def find_recording(connection: Connection, name: str) -> RecordingStatus:
    """Gives one by name."""
    return ByName("recording", ((status.name, status) for status in list_recordings(connection)))[name]
