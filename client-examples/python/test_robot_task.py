"""A regression test of a robot task. Run it with `pytest test_robot_task.py`.

The `tickd_sim` fixture comes with the package: it is a private daemon for each test.
"""

import pytest

import tickd


def shove(sim: tickd.Client, impulse: float) -> tickd.StoppedState:
    """Strikes the standing quadruped from the side, and runs until it is still or its trunk is on the floor."""
    world = sim.create_world("quadruped")
    world.advance(0.5)
    world.apply_impulse("trunk", [0, impulse, 0])
    return world.run_until(tickd.until.contact("trunk", "floor"), tickd.until.at_rest(), limit=10)


@pytest.mark.parametrize("impulse", [2, 5])
def test_the_quadruped_withstands_a_shove(tickd_sim: tickd.Client, impulse: float) -> None:
    """It comes to rest on its feet."""
    state = shove(tickd_sim, impulse)
    assert state.met
    assert state.bodies["trunk"].position[2] > 0.28


def test_a_hard_shove_fells_it_in_the_same_way_every_time(tickd_sim: tickd.Client) -> None:
    """The same inputs give the same bits, so a simulation test is never flaky."""
    first, second = shove(tickd_sim, 30), shove(tickd_sim, 30)
    assert first.bodies["trunk"].position[2] < 0.2
    assert first.hash == second.hash
