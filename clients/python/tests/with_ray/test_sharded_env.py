import contextlib
import shutil
from dataclasses import replace

import numpy as np
import pytest
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
from test_gym import FRAGILE

import tickd
import tickd.gym
from tickd.gym import CARTPOLE, QUADRUPED, Task
from tickd.ray import VectorEnv, WorkerLostError, Workers


class Twins:
    """A sharded environment and a local one, which must agree in every bit."""

    def __init__(self, task, count, *, workers, checkpoint_every=1024, **options):
        self.local = tickd.gym.VectorEnv(task, count, **options)
        self.sharded = VectorEnv(task, count, workers=workers, checkpoint_every=checkpoint_every, **options)
        self.random = np.random.default_rng(0)
        self.episodes = 0
        self.both("reset", seed=7)

    def both(self, method, *arguments, **keywords):
        outcome = getattr(self.sharded, method)(*arguments, **keywords)
        np.testing.assert_equal(outcome, getattr(self.local, method)(*arguments, **keywords))
        # These have all the bits.
        assert self.sharded.batch.observations.tobytes() == self.local.batch.observations.tobytes()
        return outcome

    def run(self, steps):
        for _ in range(steps):
            _, _, terminated, truncated, _ = self.both(
                "step", self.random.uniform(-1, 1, self.local.action_space.shape)
            )
            self.episodes += (terminated | truncated).sum()

    @property
    def logs(self):
        return [shard.log for shard in self.sharded.batch._shards]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.local.close()
        self.sharded.close()


@pytest.mark.parametrize(("count", "workers", "threads"), [(7, 3, 3), (7, Workers(1, cpus=2), 2), (1, 4, 1)])
def test_any_number_of_shards_gives_what_one_daemon_gives(cluster, count, workers, threads):
    # A reward may look at all of the worlds.
    task = replace(CARTPOLE, reward=lambda observations, _: observations[:, 0] - observations[:, 0].mean())
    with Twins(task, count, workers=workers, max_episode_steps=15, checkpoint_every=20) as twins:
        twins.run(40)
        twins.both("reset", options={"reset_mask": np.arange(count) % 3 == 0})
        twins.run(40)
        assert twins.episodes >= 4 * count
        assert twins.sharded.observation_space == twins.local.observation_space
        assert twins.sharded.batch.threads == threads
        # Episodes are shorter than a period, so no world needs a checkpoint.
        assert all(len(log.earlier + log.recent) <= 40 and not log.saved for log in twins.logs)
    with pytest.raises(tickd.ClosedError):
        twins.sharded.reset()


def test_lost_daemons_and_actors_are_rebuilt_in_mid_episode(cluster, wait_until, has_ended, caplog):
    with Twins(QUADRUPED, 4, workers=2, checkpoint_every=8) as twins:
        twins.run(18)
        twins.both("reset", options={"reset_mask": np.array([True, False, False, True])})
        twins.run(8)
        # Each shard now comes back partly from a checkpoint and partly from a reset.
        assert [(list(log.saved), len(log.earlier)) for log in twins.logs] == [([1], 8), ([0], 8)]
        first, second = cluster.daemons()
        first.kill()
        second.parent().kill()
        wait_until(lambda: has_ended(second))
        twins.run(3)
        # And this loss is met while checkpoints are being taken.
        assert [len(log.recent) for log in twins.logs] == [8, 8]
        cluster.daemons()[0].kill()
        twins.run(30)
        assert all(len(log.earlier + log.recent) <= 16 for log in twins.logs)
    assert caplog.text.count("will be rebuilt") == 3


def test_a_lost_nodes_shards_move_to_the_other_without_the_scenes_files(cluster, robot, wait_until, has_ended):
    wedge = tickd.bodies("wedge")
    task = Task(
        scene=robot / "wedge.urdf",
        options={"package_path": robot / "packages"},
        act=wedge.torque,
        observe=[wedge.position, wedge.rotation],
        action_range=(-20, 20),
        reward=lambda observations, _: observations[:, 2],
        start=wedge.mass,
        randomize=lambda generator, starts: starts * generator.uniform(1, 2, starts.shape),
    )
    near = NodeAffinitySchedulingStrategy(cluster.second.node_id, soft=True)
    workers = Workers(2, options={"scheduling_strategy": near})
    with Twins(task, 3, workers=workers, max_episode_steps=30, checkpoint_every=10) as twins:
        shutil.rmtree(robot)
        twins.run(25)
        daemons = cluster.daemons()
        cluster.kill_second()
        wait_until(lambda: all(map(has_ended, daemons)))
        twins.run(50)
        assert (len(daemons), len(cluster.daemons()), twins.episodes) == (2, 2, 6)


def test_a_blow_up_is_reported_alike_and_delays_a_checkpoint(cluster):
    calm, wild = np.zeros((3, 3)), [[0, 0, 0], [0, 0, 0], [1, 1, 1]]
    with Twins(FRAGILE, 3, workers=2, checkpoint_every=3) as twins:
        for actions in [calm, calm, calm]:
            twins.both("step", actions)
        assert "blew up" in twins.both("step", wild)[4]["failure"][2]
        for daemon in cluster.daemons():
            daemon.kill()
        twins.both("reset", options={"reset_mask": np.array([True, False, False])})
        assert len(twins.logs[1].recent) == 4
        for actions in [calm, calm, wild, calm]:
            twins.both("step", actions)


def test_a_step_that_ran_out_of_retries_can_be_taken_again(cluster):
    with Twins(CARTPOLE, 4, workers=Workers(2, retries=0), max_episode_steps=5) as twins:
        # The next step draws new starts.
        twins.run(5)
        cluster.daemons()[0].kill()
        with pytest.raises(WorkerLostError, match=r"^worlds \d to \d lost their worker in every attempt"):
            twins.sharded.step(np.zeros((4, 1)))
        twins.run(3)

        twins.logs[0].recent.pop()
        for daemon in cluster.daemons():
            daemon.kill()
        with pytest.raises(WorkerLostError):
            twins.run(1)
        with pytest.raises(tickd.DataLossError, match="differ from those that were lost"):
            twins.run(1)


def test_warnings_and_refusals_name_the_world_by_its_place_in_the_whole(cluster):
    with contextlib.closing(VectorEnv(replace(CARTPOLE, randomize=lambda *_: starts), 4, workers=2)) as envs:
        starts = np.zeros((4, 4))
        starts[3, 0] = 9
        with pytest.warns(tickd.ServerWarning, match="^world 3: "):
            envs.reset()
        with pytest.raises(tickd.FailedPreconditionError, match="only steps and resets"):
            envs.batch.world(0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_envs": 0}, "^num_envs = 0"),
        ({"checkpoint_every": 0}, "^checkpoint_every = 0"),
        ({"render_mode": "human"}, "^render_mode: applies only"),
        ({"task": replace(CARTPOLE, act=tickd.joints("slidr").effort)}, "slidr"),
        ({"workers": Workers(1, cpus=3, start_timeout=0.2)}, "did not start 1 of the workers"),
    ],
)
def test_a_wrong_environment_is_refused(cluster, arguments, message):
    with pytest.raises(tickd.Error, match=message):
        VectorEnv(**{"task": CARTPOLE, "num_envs": 2, "workers": 2, **arguments})
