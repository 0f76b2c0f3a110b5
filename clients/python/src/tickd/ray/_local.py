"""A Ray cluster that stays on this machine."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any
from unittest import mock

import ray

from tickd._core import arguments
from tickd._core.errors import FailedPreconditionError, LaunchError

_VARIABLES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name it works on Linux. Without it Ray turns 127.0.0.1 into the address of the route to 8.8.8.8, and
    # then listens on every interface.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}

NODE_SETTINGS: dict[str, Any] = {
    "include_dashboard": False,
    # A node that finds a TPU asks Google's metadata server about it.
    "resources": {"TPU": 0},
}


def start_local(cpus: int | None = None) -> None:
    """Starts a new Ray cluster of one node, in place of `ray.init()`. It ends at `ray.shutdown()` or with this process.

    It listens on loopback alone, has no dashboard, and contacts no other machine.

    Args:
        cpus: How many the node offers. By default, all.

    Raises:
        FailedPreconditionError: This process is connected to Ray already.
    """
    cpus = arguments.optional_count("cpus", cpus)
    if ray.is_initialized():
        raise FailedPreconditionError("this process is connected to Ray already; call ray.shutdown() first")
    with kept_local():
        # Given no address, Ray would join any cluster that it found.
        ray.init("local", num_cpus=cpus, **NODE_SETTINGS)


@contextlib.contextmanager
def kept_local() -> Iterator[None]:
    """Keeps the nodes that are started within it, with `NODE_SETTINGS`, to loopback."""
    with contextlib.ExitStack() as patches:
        patches.enter_context(mock.patch.dict(os.environ, _VARIABLES))
        try:
            # This process read the variable when it imported Ray.
            patches.enter_context(mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
            # With the dashboard and the statistics both off, the dashboard's process still starts, and asks three
            # clouds' metadata servers where it is. No setting stops that.
            patches.enter_context(mock.patch("ray._private.node.Node.start_api_server"))
        except (AttributeError, ImportError) as error:
            raise LaunchError(
                f"cannot keep Ray {ray.__version__} to this machine: {error}; start it yourself, with ray.init()"
            ) from None
        yield
