import numpy as np
import pytest

import tickd
from tickd._core import watch
from tickd._core.limits import MAX_QUEUED_EVENTS
from tickd.v1 import scene_pb2, service_pb2, state_pb2

FLOOR, CRATE, BALL = 1, 2, 3


def test_each_kind_of_sensor_reads(world):
    looking_down = {"position": [3, 0, 4], "rotation": {"rpy_deg": [0, 90, 0]}}
    world.add_sensor(name="touch", body="crate", contact={})
    world.add_sensor(name="imu", body="crate", imu={})
    world.add_sensor(name="ray", ray={}, **looking_down)
    world.add_sensor(name="lidar", position=[0, 0, 0.5], lidar={"columns": 3, "horizontal_fov": np.pi})
    world.add_sensor(name="camera", camera={"width": 9, "height": 5}, **looking_down)
    state = world.step(20)
    readings = world.read_sensors()

    assert (list(readings), readings.at.tick) == (["touch", "imu", "ray", "lidar", "camera"], 20)
    assert readings["touch"].force == pytest.approx([0, 0, 9.81], abs=0.1)
    assert {(contact.body, contact.other) for contact in readings["touch"].contacts} == {("crate", "floor")}
    assert readings["imu"].acceleration == pytest.approx([0, 0, 9.81], abs=0.1)
    assert readings["imu"].rotation == pytest.approx([0, 0, 0, 1], abs=1e-3)
    assert world.read_sensor("ray").distances == pytest.approx(np.array([[3]]), abs=0.01)
    assert readings["lidar"].distances == pytest.approx(np.array([[np.inf, 2.5, np.inf]]), abs=0.01)
    assert readings["lidar"].body_ids.tolist() == [[0, CRATE, 0]]
    camera = readings["camera"]
    assert (camera.distances.shape, camera.body_ids[2, 4], camera.body_ids[0, 0]) == ((5, 9), CRATE, FLOOR)
    assert camera.distances == pytest.approx(np.where(camera.body_ids == CRATE, 3, 4), abs=0.01)
    assert world.state() == state

    described = world.describe().sensors["camera"]
    assert (described.kind, described.body, described.settings["width"]) == ("camera", "world", 9)
    world.remove("crate")
    world.remove_sensor("lidar")
    assert list(world.read_sensors()) == ["ray", "camera"]


def test_contacts_are_seen_from_the_body_asked_for(world):
    world.step(20)
    for body, up in [("crate", 1), ("floor", -1)]:
        contacts = world.contacts(body)
        assert sum(contact.force for contact in contacts) == pytest.approx([0, 0, 9.81 * up], abs=0.1)
        assert contacts[0].normal == pytest.approx([0, 0, up], abs=1e-3)
        assert (contacts[0].position[2], contacts[0].depth) == pytest.approx((0, 0), abs=0.005)
    assert (len(world.contacts()), world.contacts("ball")) == (len(contacts), [])


def test_rays_take_any_shape_and_share_an_origin_or_a_direction(world):
    hits = world.cast_rays([0, 0, 0.5], [[2, 0, 0], [0, 0, -1], [0, 1, 0]])
    assert hits.distances == pytest.approx([2.5, 0.5, np.inf])
    assert [hits.names.get(body) for body in hits.body_ids] == ["crate", "floor", None]
    assert hits.normals == pytest.approx(np.array([[-1, 0, 0], [0, 0, 1], [0, 0, 0]]))
    assert hits.points == pytest.approx(np.array([[2.5, 0, 0.5], [0, 0, 0], [np.nan] * 3]), nan_ok=True)

    grid = np.array([[[x, y, 5] for x in [0, 3, 6]] for y in [0, 2]])
    assert world.cast_rays(grid, [0, 0, -1]).distances == pytest.approx(np.array([[5, 4, 5], [5, 5, 5]]))
    assert world.cast_rays([0, 0, 5], [0, 0, -1]).distances == pytest.approx(5)
    assert world.cast_rays([0, 0, 5], np.zeros((0, 3))).distances.shape == (0,)


def test_one_ray_gives_a_hit_or_none(world):
    hit = world.cast_ray([3, 0, 5], [0, 0, -1])
    assert (hit.body, hit.distance, hit.point.tolist(), hit.normal.tolist()) == ("crate", 4, [3, 0, 1], [0, 0, 1])
    assert world.cast_ray([3, 0, 5], [0, 0, -1], ignore="crate").body == "floor"
    assert world.cast_ray([3, 0, 5], [0, 0, -1], max_distance=3) is None


@pytest.mark.parametrize(
    "shape",
    [
        {"box": [0.1, 0.1, 2]},
        *({kind: {"radius": 0.05, "length": 2}} for kind in ["capsule", "cylinder", "cone"]),
        {"hull": [[0, 0, -1], [0.1, 0, 1], [0, 0.1, 1], [0, 0, 1]]},
    ],
)
def test_overlap_places_and_turns_a_shape(world, shape):
    assert world.overlap(shape, [2, 0, 0.5]) == ["floor"]
    assert world.overlap(shape, [2, 0, 0.5], {"rpy_deg": [0, 90, 0]}) == ["crate"]


def test_distance_gives_the_nearest_points(world):
    gap = world.distance("ball", "floor")
    assert gap.distance == pytest.approx(9.9)
    assert np.array([gap.point, gap.other_point]) == pytest.approx(np.array([[0, 0, 9.9], [0, 0, 0]]), abs=1e-5)
    assert world.overlap({"sphere": 0.5}, [0, 0, 9.5]) == ["ball"]


def test_events_come_with_a_step_and_to_a_watcher_that_skips_states(world):
    world.remove("crate")
    world.spawn(name="gate", kind="fixed", shape={"box": [1, 1, 1]}, position=[0, 0, 5], trigger=True)
    with world.watch(events=True) as watcher:
        events = world.step(60, events=True).events + world.advance(0.5, events=True).events
        watched = []
        for state in watcher:
            watched += state.events
            if state.tick == 90:
                break
    assert [(it.kind, it.body, it.other) for it in events] == [
        ("trigger_enter", "gate", "ball"),
        ("trigger_exit", "gate", "ball"),
        ("contact_begin", "floor", "ball"),
    ]
    assert [it.time for it in events] == pytest.approx(np.sqrt(np.array([4.4, 5.6, 9.9]) * 2 / 9.81), abs=0.03)
    assert tuple(watched) == events
    world.reset()
    assert world.step(90).events == ()


def test_a_watcher_counts_the_events_that_it_cannot_keep():
    def frame(ticks, missed):
        events = [state_pb2.Event(tick=tick) for tick in ticks]
        return service_pb2.Frame(description=scene_pb2.Description(), events=events, missed_events=missed)

    newest = watch._Newest()
    states = watch.merge_frames([frame(range(5), 2), frame(range(5, MAX_QUEUED_EVENTS + 3), 0), frame([], 0)])
    newest.put(next(states))
    newest.put(next(states))
    taken = newest.take()
    assert (len(taken.events), taken.events[0].tick, taken.missed_events) == (MAX_QUEUED_EVENTS, 3, 5)
    newest.put(next(states))
    taken = newest.take()
    assert (taken.events, taken.missed_events) == ((), 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: world.read_sensor("ghost"), r"ghost"),
        (lambda world: world.read_sensors([]), r"^names = \[\]"),
        (lambda world: world.contacts("ghost"), r"ghost"),
        (lambda world: world.cast_rays([0, 0], [0, 0, 1]), r"^origins = .*\(\.\.\., 3\)"),
        (lambda world: world.cast_rays(np.ones((2, 3)), np.ones((3, 3))), r"^origins: the shape \(2, 3\)"),
        (lambda world: world.cast_ray([0, 0, 1], [0, 0, 0]), r"direction"),
        (lambda world: world.overlap({"ball": 1}), r"^shape = .*sphere"),
        (lambda world: world.overlap({"cone": {"radius": 1}}), r"^shape.cone = .*length"),
        (lambda world: world.overlap({"sphere": -1}), r"sphere = -1"),
        (lambda world: world.distance("ball", "ghost"), r"ghost"),
        (lambda world: world.asset("ghost"), r"ghost"),
    ],
)
def test_a_refusal_names_the_cause(world, call, message):
    with pytest.raises(tickd.Error, match=message):
        call(world)
