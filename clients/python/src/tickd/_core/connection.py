"""The gRPC channel: its settings, its retries, and its failures as tickd's errors."""

from __future__ import annotations

import itertools
import secrets
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar, cast

import grpc

from tickd._core import cancellation, errors, fork, refusals
from tickd._core.discards import Discards
from tickd._core.endpoint import Endpoint
from tickd._core.lease import Lease
from tickd._core.limits import LEAVE_SECONDS, MAX_ATTEMPTS, RECONNECT_PAUSE_SECONDS, RECONNECT_SECONDS
from tickd._core.scene import without_json_place
from tickd._core.viewer import Viewer
from tickd._core.witness import Witness
from tickd.v1 import binding_pb2, checkpoint_pb2, service_pb2
from tickd.v1.service_pb2_grpc import SimulationServiceStub

if TYPE_CHECKING:
    from tickd._core.daemon import Daemon

_Request = TypeVar("_Request")
_Reply = TypeVar("_Reply")

_CHANNEL_OPTIONS: dict[str, int | str] = {
    # A state is never chunked, and that of a large world can pass 4 MiB.
    "grpc.max_receive_message_length": -1,
    # Pings find a server that vanished without closing the socket. The timeout outlasts a debugger's short stop.
    "grpc.keepalive_time_ms": 5_000,
    "grpc.keepalive_timeout_ms": 20_000,
    "grpc.http2.max_pings_without_data": 0,
    # By default gRPC waits up to two minutes to try again, and new channels to that address inherit the wait.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 250,
    "grpc.use_local_subchannel_pool": 1,
    # Otherwise an http_proxy meant for the web captures even loopback.
    "grpc.enable_http_proxy": 0,
}

_LOST = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.CANCELLED)
# gRPC raises a plain ValueError for a call on a closed channel.
_GRPC_ERRORS = (grpc.RpcError, grpc.FutureCancelledError, ValueError)
_CODES = {code.value[0]: code for code in grpc.StatusCode}
# Every status that tickd itself sends has this trailer.
_DETAILS_KEY = "grpc-status-details-bin"


class Connection:
    """One channel, shared by a client and its worlds. It keeps a private daemon alive for as long as any is."""

    def __init__(
        self, endpoint: Endpoint, channel_options: Mapping[str, int | str], daemon: Daemon | None = None
    ) -> None:
        self.endpoint = endpoint
        self.address = endpoint.address
        self.closed = False
        self.all_temporary = False
        self._metadata = endpoint.token.metadata()
        self._daemon = daemon
        self._durable_instance = ""
        fork.note_grpc_start()
        try:
            self._channel = endpoint.open_channel({**_CHANNEL_OPTIONS, **channel_options})
        except (TypeError, ValueError, OverflowError) as error:
            raise errors.invalid("channel_options", channel_options, "must map names to integers or strings") from error
        fork.spare_in_child(self._channel)
        self.stub = SimulationServiceStub(self._channel)
        self.discards = Discards(partial(_release, self.stub, self._metadata))
        self._lease = Lease(self.stub, self._metadata)
        weakref.finalize(self, self._lease.drop)
        self.witness = Witness()
        self.viewers: list[Viewer] = []
        # It takes requests as bytes, so that a binding can reuse its message and send the same step again.
        self._bind: grpc.StreamStreamMultiCallable[bytes, binding_pb2.BindResponse] = self._channel.stream_stream(
            "/tickd.v1.SimulationService/Bind", None, binding_pb2.BindResponse.FromString
        )

    def call(self, method: grpc.UnaryUnaryMultiCallable[_Request, _Reply], request: _Request) -> _Reply:
        """Makes a call, again if the connection breaks, and issues any warnings in its reply."""
        self.delete_discards()
        is_change = False
        if hasattr(request, "request_id"):
            request.request_id, is_change = secrets.token_hex(16), True
        reply = self.retrying(lambda: self._attempt(method, request), is_change=is_change)
        errors.warn(map(without_json_place, getattr(reply, "warnings", ())))
        return reply

    def delete_discards(self) -> None:
        """Deletes the checkpoints that nothing refers to any more."""
        if self.discards.names:
            fork.check()
            self.discards.delete()

    def lease(self, *, temporary: bool) -> str:
        """Gives the `lease` of a request that makes something. A private daemon needs none: it ends with its client."""
        if self._daemon is not None or not (temporary or self.all_temporary):
            return ""
        fork.check()
        return self._lease.take(lambda hold: self.retrying(lambda: self._translating(hold)))

    def can_tidy_after(self, error: BaseException | None) -> bool:
        """Whether the end of a `with` can make a call. If not, the attempt would only hide how the block ended."""
        return not (self.closed or fork.inherited() or isinstance(error, errors.UnavailableError))

    def remove(self, method: grpc.UnaryUnaryMultiCallable[_Request, _Reply], request: _Request) -> _Reply | None:
        """Makes a call that removes something and has no request id. It gives None if an earlier try did the work."""
        tries = itertools.count()

        def attempt() -> _Reply | None:
            is_retry = next(tries) > 0
            try:
                return self._attempt(method, request)
            except errors.NotFoundError:
                if is_retry:
                    return None
                raise

        return self.retrying(attempt)

    def server_info(self, timeout: float, *, wait_for_ready: bool = False) -> service_pb2.GetServerInfoResponse:
        """Asks once who is there."""
        info = self._attempt(self.stub.GetServerInfo, service_pb2.GetServerInfoRequest(), timeout, wait_for_ready)
        self._durable_instance = info.durable_instance
        return info

    def retrying(self, attempt: Callable[[], _Reply], *, is_change: bool = False) -> _Reply:
        """Runs something that is safe to repeat, and again each time that the connection breaks and soon comes back.

        A change is safe only with the server that knows its id, and not with the next one on the same state folder.
        """
        sent_to = self._durable_instance
        for _ in range(MAX_ATTEMPTS - 1):
            try:
                return attempt()
            except errors.DisconnectedError:
                if not self._comes_back():
                    raise
                if is_change and self._durable_instance not in ("", sent_to):
                    raise errors.UnavailableError(
                        f"cannot reach tickd at {self.address}: it restarted during the call, "
                        "which may or may not have been carried out"
                    ) from None
        return attempt()

    def send(self, method: grpc.StreamUnaryMultiCallable[_Request, _Reply], requests: Iterator[_Request]) -> _Reply:
        """Makes a call whose request is a stream."""
        fork.check()
        return self._translating(lambda: _result(method.future(requests, metadata=self._metadata)))

    def stream(self, method: grpc.UnaryStreamMultiCallable[_Request, _Reply], request: _Request) -> Stream[_Reply]:
        """Opens a stream of replies."""
        return Stream(lambda: method(request, metadata=self._metadata), self._translate)

    def bind(self, requests: Iterator[bytes]) -> Stream[binding_pb2.BindResponse]:
        """Opens a Bind stream."""
        return Stream(lambda: self._bind(requests, metadata=self._metadata), self._translate)

    def close(self) -> None:
        """Ends every open call, and the private daemon if there is one. In a forked child they are the parent's."""
        self.closed = True
        if fork.inherited():
            return
        try:
            for viewer in self.viewers:
                viewer.close()
            self._lease.end()
        finally:
            self._channel.close()
            if self._daemon is not None:
                self._daemon.close()

    def _attempt(
        self,
        method: grpc.UnaryUnaryMultiCallable[_Request, _Reply],
        request: _Request,
        timeout: float | None = None,
        wait_for_ready: bool | None = None,
    ) -> _Reply:
        fork.check()
        try:
            # A blocking call is the faster, but only Ctrl-C can cancel one.
            if cancellation.current.get() is None:
                return method(request, timeout, self._metadata, wait_for_ready=wait_for_ready)
            return _result(method.future(request, timeout, self._metadata, wait_for_ready=wait_for_ready))
        except _GRPC_ERRORS as error:
            raise self._translate(error) from None

    def _translating(self, call: Callable[[], _Reply]) -> _Reply:
        try:
            return call()
        except _GRPC_ERRORS as error:
            raise self._translate(error) from None

    def _comes_back(self) -> bool:
        deadline = time.monotonic() + RECONNECT_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            try:
                self.server_info(left, wait_for_ready=True)
            except errors.DisconnectedError:
                time.sleep(RECONNECT_PAUSE_SECONDS)
                continue
            except errors.UnavailableError:
                return False
            return True
        return False

    def _translate(self, error: Exception) -> errors.Error:
        if self.closed:
            return errors.ClosedError(f"the client of {self.address} is closed")
        if isinstance(error, StopIteration):
            return errors.UnavailableError(f"cannot reach tickd at {self.address}: the stream ended")
        if not isinstance(error, grpc.RpcError):
            return errors.Error(f"cannot call tickd at {self.address}: {str(error) or 'cancelled'}")
        code, message = error.code(), error.details()
        trailers = dict(cast("Iterable[tuple[str, bytes]]", error.trailing_metadata() or ()))
        from_tickd = _DETAILS_KEY in trailers
        if code == grpc.StatusCode.OUT_OF_RANGE and not from_tickd:
            # How the server's transport refuses a request that is too large.
            code = grpc.StatusCode.RESOURCE_EXHAUSTED
        if code == grpc.StatusCode.UNAUTHENTICATED:
            return self.endpoint.token.refused(self.address)
        if code in refusals.KINDS:
            return refusals.refusal(code, message or code.name, refusals.read_details(trailers.get(_DETAILS_KEY, b"")))
        if code in _LOST:
            broke = code == grpc.StatusCode.UNAVAILABLE and not from_tickd
            kind = errors.DisconnectedError if broke else errors.UnavailableError
            return kind(f"cannot reach tickd at {self.address}: {message}")
        return errors.ProtocolError(f"unexpected reply from {self.address}: {code.name}: {message}")

    def refusal(self, message: binding_pb2.Refusal) -> errors.Error:
        """Reads an error that came as a reply."""
        code = _CODES.get(message.code, grpc.StatusCode.UNKNOWN)
        if code in refusals.KINDS:
            return refusals.refusal(code, message.message, message.metadata)
        kind = errors.UnavailableError if code in _LOST else errors.ProtocolError
        return kind(f"tickd at {self.address} refused the step: {code.name}: {message.message}")


class Stream(Generic[_Reply]):
    """The replies to one call. Any thread may `cancel` it, and an interrupted read does."""

    def __init__(
        self, start: Callable[[], grpc._CallIterator[_Reply]], translate: Callable[[Exception], errors.Error]
    ) -> None:
        fork.check()
        try:
            self._call = start()
        except _GRPC_ERRORS as error:
            raise translate(error) from None
        fork.spare_in_child(self._call)
        self._replies = iter(self._call)
        self._translate = translate
        self.cancelled = False

    def cancel(self) -> None:
        """Ends the call, unless it is the parent's."""
        self.cancelled = True
        if not fork.inherited():
            self._call.cancel()

    def receive(self) -> _Reply:
        """Waits for the next reply of a stream that should not end."""
        reply = self._next()
        if reply is None:
            raise self._translate(StopIteration())
        return reply

    def __iter__(self) -> Iterator[_Reply]:
        while (reply := self._next()) is not None:
            yield reply

    def _next(self) -> _Reply | None:
        fork.check()
        cancellation.on_cancel(self.cancel)
        try:
            return next(self._replies, None)
        except _GRPC_ERRORS as error:
            raise self._translate(error) from None
        except BaseException:
            self.cancel()
            raise


def _release(stub: SimulationServiceStub, metadata: tuple[tuple[str, str], ...], checkpoint: str) -> bool:
    """Gives whether the checkpoint is gone."""
    try:
        stub.DeleteCheckpoint(checkpoint_pb2.DeleteCheckpointRequest(checkpoint=checkpoint), LEAVE_SECONDS, metadata)
    except _GRPC_ERRORS as error:
        return isinstance(error, grpc.RpcError) and error.code() == grpc.StatusCode.NOT_FOUND
    return True


def _result(future: grpc._CallFuture[_Reply]) -> _Reply:
    try:
        cancellation.on_cancel(future.cancel)
        return future.result()
    finally:
        future.cancel()
