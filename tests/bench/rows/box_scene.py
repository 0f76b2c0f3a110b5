"""The same boxes in each simulator: 0.5 m and 1 kg, with friction 0.5, at 240 Hz and never asleep."""

import itertools
import json
from dataclasses import dataclass

import numpy as np

import tickd
from rows.race import Turn, timed
from rows.track import Daemon, Track, peer, quiet_mujoco

HZ = 240
STEPS_PER_TICK = 4
SIDE, SPACING = 0.5, 0.6
# Just over a box's diagonal, so that no two start in each other however they are turned.
JUMBLED_SPACING = 0.88


@dataclass
class Boxes:
    track: Track
    # Positions, and rotations as x, y, z, w.
    poses: list[tuple[list[float], list[float]]]
    steps_per_turn: int

    @classmethod
    def of(cls, track: Track, counts: tuple[int, int, int], steps_per_turn: int, *, jumbled: bool = False) -> "Boxes":
        cells = np.array(list(itertools.product(*map(range, counts))))
        spacing = JUMBLED_SPACING if jumbled else SPACING
        positions = cells * spacing + [0, 0, spacing / 2]
        rotations = np.tile([0.0, 0, 0, 1], (len(cells), 1))
        # A small jitter would leave the columns standing.
        if jumbled:
            rotations = np.random.default_rng(0).normal(size=rotations.shape)
            rotations /= np.linalg.norm(rotations, axis=1, keepdims=True)
        return cls(track, list(zip(positions.tolist(), rotations.tolist(), strict=True)), steps_per_turn)

    def load(self, daemon: Daemon, threads: int, solver: str | None = None) -> tickd.World:
        cube = {"shape": {"box": [SIDE] * 3}, "mass": 1, "friction": 0.5}
        bodies = [
            {"name": f"box.{index}", "position": position, "rotation": {"quaternion": rotation}, **cube}
            for index, (position, rotation) in enumerate(self.poses)
        ]
        scene = {"sleeping": False, "bodies": [{"name": "floor", "shape": "plane", "friction": 0.5}, *bodies]}
        policy = {"run_mode": "headless_fast", "history_bytes": 0, "paused": False, "threads": threads}
        return daemon.sim.load(scene, physics_hz=HZ, fixed_update_hz=HZ / STEPS_PER_TICK, solver=solver, **policy)

    def step(self, world: tickd.World) -> tickd.State:
        return world.step(self.steps_per_turn // STEPS_PER_TICK)

    def tickd(self, daemon: Daemon, threads: int, solver: str | None = None) -> Turn:
        world = self.load(daemon, threads, solver)
        return timed(lambda: self.step(world))

    def rapier(self, threads: int, *flags: str) -> Turn:
        (file := self.track.folder / "poses.json").write_text(json.dumps(self.poses))
        return self.track.contender(self.steps_per_turn, self.track.rust, "rapier", file, threads, *flags)

    def mujoco(self) -> Turn:
        """With its default solver, Newton. CG takes about twice as long here."""
        mujoco = quiet_mujoco()
        bodies = "".join(
            f'<body pos="{" ".join(map(str, position))}" quat="{w} {x} {y} {z}"><freejoint/><geom/></body>'
            for position, (x, y, z, w) in self.poses
        )
        model = mujoco.MjModel.from_xml_string(f"""
            <mujoco>
              <option timestep="{1 / HZ}"/><size memory="1G"/>
              <default><geom type="box" size="{SIDE / 2} {SIDE / 2} {SIDE / 2}" mass="1" friction="0.5"/></default>
              <worldbody><geom type="plane" size="0 0 1"/>{bodies}</worldbody>
            </mujoco>""")
        data = mujoco.MjData(model)
        return timed(lambda: mujoco.mj_step(model, data, self.steps_per_turn))

    def pybullet(self) -> Turn:
        bullet = peer("pybullet")
        self.track.resources.callback(bullet.disconnect, bullet.connect(bullet.DIRECT))
        bullet.setGravity(0, 0, -9.81)
        bullet.setTimeStep(1 / HZ)
        # It multiplies the two frictions.
        floor = bullet.createMultiBody(0, bullet.createCollisionShape(bullet.GEOM_PLANE), useMaximalCoordinates=True)
        bullet.changeDynamics(floor, -1, lateralFriction=0.5**0.5)
        cube = bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=[SIDE / 2] * 3)
        for position, rotation in self.poses:
            box = bullet.createMultiBody(1, cube, -1, position, rotation, useMaximalCoordinates=True)
            awake = bullet.ACTIVATION_STATE_DISABLE_SLEEPING
            bullet.changeDynamics(
                box, -1, lateralFriction=0.5**0.5, linearDamping=0, angularDamping=0, activationState=awake
            )
        return timed(lambda: [bullet.stepSimulation() for _ in range(self.steps_per_turn)])
