"""Writes what the server sends to a file on this machine, whole or not at all."""

from __future__ import annotations

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import grpc

from tickd._core.connection import Connection
from tickd._core.errors import FileError

_Request = TypeVar("_Request")


def download(
    connection: Connection, method: grpc.UnaryStreamMultiCallable[_Request, Any], request: _Request, path: Path
) -> None:
    """Writes the `data` of a stream's replies beside `path`, then renames it, so a failure keeps an earlier file."""

    def attempt() -> None:
        with _draft(path) as (draft, place):
            stream = connection.stream(method, request)
            try:
                with draft.open("wb") as file:
                    for reply in stream:
                        file.write(reply.data)
                    file.flush()
                    os.fsync(file.fileno())
            finally:
                stream.cancel()
            # There may be no earlier file, and some file systems have no permissions.
            with contextlib.suppress(OSError):
                shutil.copymode(place, draft)
            draft.replace(place)

    connection.retrying(attempt)


def check_writable(path: Path) -> None:
    """Fails now if `download` would for want of a folder or a permission."""
    with _draft(path):
        pass


@contextlib.contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    """Gives a new empty file, and the place beside it that `path` leads to through any links."""
    place = Path(os.path.realpath(path))
    draft = place.parent / f".tickd-{secrets.token_hex(8)}.part"
    try:
        if place.exists() and not place.is_file():
            raise FileError(f"cannot write {path}: it is not a plain file")
        draft.touch(exist_ok=False)
        try:
            yield draft, place
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        # Some of tickd's own errors are OSErrors too, and have no number.
        if error.errno is None:
            raise
        raise FileError(f"cannot write {path}: {error.strerror}") from error
