"""The schema's vectors, rotations, colours and shapes as Python values, and shapes back again."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tickd._core import arguments, enums
from tickd._core.errors import invalid
from tickd.v1 import geometry_pb2

Shape: TypeAlias = str | Mapping[str, Any]
"""As a scene file writes it: "plane", {"box": [1, 1, 1]}, {"capsule": {"radius": 0.1, "length": 1}} and so on."""

Vector: TypeAlias = tuple[float, float, float]
Quaternion: TypeAlias = tuple[float, float, float, float]
Color: TypeAlias = tuple[int, int, int, int]

_ROUND = ("capsule", "cylinder", "cone")


def vector(message: geometry_pb2.Vec3) -> Vector:
    """Reads x, y, z."""
    return message.x, message.y, message.z


def quaternion(message: geometry_pb2.Quaternion) -> Quaternion:
    """Reads x, y, z, w. A rotation that is unset is none."""
    return (message.x, message.y, message.z, message.w) if message.ByteSize() else (0.0, 0.0, 0.0, 1.0)


def array(message: geometry_pb2.Vec3 | geometry_pb2.Quaternion) -> NDArray[np.float64]:
    """Reads a vector or a rotation for arithmetic."""
    return np.array(vector(message) if isinstance(message, geometry_pb2.Vec3) else quaternion(message))


def color(message: geometry_pb2.Color) -> Color:
    """Reads RGBA, from 0 to 255."""
    return message.red, message.green, message.blue, message.alpha if message.HasField("alpha") else 255


def write_color(field: str, given: object) -> geometry_pb2.Color:
    """Checks a colour as a scene file writes it."""
    problem = 'must be "#rrggbb", "#rrggbbaa", or 3 or 4 integers from 0 to 255'
    if isinstance(given, str) and re.fullmatch(r"#([0-9a-fA-F]{2}){3,4}", given):
        given = list(bytes.fromhex(given[1:]))
    channels = arguments.array(field, given, problem, kinds="iu")
    if channels.shape not in ((3,), (4,)) or not ((channels >= 0) & (channels <= 255)).all():
        raise invalid(field, given, problem)
    return geometry_pb2.Color(**dict(zip(("red", "green", "blue", "alpha"), map(int, channels), strict=False)))


def read_shape(shape: geometry_pb2.Shape) -> Any:
    """Gives a shape in the scene file's keys, but a mesh by its asset's id."""
    match kind := shape.WhichOneof("kind"):
        case "box":
            return {kind: list(vector(shape.box))}
        case "sphere":
            return {kind: shape.sphere}
        case "capsule" | "cylinder" | "cone":
            size = getattr(shape, kind)
            return {kind: {"radius": size.radius, "length": size.length}}
        case "hull":
            return {kind: {"points": [list(vector(point)) for point in shape.hull.points]}}
        case "mesh":
            mesh = shape.mesh
            scale = list(vector(mesh.scale)) if mesh.HasField("scale") else [1.0, 1.0, 1.0]
            collision = enums.word_of(mesh, "collision") if mesh.collision else "hull"
            return {kind: {"asset": mesh.asset, "scale": scale, "collision": collision}}
        case "heightfield":
            grid = shape.heightfield
            heights = np.array(grid.heights, np.float32).reshape(grid.rows, grid.columns)
            return {kind: {"heights": heights.tolist(), "size_x": grid.size_x, "size_y": grid.size_y}}
        case _:
            return kind or "unknown"


def write_shape(field: str, shape: object) -> geometry_pb2.Shape:
    """Checks a shape that needs no file."""
    if isinstance(shape, str) and shape == "plane":
        return geometry_pb2.Shape(plane=geometry_pb2.Plane())
    if isinstance(shape, Mapping) and len(shape) == 1:
        ((kind, size),) = shape.items()
        inner = f"{field}.{kind}"
        if kind == "box":
            return geometry_pb2.Shape(box=arguments.vector(inner, size))
        if kind == "sphere":
            return geometry_pb2.Shape(sphere=arguments.number(inner, size))
        if kind in _ROUND:
            if not isinstance(size, Mapping) or size.keys() != {"radius", "length"}:
                raise invalid(inner, size, "must have two keys: radius and length")
            sizes = {key: arguments.number(f"{inner}.{key}", number) for key, number in size.items()}
            chosen: dict[str, Any] = {kind: geometry_pb2.Round(**sizes)}
            return geometry_pb2.Shape(**chosen)
        if kind == "hull":
            points = arguments.vectors(inner, size.get("points") if isinstance(size, Mapping) else size).reshape(-1, 3)
            return geometry_pb2.Shape(hull=geometry_pb2.Hull(points=[arguments.vector(inner, it) for it in points]))
    raise invalid(field, shape, "must be 'plane', or have one key: box, sphere, capsule, cylinder, cone or hull")
