import numpy as np
import pytest

import tickd

ACTIONS = np.random.default_rng(1).uniform(-10, 10, (3, 6, 1))


@pytest.fixture
def io(cartpole, push):
    with cartpole.bind(**push) as io:
        io.step([2], ticks=5)
        yield io


@pytest.fixture
def stepped(push):
    def step(world, actions, ticks=1):
        with world, world.bind(**push) as io:
            return [io.step(action, ticks=ticks) for action in actions]

    return step


@pytest.mark.parametrize("ticks", [1, 3])
def test_each_sequence_gives_the_bits_of_stepping_and_the_world_stays(cartpole, io, stepped, ticks):
    before = cartpole.state()
    result = io.rollout(ACTIONS, ticks=ticks)
    assert np.array_equal(result.observations, [stepped(cartpole.fork(), actions, ticks) for actions in ACTIONS])
    assert (result.valid.tolist(), result.failures, result.at.tick) == ([True] * 3, {}, 5)
    assert result.observation_names == io.observation_names
    assert cartpole.state() == before


def test_sequences_begin_at_given_checkpoints(sim, cartpole, io, stepped, tmp_path):
    early, path = cartpole.checkpoint(), tmp_path / "late.tickd"
    io.step([5], ticks=10)
    cartpole.checkpoint().save(path)
    io.step([-5], ticks=10)
    for given, each in [([early, path, path], [early, path, path]), (str(path), [path] * 3), (early, [early] * 3)]:
        wanted = [stepped(sim.create_world(saved), actions) for saved, actions in zip(each, ACTIONS, strict=True)]
        assert np.array_equal(io.rollout(ACTIONS, checkpoints=given).observations, wanted)
    assert len(sim.checkpoints()) == 1


def test_sequences_begin_with_given_numbers(cartpole, io, stepped):
    def from_start(selectors, row, actions):
        twin = cartpole.fork()
        twin.set_values(selectors, row)
        return stepped(twin, actions)

    mass, masses, state = tickd.bodies("cart").mass, [[1], [2], [3]], cartpole.flat_state() + 0.25
    wanted = [from_start(mass, row, actions) for row, actions in zip(masses, ACTIONS, strict=True)]
    assert np.array_equal(io.rollout(ACTIONS, start=mass, starts=masses).observations, wanted)
    wanted = [from_start(tickd.STATE, state, actions) for actions in ACTIONS]
    assert np.array_equal(io.rollout(ACTIONS, starts=state).observations, wanted)


def test_a_refused_sequence_fails_alone(io):
    result = io.rollout(ACTIONS, start=tickd.bodies("cart").mass, starts=[[1], [-1], [1]])
    assert (result.valid.tolist(), list(result.failures)) == ([True, False, True], [1])
    assert "mass" in result.failures[1]
    assert np.isnan(result.observations).any(axis=(1, 2)).tolist() == [False, True, False]


def test_columns_that_are_no_longer_the_bindings_are_refused(world):
    with world.bind(observe=tickd.bodies().position) as io:
        world.spawn(name="late", shape={"sphere": 0.1}, position=[0, 5, 5])
        with pytest.raises(tickd.AbortedError, match="bind again"):
            io.rollout(np.empty((1, 1, 0)))


def test_a_deadline_gives_what_is_done(io):
    result = io.rollout(np.zeros((2, 10_000, 1)), ticks=100, deadline=0.05)
    assert (result.valid.tolist(), result.failures) == ([False, False], {})
    assert np.isnan(result.observations[:, -1]).all()


def test_a_large_result_comes_whole_and_actions_may_be_empty(sim):
    world = sim.create_world(
        {"bodies": [{"name": "b", "shape": {"sphere": 0.1}, "repeat": {"count": [4, 4, 4], "spacing": [1, 1, 1]}}]}
    )
    with world.bind(observe=tickd.STATE) as io:
        result = io.rollout(np.empty((2, 400, 0)), ticks=0)
        assert result.observations.nbytes > 4 << 20
        assert (result.observations == io.observation).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"actions": np.zeros((3, 6))}, r"actions: has shape \(3, 6\); it must be \(K, T, 1\)"),
        ({"actions": np.zeros((3, 1, 6))}, r"actions: has shape \(3, 1, 6\)"),
        ({"actions": np.zeros((0, 6, 1))}, r"actions: has shape \(0, 6, 1\)"),
        ({"starts": np.zeros((4, 3))}, r"starts: has shape \(4, 3\); it must be \(S,\) or \(3, S\)"),
        ({"starts": np.zeros((3, 5))}, "starts"),
        ({"start": tickd.STATE}, "give starts too"),
        ({"checkpoints": []}, "checkpoints: there are 0; give 1, or 3"),
    ],
)
def test_wrong_shapes_are_named(io, arguments, message):
    with pytest.raises(tickd.InvalidArgumentError, match=message):
        io.rollout(**{"actions": ACTIONS, **arguments})
