"""Reads a recording into numpy, with no server."""

import fnmatch
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tickd._core import arguments, errors
from tickd._core.limits import MAX_NAMES_TO_SUGGEST_FROM
from tickd._core.mcap_file import RecordingFile
from tickd._core.named import Names
from tickd._core.state import KnownNames, State, read_state
from tickd._core.trajectory import BodyTracks, JointTracks, Trajectory


def read_recording(
    path: str | os.PathLike[str],
    *,
    bodies: str | Iterable[str] | None = None,
    joints: str | Iterable[str] | None = None,
    epoch: int | None = None,
) -> Trajectory:
    """Reads the states of an MCAP recording as arrays. It needs the `mcap` package, but no server.

    A file that was cut off is read up to the cut, and the result is not `complete`.

    Args:
        path: The file.
        bodies: Names, or patterns with `*` and `?`. With neither this nor `joints`, everything is read.
        joints: Likewise.
        epoch: Each reset, load, restore and rewind begins one. By default, the last in which a tick ran.

    Raises:
        NotFoundError: A pattern matches nothing in that epoch, or there is no such epoch.
        DataLossError: The file is damaged, or ends before its first state.
        FailedPreconditionError: The file is of a newer format.
    """
    file = RecordingFile(arguments.path("path", path))
    wanted = arguments.optional_count("epoch", epoch)
    patterns = [
        None if bodies is None and joints is None else arguments.names(field, () if given is None else given)
        for field, given in (("bodies", bodies), ("joints", joints))
    ]
    epochs: list[int] = []
    chosen = newest = None
    known = KnownNames()
    for message in file.states():
        if not epochs or message.epoch != epochs[-1]:
            epochs.append(message.epoch)
            newest = _Epoch(message.epoch, *patterns) if wanted in (None, message.epoch) else None
        if newest is None:
            continue
        try:
            state, known = read_state(message, known)
        except errors.ProtocolError as error:
            raise file.damaged(error) from None
        newest.add(state, known)
        if chosen is None or newest.has_run or not chosen.has_run:
            chosen = newest
    if not epochs:
        raise errors.DataLossError(f"{path} ends before its first state")
    if chosen is None:
        raise errors.NotFoundError(f"epoch = {wanted}: {path} holds epochs {epochs[0]} to {epochs[-1]}")
    return chosen.trajectory(tuple(epochs), file.complete)


class _Table:
    """Gathers the chosen rows of each state, while things come and go."""

    def __init__(self, field: str, patterns: list[str] | None, width: int, dtype: DTypeLike) -> None:
        self._field, self._width, self._dtype = field, width, dtype
        self._required = patterns or []
        self._patterns = [_compile(pattern) for pattern in (["*"] if patterns is None else patterns)]
        self._seen: dict[str, None] = {}
        self._names: Names | None = None
        self._rows: NDArray[np.intp] = np.empty(0, np.intp)
        # The names, and then the numbers, of each stretch of states that have the same things.
        self._stretches: list[tuple[list[str], list[NDArray[Any]]]] = []

    def add(self, names: Names, *arrays: NDArray[Any]) -> None:
        if names is not self._names:
            self._names = names
            self._seen.update(dict.fromkeys(names.in_order))
            picked = self._pick(names.in_order)
            self._rows = np.array([names.rows[name] for name in picked], np.intp)
            self._stretches.append((picked, []))
        self._stretches[-1][1].append(np.column_stack([array[self._rows] for array in arrays]))

    def finish(self) -> tuple[Names, NDArray[Any]]:
        for pattern in self._required:
            if not any(map(_compile(pattern).fullmatch, self._seen)):
                near = errors.did_you_mean(pattern, self._seen if len(self._seen) <= MAX_NAMES_TO_SUGGEST_FROM else ())
                raise errors.NotFoundError(f"{self._field} = {pattern!r}: matches nothing in the recording{near}")
        names = Names(tuple(self._pick(list(self._seen))))
        count = sum(len(states) for _, states in self._stretches)
        table = np.full((count, len(names.in_order), self._width), np.nan, self._dtype)
        first = 0
        for picked, states in self._stretches:
            table[first : first + len(states), [names.rows[name] for name in picked]] = states
            first += len(states)
        return names, table

    def _pick(self, names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(name for pattern in self._patterns for name in names if pattern.fullmatch(name)))


class _Epoch:
    def __init__(self, number: int, bodies: list[str] | None, joints: list[str] | None) -> None:
        self._number = number
        self._moments: list[tuple[int, float, str]] = []
        self._bodies = _Table("bodies", bodies, 13, np.float32)
        self._joints = _Table("joints", joints, 3, np.float64)

    @property
    def has_run(self) -> bool:
        return len(self._moments) > 1

    def add(self, state: State, names: KnownNames) -> None:
        bodies, joints = state.bodies, state.joints
        self._moments.append((state.tick, state.time, state.hash or ""))
        self._bodies.add(names.bodies, bodies.positions, bodies.rotations, bodies.velocities, bodies.angular_velocities)
        self._joints.add(names.joints, joints.positions, joints.velocities, joints.efforts)

    def trajectory(self, epochs: tuple[int, ...], complete: bool) -> Trajectory:
        ticks, times, hashes = zip(*self._moments, strict=True)
        return Trajectory(
            epoch=self._number,
            epochs=epochs,
            complete=complete,
            ticks=np.array(ticks, np.int64),
            times=np.array(times),
            hashes=hashes,
            bodies=BodyTracks(*self._bodies.finish()),
            joints=JointTracks(*self._joints.finish()),
        )


def _compile(pattern: str) -> re.Pattern[str]:
    """A bracket is part of a name here, as it is to the server."""
    return re.compile(fnmatch.translate(pattern.replace("[", "[[]")))
