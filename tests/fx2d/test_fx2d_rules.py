"""Rules of Fx2D's format that none of its examples shows."""

import pytest

FLOOR = {"pose": [6, 0.5, 0], "physics": {"mass": 0}, "collision": {"geometry": {"rectangle": [12, 1]}}}


def world_of(sim, joints=None, **entities):
    return sim.create_world({"scene": {"size": [12, 8], "gravity": [0, -10]}, "entities": entities, "joints": joints})


@pytest.mark.parametrize(
    ("geometry", "height"),
    [
        ({"circle": 0.4}, 0.4),
        ({"capsule": [1, 0.25]}, 0.25),
        ({"rectangle": [1, 0.6], "radius": 0.15}, 0.45),
        ({"polygon": [[0, 0], [2, 0], [1, 0.9]]}, 0.3),
    ],
)
@pytest.mark.parametrize("ground", [{"rectangle": [12, 1]}, {"edge": [[-6, 0.5], [6, 0.5]]}])
def test_a_shape_rests_at_its_own_height(sim, geometry, height, ground):
    floor = {**FLOOR, "collision": {"geometry": ground}}
    world = world_of(sim, floor=floor, it={"pose": [6, 2, 0], "collision": {"geometry": geometry}})
    assert world.step(120).bodies["it"].position == pytest.approx([6, 0, 1 + height], abs=0.005)


def test_a_centre_stops_dead_at_the_edge(sim):
    state = world_of(sim, it={"pose": [11, 1, 0], "init_velocity": [5, 0, 0]}).step(60)
    assert state.bodies["it"].position == pytest.approx([12, 0, 0], abs=1e-3)


def test_a_body_that_feels_no_forces_still_falls(sim):
    ghost = {"pose": [6, 7, 0], "physics": {"external_forces_enabled": False}}
    assert world_of(sim, it=ghost).step(60).bodies["it"].position[2] == pytest.approx(2, abs=0.03)


def test_a_limit_stops_a_falling_arm(sim):
    hinge = {"type": "revolute", "parent": "post", "child": "arm", "angle_min": -0.5, "angle_max": 0.5}
    world = world_of(sim, {"hinge": hinge}, post={"pose": [6, 4, 0], "physics": {"mass": 0}}, arm={"pose": [7, 4, 0]})
    assert world.step(180).joints["hinge"].position == pytest.approx(-0.5, abs=0.01)


def test_a_motor_drives_a_cart_the_way_that_its_wheels_turn(sim):
    disc = {"geometry": {"circle": 0.5}}
    wheels = {
        name: {"pose": [x, 1.5, 0], "physics": {"static_friction": 1}, "visual": disc, "collision": disc}
        for name, x in [("rear", 2), ("front", 4)]
    }
    motor = {"type": "revolute", "parent": "cart", "control_mode": "velocity", "target": -4, "pid": [5, 0, 0]}
    joints = {name: {**motor, "child": name, "anchor": [x, 0]} for name, x in [("rear", -1), ("front", 1)]}
    floor = {**FLOOR, "physics": {"mass": 0, "static_friction": 1}}
    state = world_of(sim, joints, floor=floor, cart={"pose": [3, 1.5, 0]}, **wheels).step(150)
    assert state.bodies["cart"].velocity == pytest.approx([2, 0, 0], abs=0.02)
