"""Where a server is and how to be let in, from arguments and the TICKD_* variables."""

from __future__ import annotations

import os
import re
import ssl
import urllib.parse
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import grpc

from tickd._core import arguments, errors
from tickd._core.limits import MAX_CA_FILE_BYTES, MAX_SOCKET_PATH_BYTES
from tickd._core.tokens import Token, choose_token

DEFAULT_ADDRESS = "127.0.0.1:50051"

File: TypeAlias = str | os.PathLike[str]

_TLS, _UNIX = "tls://", "unix:"
_HOST_AND_PORT = re.compile(r"(?:[\w.-]+|\[[\w:.%]+\]):(\d{1,5})", re.ASCII)
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[\sA-Za-z0-9+/=]+-----END CERTIFICATE-----")


@dataclass(frozen=True)
class Tls:
    """What a server's certificate is checked against: `roots` are PEM, and None leaves the choice to gRPC."""

    ca: Path | None
    name: str | None
    roots: bytes | None = field(repr=False)

    def context(self) -> ssl.SSLContext:
        """Gives the same check, for Python's own sockets."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if self.roots is None:
            context.load_default_certs()
        else:
            context.load_verify_locations(cadata=self.roots.decode())
        return context


@dataclass(frozen=True)
class Endpoint:
    """A checked address, and what goes with it."""

    address: str
    token: Token
    tls: Tls | None = None

    @property
    def socket_path(self) -> str | None:
        """The Unix socket, if it is one."""
        return self.address.removeprefix(_UNIX) if self.address.startswith(_UNIX) else None

    @property
    def host_and_port(self) -> str:
        """The address without its scheme, unless it is a Unix socket."""
        return self.address.removeprefix(_TLS)

    def open_channel(self, options: Mapping[str, int | str]) -> grpc.Channel:
        """Makes a channel, which connects when it is first used."""
        if (path := self.socket_path) is not None:
            # gRPC would send the path as the authority, which HTTP/2 servers refuse.
            options = {"grpc.default_authority": "localhost", **options}
            return grpc.insecure_channel(_UNIX + urllib.parse.quote(os.fsencode(path)), list(options.items()))
        target = f"dns:///{urllib.parse.quote(self.host_and_port, safe=':[]')}"
        if self.tls is None:
            return grpc.insecure_channel(target, list(options.items()))
        if self.tls.name is not None:
            options = {"grpc.ssl_target_name_override": self.tls.name, **options}
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(self.tls.roots), list(options.items()))

    def environment(self) -> dict[str, str]:
        """Gives every variable that a client reads. Those that do not apply are empty, which is unset."""
        return {
            "TICKD_ADDRESS": self.address,
            "TICKD_TOKEN": self.token.value,
            "TICKD_TOKEN_FILE": "",
            "TICKD_TLS_CA": str((self.tls and self.tls.ca) or ""),
            "TICKD_TLS_NAME": (self.tls and self.tls.name) or "",
        }


def find_endpoint(address: object, token: object, token_file: object, tls_ca: object, tls_name: object) -> Endpoint:
    """Checks the arguments of `connect`, and fills in those that are None."""
    source, address = _setting("address", address)
    address = DEFAULT_ADDRESS if address is None else _checked_address(source, address)
    chosen = choose_token(address, token, token_file)
    if address.startswith(_TLS):
        return Endpoint(address, chosen, _checked_tls(tls_ca, tls_name))
    for name, value in (("tls_ca", tls_ca), ("tls_name", tls_name)):
        if value is not None:
            raise errors.InvalidArgumentError(
                f"{name}: applies only to TLS, and {address} is not; give tls://HOST:PORT"
            )
    return Endpoint(address, chosen)


def _setting(name: str, given: object) -> tuple[str, object]:
    """Gives an argument or else its variable, after the name that an error should blame."""
    variable = f"TICKD_{name.upper()}"
    return (variable, os.environ.get(variable) or None) if given is None else (name, given)


def _checked_address(source: str, given: object) -> str:
    if isinstance(given, str) and given.startswith(_UNIX):
        return _UNIX + _checked_socket_path(source, given)
    address = arguments.text(source, given)
    scheme = _TLS if address.startswith(_TLS) else ""
    match = _HOST_AND_PORT.fullmatch(address.removeprefix(scheme or "http://"))
    if match is None or not 0 < int(match[1]) < 2**16:
        raise errors.invalid(source, given, "must be HOST:PORT, tls://HOST:PORT or unix:PATH")
    return scheme + match[0]


def _checked_socket_path(source: str, address: str) -> str:
    path = address.removeprefix(_UNIX).removeprefix("//")
    if not path or "\0" in path:
        raise errors.invalid(source, address, "must be unix:PATH")
    # The working folder may have changed by the time that the client reconnects.
    for form in (str(Path(path).absolute()), path):
        if len(os.fsencode(form)) <= MAX_SOCKET_PATH_BYTES:
            return form
    raise errors.invalid(source, address, f"a socket's path may have at most {MAX_SOCKET_PATH_BYTES} bytes")


def _checked_tls(given_ca: object, given_name: object) -> Tls:
    source, name = _setting("tls_name", given_name)
    if not (name is None or (isinstance(name, str) and re.fullmatch(r"[\w.:-]+", name, re.ASCII))):
        raise errors.invalid(source, name, "must be a host's name or its IP address")
    source, ca = _setting("tls_ca", given_ca)
    if ca is None:
        # gRPC's default is a list of its own, which lacks any authority that was added to this machine.
        system = ssl.get_default_verify_paths().cafile
        return Tls(None, name, (_certificates("the system's roots", Path(system)) or None) if system else None)
    path = arguments.path(source, ca).absolute()
    tls = Tls(path, name, _certificates(source, path))
    try:
        tls.context()
    except (ssl.SSLError, ValueError):
        raise errors.InvalidArgumentError(
            f"{source}: {path} does not hold PEM certificates; give that of the authority that signed the server's"
        ) from None
    return tls


def _certificates(source: str, path: Path) -> bytes:
    return b"\n".join(_CERTIFICATE.findall(arguments.file_content(source, path, MAX_CA_FILE_BYTES)))
