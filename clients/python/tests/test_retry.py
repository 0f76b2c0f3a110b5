import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tickd

HASH_FILE = Path(__file__).parents[3] / "tests/scripted_run.hash"


@pytest.fixture
def proxy(sim, share, relay):
    """Cuts each connection to the server after a random number of bytes, beyond the info that each begins with."""
    share(sim)
    generator, info = random.Random(4), sim._connection.server_info(60).ByteSize()
    return relay(sim.address, lambda: info + generator.randint(1000, 5000))


def scripted_run(sim, push, **controller):
    world = sim.create_world("cartpole")
    with world.bind(**push, **controller) as io:
        for step in range(300):
            if step == 100:
                world.apply_impulse("pole", [0.5, 0, 0])
            io.step([(step % 7 - 3) * 2.5])
            assert io.at.tick == step + 1
    assert world.status().controllers == ()
    return world.hash()


def test_the_scripted_run_gives_the_hash_of_the_other_clients(sim, push):
    assert scripted_run(sim, push) == HASH_FILE.read_text().strip()


@pytest.mark.parametrize("controller", [{}, {"name": "pilot"}])
def test_cut_connections_leave_the_hash_unchanged(proxy, push, controller):
    with tickd.connect(proxy.address) as flaky:
        assert scripted_run(flaky, push, **controller) == HASH_FILE.read_text().strip()
    assert proxy.cuts >= 5


def test_no_change_acts_twice(sim, proxy, push):
    def run(client):
        world = client.create_world("cartpole")
        with client.create_batch("cartpole", 2, **push) as batch:
            for _ in range(30):
                world.apply_impulse("cart", [0.1, 0, 0])
                world.step(2)
                batch.step(np.ones((2, 1)))
            return world.hash(), batch.world(1).hash()

    with tickd.connect(proxy.address) as flaky:
        assert run(flaky) == run(sim)
    assert proxy.cuts >= 5
    assert len(sim.worlds()) == 3


def test_an_eviction_whose_reply_is_lost_still_succeeds(proxy):
    names = [f"c{index}" for index in range(60)]
    with tickd.connect(proxy.address) as flaky:
        world = flaky.create_world(controllers=names)
        for name in names:
            assert name not in world.evict(name).waiting_for
    assert proxy.cuts >= 3


def test_a_server_that_goes_away_is_named_in_time(serve, push):
    server = serve()
    with tickd.connect(server.address) as sim:
        world = sim.create_world("cartpole")
        io, feed = world.bind(**push, name="pilot"), world.subscribe(push["observe"])
        server.process.kill()
        server.process.wait()
        for call in [io.step, lambda: list(feed)]:
            start = time.monotonic()
            with pytest.raises(tickd.UnavailableError, match=server.address), io:
                call()
            assert time.monotonic() - start < 20


def test_a_change_that_a_kill_cut_off_is_not_sent_again_to_the_next_server(serve, wait_until, tmp_path):
    flags = ["--paused", "--state-dir", tmp_path]
    server = serve("127.0.0.1:0", *flags)
    with ThreadPoolExecutor() as threads, tickd.connect(server.address) as sim:
        world, held = sim.create_world("cartpole"), sim.create_world("cartpole", paused=True)
        calls = [threads.submit(held.bind().step), threads.submit(world.step, 2**30)]
        wait_until(lambda: world.status().tick > 0)
        server.process.kill()
        server.process.wait()
        serve(server.address, *flags)
        for call in calls:
            assert isinstance(call.exception(timeout=30), tickd.UnavailableError)
        tick = world.status().tick
        assert world.step().tick == tick + 1
