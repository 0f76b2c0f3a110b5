"""A stream whose replies are read in order, on the reader's own thread."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import grpc

from tickd._core.connection import Connection
from tickd._core.errors import Error

if TYPE_CHECKING:
    from typing_extensions import Self

_Reply = TypeVar("_Reply")


class Replies(Generic[_Reply]):
    """It ends when closed or interrupted, or when nothing refers to it. If the connection breaks, it raises."""

    def __init__(
        self, connection: Connection, method: grpc.UnaryStreamMultiCallable[Any, _Reply], request: Any
    ) -> None:
        def start() -> _Reply:
            self._stream = connection.stream(method, request)
            return self._stream.receive()

        # This keeps a private daemon alive.
        self._connection = connection
        self._first: _Reply | None = connection.retrying(start)
        self._cancel = weakref.finalize(self, self._stream.cancel)

    def close(self) -> None:
        """Ends the stream, and any loop over it, even one in another thread."""
        self._cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _receive(self) -> _Reply:
        if not self._cancel.alive:
            raise StopIteration
        reply, self._first = self._first, None
        try:
            return self._stream.receive() if reply is None else reply
        except BaseException as error:
            closed_by_another_thread = not self._cancel.alive
            self.close()
            if closed_by_another_thread and isinstance(error, Error):
                raise StopIteration from None
            raise
