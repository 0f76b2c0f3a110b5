"""Starts the processes of one row, and ends them with it."""

import ctypes
import importlib
import importlib.util
import os
import subprocess
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TypeVar

import tickd
from rows.race import Turn

Size = TypeVar("Size")

SUBSTEPS = {"fastest": 1, "fast": 2, "balanced": 4, "precise": 8}


class MissingError(Exception):
    """A peer or a tool is not installed."""


def peer(name: str) -> ModuleType:
    if importlib.util.find_spec(name) is None:
        raise MissingError(f"{name} is not installed")
    return importlib.import_module(name)


@contextmanager
def optional() -> Iterator[None]:
    """Lets a row go on without a contender."""
    try:
        yield
    except MissingError as missing:
        print(f"  skipped in part: {missing}")


def quiet_mujoco() -> ModuleType:
    """It would repeat its warnings, and leave a log in the working folder."""
    mujoco = peer("mujoco")
    mujoco.set_mju_user_warning(warnings.warn)
    return mujoco


def gymnasium_file(name: str) -> Path:
    return Path(peer("gymnasium").__file__).parent / "envs/mujoco/assets" / f"{name}.xml"


def solver_of(timing: tickd.Timing) -> str:
    return f"solver {timing.solver} (substeps: {SUBSTEPS[timing.solver]})"


@dataclass
class Daemon:
    pid: int
    sim: tickd.Client

    def processor_seconds(self) -> float:
        """Of all of its threads, even those that have ended."""
        clock = ctypes.c_int()
        if error := ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(clock)):
            raise OSError(error, os.strerror(error))
        return time.clock_gettime(clock.value)

    def resident_bytes(self) -> int:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


@dataclass
class Track:
    programs: Path
    folder: Path
    resources: ExitStack
    quick: bool

    def size(self, full: Size, quick: Size) -> Size:
        return quick if self.quick else full

    @property
    def rust(self) -> Path:
        if not (program := self.programs / "tickd-bench").is_file():
            raise MissingError(f"{program} is not built")
        return program

    def start(self, *command: object) -> tuple[subprocess.Popen[str], str]:
        """Gives the process once it has printed a line, and that line's last word."""
        process = subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.resources.enter_context(process)
        self.resources.callback(process.kill)
        return process, _last_word(process)

    def serve(self) -> Daemon:
        flags = ["--listen", "127.0.0.1:0", "--log", "error", "--paused", "--history", "0"]
        process, address = self.start(self.programs / "tickd", "serve", *flags)
        return Daemon(process.pid, self.resources.enter_context(tickd.connect(address)))

    def contender(self, count: int, *command: object) -> Turn:
        """A program that times its own turns, of `count` steps each."""
        process, _ = self.start(*command)

        def turn() -> float:
            print(count, file=process.stdin, flush=True)
            return float(_last_word(process))

        return turn


def _last_word(process: subprocess.Popen[str]) -> str:
    if not (line := process.stdout.readline()):
        raise RuntimeError(f"{process.args} ended with status {process.wait()}")
    return line.split()[-1]
