"""Trains a linear policy for the cartpole by the cross-entropy method, on 64 worlds at once.

It needs the `gymnasium` extra. It starts a private daemon, unless TICKD_ADDRESS is set.
"""

import gymnasium
import numpy as np

import tickd.gym  # noqa: F401  Registers the environments.

POPULATION, ELITE, GENERATIONS, HORIZON = 64, 8, 5, 150

random = np.random.default_rng(0)
mean, spread = np.zeros(4), np.full(4, 2.0)

envs = gymnasium.make_vec("tickd/Cartpole-v0", POPULATION)
for generation in range(GENERATIONS):
    # Each world tries a policy of its own for one episode, and loses a little for straying from the middle.
    policies = random.normal(mean, spread, (POPULATION, 4))
    scores, alive = np.zeros(POPULATION), np.ones(POPULATION, bool)
    observations = envs.reset(seed=generation)[0]
    for _ in range(HORIZON):
        actions = (policies * observations).sum(axis=1, keepdims=True)
        observations, rewards, terminated = envs.step(actions)[:3]
        scores += alive * (rewards - 0.1 * np.abs(observations).sum(axis=1))
        alive &= ~terminated
    elite = policies[scores.argsort()[-ELITE:]]
    mean, spread = elite.mean(axis=0), elite.std(axis=0) + 0.2
    print(f"generation {generation}: {alive.sum()} of {POPULATION} kept the pole up")
envs.close()

with gymnasium.make("tickd/Cartpole-v0") as env:
    for seed in range(100, 103):
        observation = env.reset(seed=seed)[0]
        steps, fell, out_of_time = 0, False, False
        while not (fell or out_of_time):
            observation, _reward, fell, out_of_time, _info = env.step([mean @ observation])
            steps += not fell
        print(f"seed {seed}: the pole stayed up for {steps} steps")
