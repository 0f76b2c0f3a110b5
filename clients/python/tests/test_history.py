import numpy as np
import pytest

import tickd

HISTORY = 1 << 24


def test_only_a_loaded_world_keeps_a_history_unless_told(sim, world):
    assert sim.load("cartpole").status().history.budget_bytes == 256 << 20
    assert sim.load("cartpole", history_bytes=0).status().history is None
    assert world.status().history is world.fork().status().history is None
    assert world.fork(history_bytes=HISTORY).status().history.budget_bytes == HISTORY
    assert world.set_run_policy(history_bytes=2**33).history.budget_bytes == 2**33
    with pytest.raises(tickd.InvalidArgumentError, match=r"^history_bytes = 1\.5: must be an integer"):
        world.set_run_policy(history_bytes=1.5)


def test_every_read_of_a_past_tick_gives_what_it_gave_then(world):
    def read(**when):
        return (
            world.state(**when).bodies["ball"],
            world.hash(**when),
            list(world.describe(**when).bodies),
            world.flat_state(**when).tolist(),
            dict(world.read_values(tickd.bodies("ball").position, **when)),
            world.read_sensor("imu", **when).acceleration.tolist(),
            [(contact.body, contact.other) for contact in world.contacts(**when)],
        )

    world.set_run_policy(history_bytes=HISTORY)
    world.add_sensor(name="imu", body="ball", imu={})
    world.step(10)
    then = read()
    world.remove("crate")
    world.apply_force("ball", [9, 0, 0], duration=1)
    now = world.step(10)
    assert read(tick=10) == then
    assert all(past != present for past, present in zip(then, read(), strict=True))
    assert world.state() == now


def test_a_past_tick_is_forked_kept_and_rewound_to(sim):
    world = sim.create_world("cartpole", history_bytes=HISTORY)
    hashes = [world.hash(), *(world.step().hash for _ in range(40))]
    status = world.status()
    assert (status.history.first_tick, status.history.last_tick, status.tick_wall_time > 0) == (0, 40, True)

    assert world.fork(tick=15).step(25).hash == hashes[40]
    assert world.checkpoint(tick=0).hash == hashes[0]
    status = world.rewind(np.int64(20), paused=True)
    assert (status.epoch, status.tick, status.history.last_tick, status.paused) == (1, 20, 20, True)
    for call in [world.rewind, world.state, world.fork, world.checkpoint]:
        with pytest.raises(tickd.OutOfRangeError, match="21"):
            call(tick=21)
    assert world.step(20).hash == hashes[40]


def test_a_request_that_is_too_large_is_not_taken_for_a_missing_tick(world):
    with pytest.raises(tickd.ResourceExhaustedError):
        world.set_flat_state(np.zeros(9_000_000))
