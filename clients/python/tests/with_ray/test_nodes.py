import contextlib
import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tickd
from tickd.gym import CARTPOLE
from tickd.ray import VectorEnv, Workers, start_local, sweep

ROOT = Path(__file__).parents[4]


def on_second_node_with(program):
    return Workers(
        1, options={"label_selector": {"node": "second"}, "runtime_env": {"env_vars": {"TICKD_BIN": program}}}
    )


def test_the_cluster_and_its_daemons_stay_on_loopback(cluster, check_stays_local):
    with contextlib.closing(VectorEnv(CARTPOLE, 2, workers=Workers(2, cpus=2))):
        assert check_stays_local(os.getpid()) >= {"gcs_server", "raylet", "ray::ShardHost", "tickd"}
    with pytest.raises(tickd.FailedPreconditionError, match="connected to Ray already"):
        start_local()


def test_a_node_without_tickd_is_named(cluster):
    with pytest.raises(tickd.LaunchError, match=rf"Ray node {cluster.second.node_id[:8]}\): TICKD_BIN = '/no/tickd'"):
        sweep(lambda world: None, "cartpole", workers=on_second_node_with("/no/tickd"))


def test_a_node_with_another_engine_is_refused(cluster, sim, program, tmp_path):
    engine, other = sim.engine, sim.engine.replace("/f32/", "/f64/")
    altered = tmp_path / "tickd"
    altered.write_bytes(Path(program).read_bytes().replace(engine.encode(), other.encode()))
    altered.chmod(0o755)
    with pytest.raises(tickd.FailedPreconditionError, match=f"has the engine {other}, and the driver's has {engine}"):
        VectorEnv(CARTPOLE, 1, workers=on_second_node_with(str(altered)))
    altered.unlink()


def test_the_example_runs_on_a_cluster_of_its_own_that_stays_on_loopback(ray_environment, check_stays_local):
    script = "import runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__'); print('end', flush=True); input()"
    command = [sys.executable, "-c", script, ROOT / "client-examples/python/sweep.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as example:
        output = "".join(itertools.takewhile("end\n".__ne__, example.stdout))
        assert check_stays_local(example.pid) >= {"gcs_server", "raylet"}
        example.communicate("\n")
    assert example.returncode == 0
    # Only the soft controller drops the heavy pole.
    assert [steps == "180" for steps in re.findall(r"upright for (\d+)", output)] == [True, False, True, True]
    assert ", 0 of 32 poles fell" in output


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("sys.modules['ray'] = None; import tickd, tickd.gym; import tickd.ray", "install tickd[ray]"),
        ("import tickd.ray; tickd.ray.sweep(print, 'cartpole')", "is not connected to Ray"),
    ],
)
def test_ray_is_neither_needed_nor_started_unasked(script, message):
    # Should the check fail, Ray still must not start.
    environment = os.environ | {"RAY_ENABLE_AUTO_CONNECT": "0"}
    run = subprocess.run(
        [sys.executable, "-c", f"import sys; {script}"], capture_output=True, text=True, env=environment
    )
    assert message in run.stderr.splitlines()[-1]


def test_the_manuals_code_runs(cluster):
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/ray.md").read_text(), re.DOTALL):
        exec(block, names)
    fallen = [gravity * seconds**2 / 2 for gravity in [1.62, 9.81] for seconds in [0.5, 1]]
    assert [10 - result.value for result in names["results"]] == pytest.approx(fallen, rel=0.02)
    assert names["observations"].shape == (16, 37)
