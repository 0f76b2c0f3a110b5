"""Which token a client sends."""

from __future__ import annotations

import os
import weakref
from dataclasses import dataclass

from tickd._core import arguments, errors
from tickd._core.limits import MAX_TOKEN_FILE_BYTES

_WAYS_TO_GIVE = "token= or token_file=, or set TICKD_TOKEN or TICKD_TOKEN_FILE"


class Secret(str):
    """Text that stays out of every repr, such as a traceback's list of arguments."""

    def __repr__(self) -> str:
        return "<secret>" if self else "''"


@dataclass(frozen=True)
class Token:
    """A token, which is empty for none, and where it came from."""

    value: Secret
    origin: str

    def metadata(self) -> tuple[tuple[str, str], ...]:
        """Gives the headers of a call."""
        return (("authorization", Secret(f"Bearer {self.value}")),) if self.value else ()

    def refused(self, address: str) -> errors.UnauthenticatedError:
        """Makes the error for a server that will not have it."""
        if not self.value:
            return errors.UnauthenticatedError(f"tickd at {address} needs a token; give {_WAYS_TO_GIVE}")
        return errors.UnauthenticatedError(
            f"tickd at {address} refused the token from {self.origin}; give the one that the server was started with"
        )


private_tokens: weakref.WeakValueDictionary[str, Token] = weakref.WeakValueDictionary()
"""Those of the daemons that this process is running, by address."""


def choose_token(address: str, token: object, token_file: object) -> Token:
    """An argument comes first. The variables come last, as they are never meant for a private daemon."""
    if token is not None and token_file is not None:
        raise errors.InvalidArgumentError("token_file: cannot be given with token; give one of them")
    if token is not None:
        return _checked("token", token, "the argument")
    if token_file is not None:
        return _read("token_file", token_file)
    if (private := private_tokens.get(address)) is not None:
        return private
    if not os.environ.get("TICKD_TOKEN") and (path := os.environ.get("TICKD_TOKEN_FILE")):
        return _read("TICKD_TOKEN_FILE", path)
    return _checked("TICKD_TOKEN", Secret(os.environ.get("TICKD_TOKEN", "")), "TICKD_TOKEN")


def _read(field: str, path: object) -> Token:
    file = arguments.path(field, path)
    token = Secret(arguments.file_content(field, file, MAX_TOKEN_FILE_BYTES).strip().decode("latin-1"))
    if not token:
        raise errors.InvalidArgumentError(f"{field}: {file} is empty; write the token in it")
    return _checked(f"{field}: the token in {file}", token, str(file))


def _checked(field: str, token: object, origin: str) -> Token:
    if not (isinstance(token, str) and token.isascii() and token.isprintable()):
        # The value is a secret, so it is not quoted.
        raise errors.InvalidArgumentError(f"{field}: must be printable ASCII")
    return Token(Secret(token), origin)
