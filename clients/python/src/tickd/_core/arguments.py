"""Checks that an argument fits its field of a request. Whether its value makes sense is for the server to say."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tickd._core.errors import FileError, InvalidArgumentError, invalid
from tickd.v1 import geometry_pb2
from tickd.v1.command_pb2 import Command
from tickd.v1.marker_pb2 import Marker

_Checked = TypeVar("_Checked")

_UNIT_OF_ANGLES = {"rpy": 1.0, "rpy_deg": np.pi / 180}


def text(field: str, value: object) -> str:
    """Checks a string."""
    if not isinstance(value, str):
        raise invalid(field, value, "must be a string")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise invalid(field, value, "must be valid Unicode") from None
    return value


def printable(name: object) -> str:
    """Gives a path as text that a request can carry, whatever its bytes."""
    return str(name).encode(errors="replace").decode()


def path(field: str, value: object) -> Path:
    """Checks the path of a file."""
    name = os.fspath(value) if isinstance(value, str | os.PathLike) else None
    if not isinstance(name, str) or not name or "\0" in name:
        raise invalid(field, value, "must be the path of a file")
    return Path(name)


def file_content(field: str, file: Path, most_bytes: int) -> bytes:
    """Reads a small file that a setting names."""
    try:
        with file.open("rb") as opened:
            content = opened.read(most_bytes + 1)
    except OSError as error:
        raise FileError(f"{field}: cannot read {file}: {error.strerror}") from error
    if len(content) > most_bytes:
        raise InvalidArgumentError(f"{field}: {file} is over {most_bytes} bytes; is it the right file?")
    return content


def names(field: str, value: object) -> list[str]:
    """Checks one name or several."""
    if isinstance(value, str):
        return [text(field, value)]
    if not isinstance(value, Iterable):
        raise invalid(field, value, "must be a name, or a list of names")
    return [text(f"{field}[{index}]", name) for index, name in enumerate(value)]


def selection(field: str, value: object) -> list[str]:
    """Checks names for a field in which none means all, so that an empty list cannot select everything."""
    if value is None:
        return []
    if chosen := names(field, value):
        return chosen
    raise invalid(field, value, "must name at least one, or be None for the default")


def by_name(field: str, value: object) -> dict[str, float]:
    """Checks a number for each of some names. None is no names."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise invalid(field, value, "must be a dict of numbers by name")
    return {text(f"a key of {field}", name): number(f"{field}[{name!r}]", item) for name, item in value.items()}


def flag(field: str, value: object) -> bool:
    """Checks a boolean."""
    if not isinstance(value, bool | np.bool_):
        raise invalid(field, value, "must be True or False")
    return bool(value)


def count(field: str, value: object, bits: int = 64) -> int:
    """Checks an unsigned integer of this many bits."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise invalid(field, value, "must be an integer")
    if not 0 <= int(value) < 2**bits:
        raise invalid(field, value, f"must be from 0 to 2**{bits} - 1")
    return int(value)


def number(field: str, value: object) -> float:
    """Checks one real number."""
    return value if isinstance(value, float) else float(array(field, value, "must be a number", ()))


def vector(field: str, value: object) -> geometry_pb2.Vec3:
    """Checks three numbers."""
    x, y, z = numbers(field, value, 3, "must be 3 numbers: x, y, z")
    return geometry_pb2.Vec3(x=x, y=y, z=z)


def vectors(field: str, value: object) -> NDArray[np.float32]:
    """Checks an array whose last axis is x, y, z."""
    problem = "must be an array of numbers of shape (..., 3)"
    checked = array(field, value, problem)
    if checked.shape[-1:] != (3,):
        raise invalid(field, value, problem)
    with np.errstate(over="ignore"):
        return checked.astype(np.float32, copy=False)


def rotation(field: str, value: object) -> geometry_pb2.Quaternion:
    """Checks a quaternion, or a rotation as a scene file writes it."""
    if isinstance(value, Mapping):
        if len(value) != 1 or not value.keys() <= {"quaternion", *_UNIT_OF_ANGLES}:
            raise invalid(field, value, "must have one key: quaternion, rpy or rpy_deg")
        ((form, value),) = value.items()
        field = f"{field}.{form}"
        if form in _UNIT_OF_ANGLES:
            return _from_angles(field, value, _UNIT_OF_ANGLES[form])
    x, y, z, w = numbers(field, value, 4, "must be 4 numbers: x, y, z, w")
    return geometry_pb2.Quaternion(x=x, y=y, z=z, w=w)


def _from_angles(field: str, value: object, radians_per_unit: float) -> geometry_pb2.Quaternion:
    """Rolls about X, pitches about Y, then yaws about Z: all fixed axes."""
    halves = np.array(numbers(field, value, 3, "must be 3 numbers: roll, pitch, yaw")) * radians_per_unit / 2
    if not np.isfinite(halves).all():
        raise invalid(field, value, "must be finite")
    (cr, cp, cy), (sr, sp, sy) = np.cos(halves), np.sin(halves)
    return geometry_pb2.Quaternion(
        x=sr * cp * cy - cr * sp * sy,
        y=cr * sp * cy + sr * cp * sy,
        z=cr * cp * sy - sr * sp * cy,
        w=cr * cp * cy + sr * sp * sy,
    )


def numbers(field: str, value: object, length: int, problem: str) -> list[float]:
    """Checks this many real numbers."""
    return [float(item) for item in array(field, value, problem, (length,))]


def array(
    field: str, value: object, problem: str, shape: tuple[int, ...] | None = None, kinds: str = "iuf"
) -> NDArray[Any]:
    """Checks an array, by default of real numbers and of any shape."""
    try:
        checked = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:  # A ragged list, or a tensor that numpy cannot reach.
        raise invalid(field, value, problem) from error
    if shape not in (None, checked.shape) or checked.dtype.kind not in kinds:
        raise invalid(field, value, problem)
    return checked


def _optional(check: Callable[[str, object], _Checked]) -> Callable[[str, object], _Checked | None]:
    return lambda field, value: None if value is None else check(field, value)


optional_count = _optional(count)
optional_number = _optional(number)
optional_vector = _optional(vector)
optional_rotation = _optional(rotation)


def optional_text(field: str, value: object) -> str:
    """Checks a string for a field that is empty when unset."""
    return "" if value is None else text(field, value)


def commands(given: Iterable[Command]) -> list[Command]:
    """Checks a call's commands."""
    if not isinstance(given, Iterable):
        raise invalid("commands", given, "must be a list of commands")
    checked = list(given)
    for index, command in enumerate(checked):
        if not isinstance(command, Command):
            raise invalid(f"commands[{index}]", command, "must come from a function of tickd.commands")
    return checked


def markers(given: Iterable[object]) -> list[Marker]:
    """Checks a call's markers, each of which may be a list of them."""
    checked = []
    for index, item in enumerate(given):
        for marker in item if isinstance(item, Iterable) and not isinstance(item, str) else [item]:
            if not isinstance(marker, Marker):
                raise invalid(f"markers[{index}]", marker, "must come from a function of tickd.markers")
            checked.append(marker)
    return checked
