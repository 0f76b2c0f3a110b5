"""Prints the fastest body of a running world, ten times a second, for one simulated second.

Start `tickd serve` first. Set TICKD_ADDRESS if it is not at 127.0.0.1:50051.
"""

import numpy as np

import tickd

with tickd.connect() as sim:
    world = sim.world("default")
    end = world.status().time + 1

    # However slow this loop is, it gets the newest state, and the world does not wait for it.
    for state in world.watch(hz=10):
        speeds = np.linalg.norm(state.bodies.velocities, axis=1)
        print(f"{state.time:.2f} s: {state.bodies.names[speeds.argmax()]} moves at {speeds.max():.2f} m/s")
        if state.time >= end:
            break
