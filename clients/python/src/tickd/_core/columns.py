"""The packed columns in which bulk numbers travel, as numpy arrays."""

from typing import Any, NamedTuple

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from tickd._core.errors import ProtocolError
from tickd.v1 import column_pb2, state_pb2

UINT8 = column_pb2.NUMBER_TYPE_UINT8
UINT32 = column_pb2.NUMBER_TYPE_UINT32
FLOAT32 = column_pb2.NUMBER_TYPE_FLOAT32
FLOAT64 = column_pb2.NUMBER_TYPE_FLOAT64

_DTYPES: dict[int, np.dtype[Any]] = {
    UINT8: np.dtype("u1"),
    UINT32: np.dtype("<u4"),
    FLOAT32: np.dtype("<f4"),
    FLOAT64: np.dtype("<f8"),
}


class Columns(NamedTuple):
    """One row for each body, in rising order of id."""

    ids: NDArray[np.uint32]
    positions: NDArray[np.float32]
    rotations: NDArray[np.float32]
    velocities: NDArray[np.float32]
    angular_velocities: NDArray[np.float32]
    sleeping: NDArray[np.bool_]


def read(message: Message, name: str, number_type: int, width: int, rows: int | None = None) -> NDArray[Any]:
    """Gives a read-only view of a column's bytes. A width of 1 gives a flat array."""
    packed, dtype = getattr(message, name), _DTYPES[number_type]
    data, row_bytes = packed.data, width * dtype.itemsize
    if rows is None:
        rows = len(data) // row_bytes
    if len(data) != rows * row_bytes or (rows and (packed.type, packed.width) != (number_type, width)):
        raise ProtocolError(f"the column {name!r} is missing or has the wrong type, width or length")
    return np.frombuffer(data, dtype).reshape((rows, width) if width > 1 else rows)


def of_vectors(vectors: NDArray[np.float32]) -> column_pb2.Column:
    """Packs an array whose last axis is x, y, z."""
    return column_pb2.Column(type=FLOAT32, width=3, data=np.asarray(vectors, _DTYPES[FLOAT32]).tobytes())


def unpack(message: state_pb2.BodyColumns) -> Columns:
    """Gives read-only views of the columns' bytes, with no work for each body."""
    ids = read(message, "ids", UINT32, 1)
    return Columns(
        ids=ids,
        positions=read(message, "positions", FLOAT32, 3, len(ids)),
        rotations=read(message, "rotations", FLOAT32, 4, len(ids)),
        velocities=read(message, "velocities", FLOAT32, 3, len(ids)),
        angular_velocities=read(message, "angular_velocities", FLOAT32, 3, len(ids)),
        sleeping=read(message, "sleeping", UINT8, 1, len(ids)).view(np.bool_),
    )


def unpack_poses(message: state_pb2.BodyColumns) -> Columns:
    """For columns that have no velocities."""
    ids = read(message, "ids", UINT32, 1)
    positions = read(message, "positions", FLOAT32, 3, len(ids))
    return _of_poses(ids, positions, read(message, "rotations", FLOAT32, 4, len(ids)))


def unpack_compact(message: state_pb2.CompactPoses) -> Columns:
    """Decodes the words as the schema describes them."""
    ids = np.cumsum(np.array(message.id_steps, np.uint32), dtype=np.uint32)
    words = read(message, "words", UINT32, 3, len(ids)).view("<i4")
    turns = (words << 20 >> 20) / 2047
    squares = np.square(turns).sum(axis=1, keepdims=True)
    return _of_poses(ids, (words >> 12) / 1000, np.hstack([2 * turns, 1 - squares]) / (1 + squares))


def _of_poses(ids: NDArray[np.uint32], positions: NDArray[Any], rotations: NDArray[Any]) -> Columns:
    unknown = np.full((len(ids), 3), np.nan, np.float32)
    awake = np.zeros(len(ids), np.bool_)
    return _frozen(Columns(ids, positions.astype(np.float32), rotations.astype(np.float32), unknown, unknown, awake))


def _frozen(rows: Columns) -> Columns:
    """States share these arrays with the next merge."""
    for column in rows:
        column.flags.writeable = False
    return rows


def merge(ids: NDArray[np.uint32], old: Columns, changed: Columns) -> Columns:
    """Gives a row for each of `ids`: the changed one if there is one, else the old one."""
    if np.array_equal(ids, changed.ids):
        return changed
    both: list[NDArray[Any]] = [np.concatenate(pair) for pair in zip(changed, old, strict=True)]
    # The index of each id's first row, so a changed row wins.
    known_ids, first_rows = np.unique(both[0], return_index=True)
    wanted = np.isin(known_ids, ids, assume_unique=True)
    if not np.array_equal(known_ids[wanted], ids):
        raise ProtocolError("a frame describes a body without giving its state")
    return _frozen(Columns(*(column[first_rows[wanted]] for column in both)))
