"""The main job, for tests/install/check: uploads a robot and its meshes, drives it, and prints the state's hash."""

import sys

import tickd

JOINT, TARGET, TOLERANCE, TICKS = "shoulder", 0.5, 0.05, 240

with tickd.launch() as sim:
    world = sim.create_world(sys.argv[1])
    world.set_targets(position={JOINT: TARGET})
    reached = world.step(TICKS).joints[JOINT].position
    if abs(reached - TARGET) > TOLERANCE:
        sys.exit(f"{JOINT} is at {reached}, not {TARGET}")
    print(world.hash())
