"""Runs a function on every scene with every combination of parameters."""

from __future__ import annotations

import contextlib
import itertools
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import ray
from ray import cloudpickle

from tickd._core.checkpoint import Saved
from tickd._core.client import Client
from tickd._core.errors import Error, InvalidArgumentError, invalid
from tickd._core.files.upload import PackagePath
from tickd._core.options import TimingOptions, fill
from tickd._core.scene import Scene
from tickd._core.starting import launch
from tickd.ray._case_host import CaseHost
from tickd.ray._cases import CaseError, Parameters, Result, case_name, check_case_count, combinations, listed_scenes
from tickd.ray._packing import pack_world
from tickd.ray._workers import (
    Call,
    Worker,
    WorkerLostError,
    Workers,
    check_started,
    checked_workers,
    log,
    not_placed,
    outcome,
    require_ray,
    start_workers,
)
from tickd.v1 import scene_pb2

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Value = TypeVar("_Value")


def sweep(
    function: Callable[..., _Value],
    scenes: Scene | Saved | Iterable[Scene | Saved],
    parameters: Parameters | None = None,
    *,
    workers: Workers | int | None = None,
    on_result: Callable[[Result[_Value]], object] | None = None,
    fixed_base: bool = False,
    keyframe: str | int | None = None,
    package_path: PackagePath = (),
    allow_missing_meshes: bool = False,
    **timing: Unpack[TimingOptions],
) -> list[Result[_Value]]:
    """Calls `function(world, **combination)` on the cluster, for each scene and each combination of parameters.

    Each case gets a new world. One whose worker is lost runs again. One that raises does not: its result has the error.

    Args:
        function: It, its parameters and its value must be able to be pickled. A lambda is.
        scenes: One or several, each as in `Client.create_world`. They and their files are read on this machine.
        parameters: A grid, as in `{"mass": [1, 2], "speed": [3, 4]}`, or a list of dicts. By default, none.
        workers: A count, or `Workers`. By default, one for each of the cluster's CPUs.
        on_result: Called in this process as each case ends, to show progress or to save it.
        fixed_base: As in `Client.load`.
        keyframe: As in `Client.load`.
        package_path: As in `Client.load`.
        allow_missing_meshes: As in `Client.load`.
        **timing: Such as `physics_hz=240`: see `TimingOptions`.

    Returns:
        A result for each case: scene by scene, and within a scene in the order of the combinations.

    Raises:
        LaunchError: A node lacks tickd, or Ray started no worker in time.
        FailedPreconditionError: A node's engine is not this machine's, or this process is not connected to Ray.
    """
    settings = checked_workers(workers)
    if not callable(function):
        raise invalid("function", function, "must be a function of a world and its parameters")
    # A checkpoint would drop a run policy in silence.
    fill(timing, scene_pb2.Timing())
    scenes, rows = listed_scenes(scenes), combinations(parameters)
    check_case_count(len(scenes) * len(rows))
    pickled_function = _pickled("function", function)
    pickled_rows = [_pickled("parameters", row) for row in rows]
    require_ray()

    options: dict[str, Any] = {
        "fixed_base": fixed_base,
        "keyframe": keyframe,
        "allow_missing_meshes": allow_missing_meshes,
        **timing,
    }
    with launch(paused=True, limits=settings.limits) as sim:
        packed = _put_scenes(sim, scenes, package_path=package_path, **options)
    shared_function = ray.put(pickled_function)

    cases = [
        _Case(index, scenes[scene], rows[row], (shared_function, scene, packed[scene], index, pickled_rows[row]))
        for index, (scene, row) in enumerate(itertools.product(range(len(scenes)), range(len(rows))))
    ]
    results = []
    with contextlib.ExitStack() as resources:
        started = start_workers(resources, CaseHost, settings, len(cases), sim.engine)
        for result in _share_out(cases, started, settings):
            results.append(result)
            if on_result is not None:
                on_result(result)
    return sorted(results, key=lambda result: result.index)


def _put_scenes(sim: Client, scenes: list[Scene | Saved], **options: Any) -> list[object]:
    """Loads each here, so that a bad one is refused before any case runs, and puts it in Ray's object store."""
    packed: list[object] = []
    for index, scene in enumerate(scenes):
        try:
            with sim.create_world(scene, **options) as world:
                # Workers read an array from there without a copy.
                packed.append(ray.put(np.frombuffer(pack_world(world), np.uint8)))
        except Error as error:
            raise type(error)(f"scenes[{index}]: {error}") from None
    return packed


@dataclass
class _Case:
    index: int
    scene: Scene | Saved
    parameters: dict[str, Any]
    arguments: tuple[object, ...]
    attempts: int = 0

    def __str__(self) -> str:
        return case_name(self.index, self.scene, self.parameters)

    def result(self, reply: bytes | str) -> Result[Any]:
        """Reads what `CaseHost.run` gave."""
        if isinstance(reply, bytes):
            try:
                return Result(self.index, self.scene, dict(self.parameters), self.attempts, None, pickle.loads(reply))
            except Exception as error:
                reply = f"its value cannot be unpickled: {error!r}"
        failure = CaseError(f"{self}: {reply}")
        return Result(self.index, self.scene, dict(self.parameters), self.attempts, failure, None)


def _share_out(cases: list[_Case], workers: list[Worker], settings: Workers) -> Iterator[Result[Any]]:
    """Gives each case to the next free worker.

    Ray's own retry would keep a lost case for the same actor, which after the loss of a node may never have room.
    """
    waiting, idle = deque(cases), deque[Worker]()
    starting = {worker.ready(): worker for worker in workers}
    running: dict[Call, tuple[Worker, _Case]] = {}
    while waiting or running:
        while waiting and idle:
            worker, case = idle.popleft(), waiting.popleft()
            case.attempts += 1
            running[worker.call("run", *case.arguments)] = worker, case
        ended, _ = ray.wait([*starting, *running], timeout=None if running else settings.start_timeout)
        if not ended:
            raise not_placed(len(starting), settings)
        (call,) = ended
        if call in starting:
            check_started(call)
            idle.append(starting.pop(call))
            continue
        worker, case = running.pop(call)
        try:
            reply = outcome(call)
            idle.append(worker)
        except WorkerLostError as error:
            # Idle workers may have gone with it, and each would use up one of the case's retries.
            starting.update({doubtful.ready(): doubtful for doubtful in (worker, *idle)})
            idle.clear()
            if case.attempts <= settings.retries:
                log.warning("%s lost its worker, and will run again: %s", case, error)
                waiting.appendleft(case)
                continue
            reply = f"it lost its worker in every attempt (retries={settings.retries}); the last time: {error}"
        yield case.result(reply)


def _pickled(field: str, value: object) -> bytes:
    try:
        pickled: bytes = cloudpickle.dumps(value)  # type: ignore[no-untyped-call]
    except Exception as error:
        raise InvalidArgumentError(f"{field}: cannot be pickled, to send to the workers: {error}") from error
    return pickled
