"""Many machines, on Ray: a sweep and a vector environment, whose actors each run a daemon.

It needs the package's `ray` extra.
"""

try:
    import gymnasium  # noqa: F401
    import ray  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("tickd.ray needs Ray and Gymnasium: install tickd[ray]", name=error.name) from error

from tickd.ray._cases import CaseError, Parameters, Result
from tickd.ray._local import start_local
from tickd.ray._sweeping import sweep
from tickd.ray._vector_env import VectorEnv
from tickd.ray._workers import WorkerLostError, Workers

__all__ = ["CaseError", "Parameters", "Result", "VectorEnv", "WorkerLostError", "Workers", "start_local", "sweep"]
