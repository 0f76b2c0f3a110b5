"""Balances the cartpole in lockstep: each call acts, runs one tick and observes.

Start `tickd serve` first, and `tickd-viewer` to watch: its pause holds this loop, and Space lets one tick through.
Set TICKD_ADDRESS if the server is not at 127.0.0.1:50051.
"""

import numpy as np

import tickd

# Newtons for each unit of the cart's position, the pole's angle, and their velocities.
GAINS = np.array([3.0, 50.0, 5.0, 12.0])

with tickd.connect() as sim:
    world = sim.load("cartpole")
    world.set_joint_state(position={"hinge": 0.2})

    both = tickd.joints("slider", "hinge")
    with world.bind(act=[tickd.joints("slider").effort], observe=[both.position, both.velocity]) as io:
        observation = io.observation
        for _ in range(300):
            observation = io.step([GAINS @ observation])
        print(f"after {io.at.time:.1f} s the pole is {abs(np.degrees(observation[1])):.0f} degrees from upright")
