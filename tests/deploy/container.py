"""Runs an image as a container engine would. `buildah run` gives no PID namespace, cgroup or read-only root."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")
QUOTA_PERIOD_US = 100_000
STOP_SECONDS = 40


def buildah(*arguments: str) -> str:
    return subprocess.check_output(["buildah", *arguments], text=True).strip()


class Container:
    """An image's files and settings, and a new volume."""

    def __init__(self, image: str, folder: Path) -> None:
        self.name = buildah("from", "--pull-never", image)
        self.root = Path(buildah("mount", self.name))
        self.config = json.loads(buildah("inspect", "--type", "image", image))["Docker"]["config"]
        (self._volume_inside,) = self.config["Volumes"]
        self.volume = folder / "volume"
        subprocess.run(["cp", "-a", f"{self.root}{self._volume_inside}", self.volume], check=True)

    def exec(self, *command: str, **environment: str) -> subprocess.CompletedProcess[str]:
        """As `docker exec`."""
        settings = [f"--env={name}={value}" for name, value in environment.items()]
        run = ["buildah", "run", "--isolation=chroot", "--network=host", *settings, self.name, "--", *command]
        return subprocess.run(run, capture_output=True, text=True)

    def is_healthy(self, **environment: str) -> bool:
        return self.exec(*self.config["Healthcheck"]["Test"][1:], **environment).returncode == 0

    @contextlib.contextmanager
    def start(self, environment: Mapping[str, str] | None = None, cgroup: Path | None = None) -> Iterator["Started"]:
        """As `docker run --read-only --cap-drop ALL --security-opt no-new-privileges`."""
        for mount_point in ["dev", "proc", "sys/fs/cgroup/cpu"]:
            (self.root / mount_point).mkdir(parents=True, exist_ok=True)
        steps = [
            ["mount", "--bind", "-o", "ro", self.root, self.root],
            ["mount", "--bind", self.volume, f"{self.root}{self._volume_inside}"],
            ["mount", "-t", "proc", "proc", self.root / "proc"],
            ["mount", "-t", "tmpfs", "dev", self.root / "dev"],
            ["cp", "-a", "/dev/null", "/dev/random", "/dev/urandom", self.root / "dev"],
        ]
        if cgroup:
            steps.append(["mount", "--bind", "-o", "ro", cgroup, f"{self.root}{cgroup.parent}"])
        settings = [*self.config["Env"], *(f"{name}={value}" for name, value in (environment or {}).items())]
        user, group = self.config["User"].split(":")
        steps.append(
            [
                *["exec", "setpriv", "--no-new-privs", "--bounding-set=-all,+sys_chroot,+setuid,+setgid"],
                *["env", "-i", *settings, shutil.which("unshare"), f"--root={self.root}"],
                *[f"--wd={self.config['WorkingDir']}", f"--setuid={user}", f"--setgid={group}"],
                *self.config["Entrypoint"],
                *self.config["Cmd"],
            ]
        )
        script = " && ".join(shlex.join(map(str, step)) for step in steps)
        command = ["unshare", "--mount", "--cgroup", "--pid", "--fork", "sh", "-c", script]
        if cgroup:
            command = ["sh", "-c", 'echo $$ >"$0" && exec "$@"', cgroup / "cgroup.procs", *command]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as parent:
            try:
                yield Started(parent)
            finally:
                for pid in children(parent):
                    os.kill(pid, signal.SIGKILL)

    def remove(self) -> None:
        buildah("rm", self.name)


def children(process: subprocess.Popen[str]) -> list[int]:
    listing = subprocess.run(["pgrep", "--parent", str(process.pid)], capture_output=True, text=True)
    return [int(pid) for pid in listing.stdout.split()] if process.poll() is None else []


class Started:
    """A container's server, once it has printed its first line."""

    def __init__(self, parent: subprocess.Popen[str]) -> None:
        self._parent = parent
        self.first_line = self.next_line()
        (self.pid,) = children(parent)

    def next_line(self) -> str:
        line = self._parent.stdout.readline()
        assert line, self._parent.stderr.read()
        return line.rstrip("\n")

    def status(self, field: str) -> list[str]:
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(line.split()[1:] for line in lines if line.startswith(f"{field}:"))

    def stop(self, stop_signal: int = signal.SIGTERM) -> subprocess.CompletedProcess[str]:
        """Gives its exit status, the rest of its output, and its log."""
        os.kill(self.pid, stop_signal)
        self._parent.wait(STOP_SECONDS)
        output, log = self._parent.stdout.read(), self._parent.stderr.read()
        return subprocess.CompletedProcess(self._parent.args, self._parent.returncode, output, log)


@contextlib.contextmanager
def cpu_quota(cores: int) -> Iterator[Path]:
    """A new cgroup, as `docker run --cpus` makes."""
    is_version_2 = (CGROUPS / "cgroup.controllers").exists()
    cgroup = (CGROUPS if is_version_2 else CGROUPS / "cpu") / f"tickd-check-{os.getpid()}"
    cgroup.mkdir()
    try:
        if is_version_2:
            (cgroup / "cpu.max").write_text(f"{cores * QUOTA_PERIOD_US} {QUOTA_PERIOD_US}")
        else:
            (cgroup / "cpu.cfs_period_us").write_text(str(QUOTA_PERIOD_US))
            (cgroup / "cpu.cfs_quota_us").write_text(str(cores * QUOTA_PERIOD_US))
        yield cgroup
    finally:
        cgroup.rmdir()
