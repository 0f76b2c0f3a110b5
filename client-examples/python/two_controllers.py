"""A balancer and a wind control one cartpole in lockstep, with asyncio. Each could be a process of its own.

Start `tickd serve` first. Set TICKD_ADDRESS if it is not at 127.0.0.1:50051.
"""

import asyncio

import tickd


async def balance(world: tickd.aio.World) -> None:
    """Pushes the cart at every tick."""
    observe = [tickd.joints().position, tickd.joints().velocity]
    async with world.bind(name="balancer", act=tickd.joints("slider").effort, observe=observe, go_limp=True) as io:
        for _ in range(300):
            await io.step([io.observation @ [3, 50, 5, 12]])


async def blow(world: tickd.aio.World, gusts: int) -> None:
    """Pushes the pole now and then. One step can cover many ticks."""
    async with world.bind(name="wind", act=tickd.bodies("pole").force) as io:
        for _ in range(gusts):
            await io.step([0.2, 0, 0], ticks=10)
            await io.step(ticks=90)


async def main() -> None:
    """No tick runs until both have joined, and each one waits for the steps of both."""
    async with tickd.aio.connect() as sim:
        world = await sim.create_world("cartpole", controllers=["balancer", "wind"])
        await asyncio.gather(balance(world), blow(world, gusts=3))
        state = await world.state()
        outcome = "still up" if abs(state.joints["hinge"].position) < 0.1 else "down"
        print(f"at tick {state.tick} the pole is {outcome}, after 3 gusts")
        await world.delete()


asyncio.run(main())
