import grpc
import numpy as np
import pytest

import tickd
from tickd import markers
from tickd._core import geometry
from tickd.v1 import marker_pb2, service_pb2, service_pb2_grpc


@pytest.fixture
def shown(sim, world):
    """What a viewer that attached now would be sent."""

    def first_frame():
        frames = stub.Watch(
            service_pb2.WatchRequest(world=world.name, markers=True), metadata=sim._connection.endpoint.token.metadata()
        )
        try:
            return {marker.name: marker for marker in next(frames).frame.markers.markers}
        finally:
            frames.cancel()

    with grpc.insecure_channel(sim.address, [("grpc.enable_http_proxy", 0)]) as channel:
        stub = service_pb2_grpc.SimulationServiceStub(channel)
        yield first_frame


def test_markers_reach_viewers_and_change_no_state(world, shown):
    before = world.state()
    world.set_markers(
        markers.points("dot", [1, 2, 3], color="#102030", size=9),
        markers.path("path", np.eye(3), color=[1, 2, 3, 4]),
        [markers.lines("lines", [0, 0, 0], np.eye(3)[:2]), markers.arrows("arrow", [1, 1, 1], [2, 2, 2])],
        markers.text("label", [0, 0, 1], "héllo", body="ball"),
    )
    seen = shown()
    assert {name: (marker.kind, list(map(geometry.vector, marker.points))) for name, marker in seen.items()} == {
        "dot": (marker_pb2.MARKER_KIND_POINTS, [(1, 2, 3)]),
        "path": (marker_pb2.MARKER_KIND_PATH, [(1, 0, 0), (0, 1, 0), (0, 0, 1)]),
        "lines": (marker_pb2.MARKER_KIND_LINES, [(0, 0, 0), (1, 0, 0), (0, 0, 0), (0, 1, 0)]),
        "arrow": (marker_pb2.MARKER_KIND_ARROWS, [(1, 1, 1), (2, 2, 2)]),
        "label": (marker_pb2.MARKER_KIND_TEXT, [(0, 0, 1)]),
    }
    assert [geometry.color(seen[name].color) for name in ("dot", "path")] == [(16, 32, 48, 255), (1, 2, 3, 4)]
    assert (seen["dot"].size, seen["label"].text, seen["label"].body) == (9, "héllo", "ball")
    assert world.state() == before

    world.set_markers(markers.points("last", [0, 0, 0]), remove="l*")
    assert list(shown()) == ["arrow", "dot", "last", "path"]
    world.remove_markers(["dot", "p?th"])
    world.remove_markers([])
    assert list(shown()) == ["arrow", "last"]
    world.remove_markers()
    assert shown() == {}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: markers.points("a", [1, 2]), "^positions"),
        (lambda: markers.points("a", [np.nan, 0, 0]), "finite"),
        (lambda: markers.path("a", np.zeros((2, 2, 3))), r"must be \(N, 3\)"),
        (lambda: markers.lines("a", np.zeros((2, 3)), np.zeros((3, 3))), "does not fit"),
        (lambda: markers.points("a", [0, 0, 0], color=[1.0, 0.5, 0]), "^color.*integers from 0 to 255"),
        (lambda: markers.points("a", [0, 0, 0], color="red"), "^color"),
        (lambda: markers.points("a", [0, 0, 0], colour="#ffffff"), "^colour: unknown keyword"),
        (lambda: "a", r"^markers\[0\]"),
    ],
)
def test_a_wrong_marker_is_refused(world, make, message):
    with pytest.raises(tickd.InvalidArgumentError, match=message):
        world.set_markers(make())
