"""Follows a Subscribe stream."""

from collections.abc import Iterator

from tickd._core.connection import Connection
from tickd._core.named import Names
from tickd._core.replies import Replies
from tickd._core.values import Values
from tickd.v1 import binding_pb2


class Subscription(Replies[binding_pb2.SubscribeResponse], Iterator[Values]):
    """Yields a world's observations in order, starting with the state when it was made. From `World.subscribe`.

    They are queued for a slow reader, and each one's `missed` counts those before it that did not fit. It ends when
    closed or interrupted, or when nothing refers to it. If the world is deleted or the connection breaks, it raises.

    Attributes:
        names: One for each number of an observation.
    """

    def __init__(self, connection: Connection, request: binding_pb2.SubscribeRequest) -> None:
        super().__init__(connection, connection.stub.Subscribe, request)
        self._world = request.world
        self.names = tuple(self._first.names if self._first else ())
        self._names = Names(self.names)

    def __next__(self) -> Values:
        reply = self._receive()
        return Values(self._names, reply.observation, reply.missed)

    def __repr__(self) -> str:
        return (
            f"<Subscription to {len(self.names)} values of {self._world!r}{'' if self._cancel.alive else ', closed'}>"
        )
