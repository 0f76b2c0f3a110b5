"""Things for viewers to draw over a world, as values for `World.set_markers`.

    world.set_markers(tickd.markers.path("plan", waypoints, color="#40c080"), tickd.markers.points("goal", [1, 0, 0]))

Each function takes a name, points in m, and the keywords of `Style`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickd._core import arguments, geometry
from tickd._core.errors import InvalidArgumentError
from tickd.v1 import geometry_pb2, marker_pb2
from tickd.v1.marker_pb2 import Marker

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Marker", "Style", "arrows", "lines", "path", "points", "text"]


class Style(TypedDict, total=False):
    """How and where a marker is drawn.

    Attributes:
        color: "#rrggbb", "#rrggbbaa", or 3 or 4 integers from 0 to 255. By default, yellow.
        size: In points on the screen: a line's width, a dot's diameter or the text's height. By default 2, 6 and 14.
        body: The body whose frame the points are in, and which the marker moves with. By default, the world.
    """

    color: str | ArrayLike | None
    size: float | None
    body: str | None


def points(name: str, positions: ArrayLike, **style: Unpack[Style]) -> Marker:
    """A dot at one position, or at each of an array of shape (..., 3)."""
    return _marker(name, marker_pb2.MARKER_KIND_POINTS, arguments.vectors("positions", positions), style)


def path(name: str, positions: ArrayLike, **style: Unpack[Style]) -> Marker:
    """One line through positions of shape (N, 3)."""
    through = arguments.vectors("positions", positions)
    if through.ndim != 2:
        raise InvalidArgumentError(f"positions: has shape {through.shape}; it must be (N, 3)")
    return _marker(name, marker_pb2.MARKER_KIND_PATH, through, style)


def lines(name: str, starts: ArrayLike, ends: ArrayLike, **style: Unpack[Style]) -> Marker:
    """A line from each start to its end. The two arrays, of shape (..., 3), are broadcast."""
    return _marker(name, marker_pb2.MARKER_KIND_LINES, _pairs(starts, ends), style)


def arrows(name: str, starts: ArrayLike, ends: ArrayLike, **style: Unpack[Style]) -> Marker:
    """As `lines`, with a head at each end."""
    return _marker(name, marker_pb2.MARKER_KIND_ARROWS, _pairs(starts, ends), style)


def text(name: str, position: ArrayLike, text: str, **style: Unpack[Style]) -> Marker:
    """Words at a position."""
    at = np.array(geometry.vector(arguments.vector("position", position)))
    marker = _marker(name, marker_pb2.MARKER_KIND_TEXT, at, style)
    marker.text = arguments.text("text", text)
    return marker


def _pairs(starts: ArrayLike, ends: ArrayLike) -> NDArray[np.float32]:
    tails, heads = arguments.vectors("starts", starts), arguments.vectors("ends", ends)
    try:
        return np.stack(np.broadcast_arrays(tails, heads), axis=-2)
    except ValueError:
        raise InvalidArgumentError(f"starts: the shape {tails.shape} does not fit {heads.shape}") from None


def _marker(name: str, kind: marker_pb2.MarkerKind.ValueType, positions: NDArray[Any], style: Style) -> Marker:
    if unknown := style.keys() - Style.__annotations__.keys():
        raise InvalidArgumentError(f"{min(unknown)}: unknown keyword; give one of {', '.join(Style.__annotations__)}")
    color = style.get("color")
    return Marker(
        name=arguments.text("name", name),
        kind=kind,
        points=[geometry_pb2.Vec3(x=x, y=y, z=z) for x, y, z in positions.reshape(-1, 3).tolist()],
        color=None if color is None else geometry.write_color("color", color),
        size=arguments.optional_number("size", style.get("size")),
        body=arguments.optional_text("body", style.get("body")),
    )
