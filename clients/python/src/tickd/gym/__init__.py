"""Gymnasium environments. Importing this registers "tickd/Cartpole-v0" and "tickd/Quadruped-v0".

It needs the package's `gymnasium` extra.
"""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("tickd.gym needs Gymnasium: install tickd[gymnasium]", name="gymnasium") from error

from functools import partial

from tickd.gym._env import Env
from tickd.gym._rendering import RENDER_MODES
from tickd.gym._task import Table, Task
from tickd.gym._tasks import CARTPOLE, QUADRUPED
from tickd.gym._vector_env import VectorEnv

__all__ = ["CARTPOLE", "QUADRUPED", "Env", "Table", "Task", "VectorEnv", "register"]


def register(name: str, task: Task, *, max_episode_steps: int | None = None) -> None:
    """Makes a task available to `gymnasium.make` and `gymnasium.make_vec`."""
    make = partial(Env, task)
    # Gymnasium looks here before it offers "rgb_array_list".
    vars(make)["metadata"] = {"render_modes": list(RENDER_MODES)}
    gymnasium.register(
        name,
        entry_point=make,
        vector_entry_point=partial(VectorEnv, task),
        max_episode_steps=max_episode_steps,
    )


register("tickd/Cartpole-v0", CARTPOLE, max_episode_steps=500)
register("tickd/Quadruped-v0", QUADRUPED, max_episode_steps=1000)
