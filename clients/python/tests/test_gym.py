import contextlib
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import tickd
from tickd.gym import CARTPOLE, Env, Task, VectorEnv

NAMES = ["tickd/Cartpole-v0", "tickd/Quadruped-v0"]
FRAGILE = Task(
    scene={"bodies": [{"name": "speck", "shape": {"box": [1e-4, 2e-4, 3e-4]}, "mass": 1e-9}]},
    act=tickd.bodies("speck").torque,
    observe=tickd.bodies("speck").position,
    action_range=(-1e15, 1e15),
    reward=lambda observations, actions: np.ones(len(observations)),
)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.filterwarnings("ignore:the run goes on without a window")
@pytest.mark.filterwarnings("ignore:.*A Box observation space m..imum value is -?infinity")
def test_check_env_passes(name):
    with gymnasium.make(name) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("name", NAMES)
def test_a_seed_repeats_an_episode_alone_and_in_a_batch(sim, name):
    def episode(env, seed):
        first = env.reset(seed=seed)[0]
        steps = [env.step(np.full(env.action_space.shape, action))[:2] for action in [0.3, -0.5, 2, -1, 0]]
        return np.concatenate([np.ravel(part) for step in [[first], *steps] for part in step]).tolist()

    with gymnasium.make(name, address=sim.address) as env:
        alone = episode(env, 1)
        assert episode(env, 2) != alone == episode(env, 1)
    with contextlib.closing(gymnasium.make_vec(name, 1, address=sim.address)) as envs:
        assert episode(envs, 1) == alone
    assert (len(sim.worlds()), sim.batches()) == (1, [])


def test_the_quadruped_stands_when_told_nothing_and_ends_on_its_back():
    with gymnasium.make("tickd/Quadruped-v0") as env:
        env.reset(seed=0)
        assert not any(env.step(np.zeros(12))[2] for _ in range(60))
        env.unwrapped.world.set_body("trunk", position=[0, 0, 1], rotation={"rpy_deg": [180, 0, 0]})
        assert env.step(np.zeros(12))[2]


def test_an_ended_episode_is_reset_by_the_next_step():
    with contextlib.closing(VectorEnv(CARTPOLE, 2, max_episode_steps=3)) as envs:
        envs.reset(seed=0)
        envs.batch.world(0).set_joint_state(position={"hinge": 1})
        _, rewards, terminated, truncated, _ = zip(*(envs.step(np.zeros((2, 1))) for _ in range(5)), strict=True)
        assert np.transpose(rewards).tolist() == [[1, 0, 1, 1, 1], [1, 1, 1, 0, 1]]
        assert np.argwhere(terminated).tolist() == [[0, 0]]
        assert np.argwhere(truncated).tolist() == [[2, 1], [4, 0]]
        with pytest.raises(tickd.InvalidArgumentError, match=r"actions\[1, 0\] \(slider\.effort\)"):
            envs.step([[0], [np.nan]])


def test_a_blow_up_ends_one_episode():
    with contextlib.closing(VectorEnv(FRAGILE, 2)) as envs:
        envs.reset()
        observations, rewards, terminated, _, info = envs.step([[0, 0, 0], [1, 1, 1]])
        assert observations in envs.observation_space
        assert (rewards.tolist(), terminated.tolist(), info["_failure"].tolist()) == ([1, 0], *[[False, True]] * 2)
        assert envs.step(np.zeros((2, 3)))[4] == {}
    with Env(FRAGILE) as env:
        env.reset()
        _, reward, terminated, _, info = env.step([1, 1, 1])
        assert (reward, terminated, "blew up" in info["failure"]) == (0, True, True)
        env.reset()
        assert env.step([0, 0, 0])[1] == 1


@pytest.mark.parametrize("make", [Env, lambda task, **keywords: VectorEnv(task, 2, **keywords)])
def test_a_wrong_task_is_refused_and_leaves_nothing_behind(sim, make):
    with pytest.raises(tickd.InvalidArgumentError, match=r"100 / 60 .* must be whole.*physics_hz=120"):
        make(CARTPOLE, address=sim.address, physics_hz=100)
    with pytest.raises(tickd.InvalidArgumentError, match=r"^action_range"):
        make(replace(CARTPOLE, action_range=([0, 0], 1)), address=sim.address)
    with pytest.raises(tickd.InvalidArgumentError, match=r"^randomize: has nothing to draw"):
        make(replace(CARTPOLE, start=()), address=sim.address)
    with contextlib.closing(make(replace(CARTPOLE, reward=lambda *_: 1), address=sim.address)) as env:
        env.reset()
        with pytest.raises(tickd.InvalidArgumentError, match=r"reward gave shape \(\)"):
            env.step(env.action_space.sample())
    assert (len(sim.worlds()), sim.batches()) == (1, [])


def test_a_misspelt_reset_option_resets_nothing(sim):
    with contextlib.closing(VectorEnv(CARTPOLE, 2, address=sim.address)) as envs:
        envs.reset()
        envs.step(envs.action_space.sample())
        with pytest.raises(tickd.InvalidArgumentError, match="unknown key 'mask'"):
            envs.reset(options={"mask": np.array([True, False])})
        assert envs.batch.world(0).status().tick == 1


def test_an_episodes_history_begins_at_its_random_start(sim):
    with contextlib.closing(Env(CARTPOLE, address=sim.address, history_bytes=2**24)) as env:
        first, _ = env.reset(seed=0)
        env.step([1])
        assert np.array_equal(env.world.read_values(CARTPOLE.observe, tick=0).array.astype(np.float32), first)
