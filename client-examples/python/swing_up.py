"""Swings the cartpole up by sampling MPC: each step tries many plans on copies of the world, and follows the best.

It needs no model of the cartpole, since the simulator is the model. Start `tickd serve` first, and `tickd-viewer` to
see the pole's planned path. Set TICKD_ADDRESS if the server is not at 127.0.0.1:50051.
"""

import numpy as np
from numpy.typing import NDArray

import tickd

PLANS = 32
# A plan is this many forces, each held for TICKS ticks.
HORIZON, TICKS = 10, 5
MAX_FORCE = 20.0


def cost(observations: NDArray[np.float64]) -> NDArray[np.float64]:
    """From (plans, horizon, 4) to (plans,): far from upright, off centre and fast all cost, and later costs more."""
    cart, angle, cart_speed, spin = np.moveaxis(observations, -1, 0)
    each = 10 * (1 - np.cos(angle)) + 3 * cart**2 + 0.2 * cart_speed**2 + 0.05 * spin**2
    return np.asarray(each @ np.linspace(1, 2, HORIZON))


with tickd.connect() as sim:
    world = sim.load("cartpole", physics_hz=60)
    world.set_joint_state(position={"hinge": np.pi})
    random = np.random.default_rng(0)
    plan: NDArray[np.float64] = np.zeros((HORIZON, 1))

    both = tickd.joints("slider", "hinge")
    with world.bind(act=[tickd.joints("slider").effort], observe=[both.position, both.velocity]) as io:
        tilts = []
        for _ in range(60):
            # The first plan is last time's best, and the rest stray further and further from it.
            spread = np.linspace(0, 1, PLANS)[:, None, None] ** 2 * MAX_FORCE / 2
            plans = np.clip(plan + spread * random.normal(size=(PLANS, HORIZON, 1)), -MAX_FORCE, MAX_FORCE)
            result = io.rollout(plans, ticks=TICKS)
            best = np.argmin(np.where(result.valid, cost(result.observations), np.inf))

            cart, angle = result.observations[best, :, :2].T
            tip = np.column_stack([cart + np.sin(angle), np.full(HORIZON, -0.13), 1.2 + np.cos(angle)])
            world.set_markers(tickd.markers.path("plan", tip, color="#40c080"))

            observation = io.step(plans[best, 0], ticks=TICKS)
            # A rollout is no estimate: the world does just what its copy did.
            assert np.array_equal(observation, result.observations[best, 0])
            plan = np.vstack([plans[best, 1:], [0]])
            tilts.append(np.degrees(np.arccos(np.cos(observation[1]))))

        print(f"degrees from upright: {tilts[0]:.0f} at first, and at most {max(tilts[-12:]):.0f} in the last second")
    world.remove_markers()
