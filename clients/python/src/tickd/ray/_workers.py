"""The driver's side of its actors: placing them, calling them, and telling a loss from a refusal."""

from __future__ import annotations

import contextlib
import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import ray
from ray.exceptions import ActorDiedError, RayActorError, RayError, RayTaskError

from tickd._core import arguments
from tickd._core.errors import Error, FailedPreconditionError, LaunchError, UnavailableError, invalid

Call: TypeAlias = "ray.ObjectRef[Any]"

log = logging.getLogger("tickd.ray")

_FOR_EVER = -1
_OWN_OPTIONS = ("num_cpus", "max_restarts", "max_task_retries", "max_concurrency", "lifetime", "name")


class WorkerLostError(UnavailableError):
    """An actor, its daemon or its node went away, more often than `Workers.retries` allows."""


@dataclass(frozen=True)
class Workers:
    """The Ray actors that do the work, each with a daemon. None of this changes a result.

    Attributes:
        count: How many. By default, as many as the cluster's CPUs allow. There are never more than cases or worlds.
        cpus: The CPUs that each reserves, and so the cores that its daemon uses.
        retries: How often one case or step is done again after losing its worker.
        start_timeout: Seconds to wait for Ray to start or restart a worker that is needed.
        limits: For each daemon, as in `tickd.launch`.
        options: More options for each actor, such as `resources`, `label_selector` or `runtime_env`.
    """

    count: int | None = None
    cpus: int = field(default=1, kw_only=True)
    retries: int = field(default=3, kw_only=True)
    start_timeout: float = field(default=600.0, kw_only=True)
    limits: Mapping[str, int | str] = field(default_factory=dict, kw_only=True)
    options: Mapping[str, Any] = field(default_factory=dict, kw_only=True)

    def __post_init__(self) -> None:
        for name, value in (("count", 1 if self.count is None else self.count), ("cpus", self.cpus)):
            if arguments.count(name, value, bits=32) == 0:
                raise invalid(name, value, "must be at least 1")
        arguments.count("retries", self.retries)
        if not 0 < arguments.number("start_timeout", self.start_timeout) < math.inf:
            raise invalid("start_timeout", self.start_timeout, "must be a finite number of seconds above 0")
        if not isinstance(self.options, Mapping) or self.options.keys() & _OWN_OPTIONS:
            raise invalid("options", self.options, f"must be a dict, with none of {', '.join(_OWN_OPTIONS)}")


def checked_workers(workers: Workers | int | None) -> Workers:
    """Takes a bare count too."""
    return workers if isinstance(workers, Workers) else Workers(workers)


def require_ray() -> None:
    """Comes before any call to Ray, which would otherwise join whatever cluster it found, or start an open one."""
    if not ray.is_initialized():
        raise FailedPreconditionError(
            "this process is not connected to Ray; call ray.init(ADDRESS) for your cluster, "
            "or tickd.ray.start_local() for this machine"
        )


class Worker:
    """One actor of a subclass of `Host`."""

    def __init__(self, host: type, settings: Workers, engine: str) -> None:
        # Ray restarts an actor but not its daemon's worlds, so only `ready` is a call that Ray may repeat by itself.
        options = {**settings.options, "num_cpus": int(settings.cpus), "max_restarts": _FOR_EVER}
        try:
            self._actor: Any = ray.remote(host).options(**options).remote(engine, settings.cpus, dict(settings.limits))
        except (TypeError, ValueError) as error:
            raise invalid("options", settings.options, str(error)) from None

    def ready(self) -> Call:
        """Ends once the actor has been placed or restarted, and has a daemon."""
        require_ray()
        retried = self._actor.ready.options(max_task_retries=_FOR_EVER, retry_exceptions=[WorkerLostError])
        call: Call = retried.remote()
        return call

    def call(self, method: str, *given: object) -> Call:
        """Starts a call, for `outcome` to end."""
        require_ray()
        call: Call = getattr(self._actor, method).remote(*given)
        return call

    def stop(self) -> None:
        """Ends the actor, and so its daemon."""
        if ray.is_initialized():
            # It is gone already if it was in a cluster that this process has since left.
            with contextlib.suppress(RayError, ValueError):
                ray.kill(self._actor)


def start_workers(
    resources: contextlib.ExitStack, host: type, settings: Workers, most: int, engine: str
) -> list[Worker]:
    """Asks Ray for no more than `most` actors, which end with `resources`."""
    count = settings.count or max(int(ray.cluster_resources().get("CPU", 0)) // settings.cpus, 1)
    workers = []
    for _ in range(min(count, most)):
        workers.append(Worker(host, settings, engine))
        resources.callback(workers[-1].stop)
    return workers


def outcome(call: Call) -> Any:
    """Waits for a call. It raises `WorkerLostError` if the work is worth doing again."""
    try:
        return ray.get(call)
    except RayTaskError as error:
        if isinstance(error.cause, Error):
            raise error.cause from None
        raise
    except (RayActorError, ray.exceptions.ObjectLostError) as error:
        raise WorkerLostError(" ".join(str(error).split())) from error


def check_started(ready: Call) -> None:
    """Waits for `Worker.ready`, and raises what keeps that worker from ever working."""
    try:
        outcome(ready)
    except WorkerLostError as error:
        if isinstance(error.__cause__, ActorDiedError):
            raise LaunchError(f"Ray cannot start a worker: {error.__cause__}") from None
        raise


def wait_for_all(workers: Sequence[Worker], settings: Workers) -> None:
    """Waits until they are all ready."""
    started, late = ray.wait([it.ready() for it in workers], num_returns=len(workers), timeout=settings.start_timeout)
    for ready in started:
        check_started(ready)
    if late:
        raise not_placed(len(late), settings)


def not_placed(count: int, settings: Workers) -> LaunchError:
    """Makes the error for workers that `start_timeout` ran out on."""
    free = ray.available_resources().get("CPU", 0)
    return LaunchError(
        f"Ray did not start {count} of the workers within start_timeout={settings.start_timeout:g} s: each needs "
        f"cpus={settings.cpus} on one node{' that fits its options' if settings.options else ''}, and the cluster has "
        f"{free:g} free; ask for fewer, or add nodes"
    )
