"""The files in docker/ agree with each other and with the binary. docker/check tries the image itself."""

import json
import os
import re
import shutil
import subprocess

import pytest
from deployment import (
    DOCKER,
    ROOT,
    compose_service,
    image_environment,
    instructions,
    kubernetes,
    pod,
    pod_container,
    pod_environment,
    pod_volume_at,
)

VARIABLE = re.compile(r"\bTICKD_[A-Z_]*[A-Z]\b")


def help_of(*command):
    return subprocess.check_output([os.environ.get("TICKD_BIN", "tickd"), *command, "--help"], text=True)


def variables_of(*command):
    return set(VARIABLE.findall(help_of(*command)))


@pytest.fixture
def port():
    """That of a client which is given no address."""
    return int(re.search(r"\[default:\s+127\.0\.0\.1:(\d+)]", help_of("health"))[1])


@pytest.mark.parametrize("name", ["Dockerfile", "compose.yaml", "kubernetes.yaml"])
def test_the_server_reads_every_variable_that_a_file_names(name):
    named = set(VARIABLE.findall((DOCKER / name).read_text()))
    assert named
    assert named <= variables_of(*json.loads(instructions()["CMD"]))


def test_the_manual_names_only_variables_of_the_server_and_of_the_health_check():
    check = json.loads(instructions()["HEALTHCHECK"].partition("CMD")[2])
    named = set(VARIABLE.findall((ROOT / "docs/deploy.md").read_text()))
    assert named <= variables_of("serve") | variables_of(*check[1:])


def test_every_port_is_the_one_that_a_bare_client_tries(port):
    assert image_environment()["TICKD_LISTEN"] == f"0.0.0.0:{port}"
    assert instructions()["EXPOSE"] == str(port)
    container = pod_container()
    (inside,), (outside,) = container["ports"], kubernetes("Service")["spec"]["ports"]
    assert (inside["containerPort"], outside["port"], outside["targetPort"]) == (port, port, inside["name"])
    for probe in ["startupProbe", "readinessProbe", "livenessProbe"]:
        assert container[probe]["grpc"] == {"port": port}


def test_only_compose_is_anonymous_and_it_publishes_on_loopback_alone(port):
    assert compose_service()["ports"] == [f"127.0.0.1:{port}:{port}"]
    assert "network_mode" not in compose_service()
    assert "TICKD_ALLOW_ANONYMOUS" not in image_environment() | pod_environment()


def test_the_pod_runs_as_the_user_of_the_image_who_is_not_root():
    context = pod()["securityContext"]
    assert instructions()["USER"] == f"{context['runAsUser']}:{context['runAsGroup']}"
    assert context["runAsUser"] != 0
    assert context["fsGroup"] == context["runAsGroup"]


def test_what_the_server_writes_is_on_a_volume():
    volume = instructions()["VOLUME"]
    for folder in ["TICKD_STATE_DIR", "TICKD_RECORD_DIR"]:
        assert image_environment()[folder].startswith(f"{volume}/")
    assert compose_service()["volumes"] == [f"data:{volume}"]
    claim = pod_volume_at(volume)["persistentVolumeClaim"]["claimName"]
    assert claim == kubernetes("PersistentVolumeClaim")["metadata"]["name"]


def test_the_pod_reads_its_token_from_the_secret_that_the_manifest_asks_for():
    folder, _, key = pod_environment()["TICKD_TOKEN_FILE"].rpartition("/")
    secret = pod_volume_at(folder)["secret"]["secretName"]
    assert f"create secret generic {secret} --from-literal={key}=" in (DOCKER / "kubernetes.yaml").read_text()


def test_cargo_can_read_the_workspace_from_the_build_context_alone(tmp_path):
    for admitted in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (tmp_path / admitted).parent.mkdir(parents=True, exist_ok=True)
        if (ROOT / admitted).is_dir():
            shutil.copytree(ROOT / admitted, tmp_path / admitted, ignore=shutil.ignore_patterns("target"))
        else:
            shutil.copy(ROOT / admitted, tmp_path / admitted)
    command = ["cargo", "metadata", "--format-version=1", "--no-deps", "--offline"]
    packages = json.loads(subprocess.check_output(command, cwd=tmp_path))["packages"]
    (oldest_rust,) = (package["rust_version"] for package in packages if package["name"] == "tickd")
    assert f"/rust:{oldest_rust}-" in (DOCKER / "Dockerfile").read_text()
