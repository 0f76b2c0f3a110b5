"""The actor of a vector environment."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterator

import numpy as np

from tickd._core.batch import Batch
from tickd._core.client import Client
from tickd._core.errors import DataLossError, ServerWarning
from tickd._core.values import WIRE_DTYPE
from tickd.ray._host import Host, this_node
from tickd.ray._packing import PackedBatch, pack_world, unpack_world
from tickd.ray._shard_log import ShardLog
from tickd.ray._workers import WorkerLostError
from tickd.v1.batch_pb2 import StepBatchRequest

SHARD_NAME = "shard"


class ShardHost(Host):
    """Holds some of the worlds. Each call first takes what to rebuild them from, or None if they are up to date."""

    _batch: Batch | None = None

    def step(self, packed: PackedBatch | None, log: ShardLog | None, request: bytes) -> bytes:
        """Answers a `StepBatchRequest`."""
        with self._worlds(packed, log) as batch:
            return batch._exchange(StepBatchRequest.FromString(request)).SerializeToString()

    def save(self, packed: PackedBatch | None, log: ShardLog | None, indices: list[int]) -> dict[int, bytes]:
        """Gives a checkpoint of each of these worlds."""
        with self._worlds(packed, log) as batch:
            return {index: pack_world(batch.world(index)) for index in indices}

    def _forget(self) -> None:
        self._batch = None

    @contextlib.contextmanager
    def _worlds(self, packed: PackedBatch | None, log: ShardLog | None) -> Iterator[Batch]:
        with self._daemon() as sim, warnings.catch_warnings():
            # The driver issues them, once.
            warnings.simplefilter("ignore", ServerWarning)
            if packed is not None and log is not None:
                if self._batch is not None:
                    self._batch.delete()
                self._batch = packed.create(sim, log.count, SHARD_NAME)
                _replay(sim, self._batch, log)
            if self._batch is None:
                raise WorkerLostError("Ray has restarted the actor")
            yield self._batch


def _replay(sim: Client, batch: Batch, log: ShardLog) -> None:
    for request in log.earlier:
        batch._exchange(StepBatchRequest.FromString(request))
    for index, packed in log.saved.items():
        with unpack_world(sim, packed) as checkpoint:
            batch.world(index).restore(checkpoint)
    for request in log.recent:
        batch._exchange(StepBatchRequest.FromString(request))
    if log.observations:
        expected = np.frombuffer(log.observations, WIRE_DTYPE)
        # A world whose row was refused gave NaN then, but does not now.
        if ((batch.step(ticks=0).ravel() != expected) & ~np.isnan(expected)).any():
            raise DataLossError(f"the worlds that were rebuilt on {this_node()} differ from those that were lost")
