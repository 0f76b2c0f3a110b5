"""Sweeps a cartpole controller's gain against the pole's mass on Ray, then runs one in a sharded environment.

It needs the `ray` extra. It joins the cluster at RAY_ADDRESS, or else starts one on this machine.
"""

import os
from dataclasses import replace

import numpy as np
import ray

import tickd.gym
import tickd.ray

STEPS = 180


def gains(stiffness: float) -> list[float]:
    """Newtons for each unit of the cart's and the pole's position, and then of their velocity."""
    return [1, stiffness, 2, 8]


def steps_upright(world: tickd.World, stiffness: float, mass: float) -> int:
    """One case. It runs on some worker, in a world of its own."""
    world.set_body_parameters("pole", mass=mass)
    both = tickd.joints()
    with world.bind(act=[tickd.joints("slider").effort], observe=[both.position, both.velocity]) as io:
        force = 0.0
        for step in range(STEPS):
            observation = io.step([force])
            if abs(observation[1]) > 0.2:
                return step
            force = float(observation @ gains(stiffness))
    return STEPS


if os.environ.get("RAY_ADDRESS"):
    ray.init()
else:
    tickd.ray.start_local(cpus=2)

for result in tickd.ray.sweep(steps_upright, "cartpole", {"stiffness": [20, 60], "mass": [1, 4]}):
    print(f"{result.parameters}: upright for {result.value} of {STEPS} steps")

envs = tickd.ray.VectorEnv(replace(tickd.gym.CARTPOLE, action_range=(-40, 40)), 32, workers=2)
observations = envs.reset(seed=0)[0]
fell = np.zeros(envs.num_envs, bool)
for _ in range(STEPS):
    observations, _rewards, terminated = envs.step(observations @ np.transpose([gains(40)]) / 40)[:3]
    fell |= terminated
envs.close()
print(f"from random starts, {fell.sum()} of {envs.num_envs} poles fell")
