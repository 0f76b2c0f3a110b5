"""Programs that this process starts, and that must not outlive it."""

import os
import queue
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import IO, TypeVar

from tickd._core import fork
from tickd._core.errors import LaunchError

_STOP_TIMEOUT_SECONDS = 10
_QUOTED_LOG_BYTES = 2000

_Output = TypeVar("_Output")

_guards: "weakref.WeakSet[subprocess.Popen[bytes]]" = weakref.WeakSet()


class Child:
    """A running program, with pipes to it and a log of its stderr. It ends when stopped or collected, or with us."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str] | None = None) -> None:
        fork.check()
        self._program = command[0]
        processes: list[subprocess.Popen[bytes]] = []
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.stop = weakref.finalize(self, _stop, processes, self._log, os.getpid())
        try:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                # Closing a buffered pipe would wait for the thread that reads it.
                bufsize=0,
                env=environment,
                # Ctrl-C in a notebook or a prompt goes to the whole process group, and must not take this with it.
                start_new_session=True,
            )
            processes.append(self.process)
            if os.name == "posix":
                processes.append(_start_guard(self.process))
        except OSError as error:
            raise self.fail("cannot launch", error) from None

    def read(self, parse: Callable[[IO[bytes]], _Output], timeout: float) -> _Output:
        """Parses its next output, or raises `TimeoutError`. After any failure it is good only for stopping."""
        stdout = self.process.stdout
        assert stdout is not None
        outcome: queue.SimpleQueue[tuple[_Output] | Exception] = queue.SimpleQueue()

        def wait() -> None:
            try:
                outcome.put((parse(stdout),))
            except Exception as error:
                outcome.put(error)

        threading.Thread(target=wait, name="tickd-child", daemon=True).start()
        try:
            result = outcome.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError(f"it was not ready within {timeout:g} s") from None
        if isinstance(result, Exception):
            raise result
        return result[0]

    def fail(self, what: str, reason: object) -> LaunchError:
        """Stops it, and gives an error that ends with the last that it said."""
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - _QUOTED_LOG_BYTES, 0))
        said = self._log.read().decode(errors="replace")
        self.stop()
        return LaunchError(f"{what} {self._program}: {reason}\n{said}".strip())


def _start_guard(guarded: subprocess.Popen[bytes]) -> subprocess.Popen[bytes]:
    """Ends a program if this process is killed, which runs no finalizer but does close the guard's stdin."""
    guard = subprocess.Popen(
        ["/bin/sh", "-c", f"read -r line; kill {guarded.pid}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    _guards.add(guard)
    return guard


def _disown_guards() -> None:
    """A forked child that held a guard's stdin open would keep the program alive after its parent's death."""
    for guard in _guards:
        if guard.stdin is not None:
            guard.stdin.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_guards)


def _stop(processes: list[subprocess.Popen[bytes]], log: IO[bytes], owner: int) -> None:
    log.close()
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
