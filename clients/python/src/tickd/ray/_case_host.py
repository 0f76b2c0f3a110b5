"""The actor of a sweep."""

from __future__ import annotations

import pickle
import random
import traceback

import numpy as np
from numpy.typing import NDArray
from ray import cloudpickle

from tickd._core.checkpoint import Checkpoint
from tickd._core.client import Client
from tickd._core.world import World
from tickd.ray._host import Host, this_node
from tickd.ray._packing import unpack_world


class CaseHost(Host):
    """Runs cases one after another, so that none can tell what ran before it."""

    _scene: tuple[int, Checkpoint] | None = None

    def run(
        self, function: bytes, scene_index: int, scene: NDArray[np.uint8], index: int, parameters: bytes
    ) -> bytes | str:
        """Gives the pickle of the function's value, or else says how it failed."""
        with self._daemon() as sim:
            if self._scene is None or self._scene[0] != scene_index:
                self._scene = scene_index, unpack_world(sim, scene.data)
            checkpoint = self._scene[1]
            outcome = _call(function, sim.create_world(checkpoint, name="case"), index, parameters)
            # This also finds a dead daemon, whose error the function may have caught and made into a value.
            _clear(sim, but=checkpoint)
            return outcome

    def _forget(self) -> None:
        self._scene = None


def _call(function: bytes, world: World, index: int, parameters: bytes) -> bytes | str:
    try:
        # Unpickled for each case, so that what the function closes over starts afresh.
        call, keywords = pickle.loads(function), pickle.loads(parameters)
        random.seed(index)
        np.random.seed(index)  # noqa: NPY002
        value: bytes = cloudpickle.dumps(call(world, **keywords))  # type: ignore[no-untyped-call]
    except Exception as error:
        # As text, since not every exception survives a pickle.
        summary = "".join(traceback.format_exception_only(error)).strip()
        return f"{summary}\n\nOn {this_node()}:\n{traceback.format_exc().rstrip()}"
    return value


def _clear(sim: Client, *, but: Checkpoint) -> None:
    for status in sim.worlds():
        sim.world(status.world).delete()
    for recording in sim.recordings():
        sim.recording(recording.name).delete()
    for checkpoint in sim.checkpoints():
        if checkpoint.name != but.name:
            checkpoint.delete()
