"""Gymnasium's render modes, by way of the `tickd-viewer` program."""

from __future__ import annotations

import contextlib
import re
import subprocess
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import IO, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tickd._core import arguments
from tickd._core.child import Child
from tickd._core.client import Client
from tickd._core.errors import ClosedError, Error, invalid
from tickd._core.limits import FRAME_SECONDS
from tickd._core.programs import find_viewer
from tickd._core.viewer import start_viewer

RenderMode: TypeAlias = Literal["human", "rgb_array"]
Image: TypeAlias = NDArray[np.uint8]

RENDER_MODES = ("human", "rgb_array")

_MOST_HEADER_BYTES = 64


class Renderer:
    """One viewer process for an environment. It starts when needed, as libraries set a mode and never draw."""

    def __init__(self, mode: RenderMode | None, width: int, height: int, follow: str | None) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise invalid("render_mode", mode, 'must be "human", "rgb_array" or None')
        for field, pixels in (("width", width), ("height", height)):
            if arguments.count(field, pixels, bits=32) == 0:
                raise invalid(field, pixels, "must be at least 1")
        self._mode = mode
        self._size = f"{width}x{height}"
        self._flags = [] if follow is None else [f"--follow={arguments.text('follow', follow)}"]
        self._viewer: Child | None = None
        self._closed = False
        if mode == "human":
            find_viewer()

    def show(self, sim: Client, world: str, resume: Callable[[], object] | None = None) -> bool:
        """In "human" mode, opens the window once. Gives whether it is open: closing it does not end a run.

        `resume` is called when it closes, as a pause that it left behind would hold a step for ever.
        """
        if self._mode != "human" or self._closed:
            return False
        if self._viewer is None:
            self._viewer = self._start(sim, world)
            if resume is not None:
                waiting = self._viewer.process, resume
                threading.Thread(target=_after_exit, args=waiting, name="tickd-window", daemon=True).start()
        if self._viewer.stop.alive and (code := self._viewer.process.poll()) is not None:
            failure = self._viewer.fail("the run goes on without a window from", f"it exited with {code}")
            if code != 0:
                warnings.warn(str(failure), RuntimeWarning, stacklevel=2)
        return self._viewer.stop.alive

    def draw(self, sim: Client, worlds: Sequence[str]) -> tuple[Image, ...]:
        """Gives a picture of each world as it is now."""
        if self._closed:
            raise ClosedError("the environment is closed")
        # One that failed is tried afresh.
        if self._viewer is None or not self._viewer.stop.alive:
            self._viewer = self._start(sim, worlds[0], "--frames", "--size", self._size)
        try:
            return tuple(_draw(self._viewer, world) for world in worlds)
        except OSError as error:
            raise self._viewer.fail("cannot draw with", error) from None
        except BaseException:
            # Its next picture would be the one that was interrupted.
            self._viewer.stop()
            raise

    def close(self) -> None:
        """Ends the viewer."""
        self._closed = True
        if self._viewer is not None:
            self._viewer.stop()

    def _start(self, sim: Client, world: str, *flags: str) -> Child:
        return start_viewer(sim.address, sim.environment(), world, [*self._flags, *flags])


def _after_exit(process: subprocess.Popen[bytes], resume: Callable[[], object]) -> None:
    process.wait()
    # The environment may be closing too.
    with contextlib.suppress(Error):
        resume()


def _draw(viewer: Child, world: str) -> Image:
    assert viewer.process.stdin is not None
    # If it has exited, the read says so.
    with contextlib.suppress(BrokenPipeError):
        viewer.process.stdin.write(f"{world}\n".encode())
    return viewer.read(_read_ppm, FRAME_SECONDS)


def _read_ppm(pipe: IO[bytes]) -> Image:
    header = b""
    while (match := re.fullmatch(rb"P6\s+(\d+)\s+(\d+)\s+255\s", header)) is None:
        if len(header) == _MOST_HEADER_BYTES:
            raise OSError(f"it printed {header!r} in place of a picture")
        header += _read_some(pipe, 1)
    shape = int(match[2]), int(match[1]), 3
    pixels = bytearray()
    while left := shape[0] * shape[1] * 3 - len(pixels):
        pixels += _read_some(pipe, left)
    return np.frombuffer(pixels, np.uint8).reshape(shape)


def _read_some(pipe: IO[bytes], most: int) -> bytes:
    if not (data := pipe.read(most)):
        raise OSError("it exited")
    return data
