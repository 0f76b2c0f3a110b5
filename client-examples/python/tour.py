"""Watches a running server, controls its playback, then drops a ball in a world of its own.

Start `tickd serve` first. Set TICKD_ADDRESS if it is not at 127.0.0.1:50051.
"""

import tickd

with tickd.connect() as sim:
    # The server's clock runs this world. Play one more simulated second, at double speed, and watch it.
    world = sim.world("default")
    last_tick = world.pause().tick + 60
    world.set_real_time_factor(2)
    world.play(pause_at_tick=last_tick)
    for watched in world.watch(hz=10):
        print(f"tick {watched.tick}: the ball is at {watched.bodies['ball'].position}")
        if watched.status.paused:
            break
    print(f"one more tick makes {world.single_step().tick}")
    world.set_real_time_factor(1)
    world.play()

    # A new world ticks only when it is stepped, and as fast as it can.
    sandbox = sim.create_world({"bodies": [{"name": "floor", "shape": "plane"}]}, physics_hz=240)
    sandbox.spawn(name="ball", shape={"sphere": 0.1}, position=[0, 0, 1])
    state = sandbox.step(120)
    print(f"after {state.time:.1f} s the ball rests at z = {state.bodies['ball'].position[2]:.2f} m")

    # Act, step and observe in one round trip.
    state = sandbox.step(30, commands=[tickd.commands.apply_impulse("ball", [0, 0, 5])])
    print(f"kicked, it rises to z = {state.bodies['ball'].position[2]:.1f} m")
    sandbox.delete()
