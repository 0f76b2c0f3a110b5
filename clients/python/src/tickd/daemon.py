"""A private server process."""

import os
from collections.abc import Sequence
from typing import IO

from tickd.child import Child, find_program

_READY = "listening on "


class Daemon(Child):
    """A `tickd serve` or `tickd replay` on a free loopback port."""

    def __init__(self, command: str, arguments: Sequence[str], timeout: float) -> None:
        # Those variables are meant for a shared server.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TICKD_")}
        super().__init__([find_server(), command, "--listen", "127.0.0.1:0", *arguments], environment)
        try:
            self.address = self.read(_read_address, timeout)
        except OSError as error:
            raise self.fail("cannot launch", error) from None
        except BaseException:
            self.stop()
            raise


def find_server() -> str:
    """Gives $TICKD_BIN, or else `tickd` on PATH."""
    return find_program("tickd", "TICKD_BIN")


def _read_address(stdout: IO[bytes]) -> str:
    line = stdout.readline().decode(errors="replace")
    if not line.startswith(_READY):
        raise OSError(f"it printed {line!r} in place of its address" if line else "it exited")
    return line.removeprefix(_READY).strip()
