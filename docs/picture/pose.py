"""Plays scene.yaml in a running server, up to the moment that viewer.png shows."""

from pathlib import Path

import numpy as np

import tickd

HERE = Path(__file__).parent
TICKS, THROW_TICK = 292, 250
BALL = {
    "name": "ball",
    "shape": {"sphere": 0.11},
    "mass": 1.5,
    "texture": str(HERE / "../../scenes/images/stripes.png"),
}

with tickd.connect() as sim:
    world = sim.load(HERE / "scene.yaml")
    path = []
    for tick in range(TICKS):
        phase = 2 * np.pi * tick / 60
        targets = {"arm/joint1": 0.5 * np.sin(phase / 2), "arm/joint3": 1.15 + 0.25 * np.sin(phase)}
        for leg, side in {"fl": 1, "fr": -1, "rl": -1, "rr": 1}.items():
            lift = max(0, side * np.sin(2 * phase))
            targets |= {f"dog/{leg}_pitch": 0.7 + 0.2 * lift, f"dog/{leg}_knee": -1.4 - 0.4 * lift}
        if tick == THROW_TICK:
            world.spawn(**BALL, position=[0.35, -0.25, 0.7], velocity=[0.3, 1.9, 1.75], angular_velocity=[3, 2, 0])
        state = world.step(commands=[tickd.commands.set_targets(position=targets)])
        path.append(state.bodies["arm/tool"].position)
    world.set_markers(tickd.markers.path("tool", path[-121:], color="#5ce1f5"))
    world.pause()
