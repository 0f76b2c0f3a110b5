"""Checks that an argument fits its field of a request. Whether its value makes sense is for the server to say."""

from collections.abc import Mapping

import numpy as np

from tickd.errors import invalid
from tickd.v1 import geometry_pb2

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
    return _numbers(field, value, (), "must be a number")[0]


def vector(field: str, value: object) -> geometry_pb2.Vec3:
    """Checks three numbers."""
    x, y, z = _numbers(field, value, (3,), "must be 3 numbers: x, y, z")
    return geometry_pb2.Vec3(x=x, y=y, z=z)


def rotation(field: str, value: object) -> geometry_pb2.Quaternion:
    """Checks a quaternion, or a rotation as a scene file writes it."""
    if isinstance(value, Mapping):
        if len(value) != 1 or not value.keys() <= {"quaternion", *_UNIT_OF_ANGLES}:
            raise invalid(field, value, "must have one key: quaternion, rpy or rpy_deg")
        ((form, value),) = value.items()
        field = f"{field}.{form}"
        if form in _UNIT_OF_ANGLES:
            return _from_angles(field, value, _UNIT_OF_ANGLES[form])
    x, y, z, w = _numbers(field, value, (4,), "must be 4 numbers: x, y, z, w")
    return geometry_pb2.Quaternion(x=x, y=y, z=z, w=w)


def _from_angles(field: str, value: object, radians_per_unit: float) -> geometry_pb2.Quaternion:
    """Rolls about X, pitches about Y, then yaws about Z: all fixed axes."""
    halves = np.array(_numbers(field, value, (3,), "must be 3 numbers: roll, pitch, yaw")) * radians_per_unit / 2
    if not np.isfinite(halves).all():
        raise invalid(field, value, "must be finite")
    (cr, cp, cy), (sr, sp, sy) = np.cos(halves), np.sin(halves)
    return geometry_pb2.Quaternion(
        x=sr * cp * cy - cr * sp * sy,
        y=cr * sp * cy + sr * cp * sy,
        z=cr * cp * sy - sr * sp * cy,
        w=cr * cp * cy + sr * sp * sy,
    )


def _numbers(field: str, value: object, shape: tuple[int, ...], problem: str) -> list[float]:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:  # A ragged list, or a tensor that numpy cannot reach.
        raise invalid(field, value, problem) from error
    if array.shape != shape or array.dtype.kind not in "iuf":
        raise invalid(field, value, problem)
    return [float(item) for item in array.flat]
