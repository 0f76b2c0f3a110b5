import asyncio
import inspect
import random

import numpy as np
import pytest

import tickd
from tickd import aio


@pytest.fixture
def run(sim):
    async def connected(scenario):
        async with aio.connect(sim.address) as client:
            return await scenario(client)

    return lambda scenario: asyncio.run(connected(scenario))


def test_every_blocking_call_and_attribute_has_its_twin(sim, cartpole, tmp_path):
    stored = [cartpole.checkpoint(), cartpole.record(tmp_path / "run.mcap"), cartpole.fork().start_recording()]
    with cartpole.bind() as io, sim.create_batch("cartpole", 1) as batch, cartpole.subscribe(tickd.STATE) as feed:
        for sync in [sim, cartpole, io, batch, feed, sim.watch_worlds(), *stored]:
            twin = getattr(aio, type(sync).__name__)(sync)
            for name in [name for name in dir(sync) if not name.startswith("_")]:
                ours, theirs = getattr(twin, name), getattr(sync, name)
                if not callable(theirs):
                    assert np.array_equal(ours, theirs)
                elif name not in ("close", "world", "checkpoints", "environment"):
                    assert inspect.unwrap(ours.__func__) is theirs.__func__


def test_a_private_daemon_a_world_and_a_batch(push):
    async def main():
        async with aio.launch(paused=True) as sim:
            world = await asyncio.create_task(sim.create_world("cartpole", name="mine"))
            assert repr(world) == f"<aio.World 'mine' at {sim.address}>"
            await world.set_targets(effort={"slider": 1})
            await world.step(5)
            async with sim.create_batch("cartpole", 2, **push) as batch:
                await batch.step(np.ones((2, 1)), ticks=5)
                assert await batch.world(1).hash() == await world.hash()
            assert await sim.batches() == []
            with pytest.raises(tickd.NotFoundError, match="nowhere"):
                await sim.world("nowhere")
        with pytest.raises(tickd.ClosedError):
            await world.step()

    asyncio.run(main())


def test_controllers_with_random_delays_give_one_hash(run):
    async def control(world, name, gain):
        async with world.bind(
            act=tickd.joints("slider").effort, observe=tickd.joints("hinge").position, name=name
        ) as io:
            for _ in range(10):
                await asyncio.sleep(random.uniform(0, 0.002))
                await io.step(gain * io.observation)

    async def scenario(sim):
        world = await sim.create_world("cartpole", controllers=["a", "b", "c"])
        await asyncio.gather(control(world, "b", 10), control(world, "c", 20), control(world, "a", 30))
        state = await world.state()
        return state.tick, state.hash

    ((tick, _),) = {run(scenario) for _ in range(20)}
    assert tick == 10


def test_more_controllers_than_the_loop_has_threads(run):
    async def scenario(sim):
        world = await sim.create_world("cartpole")
        bindings = [await world.bind(name=f"c{index}", timeout=600) for index in range(40)]
        await asyncio.gather(*(io.step() for io in bindings))
        return {io.at.tick for io in bindings}

    assert run(scenario) == {1}


def test_cancelling_a_task_cancels_its_call(run, push):
    async def scenario(sim):
        world = await sim.load("cartpole")
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(world.step(10**6), 0.1)
        # Steps queue, so this answer shows that the long one has ended.
        await world.step(0)

        async with world.bind(**push) as io:
            await world.pause()
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(io.step([1]), 0.1)
            await world.play()
            await io.step([1])
            assert io.at.tick == (await world.status()).tick

    run(scenario)


def test_a_feed_loses_nothing_to_a_timeout_and_ends_with_its_loop(run):
    async def scenario(sim):
        world = await sim.create_world("cartpole")
        async with world.subscribe(tickd.STATE) as feed:
            await anext(feed)
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(anext(feed), 0.05)
            await world.step(2)
            assert [(await anext(feed)).at.tick for _ in range(2)] == [1, 2]
        assert [values async for values in feed] == []

        async for state in world.watch():
            if state.tick == 4:
                break
            await world.step()
        while (await world.status()).watchers:
            await asyncio.sleep(0.005)

    run(scenario)


def test_time_travel(run, push, tmp_path):
    async def scenario(sim):
        world = await sim.create_world("cartpole", history_bytes=1 << 24)
        async with world.record(tmp_path / "run.mcap"), world.checkpoint() as saved, world.bind(**push) as io:
            await saved.save(tmp_path / "a.tickd")
            observation = await io.step([1])
            result = await io.rollout([[[1]]], checkpoints=saved)
            assert np.array_equal(result.observations[0, 0], observation)
            async with world.fork(tick=0) as twin, sim.create_world(saved) as copy:
                assert await twin.hash() == await copy.hash() == saved.hash
            assert (await world.restore(saved)).tick == 0
            assert [await found.delete() for found in await sim.checkpoints()] == [None]
        assert (len(await sim.worlds()), await sim.recordings()) == (2, [])
        async with aio.replay(tmp_path / "run.mcap", epoch=0) as player:
            recorded = await aio.read_recording(tmp_path / "run.mcap")
            assert await (await player.world()).hash(tick=1) == recorded.hashes[1]

    run(scenario)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.tickd", "run.mcap"]
