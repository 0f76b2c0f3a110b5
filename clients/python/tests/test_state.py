import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tickd
from tickd import commands
from tickd._core import columns
from tickd.v1 import column_pb2, state_pb2


def test_a_body_is_a_read_only_view_of_the_whole_arrays(world):
    bodies = world.step(5).bodies
    assert bodies.names == tuple(bodies) == ("floor", "crate", "ball")
    assert (bodies.ids.tolist(), bodies.index("ball")) == ([1, 2, 3], 2)
    assert (bodies.positions.shape, bodies.rotations.shape, bodies.sleeping.shape) == ((3, 3), (3, 4), (3,))
    ball = bodies["ball"]
    assert np.shares_memory(ball.position, bodies.positions)
    assert np.array_equal(ball.velocity, bodies.velocities[2])
    with pytest.raises(ValueError, match="read-only"):
        ball.position[2] = 0


def test_a_body_at_rest_falls_asleep(world):
    assert not world.state().bodies["crate"].sleeping
    assert world.step(300).bodies["crate"].sleeping


def test_an_unknown_name_is_a_key_error_with_a_suggestion(world):
    bodies = world.state().bodies
    with pytest.raises(tickd.NotFoundError, match=r"^there is no body named 'bal'; did you mean 'ball'\?$"):
        bodies["bal"]
    with pytest.raises(KeyError, match="by name"):
        bodies[0]
    assert bodies.get("bal") is None


def test_names_are_sent_again_only_when_they_change(sim, world):
    first = world.state()
    assert world.step().bodies.names is first.bodies.names
    sim.world(world.name).apply([commands.remove("ball"), commands.spawn(name="egg", shape={"sphere": 1})])
    assert world.state().bodies.names == ("floor", "crate", "egg")
    assert first.bodies.names == ("floor", "crate", "ball")


def test_threads_that_share_a_world_never_mix_up_names(sim):
    world = sim.create_world({"gravity": [0, 0, 0]})

    def come_and_go(x):
        for _ in range(50):
            arrival = commands.spawn(name=str(x), shape={"sphere": 0.1}, position=[x, 0, 0])
            for state in [
                world.step(commands=[arrival]),
                world.state(),
                world.step(commands=[commands.remove(str(x))]),
            ]:
                assert [float(name) for name in state.bodies] == state.bodies.positions[:, 0].tolist()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(come_and_go, range(4)))


def test_states_compare_by_value_and_can_be_pickled(world):
    state = world.step()
    assert pickle.loads(pickle.dumps(state)) == state
    assert world.step().bodies["ball"] != state.bodies["ball"]


def test_reprs_say_what_a_thing_is(sim, world):
    state = world.state()
    assert repr(world) == f"<World 'test' at {sim.address}>"
    assert repr(state).startswith("State(epoch=0, tick=0,")
    assert repr(state.bodies) == "<Bodies: 3 named ('floor', 'crate', 'ball')>"
    assert repr(state.bodies["ball"]).startswith("Body('ball', position=[0, 0, 10], rotation=[0, 0, 0, 1],")


def test_a_missing_column_is_a_protocol_error():
    ids = column_pb2.Column(type=column_pb2.NUMBER_TYPE_UINT32, width=1, data=bytes(4))
    with pytest.raises(tickd.ProtocolError, match="positions"):
        columns.unpack(state_pb2.BodyColumns(ids=ids))
