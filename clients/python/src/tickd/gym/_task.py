"""What makes a scene a task, and the rules that both kinds of environment share."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from tickd._core import arguments
from tickd._core.errors import InvalidArgumentError, invalid
from tickd._core.scene import Scene
from tickd._core.selectors import Selectors
from tickd._core.status import Timing

Table: TypeAlias = NDArray[np.float64]
"""A row for each of N worlds."""


@dataclass(frozen=True, kw_only=True)
class Task:
    """A scene, what a policy sees and does in it, and what it is rewarded for.

    The functions take a row for each world, so one task serves `Env`, where N is 1, and `VectorEnv`.

    Attributes:
        scene: As in `tickd.Client.load`.
        act: What an action sets.
        observe: What an observation holds.
        action_range: The low and the high value, for all actions or for each, that -1 and 1 stand for.
        reward: From the observations after a step (N, O) and its actions (N, A), within [-1, 1], to rewards (N,).
        terminated: From those observations to whether each episode is over (N,). By default, never.
        start: What a reset sets, such as `tickd.STATE`.
        randomize: From a generator and the scene's own starts (N, S) to those to use. By default, no change.
        options: Keywords for loading the scene, such as `fixed_base` or `physics_hz`.
        follow: A body for the camera to follow. By default it frames the whole scene, and stays.
    """

    scene: Scene
    act: Selectors
    observe: Selectors
    action_range: tuple[ArrayLike, ArrayLike]
    reward: Callable[[Table, Table], ArrayLike]
    terminated: Callable[[Table], ArrayLike] | None = None
    start: Selectors = ()
    randomize: Callable[[np.random.Generator, Table], ArrayLike] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    follow: str | None = None


class Rules:
    """A task, once the server has said how many numbers its selectors pick."""

    def __init__(self, task: Task, timing: Timing, actions: int, observations: int, start: Table) -> None:
        _require_whole_decimation(timing)
        if task.randomize is not None and start.size == 0:
            raise InvalidArgumentError("randomize: has nothing to draw; give the task a `start`")
        self._task = task
        self._start = start
        low, high = _bounds(task.action_range, actions)
        self._middle, self._reach = (low + high) / 2, (high - low) / 2
        self.action_space = Box(-1, 1, (actions,), np.float32)
        self.observation_space = Box(-np.inf, np.inf, (observations,), np.float32)

    def clip(self, actions: ArrayLike, shape: tuple[int, ...]) -> Table:
        """Checks a policy's actions, and gives them as rows within [-1, 1]."""
        checked = arguments.array("action", actions, f"must be numbers of shape {shape}", shape)
        rows = np.array(checked, np.float64, ndmin=2)
        return rows.clip(-1, 1, out=rows)

    def scale(self, actions: Table) -> Table:
        """Gives actions in the simulation's units."""
        return self._middle + actions * self._reach

    def starts(self, generator: np.random.Generator, count: int) -> Table | None:
        """Draws the starts of this many episodes."""
        if self._task.randomize is None or count == 0:
            return None
        own = self._start[np.newaxis].repeat(count, axis=0)
        return _returned("randomize", self._task.randomize(generator, own), own.shape).astype(np.float64)

    def judge(self, observations: Table, actions: Table) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Gives each world's reward, and whether its episode is over."""
        shape = (len(observations),)
        rewards = _returned("reward", self._task.reward(observations, actions), shape).astype(np.float64)
        if self._task.terminated is None:
            return rewards, np.zeros(shape, np.bool_)
        return rewards, _returned("terminated", self._task.terminated(observations), shape).astype(np.bool_)


def _require_whole_decimation(timing: Timing) -> None:
    decimation = timing.physics_hz / timing.fixed_update_hz
    if not math.isclose(decimation, round(decimation), rel_tol=1e-9):
        raise InvalidArgumentError(
            f"physics_hz / fixed_update_hz = {timing.physics_hz:g} / {timing.fixed_update_hz:g} = {decimation:.6g}: "
            "must be whole, or steps would differ in length; "
            f"try physics_hz={math.ceil(decimation) * timing.fixed_update_hz:g}"
        )


def _bounds(given: tuple[ArrayLike, ArrayLike], count: int) -> tuple[Table, Table]:
    problem = f"must be (low, high), each one finite number or {count}, with low <= high"
    try:
        low, high = (np.broadcast_to(np.asarray(bound, np.float64), count) for bound in given)
    except (TypeError, ValueError):
        raise invalid("action_range", given, problem) from None
    if not (np.isfinite(high - low) & (low <= high)).all():
        raise invalid("action_range", given, problem)
    return low, high


def _returned(function: str, value: ArrayLike, shape: tuple[int, ...]) -> NDArray[Any]:
    array = np.asarray(value)
    if array.shape != shape:
        raise InvalidArgumentError(f"the task's {function} gave shape {array.shape}; it must give {shape}")
    return array
