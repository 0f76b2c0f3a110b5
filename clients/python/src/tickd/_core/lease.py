"""Ties what a client makes to the client's life, so that even a killed one leaves nothing in the server."""

from __future__ import annotations

import contextlib
import secrets
import threading
import time
from collections.abc import Callable

import grpc

from tickd._core import cancellation, fork
from tickd._core.limits import LEASE_PAUSE_SECONDS, LEAVE_SECONDS
from tickd.v1 import lease_pb2
from tickd.v1.service_pb2_grpc import SimulationServiceStub

_CUT = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN)


class Lease:
    """A HoldLease stream, which a thread reopens whenever it is cut. It must not refer to its connection."""

    def __init__(self, stub: SimulationServiceStub, metadata: tuple[tuple[str, str], ...]) -> None:
        self._stub = stub
        self._metadata = metadata
        self._request = lease_pb2.HoldLeaseRequest(lease=secrets.token_hex(16))
        self._opening = threading.Lock()
        self._thread: threading.Thread | None = None
        self._call: grpc._CallIterator[lease_pb2.HoldLeaseResponse] | None = None
        self._dropped = False

    def take(self, attempt: Callable[[Callable[[], None]], None]) -> str:
        """Gives its id, once the server has said that it is held. `attempt` runs a call, and types its errors."""
        with self._opening:
            # The thread gives up if the server refuses it, and this is then the call that can report why.
            if self._thread is None or not self._thread.is_alive():
                attempt(self._open)
                self._thread = threading.Thread(target=self._hold, name="tickd-lease", daemon=True)
                self._thread.start()
        return self._request.lease

    def drop(self) -> None:
        """Stops holding it. A finalizer calls this, so it takes no lock."""
        self._dropped = True
        if self._call is not None and not fork.inherited():
            self._call.cancel()

    def end(self) -> None:
        """Has the server delete its things now. If the server cannot be told, it does so when the lease lapses."""
        was_held = self._call is not None and not self._dropped
        self.drop()
        if was_held:
            with contextlib.suppress(grpc.RpcError, ValueError):
                self._stub.EndLease(lease_pb2.EndLeaseRequest(lease=self._request.lease), LEAVE_SECONDS, self._metadata)

    def _open(self) -> None:
        self._call = call = self._stub.HoldLease(self._request, metadata=self._metadata)
        fork.spare_in_child(call)
        if self._dropped:
            call.cancel()
        cancellation.on_cancel(call.cancel)
        try:
            next(iter(call), None)
        except BaseException:
            call.cancel()
            raise

    def _hold(self) -> None:
        is_open = True
        while not self._dropped:
            try:
                if not is_open:
                    self._open()
                for _ in self._call or ():
                    pass
            except grpc.RpcError as error:
                if error.code() not in _CUT:
                    return
            except ValueError:  # The channel is closed.
                return
            is_open = False
            time.sleep(LEASE_PAUSE_SECONDS)
