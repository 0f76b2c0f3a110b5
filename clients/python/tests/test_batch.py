import numpy as np
import pytest

import tickd


@pytest.fixture
def batch(sim, push):
    with sim.create_batch(
        "cartpole", 3, **push, start=[tickd.joints("hinge").position, tickd.bodies("pole").mass]
    ) as it:
        yield it


@pytest.mark.parametrize("threads", [1, 2])
def test_a_world_of_a_batch_equals_the_same_world_alone(sim, cartpole, push, threads):
    actions = np.random.default_rng(0).uniform(-10, 10, (40, 5, 1))
    with sim.create_batch("cartpole", 5, **push, threads=threads, name="many") as batch, cartpole.bind(**push) as io:
        assert [(it.name, it.count, it.threads) for it in sim.batches()] == [("many", 5, threads)]
        assert batch.observations.tolist() == [io.observation.tolist()] * 5
        for rows in actions:
            assert batch.step(rows)[3].tolist() == io.step(rows[3]).tolist()
        assert batch.world(3).hash() == cartpole.hash() != batch.world(2).hash()
        assert next(batch.world(3).watch()).tick == 40
    assert sim.batches() == []


@pytest.mark.parametrize("starts", [[[0.3, 2]], [[9, 9], [0.3, 2], [9, 9]]])
def test_a_masked_world_resets_to_its_start_and_does_not_step(batch, starts):
    assert batch.start_names == ("hinge.position", "pole.mass")
    assert batch.scene_start == pytest.approx([0.02, 0.1])
    batch.step(np.ones((3, 1)))
    observations = batch.step(np.ones((3, 1)), reset=[False, True, False], starts=starts)
    assert observations[1] == pytest.approx([0, 0.3, 0, 0], abs=1e-6)
    assert [batch.world(index).status().tick for index in range(3)] == [2, 0, 2]
    assert batch.world(1).read_values(tickd.bodies("pole").mass).array == [2]
    assert batch.reset()[:, 1] == pytest.approx([0.02] * 3)


def test_a_world_of_a_batch_is_restored_but_keeps_the_batchs_policy(batch):
    pushes = np.array([[1], [2], [2]])
    batch.step(pushes, ticks=10)
    saved = batch.world(0).checkpoint()
    with pytest.raises(tickd.FailedPreconditionError, match="belongs to a batch"):
        batch.world(2).restore(saved, driver="server")
    assert batch.world(1).restore(saved).tick == 10
    first, restored, refused = batch.step(np.ones((3, 1)), ticks=10).tolist()
    assert first == restored != refused


def test_a_world_that_blows_up_is_flagged_and_the_rest_go_on(sim):
    speck = tickd.bodies("speck")
    scene = {"bodies": [{"name": "speck", "shape": {"box": [1e-4, 2e-4, 3e-4]}, "mass": 1e-9}]}
    with sim.create_batch(scene, 2, act=speck.torque, observe=speck.position) as batch:
        observations = batch.step([[0] * 3, [1e15] * 3], ticks=5)
        assert (list(batch.failures), batch.failed.tolist()) == ([1], [False, True])
        assert np.isnan(observations).all(axis=1).tolist() == [False, True]
        assert "blew up" in batch.failures[1]
        assert "1 failed" in repr(batch)
        assert np.isfinite(batch.step(reset=batch.failed)).all()
        assert batch.failures == {}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"actions": np.ones((1, 3))}, r"actions: has shape \(1, 3\); it must be \(3, 1\)"),
        ({"reset": [0, 1, 2]}, "3 booleans"),
        ({"reset": [True]}, "3 booleans"),
        ({"starts": np.ones((3, 2))}, "give reset too"),
        ({"reset": [1, 0, 0], "starts": np.ones((2, 2))}, r"\(1, 2\) or \(3, 2\)"),
    ],
)
def test_a_wrong_shape_is_refused(batch, keywords, message):
    with pytest.raises(tickd.InvalidArgumentError, match=message):
        batch.step(**keywords)
