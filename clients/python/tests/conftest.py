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


@pytest.fixture(scope="session", autouse=True)
def program():
    """The server under test. The developer's own TICKD_* settings are kept from the tests."""
    path = shutil.which(os.environ.get("TICKD_BIN", "tickd"))
    if path is None:
        pytest.exit("Set TICKD_BIN to the tickd binary, or put it on PATH.", returncode=2)
    path = os.path.realpath(path)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("TICKD_")]:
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
def serve(program):
    """Starts servers whose processes a test can signal."""
    processes = []

    def start(address="127.0.0.1:0"):
        process = subprocess.Popen([program, "serve", "--listen", address], stdout=subprocess.PIPE, text=True)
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
