"""The ways to get a client: from a running server, or from a private one."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Mapping

from tickd._core import arguments
from tickd._core.client import Client
from tickd._core.connection import Connection
from tickd._core.daemon import Daemon
from tickd._core.diagnosis import diagnose
from tickd._core.endpoint import File, find_endpoint
from tickd._core.errors import DisconnectedError, invalid


def connect(
    address: str | None = None,
    *,
    token: str | None = None,
    token_file: File | None = None,
    tls_ca: File | None = None,
    tls_name: str | None = None,
    timeout: float = 5.0,
    channel_options: Mapping[str, int | str] | None = None,
) -> Client:
    """Connects to a running server.

    Args:
        address: HOST:PORT, tls://HOST:PORT or unix:PATH. By default $TICKD_ADDRESS, or else 127.0.0.1:50051.
        token: Sent with every call; "" is none. By default that of a daemon that this process launched at the address,
            or else $TICKD_TOKEN, or else what the file $TICKD_TOKEN_FILE holds.
        token_file: A file that holds the token.
        tls_ca: A PEM file of the authorities to trust. By default $TICKD_TLS_CA, or else the system's.
        tls_name: The name to expect in the server's certificate. By default $TICKD_TLS_NAME, or else the host.
        timeout: Seconds to wait for the first answer. A refused connection fails at once.
        channel_options: gRPC channel arguments, which override the library's.

    Raises:
        UnavailableError: No server answered. It is a `TlsError` or a `CertificateError` if that was why.
        UnauthenticatedError: The token is missing or wrong.
        PermissionDeniedError: The Unix socket is another user's.
    """
    endpoint = find_endpoint(address, token, token_file, tls_ca, tls_name)
    timeout = _checked_timeout(timeout)
    try:
        return _greet(Connection(endpoint, channel_options or {}), timeout)
    except DisconnectedError as error:
        raise diagnose(endpoint) or error from None


def launch(
    scene: str | os.PathLike[str] | None = None,
    *,
    paused: bool = False,
    cores: int | None = None,
    limits: Mapping[str, int | str] | None = None,
    timeout: float = 30.0,
) -> Client:
    """Starts a private `tickd serve` on a free loopback port, and connects to it.

    The program is $TICKD_BIN, or else that of the tickd-server wheel, or else `tickd` on PATH.
    It ends when the client is closed, or with this process.
    A random token keeps other users out: `World.open_viewer` lets a viewer in, and `Client.environment` any program.

    Args:
        scene: A path or a built-in scene's name, to serve as the world "default". By default, the demo.
        paused: Whether that world starts paused, at tick 0. Otherwise the server's clock runs it.
        cores: How many it uses. By default, all.
        limits: The server's limits to change, by the names in `Client.limits`: `{"worlds": 10_000}`.
        timeout: Seconds to wait for the server to be ready.

    Raises:
        LaunchError: The program was not found, or did not start. The message holds what it said.
    """
    timeout = _checked_timeout(timeout)
    flags = ["--paused"] if arguments.flag("paused", paused) else []
    flags += [] if cores is None else [f"--cores={arguments.count('cores', cores)}"]
    flags += _limit_flags({} if limits is None else limits)
    if scene is not None:
        if not isinstance(scene, str | os.PathLike) or "\0" in os.fsdecode(scene):
            raise invalid("scene", scene, "must be a path or a built-in scene's name; give a dict to load() instead")
        flags += ["--", os.fsdecode(scene)]
    return _start("serve", flags, timeout)


def replay(path: str | os.PathLike[str], *, epoch: int | None = None, timeout: float = 30.0) -> Client:
    """Starts a private `tickd replay --serve` as `launch` does, whose world "default" plays a recording.

    That world is paused at its first tick, and its history is the recording: read or fork any tick of it.

    Args:
        path: An MCAP file that tickd wrote.
        epoch: Which one to play. By default, the last in which a tick ran.
        timeout: Seconds to wait for the server to be ready.

    Raises:
        LaunchError: As from `launch`, or the file cannot be played.
    """
    flags = [] if epoch is None else [f"--epoch={arguments.count('epoch', epoch)}"]
    return _start("replay", ["--serve", *flags, "--", str(arguments.path("path", path))], _checked_timeout(timeout))


def _start(command: str, flags: list[str], timeout: float) -> Client:
    daemon = Daemon(command, flags, timeout)
    return _greet(Connection(daemon.endpoint, {}, daemon), timeout)


def _greet(connection: Connection, timeout: float) -> Client:
    try:
        return Client(connection, connection.server_info(timeout))
    except BaseException:
        connection.close()
        raise


def _limit_flags(limits: object) -> list[str]:
    if not isinstance(limits, Mapping):
        raise invalid("limits", limits, "must be a dict of numbers by name")
    flags = []
    for name, value in limits.items():
        amount = value if isinstance(value, str) else arguments.count(f"limits[{name!r}]", value)
        if not re.fullmatch(r"[\w-]+=[\w. ]+", setting := f"{name}={amount}", re.ASCII):
            raise invalid(f"limits[{name!r}]", value, 'must be a limit\'s name, with a number or a size such as "2GiB"')
        flags.append(f"--limit={setting}")
    return flags


def _checked_timeout(timeout: float) -> float:
    seconds = arguments.number("timeout", timeout)
    if not 0 < seconds <= threading.TIMEOUT_MAX:
        raise invalid("timeout", timeout, "must be a finite number of seconds above 0")
    return seconds
