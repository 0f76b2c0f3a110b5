"""Follows a Subscribe stream."""

from __future__ import annotations

import weakref
from collections.abc import Iterator

from tickd.connection import Connection
from tickd.errors import Error
from tickd.named import Names
from tickd.v1 import binding_pb2
from tickd.values import Values


class Subscription(Iterator[Values]):
    """Yields a world's observations in order, starting with the state when it was made. From `World.subscribe`.

    They are queued for a slow reader, and each one's `missed` counts those before it that did not fit. It ends when
    closed or interrupted, or when nothing refers to it. If the world is deleted or the connection breaks, it raises.

    Attributes:
        names: One for each number of an observation.
    """

    def __init__(self, connection: Connection, request: binding_pb2.SubscribeRequest) -> None:
        def start() -> binding_pb2.SubscribeResponse:
            self._stream = connection.stream(connection.stub.Subscribe, request)
            return self._stream.receive()

        # This keeps a private daemon alive.
        self._connection = connection
        self._world = request.world
        first = connection.retrying(start)
        self._cancel = weakref.finalize(self, self._stream.cancel)
        self._first: binding_pb2.SubscribeResponse | None = first
        self.names = tuple(first.names)
        self._names = Names(self.names)

    def __next__(self) -> Values:
        if not self._cancel.alive:
            raise StopIteration
        reply, self._first = self._first, None
        try:
            if reply is None:
                reply = self._stream.receive()
        except BaseException as error:
            closed_by_another_thread = not self._cancel.alive
            self.close()
            if closed_by_another_thread and isinstance(error, Error):
                raise StopIteration from None
            raise
        return Values(self._names, reply.observation, reply.missed)

    def close(self) -> None:
        """Ends the stream, and any loop over it, even one in another thread."""
        self._cancel()

    def __enter__(self) -> Subscription:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return (
            f"<Subscription to {len(self.names)} values of {self._world!r}{'' if self._cancel.alive else ', closed'}>"
        )
