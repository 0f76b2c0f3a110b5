import os
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest

import tickd

SCENE = {
    "bodies": [
        {"name": "floor", "shape": "plane"},
        {"name": "crate", "shape": {"box": [1, 1, 1]}, "position": [3, 0, 0.5]},
        {"name": "ball", "shape": {"sphere": 0.1}, "position": [0, 0, 10], "mass": 2},
    ]
}


def link(name, x):
    return {"name": name, "shape": {"sphere": 0.05}, "position": [x, 0, 5], "mass": 1, "inertia": [0.001] * 3}


def hinge(name, parent, child, x):
    keys = {"kind": "revolute", "anchor": [x, 0, 5], "axis": [0, -1, 0], "limits": [-3, 3]}
    return {"name": name, "parent": parent, "child": child, **keys}


ARM = {
    "bodies": [link("upper", 1), link("lower", 2), {"name": "tip", "position": [2.5, 0, 5]}],
    "joints": [
        hinge("shoulder", "world", "upper", 0),
        hinge("elbow", "upper", "lower", 1),
        {"name": "mount", "kind": "fixed", "parent": "lower", "child": "tip"},
    ],
}


@pytest.fixture(scope="session", autouse=True)
def program():
    """The server under test. The developer's own TICKD_* settings and display are kept from the tests."""
    path = shutil.which(os.environ.get("TICKD_BIN", "tickd"))
    if path is None:
        pytest.exit("Set TICKD_BIN to the tickd binary, or put it on PATH.", returncode=2)
    path = os.path.realpath(path)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("TICKD_", "DISPLAY", "WAYLAND_"))]:
            patch.delenv(name)
        patch.setenv("TICKD_BIN", path)
        yield path


@pytest.fixture
def sim():
    with tickd.launch(paused=True) as sim:
        yield sim


@pytest.fixture
def world(sim):
    """A floor, a crate at rest on it, and a 2 kg ball 10 m above it."""
    return sim.create_world(SCENE, name="test")


@pytest.fixture
def arm(sim):
    """Two joints 1 m apart at z = 5, each with 1 kg 1 m further along X, then a massless tip. Positive is up."""
    return sim.create_world(ARM, name="arm")


@pytest.fixture
def serve(program):
    """Starts servers whose processes a test can signal."""
    processes = []

    def start(address="127.0.0.1:0", *flags):
        process = subprocess.Popen([program, "serve", "--listen", address, *flags], stdout=subprocess.PIPE, text=True)
        processes.append(process)
        return SimpleNamespace(process=process, address=process.stdout.readline().removeprefix("listening on ").strip())

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.005)

    return wait


@pytest.fixture
def cartpole(sim):
    return sim.create_world("cartpole", name="cartpole")


@pytest.fixture
def push():
    """The keywords of a binding or a batch that pushes the cartpole's cart."""
    return {"act": [tickd.joints("slider").effort], "observe": [tickd.joints().position, tickd.joints().velocity]}
