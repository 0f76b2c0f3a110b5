"""The tasks on the built-in scenes."""

import numpy as np
from numpy.typing import NDArray

from tickd._core.selectors import bodies, joints
from tickd.gym._task import Table, Task

_ALL_JOINTS = joints()
_TRUNK = bodies("trunk")

_RAIL_END = 2.3
_FALLEN_POLE = np.radians(12)

# Roll, pitch and knee of each leg, as the scene has them.
_STANCE = np.tile([0, 0.7, -1.4], 4)
_STRIDE = 0.5
_WANTED_SPEED = 0.5
_FALLEN_HEIGHT = 0.2
_FALLEN_TILT = np.radians(60)


def _pole_reward(observations: Table, actions: Table) -> NDArray[np.float64]:
    return np.ones(len(observations))


def _pole_fell(observations: Table) -> NDArray[np.bool_]:
    cart, pole = np.abs(observations[:, :2]).T
    fell: NDArray[np.bool_] = (cart > _RAIL_END) | (pole > _FALLEN_POLE)
    return fell


def _nudge(generator: np.random.Generator, starts: Table) -> Table:
    return starts + generator.uniform(-0.05, 0.05, starts.shape)


def _walk_reward(observations: Table, actions: Table) -> NDArray[np.float64]:
    forward, sideways, turning = observations[:, 7], observations[:, 8], observations[:, 12]
    error = (forward - _WANTED_SPEED) ** 2 + sideways**2
    reward: NDArray[np.float64] = np.exp(-error / 0.25) - 0.05 * turning**2 - 0.05 * np.mean(actions**2, axis=1)
    return reward


def _dog_fell(observations: Table) -> NDArray[np.bool_]:
    height, x, y = observations[:, 2], observations[:, 3], observations[:, 4]
    cosine_of_tilt = 1 - 2 * (x**2 + y**2)
    fell: NDArray[np.bool_] = (height < _FALLEN_HEIGHT) | (cosine_of_tilt < np.cos(_FALLEN_TILT))
    return fell


CARTPOLE = Task(
    scene="cartpole",
    act=[joints("slider").effort],
    observe=[_ALL_JOINTS.position, _ALL_JOINTS.velocity],
    action_range=(-10, 10),
    reward=_pole_reward,
    terminated=_pole_fell,
    start=[_ALL_JOINTS.position, _ALL_JOINTS.velocity],
    randomize=_nudge,
)
"""Push the cart, with up to 10 N, to keep the pole within 12 degrees of upright. Each step earns 1."""

QUADRUPED = Task(
    scene="quadruped",
    act=[_ALL_JOINTS.target_position],
    observe=[
        _TRUNK.position,
        _TRUNK.rotation,
        _TRUNK.local_velocity,
        _TRUNK.local_angular_velocity,
        _ALL_JOINTS.position,
        _ALL_JOINTS.velocity,
    ],
    action_range=(_STANCE - _STRIDE, _STANCE + _STRIDE),
    reward=_walk_reward,
    terminated=_dog_fell,
    start=[_ALL_JOINTS.position],
    randomize=_nudge,
    follow="trunk",
)
"""Walk forward at 0.5 m/s without falling, by setting the 12 joints' targets around the stance."""
