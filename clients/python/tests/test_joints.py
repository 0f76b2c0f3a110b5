import math

import numpy as np
import pytest

import tickd
from tickd import commands


@pytest.fixture
def wheel(sim):
    """A wheel of inertia 2 on the joint "axle", with an actuator of gear 3."""
    scene = {
        "bodies": [{"name": "wheel", "shape": {"sphere": 0.5}, "mass": 1, "inertia": [2, 2, 2]}],
        "joints": [{"name": "axle", "kind": "revolute", "child": "wheel"}],
        "actuators": [{"name": "motor", "joints": [{"joint": "axle", "gear": 3}], "control_range": [-1, 1]}],
    }
    return sim.create_world(scene)


def test_joint_state_is_set_and_read_by_name_or_as_arrays(arm):
    arm.set_joint_state(position={"shoulder": np.float32(0.5), "elbow": -0.5}, velocity={"elbow": 2})
    state = arm.state()
    assert state.joints.names == ("shoulder", "elbow")
    assert state.joints.positions == pytest.approx([0.5, -0.5])
    assert state.joints.velocities == pytest.approx([0, 2])
    assert state.joints["elbow"] == tickd.Joint("elbow", pytest.approx(-0.5), pytest.approx(2), 0)
    assert state.bodies["tip"].position == pytest.approx([math.cos(0.5) + 1.5, 0, 5 + math.sin(0.5)], abs=1e-5)
    with pytest.raises(tickd.NotFoundError, match="no joint named 'elbo'; did you mean 'elbow'"):
        state.joints["elbo"]


def test_a_position_beyond_a_limit_is_clamped_with_a_warning(arm):
    with pytest.warns(tickd.ServerWarning, match="elbow"):
        arm.set_joint_state(position={"elbow": 4})
    assert arm.state().joints["elbow"].position == pytest.approx(3)


def test_the_first_target_brings_gains_that_hold_it(arm):
    assert arm.describe().joints["elbow"].kp is None
    with pytest.warns(tickd.ServerWarning, match="gains were picked"):
        arm.set_targets(position={"shoulder": 0.3, "elbow": -0.2})
    assert arm.advance(3).joints.positions == pytest.approx([0.3, -0.2], abs=0.01)
    assert arm.describe().joints["elbow"].kp > 0


def test_gains_set_the_sag_and_are_described(arm):
    arm.set_gains(kp={"shoulder": 1e6, "elbow": 200}, kd={"shoulder": 1e4, "elbow": 30}, max_effort={"elbow": 50})
    arm.set_gains(ki={"shoulder": 1}, max_velocity={"elbow": 7})
    arm.set_targets(position={"shoulder": 0, "elbow": 0})
    elbow = arm.advance(3).joints["elbow"]
    assert (elbow.position, elbow.effort) == pytest.approx((-9.81 / 200, 9.81), rel=0.02)
    joints = arm.describe().joints
    described = joints["elbow"]
    assert (described.kp, described.kd, described.max_effort, described.max_velocity) == (200, 30, 50, 7)
    assert (joints["shoulder"].ki, joints["shoulder"].max_effort) == (1, None)


def test_a_target_lasts_until_it_is_replaced_or_released(wheel):
    wheel.set_gains(kd={"axle": 100})
    wheel.set_targets(velocity={"axle": 3})
    assert wheel.advance(2).joints["axle"].velocity == pytest.approx(3, rel=0.01)
    wheel.set_targets(effort={"axle": 4}, replace=True)
    assert wheel.advance(1).joints["axle"].velocity == pytest.approx(5, rel=0.01)
    wheel.release("axle")
    axle = wheel.advance(1).joints["axle"]
    assert (axle.velocity, axle.effort) == pytest.approx((5, 0), rel=0.01)


def test_a_control_drives_through_its_gear(wheel):
    wheel.set_controls({"motor": 0.5})
    assert wheel.advance(2).joints["axle"].velocity == pytest.approx(1.5, rel=0.01)
    wheel.release_actuators("motor")
    assert wheel.step().joints["axle"].effort == 0
    motor = wheel.describe().actuators["motor"]
    assert (motor.joints, motor.gain, motor.control_range, motor.force_range) == ({"axle": 3}, 1, (-1, 1), None)


def test_the_description_gives_joints_and_links(arm):
    description = arm.describe()
    elbow, mount = description.joints["elbow"], description.joints["mount"]
    assert (elbow.kind, elbow.parent, elbow.child, elbow.movable) == ("revolute", "upper", "lower", True)
    assert (elbow.anchor, elbow.axis, elbow.limits.lower, elbow.limits.upper) == ((1, 0, 5), (0, -1, 0), -3, 3)
    assert (mount.kind, mount.limits, mount.mimic, mount.movable) == ("fixed", None, None, False)
    assert (description.bodies["tip"].mass, description.bodies["tip"].shape) == (0, None)
    assert description.bodies["upper"].inertia == pytest.approx(np.eye(3) * 0.001)


@pytest.mark.filterwarnings("ignore:gains were picked")
def test_a_grasp_carries_a_body_until_it_is_removed(arm):
    arm.set_targets(position={"shoulder": 0, "elbow": 0})
    arm.spawn(name="cube", shape={"box": [0.1, 0.1, 0.1]}, position=[2.5, 0, 5], mass=0.1)
    arm.add_joint(name="grasp", kind="fixed", parent="tip", child="cube")
    held = arm.advance(3, commands=[commands.set_targets(position={"elbow": 1})]).bodies
    assert held["cube"].position == pytest.approx(held["tip"].position, abs=1e-3)
    assert held["cube"].position[2] > 6.2
    arm.remove_joint("grasp")
    assert arm.advance(0.2).bodies["cube"].velocity == pytest.approx([0, 0, -1.962], abs=0.02)


def test_a_watcher_follows_joints_as_they_come_and_go(arm):
    with arm.watch(hz=0) as watcher:
        stepped = arm.step(10)
        assert next(it for it in watcher if it.tick == 10).joints == stepped.joints
        arm.remove_joint("elbow")
        assert next(it for it in watcher if it.revision).joints.names == arm.state().joints.names == ("shoulder",)


def test_a_kinematic_body_goes_to_its_target_and_stops(world):
    world.spawn(name="lift", kind="kinematic", shape={"box": [1, 1, 0.1]}, position=[0, 5, 1])
    world.move_body("lift", [0, 5, 3], {"rpy_deg": [0, 0, 90]}, duration=1)
    assert world.advance(0.5).bodies["lift"].position == pytest.approx([0, 5, 2], abs=1e-4)
    lift = world.advance(1).bodies["lift"]
    assert lift.position == pytest.approx([0, 5, 3], abs=1e-4)
    assert lift.rotation == pytest.approx([0, 0, 0.5**0.5, 0.5**0.5], abs=1e-4)


INVALID, NOT_FOUND = tickd.InvalidArgumentError, tickd.NotFoundError


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda arm: arm.set_targets(position={"shoulder": 1, "elbo": 1}), NOT_FOUND, r"elbo.*elbow"),
        (lambda arm: arm.set_targets(position={"mount": 1}), INVALID, r"mount"),
        (lambda arm: arm.set_targets(position=[1, 2]), INVALID, r"^position = \[1, 2\]: must be a dict"),
        (lambda arm: arm.set_targets(effort={"elbow": "1"}), INVALID, r"^effort\['elbow'\] = '1'"),
        (lambda arm: arm.set_targets(velocity={"elbow": math.nan}), INVALID, r"velocity"),
        (lambda arm: arm.set_joint_state(position={0: 1}), INVALID, r"^a key of position = 0"),
        (lambda arm: arm.set_gains(kp={"elbow": -1}), INVALID, r"kp = -1"),
        (lambda arm: arm.set_controls({"ghost": 1}), NOT_FOUND, r"ghost"),
        (lambda arm: arm.release(3), INVALID, r"^joints = 3"),
        (lambda arm: arm.remove_joint("ghost"), NOT_FOUND, r"ghost"),
        (lambda arm: arm.remove_model("ghost"), NOT_FOUND, r"ghost"),
        (lambda arm: arm.add_joint(name="elbow", kind="fixed", child="tip"), tickd.AlreadyExistsError, r"elbow"),
        (lambda arm: arm.add_joint(name="new", kind="fixed", chld="tip"), INVALID, r"^joints\[0\].*child"),
        (lambda arm: arm.move_body("upper", [0, 0, 0]), tickd.Error, r"kinematic"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_nothing(arm, call, error, message):
    before = arm.step(3)
    with pytest.raises(error, match=message):
        call(arm)
    assert arm.state() == before
