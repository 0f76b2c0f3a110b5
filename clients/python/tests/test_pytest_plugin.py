import os
import re
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

import tickd
from tickd._core.limits import MAX_TEST_RECORDINGS


@pytest.fixture
def run_pytest(tmp_path):
    """Runs a test's body under the fixture, with every folder that it could write to inside `tmp_path`."""

    def run(body, *flags):
        (tmp_path / "test_it.py").write_text(f"def test_it(tickd_sim):\n    sim = tickd_sim\n{body}")
        (tmp_path / "temporary").mkdir()
        only_ours = {"TMPDIR": str(tmp_path / "temporary"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = [sys.executable, "-B", "-m", "pytest", "-p", "tickd.pytest_plugin", "-p", "no:cacheprovider", *flags]
        ran = subprocess.run(command, cwd=tmp_path, env=os.environ | only_ours, capture_output=True, text=True)
        files = sorted(path for path in tmp_path.rglob("*") if path.is_file() and path.name != "test_it.py")
        return SimpleNamespace(output=ran.stdout, files=files)

    return run


def test_a_pass_leaves_nothing(run_pytest):
    ran = run_pytest("    sim.create_world('cartpole').step(5)\n    assert sim.recordings()[0].active")
    assert "1 passed" in ran.output
    assert ran.files == []


def test_a_failure_keeps_each_world_and_its_line_replays_it(run_pytest, program):
    body = """
    world = sim.create_world("cartpole", name="cell")
    world.step(5)
    with world.fork(name="twin") as twin:
        twin.step(2)
    sim.world().step(3)
    assert world.step(4).hash == "wrong"
    """
    ran = run_pytest(body)
    assert "1 failed" in ran.output
    last_ticks = {path.name: tickd.read_recording(path).ticks[-1] for path in ran.files}
    assert last_ticks == {"cell.mcap": 9, "default.mcap": 3, "twin.mcap": 7}

    path, line = re.search(r"^world 'cell': (.*)\n +(tickd replay .*)$", ran.output, re.MULTILINE).groups()
    assert path == str(ran.files[0])
    command = [program, *shlex.split(line)[1:]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with tickd.connect(server.stdout.readline().removeprefix("listening on ").strip()) as replay:
                assert replay.world().hash(tick=9) == tickd.read_recording(path).hashes[-1]
        finally:
            server.terminate()


def test_a_test_can_record_for_itself_and_ci_can_choose_the_folder(run_pytest, tmp_path):
    body = """
    world = sim.create_world("cartpole", name="cell")
    world.step(1)
    with world.record("own.mcap"):
        world.step(2)
    world.step(3)
    assert False
    """
    ran = run_pytest(body, "--tickd-recordings=kept here")
    spans = {path.name: tickd.read_recording(path).ticks[[0, -1]].tolist() for path in ran.files}
    assert spans == {"cell.mcap": [0, 1], "own.mcap": [1, 3], "cell+1.mcap": [3, 6]}
    assert f"tickd replay '{tmp_path}/kept here/test_it-" in ran.output


def test_only_so_many_worlds_are_recorded(run_pytest):
    ran = run_pytest(f"    for _ in range({MAX_TEST_RECORDINGS + 3}): sim.create_world().delete()\n    assert False")
    assert len(ran.files) == MAX_TEST_RECORDINGS
    assert "3 more worlds were not recorded" in ran.output


def test_on_a_shared_server_a_test_records_only_its_own_worlds_and_leaves_nothing(run_pytest, sim, share):
    share(sim)
    body = """
    sim.create_world("cartpole", name="cell").checkpoint("start")
    sim.create_batch("cartpole", 2, name="many")
    assert sim.world().status().recording
    """
    ran = run_pytest(body, f"--tickd-address={sim.address}")
    assert "1 failed" in ran.output
    assert [path.name for path in ran.files] == ["cell.mcap"]
    assert (len(sim.worlds()), sim.batches(), sim.checkpoints(), sim.recordings()) == (1, [], [], [])


def test_the_address_variable_does_not_send_tests_to_a_shared_server(run_pytest, sim, share):
    share(sim)
    assert "1 passed" in run_pytest(f"    assert sim.address != {sim.address!r}").output
