"""Follows a WatchWorlds stream."""

from collections.abc import Iterator
from dataclasses import dataclass

from tickd._core.batch import BatchStatus, read_batch_status
from tickd._core.connection import Connection
from tickd._core.replies import Replies
from tickd.v1 import service_pb2


@dataclass(frozen=True)
class WorldList:
    """The names of a server's `worlds`, and its `batches`. Both are in order of name."""

    worlds: tuple[str, ...]
    batches: tuple[BatchStatus, ...]


class WorldListWatcher(Replies[service_pb2.WatchWorldsResponse], Iterator[WorldList]):
    """Yields what a server holds, and again whenever that has changed. From `Client.watch_worlds`."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection, connection.stub.WatchWorlds, service_pb2.WatchWorldsRequest())

    def __next__(self) -> WorldList:
        reply = self._receive()
        return WorldList(tuple(reply.worlds), tuple(map(read_batch_status, reply.batches)))

    def __repr__(self) -> str:
        return f"<WorldListWatcher of {self._connection.address}{'' if self._cancel.alive else ', closed'}>"
