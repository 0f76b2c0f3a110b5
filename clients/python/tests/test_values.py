import itertools
import threading

import numpy as np
import pytest

import tickd
from tickd import commands, until

BALL = tickd.bodies("ball")


def test_values_are_named_and_can_be_set(world):
    world.set_values([BALL.velocity, tickd.GRAVITY], [1, 2, 3, 0, 0, -1])
    values = world.read_values([BALL.velocity, BALL.mass])
    assert dict(values) == {"ball.velocity.x": 1, "ball.velocity.y": 2, "ball.velocity.z": 3, "ball.mass": 2}
    assert np.asarray(values).tolist() == [1, 2, 3, 2]
    assert repr(values).startswith("<Values at tick 0: ball.velocity.x=1, ")
    assert world.advance(1).bodies["ball"].velocity[2] == pytest.approx(2, abs=1e-3)


def test_a_flat_state_carries_a_floating_robot_to_another_world(sim):
    source, copy = sim.create_world("quadruped"), sim.create_world("quadruped")
    source.set_body("trunk", position=[1, 2, 3], angular_velocity=[1, 2, 0])
    state = source.step(10)
    flat = source.flat_state()
    assert flat.shape == (13 + 2 * 12,)
    copy.set_flat_state(flat)
    assert copy.state().bodies.positions == pytest.approx(state.bodies.positions, abs=1e-4)
    assert len(copy.read_values(tickd.sensors("imu"))) == 10


def test_parameters_last_until_a_reset(cartpole):
    pole, hinge = tickd.bodies("pole"), tickd.joints("hinge")
    picked = [
        pole.mass,
        pole.center_of_mass,
        pole.inertia,
        pole.friction,
        hinge.damping,
        hinge.friction,
        hinge.armature,
    ]
    before = cartpole.read_values(picked)
    inertia = [[2, 0.1, 0.2], [0.1, 2, 0.3], [0.2, 0.3, 2]]
    cartpole.set_body_parameters("pole", mass=3, center_of_mass=[0, 0, 1], inertia=inertia, friction=0.25)
    cartpole.set_joint_parameters(damping={"hinge": 4}, friction={"hinge": 5}, armature={"hinge": 6})
    wanted = [3, 0, 0, 1, 2, 2, 2, 0.1, 0.2, 0.3, 0.25, 4, 5, 6]
    assert cartpole.read_values(picked).array == pytest.approx(wanted, abs=1e-4)
    cartpole.reset()
    assert cartpole.read_values(picked) == before
    with pytest.raises(tickd.InvalidArgumentError, match=r"^inertia = "):
        cartpole.set_body_parameters("pole", inertia=[1, 2])


def test_scheduled_commands_wait_for_their_tick(world):
    world.schedule(5, [commands.remove("ball")])
    world.schedule(8, [commands.set_body("ball", position=[0, 0, 1])])
    assert "ball" in world.step(5).bodies
    assert "ball" not in world.step().bodies
    (warning,) = (event for event in world.step(5, events=True).events if event.kind == "warning")
    assert "ball" in warning.message


def test_a_target_expires(cartpole):
    cartpole.set_targets(effort={"slider": 2}, expiry=0.1)
    assert cartpole.step(5).joints["slider"].effort == 2
    assert cartpole.step(5).joints["slider"].effort == 0


def test_run_until_stops_at_the_first_condition_or_the_limit(world):
    landing = until.contact("ball", "floor")
    early = world.run_until(landing, limit=0.5)
    assert (early.met, early.condition, early.tick) == (False, None, 30)
    timed = world.run_until(landing, until.time(1), limit=10)
    assert (timed.met, timed.condition, timed.tick) == (True, 1, 60)
    landed = world.run_until(landing, limit=10, events=True)
    assert (landed.met, landed.condition) == (True, 0)
    assert landed.time == pytest.approx(np.sqrt(2 * 9.9 / 9.81), abs=0.04)
    rested = world.run_until(until.at_rest("ball"), limit=10)
    assert rested.met
    assert rested.bodies["ball"].position[2] == pytest.approx(0.1, abs=0.01)
    with pytest.raises(tickd.InvalidArgumentError, match=r"tickd\.until"):
        world.run_until(limit=1)


def test_run_until_a_trigger(world):
    world.spawn(
        name="gate", kind="fixed", colliders=[{"shape": {"box": [1, 1, 1]}, "trigger": True}], position=[0, 0, 5]
    )
    assert world.run_until(until.trigger("gate"), limit=5).bodies["ball"].position[2] == pytest.approx(5.5, abs=0.2)


def test_a_subscription_queues_every_nth_tick(world):
    world.step()
    with world.subscribe(BALL.position, every=3) as feed:
        height = world.step(29).bodies["ball"].position[2]
        seen = list(itertools.islice(feed, 11))
        assert [values.at.tick for values in seen] == [1, *range(3, 31, 3)]
        assert (seen[-1]["ball.position.z"], seen[-1].missed) == (height, 0)
        threading.Timer(0.05, feed.close).start()
        assert list(feed) == []


def test_a_subscription_ends_with_its_world(world):
    feed = world.subscribe(BALL.position)
    world.delete()
    with pytest.raises(tickd.NotFoundError):
        list(feed)
