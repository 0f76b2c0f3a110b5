"""Finds a rare failure in a recording, and forks the run just before it: to see it again, and to try a fix.

The run is of a cartpole that a weak motor balances in gusts of wind. It needs `tickd` on PATH or in TICKD_BIN, and
`pip install mcap`. It leaves gusts.mcap here, for Foxglove or `tickd replay gusts.mcap --serve`.
"""

import numpy as np

import tickd

WEAK_MOTOR, STRONG_MOTOR = 6.0, 50.0
SECOND = 60
GAINS = np.array([5.0, 60.0, 7.0, 14.0])
# The wind's torque on the pole at each tick, in N m: mostly slight. A fork meets the same wind.
GUSTS = np.repeat(0.03 * np.random.default_rng(0).normal(size=120) ** 3, 10)


def balance(world: tickd.World, motor: float, until: int) -> None:
    """Runs the controller, whose force is at most `motor` newtons, up to a tick."""
    both = tickd.joints("slider", "hinge")
    with world.bind(act=[both.effort], observe=[both.position, both.velocity]) as io:
        for tick in range(io.at.tick, until):
            io.step([np.clip(GAINS @ io.observation, -motor, motor), GUSTS[tick]])


with tickd.launch(paused=True) as sim:
    world = sim.create_world("cartpole")
    with world.record("gusts.mcap"):
        balance(world, WEAK_MOTOR, len(GUSTS))

# That server has gone. All that follows needs only the file.
run = tickd.read_recording("gusts.mcap", joints="hinge")
down = np.flatnonzero(np.abs(run.joints["hinge"].position) > 1)[0]
fallen = int(run.ticks[down])
before = max(fallen - 2 * SECOND, 0)
print(f"the pole is down at tick {fallen}; forking at tick {before}")

with tickd.replay("gusts.mcap") as sim:
    for motor in (WEAK_MOTOR, STRONG_MOTOR):
        with sim.world().fork(tick=before) as fork:
            balance(fork, motor, fallen)
            end = fork.state()
        outcome = "down" if abs(end.joints["hinge"].position) > 1 else "up"
        print(f"{motor:.0f} N motor: the pole is {outcome}; same bits as the run: {end.hash == run.hashes[down]}")
