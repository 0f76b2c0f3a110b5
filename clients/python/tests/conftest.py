import contextlib
import math
import os
import select
import shutil
import socket
import socketserver
import subprocess
import threading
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

    def start(address="127.0.0.1:0", *flags, **variables):
        command = [program, "serve", "--listen", address, *flags]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | variables)
        processes.append(process)
        return SimpleNamespace(process=process, address=process.stdout.readline().removeprefix("listening on ").strip())

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def share(monkeypatch):
    """Points the programs that a test starts at a client's server."""

    def point_at(sim):
        for name, value in sim.environment().items():
            monkeypatch.setenv(name, value)

    return point_at


@pytest.fixture
def idle_socket():
    """Holds a port, so that nothing else can be listening on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held, f"127.0.0.1:{held.getsockname()[1]}"


class Proxy(socketserver.ThreadingTCPServer):
    """Passes TCP to a server. It cuts each connection after `budget()` bytes, counted both ways, or when told to."""

    def __init__(self, target, budget):
        super().__init__(("127.0.0.1", 0), None)
        host, port = target.split(":")
        self.target, self.address = (host, int(port)), f"127.0.0.1:{self.server_address[1]}"
        self.budget, self.cuts, self.newest = budget, 0, None

    def cut(self):
        self.newest.shutdown(socket.SHUT_RDWR)

    def finish_request(self, client, _):
        budget, self.newest = self.budget(), client
        with socket.create_connection(self.target) as server, contextlib.suppress(ConnectionError):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while budget > 0:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(min(budget, 1 << 16))):
                    return
                (server if source is client else client).sendall(data)
                budget -= len(data)
            self.cuts += 1


@pytest.fixture
def relay():
    with contextlib.ExitStack() as proxies:

        def start(target, budget=lambda: math.inf):
            proxy = proxies.enter_context(Proxy(target, budget))
            threading.Thread(target=proxy.serve_forever, args=(0.01,)).start()
            proxies.callback(proxy.shutdown)
            return proxy

        yield start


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
