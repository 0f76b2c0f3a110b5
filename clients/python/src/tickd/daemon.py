"""A private server process."""

import os
import queue
import shutil
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import IO

from tickd import fork
from tickd.errors import LaunchError

_READY = "listening on "
_STOP_TIMEOUT_SECONDS = 10
_QUOTED_LOG_CHARS = 2000

_guards: "weakref.WeakSet[subprocess.Popen[bytes]]" = weakref.WeakSet()


class Daemon:
    """A `tickd serve` on a free loopback port. It ends when stopped or collected, or with this process."""

    def __init__(self, arguments: Sequence[str], timeout: float) -> None:
        fork.check()
        program = _find_program()
        processes: list[subprocess.Popen[bytes]] = []
        self.stop = weakref.finalize(self, _stop, processes, os.getpid())
        with tempfile.TemporaryFile() as log:
            try:
                server = _start_server(program, arguments, log)
                processes.append(server)
                if os.name == "posix":
                    processes.append(_start_guard(server))
                self.address = _wait_for_address(server, timeout)
            except (OSError, LaunchError) as error:
                self.stop()
                log.seek(0)
                said = log.read().decode(errors="replace")[-_QUOTED_LOG_CHARS:]
                raise LaunchError(f"cannot launch {program}: {error}\n{said}".strip()) from None
            except BaseException:
                self.stop()
                raise


def _find_program() -> str:
    if chosen := os.environ.get("TICKD_BIN"):
        if program := shutil.which(chosen):
            return program
        raise LaunchError(f"TICKD_BIN = {chosen!r}: is not a program that can be run")
    if program := shutil.which("tickd"):
        return program
    raise LaunchError("tickd is not on PATH; put it there, or set TICKD_BIN to its path")


def _start_server(program: str, arguments: Sequence[str], log: IO[bytes]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [program, "serve", "--listen", "127.0.0.1:0", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=log,
        # Closing a buffered pipe would wait for the thread that reads it.
        bufsize=0,
        # Those variables are meant for a shared server.
        env={name: value for name, value in os.environ.items() if not name.startswith("TICKD_")},
        # Ctrl-C in a notebook or a prompt goes to the whole process group, and must not take the worlds with it.
        start_new_session=True,
    )


def _start_guard(server: subprocess.Popen[bytes]) -> subprocess.Popen[bytes]:
    """Ends the server if this process is killed, which runs no finalizer but does close the guard's stdin."""
    guard = subprocess.Popen(
        ["/bin/sh", "-c", f"read -r line; kill {server.pid}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    _guards.add(guard)
    return guard


def _wait_for_address(server: subprocess.Popen[bytes], timeout: float) -> str:
    stdout = server.stdout
    assert stdout is not None
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=lambda: lines.put(stdout.readline()), name="tickd-launch", daemon=True).start()
    try:
        line = lines.get(timeout=timeout).decode(errors="replace")
    except queue.Empty:
        raise LaunchError(f"it was not ready within {timeout:g} s") from None
    if not line.startswith(_READY):
        raise LaunchError(f"it printed {line!r} in place of its address" if line else "it exited")
    return line.removeprefix(_READY).strip()


def _disown_guards() -> None:
    """A forked child that held a guard's stdin open would keep the server alive after its parent's death."""
    for guard in _guards:
        if guard.stdin is not None:
            guard.stdin.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_guards)


def _stop(processes: list[subprocess.Popen[bytes]], owner: int) -> None:
    if os.getpid() != owner:
        return
    # The guard goes first, so that it never signals an id that has been freed.
    for process in reversed(processes):
        with process:
            process.terminate()
            try:
                process.wait(_STOP_TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
