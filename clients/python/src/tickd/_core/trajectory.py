"""Chosen bodies and joints of a recording, as arrays over time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickd._core.named import Names, Rows


@dataclass(frozen=True, eq=False)
class BodyTrack:
    """The fields of a `Body` at each of T ticks: shape (T, 3), or (T, 4) for `rotation`."""

    name: str
    position: NDArray[np.float32]
    rotation: NDArray[np.float32]
    velocity: NDArray[np.float32]
    angular_velocity: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class JointTrack:
    """The fields of a `Joint` at each of T ticks: shape (T,)."""

    name: str
    position: NDArray[np.float64]
    velocity: NDArray[np.float64]
    effort: NDArray[np.float64]


class BodyTracks(Rows[BodyTrack]):
    """N bodies at T ticks: by name, or as whole arrays. A body is NaN while it does not exist.

    Attributes:
        names: The name of each body.
        positions: Shape (T, N, 3), in m.
        rotations: Shape (T, N, 4): x, y, z, w.
        velocities: Shape (T, N, 3), in m/s.
        angular_velocities: Shape (T, N, 3), in rad/s.
    """

    _NOUN = "body"

    def __init__(self, names: Names, table: NDArray[Any]) -> None:
        super().__init__(names, table.shape[1])
        self.positions, self.rotations, self.velocities, self.angular_velocities = np.split(table, [3, 7, 10], axis=2)

    def __getitem__(self, name: str) -> BodyTrack:
        arrays = self.positions, self.rotations, self.velocities, self.angular_velocities
        return BodyTrack(name, *(array[:, self.index(name)] for array in arrays))


class JointTracks(Rows[JointTrack]):
    """N revolute and prismatic joints at T ticks, as `BodyTracks`.

    Attributes:
        names: The name of each joint.
        positions: Shape (T, N).
        velocities: Shape (T, N).
        efforts: Shape (T, N).
    """

    _NOUN = "joint"

    def __init__(self, names: Names, table: NDArray[Any]) -> None:
        super().__init__(names, table.shape[1])
        self.positions: NDArray[np.float64] = table[..., 0]
        self.velocities: NDArray[np.float64] = table[..., 1]
        self.efforts: NDArray[np.float64] = table[..., 2]

    def __getitem__(self, name: str) -> JointTrack:
        arrays = self.positions, self.velocities, self.efforts
        return JointTrack(name, *(array[:, self.index(name)] for array in arrays))


@dataclass(frozen=True, eq=False)
class Trajectory:
    """One epoch of a recording, with a row for each of its T states. From `tickd.read_recording`.

    Attributes:
        epoch: Which one this is.
        epochs: All that the file holds.
        complete: False if the file was cut off, as when it is fetched while it is being written.
        ticks: Shape (T,), rising. They have gaps if the world had over 256 bodies.
        times: Shape (T,), in simulated seconds.
        hashes: Of each state, as `World.hash` gives it.
        bodies: By name, or as whole arrays.
        joints: Likewise.
    """

    epoch: int
    epochs: tuple[int, ...]
    complete: bool
    ticks: NDArray[np.int64]
    times: NDArray[np.float64]
    hashes: tuple[str, ...]
    bodies: BodyTracks
    joints: JointTracks

    def __repr__(self) -> str:
        return (
            f"<Trajectory of epoch {self.epoch}, ticks {self.ticks[0]} to {self.ticks[-1]}: {len(self.bodies)} bodies, "
            f"{len(self.joints)} joints{'' if self.complete else ', cut off'}>"
        )
