"""What kinematics and dynamics give."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tickd._core.errors import ProtocolError
from tickd._core.named import Names, Rows
from tickd._core.readings import Moment, read_moment
from tickd.v1 import query_pb2


@dataclass(frozen=True, eq=False)
class Pose:
    """Where a body's frame is in the world: a `position` in m, and a `rotation` as x, y, z, w."""

    position: NDArray[np.float64]
    rotation: NDArray[np.float64]


class JointVector(Rows[float]):
    """A number for each of some joints. It is a mapping by name, as `World.set_targets` takes, and numpy takes it too.

    Attributes:
        names: The joints.
        array: Shape (N,), in that order.
        at: The state that was read.
    """

    _NOUN = "joint"

    def __init__(self, names: Iterable[str], numbers: Iterable[float], at: query_pb2.Moment) -> None:
        self.array = np.fromiter(numbers, np.float64)
        self.at = read_moment(at)
        super().__init__(Names(tuple(names)), len(self.array))

    def __getitem__(self, name: str) -> float:
        return float(self.array[self.index(name)])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return _as_array(self.array, dtype, copy)

    def __repr__(self) -> str:
        return f"JointVector({', '.join(f'{name!r}: {number:.4g}' for name, number in self.items())})"


@dataclass(frozen=True, eq=False)
class JointMatrix:
    """A matrix with a column for each joint. numpy takes it as it is.

    Attributes:
        names: The joint of each column.
        array: The matrix.
        at: The state that was read.
    """

    names: tuple[str, ...]
    array: NDArray[np.float64]
    at: Moment = field(repr=False)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return _as_array(self.array, dtype, copy)


@dataclass(frozen=True)
class IkSolution:
    """The best joint positions that inverse kinematics found. It is true if they reach the goal.

    Attributes:
        positions: Of the joints that could move, within their limits.
        reached: Whether both errors are within the tolerance.
        position_error: In m.
        rotation_error: In rad.
    """

    positions: JointVector
    reached: bool
    position_error: float
    rotation_error: float

    def __bool__(self) -> bool:
        return self.reached


def read_matrix(names: Iterable[str], matrix: query_pb2.Matrix, at: query_pb2.Moment) -> JointMatrix:
    """Reads a matrix from a reply."""
    if len(matrix.values) != matrix.rows * matrix.columns:
        raise ProtocolError("a matrix has the wrong count of numbers")
    return JointMatrix(tuple(names), np.array(matrix.values).reshape(matrix.rows, matrix.columns), read_moment(at))


def _as_array(array: NDArray[np.float64], dtype: DTypeLike | None, copy: bool | None) -> NDArray[Any]:
    return np.array(array, dtype) if copy else np.asarray(array, dtype)
