"""The meshes and images that a world holds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tickd._core import columns
from tickd.v1 import asset_pb2


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles, counter-clockwise from outside.

    Attributes:
        positions: Shape (V, 3), in m.
        triangles: Shape (T, 3): rows of `positions`.
        normals: Shape (V, 3), or None to use those of the faces.
        uvs: Shape (V, 2), with (0, 0) at the image's top left, or None.
    """

    positions: NDArray[np.float32]
    triangles: NDArray[np.uint32]
    normals: NDArray[np.float32] | None
    uvs: NDArray[np.float32] | None


def read_asset(asset: asset_pb2.Asset) -> Mesh | bytes:
    """Reads an asset from a reply."""
    if not asset.HasField("mesh"):
        return asset.image
    mesh = asset.mesh
    return Mesh(
        positions=columns.read(mesh, "positions", columns.FLOAT32, 3),
        triangles=columns.read(mesh, "triangles", columns.UINT32, 3),
        normals=columns.read(mesh, "normals", columns.FLOAT32, 3) if mesh.normals.data else None,
        uvs=columns.read(mesh, "uvs", columns.FLOAT32, 2) if mesh.uvs.data else None,
    )
