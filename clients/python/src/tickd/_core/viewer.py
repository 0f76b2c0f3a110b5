"""Windows of `tickd-viewer` that a client opens."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable

from tickd._core import cancellation
from tickd._core.child import Child
from tickd._core.endpoint import Endpoint
from tickd._core.limits import FRAME_SECONDS, VIEWER_POLL_SECONDS
from tickd._core.programs import find_viewer


def start_viewer(address: str, variables: dict[str, str], world: str, flags: Iterable[str]) -> Child:
    """The token goes among the variables, since every user can read a program's arguments."""
    return Child([find_viewer(), address, f"--world={world}", *flags], os.environ | variables)


class Viewer:
    """A window from `World.open_viewer`. It closes at `close`, at the end of a `with`, or with its client."""

    def __init__(self, endpoint: Endpoint, world: str, flags: Iterable[str], watchers: Callable[[], int]) -> None:
        self._world = world
        fewest = watchers()
        self._child = start_viewer(endpoint.address, endpoint.environment(), world, flags)
        deadline = time.monotonic() + FRAME_SECONDS
        try:
            while (now := watchers()) <= fewest and self.is_open:
                if time.monotonic() > deadline:
                    raise self._child.fail("cannot open", f"it was not watching within {FRAME_SECONDS:g} s")
                fewest = now
                time.sleep(VIEWER_POLL_SECONDS)
            self._check()
        except BaseException:
            self.close()
            raise

    @property
    def is_open(self) -> bool:
        """False once it has been closed, from here or by hand."""
        return self._child.process.poll() is None

    def wait(self) -> None:
        """Returns once the window has been closed. It raises `LaunchError` if the viewer failed."""
        cancellation.on_cancel(self.close)
        self._child.process.wait()
        self._check()
        self.close()

    def close(self) -> None:
        """Closes the window."""
        self._child.stop()

    def __enter__(self) -> Viewer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Viewer of {self._world!r}{'' if self.is_open else ', closed'}>"

    def _check(self) -> None:
        # One that was stopped from here has not failed.
        if (code := self._child.process.poll()) and self._child.stop.alive:
            raise self._child.fail("no window from", f"it exited with {code}")
