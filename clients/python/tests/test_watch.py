import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest

import tickd
from tickd import commands
from tickd.v1 import service_pb2, service_pb2_grpc


def moment(state):
    return state.epoch, state.tick, state.revision


def assert_catches_up(watcher, world):
    expected = world.state()
    watched = next(state for state in watcher if moment(state) == moment(expected))
    assert (watched.time, watched.physics_steps) == (expected.time, expected.physics_steps)
    assert watched.bodies.names == expected.bodies.names
    for column in ["ids", "positions", "rotations", "velocities", "angular_velocities", "sleeping"]:
        assert getattr(watched.bodies, column).tobytes() == getattr(expected.bodies, column).tobytes(), column
        assert not getattr(watched.bodies, column).flags.writeable
    return watched


def changes(sim, world):
    """Each kind of change that a frame can carry. Some bodies stay still, so frames hold only part of the world."""
    return [
        lambda: world.step(5),
        lambda: world.spawn(name="peg", shape={"sphere": 0.1}, repeat={"count": [3, 1, 1], "spacing": [1, 0, 0]}),
        lambda: world.step(300),
        lambda: world.remove("crate"),
        lambda: world.set_body("peg.1", position=[0, 5, 5]),
        lambda: world.set_body("peg.0", velocity=[0, 0, 1]),
        lambda: world.set_gravity([0, 0, -1]),
        world.reset,
        lambda: world.apply([commands.remove("ball"), commands.spawn(name="egg", shape={"sphere": 1})]),
        lambda: sim.load({}, name=world.name),
        lambda: sim.load("demo", name=world.name, run_mode="headless_fast"),
        lambda: world.step(30),
    ]


def test_a_watcher_that_keeps_up_and_one_that_joins_late_see_the_servers_state(sim, world):
    with world.watch(hz=0) as watcher:
        for change in changes(sim, world):
            change()
            assert_catches_up(watcher, world)
            assert_catches_up(world.watch(), world)


@pytest.mark.parametrize("hz", [0, 5])
def test_a_watcher_that_skips_frames_ends_with_the_servers_state(sim, world, hz):
    with world.watch(hz=hz) as watcher:
        script = changes(sim, world)
        for part in [script[:7], script[7:]]:
            for change in part:
                change()
            assert_catches_up(watcher, world)


def test_a_slow_reader_gets_the_newest_state_and_no_backlog(world, wait_until):
    with world.watch(hz=0) as watcher:
        first = next(watcher)
        for _ in range(20):
            last = world.step()
            # Looks without taking, so that each of these states arrives and goes unread.
            wait_until(lambda tick=last.tick: watcher._newest.peek().tick == tick)
        assert next(watcher).bodies == last.bodies
    assert first.bodies["ball"].position.tolist() == [0, 0, 10]


def test_deleting_a_world_ends_its_watchers(world):
    watcher = world.watch()
    world.delete()
    with pytest.raises(tickd.NotFoundError, match='"test"'):
        list(watcher)


def test_a_playing_world_is_seen_to_move_and_pause(sim):
    world = sim.world()
    with world.watch(hz=0) as watcher:
        start = next(watcher)
        world.play(pause_at_tick=10)
        end = next(state for state in watcher if state.status.paused and state.tick > 0)
    assert (start.tick, end.tick, end.hash) == (0, 10, None)
    assert start.bodies != end.bodies == world.state().bodies


def test_leaving_the_loop_ends_the_stream_and_its_thread(world, wait_until):
    def cleaned_up():
        return world.status().watchers == 0 and all(thread.name != "tickd-watch" for thread in threading.enumerate())

    def fail_in_the_loop():
        for _ in world.watch():
            raise ZeroDivisionError

    for _ in world.watch():
        assert not cleaned_up()
        break
    wait_until(cleaned_up)

    with pytest.raises(ZeroDivisionError):
        fail_in_the_loop()
    wait_until(cleaned_up)


def test_closing_a_watcher_ends_a_loop_in_another_thread(world):
    with ThreadPoolExecutor(1) as pool, world.watch() as watcher:
        next(watcher)
        loop = pool.submit(list, watcher)
    assert loop.exception() is None


def test_20000_bodies_pass_through_a_stock_channel(sim):
    stock_limit = 4 << 20
    # Long enough that neither the description nor the first frame would fit in one message.
    name = "x" * 150
    grid = {"count": [200, 100, 1], "spacing": [1, 1, 1]}
    world = sim.create_world({"bodies": [{"name": name, "shape": {"sphere": 0.1}, "repeat": grid}]})
    with grpc.insecure_channel(sim.address, [("grpc.enable_http_proxy", 0)]) as channel:
        request, token = service_pb2.DescribeRequest(world=world.name), sim._connection.endpoint.token
        pieces = service_pb2_grpc.SimulationServiceStub(channel).Describe(request, metadata=token.metadata())
        assert sum(len(piece.chunk.data) for piece in pieces) > stock_limit

    with tickd.connect(sim.address, channel_options={"grpc.max_receive_message_length": stock_limit}) as stock:
        described = stock.world(world.name).describe().bodies
        assert len(described) == 20_000
        assert described[f"{name}.19999"].position == (199, 99, 0)
        with stock.world(world.name).watch() as watcher:
            assert assert_catches_up(watcher, world).bodies.names == tuple(described)
            world.step()
            assert (assert_catches_up(watcher, world).bodies.velocities[:, 2] < 0).all()


def test_a_compact_watcher_sees_rounded_poses_and_no_motion(sim):
    world = sim.create_world("arm")
    world.spawn(name="near", shape={"sphere": 0.1}, position=[-1.2344, 0, 9], angular_velocity=[1, -2, 3])
    world.spawn(name="far", shape={"sphere": 0.1}, position=[600, 0, 9])
    with world.watch(hz=0, compact=True) as watcher:
        real = world.step(30).bodies
        state = next(state for state in watcher if state.tick == 30)
    seen = state.bodies
    assert seen.positions == pytest.approx(real.positions, abs=0.00051)
    assert seen["near"].position[0] == pytest.approx(-1.234, abs=1e-6)
    assert seen["near"].rotation == pytest.approx(real["near"].rotation, abs=1e-3)
    assert seen["far"].position.tobytes() == real["far"].position.tobytes()
    assert np.isnan(seen.velocities).all()
    assert not state.joints


def test_a_watcher_of_poses_alone_sees_them_exactly_and_no_motion(sim):
    world = sim.create_world("arm")
    real = world.step(30)
    with world.watch(poses_only=True) as watcher:
        state = next(watcher)
    assert state.bodies.positions.tobytes() == real.bodies.positions.tobytes()
    assert np.isnan(state.bodies.velocities).all()
    assert not state.joints
