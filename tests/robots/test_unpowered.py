"""Every real file loads, and every robot in one can be left alone on a floor."""

import os
from pathlib import Path

import pytest
from measures import Gauge

SECONDS, SAMPLES = 10, 200
# In m. A link that lands can be in the floor for a step or two, but it must not stay there.
DEEPEST_LANDING, DEEPEST_REST = 0.02, 0.003
# The energy that counts as none: that of lifting the whole robot this far, in m.
NO_LIFT = 0.001


def files(*patterns):
    """With no folder there is one case, which the `models` fixture skips."""
    if not (folder := os.environ.get("TICKD_MODELS")):
        return patterns[:1]
    return sorted(str(path.relative_to(folder)) for pattern in patterns for path in Path(folder).rglob(pattern))


@pytest.fixture
def create(sim):
    worlds = []

    def create(scene):
        worlds.append(sim.create_world(scene))
        return worlds[-1]

    yield create
    for world in worlds:
        world.delete()


@pytest.mark.parametrize("file", files("*.urdf", "*.xml", "*.yml"))
def test_it_loads_through_a_server_that_cannot_see_it(create, models, file):
    world = create(models / file)
    description = world.describe()
    assert any(body.colliders for body in description.bodies.values())
    assert not [warning for warning in description.warnings if "not sent" in warning]
    assert world.step(10).tick == 10


def leave_alone(world, floor):
    gauge, states = Gauge(world), [world.state()]
    states += [world.advance(SECONDS / SAMPLES) for _ in range(SAMPLES)]
    assert world.status().failure is None
    assert states[-1].time == pytest.approx(SECONDS, abs=0.02)

    height, link = min(map(gauge.lowest, states))
    assert floor - height < DEEPEST_LANDING, f"{link} went into the floor"
    height, link = gauge.lowest(states[-1])
    assert floor - height < DEEPEST_REST, f"{link} is in the floor at the end"
    energies = [gauge.energy(state) for state in states]
    assert max(energies) - energies[0] < gauge.weight * NO_LIFT


@pytest.mark.parametrize("file", files("*.urdf", "*.xml"))
def test_as_it_loads_it_neither_sinks_nor_gains_energy(create, models, file):
    world = create(models / file)
    floors = [body for body in world.describe().bodies.values() if body.shape == "plane"]
    if floors:
        height = floors[0].position[2] + floors[0].colliders[0].position[2]
    else:
        height, _ = Gauge(world).lowest(world.state())
        world.spawn(name="added floor", shape="plane", position=[0, 0, height])
    leave_alone(world, height)


@pytest.mark.parametrize("file", files("*.urdf"))
def test_dropped_askew_it_neither_sinks_nor_gains_energy(create, models, file):
    world = create({"models": [{"name": "robot", "file": models / file, "rotation": {"rpy_deg": [50, 25, 10]}}]})
    height = Gauge(world).lowest(world.state())[0] - 0.05
    world.spawn(name="floor", shape="plane", position=[0, 0, height])
    leave_alone(world, height)
