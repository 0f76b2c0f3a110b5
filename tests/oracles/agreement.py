"""Measures how far tickd is from MuJoCo and Pinocchio. Run as a program, it prints the tables of docs/accuracy.md."""

import os
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from references import Array, Mujoco, Pinocchio, Reference

import tickd

OWN_FILES = Path(__file__).parent / "files"
SAMPLES = 5
# Each file that has a torso to settle, and how near its height must come, in m.
SETTLING = {"gymnasium/half_cheetah.xml": 0.01, "gymnasium/ant.xml": 0.03}
# MuJoCo throws the ant, which starts outside its limits, and its feet then creep outward for 15 s.
SETTLING_SECONDS = 25


@dataclass
class Differences:
    """The worst over every link and sample. All but `position` and `rotation` are shares of the largest true value."""

    reference: str
    given_mass: float
    # Links with a shape whose mass the file does not give.
    derived: list[str]
    mass: float
    position: float = 0
    rotation: float = 0
    jacobian: float = 0
    mass_matrix: float = 0
    efforts: float = 0

    def include(self, **found: float) -> None:
        for name, value in found.items():
            # Unlike the built-in max, this lets a NaN through.
            setattr(self, name, np.max([getattr(self, name), value]))


def robot_files(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.suffix in (".urdf", ".xml"))


def share(found: ArrayLike, wanted: ArrayLike) -> float:
    return float(np.abs(np.subtract(found, wanted)).max() / max(np.abs(wanted).max(), 1e-12))


def rotation_matrix(rotation: ArrayLike) -> Array:
    x, y, z, w = np.float64(rotation)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * cross @ (w * np.eye(3) + cross)


def compare(sim: tickd.Client, path: Path) -> Differences:
    """At random joint positions, velocities and accelerations."""
    world = sim.create_world(path)
    description = world.describe()
    bodies = description.bodies
    reference: Reference = Mujoco(path) if path.suffix == ".xml" else Pinocchio(path, bodies)
    assert {name for name, joint in description.joints.items() if joint.movable} == set(reference.ranges)

    links = [name for name in reference.poses() if name != "world"]
    derived = [name for name in links if name not in reference.masses and bodies[name].mass > 0]
    given = sum(reference.masses.values())
    ours = sum(body.mass for body in bodies.values() if body.name in links and body.name not in derived)
    differences = Differences(reference.name, given, derived, share(ours, given))

    random = np.random.default_rng(0)
    for _ in range(SAMPLES):
        positions = {name: random.uniform(*span) for name, span in reference.ranges.items()}
        velocities, accelerations = ({name: random.uniform(-2, 2) for name in positions} for _ in range(2))
        reference.move_to(positions)

        poses, true_poses = world.forward_kinematics(links, positions=positions), reference.poses()
        for link in links:
            position, rotation = true_poses[link]
            differences.include(
                position=np.linalg.norm(poses[link].position - position),
                rotation=np.linalg.norm(rotation_matrix(poses[link].rotation) - rotation) / np.sqrt(2),
            )
        for joints in reference.mechanisms.values():
            at = {"joints": joints, "positions": {name: positions[name] for name in joints}}
            for link in links:
                if (jacobian := reference.jacobian(link, joints)).any():
                    differences.include(jacobian=share(world.jacobian(link, **at).array, jacobian))
            rates, changes = ([values[name] for name in joints] for values in (velocities, accelerations))
            efforts = world.inverse_dynamics(velocities=rates, accelerations=changes, **at).array
            differences.include(
                mass_matrix=share(world.mass_matrix(**at).array, reference.mass_matrix(joints)),
                efforts=share(efforts, reference.efforts(velocities, accelerations, joints)),
            )
    world.delete()
    return differences


def settled_heights(sim: tickd.Client, path: Path) -> tuple[float, float]:
    """The torso's, unpowered, in tickd and in MuJoCo."""
    reference, world = Mujoco(path), sim.create_world(path)
    heights = []
    # Many looks in the last second, since two could miss a tremor.
    for seconds in (SETTLING_SECONDS - 1, *[0.02] * 50):
        reference.run(seconds)
        ours = world.advance(seconds).bodies["torso"].position[2]
        heights.append((float(ours), float(reference.poses()["torso"][0][2])))
    world.delete()
    assert np.ptp(heights, axis=0).max() <= 1e-4, f"still moving: {heights}"
    return heights[-1]


def print_tables(models: Path) -> None:
    with tickd.launch(paused=True) as sim:
        print("| file | against | mass, kg | mass | position, m | Jacobian | mass matrix | inverse dynamics |")
        print("|---" * 8 + "|")
        for path in [models / file for file in robot_files(models)]:
            it = compare(sim, path)
            errors = (it.mass, it.position, it.jacobian, it.mass_matrix, it.efforts)
            cells = [f"`{path.relative_to(models).parts[0]}`, `{path.name}`", it.reference]
            cells += [f"{it.given_mass:.3f}" + " \\*" * bool(it.derived)]
            cells += ["< 1e-12" if error < 1e-12 else f"{error:.0e}".replace("e-0", "e-") for error in errors]
            print(f"| {' | '.join(cells)} |")
        print("\n| file | tickd, m | MuJoCo, m | difference, mm | bound, mm |\n" + "|---" * 5 + "|")
        for file, bound in SETTLING.items():
            ours, theirs = settled_heights(sim, models / file)
            cells = [f"{ours:.4f}", f"{theirs:.4f}", f"{1000 * (ours - theirs):.1f}", f"{1000 * bound:.0f}"]
            print(f"| `{Path(file).name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", tickd.ServerWarning)
    print_tables(Path(os.environ.get("TICKD_MODELS") or sys.exit("Set TICKD_MODELS to the folder of robot files.")))
