"""The reader's terminal: a folder with the files that the manual names, and a server on a port of its own."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from pages import ROOT

HERE = Path(__file__).parent
SPECIMENS = ROOT / "tests/specimens"
# What stands in for the reader's own files, beside the specimens and `files/`.
STAND_INS = {"Scene.yml": "flat.yml", "wood.png": "tile.png"}
# A sample finds no other program, so one that would install or deploy something fails instead.
TOOLS = ["bash", "cat", "ffmpeg", "go", "openssl", "sleep"]


@dataclass
class Terminal:
    folder: Path
    programs: Path
    port: int

    def private(self, code):
        """Every host of the manual is this one, and the default port is ours."""
        assert set(re.findall(r"\w:(\d{4,5})\b", code)) <= {"50051"}, "a sample may name only the default port, or 0"
        return re.sub(r"[\w.-]+:50051", f"localhost:{self.port}", code).replace("sim-host", "localhost")

    def save(self, name, code):
        (self.folder / name).write_text(self.private(code))

    def run(self, script):
        self.save("page.sh", script)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TICKD_")} | {
            "PATH": str(self.programs),
            "BASH_ENV": str(HERE / "prelude.sh"),
            "CGO_ENABLED": "0",
            "TICKD_ADDRESS": f"localhost:{self.port}",
            "TICKD_LISTEN": f"localhost:{self.port}",
            "TICKD_BIN": str(self.programs / "tickd"),
        }
        shell = subprocess.Popen(["bash", "page.sh"], cwd=self.folder, env=environment, start_new_session=True)
        try:
            assert shell.wait() == 0, "the sample failed: see its output, whose line numbers are the page's"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)


def find(program):
    return Path(shutil.which(program) or pytest.fail(f"{program} is not installed")).absolute()


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    server = find(os.environ.get("TICKD_BIN", "tickd"))
    grpcurl = subprocess.check_output(["go", "-C", HERE, "tool", "-n", "grpcurl"], text=True).strip()
    links = {"tickd": server, "tickd-viewer": server.with_name("tickd-viewer"), "grpcurl": grpcurl}
    for name, target in (links | {tool: find(tool) for tool in TOOLS}).items():
        (folder / name).symlink_to(target)
    # Through a link, Python would miss its virtual environment.
    scripts = {
        "python": f'"{sys.executable}" "$@"',
        "pytest": f'"{sys.executable}" -m pytest "$@"',
        "idle-window": "sleep 600",
    }
    for name, command in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\nexec {command}\n")
        (folder / name).chmod(0o755)
    return folder


@pytest.fixture
def terminal(tmp_path, programs):
    for files in (SPECIMENS, HERE / "files"):
        shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    for name, specimen in STAND_INS.items():
        shutil.copy(SPECIMENS / specimen, tmp_path / name)
    (tmp_path / "go.work").write_text(f'go 1.26.0\nuse "{ROOT / "client-examples/go"}"\n')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    return Terminal(tmp_path, programs, port)
