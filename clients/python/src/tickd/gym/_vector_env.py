"""A batch as a Gymnasium vector environment."""

from __future__ import annotations

import contextlib
import time
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from tickd._core import arguments
from tickd._core.batch import Batch
from tickd._core.client import Client
from tickd._core.endpoint import File
from tickd._core.errors import InvalidArgumentError, UnavailableError
from tickd._core.scene import Scene
from tickd.gym._rendering import RENDER_MODES, Image, Renderer, RenderMode
from tickd.gym._server import DiscreetSpec, reach_server
from tickd.gym._task import Rules, Task


class VectorEnv(gymnasium.vector.VectorEnv[NDArray[np.float32], ArrayLike, NDArray[Any]]):
    """A task in many worlds, which one call steps on all of the server's cores.

    A world whose episode has ended is reset by the next step, which ignores its action. One that blows up terminates
    with no reward and its last sound observation, and `info["failure"]` says why.

    Args:
        task: What to do.
        num_envs: How many worlds.
        max_episode_steps: Truncates each episode. By default, never.
        address: As in `Env`.
        token: As in `tickd.connect`.
        token_file: Likewise.
        tls_ca: Likewise.
        tls_name: Likewise.
        render_mode: "human" opens a `tickd-viewer` window on the first world, and holds steps to real time while it is
            open. With "rgb_array", `render` gives a picture of each world.
        width: As in `Env`.
        height: As in `Env`.
        **options: For `tickd.Client.create_batch`, over the task's own: `name`, `threads`, `physics_hz`, ...

    Attributes:
        batch: For whatever else you want of it.
        action_names: One for each column of actions.
        observation_names: One for each column of observations.
    """

    spec = DiscreetSpec()

    def __init__(
        self,
        task: Task,
        num_envs: int,
        *,
        max_episode_steps: int | None = None,
        address: str | None = None,
        token: str | None = None,
        token_file: File | None = None,
        tls_ca: File | None = None,
        tls_name: str | None = None,
        render_mode: RenderMode | None = None,
        width: int = 640,
        height: int = 480,
        **options: Any,
    ) -> None:
        self._renderer = Renderer(render_mode, width, height, task.follow)
        self.render_mode = render_mode
        self._limit = np.inf if max_episode_steps is None else arguments.count("max_episode_steps", max_episode_steps)
        with contextlib.ExitStack() as resources:
            server = {
                "address": address,
                "token": token,
                "token_file": token_file,
                "tls_ca": tls_ca,
                "tls_name": tls_name,
            }
            selectors = {"act": task.act, "observe": task.observe, "start": task.start}
            options = {"temporary": True, **selectors, **task.options, **options}
            self._sim, batch = self._open(resources, server, task.scene, num_envs, options)
            resources.callback(self._renderer.close)
            self._rules = Rules(
                task, batch.timing, len(batch.action_names), len(batch.observation_names), batch.scene_start
            )
            self._resources = resources.pop_all()
        self.batch = batch
        self.action_names, self.observation_names = batch.action_names, batch.observation_names
        self.metadata = {
            "autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP,
            "render_modes": list(RENDER_MODES),
            "render_fps": batch.timing.fixed_update_hz,
        }
        self._first_world = f"{batch.name}/0"
        self._next_step_due = 0.0
        self.num_envs = len(batch)
        self.single_action_space = self._rules.action_space
        self.single_observation_space = self._rules.observation_space
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self._observations = batch.observations
        self._steps = np.zeros(self.num_envs, np.int64)
        self._ended: NDArray[np.bool_] = np.zeros(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """Starts an episode in every world, or in those of `options["reset_mask"]`. One seed serves them all."""
        # Ignored, a misspelt key would reset every world.
        if unknown := (options or {}).keys() - {"reset_mask"}:
            raise InvalidArgumentError(f"options: unknown key {unknown.pop()!r}; the only one is 'reset_mask'")
        super().reset(seed=seed)
        given = (options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_))
        mask = arguments.array("reset_mask", given, f"must be {self.num_envs} booleans", (self.num_envs,), kinds="b")
        self.batch.reset(mask, starts=self._rules.starts(self.np_random, int(mask.sum())))
        self._steps[mask] = 0
        self._ended = self._ended & ~mask
        self._renderer.show(self._sim, self._first_world)
        return self._observe(mask)

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[np.float32], NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        """Acts for one tick. Numbers outside [-1, 1] are clipped."""
        clipped = self._rules.clip(actions, (self.num_envs, len(self.action_names)))
        fresh = self._ended
        if np.isnan(clipped).any() and len(wrong := np.argwhere(np.isnan(clipped) & ~fresh[:, np.newaxis])):
            world, column = wrong[0]
            raise InvalidArgumentError(f"actions[{world}, {column}] ({self.action_names[column]}): must not be NaN")
        if self._renderer.show(self._sim, self._first_world):
            self._keep_to_real_time()
        starts = self._rules.starts(self.np_random, int(np.count_nonzero(fresh)))
        self.batch.step(self._rules.scale(clipped), reset=fresh, starts=starts)
        observations, info = self._observe(fresh)

        failed = self.batch.failed
        rewards, terminated = self._rules.judge(self._observations, clipped)
        rewards[fresh | failed] = 0
        terminated = (terminated & ~fresh) | failed
        self._steps[:] = np.where(fresh, 0, self._steps + 1)
        truncated = self._steps >= self._limit
        self._ended = terminated | truncated
        return observations, rewards, terminated, truncated, info

    def render(self) -> tuple[Image, ...] | None:
        """With "rgb_array", gives a picture of each world now, of shape (height, width, 3)."""
        if self.render_mode == "rgb_array":
            return self._renderer.draw(self._sim, [self.batch.world(i).name for i in range(self.num_envs)])
        self._renderer.show(self._sim, self._first_world)
        return None

    def close_extras(self, **kwargs: Any) -> None:
        """Deletes the batch, and ends the viewer, and the daemon if it is private."""
        with contextlib.suppress(UnavailableError):
            self._resources.close()

    def _open(
        self, resources: contextlib.ExitStack, server: dict[str, Any], scene: Scene, count: int, options: dict[str, Any]
    ) -> tuple[Client, Batch]:
        sim = resources.enter_context(reach_server(**server))
        return sim, resources.enter_context(sim.create_batch(scene, count, **options))

    def _keep_to_real_time(self) -> None:
        """The server does not pace a batch. A step that is late runs at once, and no burst follows it."""
        now = time.monotonic()
        time.sleep(max(self._next_step_due - now, 0))
        self._next_step_due = max(self._next_step_due, now) + 1 / self.batch.timing.fixed_update_hz

    def _observe(self, fresh: NDArray[np.bool_]) -> tuple[NDArray[np.float32], dict[str, Any]]:
        info: dict[str, Any] = {}
        for index, failure in self.batch.failures.items():
            if fresh[index]:
                raise InvalidArgumentError(f"the task's start for world {index} was refused: {failure}")
            self._add_info(info, {"failure": failure}, index)
        before, self._observations = self._observations, self.batch.observations.copy()
        for index in self.batch.failures:
            self._observations[index] = before[index]
        return self._observations.astype(np.float32), info
