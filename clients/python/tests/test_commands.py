import math
import pickle

import numpy as np
import pytest

import tickd
from tickd import commands


@pytest.fixture
def weightless(world):
    world.set_gravity([0, 0, 0])
    return world


def test_spawn_takes_numpy_values(world):
    status = world.spawn(
        name=np.str_("pebble 🪨"),
        shape={"box": np.array([1, 2, 3], np.int32)},
        position=(np.float32(0.1), 1e-7, np.int64(5)),
        rotation={"quaternion": np.array([0, 0, 1, 0], np.float32)},
        mass=np.array(4.0),
        color=np.array([1, 2, 3], np.uint8),
        friction=None,
    )
    assert (status.tick, status.revision, status.body_count) == (0, 1, 4)
    body, described = world.state().bodies["pebble 🪨"], world.describe().bodies["pebble 🪨"]
    assert np.array_equal(body.position, np.float32([0.1, 1e-7, 5]))
    assert body.rotation.tolist() == [0, 0, 1, 0]
    assert (described.shape, described.mass, described.color) == ({"box": [1, 2, 3]}, 4, (1, 2, 3, 255))


def test_set_body_changes_only_what_is_given(world):
    world.set_body("ball", velocity=np.array([1, 2, 3]), angular_velocity=(4, 5, 6))
    world.set_body("ball", rotation=[0, 1, 0, 0])
    ball = world.state().bodies["ball"]
    assert (ball.position.tolist(), ball.rotation.tolist()) == ([0, 0, 10], [0, 1, 0, 0])
    assert (ball.velocity.tolist(), ball.angular_velocity.tolist()) == ([1, 2, 3], [4, 5, 6])
    world.set_body(ball.id, position=ball.position + 1)
    assert world.state().bodies["ball"].position.tolist() == [1, 1, 11]


@pytest.mark.parametrize(
    "rotation",
    [{"rpy_deg": [20, -35, 110]}, {"rpy": [1, 0.5, -2]}, {"quaternion": [0.6, 0, 0, 0.8]}, np.array([0, 0.6, 0, 0.8])],
)
def test_set_body_reads_a_rotation_as_the_server_does(world, rotation):
    world.spawn(name="twin", shape={"sphere": 0.1}, position=[0, 5, 5], rotation=rotation)
    world.set_body("ball", rotation=rotation)
    bodies = world.state().bodies
    assert bodies["ball"].rotation == pytest.approx(bodies["twin"].rotation, abs=1e-6)


def test_a_body_is_removed_by_name_or_id(world):
    world.remove(world.state().bodies.ids[1])
    world.remove("ball")
    assert list(world.state().bodies) == ["floor"]


def test_a_force_lasts_one_tick_unless_given_a_duration(weightless):
    weightless.apply_force("ball", [120, 0, 0])
    weightless.apply_force("ball", [0, 8, 0], torque=[0, 0, 0.016], duration=0.5)
    ball = weightless.step(60).bodies["ball"]
    assert ball.velocity == pytest.approx([1, 2, 0], rel=1e-4)
    assert ball.angular_velocity == pytest.approx([0, 0, 1], rel=1e-4)


def test_a_force_off_centre_spins_a_body(weightless):
    weightless.apply_force("ball", [4.8, 0, 0], point=[0, 0, 10.1])
    assert weightless.step().bodies["ball"].angular_velocity == pytest.approx([0, 1, 0], rel=1e-2)


def test_an_impulse_acts_at_once(weightless):
    weightless.apply_impulse("ball", [0.08, 0, 0], point=[0, 0, 10.1], angular_impulse=[0, 0, 0.016])
    ball = weightless.state().bodies["ball"]
    assert ball.velocity == pytest.approx([0.04, 0, 0], rel=1e-4)
    assert ball.angular_velocity == pytest.approx([0, 1, 2], rel=1e-4)


@pytest.mark.parametrize(("method", "amount"), [("step", 6), ("advance", 0.1)])
def test_commands_sent_with_a_step_equal_the_same_calls_before_it(world, method, amount):
    pebble = {"name": "pebble", "shape": {"sphere": 0.1}, "position": [0, 2, 2]}
    world.spawn(**pebble)
    world.apply_force("pebble", [1, 0, 0])
    world.set_gravity([0, 1, 0])
    expected = world.step(6)
    together = [commands.reset(), commands.spawn(**pebble), commands.apply_force("pebble", [1, 0, 0])]
    state = getattr(world, method)(amount, commands=iter([*together, commands.set_gravity([0, 1, 0])]))
    assert (state.epoch, state.tick, state.hash, state.bodies) == (1, 6, expected.hash, expected.bodies)


def test_one_bad_command_stops_the_others_and_the_step(world):
    before = world.state()
    with pytest.raises(tickd.NotFoundError, match=r"commands\[1\].*ghost"):
        world.step(5, commands=[commands.remove("crate"), commands.set_body("ghost", velocity=[1, 0, 0])])
    assert world.state() == before


def spawn(**keys):
    return lambda world: world.spawn(**{"name": "new", "shape": {"sphere": 1}, **keys})


def endless():
    loop = []
    loop.append(loop)
    return loop


INVALID = tickd.InvalidArgumentError


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (spawn(mass=-1), INVALID, r"^bodies\[0\]\.mass = -1: must be positive$"),
        (spawn(shape={"sphere": -1}), INVALID, r"shape\.sphere"),
        (spawn(postion=[0, 0, 1]), INVALID, r"postion"),
        (spawn(position=[0, 1]), INVALID, r"position"),
        (spawn(position=[0, 0, math.nan]), INVALID, r"position\[2\] = nan"),
        (spawn(velocity=np.array([np.inf, 0, 0], np.float32)), INVALID, r"velocity\[0\] = inf"),
        (spawn(shape={"sphere": object()}), INVALID, r"shape\.sphere = <object"),
        (spawn(shape={1: 2}), INVALID, r"a key of bodies\[0\]\.shape = 1"),
        (spawn(position=endless()), INVALID, r"contains itself"),
        (spawn(name="ball"), tickd.AlreadyExistsError, r'name = "ball"'),
        (lambda world: world.remove("bal"), tickd.NotFoundError, r"bal"),
        (lambda world: world.remove(99), tickd.NotFoundError, r"99"),
        (lambda world: world.remove(-1), INVALID, r"^body = -1"),
        (lambda world: world.remove(None), INVALID, r"^body = None"),
        (lambda world: world.remove("\ud800"), INVALID, r"^body = .*Unicode"),
        (lambda world: world.set_body("ball", velocity=[math.nan, 0, 0]), INVALID, r"velocity"),
        (lambda world: world.set_body("ball", velocity=[1, 2]), INVALID, r"^velocity = \[1, 2\]: must be 3 numbers"),
        (lambda world: world.set_body("ball", position=np.zeros((1, 3))), INVALID, r"^position = "),
        (lambda world: world.set_body("ball", position=["1", "2", "3"]), INVALID, r"^position = "),
        (lambda world: world.set_body("ball", position=[1, [2], 3]), INVALID, r"^position = "),
        (lambda world: world.set_body("ball", rotation=[0, 0, 1]), INVALID, r"^rotation = .*4 numbers"),
        (lambda world: world.set_body("ball", rotation={"euler": [0, 0, 1]}), INVALID, r"^rotation = .*rpy_deg"),
        (lambda world: world.set_body("ball", rotation={"rpy": [0, 0, math.inf]}), INVALID, r"^rotation\.rpy = "),
        (lambda world: world.apply_force("ball", [0, 0, 1], duration=-1), INVALID, r"duration"),
        (lambda world: world.set_gravity(-9.81), INVALID, r"^gravity = -9.81"),
        (lambda world: world.step(-1), INVALID, r"^ticks = -1"),
        (lambda world: world.step(0.5), INVALID, r"^ticks = 0.5"),
        (lambda world: world.step(commands=commands.reset()), INVALID, r"^commands = "),
        (lambda world: world.step(commands=[world.status()]), INVALID, r"^commands\[0\] = "),
        (lambda world: world.advance(math.nan), INVALID, r"seconds"),
        (lambda world: world.advance("1"), INVALID, r"^seconds = '1'"),
        (lambda world: world.play(pause_at_tick=1.5), INVALID, r"^pause_at_tick = 1.5"),
        (lambda world: world.set_real_time_factor(math.nan), INVALID, r"real_time_factor"),
        (lambda world: world.set_run_policy(run_mode="fast"), INVALID, r"^run_mode = 'fast'.*'headless_fast'"),
        (lambda world: world.set_run_policy(paused="no"), INVALID, r"^paused = 'no'"),
        (lambda world: world.set_run_policy(thread=2), INVALID, r"^thread: .*did you mean 'threads'"),
        (lambda world: world.watch(hz=-1), INVALID, r"hz"),
    ],
)
def test_an_error_names_the_field_and_leaves_the_world_as_it_was(world, call, error, message):
    before = world.step(3)
    with pytest.raises(error, match=message):
        call(world)
    assert world.state() == before


@pytest.mark.parametrize(
    ("scene", "keywords", "message"),
    [
        ("demo", {"physics_hz": 0}, r"physics_hz = 0"),
        ("demo", {"dt": 0.01}, r"^dt: unknown keyword; besides the named arguments there are physics_hz"),
        ("demo", {"name": 7}, r"^name = 7"),
        ({"gravity": [0, 0, math.nan]}, {}, r"^gravity\[2\] = nan"),
        (None, {}, r"^scene = None"),
    ],
)
def test_a_refused_load_names_the_field_and_leaves_the_world_as_it_was(sim, scene, keywords, message):
    before = sim.world().step(3)
    with pytest.raises(INVALID, match=message):
        sim.load(scene, **keywords)
    assert sim.world().state() == before


def test_a_drag_holds_a_body_until_it_lets_go(world):
    world.drag("ball", [1, 0, 10], duration=10)
    assert world.advance(2).bodies["ball"].position == pytest.approx([1, 0, 10], abs=0.2)
    world.drag("ball", None)
    assert world.advance(1).bodies["ball"].velocity[2] == pytest.approx(-9.81, abs=0.1)


def test_a_refusal_gives_its_parts_by_name(sim):
    with pytest.raises(INVALID) as raised:
        sim.load("gravity: [0, 0, 0]\nbodies: [{name: a, shape: {sphere: 1}, mass: -1}]")
    details = pickle.loads(pickle.dumps(raised.value)).details
    assert (details["field"], details["value"], details["line"]) == ("bodies[0].mass", "-1", "2")
    assert details["problem"] in str(raised.value)

    with pytest.raises(INVALID) as raised:
        sim.world().spawn(name="a", shape={"sphere": 1}, mass=-1)
    assert "line" not in raised.value.details

    with sim.create_world("cartpole").bind(act=tickd.joints("slider").effort) as io, pytest.raises(INVALID) as raised:
        io.step([1, 2])
    assert raised.value.details["field"] == "action"


def test_a_collider_gives_its_groups_as_a_scene_does(world):
    world.spawn(name="chip", shape={"sphere": 0.1}, groups=[3, 31], collides_with=[0])
    (collider,) = world.describe().bodies["chip"].colliders
    assert (collider.groups, collider.collides_with) == ((3, 31), (0,))


@pytest.mark.parametrize("keyframe", ["home", 0])
def test_an_mjcf_file_of_one_line_starts_from_its_keyframe(sim, keyframe):
    arm = (
        '<mujoco><worldbody><body><joint name="elbow"/><geom size="0.1"/></body></worldbody>'
        '<keyframe><key name="home" qpos="0.5"/></keyframe></mujoco>'
    )
    spawned = sim.create_world()
    spawned.spawn_scene(arm, keyframe=keyframe)
    for world in (sim.load(arm, keyframe=keyframe), sim.create_world(arm, keyframe=keyframe), spawned):
        assert world.state().joints["elbow"].position == 0.5
    with sim.create_batch(arm, 2, observe=tickd.joints().position, keyframe=keyframe) as batch:
        assert batch.observations.tolist() == [[0.5], [0.5]]
