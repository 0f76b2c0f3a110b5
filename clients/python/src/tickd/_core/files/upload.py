"""Answers a server's questions about a scene's files, until it has them all."""

import os
import re
import reprlib
from collections.abc import Iterable
from functools import partial
from typing import TypeAlias

from tickd._core.connection import Connection
from tickd._core.errors import ProtocolError, invalid
from tickd._core.files.finder import Finder
from tickd._core.limits import MAX_LISTING_ROUNDS, UPLOAD_PIECE_BYTES
from tickd.v1 import service_pb2
from tickd.v1.scene_pb2 import SceneSource

PackagePath: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
"""One folder or several, in which to look for the packages of `package://` names."""

_EXTENSION = re.compile(r"\.[A-Za-z]")


def may_name_files(source: SceneSource) -> bool:
    """Text with no file extension in it, such as that of a spawned ball, need not cost a round trip."""
    return bool(source.content or _EXTENSION.search(source.text))


def upload(connection: Connection, source: SceneSource, package_path: PackagePath) -> dict[str, bytes]:
    """Uploads the files that a scene names and the server lacks, and adds an answer for each to `source`.

    It gives all that it found, by hash.
    """
    folders = _folders(package_path)
    if not may_name_files(source):
        return {}
    finder = Finder(source, folders)
    for _ in range(MAX_LISTING_ROUNDS):
        wanted = connection.call(connection.stub.ListReferences, service_pb2.ListReferencesRequest(source=source))
        if not wanted.references and not wanted.missing:
            return finder.offered
        for sha256 in dict.fromkeys(wanted.missing):
            if sha256 not in finder.offered:
                raise ProtocolError(f"the server asks for the file {reprlib.repr(sha256)}, which was never offered")
            send_file(connection, finder.offered[sha256], sha256)
        source.files.extend(map(finder.answer, wanted.references))
    raise ProtocolError(f"the server still asks for files after {MAX_LISTING_ROUNDS} rounds")


def send_file(connection: Connection, content: bytes, sha256: str) -> None:
    """Uploads one file."""
    connection.retrying(partial(_send, connection, content, sha256))


def _send(connection: Connection, content: bytes, sha256: str) -> None:
    starts = range(0, len(content), UPLOAD_PIECE_BYTES)
    pieces = (service_pb2.UploadFileRequest(data=content[start : start + UPLOAD_PIECE_BYTES]) for start in starts)
    if connection.send(connection.stub.UploadFile, pieces).sha256 != sha256:
        raise ProtocolError("an uploaded file arrived with another hash")


def _folders(package_path: PackagePath) -> list[str]:
    given = [package_path] if isinstance(package_path, str | os.PathLike) else package_path
    try:
        return [os.fsdecode(folder) for folder in given]
    except TypeError:
        raise invalid("package_path", package_path, "must be a folder, or a list of folders") from None
