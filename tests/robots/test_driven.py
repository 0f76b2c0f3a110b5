"""Real robots do their jobs, with the gains and rates that they get by default unless a test says otherwise."""

import numpy as np
import pytest
from measures import heading, tilt

KUKA = "bullet/kuka_iiwa/model.urdf"
PANDA = "bullet/franka_panda/panda.urdf"
UR5 = "example-robot-data/robots/ur_description/urdf/ur5_robot.urdf"
GO2 = "example-robot-data/robots/go2_description/urdf/go2.urdf"
HUSKY = "bullet/husky/husky.urdf"
ROBOTIQ = "robotiq/robotiq_2f_85_gripper_visualization/urdf/robotiq_arg2f_85_model.urdf"

FLOOR = {"name": "floor", "shape": "plane"}


# Each arm's last pose is stretched out level, where gravity pulls hardest.
@pytest.mark.parametrize(
    ("file", "poses"),
    [
        (KUKA, [[0.5, 0.7, -0.4, -1.2, 0.6, 0.9, -1], [-1, -0.5, 1, 1.4, -2, -1, 2], [0, 1.57, 0, 0, 0, 0, 0]]),
        (PANDA, [[0, -0.8, 0, -2.4, 0, 1.6, 0.8], [1, 0.5, -0.6, -1.2, 1, 2.5, -1], [0, 1.4, 0, -0.3, 0, 3, 0]]),
        (UR5, [[0.5, -1.2, 1, -1, 1.5, 0.5], [-1, -2, -0.8, 0.5, -1, 2], [0, -0.1, 0, 0, 0, 0]]),
    ],
    ids=["kuka", "panda", "ur5"],
)
def test_an_arm_reaches_its_targets_under_gravity(sim, models, file, poses):
    world = sim.create_world(models / file, fixed_base=True)
    count = len(poses[0])
    names = world.state().joints.names[:count]
    limits = [world.describe().joints[name] for name in names]
    for pose in poses:
        world.set_targets(position=dict(zip(names, pose, strict=True)))
        states = [world.advance(0.05) for _ in range(60)]
        assert states[-1].joints.positions[:count] == pytest.approx(pose, abs=0.01)
        assert states[-1].joints.velocities[:count] == pytest.approx(np.zeros(count), abs=0.01)
        efforts = np.abs([state.joints.efforts[:count] for state in states]).max(axis=0)
        assert np.all(efforts <= [joint.max_effort * (1 + 1e-6) for joint in limits])

    # The drives really carry the arm's weight.
    holding = world.inverse_dynamics(joints=names).array
    assert np.abs(holding).max() > 20
    assert states[-1].joints.efforts[:count] == pytest.approx(holding, abs=0.5)


def test_the_go2_stands(sim, models):
    legs = ["FL", "FR", "RL", "RR"]
    stance = {f"{leg}_{part}_joint": at for leg in legs for part, at in [("hip", 0), ("thigh", 0.8), ("calf", -1.5)]}
    world = sim.create_world({"bodies": [FLOOR]})
    world.spawn_model(models / GO2, name="go2", position=[0, 0, 0.35], joint_positions=stance)
    world.set_targets(position={f"go2/{joint}": at for joint, at in stance.items()})
    settled = world.advance(2).bodies["go2/base"]
    base = world.advance(8).bodies["go2/base"]

    # Two links of 0.213 m at those angles, on feet of radius 0.022 m.
    assert base.position[2] == pytest.approx(0.213 * (np.cos(0.8) + np.cos(0.7)) + 0.022, abs=0.02)
    assert tilt(base) < 0.05
    assert np.linalg.norm(base.position - settled.position) < 0.005
    contacts = world.contacts("floor")
    assert {contact.other for contact in contacts if contact.force.any()} == {f"go2/{leg}_foot" for leg in legs}
    weight = 9.81 * sum(body.mass for body in world.describe().bodies.values() if body.model == "go2")
    assert -sum(contact.force[2] for contact in contacts) == pytest.approx(weight, rel=0.02)


def test_the_husky_drives_turns_and_stops(sim, models):
    world = sim.create_world(models / HUSKY)

    def drive(left, right):
        """Gives the base at the start and the end of a second at a steady speed."""
        speeds = {"left": left, "right": right}
        world.set_targets(
            velocity={f"{end}_{side}_wheel": speeds[side] for end in ["front", "rear"] for side in speeds}
        )
        return [world.advance(1).bodies["base_link"] for _ in range(2)]

    wheel_radius = 0.17775
    before, after = drive(4, 4)
    assert after.position - before.position == pytest.approx([4 * wheel_radius, 0, 0], abs=0.02)
    # With no slip it would turn at 1.25 rad/s, but a skid-steered base has to slip.
    before, after = drive(-2, 2)
    assert 0.3 < heading(after) - heading(before) < 1.25
    before, after = drive(0, 0)
    assert np.linalg.norm(after.position - before.position) < 0.002
    assert tilt(after) < 0.01


TOO_HARD = pytest.mark.xfail(
    reason="at 120 Hz a mimic joint gives by 0.03 rad under 180 N", raises=AssertionError, strict=True
)


# An effort of 1 N m is 9 N at the pads. The real gripper squeezes with 20 to 235 N.
@pytest.mark.parametrize(
    ("effort", "physics_hz"), [(None, 120), (2, 120), (10, 240), pytest.param(20, 120, marks=TOO_HARD)]
)
def test_the_robotiqs_fingers_stay_coupled_while_they_hold_a_box(sim, models, effort, physics_hz):
    world = sim.create_world({"gravity": [0, 0, 0]}, physics_hz=physics_hz)
    world.spawn_model(
        models / ROBOTIQ, name="hand", fixed_base=True, position=[0, 0, 1], rotation={"rpy_deg": [180, 0, 0]}
    )
    world.spawn(name="box", shape={"box": [0.04, 0.04, 0.04]}, position=[0, 0, 0.86], mass=0.2)
    followers = [joint for joint in world.describe().joints.values() if joint.mimic]
    assert len(followers) == 5
    if effort:
        world.set_gains(
            kp={"hand/finger_joint": 400}, kd={"hand/finger_joint": 20}, max_effort={"hand/finger_joint": effort}
        )
    world.set_targets(position={"hand/finger_joint": 0.8})
    gripped = world.advance(1).bodies["box"]
    world.set_gravity([0, 0, -9.81])

    for _ in range(30):
        state = world.advance(0.1)
        leader = state.joints["hand/finger_joint"].position
        for joint in followers:
            assert state.joints[joint.name].position == pytest.approx(joint.mimic.multiplier * leader, abs=0.01)
    assert np.linalg.norm(state.bodies["box"].position - gripped.position) < 0.002
    if effort:
        squeeze = sum(abs(contact.force[1]) for contact in world.contacts("box")) / 2
        assert squeeze == pytest.approx(9 * effort, rel=0.1)
    for pad in ["hand/left_inner_finger_pad", "hand/right_inner_finger_pad"]:
        assert world.distance(pad, "box").distance == pytest.approx(0, abs=0.002)

    world.set_targets(position={"hand/finger_joint": 0})
    assert world.advance(1).bodies["box"].position[2] < 0
