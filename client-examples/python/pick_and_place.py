"""An arm picks up a block by inverse kinematics, and puts it down somewhere else.

Start `tickd serve` first, and `tickd-viewer` to watch. Set TICKD_ADDRESS if the server is not at 127.0.0.1:50051.
"""

import numpy as np
from numpy.typing import ArrayLike

import tickd

POINTING_DOWN = {"rpy_deg": [0, 180, 0]}
ABOVE = np.array([0, 0, 0.12])


def move_tool(world: tickd.World, goal: ArrayLike) -> tickd.State:
    """Takes the point between the fingers along a straight line, in 0.6 s."""
    for waypoint in np.linspace(world.state().bodies["tool"].position, np.asarray(goal), 25)[1:]:
        solution = world.inverse_kinematics("tool", waypoint, POINTING_DOWN)
        if not solution.reached:
            raise SystemExit(f"{waypoint} is out of reach by {solution.position_error:.3f} m")
        world.advance(0.025, commands=[tickd.commands.set_targets(position=solution.positions)])
    return world.advance(0.2)


def set_grip(world: tickd.World, half_width: float) -> None:
    """Drives one finger. The other mimics it."""
    world.set_targets(position={"grip": half_width})
    world.advance(0.4)


with tickd.connect() as sim:
    world = sim.load("arm")
    here, there = world.state().bodies["block"].position, np.array([0.3, 0.3, 0.02])

    move_tool(world, here + ABOVE)
    move_tool(world, here)
    set_grip(world, 0)
    lifted = move_tool(world, here + ABOVE).bodies["block"]
    print(
        f"lifted to z = {lifted.position[2]:.2f} m by", sorted({contact.other for contact in world.contacts("block")})
    )

    move_tool(world, there + ABOVE)
    move_tool(world, there)
    set_grip(world, 0.035)
    x, y, z = move_tool(world, there + ABOVE).bodies["block"].position
    print(f"put down at ({x:.2f}, {y:.2f}, {z:.2f})")
