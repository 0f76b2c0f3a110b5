import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "client-examples/python"


@pytest.fixture
def run(sim, share):
    share(sim)
    return lambda name: subprocess.check_output([sys.executable, EXAMPLES / name], text=True).splitlines()


def test_playback_steps_and_plays(run, sim):
    stepped = [f"stepped to tick {tick}" for tick in (1, 2, 3)]
    assert run("playback.py") == ["paused at tick 0", *stepped, "playing at 0.5 x real time"]
    assert not sim.world().status().paused


def test_watch_follows_a_second(run, sim):
    sim.world().play()
    times = [float(re.fullmatch(r"(\S+) s: \S+ moves at \S+ m/s", line)[1]) for line in run("watch.py")]
    assert times == sorted(times)
    assert times[-1] >= 1


def test_the_balancer_rights_the_pole(run):
    assert run("balance.py") == ["after 5.0 s the pole is 0 degrees from upright"]


def test_sampling_mpc_swings_the_pole_up(run):
    first, last = map(int, re.findall(r"\d+", *run("swing_up.py")))
    assert first > 150
    assert last <= 10


def test_a_rare_failure_is_found_repeated_and_fixed(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found, *tries = run("rare_failure.py")
    fallen, before = map(int, re.findall(r"\d+", found))
    assert fallen - 120 == before > 300
    assert tries == [
        "6 N motor: the pole is down; same bits as the run: True",
        "50 N motor: the pole is up; same bits as the run: False",
    ]


def test_two_controllers_share_a_world(run):
    assert run("two_controllers.py") == ["at tick 300 the pole is still up, after 3 gusts"]


def test_the_stubs_alone_push_the_cart(run, sim):
    assert run("stubs_only.py")[-1] == "tick 6: slider.velocity = 1.0"
    assert len(sim.worlds()) == 1


@pytest.mark.timeout(1200)
def test_the_trained_policy_keeps_the_pole_up(run, sim):
    assert run("train.py")[-3:] == [f"seed {seed}: the pole stayed up for 500 steps" for seed in (100, 101, 102)]
    assert (len(sim.worlds()), sim.batches()) == (1, [])


def test_the_regression_test_passes_with_the_installed_plugin():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", EXAMPLES / "test_robot_task.py"]
    assert "3 passed" in subprocess.run(command, capture_output=True, text=True).stdout
