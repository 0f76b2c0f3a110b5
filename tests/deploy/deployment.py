"""The files in docker/, read."""

import re
import shlex
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
DOCKER = ROOT / "docker"


def instructions() -> dict[str, str]:
    """Those of the Dockerfile's last stage. Of several of a kind, the last."""
    last_stage = (DOCKER / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    return dict(re.findall(r"^([A-Z]+) (.*)", last_stage.replace("\\\n", " "), re.MULTILINE))


def image_environment() -> dict[str, str]:
    return dict(setting.split("=", 1) for setting in shlex.split(instructions()["ENV"]))


def compose_service() -> dict:
    return yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]["tickd"]


def kubernetes(kind: str) -> dict:
    (found,) = (it for it in yaml.safe_load_all((DOCKER / "kubernetes.yaml").read_text()) if it["kind"] == kind)
    return found


def pod() -> dict:
    return kubernetes("Deployment")["spec"]["template"]["spec"]


def pod_container() -> dict:
    (container,) = pod()["containers"]
    return container


def pod_environment() -> dict[str, str]:
    return {variable["name"]: variable["value"] for variable in pod_container()["env"]}


def pod_volume_at(path: str) -> dict:
    (name,) = (mount["name"] for mount in pod_container()["volumeMounts"] if mount["mountPath"] == path)
    (volume,) = (volume for volume in pod()["volumes"] if volume["name"] == name)
    return volume
