from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tickd

SLIDER = tickd.joints("slider")


def test_each_reply_is_the_next_tick_and_agrees_with_the_state(cartpole, push):
    with cartpole.bind(**push) as io:
        assert io.action_names == ("slider.effort",)
        assert io.observation_names == ("slider.position", "hinge.position", "slider.velocity", "hinge.velocity")
        assert io.observation == pytest.approx([0, 0.02, 0, 0], abs=1e-6)
        for tick in range(1, 101):
            observation = io.step([1.0])
            assert io.at.tick == tick
        joints = cartpole.state().joints
        assert observation.tolist() == [*joints.positions, *joints.velocities]
        assert observation.flags.writeable
        assert repr(io) == "<Binding of 'cartpole': 1 actions, 4 observations, at tick 100>"
    with pytest.raises(tickd.ClosedError, match="binding of 'cartpole'"):
        io.step([0])


def test_ticks_commands_and_expectations(cartpole, push):
    with cartpole.bind(**push) as io:
        first = io.at
        io.step(np.float32([2]), ticks=5, expect=first)
        assert io.step(ticks=0, commands=[tickd.commands.set_joint_state(position={"slider": 1})])[0] == pytest.approx(
            1
        )
        for stale in [lambda: io.step(2, expect=first), lambda: cartpole.step(expect=(first.epoch, 4))]:
            with pytest.raises(tickd.FailedPreconditionError):
                stale()
    assert cartpole.advance(1 / 60, expect=cartpole.status()).tick == 6


@pytest.mark.parametrize(
    ("action", "named"),
    [([1, 2], "action"), ([], "action"), ([np.nan], r"slider\.effort"), ([[1]], "flat"), (["a"], "action")],
)
def test_a_wrong_action_is_named_and_the_binding_goes_on(cartpole, push, action, named):
    with cartpole.bind(**push) as io:
        with pytest.raises(tickd.InvalidArgumentError, match=named):
            io.step(action)
        io.step([1])
        assert io.at.tick == 1


def test_a_wrong_selector_is_named(cartpole):
    with pytest.raises(tickd.Error, match=r"elbow\*"):
        cartpole.bind(observe=tickd.joints("elbow*").position)
    with pytest.raises(tickd.InvalidArgumentError, match=r"^act\[0\] = .*must pick a quantity"):
        cartpole.bind(act=[SLIDER])
    with pytest.raises(tickd.InvalidArgumentError, match="at least one"):
        tickd.joints([])
    with pytest.raises(tickd.InvalidArgumentError, match="give a name"):
        cartpole.bind(go_limp=True)


def test_every_quantity_of_the_protocol_has_a_selector():
    selections = [tickd.joints(), tickd.bodies(), tickd.sensors(), tickd.actuators()]
    found = [getattr(selection, name) for selection in selections for name in dir(selection)]
    selectors = [tickd.GRAVITY, tickd.STATE, *(it for it in found if isinstance(it, tickd.Selector))]
    quantities = tickd.v1.values_pb2.Quantity
    assert sorted(selector.quantity for selector in selectors) == quantities.values()[1:]
    for selector in selectors:
        assert quantities.Name(selector.quantity).endswith(repr(selector).rpartition(".")[2].upper())
        assert eval(repr(selector)) == selector


def test_a_pause_holds_the_loop_and_a_single_step_lets_one_tick_through(cartpole, push):
    with cartpole.bind(**push) as io, ThreadPoolExecutor(1) as pool:
        io.step([1])
        cartpole.pause()
        loop = pool.submit(lambda: [io.step([1]) for _ in range(3)])
        assert cartpole.single_step().tick == 2
        assert cartpole.status().tick == 2
        assert not loop.done()
        cartpole.play()
        loop.result()
        assert io.at.tick == 4


def test_an_action_expires(cartpole):
    with cartpole.bind(act=SLIDER.effort, observe=SLIDER.effort, expiry=0.1) as io:
        assert io.step([3]) == [3]
        assert io.step(ticks=10) == [0]


def test_controllers_step_together_and_one_that_blocks_can_be_evicted(sim, wait_until):
    world = sim.create_world("cartpole", controllers=["a", "b"])
    assert world.status().waiting_for == ("a", "b")
    with (
        world.bind(act=SLIDER.effort, name="a", timeout=600) as a,
        world.bind(name="b", timeout=600) as b,
        ThreadPoolExecutor(1) as pool,
    ):
        assert world.status().controllers == ("a", "b")
        waiting = pool.submit(a.step, [1])
        b.step()
        waiting.result()
        assert a.at.tick == b.at.tick == 1

        waiting = pool.submit(a.step, [1])
        wait_until(lambda: world.status().waiting_for == ("b",))
        with pytest.raises(tickd.FailedPreconditionError, match="in another step"):
            a.step([1])
        assert list(world.evict("b").dropped_controllers) == ["b"]
        waiting.result()
        assert a.at.tick == 2
        with pytest.raises(tickd.Error, match="evict"):
            b.step()
    assert world.status().controllers == ()


def test_a_frozen_controller_is_dropped_goes_limp_and_can_rejoin(cartpole):
    with cartpole.bind(observe=SLIDER.effort, name="steady", timeout=600) as steady, ThreadPoolExecutor(1) as pool:
        for _ in range(2):
            with cartpole.bind(act=SLIDER.effort, name="frozen", timeout=1, go_limp=True) as frozen:
                assert cartpole.status().dropped_controllers == {}
                pushed = pool.submit(frozen.step, [3])
                assert steady.step() == [3]
                pushed.result()
                assert steady.step() == [0]
                assert list(cartpole.status().dropped_controllers) == ["frozen"]


def test_closing_from_another_thread_ends_a_step_and_gives_up_the_seat(sim, wait_until):
    world = sim.load("cartpole", controllers=["a", "b"])
    io = world.bind(name="a", timeout=600)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(io.step)
        wait_until(waiting.running)
        io.close()
        with pytest.raises(tickd.ClosedError):
            waiting.result()
    assert world.status().controllers == ()
