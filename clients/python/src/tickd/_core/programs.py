"""Finds the server's and the viewer's programs."""

import contextlib
import importlib.metadata
import os
import shutil
from pathlib import Path

from tickd._core.errors import LaunchError


def find_server() -> str:
    """Gives $TICKD_BIN, or else the `tickd` of the tickd-server wheel, or else the one on PATH."""
    return _find("tickd", "TICKD_BIN", "tickd-server")


def find_viewer() -> str:
    """Like `find_server`, but the viewer beside the server comes before the wheel's."""
    beside_server = None
    with contextlib.suppress(LaunchError):
        beside_server = str(Path(find_server()).resolve().parent)
    return _find("tickd-viewer", "TICKD_VIEWER_BIN", "tickd-viewer", beside_server)


def _find(name: str, variable: str, wheel: str, first_folder: str | None = None) -> str:
    if chosen := os.environ.get(variable):
        if program := shutil.which(chosen):
            return program
        raise LaunchError(f"{variable} = {chosen!r}: is not a program that can be run")
    # The wheel comes before PATH, so that a virtual environment runs the same program whether or not it is activated.
    first = first_folder and shutil.which(name, path=first_folder)
    if program := first or _installed_by(wheel, name) or shutil.which(name):
        return program
    where = f"in {first_folder} or on PATH" if first_folder else "on PATH"
    raise LaunchError(f"{name} is not {where}; put it there, install the {wheel} wheel, or set {variable} to its path")


def _installed_by(wheel: str, name: str) -> str | None:
    """Goes by the wheel's record: the interpreter's own folder misses `pip --user`, and may be all of /usr/bin."""
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files(wheel) or []:
            if file.name in (name, f"{name}.exe"):
                return shutil.which(Path(file.locate()).resolve().as_posix())
    return None
