import numpy as np
import pytest

import tickd

BENT = {"shoulder": 0, "elbow": np.pi / 2}
JOINTS = ["shoulder", "elbow"]


def test_forward_kinematics_places_a_massless_frame_and_moves_nothing(arm):
    before = arm.state()
    poses = arm.forward_kinematics(positions=BENT)
    assert (list(poses), poses.at) == (["upper", "lower", "tip"], tickd.Moment(0, 0, 0, 0))
    assert poses["tip"].position == pytest.approx([1, 0, 6.5])
    assert poses["tip"].rotation == pytest.approx([0, -(0.5**0.5), 0, 0.5**0.5])
    as_array = arm.forward_kinematics("tip", joints=JOINTS, positions=np.array([np.pi / 2, 0]))
    assert as_array["tip"].position == pytest.approx([0, 0, 7.5])
    assert arm.state() == before


def test_inverse_kinematics_gives_positions_that_the_other_calls_take(arm):
    solution = arm.inverse_kinematics("tip", [1, 0, 6.5], {"rpy_deg": [0, -90, 0]}, tolerance=1e-6)
    assert solution
    assert max(solution.position_error, solution.rotation_error) <= 1e-6
    assert np.asarray(solution.positions) == pytest.approx([0, np.pi / 2], abs=1e-5)
    arm.set_joint_state(position=solution.positions)
    assert arm.state().bodies["tip"].position == pytest.approx([1, 0, 6.5], abs=1e-5)


def test_inverse_kinematics_starts_where_it_is_told_and_moves_only_the_joints_named(arm):
    for elbow in [-1, 1]:
        assert arm.inverse_kinematics("tip", [2, 0, 5], start={"elbow": elbow}).positions["elbow"] * elbow > 1
    solution = arm.inverse_kinematics("tip", [1, 0, 8], joints=["elbow"])
    assert (solution.positions.names, solution.reached, bool(solution)) == (("elbow",), False, False)
    assert solution.position_error == pytest.approx(1.5, abs=1e-3)


def test_the_jacobian_is_that_of_the_geometry(arm):
    jacobian = arm.jacobian("tip", positions=BENT)
    assert jacobian.names == ("shoulder", "elbow")
    assert np.asarray(jacobian) == pytest.approx(np.array([[-1.5, -1.5], [0, 0], [1, 0], [0, 0], [-1, -1], [0, 0]]))
    assert arm.jacobian("tip", local_point=[1, 0, 0], joints=["elbow"]).array[:, 0] == pytest.approx(
        [0, 0, 2.5, 0, -1, 0]
    )


def test_the_mass_matrix_and_inverse_dynamics_are_those_of_a_double_pendulum(arm):
    inertia = np.array([[3.002, 1.001], [1.001, 1.001]])
    assert arm.mass_matrix(positions=BENT).array == pytest.approx(inertia)
    assert arm.mass_matrix("tip", joints=JOINTS[::-1]).array == pytest.approx(
        np.array([[1.001, 2.001], [2.001, 5.002]])
    )
    assert arm.inverse_dynamics() == pytest.approx({"shoulder": 3 * 9.81, "elbow": 9.81})

    efforts = arm.inverse_dynamics(joints=JOINTS, positions=BENT, velocities=[2, 0], accelerations=[1, -3])
    gravity, centrifugal = np.array([2 * 9.81, 0]), np.array([0, 4])
    assert efforts.array == pytest.approx(inertia @ [1, -3] + gravity + centrifugal)


def test_inverse_dynamics_as_feed_forward_holds_the_arm_still(arm):
    arm.set_targets(effort=arm.inverse_dynamics())
    assert arm.advance(0.5).joints.positions == pytest.approx([0, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda arm: arm.jacobian("tpi"), r"tpi"),
        (lambda arm: arm.jacobian("tip", joints=[]), r"^joints = \[\]: must name at least one"),
        (lambda arm: arm.mass_matrix(positions=[0, 1]), r"^positions = .*unless `joints`"),
        (lambda arm: arm.inverse_dynamics(joints=JOINTS, velocities=[0]), r"^velocities = .*2 numbers"),
        (lambda arm: arm.forward_kinematics("tip", positions={"knee": 1}), r"knee"),
        (lambda arm: arm.inverse_kinematics("tip", [np.nan, 0, 0]), r"position"),
    ],
)
def test_a_refusal_names_the_cause(arm, call, message):
    with pytest.raises(tickd.Error, match=message):
        call(arm)
