"""Each built-in scene does what its first lines say."""

import numpy as np
import pytest


def up(body):
    """The Z part of a body's own Z axis."""
    x, y, _, _ = body.rotation
    return 1 - 2 * (x * x + y * y)


def test_the_demo_keeps_stirring_and_swinging(sim):
    world = sim.create_world("demo")
    world.advance(27)
    states = [world.advance(0.1) for _ in range(30)]
    # The mean rate, since the paddle slows in a jam and then catches up.
    assert states[-1].joints["motor"].position / 30 == pytest.approx(0.6, abs=0.05)
    assert np.ptp([it.joints["swing"].position for it in states]) > 1
    crates = np.array([states[-1].bodies[f"crate.{index}"].position for index in range(30)])
    assert crates[:, 2].min() > 0.14
    assert crates[:, 2].max() < 1.2


def test_the_pole_falls_unless_the_cart_balances_it(sim):
    world = sim.create_world("cartpole")
    assert world.advance(1.5).joints["hinge"].position > 1
    world.reset()
    state = world.state()
    for _ in range(360):
        cart, pole = state.joints["slider"], state.joints["hinge"]
        world.set_targets(
            effort={"slider": 3 * cart.position + 5 * cart.velocity + 50 * pole.position + 12 * pole.velocity}
        )
        state = world.step()
    assert abs(state.joints["hinge"].position) < 0.002
    assert abs(state.joints["slider"].position) < 0.02


def test_the_arm_holds_its_pose_and_picks_the_block_up(sim):
    world = sim.create_world("arm")
    start = world.state().bodies["tool"].position
    assert world.advance(1).bodies["tool"].position == pytest.approx(start, abs=0.002)

    def reach(height):
        solution = world.inverse_kinematics("tool", [0.45, 0, height], [0, 1, 0, 0])
        assert solution.reached
        world.set_targets(position=solution.positions)
        return world.advance(1)

    reach(0.12)
    reach(0.022)
    world.set_targets(position={"grip": 0})
    world.advance(0.5)
    assert reach(0.2).bodies["block"].position == pytest.approx([0.45, 0, 0.2], abs=0.01)
    assert np.linalg.norm(world.read_sensor("touch").force) > 5


def test_the_rover_drives_round_the_hills_upright(sim):
    world = sim.create_world("rover")
    track = [world.advance(0.5).bodies["chassis"] for _ in range(60)]
    positions = np.array([it.position for it in track])
    assert np.linalg.norm(np.diff(positions, axis=0), axis=1).sum() > 18
    assert np.linalg.norm(positions[:, :2], axis=1).max() < 6
    assert np.ptp(positions[:, 2]) > 0.05
    assert min(map(up, track)) > 0.9


def test_the_quadruped_stands_on_all_four_feet(sim):
    world = sim.create_world("quadruped")
    trunk = world.advance(5).bodies["trunk"]
    assert trunk.position == pytest.approx([0, 0, 0.31], abs=0.03)
    assert up(trunk) > 0.995
    assert np.linalg.norm(trunk.velocity) < 0.01
    loads = [world.read_sensor(f"{leg}_foot").force[2] for leg in ["fl", "fr", "rl", "rr"]]
    assert sum(loads) == pytest.approx(12 * 9.81, rel=0.02)
    assert min(loads) > 20


def test_the_planar_ball_topples_the_stack_and_all_stays_in_the_plane(sim):
    world = sim.create_world("planar")
    state = world.advance(6)
    assert state.bodies["ball"].position[0] > 4.2
    assert state.bodies["box.9"].position[2] < 2
    assert state.joints["mill_motor"].velocity == pytest.approx(1.5, abs=0.05)
    assert abs(state.bodies.positions[:, 1]).max() < 1e-3


def test_a_robot_that_is_placed_as_a_model_moves_as_it_does_alone(sim):
    placed = {"name": "toy", "file": "cartpole", "position": [1, 2, 3], "rotation": {"rpy_deg": [0, 0, 90]}}
    inside = sim.create_world({"timing": {"physics_hz": 240}, "models": [placed]}).advance(1)
    alone = sim.create_world("cartpole").advance(1)
    assert inside.joints["toy/hinge"].position == pytest.approx(alone.joints["hinge"].position, abs=1e-3)
    assert inside.bodies["toy/cart"].position == pytest.approx([1, 2 + alone.joints["slider"].position, 4.2], abs=1e-4)
