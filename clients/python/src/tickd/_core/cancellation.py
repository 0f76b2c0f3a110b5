"""Lets one thread cancel whichever gRPC call a function on another is blocked in. This is what `tickd.aio` rests on."""

import threading
from collections.abc import Callable
from contextvars import ContextVar


class Scope:
    """The gRPC calls that one function makes, one after another."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cancelled = False
        self._cancel_call: Callable[[], object] = lambda: None

    def enter(self, cancel_call: Callable[[], object]) -> None:
        """Says how to cancel the call that is about to block."""
        with self._lock:
            self._cancel_call = cancel_call
            if self._cancelled:
                cancel_call()

    def cancel(self) -> None:
        """Cancels the present call, and any later one."""
        with self._lock:
            self._cancelled = True
            self._cancel_call()


current: ContextVar[Scope | None] = ContextVar("tickd_scope", default=None)


def on_cancel(cancel_call: Callable[[], object]) -> None:
    """Enters a call into the current scope, if there is one."""
    if (scope := current.get()) is not None:
        scope.enter(cancel_call)
