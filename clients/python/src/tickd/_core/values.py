"""Flat arrays of a world's numbers."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tickd._core import arguments, columns
from tickd._core.errors import invalid
from tickd._core.named import Names, Rows
from tickd._core.readings import read_moment
from tickd.v1 import binding_pb2, column_pb2, values_pb2

WIRE_DTYPE = np.dtype("<f8")


class Values(Rows[float]):
    """The numbers that some selectors picked, all from one state. It is a mapping by name, and numpy takes it too.

    Attributes:
        names: Such as "elbow.position" or "crate.velocity.z".
        array: Shape (N,), in that order.
        at: The state that was read.
        missed: From a subscription: how many observations came just before this one, and did not fit in the queue.
    """

    _NOUN = "value"

    def __init__(self, names: Names, observation: binding_pb2.Observation, missed: int = 0) -> None:
        self.array = read_numbers(observation.values.packed)
        self.at = read_moment(observation.at)
        self.missed = missed
        super().__init__(names, len(self.array))

    def __getitem__(self, name: str) -> float:
        return float(self.array[self.index(name)])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype) if copy else np.asarray(self.array, dtype)

    def __repr__(self) -> str:
        shown = [f"{name}={number:.4g}" for name, number in zip(self.names[:8], self.array, strict=False)]
        more = f", and {len(self) - len(shown)} more" if len(self) > len(shown) else ""
        return f"<Values at tick {self.at.tick}: {', '.join(shown)}{more}>"


def read_numbers(packed: column_pb2.Column) -> NDArray[np.float64]:
    """Gives a flat array that is the caller's to change."""
    return np.frombuffer(bytearray(packed.data), WIRE_DTYPE)


def flat_bytes(field: str, value: object) -> bytes:
    """Checks a flat array, or one number. The server checks its length and names any number that is not finite."""
    array = arguments.array(field, value, "must be an array of numbers")
    if array.ndim > 1:
        raise invalid(field, value, f"must be flat, not of shape {array.shape}")
    return array.astype(WIRE_DTYPE, copy=False).tobytes()


def write_table(table: NDArray[Any]) -> values_pb2.Numbers:
    """Packs an array of any shape, row after row."""
    return write_numbers(table.astype(WIRE_DTYPE, copy=False).tobytes())


def write_numbers(data: bytes) -> values_pb2.Numbers:
    """Wraps the bytes of `WIRE_DTYPE` numbers."""
    return values_pb2.Numbers(packed=column_pb2.Column(type=columns.FLOAT64, width=1, data=data))
