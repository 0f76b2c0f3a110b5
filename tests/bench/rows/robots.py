"""One physics step of Gymnasium's robots, beside MuJoCo's, under the same random controls."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import tickd
from rows.race import Turn, list_times, race, ratio, timed
from rows.track import SUBSTEPS, Track, gymnasium_file, optional, quiet_mujoco, solver_of

# Each robot, and the range of its controls.
ROBOTS = {"ant": 1.0, "half_cheetah": 1.0, "humanoid": 0.4}
STEPS_PER_ACTION = 5


def random_controls(world: tickd.World, robot: str, count: int) -> NDArray[np.float64]:
    return np.random.default_rng(0).uniform(-ROBOTS[robot], ROBOTS[robot], (count, len(world.describe().actuators)))


def steps(track: Track) -> None:
    sim = track.serve().sim
    for robot in ROBOTS:
        path = gymnasium_file(robot)
        world = sim.create_world(path)
        timing, controls = world.status().timing, random_controls(world, robot, track.size(200, 4))
        print(f"{robot}.xml at {timing.physics_hz:.0f} Hz on 1 thread, sleeping off. By default, {solver_of(timing)}")
        ours = {solver: in_tickd(track, sim.create_world(path, solver=solver), controls) for solver in SUBSTEPS}
        peers = {}
        with optional():
            peers = {f"MuJoCo's {name}": in_mujoco(path, name, controls) for name in ("Euler", "RK4")}
        times = race(ours | peers, track.size(7, 2))
        list_times(times, len(controls) * STEPS_PER_ACTION, "a step")
        for solver in ours if peers else ():
            against = ", ".join(f"{ratio(times[solver], times[theirs])} {theirs}" for theirs in peers)
            print(f"  {solver}{', the default,' if solver == timing.solver else ''} takes {against}")


def in_tickd(track: Track, world: tickd.World, controls: NDArray[np.float64]) -> Turn:
    """As a rollout, so that a whole turn is one round trip."""
    io = track.resources.enter_context(world.bind(act=tickd.actuators().control, observe=tickd.joints().position))

    def turn() -> None:
        assert io.rollout([controls], ticks=STEPS_PER_ACTION, threads=1).valid.all()

    return timed(turn)


def in_mujoco(path: Path, integrator: str, controls: NDArray[np.float64]) -> Turn:
    mujoco = quiet_mujoco()
    model = mujoco.MjModel.from_xml_path(str(path))
    model.opt.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{integrator.upper()}")
    data = mujoco.MjData(model)

    def turn() -> None:
        mujoco.mj_resetData(model, data)
        for row in controls:
            data.ctrl = row
            mujoco.mj_step(model, data, STEPS_PER_ACTION)

    return timed(turn)
