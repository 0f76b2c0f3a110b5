import contextlib
import functools
import itertools
import os
import random
import shutil
import signal
import sys
import threading
import time

import numpy as np
import pytest
import ray

import tickd
from tickd.ray import CaseError, Workers, sweep

# isort: split
import psutil

# The workers cannot import this file.
ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])

TOWER = {
    "bodies": [
        {"name": "floor", "shape": "plane"},
        {"name": "box", "shape": {"box": [1, 1, 1]}, "repeat": {"count": [1, 1, 4], "spacing": [1, 1, 1.2]}},
    ]
}


def tilt(world, sideways, ticks=30, meanwhile=lambda: None):
    world.set_gravity([sideways, 0, -9.81])
    world.step(ticks // 2)
    meanwhile()
    return world.step(ticks // 2).hash


def here(sim, scene, parameters, **options):
    with sim.create_world(scene, **options) as world:
        return tilt(world, **parameters)


def test_results_are_in_order_and_are_those_of_a_local_run(cluster, sim, robot):
    moving = sim.create_world(TOWER)
    moving.step(20)
    scenes = ["cartpole", TOWER, moving.checkpoint(), robot / "wedge.urdf"]
    rows = [{"sideways": sideways, "ticks": ticks} for sideways in [0, 9] for ticks in [20, 60]]
    expected = [here(sim, scene, row, package_path=robot / "packages") for scene in scenes for row in rows]
    seen = []

    def note(result):
        # The last scene's cases are yet to begin, and no node has its files now.
        shutil.rmtree(robot, ignore_errors=True)
        seen.append(result.index)

    grid = {"sideways": [0, 9], "ticks": np.array([20, 60])}
    results = sweep(tilt, scenes, grid, workers=2, on_result=note, package_path=robot / "packages")
    assert [result.value for result in results] == expected
    assert [(result.scene, result.parameters) for result in results] == list(itertools.product(scenes, rows))
    assert [result.index for result in results] == sorted(seen) == list(range(16))
    assert repr(results[1]).startswith("<Result of case 1 (cartpole, sideways=0, ticks=")


def test_a_case_sees_nothing_of_those_before_it(cluster):
    calls = []

    def litter(world, repeat):
        calls.append(repeat)
        world.fork(name="twin")
        world.checkpoint("kept")
        world.start_recording("tape")
        world.spawn(name="extra", shape={"sphere": 1}, position=[0, 0, 9])
        return (len(calls), world.step(5).hash, world.status().timing.physics_hz), np.random.rand(2)  # noqa: NPY002

    results = sweep(litter, "cartpole", [{"repeat": n} for n in range(3)], workers=1, physics_hz=120)
    same, drawn = zip(*(result.value for result in results), strict=True)
    assert set(same) == {(1, same[0][1], 120)}
    assert np.array_equal(drawn, [np.random.RandomState(index).rand(2) for index in range(3)])
    assert drawn[0].flags.writeable


def test_a_world_that_would_take_every_core_keeps_to_its_workers(cluster):
    balls = {"name": "ball", "shape": {"sphere": 0.1}, "repeat": {"count": [8, 8, 8], "spacing": [1, 1, 1]}}
    for cpus in [1, 2]:
        (result,) = sweep(lambda world: world.fork().status().threads, {"bodies": [balls]}, workers=Workers(cpus=cpus))
        assert result.value == cpus


def test_an_error_is_its_cases_alone_and_is_not_retried(cluster):
    def attempt(world, fault):
        if fault == "raises":
            return 1 / 0
        if fault == "refused":
            world.remove("nothing")
        return threading.Lock() if fault == "unsendable" else random.random()

    results = sweep(attempt, "cartpole", {"fault": ["raises", "refused", "unsendable", "none"]}, workers=1)
    assert [result.attempts for result in results] == [1] * 4
    with pytest.raises(CaseError, match=r"(?s)^case 0 \(cartpole, fault='raises'\): ZeroDivisionError.*return 1 / 0"):
        _ = results[0].value
    assert "NotFoundError" in str(results[1].error)
    assert "cannot pickle" in str(results[2].error)
    assert (results[3].error, results[3].value) == (None, random.Random(3).random())


def test_a_case_whose_actor_or_daemon_is_lost_is_redone(cluster, sim, tmp_path, wait_until, has_ended):
    def risky(world, fault):
        def strike():
            (daemon,) = (child for child in psutil.Process().children() if "serve" in child.cmdline())
            if fault == "none" or ((tmp_path / fault).exists() and fault != "always"):
                return
            (tmp_path / fault).write_text(str(daemon.pid))
            if fault in ("daemon", "always"):
                daemon.kill()
            else:
                os.kill(os.getpid(), signal.Signals[fault])
                threading.Event().wait(60)

        try:
            return tilt(world, 3, meanwhile=strike)
        except tickd.Error:
            return "a function that hides errors must not hide the loss"

    faults = ["SIGKILL", "SIGTERM", "daemon", "always", "none"]
    results = sweep(risky, TOWER, {"fault": faults}, workers=Workers(1, retries=1))
    hopeless = results.pop(3)
    assert [result.value for result in results] == [here(sim, TOWER, {"sideways": 3})] * 4
    assert [result.attempts for result in [*results, hopeless]] == [2, 2, 2, 1, 2]
    assert "lost its worker in every attempt (retries=1)" in str(hopeless.error)
    for fault in ["SIGKILL", "SIGTERM"]:
        with contextlib.suppress(psutil.NoSuchProcess):
            wait_until(functools.partial(has_ended, psutil.Process(int((tmp_path / fault).read_text()))))


def test_a_case_spends_no_retry_on_an_idle_worker_that_was_lost_with_its_own(cluster, tmp_path):
    idle, struck = tmp_path / "idle", tmp_path / "struck"

    def strike_both(world, is_victim):
        if is_victim and not struck.exists():
            while not idle.is_symlink():
                time.sleep(0.01)
            struck.touch()
            for pid in [int(idle.readlink().name), os.getpid()]:
                os.kill(pid, signal.SIGKILL)
        return str(os.getpid())

    def note(result):
        if result.index == 1:
            idle.symlink_to(result.value)

    victim, _ = sweep(strike_both, TOWER, {"is_victim": [True, False]}, workers=Workers(2, retries=1), on_result=note)
    assert (victim.attempts, victim.error) == (2, None)


def test_a_lost_nodes_cases_go_to_the_other_though_its_actors_have_no_room_there(cluster, sim, tmp_path):
    doomed, begun = cluster.second.node_id, tmp_path / "begun"

    def wait_for_the_end():
        if ray.get_runtime_context().get_node_id() == doomed:
            begun.touch()
            threading.Event().wait()
        while not begun.exists():
            time.sleep(0.01)

    results = sweep(
        lambda world, sideways: tilt(world, sideways, meanwhile=wait_for_the_end),
        TOWER,
        {"sideways": range(8)},
        on_result=lambda _: cluster.second and cluster.kill_second(),
    )
    assert [result.value for result in results] == [here(sim, TOWER, {"sideways": n}) for n in range(8)]
    assert max(result.attempts for result in results) > 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"parameters": {"sideways": 1}}, r"parameters\['sideways'\] = 1: must be a list"),
        ({"parameters": {"sideways": "12"}}, "must be a list"),
        ({"parameters": {"sideways": {1, 2}}}, "must have an order"),
        ({"parameters": [1, 2]}, "must be a dict of lists"),
        ({"parameters": {"a": range(9999), "b": range(9999)}}, "at most 4194304 cases"),
        ({"parameters": {"a": [threading.Lock()]}}, "^parameters: cannot be pickled"),
        ({"function": "cartpole"}, "^function = 'cartpole'"),
        ({"scenes": [TOWER, {"bodys": []}]}, r"^scenes\[1\]: .*bodys"),
        ({"workers": 0}, "must be at least 1"),
        ({"workers": Workers(options={"num_tpus": 1})}, "^options = .*num_tpus"),
        ({"workers": Workers(cpus=3, start_timeout=0.2)}, "did not start 1 of the workers.*cpus=3"),
        ({"threads": 4}, "^threads: unknown keyword"),
    ],
)
def test_a_wrong_argument_is_named(cluster, arguments, message):
    with pytest.raises(tickd.Error, match=message):
        sweep(**{"function": tilt, "scenes": "cartpole", **arguments})


def test_no_cases_give_no_results(cluster):
    assert sweep(tilt, []) == sweep(tilt, "cartpole", {"sideways": []}) == []
