"""What the driver keeps of a shard, so that any worker can bring it back."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from tickd.v1.batch_pb2 import StepBatchRequest, StepBatchResponse


class ShardLog:
    """The last two periods of a shard's steps. Replay `earlier`, restore `saved`, and replay `recent`.

    A reset makes all that came before it in that world irrelevant. So only a world that went through the whole of the
    earlier period without one needs a checkpoint, and with episodes shorter than a period none ever does.

    Attributes:
        count: Worlds in the shard.
        earlier: The requests of the last whole period.
        saved: By index, the worlds that it did not reset, as it left them.
        recent: The requests since.
        observations: What the last request gave, to check a replay by.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self.earlier: list[bytes] = []
        self.saved: dict[int, bytes] = {}
        self.recent: list[bytes] = []
        self.observations = b""
        self._not_reset: NDArray[np.bool_] = np.ones(count, np.bool_)
        self._failed: NDArray[np.bool_] = np.zeros(count, np.bool_)

    def add(self, request: StepBatchRequest, reply: StepBatchResponse) -> None:
        """Notes a step that was done."""
        self.recent.append(request.SerializeToString())
        self.observations = reply.observations.data
        self._failed[:] = False
        self._failed[list(reply.failures)] = True
        if request.reset:
            # A world whose start was refused was not reset.
            self._not_reset &= self._failed | ~np.frombuffer(request.reset, np.bool_)

    def to_save(self) -> list[int] | None:
        """Gives the worlds that must be saved to end the period now, or None while one has failed, and so cannot be."""
        if (self._not_reset & self._failed).any():
            return None
        return [int(index) for index in np.flatnonzero(self._not_reset)]

    def end_period(self, saved: dict[int, bytes]) -> None:
        """Forgets the period before."""
        self.earlier, self.saved, self.recent = [] if self._not_reset.all() else self.recent, saved, []
        self._not_reset[:] = True
