"""Copies of a scene that are stepped together."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickd._core import arguments
from tickd._core.connection import Connection
from tickd._core.errors import InvalidArgumentError, NotFoundError, invalid
from tickd._core.status import Timing, read_timing
from tickd._core.values import read_numbers, write_table
from tickd._core.world import World
from tickd.v1 import batch_pb2


@dataclass(frozen=True)
class BatchStatus:
    """A batch on a server: its name, its `count` of worlds, the `threads` that step them, and their rates."""

    name: str
    count: int
    threads: int
    timing: Timing = field(repr=False)


class Batch:
    """N copies of a scene, from `Client.create_batch`. Leaving a `with` deletes it.

    Attributes:
        name: Its name on the server. World i is called "NAME/i".
        threads: How many step it.
        timing: The worlds' rates.
        action_names: One for each column of actions.
        observation_names: One for each column of observations.
        start_names: One for each column of starts.
        scene_start: Shape (S,): the start that the scene itself gives.
        observations: Shape (N, O): the latest, which at first are those of tick 0.
        failures: As of the latest step, why each failed world has failed, by index. Its row of observations is NaN. One
            that blew up stays so until it is reset; one whose row was refused is as it was.
    """

    def __init__(self, connection: Connection, reply: batch_pb2.CreateBatchResponse) -> None:
        self._connection = connection
        status = read_batch_status(reply.status)
        self._count = status.count
        self.name = status.name
        self.threads = status.threads
        self.timing = status.timing
        self.action_names = tuple(reply.action_names)
        self.observation_names = tuple(reply.observation_names)
        self.start_names = tuple(reply.start_names)
        self.scene_start = read_numbers(reply.scene_start)
        self.observations: NDArray[np.float64] = np.tile(read_numbers(reply.observation), (self._count, 1))
        self.failures: dict[int, str] = {}

    @property
    def failed(self) -> NDArray[np.bool_]:
        """Shape (N,): which worlds are in `failures`."""
        mask = np.zeros(self._count, np.bool_)
        if self.failures:
            mask[list(self.failures)] = True
        return mask

    def step(
        self,
        actions: ArrayLike | None = None,
        *,
        reset: ArrayLike | None = None,
        starts: ArrayLike | None = None,
        ticks: int = 1,
    ) -> NDArray[np.float64]:
        """Resets some worlds and steps the rest, on all cores. Gives the observations, of shape (N, O).

        Args:
            actions: Shape (N, A). By default, none: targets stay as they are.
            reset: Shape (N,), booleans. A world that is reset neither acts nor steps.
            starts: What to set in those worlds after their reset, as `start_names` names it: a row for each of them, or
                a row for each of all N, of which the others are ignored. By default, the scene's own.
            ticks: How many to run.
        """
        request = batch_pb2.StepBatchRequest(batch=self.name, ticks=arguments.count("ticks", ticks, bits=32))
        if actions is not None:
            request.actions.CopyFrom(write_table(_table("actions", actions, {self._count}, len(self.action_names))))
        if reset is not None:
            mask = self._mask(reset)
            request.reset = mask.tobytes()
            if starts is not None:
                resets = int(np.count_nonzero(mask))
                rows = _table("starts", starts, {resets, self._count}, len(self.start_names))
                if resets:
                    request.starts.CopyFrom(write_table(rows[mask] if len(rows) == self._count else rows))
        elif starts is not None:
            raise InvalidArgumentError("starts: apply only to worlds that are reset; give reset too")
        reply = self._exchange(request)
        self.failures = dict(sorted(reply.failures.items()))
        self.observations = read_numbers(reply.observations).reshape(self._count, len(self.observation_names))
        return self.observations

    def reset(self, mask: ArrayLike | None = None, *, starts: ArrayLike | None = None) -> NDArray[np.float64]:
        """Resets the worlds in `mask`, or all, and steps none. `starts` and the result are as in `step`."""
        return self.step(reset=np.ones(self._count, np.bool_) if mask is None else mask, starts=starts, ticks=0)

    def world(self, index: int) -> World:
        """Gives one of the worlds, to watch, read or change. Only the batch steps it."""
        if arguments.count("index", index) >= self._count:
            raise invalid("index", index, f"must be below {self._count}")
        return World(self._connection, f"{self.name}/{index}")

    def delete(self) -> None:
        """Deletes the batch and its worlds from the server, if they are still there."""
        with contextlib.suppress(NotFoundError):
            self._connection.call(self._connection.stub.DeleteBatch, batch_pb2.DeleteBatchRequest(batch=self.name))

    def __len__(self) -> int:
        return self._count

    def __enter__(self) -> Batch:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._connection.can_tidy_after(error):
            self.delete()

    def __repr__(self) -> str:
        failed = f", {len(self.failures)} failed" if self.failures else ""
        sizes = f"{len(self.action_names)} actions, {len(self.observation_names)} observations"
        return f"<Batch {self.name!r} of {self._count} worlds at {self._connection.address}: {sizes}{failed}>"

    def _exchange(self, request: batch_pb2.StepBatchRequest) -> batch_pb2.StepBatchResponse:
        return self._connection.call(self._connection.stub.StepBatch, request)

    def _mask(self, given: ArrayLike) -> NDArray[np.bool_]:
        problem = f"must be {self._count} booleans, one for each world"
        mask = arguments.array("reset", given, problem, (self._count,), kinds="biu")
        # Integers past 1 are indices, given by mistake.
        if mask.dtype != np.bool_ and not np.isin(mask, (0, 1)).all():
            raise invalid("reset", given, problem)
        return mask.astype(np.bool_, copy=False)


def read_batch_status(message: batch_pb2.BatchStatus) -> BatchStatus:
    """Reads a batch's status from a reply."""
    return BatchStatus(message.batch, message.count, message.threads, read_timing(message.timing))


def _table(name: str, given: ArrayLike, heights: set[int], width: int) -> NDArray[Any]:
    """Only the client sees the shape, so only it can refuse a transposed table."""
    table = arguments.array(name, given, "must be an array of numbers")
    shapes = [(height, width) for height in sorted(heights)]
    if table.shape not in shapes:
        raise InvalidArgumentError(f"{name}: has shape {table.shape}; it must be {' or '.join(map(str, shapes))}")
    return table
