"""A batch whose worlds are shared out among actors."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import ray

from tickd._core import errors
from tickd._core.batch import Batch
from tickd._core.client import Client
from tickd._core.scene import Scene
from tickd._core.values import WIRE_DTYPE, write_numbers
from tickd._core.world import World
from tickd.ray._packing import PackedBatch
from tickd.ray._shard_host import SHARD_NAME, ShardHost
from tickd.ray._shard_log import ShardLog
from tickd.ray._workers import Worker, WorkerLostError, Workers, log, outcome, start_workers, wait_for_all
from tickd.v1.batch_pb2 import StepBatchRequest, StepBatchResponse


@dataclass(eq=False)
class _Shard:
    worker: Worker
    first: int
    end: int
    log: ShardLog
    # Whether the worker's worlds are known to be just where the log ends.
    up_to_date: bool = False

    def __str__(self) -> str:
        return f"worlds {self.first} to {self.end - 1}"


class ShardedBatch(Batch):
    """A batch that outlives its workers. A step that one of them cannot finish is taken back in all."""

    def __init__(
        self, sim: Client, scene: Scene, count: int, options: Mapping[str, Any], settings: Workers, period: int
    ) -> None:
        packed = PackedBatch.of(sim, scene, options)
        # A batch of one checks the scene and the selectors, and has the names, the rates and the first observation.
        vars(self).update(vars(packed.create(sim, 1, SHARD_NAME)))
        self._count = count
        self.observations = np.tile(self.observations, (count, 1))
        self._settings, self._period = settings, period
        self._packed = ray.put(packed)
        with contextlib.ExitStack() as resources:
            workers = start_workers(resources, ShardHost, settings, count, sim.engine)
            edges = itertools.pairwise(count * index // len(workers) for index in range(len(workers) + 1))
            self._shards = [
                _Shard(worker, first, end, ShardLog(end - first))
                for worker, (first, end) in zip(workers, edges, strict=True)
            ]
            self.threads = sum(min(settings.cpus, shard.log.count) for shard in self._shards)
            # Builds the worlds now, so that a refusal comes from here.
            self.step(ticks=0)
            self._resources = resources.pop_all()

    def world(self, index: int) -> World:
        """Refuses, since a rebuilt world would lack whatever was done to it directly."""
        raise errors.FailedPreconditionError("the worlds are on Ray's workers, where only steps and resets reach them")

    def delete(self) -> None:
        """Ends the workers."""
        self._shards = []
        self._resources.close()

    def __repr__(self) -> str:
        return f"<Batch of {self._count} worlds on {len(self._shards)} Ray workers>"

    def _exchange(self, request: StepBatchRequest) -> StepBatchResponse:
        if not self._shards:
            raise errors.ClosedError("the environment is closed")
        self._end_periods()
        parts = dict(zip(self._shards, self._split(request), strict=True))
        replies = self._call("step", {shard: part.SerializeToString() for shard, part in parts.items()})
        whole, observations, warnings = StepBatchResponse(), [], []
        for shard, part in parts.items():
            reply = StepBatchResponse.FromString(replies[shard])
            shard.log.add(part, reply)
            shard.up_to_date = True
            observations.append(reply.observations.data)
            whole.failures.update({shard.first + index: failure for index, failure in reply.failures.items()})
            warnings += [_renumbered(warning, shard.first) for warning in reply.warnings]
        whole.observations.data = b"".join(observations)
        errors.warn(warnings)
        return whole

    def _split(self, request: StepBatchRequest) -> list[StepBatchRequest]:
        actions, starts, reset = request.actions.packed.data, request.starts.packed.data, request.reset
        action_bytes, start_bytes = (len(it) * WIRE_DTYPE.itemsize for it in (self.action_names, self.start_names))
        parts, next_start = [], 0
        for shard in self._shards:
            part = StepBatchRequest(batch=SHARD_NAME, ticks=request.ticks, reset=reset[shard.first : shard.end])
            if actions:
                part.actions.CopyFrom(write_numbers(actions[shard.first * action_bytes : shard.end * action_bytes]))
            if starts and (size := part.reset.count(1) * start_bytes):
                part.starts.CopyFrom(write_numbers(starts[next_start : next_start + size]))
                next_start += size
            parts.append(part)
        return parts

    def _end_periods(self) -> None:
        due = [shard for shard in self._shards if len(shard.log.recent) >= self._period]
        wanted = {shard: indices for shard in due if (indices := shard.log.to_save()) is not None}
        for shard, saved in self._call("save", wanted).items():
            shard.log.end_period(saved)
            shard.up_to_date = True

    def _call(self, method: str, arguments: Mapping[_Shard, object]) -> dict[_Shard, Any]:
        """Calls the shards at once, and again those that are lost. It is for the caller to say they are up to date."""
        replies: dict[_Shard, Any] = {}
        for attempt in itertools.count():
            if not (unanswered := [shard for shard in arguments if shard not in replies]):
                break
            if doubtful := [shard.worker for shard in unanswered if not shard.up_to_date]:
                wait_for_all(doubtful, self._settings)
            calls = {}
            for shard in unanswered:
                rebuild_from = (None, None) if shard.up_to_date else (self._packed, shard.log)
                shard.up_to_date = False
                calls[shard] = shard.worker.call(method, *rebuild_from, arguments[shard])
            for shard, call in calls.items():
                try:
                    replies[shard] = outcome(call)
                except WorkerLostError as error:
                    if attempt == self._settings.retries:
                        raise WorkerLostError(
                            f"{shard} lost their worker in every attempt (retries={attempt}); the last time: {error}"
                        ) from None
                    log.warning("%s lost their worker, and will be rebuilt: %s", shard, error)
        return replies


def _renumbered(warning: str, first: int) -> str:
    return re.sub(r"(?<=^world )\d+", lambda index: str(first + int(index[0])), warning)
