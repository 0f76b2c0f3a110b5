"""Gymnasium's files as vector environments from Python, beside EnvPool's, under random actions and with resets."""

import os
from collections.abc import Callable

import numpy as np

import tickd
from rows.race import Turn, race, ratio, timed
from rows.track import Track, gymnasium_file, optional, peer, solver_of

JOINTS, TORSO = tickd.joints(), tickd.bodies("torso")
EPISODE_STEPS = 1000


def pendulum(track: Track) -> None:
    rules = {
        "observe": [JOINTS.position, JOINTS.velocity],
        "action_range": (-3, 3),
        "reward": lambda seen, _: np.ones(len(seen)),
        "terminated": lambda seen: np.abs(seen[:, 1]) > 0.2,
        "randomize": nudge(0.01),
        "options": {"fixed_update_hz": 25},
    }
    for worlds, steps in track.size([(64, 80), (1024, 8)], [(4, 5)]):
        compare(track, "inverted_pendulum", "InvertedPendulum-v4", rules, worlds, steps)


def ant(track: Track) -> None:
    rules = {
        "observe": [
            TORSO.position,
            TORSO.rotation,
            TORSO.velocity,
            TORSO.angular_velocity,
            JOINTS.position,
            JOINTS.velocity,
        ],
        "action_range": (-1, 1),
        "reward": lambda seen, actions: 1 + seen[:, 7] - 0.5 * np.square(actions).sum(axis=1),
        "terminated": lambda seen: np.abs(seen[:, 2] - 0.6) > 0.4,
        "randomize": nudge(0.1),
        "options": {"fixed_update_hz": 20},
    }
    for worlds, steps in track.size([(64, 16), (1024, 1)], [(4, 2)]):
        compare(track, "ant", "Ant-v4", rules, worlds, steps)


def nudge(most: float) -> Callable:
    return lambda random, starts: starts + random.uniform(-most, most, starts.shape)


def compare(track: Track, file: str, envpool_id: str, rules: dict, worlds: int, steps: int) -> None:
    path, threads = gymnasium_file(file), len(os.sched_getaffinity(0))
    gym, address = peer("tickd.gym"), track.serve().sim.address
    task = gym.Task(scene=path, act=tickd.actuators().control, start=[JOINTS.position, JOINTS.velocity], **rules)

    def stepping(env: object, scale: float) -> Turn:
        random, shape = np.random.default_rng(0), (steps, worlds, env.action_space.shape[-1])
        track.resources.callback(env.close)
        env.reset()
        return timed(lambda: [env.step(actions) for actions in random.uniform(-scale, scale, shape)])

    env = gym.VectorEnv(task, worlds, max_episode_steps=EPISODE_STEPS, address=address, threads=threads)
    timing, contenders = env.batch.timing, {"tickd": stepping(env, 1)}
    print(
        f"{file}.xml, {worlds:,} worlds on {threads} threads, {1 / timing.fixed_update_hz:g} s an env step at "
        f"{timing.physics_hz:g} Hz, {solver_of(timing)}, sleeping off"
    )
    theirs = f"EnvPool's {envpool_id} (RK4, as the file says)"
    with optional():
        pool = peer("envpool").make_gymnasium(envpool_id, num_envs=worlds, num_threads=threads)
        contenders[theirs] = stepping(pool, rules["action_range"][1])
    times = race(contenders, track.size(20, 2), warm_up=track.size(3, 0))
    for name, each in times.items():
        print(f"  {name}: {worlds * steps / each.mean():,.0f} env steps/s")
    if theirs in times:
        print(f"  tickd is {ratio(times[theirs], times['tickd'])} as fast")
