import os
import signal
import socket
import subprocess
import sys

import pytest

import tickd


def is_listening(address):
    host, port = address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def test_the_daemon_plays_the_demo_and_ends_when_closed():
    with tickd.launch() as sim:
        status = sim.world("default").status()
        assert (status.driver, status.paused) == ("server", False)
        assert is_listening(sim.address)
    assert not is_listening(sim.address)
    sim.close()


def test_the_daemon_lasts_as_long_as_one_of_its_worlds_is_held():
    sim = tickd.launch(paused=True)
    address, world = sim.address, sim.world()
    del sim
    assert world.step().tick == 1
    del world
    assert not is_listening(address)


def test_the_daemon_survives_ctrl_c_but_not_the_death_of_its_parent(wait_until):
    script = """
import os, signal, tickd
sim = tickd.launch()
world = sim.load("demo")
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    print(sim.address, sim.environment()["TICKD_TOKEN"], flush=True)
    world.step(10**6)
except KeyboardInterrupt:
    print(world.step(0).epoch, flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **pipes) as parent:
        try:
            address, token = parent.stdout.readline().split()
            with tickd.connect(address, token=token) as sim:
                wait_until(lambda: sim.world().status().tick > 0)
            os.killpg(parent.pid, signal.SIGINT)
            # Steps queue, so this answer also shows that Ctrl-C cancelled the long one.
            assert parent.stdout.readline() == "1\n"
            assert is_listening(address)
        finally:
            parent.kill()
    wait_until(lambda: not is_listening(address))


def test_the_program_is_tickd_bin_and_then_on_path(program, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("TICKD_BIN")
    with pytest.raises(tickd.LaunchError, match="not on PATH"):
        tickd.launch()

    (tmp_path / "tickd").symlink_to(program)
    with tickd.launch() as sim:
        assert sim.server_version

    monkeypatch.setenv("TICKD_BIN", str(tmp_path / "missing"))
    with pytest.raises(tickd.LaunchError, match=r"TICKD_BIN = .*missing"):
        tickd.launch()


def test_the_program_of_a_wheel_comes_between_tickd_bin_and_path(tmp_path, monkeypatch):
    for folder in ["chosen", "venv/bin", "path"]:
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "tickd").write_text(f"#!/bin/sh\necho from {folder}")
        (tmp_path / folder / "tickd").chmod(0o755)
    (record := tmp_path / "venv/lib/tickd_server-1.dist-info/RECORD").parent.mkdir(parents=True)
    record.write_text("tickd_server-1.dist-info/RECORD,,\n../bin/tickd,,\n")
    monkeypatch.syspath_prepend(tmp_path / "venv/lib")
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setenv("TICKD_BIN", str(tmp_path / "chosen/tickd"))

    with pytest.raises(tickd.LaunchError, match="from chosen"):
        tickd.launch()
    monkeypatch.delenv("TICKD_BIN")
    with pytest.raises(tickd.LaunchError, match="from venv/bin"):
        tickd.launch()
    (tmp_path / "venv/bin/tickd").unlink()
    with pytest.raises(tickd.LaunchError, match="from path"):
        tickd.launch()


def test_settings_for_a_shared_server_do_not_reach_a_private_one(monkeypatch):
    monkeypatch.setenv("TICKD_RTF", "5")
    for name in ["LISTEN", "METRICS", "TOKEN", "TOKEN_FILE", "ALLOW_ANONYMOUS", "TLS_CERT", "TLS_CA", "LIMITS"]:
        monkeypatch.setenv(f"TICKD_{name}", "not for it")
    with tickd.launch() as sim:
        assert sim.world().status().real_time_factor == 1


def test_limits_reach_the_daemon():
    with tickd.launch(paused=True, limits={"worlds": 2, "file-bytes": "1MiB"}) as sim:
        assert (sim.limits["worlds"], sim.limits["file-bytes"]) == (2, 1 << 20)
        sim.create_world()
        with pytest.raises(tickd.ResourceExhaustedError, match="worlds=2"):
            sim.create_world()
    with pytest.raises(tickd.LaunchError, match="wrolds"):
        tickd.launch(limits={"wrolds": 2})
    for limits in [["worlds"], {"worlds": -1}, {"worlds": "1,bodies=2"}]:
        with pytest.raises(tickd.InvalidArgumentError, match=r"^limits"):
            tickd.launch(limits=limits)


def test_a_failed_start_quotes_the_server(tmp_path):
    (tmp_path / "bad.yaml").write_text("bodies: [{name: a, shape: {sphere: 1}, mass: -1}]")
    with pytest.raises(tickd.LaunchError, match=r"bad\.yaml:1:\d+: bodies\[0\]\.mass"):
        tickd.launch(tmp_path / "bad.yaml")


def test_a_program_that_never_gets_ready_times_out(tmp_path, monkeypatch):
    silent = tmp_path / "silent"
    silent.write_text("#!/bin/sh\nexec sleep 3600\n")
    silent.chmod(0o755)
    monkeypatch.setenv("TICKD_BIN", str(silent))
    with pytest.raises(tickd.LaunchError, match=r"not ready within 0\.1 s"):
        tickd.launch(timeout=0.1)
