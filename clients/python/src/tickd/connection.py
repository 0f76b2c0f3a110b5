"""The gRPC channel: its settings, its token, and its failures as tickd's errors."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Generic, TypeVar

import grpc

from tickd import arguments, errors
from tickd.scene import without_json_place
from tickd.v1.service_pb2_grpc import SimulationServiceStub

if TYPE_CHECKING:
    from tickd.daemon import Daemon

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
    "grpc.max_reconnect_backoff_ms": 1_000,
    "grpc.use_local_subchannel_pool": 1,
    # Otherwise an http_proxy meant for the web captures even loopback.
    "grpc.enable_http_proxy": 0,
}

_REFUSALS: dict[grpc.StatusCode, type[errors.Error]] = {
    grpc.StatusCode.INVALID_ARGUMENT: errors.InvalidArgumentError,
    grpc.StatusCode.NOT_FOUND: errors.NotFoundError,
    grpc.StatusCode.ALREADY_EXISTS: errors.AlreadyExistsError,
    grpc.StatusCode.FAILED_PRECONDITION: errors.FailedPreconditionError,
    grpc.StatusCode.RESOURCE_EXHAUSTED: errors.ResourceExhaustedError,
    # How the server's transport refuses a request that is too large.
    grpc.StatusCode.OUT_OF_RANGE: errors.ResourceExhaustedError,
    grpc.StatusCode.ABORTED: errors.AbortedError,
    grpc.StatusCode.UNAUTHENTICATED: errors.PermissionDeniedError,
    grpc.StatusCode.PERMISSION_DENIED: errors.PermissionDeniedError,
    grpc.StatusCode.INTERNAL: errors.InternalError,
}
_LOST = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.CANCELLED)


class Connection:
    """One channel, shared by a client and its worlds. It keeps a private daemon alive for as long as any is."""

    def __init__(
        self, address: str, token: str, channel_options: Mapping[str, int | str], daemon: Daemon | None = None
    ) -> None:
        self.address = _checked_address(address)
        self.closed = False
        self._metadata = (("authorization", f"Bearer {_checked_token(token)}"),) if token != "" else ()
        self._daemon = daemon
        try:
            options = list({**_CHANNEL_OPTIONS, **channel_options}.items())
            self._channel = grpc.insecure_channel(f"dns:///{self.address}", options)
        except (TypeError, ValueError, OverflowError) as error:
            raise errors.invalid("channel_options", channel_options, "must map names to integers or strings") from error
        self.stub = SimulationServiceStub(self._channel)

    def call(
        self, method: grpc.UnaryUnaryMultiCallable[_Request, _Reply], request: _Request, timeout: float | None = None
    ) -> _Reply:
        """Makes a call, and issues any warnings in its reply."""
        try:
            reply = method(request, timeout=timeout, metadata=self._metadata)
        except (grpc.RpcError, ValueError) as error:
            raise self._translate(error) from None
        errors.warn(map(without_json_place, getattr(reply, "warnings", ())))
        return reply

    def send(self, method: grpc.StreamUnaryMultiCallable[_Request, _Reply], requests: Iterator[_Request]) -> _Reply:
        """Makes a call whose request is a stream."""
        try:
            return method(requests, metadata=self._metadata)
        except (grpc.RpcError, ValueError) as error:
            raise self._translate(error) from None

    def stream(self, method: grpc.UnaryStreamMultiCallable[_Request, _Reply], request: _Request) -> Stream[_Reply]:
        """Opens a stream of replies."""
        try:
            call = method(request, metadata=self._metadata)
        except (grpc.RpcError, ValueError) as error:
            raise self._translate(error) from None
        return Stream(call, call.cancel, self._translate)

    def close(self) -> None:
        """Ends every open call, and the private daemon if there is one."""
        self.closed = True
        self._channel.close()
        if self._daemon is not None:
            self._daemon.stop()

    def _translate(self, error: Exception) -> errors.Error:
        # gRPC raises a plain ValueError for a call on a closed channel.
        if self.closed:
            return errors.ClosedError(f"the client of {self.address} is closed")
        if not isinstance(error, grpc.RpcError):
            return errors.Error(f"cannot call tickd at {self.address}: {error}")
        code, message = error.code(), error.details()
        if code in _REFUSALS:
            return _REFUSALS[code](without_json_place(message or code.name))
        if code in _LOST:
            return errors.UnavailableError(f"cannot reach tickd at {self.address}: {message}")
        return errors.ProtocolError(f"unexpected reply from {self.address}: {code.name}: {message}")


class Stream(Generic[_Reply]):
    """The replies to one call. Any thread may `cancel` it."""

    def __init__(
        self, replies: Iterator[_Reply], cancel: Callable[[], object], translate: Callable[[Exception], errors.Error]
    ) -> None:
        self._replies = replies
        self._translate = translate
        self.cancel = cancel

    def __iter__(self) -> Iterator[_Reply]:
        try:
            yield from self._replies
        except (grpc.RpcError, ValueError) as error:
            raise self._translate(error) from None


def _checked_address(address: str) -> str:
    host_and_port = arguments.text("address", address).removeprefix("http://")
    match = re.fullmatch(r"(?:[\w.-]+|\[[\w:.%]+\]):(\d{1,5})", host_and_port, re.ASCII)
    if match is None or not 0 < int(match[1]) < 2**16:
        raise errors.invalid("address", address, "must be HOST:PORT")
    return host_and_port


def _checked_token(token: object) -> str:
    if not (isinstance(token, str) and token.isascii() and token.isprintable()):
        # The value is a secret, so it is not quoted.
        raise errors.InvalidArgumentError("token: must be printable ASCII")
    return token
