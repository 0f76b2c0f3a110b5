"""Many machines, on Ray: a sweep and a vector environment, whose actors each run a daemon.

It needs the package's `ray` extra.
"""

try:
    import gymnasium  # noqa: F401
    import ray  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("tickd.ray needs Ray and Gymnasium: install tickd[ray]", name=error.name) from error

from tickd.ray.cases import CaseError, Parameters, Result
from tickd.ray.local import start_local
from tickd.ray.sweeping import sweep
from tickd.ray.vector_env import VectorEnv
from tickd.ray.workers import WorkerLostError, Workers

__all__ = ["CaseError", "Parameters", "Result", "VectorEnv", "WorkerLostError", "Workers", "start_local", "sweep"]
