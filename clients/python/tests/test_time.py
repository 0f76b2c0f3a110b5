from concurrent.futures import ThreadPoolExecutor

import pytest

import tickd


def test_step_gives_the_state_after_its_last_tick(world):
    state = world.step(30)
    assert (state.epoch, state.tick, state.physics_steps, state.time) == (0, 30, 60, 0.5)
    assert state.bodies["ball"].velocity == pytest.approx([0, 0, -9.81 * 0.5], rel=1e-4)
    assert state.hash == world.hash()
    assert state == world.state() == world.step(0)
    assert world.step().tick == 31


def test_advance_keeps_the_fraction_of_a_step(world):
    assert world.advance(1 / 30).physics_steps == 4
    assert [world.advance(1 / 240).physics_steps for _ in range(4)] == [4, 5, 5, 6]


def test_reset_repeats_the_run_in_a_new_epoch(world):
    start, end = world.hash(), world.step(20).hash
    world.remove("crate")
    state = world.reset()
    assert (state.epoch, state.tick, state.hash) == (1, 0, start)
    assert "crate" in state.bodies
    assert world.step(20).hash == end != start


def test_playing_to_a_tick_equals_stepping_to_it(sim, wait_until):
    world = sim.world()
    assert world.set_real_time_factor(10).real_time_factor == 10
    status = world.play(pause_at_tick=30)
    assert (status.paused, status.pause_at_tick) == (False, 30)
    wait_until(lambda: world.status().paused)
    status = world.single_step()
    assert (status.tick, status.paused) == (31, True)
    assert world.hash() == sim.create_world("demo").step(31).hash


def test_a_playing_world_can_be_reset_but_not_stepped(sim):
    world = sim.world()
    world.play()
    assert world.reset().epoch == 1
    with pytest.raises(tickd.FailedPreconditionError, match=r"(?i)pause"):
        world.step()
    tick = world.pause().tick
    assert world.step(2).tick == tick + 2


def test_a_run_policy_changes_only_what_is_given(world):
    world.set_run_policy(run_mode="paced", real_time_factor=3)
    status = world.set_run_policy(paused=True, driver=None)
    assert (status.driver, status.run_mode, status.real_time_factor, status.paused) == ("client", "paced", 3, True)


def test_a_clamp_warns_from_the_callers_line(sim, world):
    with pytest.warns(tickd.ServerWarning, match="real_time_factor") as caught:
        factors = [
            world.set_real_time_factor(50).real_time_factor,
            world.set_run_policy(real_time_factor=0).real_time_factor,
            sim.create_world(real_time_factor=11).status().real_time_factor,
        ]
    assert factors == [10, 0.01, 10]
    assert [warning.filename for warning in caught] == [__file__] * 3


def test_a_reset_aborts_another_threads_step(world, wait_until):
    world.set_run_policy(run_mode="paced")
    with ThreadPoolExecutor(1) as pool:
        long_step = pool.submit(world.step, 10**6)
        wait_until(lambda: world.status().tick > 0)
        assert world.reset().tick == 0
        with pytest.raises(tickd.AbortedError):
            long_step.result()
