"""What each solver preset gets wrong. These figures are the same on every run."""

from collections.abc import Callable
from functools import partial

import numpy as np

import tickd
from rows.robots import ROBOTS, STEPS_PER_ACTION, random_controls
from rows.track import SUBSTEPS, Track, gymnasium_file, optional

GRAVITY = 9.81
Create = Callable[..., tickd.World]


def errors(track: Track) -> None:
    sim, seconds = track.serve().sim, track.size(10, 0.2)
    measures = {
        "A fall of 1 s at 120 Hz: too far by, mm": fall,
        f"A double pendulum after {seconds} s at 120 Hz: energy gained, % of its swing's": partial(
            swing, seconds=seconds
        ),
    }
    for hz in (120, 240):
        name = f"Ten stacked boxes over {seconds} s at {hz} Hz: the most that the top one strays, mm"
        measures[name] = partial(stack, hz=hz, seconds=seconds)
    with optional():
        for robot in ROBOTS:
            name = f"`{robot}.xml` under random controls: the furthest past a joint limit, degrees"
            measures[name] = partial(overshoot, robot=robot, path=gymnasium_file(robot), actions=track.size(400, 4))
    print(f"| 1 thread, sleeping off | {' | '.join(f'`{solver}`' for solver in SUBSTEPS)} |\n|---|---|---|---|---|")
    print(f"| Substeps | {' | '.join(map(str, SUBSTEPS.values()))} |")
    for name, measure in measures.items():
        cells = [f"{measure(partial(sim.create_world, solver=solver)):.1f}" for solver in SUBSTEPS]
        print(f"| {name} | {' | '.join(cells)} |")


def fall(create: Create) -> float:
    world = create({"sleeping": False, "bodies": [{"name": "ball", "shape": {"sphere": 0.1}}]})
    return 1000 * (-world.advance(1).bodies["ball"].position[2] - GRAVITY / 2)


def swing(create: Create, seconds: float) -> float:
    """Two 1 kg balls on arms of 1 m, let go from 45 degrees."""
    radius, step = 0.1, np.array([1, 0, -1]) / np.sqrt(2)
    ball, hinge = {"shape": {"sphere": radius}, "mass": 1}, {"kind": "revolute", "axis": [0, 1, 0]}
    bodies = [
        {"name": "upper", "position": step.tolist(), **ball},
        {"name": "lower", "position": (2 * step).tolist(), **ball},
    ]
    joints = [
        {"name": "shoulder", "parent": "world", "child": "upper", "anchor": [0, 0, 0], **hinge},
        {"name": "elbow", "parent": "upper", "child": "lower", "anchor": step.tolist(), **hinge},
    ]
    end = create({"sleeping": False, "bodies": bodies, "joints": joints}).advance(seconds).bodies
    motion = (np.square(end.velocities).sum() + 0.4 * radius**2 * np.square(end.angular_velocities).sum()) / 2
    at_first, hanging = GRAVITY * 3 * step[2], GRAVITY * -3
    return 100 * (motion + GRAVITY * end.positions[:, 2].sum() - at_first) / (at_first - hanging)


def stack(create: Create, hz: int, seconds: float) -> float:
    boxes = {"name": "box", "shape": {"box": [0.5] * 3}, "position": [0, 0, 0.25]}
    boxes["repeat"] = {"count": [1, 1, 10], "spacing": [0, 0, 0.5]}
    world = create({"sleeping": False, "bodies": [{"name": "floor", "shape": "plane"}, boxes]}, physics_hz=hz)
    with world.bind(observe=tickd.bodies("box.9").position) as io:
        path = io.rollout(np.zeros((1, round(60 * seconds), 0))).observations[0]
        return 1000 * np.linalg.norm(path - io.observation, axis=1).max()


def overshoot(create: Create, robot: str, path: object, actions: int) -> float:
    world = create(path)
    limits = {name: joint.limits for name, joint in world.describe().joints.items() if joint.limits}
    lower, upper = np.array(list(limits.values())).T
    controls = random_controls(world, robot, actions).repeat(STEPS_PER_ACTION, axis=0)
    with world.bind(act=tickd.actuators().control, observe=tickd.joints(limits).position) as io:
        positions = io.rollout([controls]).observations[0]
    return np.degrees(np.maximum(lower - positions, positions - upper).max())
