"""A world's whole state, held by the server or saved to a file."""

from __future__ import annotations

import contextlib
import os
import re
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

from tickd._core import arguments, errors, fork
from tickd._core.connection import Connection
from tickd._core.downloads import download
from tickd._core.limits import MAX_FILE_BYTES, UPLOAD_PIECE_BYTES
from tickd._core.named import ByName
from tickd._core.readings import read_moment
from tickd._core.scene import CHECKPOINT_SUFFIX
from tickd.v1 import checkpoint_pb2

if TYPE_CHECKING:
    from typing_extensions import TypeIs

_MAGIC = b"TICKDCKP"


class Checkpoint:
    """A world's whole state, which the server holds. From `World.checkpoint` or `Client.checkpoint`.

    One that you named lasts until it is deleted or the server stops. Any other is released as soon as this object is
    closed or collected, or its client closes or dies.

    Attributes:
        name: Its name on the server.
        at: The state that it holds.
        hash: Of that state, as `World.hash` gives it.
        exact: Whether it continues bit for bit. False for a file that another engine wrote.
        body_count: Bodies in it.
        bytes: Roughly the server's memory that it takes.
    """

    def __init__(self, connection: Connection, info: checkpoint_pb2.CheckpointInfo, *, temporary: bool) -> None:
        self._connection = connection
        self.name = info.checkpoint
        self.at = read_moment(info.at)
        self.hash = info.hash
        self.exact = info.exact
        self.body_count = info.body_count
        self.bytes = info.bytes
        self._discard = None
        if temporary:
            self._discard = weakref.finalize(self, connection.discards.names.append, self.name)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file, usually `*.tickd`, that any server can restore. If this fails, an earlier file is kept."""
        self._check_open()
        request = checkpoint_pb2.DownloadCheckpointRequest(checkpoint=self.name)
        download(self._connection, self._connection.stub.DownloadCheckpoint, request, arguments.path("path", path))

    def close(self) -> None:
        """Releases it, unless it has a name of your choosing or was only looked up."""
        if self._discard is not None and not fork.inherited():
            self._discard()
            self._connection.delete_discards()

    def delete(self) -> None:
        """Deletes it from the server, whoever made it, if it is still there."""
        request = checkpoint_pb2.DeleteCheckpointRequest(checkpoint=self.name)
        with contextlib.suppress(errors.NotFoundError):
            self._connection.call(self._connection.stub.DeleteCheckpoint, request)
        self.close()

    def __enter__(self) -> Checkpoint:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __copy__(self) -> Checkpoint:
        # It never changes, and a real copy would lose its checkpoint when the original is collected.
        return self

    def __deepcopy__(self, memo: object) -> Checkpoint:
        return self

    def __repr__(self) -> str:
        return f"<Checkpoint {self.name!r} of tick {self.at.tick}{'' if self.exact else ', not exact'}>"

    def _check_open(self) -> None:
        if self._discard is not None and not self._discard.alive:
            raise errors.ClosedError(f"{self!r} is closed")

    def _content(self) -> bytearray:
        request = checkpoint_pb2.DownloadCheckpointRequest(checkpoint=self.name)
        source = self._connection
        return source.retrying(
            lambda: bytearray().join(reply.data for reply in source.stream(source.stub.DownloadCheckpoint, request))
        )


class _AioCheckpoint(Protocol):
    @property
    def sync(self) -> Checkpoint: ...


Saved: TypeAlias = Checkpoint | _AioCheckpoint | str | os.PathLike[str]
"""A checkpoint, the path of a file that one was saved to, or the name of one that the server holds."""


def is_saved(scene: object) -> TypeIs[Checkpoint | _AioCheckpoint]:
    """Whether what was given as a scene is a checkpoint, or the path of a checkpoint's file."""
    if isinstance(scene, str | os.PathLike):
        name = os.fsdecode(scene)
        return "\n" not in name and (name.endswith(CHECKPOINT_SUFFIX) or _begins_as_checkpoint(Path(name)))
    return isinstance(getattr(scene, "sync", scene), Checkpoint)


def _begins_as_checkpoint(path: Path) -> bool:
    # What cannot be read is taken for a scene, whose reader says why. A pipe must not lose its first bytes.
    with contextlib.suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_MAGIC)) == _MAGIC
    return False


def list_checkpoints(connection: Connection) -> list[Checkpoint]:
    """Gives those that the server holds."""
    reply = connection.call(connection.stub.ListCheckpoints, checkpoint_pb2.ListCheckpointsRequest())
    return [Checkpoint(connection, info, temporary=False) for info in reply.checkpoints]


def open_checkpoint(connection: Connection, saved: Saved) -> Checkpoint:
    """Finds a checkpoint in the server, or else puts it there."""
    if (name := _name_in_server(connection, saved)) is None:
        checkpoint, warnings = _upload(connection, saved)
        errors.warn(warnings)
        return checkpoint
    if isinstance(given := getattr(saved, "sync", saved), Checkpoint):
        return given
    return ByName("checkpoint", ((found.name, found) for found in list_checkpoints(connection)))[name]


@contextlib.contextmanager
def held(connection: Connection, saved: Saved, *, warn: bool = False) -> Iterator[str]:
    """Gives a checkpoint's name in the server, uploading it for the while if need be.

    Restore and Fork say for themselves that one is not exact, so by default the upload does not.
    """
    if (name := _name_in_server(connection, saved)) is not None:
        yield name
        return
    checkpoint, warnings = _upload(connection, saved)
    with checkpoint:
        errors.warn(warnings if warn else ())
        yield checkpoint.name


def _name_in_server(connection: Connection, saved: object) -> str | None:
    """Gives None for a file, and for a checkpoint of another server."""
    saved = getattr(saved, "sync", saved)
    if isinstance(saved, Checkpoint):
        saved._check_open()
        return saved.name if saved._connection.address == connection.address else None
    if not isinstance(saved, str | os.PathLike):
        raise errors.invalid("checkpoint", saved, "must be a Checkpoint, its name, or the path of its file")
    could_be_name = isinstance(saved, str) and re.fullmatch(r"[\w.-]+", saved, re.ASCII) and not is_saved(saved)
    return str(saved) if could_be_name and not os.path.isfile(saved) else None  # noqa: PTH113


def _upload(connection: Connection, saved: object) -> tuple[Checkpoint, list[str]]:
    saved = getattr(saved, "sync", saved)
    content = saved._content() if isinstance(saved, Checkpoint) else _read(arguments.path("checkpoint", saved))
    lease = connection.lease(temporary=True)

    def attempt() -> checkpoint_pb2.UploadCheckpointResponse:
        starts = range(0, len(content), UPLOAD_PIECE_BYTES)
        pieces = (bytes(content[start : start + UPLOAD_PIECE_BYTES]) for start in starts)
        requests = (checkpoint_pb2.UploadCheckpointRequest(data=piece, lease=lease) for piece in pieces)
        return connection.send(connection.stub.UploadCheckpoint, requests)

    connection.delete_discards()
    try:
        reply = connection.retrying(attempt)
    except (errors.DataLossError, errors.FailedPreconditionError, errors.InvalidArgumentError) as error:
        # The server never saw the file's name.
        raise type(error)(f"{saved}: {error}") from None
    return Checkpoint(connection, reply.info, temporary=True), list(reply.warnings)


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise errors.ResourceExhaustedError(
                f"{path} is over {MAX_FILE_BYTES >> 20} MiB, too large for a checkpoint"
            )
        return path.read_bytes()
    except OSError as error:
        raise errors.FileError(f"cannot read {path}: {error.strerror}") from error
