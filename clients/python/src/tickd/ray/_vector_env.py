"""A Gymnasium vector environment on many machines."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickd import gym
from tickd._core import arguments
from tickd._core.batch import Batch
from tickd._core.client import Client
from tickd._core.errors import InvalidArgumentError, LaunchError, invalid
from tickd._core.scene import Scene
from tickd._core.starting import launch
from tickd.ray._sharded_batch import ShardedBatch
from tickd.ray._workers import WorkerLostError, Workers, checked_workers, require_ray

_FOR_ONE_DAEMON = ("address", "token", "token_file", "tls_ca", "tls_name", "name", "threads", "render_mode")


class VectorEnv(gym.VectorEnv):
    """A `tickd.gym.VectorEnv` whose worlds are shared out among Ray's actors, and which gives just what that gives.

    The task's functions and the random generator stay in this process. When a worker is lost, the step waits for Ray to
    restart it, brings its worlds back to the same bits, and goes on. It does not render.

    Args:
        task: What to do. Its scene and files are read on this machine.
        num_envs: How many worlds.
        workers: A count, or `Workers`. By default, one for each of the cluster's CPUs. To outlive a node, leave room
            for its workers on the others.
        max_episode_steps: Truncates each episode. By default, never.
        checkpoint_every: In steps. This process keeps the actions of up to twice as many, and a checkpoint of each
            world whose episode is longer.
        **options: For `tickd.Client.create_batch`, over the task's own: `physics_hz`, `package_path`, ...

    Raises:
        LaunchError: A node lacks tickd, or Ray did not start the workers in time.
        FailedPreconditionError: A node's engine is not this machine's, or this process is not connected to Ray.
    """

    def __init__(
        self,
        task: gym.Task,
        num_envs: int,
        *,
        workers: Workers | int | None = None,
        max_episode_steps: int | None = None,
        checkpoint_every: int = 1024,
        **options: Any,
    ) -> None:
        for field, value in (("num_envs", num_envs), ("checkpoint_every", checkpoint_every)):
            if arguments.count(field, value, bits=32) == 0:
                raise invalid(field, value, "must be at least 1")
        for name in _FOR_ONE_DAEMON:
            if options.get(name) is not None:
                raise InvalidArgumentError(f"{name}: applies only to tickd.gym.VectorEnv, whose worlds share a daemon")
        self._workers = checked_workers(workers)
        self._checkpoint_every = checkpoint_every
        require_ray()
        super().__init__(task, num_envs, max_episode_steps=max_episode_steps, **options)
        self.metadata["render_modes"] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """As in `tickd.gym.VectorEnv`. It raises as `step` does."""
        with self._repeatable():
            return super().reset(seed=seed, options=options)

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[np.float32], NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        """As in `tickd.gym.VectorEnv`. After either of these errors nothing has changed, so you can call it again.

        Raises:
            WorkerLostError: A worker was lost in every attempt.
            LaunchError: Ray found no room for a lost worker in time, or put it on a node that lacks tickd.
        """
        with self._repeatable():
            return super().step(actions)

    @contextlib.contextmanager
    def _repeatable(self) -> Iterator[None]:
        """Puts back the random numbers that were drawn for a step that the workers could not do."""
        bits = self.np_random.bit_generator
        before = bits.state
        try:
            yield
        except (WorkerLostError, LaunchError):
            bits.state = before
            raise

    def _open(
        self, resources: contextlib.ExitStack, server: dict[str, Any], scene: Scene, count: int, options: dict[str, Any]
    ) -> tuple[Client, Batch]:
        # The daemon here only reads the scene.
        with launch(paused=True, limits=self._workers.limits) as sim:
            batch = ShardedBatch(sim, scene, int(count), options, self._workers, self._checkpoint_every)
            resources.callback(batch.delete)
        return sim, batch
