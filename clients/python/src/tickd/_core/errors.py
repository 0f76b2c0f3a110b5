"""What the library raises, and what it warns of."""

import difflib
import inspect
import reprlib
import warnings
from collections.abc import Iterable, Mapping
from types import MappingProxyType


class Error(Exception):
    """The base of every failure. A refused call changes nothing, and `str(error)` is the server's message.

    Attributes:
        details: The parts of a server's refusal, each if it has one: "field", "value", "problem" and "remedy", and for
            a place in a file "file", "line" and "column". It is empty for a failure that this library finds itself.
    """

    details: Mapping[str, str] = MappingProxyType({})


class InvalidArgumentError(Error, ValueError):
    """An argument or a scene is wrong. The message names the field."""


class NotFoundError(Error, KeyError):
    """There is no such world, body, joint, sensor, checkpoint, recording, file or built-in scene."""

    def __str__(self) -> str:
        # KeyError would put the message in quotes.
        return Exception.__str__(self)


class AlreadyExistsError(Error):
    """The name is taken."""


class FailedPreconditionError(Error):
    """The world is in no state for this call: a step while the server's clock runs, for one."""


class ResourceExhaustedError(Error):
    """A limit was reached."""


class OutOfRangeError(Error, IndexError):
    """The world's history does not hold that tick."""


class DataLossError(Error):
    """A checkpoint's or a recording's file is damaged, or a recording ended early."""


class AbortedError(Error):
    """Someone reset, loaded, restored or rewound the world during a step."""


class PermissionDeniedError(Error):
    """The token may only watch, or the Unix socket is another user's."""


class UnauthenticatedError(PermissionDeniedError):
    """The token is missing or wrong."""


class InternalError(Error):
    """Something broke inside the server."""


class UnavailableError(Error, ConnectionError):
    """No server answered, or it went away. The message names the address."""


class DisconnectedError(UnavailableError):
    """The connection broke or was refused, as opposed to the server saying that it is going away."""


class TlsError(UnavailableError):
    """Only one of the client and the server speaks TLS."""


class CertificateError(TlsError):
    """The server's certificate is not trusted, is out of date, or is for another name."""


class ForkError(Error):
    """This process was forked from one that had connected, which gRPC does not survive."""


class ProtocolError(Error):
    """The other end does not speak this version of tickd's protocol."""


class ClosedError(Error):
    """The client, the binding or the checkpoint has been closed."""


class FileError(Error, OSError):
    """A file could not be read from or written to this machine's disk."""


class SceneFileError(FileError):
    """A scene file could not be read from disk."""


class LaunchError(Error):
    """A private daemon or a viewer could not be started."""


class ServerWarning(UserWarning):
    """The call worked, but the server clamped, repaired or ignored something."""


def _name_publicly(kind: type[Exception]) -> None:
    """A traceback then shows the name to catch, and a pickle one that will last."""
    kind.__module__ = "tickd"
    for subclass in kind.__subclasses__():
        _name_publicly(subclass)


_name_publicly(Error)
_name_publicly(ServerWarning)


def invalid(field: str, value: object, problem: str) -> InvalidArgumentError:
    """Makes an error that reads like the server's own."""
    return InvalidArgumentError(f"{field} = {reprlib.repr(value)}: {problem}")


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """Gives the end of a message that names the nearest candidate, or nothing if none is near."""
    return "".join(f"; did you mean {near!r}?" for near in difflib.get_close_matches(word, candidates, n=1))


def warn(messages: Iterable[str]) -> None:
    """Issues the server's warnings, from the line that called into this package."""
    for message in messages:
        frame, level = inspect.currentframe(), 1
        while frame is not None and str(frame.f_globals.get("__package__")).partition(".")[0] == "tickd":
            frame, level = frame.f_back, level + 1
        warnings.warn(message, ServerWarning, stacklevel=level)
