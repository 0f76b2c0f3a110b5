"""Turns the blocking calls into coroutines, keeping their signatures and docstrings.

Each call waits on a thread, and cancelling its task cancels its RPC. So checks, uploads, retries and decoding are
written once, and none of them holds up the event loop.
"""

from __future__ import annotations

import asyncio
import contextvars
import functools
import sys
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import TYPE_CHECKING, Any, Concatenate, Final, Generic, ParamSpec, Protocol, TypeVar, cast

from tickd._core import cancellation, fork
from tickd._core.limits import MAX_ASYNC_CALLS

if TYPE_CHECKING:
    from typing_extensions import Self

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Sync = TypeVar("_Sync")
_Held = TypeVar("_Held", covariant=True)
_Item = TypeVar("_Item", covariant=True)

# The loop's own pool has a few threads, which controllers that wait for one another could use up.
_threads = ThreadPoolExecutor(MAX_ASYNC_CALLS, thread_name_prefix="tickd-aio")


async def run(function: Callable[[], _Result]) -> _Result:
    """Runs a blocking call. If the task is cancelled, so is the call, and it has ended when this raises."""
    fork.check()
    scope, context = cancellation.Scope(), contextvars.copy_context()
    context.run(cancellation.current.set, scope)
    call = asyncio.wrap_future(_threads.submit(context.run, function))
    try:
        return await asyncio.shield(call)
    except asyncio.CancelledError:
        scope.cancel()
        await asyncio.gather(call, return_exceptions=True)
        raise


class Twin(Generic[_Held]):
    """The asyncio form of an object.

    Attributes:
        sync: The blocking form, which shares its state.
    """

    def __init__(self, sync: _Held) -> None:
        self.sync: Final = sync

    def __repr__(self) -> str:
        return f"<aio.{repr(self.sync).removeprefix('<')}"


class Managed(Twin[_Held]):
    """The twin of a context manager."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: Any) -> None:
        await run(lambda: cast(AbstractContextManager[object], self.sync).__exit__(*exception))


class Shared(Generic[_Result]):
    """An attribute of a twin that is the blocking object's own."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, twin: Twin[Any] | None, owner: type) -> _Result:
        return cast(_Result, self if twin is None else getattr(twin.sync, self._name))


def awaited(
    method: Callable[Concatenate[_Sync, _Arguments], _Result],
) -> Callable[Concatenate[Twin[_Sync], _Arguments], Coroutine[Any, Any, _Result]]:
    """Makes a twin's method from that of the blocking class."""

    @functools.wraps(method)
    async def twin_method(self: Twin[_Sync], /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        return await run(lambda: method(self.sync, *args, **kwargs))

    return twin_method


def awaited_function(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, Coroutine[Any, Any, _Result]]:
    """As `awaited`, for a function."""

    @functools.wraps(function)
    async def twin_function(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        return await run(lambda: function(*args, **kwargs))

    return twin_function


_Twin = TypeVar("_Twin", bound=Twin[Any], covariant=True)


class Opening(Coroutine[Any, Any, _Twin]):
    """A call that gives a twin. Await it, or use it in `async with` or `async for` as you would its result."""

    def __init__(self, call: Coroutine[Any, Any, _Twin]) -> None:
        self._call = call

    def __await__(self) -> Generator[Any, None, _Twin]:
        return self._call.__await__()

    def send(self, value: Any) -> Any:
        """As a coroutine's, so that it can be a task."""
        return self._call.send(value)

    def throw(self, *error: Any) -> Any:
        """As a coroutine's."""
        return self._call.throw(*error)

    def close(self) -> None:
        """As a coroutine's."""
        self._call.close()

    async def __aenter__(self) -> _Twin:
        twin = await self._call
        self._entered = cast(AbstractAsyncContextManager[_Twin], twin)
        return await self._entered.__aenter__()

    async def __aexit__(self, *exception: Any) -> None:
        await self._entered.__aexit__(*exception)

    async def __aiter__(self: Opening[Feed[_Item]]) -> AsyncIterator[_Item]:
        async with self as feed:
            async for item in feed:
                yield item


def opened(
    function: Callable[_Arguments, _Sync], twin: Callable[[_Sync], _Twin]
) -> Callable[_Arguments, Opening[_Twin]]:
    """Makes a function that gives a twin from one that gives a blocking object."""

    @functools.wraps(function)
    def open_twin(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Opening[_Twin]:
        async def call() -> _Twin:
            return twin(await run(lambda: function(*args, **kwargs)))

        return Opening(call())

    return open_twin


def opening_method(
    method: Callable[Concatenate[_Sync, _Arguments], _Result], twin: Callable[[_Result], _Twin]
) -> Callable[Concatenate[Twin[_Sync], _Arguments], Opening[_Twin]]:
    """As `opened`, for a method."""
    open_twin = opened(method, twin)

    @functools.wraps(method)
    def twin_method(self: Twin[_Sync], /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Opening[_Twin]:
        return open_twin(self.sync, *args, **kwargs)

    return twin_method


class _Source(Protocol[_Item]):
    def __next__(self) -> _Item: ...
    def close(self) -> None: ...


class Feed(Twin[_Source[_Item]], AsyncIterator[_Item]):
    """A watcher or a subscription, for `async for`. A read that is cancelled, as by a timeout, loses nothing."""

    _read: asyncio.Future[_Item | None] | None = None

    async def __anext__(self) -> _Item:
        if self._read is None:
            fork.check()
            self._read = _start_read(self.sync)
        read = self._read
        # Unlike awaiting it, this leaves the read running if the task is cancelled.
        await asyncio.wait([read])
        self._read = None
        if (item := read.result()) is None:
            raise StopAsyncIteration
        return item

    async def close(self) -> None:
        """Ends the stream, and any loop over it."""
        self.sync.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __del__(self) -> None:
        # A read that was left waiting holds the source, which would then never be collected. Closing may wait for
        # gRPC's threads, and the collector may be running on one of them.
        if self._read is not None and not sys.is_finalizing():
            threading.Thread(target=self.sync.close, name="tickd-aio-close", daemon=True).start()


def _start_read(source: _Source[_Item]) -> asyncio.Future[_Item | None]:
    """A read can wait for ever, so it is kept out of the pool, whose threads are joined at exit."""
    outcome: Future[_Item | None] = Future()

    def read() -> None:
        try:
            outcome.set_result(next(source, None))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=read, name="tickd-aio-read", daemon=True).start()
    waited = asyncio.wrap_future(outcome)
    # If nobody comes back for it, its error is nobody's concern, and asyncio need not log it.
    waited.add_done_callback(lambda done: done.cancelled() or done.exception())
    return waited
