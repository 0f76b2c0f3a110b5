"""One world as a Gymnasium environment."""

from __future__ import annotations

import contextlib
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickd import commands
from tickd._core.endpoint import File
from tickd._core.errors import FailedPreconditionError, InternalError, UnavailableError
from tickd.gym._rendering import RENDER_MODES, Image, Renderer, RenderMode
from tickd.gym._server import DiscreetSpec, reach_server
from tickd.gym._task import Rules, Task


class Env(gymnasium.Env[NDArray[np.float32], ArrayLike]):
    """A task in one world. A step is one tick.

    If the world blows up, the episode terminates with no reward and the last sound observation, and `info["failure"]`
    says why.

    Args:
        task: What to do.
        address: A server's, on which the world is temporary. By default $TICKD_ADDRESS, or else a private daemon.
        token: As in `tickd.connect`.
        token_file: Likewise.
        tls_ca: Likewise.
        tls_name: Likewise.
        render_mode: "human" opens a `tickd-viewer` window, and holds the world to real time. With "rgb_array",
            `render` gives a picture, and needs no display.
        width: Of such a picture, in pixels.
        height: Likewise.
        **options: For `tickd.Client.create_world`, over the task's own: `name`, `run_mode="paced"`, `physics_hz`, ...

    Attributes:
        world: For whatever else you want of it.
        action_names: One for each number of an action.
        observation_names: One for each number of an observation.
    """

    spec = DiscreetSpec()

    def __init__(
        self,
        task: Task,
        *,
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
        if render_mode == "human":
            options = {"run_mode": "paced", **options}
        self._task = task
        with contextlib.ExitStack() as resources:
            sim = resources.enter_context(
                reach_server(address, token=token, token_file=token_file, tls_ca=tls_ca, tls_name=tls_name)
            )
            self.world = sim.create_world(task.scene, **{"temporary": True, **task.options, **options})
            resources.enter_context(self.world)
            resources.callback(self._renderer.close)
            self._io = resources.enter_context(self.world.bind(act=task.act, observe=task.observe))
            self.action_names, self.observation_names = self._io.action_names, self._io.observation_names
            start = self.world.read_values(task.start).array
            timing = self.world.status().timing
            self._rules = Rules(task, timing, len(self.action_names), len(self.observation_names), start)
            self._resources = resources.pop_all()
        self._sim = sim
        self.metadata = {"render_modes": list(RENDER_MODES), "render_fps": timing.fixed_update_hz}
        self.action_space = self._rules.action_space
        self.observation_space = self._rules.observation_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """Starts an episode. The same seed and actions give the same episode, bit for bit."""
        super().reset(seed=seed)
        starts = self._rules.starts(self.np_random, 1)
        changes = [] if starts is None else [commands.set_values(self._task.start, starts[0])]
        observation = self._io.step(ticks=0, commands=[commands.reset(), *changes])
        self._show()
        return observation.astype(np.float32), {}

    def step(self, action: ArrayLike) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        """Acts for one tick. Numbers outside [-1, 1] are clipped."""
        actions = self._rules.clip(action, (len(self.action_names),))
        self._show()
        try:
            observation = self._io.step(self._rules.scale(actions)[0])
        except (FailedPreconditionError, InternalError):
            if (failure := self.world.status().failure) is None:
                raise
            return self._io.observation.astype(np.float32), 0.0, True, False, {"failure": failure}
        rewards, terminated = self._rules.judge(observation[np.newaxis], actions)
        return observation.astype(np.float32), float(rewards[0]), bool(terminated[0]), False, {}

    def render(self) -> Image | None:
        """With "rgb_array", gives a picture of the world now, of shape (height, width, 3). A window keeps itself up."""
        if self.render_mode == "rgb_array":
            return self._renderer.draw(self._sim, [self.world.name])[0]
        self._show()
        return None

    def close(self) -> None:
        """Deletes the world, and ends the viewer, and the daemon if it is private."""
        with contextlib.suppress(UnavailableError):
            self._resources.close()

    def _show(self) -> None:
        self._renderer.show(self._sim, self.world.name, self.world.play)
