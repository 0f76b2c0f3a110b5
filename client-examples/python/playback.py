"""Does from a script what the viewer's keys do: pauses, steps, changes the speed and plays.

Start `tickd serve` first. Set TICKD_ADDRESS if it is not at 127.0.0.1:50051.
"""

import tickd

with tickd.connect() as sim:
    world = sim.world("default")
    print(f"paused at tick {world.pause().tick}")

    # Each reply comes once its tick has run.
    for _ in range(3):
        print(f"stepped to tick {world.single_step().tick}")

    world.set_real_time_factor(0.5)
    print(f"playing at {world.play().real_time_factor} x real time")
