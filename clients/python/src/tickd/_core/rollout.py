"""Sequences of actions, tried on copies of a state."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickd._core import arguments, errors
from tickd._core.checkpoint import Saved, held
from tickd._core.chunks import whole_message
from tickd._core.connection import Connection
from tickd._core.readings import Moment, read_moment
from tickd._core.selectors import STATE, Selectors, write_selectors
from tickd._core.values import read_numbers, write_table
from tickd.v1 import rollout_pb2
from tickd.v1.rollout_pb2 import RolloutRequest


@dataclass(frozen=True, eq=False)
class RolloutResult:
    """What K sequences of T actions gave. From `Binding.rollout`.

    Attributes:
        observations: Shape (K, T, O): the observation after each action. NaN from where a sequence stopped.
        valid: Shape (K,): whether each ran to its end.
        failures: By index, why a sequence blew up or was refused. One that the deadline stopped is not here.
        observation_names: One for each number of an observation.
        at: The state that the first sequence began from.
    """

    observations: NDArray[np.float64]
    valid: NDArray[np.bool_]
    failures: dict[int, str]
    observation_names: tuple[str, ...]
    at: Moment

    def __repr__(self) -> str:
        count, length, _ = self.observations.shape
        sizes = f"{count} sequences of {length} actions, {self.valid.sum()} valid"
        return f"<RolloutResult from tick {self.at.tick}: {sizes}>"


def write_actions(request: RolloutRequest, actions: ArrayLike, width: int) -> None:
    """Only the client sees the shape, so only it can refuse one whose axes are swapped."""
    table = arguments.array("actions", actions, "must be an array of numbers")
    if table.ndim != 3 or table.shape[2] != width or 0 in table.shape[:2]:
        raise errors.InvalidArgumentError(
            f"actions: has shape {table.shape}; it must be (K, T, {width}), for K sequences of T actions, both from 1"
        )
    request.count, request.length = (arguments.count("actions.shape", size, bits=32) for size in table.shape[:2])
    if width:
        request.actions.CopyFrom(write_table(table))


def write_starts(request: RolloutRequest, start: Selectors | None, starts: ArrayLike | None) -> None:
    """Adds a row of starts for each sequence. The server checks their width."""
    if starts is None:
        if start is not None:
            raise errors.InvalidArgumentError("start: says what starts sets; give starts too")
        return
    table = arguments.array("starts", starts, "must be an array of numbers")
    if table.ndim == 0 or table.shape[:-1] not in ((), (request.count,)):
        raise errors.InvalidArgumentError(f"starts: has shape {table.shape}; it must be (S,) or ({request.count}, S)")
    request.start.extend(write_selectors("start", STATE if start is None else start))
    request.starts.CopyFrom(write_table(np.broadcast_to(table, (request.count, table.shape[-1]))))


def roll_out(
    connection: Connection, request: RolloutRequest, checkpoints: Saved | Iterable[Saved] | None
) -> RolloutResult:
    """Makes the call, from the checkpoints if there are any."""
    with contextlib.ExitStack() as holding:
        if checkpoints is not None:
            given = _listed(checkpoints, request.count)
            names: dict[int | str, str] = {}
            for saved in given:
                # A file that many sequences share is uploaded once.
                key = saved if isinstance(saved, str) else id(saved)
                if key not in names:
                    names[key] = holding.enter_context(held(connection, saved, warn=True))
                request.checkpoints.append(names[key])
            request.ClearField("world")
        result = connection.retrying(
            lambda: whole_message(connection.stream(connection.stub.Rollout, request), rollout_pb2.RolloutResult)
        )
    errors.warn(result.warnings)
    return _read(result, request.count, request.length)


def _listed(checkpoints: Saved | Iterable[Saved], count: int) -> list[Saved]:
    given = [checkpoints] if isinstance(checkpoints, str) or not isinstance(checkpoints, Iterable) else [*checkpoints]
    if len(given) not in (1, count):
        raise errors.InvalidArgumentError(
            f"checkpoints: there are {len(given)}; give 1, or {count}: one for each sequence"
        )
    return given


def _read(result: rollout_pb2.RolloutResult, count: int, length: int) -> RolloutResult:
    names = tuple(result.observation_names)
    numbers = read_numbers(result.observations)
    if numbers.size != count * length * len(names) or len(result.valid) != count:
        raise errors.ProtocolError("a rollout's result is not of the size that was asked for")
    return RolloutResult(
        observations=numbers.reshape(count, length, len(names)),
        valid=np.frombuffer(result.valid, np.uint8) != 0,
        failures=dict(sorted(result.failures.items())),
        observation_names=names,
        at=read_moment(result.at),
    )
