"""The messages of a recording's file, through the `mcap` package."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from google.protobuf.message import DecodeError

from tickd._core import errors
from tickd.v1 import recorded_pb2, state_pb2

FORMAT_VERSION = 1

_MAGIC = b"\x89MCAP0\r\n"


class _CutOffError(Exception):
    pass


class _WholeReads:
    """A file that gives all that is asked for or nothing. `mcap` would take a short read for a damaged record."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file = file
        self._left = size

    def read(self, count: int) -> bytes:
        if not 0 <= count <= self._left:
            raise _CutOffError
        self._left -= count
        return self._file.read(count)


class RecordingFile:
    """Reads a recording from its start, as a file that was cut off has no index.

    Attributes:
        complete: Whether the file has its end, once `states` has run out.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self.complete = False

    def states(self) -> Iterator[state_pb2.State]:
        """Yields the recorded states in order."""
        messages = self._messages()
        try:
            self._check_header(*next(messages, ("", b"")))
            yield from (state_pb2.State.FromString(data) for topic, data in messages if topic == "/tickd/states")
        except DecodeError as error:
            raise self.damaged(error) from None
        except errors.Error:
            raise
        except OSError as error:
            raise errors.FileError(f"cannot read {self._path}: {error.strerror}") from error

    def damaged(self, reason: object) -> errors.DataLossError:
        """Makes the error for a file that cannot be trusted."""
        return errors.DataLossError(f"{self._path} is damaged: {reason}")

    def _check_header(self, topic: str, data: bytes) -> None:
        if not topic and not self.complete:
            return
        if topic != "/tickd/header":
            raise errors.InvalidArgumentError(f"{self._path} is an MCAP file, but not a recording of tickd's")
        header = recorded_pb2.RecordingHeader.FromString(data)
        if header.format_version > FORMAT_VERSION:
            raise errors.FailedPreconditionError(
                f"{self._path} has format version {header.format_version}, from tickd {header.version}, and this "
                f"client reads up to version {FORMAT_VERSION}; use a newer one"
            )

    def _messages(self) -> Iterator[tuple[str, bytes]]:
        try:
            from mcap.records import Channel, Message
            from mcap.stream_reader import StreamReader
        except ModuleNotFoundError as error:
            raise ImportError("reading a recording needs the mcap package: pip install 'tickd[mcap]'") from error

        with self._path.open("rb") as file:
            if not _MAGIC.startswith(file.read(len(_MAGIC))):
                raise errors.InvalidArgumentError(f"{self._path} is not a recording: it is not an MCAP file")
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - len(_MAGIC), 0))
            has_end = size > len(_MAGIC) and file.read() == _MAGIC
            file.seek(0)
            whole_reads = cast("IO[bytes]", _WholeReads(file, size))
            topics: dict[int, str] = {}
            try:
                for record in StreamReader(whole_reads, validate_crcs=True, record_size_limit=None).records:
                    if isinstance(record, Channel):
                        topics[record.id] = record.topic
                    elif isinstance(record, Message):
                        yield topics[record.channel_id], record.data
                self.complete = True
            except _CutOffError:
                if has_end:
                    raise self.damaged("a record runs past its end") from None
            except OSError:
                raise
            # `mcap` passes on whatever its decompressors and `struct` raise.
            except Exception as error:
                raise self.damaged(str(error) or type(error).__name__) from None
