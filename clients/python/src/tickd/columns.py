"""The packed columns in which bodies travel, as numpy arrays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickd.errors import ProtocolError
from tickd.v1 import state_pb2

_DTYPES: dict[int, np.dtype[Any]] = {
    state_pb2.NUMBER_TYPE_UINT8: np.dtype("u1"),
    state_pb2.NUMBER_TYPE_UINT32: np.dtype("<u4"),
    state_pb2.NUMBER_TYPE_FLOAT32: np.dtype("<f4"),
}


class Columns(NamedTuple):
    """One row for each body, in rising order of id."""

    ids: NDArray[np.uint32]
    positions: NDArray[np.float32]
    rotations: NDArray[np.float32]
    velocities: NDArray[np.float32]
    angular_velocities: NDArray[np.float32]
    sleeping: NDArray[np.bool_]


def unpack(message: state_pb2.BodyColumns) -> Columns:
    """Gives read-only views of the columns' bytes, with no work for each body."""
    rows = len(message.ids.data) // 4

    def column(name: str, number_type: int, width: int) -> NDArray[Any]:
        packed, dtype = getattr(message, name), _DTYPES[number_type]
        data = packed.data
        if len(data) != rows * width * dtype.itemsize or (rows and (packed.type, packed.width) != (number_type, width)):
            raise ProtocolError(f"the column {name!r} is missing or has the wrong type, width or length")
        return np.frombuffer(data, dtype).reshape((rows, width) if width > 1 else rows)

    return Columns(
        ids=column("ids", state_pb2.NUMBER_TYPE_UINT32, 1),
        positions=column("positions", state_pb2.NUMBER_TYPE_FLOAT32, 3),
        rotations=column("rotations", state_pb2.NUMBER_TYPE_FLOAT32, 4),
        velocities=column("velocities", state_pb2.NUMBER_TYPE_FLOAT32, 3),
        angular_velocities=column("angular_velocities", state_pb2.NUMBER_TYPE_FLOAT32, 3),
        sleeping=column("sleeping", state_pb2.NUMBER_TYPE_UINT8, 1).view(np.bool_),
    )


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
    merged = Columns(*(column[first_rows[wanted]] for column in both))
    for column in merged:
        # States share these arrays with the next merge.
        column.flags.writeable = False
    return merged
