"""A private server process."""

import os
import secrets
from collections.abc import Sequence
from typing import IO

from tickd._core.child import Child
from tickd._core.endpoint import Endpoint
from tickd._core.programs import find_server
from tickd._core.tokens import Secret, Token, private_tokens

_READY = "listening on "


class Daemon(Child):
    """A `tickd serve` or `tickd replay` on a free loopback port, with a token that keeps other users out."""

    def __init__(self, command: str, arguments: Sequence[str], timeout: float) -> None:
        # Those variables are meant for a shared server.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TICKD_")}
        # Every user can read a program's arguments, but not its environment.
        token = Token(Secret(secrets.token_hex(32)), "tickd.launch()")
        environment["TICKD_TOKEN"] = token.value
        super().__init__([find_server(), command, "--listen", "127.0.0.1:0", *arguments], environment)
        try:
            self.endpoint = Endpoint(self.read(_read_address, timeout), token)
        except OSError as error:
            raise self.fail("cannot launch", error) from None
        except BaseException:
            self.stop()
            raise
        private_tokens[self.endpoint.address] = token

    def close(self) -> None:
        """Ends it. Its port may then go to another server, which must not be sent its token."""
        if private_tokens.get(self.endpoint.address) is self.endpoint.token:
            private_tokens.pop(self.endpoint.address, None)
        self.stop()


def _read_address(stdout: IO[bytes]) -> str:
    line = stdout.readline().decode(errors="replace")
    if not line.startswith(_READY):
        raise OSError(f"it printed {line!r} in place of its address" if line else "it exited")
    return line.removeprefix(_READY).strip()
