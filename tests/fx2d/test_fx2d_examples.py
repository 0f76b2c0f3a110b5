"""Fx2D's own examples, against what Fx2D itself gives for them at 60 Hz."""

import numpy as np
import pytest

EXAMPLES = ["", "angry_boxes", "bucket_fill", "chain_terrain", "joint_control_demo", "stacked_boxes", "truck"]


@pytest.fixture
def load(sim, models):
    """The example of that name, or with none the scene at the top of Fx2D's folder."""
    return lambda name: sim.create_world(models / "fx2d" / (name and f"examples/{name}") / "Scene.yml")


def place(state, body):
    return state.bodies[body].position[[0, 2]]


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_finds_its_images_and_stays_in_its_plane_and_bounds(load, name):
    world = load(name)
    description = world.describe()
    assert [it for it in description.warnings if "one coefficient of friction" not in it] == []
    lowest, highest = np.array(description.bounds)
    for _ in range(20):
        positions = world.step(30).bodies.positions
        assert (positions >= lowest - 1e-3).all()
        assert (positions <= highest + 1e-3).all()
        assert abs(positions[:, 1]).max() < 1e-3


def test_the_arm_follows_its_pid_and_the_slider_stays_put(load):
    world = load("joint_control_demo")
    for angle in [1.317, 1.543, 0.364, 1.043, 1.461]:
        state = world.step(60)
        assert state.joints["arm_motor"].position == pytest.approx(angle, abs=0.03)
        assert place(state, "arm") == pytest.approx([6 + np.cos(angle), 4 + np.sin(angle)], abs=0.03)
        assert place(state, "slider") == pytest.approx([6, 1.5], abs=1e-3)


def test_the_tower_stands_and_the_ball_comes_to_rest(load):
    world = load("angry_boxes")
    start, end = world.state(), world.step(300)
    for body in ["box_l1", "box_r1", "lintel1", "box_l2", "box_r2", "lintel2", "target"]:
        assert np.linalg.norm(place(end, body) - place(start, body)) < 0.006, body
    assert place(end, "ball") == pytest.approx([3.0, 1.32], abs=0.005)


def test_the_box_beside_the_truck_comes_to_rest(load):
    x, height = place(load("truck").step(300), "box")
    assert x == pytest.approx(2.0, abs=0.01)
    assert height == pytest.approx(2.125, abs=0.001)


@pytest.mark.xfail(strict=True, reason="a box that bounces flat on its face walks 6 mm sideways")
def test_the_box_beside_the_truck_bounces_on_the_spot(load):
    assert place(load("truck").step(300), "box") == pytest.approx([2.0, 2.125], abs=0.005)


@pytest.mark.parametrize(("name", "drop", "rest"), [("bucket_fill", 8, (8, 5.45)), ("chain_terrain", 9, (10, 2.46))])
def test_nothing_moves_until_a_ball_is_dropped_into_the_hollow(load, name, drop, rest):
    world = load(name)
    assert (world.state().bodies.positions == world.step(60).bodies.positions).all()
    world.spawn(name="ball", shape={"sphere": 0.25}, position=[drop, 0, 7], linear_damping=1)
    assert place(world.step(1200), "ball") == pytest.approx(rest, abs=0.1)
