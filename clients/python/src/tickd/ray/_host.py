"""What every actor does: it keeps one daemon."""

from __future__ import annotations

import contextlib
import socket
from collections.abc import Iterator, Mapping

import ray

from tickd._core.client import Client
from tickd._core.errors import FailedPreconditionError, LaunchError, UnavailableError
from tickd._core.starting import launch
from tickd.ray._workers import WorkerLostError


class Host:
    """The base of the actors. The daemon ends with this process, however that ends: see `tickd.child`."""

    def __init__(self, engine: str, cores: int, limits: Mapping[str, int | str]) -> None:
        # Nothing here can fail, since Ray does not pass on a constructor's error as it is.
        self._engine = engine
        self._cores, self._limits = cores, limits
        self._sim: Client | None = None

    def ready(self) -> None:
        """Starts the daemon, if there is none."""
        with self._daemon():
            pass

    @contextlib.contextmanager
    def _daemon(self) -> Iterator[Client]:
        """Gives the daemon. If it goes away meanwhile, the next call gets another."""
        try:
            if self._sim is None:
                self._sim = self._launch()
            yield self._sim
        except UnavailableError as error:
            if self._sim is not None:
                self._sim.close()
            self._sim = None
            self._forget()
            raise WorkerLostError(f"on {this_node()}: {error}") from None

    def _forget(self) -> None:
        """Drops whatever a lost daemon held."""

    def _launch(self) -> Client:
        try:
            sim = launch(paused=True, cores=self._cores, limits=self._limits)
        except LaunchError as error:
            raise LaunchError(f"on {this_node()}: {error}") from None
        if sim.engine != self._engine:
            sim.close()
            raise FailedPreconditionError(
                f"tickd on {this_node()} has the engine {sim.engine}, and the driver's has {self._engine}, "
                "so their results would differ; install one version everywhere"
            )
        return sim


def this_node() -> str:
    """Names this process's node, for a message."""
    return f"{socket.gethostname()} (Ray node {ray.get_runtime_context().get_node_id()[:8]})"
