"""Runs clients against the built image. docker/check runs these, as root, in a network of their own."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from container import Container, cpu_quota
from deployment import ROOT, compose_service, pod, pod_container, pod_environment, pod_volume_at

import tickd

MAX_IMAGE_BYTES = 30_000_000
ANONYMOUS = {"TICKD_ALLOW_ANONYMOUS": "1"}
LARGE_SCENE = {
    "bodies": [{"name": "ball", "shape": {"sphere": 0.1}, "repeat": {"count": [1000, 1, 1], "spacing": [1, 0, 0]}}]
}


@pytest.fixture
def container(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("TICKD_")]:
        monkeypatch.delenv(name)
    container = Container(os.environ["IMAGE"], tmp_path)
    yield container
    container.remove()


def test_the_image_is_small_and_its_one_program_is_static(container):
    files = [path for path in container.root.rglob("*") if path.is_file()]
    size = sum(path.stat().st_size for path in files)
    print(f"{size:,} bytes in {len(files)} files")
    assert size < MAX_IMAGE_BYTES
    (program,) = (path for path in files if os.access(path, os.X_OK))
    headers = subprocess.check_output(["readelf", "--program-headers", "--dynamic", program], text=True)
    assert "LOAD" in headers
    assert "INTERP" not in headers
    assert "NEEDED" not in headers


def test_it_runs_with_no_privilege_and_one_port(container):
    with container.start() as server:
        assert "0" not in server.status("Uid") + server.status("Gid") + server.status("Groups")
        assert int(server.status("CapEff")[0], 16) == 0
        listening = subprocess.check_output(["ss", "--no-header", "--listening", "-tun"], text=True)
        assert [line.split()[4] for line in listening.splitlines()] == ["0.0.0.0:50051"]
        assert list(container.config["ExposedPorts"]) == ["50051/tcp"]


def test_the_health_check_passes_only_while_the_server_answers(container):
    assert not container.is_healthy()
    with container.start() as server:
        assert container.is_healthy()
        assert container.is_healthy(TICKD_ADDRESS="localhost:50051")
        os.kill(server.pid, signal.SIGSTOP)
        assert not container.is_healthy()


def test_given_no_token_it_makes_one_and_prints_it_once(container):
    tokens = set()
    for _ in range(2):
        with container.start() as server:
            label, token = server.next_line().split()
            assert (server.first_line, label) == ("listening on 0.0.0.0:50051", "token:")
            for wrong in [None, token[:-1]]:
                with pytest.raises(tickd.Error, match="token"):
                    tickd.connect(token=wrong)
            with tickd.connect(token=token) as sim:
                assert sim.world().status().body_count > 0
            assert container.exec("tickd", "status", TICKD_TOKEN=token).returncode == 0
            ended = server.stop()
        assert token not in ended.stdout + ended.stderr
        tokens.add(token)
    assert len(tokens) == 2


def test_as_compose_sets_it_every_start_plays_the_demo_to_a_bare_client(container):
    for _ in range(2):
        with container.start(compose_service()["environment"]) as server, tickd.connect() as sim:
            states = sim.world().watch()
            first = next(states)
            assert "paddle" in first.bodies
            assert any(state.tick > first.tick for state in states)
            sim.load("cartpole")
            assert server.stop().stdout == ""


def test_as_kubernetes_sets_it_the_secret_is_the_token_and_the_log_is_json(container):
    inside = Path(pod_environment()["TICKD_TOKEN_FILE"])
    secret = Path(f"{container.root}{inside}")
    secret.parent.mkdir()
    secret.write_text(token := os.urandom(32).hex())
    os.chown(secret, 0, pod()["securityContext"]["fsGroup"])
    secret.chmod(pod_volume_at(str(inside.parent))["secret"]["defaultMode"])
    with container.start(pod_environment()) as server:
        address = f"127.0.0.2:{pod_container()['readinessProbe']['grpc']['port']}"
        assert container.is_healthy(TICKD_ADDRESS=address)
        with pytest.raises(tickd.Error, match="token"):
            tickd.connect(address)
        tickd.connect(address, token=token).close()
        ended = server.stop()
    assert ended.stdout == ""
    assert [json.loads(line) for line in ended.stderr.splitlines()]
    assert token not in ended.stderr


def test_with_tls_the_health_check_needs_the_settings_that_the_manual_gives(container, monkeypatch):
    (folder := container.root / "tls").mkdir()
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=sim.example.com"]
    request += ["-addext", "subjectAltName=DNS:sim.example.com", "-addext", "basicConstraints=critical,CA:false"]
    subprocess.run([*request, "-keyout", "key.pem", "-out", "cert.pem"], cwd=folder, check=True, capture_output=True)
    (folder / "key.pem").chmod(0o644)
    client = {"TICKD_ADDRESS": "tls://127.0.0.1:50051", "TICKD_TLS_NAME": "sim.example.com"}
    with container.start({"TICKD_TLS_CERT": "/tls/cert.pem", "TICKD_TLS_KEY": "/tls/key.pem", **ANONYMOUS}):
        assert not container.is_healthy()
        assert container.is_healthy(**client, TICKD_TLS_CA="/tls/cert.pem")
        for name, value in (client | {"TICKD_TLS_CA": str(folder / "cert.pem")}).items():
            monkeypatch.setenv(name, value)
        tickd.connect().close()


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGINT], ids=lambda it: it.name)
def test_as_pid_1_it_stops_cleanly_with_a_stream_open(container, stop_signal):
    with container.start(ANONYMOUS) as server, tickd.connect() as sim, sim.world().watch():
        assert server.status("NSpid")[-1] == "1"
        signalled = time.monotonic()
        assert server.stop(stop_signal).returncode == 0
        print(f"stopped in {time.monotonic() - signalled:.2f} s")
    (complete,) = container.volume.glob("state/worlds/*-default/complete")
    assert complete.read_text().strip() == "stopped"


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGKILL], ids=lambda it: it.name)
def test_worlds_and_recordings_outlive_the_container(container, stop_signal):
    with container.start(ANONYMOUS) as server, tickd.connect() as sim:
        world = sim.create_world("demo", name="kept")
        world.start_recording("run")
        world.step(50)
        world.stop_recording()
        before = world.hash()
        server.stop(stop_signal)
    with container.start(ANONYMOUS), tickd.connect() as sim:
        assert (sim.world("kept").status().tick, sim.world("kept").hash()) == (50, before)
        assert [status.name for status in sim.recordings()] == ["run"]


def test_it_gives_the_same_bits_as_any_other_build(container):
    with container.start(ANONYMOUS), tickd.connect() as sim:
        world = sim.create_world("cartpole")
        with world.bind(act=[tickd.joints("slider").effort]) as io:
            for step in range(300):
                if step == 100:
                    world.apply_impulse("pole", [0.5, 0, 0])
                io.step([(step % 7 - 3) * 2.5])
        assert world.hash() == (ROOT / "tests/scripted_run.hash").read_text().strip()


def threads_with_every_pool_in_use(container, cgroup):
    with container.start(ANONYMOUS, cgroup) as server, tickd.connect() as sim:

        def threads(prefix):
            names = Path(f"/proc/{server.pid}/task").glob("*/comm")
            count = 0
            for name in names:
                with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                    count += name.read_text().startswith(prefix)
            return count

        network, before = threads("tokio"), threads("tickd-world")
        sim.create_world(LARGE_SCENE).step()
        large_world = threads("tickd-world") - before
        with sim.create_batch("cartpole", 1024) as made:
            # The thread that checked the scene is still ending when the reply comes. The batch's own stay.
            counts = []
            for _ in range(100):
                made.world(0).hash()
                counts.append(threads("tickd-world"))
            batch = min(counts) - before - large_world
        return {"network": network, "large world": large_world, "batch": batch}


def test_a_cpu_quota_narrows_every_thread_pool(container):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("this machine has one core")
    with contextlib.ExitStack() as stack:
        try:
            cgroup = stack.enter_context(cpu_quota(cores=1))
        except OSError as error:
            pytest.skip(f"this machine allows no cgroup of our own: {error}")
        limited = threads_with_every_pool_in_use(container, cgroup)
    free = threads_with_every_pool_in_use(container, None)
    print(f"threads with a quota of one core: {limited}; with none: {free}")
    assert limited == {"network": 1, "large world": 1, "batch": 1}
    assert all(free[pool] > limited[pool] for pool in free)
