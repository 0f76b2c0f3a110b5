"""Masses, kinematics, dynamics and motion agree with MuJoCo's and Pinocchio's."""

import os
from pathlib import Path

import numpy as np
import pytest
from agreement import OWN_FILES, SETTLING, compare, robot_files, settled_heights
from references import Mujoco

# With no folder there is one case, which the `models` fixture skips.
REAL_FILES = robot_files(Path(os.environ["TICKD_MODELS"])) if os.environ.get("TICKD_MODELS") else ["none"]


def assert_within_bounds(found):
    assert found.position < 1e-4, found
    assert found.rotation < 1e-4, found
    for share in (found.mass, found.jacobian, found.mass_matrix, found.efforts):
        assert share < 1e-3, found


@pytest.mark.parametrize("file", REAL_FILES)
def test_a_real_robot_has_the_same_mass_kinematics_and_dynamics(sim, models, file):
    assert_within_bounds(compare(sim, models / file))


@pytest.mark.parametrize("file", robot_files(OWN_FILES))
def test_our_own_robot_has_the_same_mass_kinematics_and_dynamics(sim, file):
    assert_within_bounds(compare(sim, OWN_FILES / file))


@pytest.mark.parametrize(("file", "bound"), SETTLING.items())
def test_a_torso_settles_at_the_same_height(sim, models, file, bound):
    ours, theirs = settled_heights(sim, models / file)
    assert ours == pytest.approx(theirs, abs=bound)


def test_actuators_springs_and_couplings_move_an_arm_along_the_same_path(sim):
    reference, world = Mujoco(OWN_FILES / "arm.xml"), sim.create_world(OWN_FILES / "arm.xml")
    # The second asks for more than the ranges of `assist` and `reach` allow.
    for controls in (
        {"pan": 0.8, "lift": -0.6, "assist": 0.5, "elbow": 1.0, "reach": 0.03, "grip": 0.5},
        {"pan": -0.4, "lift": 0.4, "assist": -5.0, "elbow": -1.0, "reach": -0.05, "grip": -0.3},
    ):
        world.set_controls(controls)
        for _ in range(10):
            reference.run(0.1, controls)
            joints = world.advance(0.1).joints
            found = {name: joints[name].position for name in reference.ranges}
            assert found == pytest.approx(reference.positions(), abs=0.01)


def test_every_shape_has_the_same_surface(sim):
    reference, world = Mujoco(OWN_FILES / "yard.xml"), sim.create_world(OWN_FILES / "yard.xml")
    reference.move_to({})
    origins = np.random.default_rng(0).uniform([-1.6, -1.6, 1], [1.6, 1.6, 1], (2000, 3))
    names, distances = map(np.array, zip(*map(reference.cast_down, origins), strict=True))
    errors = np.abs(world.cast_rays(origins, [[0, 0, -1]] * len(origins)).distances - distances)
    assert len(set(names)) == reference.model.ngeom
    assert errors[(names != "egg") & (names != "drum")].max() < 1e-4
    # A ray meets a cylinder by iteration, which stops short where the ray grazes it.
    assert np.median(errors[names == "drum"]) < 1e-4
    # An ellipsoid is a hull of flat faces.
    assert 0 < np.median(errors[names == "egg"]) < 0.01


def test_sensors_read_the_same(sim):
    reference, world = Mujoco(OWN_FILES / "yard.xml"), sim.create_world(OWN_FILES / "yard.xml")
    reference.run(0.2)
    world.advance(0.2)
    readings, sensor = world.read_sensors(), reference.data.sensor
    assert np.ravel(readings["range"].distances) == pytest.approx(sensor("range").data, rel=0.01)
    assert readings["gyro"].angular_velocity == pytest.approx(sensor("gyro").data, abs=0.02)
    assert readings["accelerometer"].acceleration == pytest.approx(sensor("accelerometer").data, abs=0.1)
