"""One Ray cluster of two nodes, for all the tests here. The folder's name makes them the last to run."""

import contextlib
import ipaddress
import secrets
import tempfile
from pathlib import Path

import pytest
import ray
from ray.cluster_utils import Cluster

from tickd.ray._local import NODE_SETTINGS, kept_local

# isort: split
import psutil  # Ray brings its own.

# Ray's own take a quarter of a minute to give up on a node. A node that is only slow still has 10 s for each check.
HEALTH_CHECKS = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 200}
URDF = """<robot name="wedge"><link name="wedge">
  <inertial><mass value="1"/><inertia ixx=".1" iyy=".1" izz=".1" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><mesh filename="package://parts/wedge.obj"/></geometry></collision>
</link></robot>
"""
WEDGE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            # Ray leaves files and processes to the garbage collector.
            item.add_marker(pytest.mark.filterwarnings("ignore::ResourceWarning"))
            item.add_marker(pytest.mark.timeout(300))


class TwoNodes:
    """A head, which the driver uses, and a second node that a test may kill. Each has two CPUs."""

    def __init__(self):
        with kept_local():
            self.nodes = Cluster()
            self.nodes.add_node(num_cpus=2, _system_config=HEALTH_CHECKS, **NODE_SETTINGS)
            ray.init(self.nodes.address)
        self.second = None

    def add_second(self):
        with kept_local():
            self.second = self.nodes.add_node(num_cpus=2, labels={"node": "second"}, **NODE_SETTINGS)

    def kill_second(self):
        self.nodes.remove_node(self.second, allow_graceful=False)
        self.second = None

    @staticmethod
    def daemons():
        """Those of this cluster's actors. Each one's parent is its actor."""
        found = []
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if process.cmdline()[1:2] == ["serve"] and process.parent().name().startswith("ray::"):
                    found.append(process)
        return found


@pytest.fixture(scope="session")
def ray_environment(program):
    """Keeps the tests from any cluster, token or folder of the developer's. A socket's path must be short."""
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp") as folder, pytest.MonkeyPatch.context() as patch:
        patch.delenv("RAY_ADDRESS", raising=False)
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(16))
        yield


@pytest.fixture(scope="session")
def two_nodes(ray_environment):
    started = TwoNodes()
    yield started
    ray.shutdown()
    started.nodes.shutdown()


@pytest.fixture
def cluster(two_nodes, wait_until):
    """It also checks that the test leaves no daemon, and no CPU reserved."""
    if two_nodes.second is None:
        two_nodes.add_second()
    wait_until(lambda: ray.available_resources().get("CPU") == 4)
    yield two_nodes
    wait_until(lambda: not two_nodes.daemons())


@pytest.fixture
def has_ended():
    def check(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    return check


@pytest.fixture
def check_stays_local():
    """Checks a process and all below it, and gives the names of those that listen."""

    def check(pid):
        listeners, root = set(), psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                # That is the one which asks the clouds' metadata servers, and reports usage.
                assert not any(word.endswith("dashboard.py") for word in process.cmdline())
                for connection in process.net_connections("inet"):
                    address = ipaddress.ip_address(connection.laddr.ip.removeprefix("::ffff:"))
                    assert address.is_loopback, f"{process.name()} has {connection}"
                    if connection.status == psutil.CONN_LISTEN:
                        listeners.add(process.name())
        return listeners

    return check


@pytest.fixture
def robot(tmp_path):
    """A folder with wedge.urdf, whose mesh is found only by way of the package path `packages`."""
    (tmp_path / "robot/packages/parts").mkdir(parents=True)
    (tmp_path / "robot/packages/parts/wedge.obj").write_text(WEDGE)
    (tmp_path / "robot/wedge.urdf").write_text(URDF)
    return tmp_path / "robot"
