"""Fixtures for tests that simulate. pytest finds them by itself once the package is installed."""

from __future__ import annotations

import contextlib
import re
import shlex
import tempfile
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

import tickd
from tickd._core.connection import Connection
from tickd._core.limits import MAX_TEST_RECORDINGS
from tickd._core.recording import Recording, finish_recording, start_recording
from tickd._core.witness import Witness

__all__ = ["tickd_sim"]

_MOST_NAME_CHARS = 80


class _FlightRecorder(Witness):
    """Records each world that a test uses. The files stay in the server unless the test fails."""

    def __init__(self, connection: Connection, new_folder: Callable[[], Path], *, shared: bool) -> None:
        self._connection = connection
        self._new_folder = new_folder
        self._shared = shared
        self._made: set[str] = set()
        self._recordings: list[tuple[str, Recording]] = []
        self._newest: dict[str, str] = {}
        self._left_out: set[str] = set()

    def notice(self, world: str, *, made_it: bool = False) -> None:
        if made_it:
            self._made.add(world)
        # A world has one recording at a time, and that of somebody else's world is not the test's to take.
        if self._shared and world not in self._made:
            return
        if len(self._recordings) >= MAX_TEST_RECORDINGS:
            self._left_out.add(world)
            return
        # It is being recorded already, or it is gone. Neither is the test's concern.
        with contextlib.suppress(tickd.Error):
            recording = start_recording(self._connection, world, "")
            self._recordings.append((world, recording))
            self._newest[world] = recording.name

    def make_way(self, world: str) -> None:
        if (name := self._newest.pop(world, None)) is not None:
            finish_recording(self._connection, world, name)

    def keep(self) -> list[str]:
        """Fetches the files, and gives the lines that say where they are."""
        if not self._recordings:
            return []
        try:
            folder = self._new_folder()
        except OSError as error:
            return [f"the recordings were not kept: {error}"]
        lines = [self._fetch(folder, world, recording) for world, recording in self._recordings]
        if left_out := self._left_out.difference(world for world, _ in self._recordings):
            lines.append(f"{len(left_out)} more worlds were not recorded, as {MAX_TEST_RECORDINGS} is the most")
        return lines

    def clear_away(self) -> None:
        """Deletes the files from a server that outlives the test."""
        for world, recording in self._recordings:
            # The test may have closed its client, or ended the server.
            with contextlib.suppress(tickd.ClosedError, tickd.UnavailableError):
                self.make_way(world)
                recording.delete()

    def _fetch(self, folder: Path, world: str, recording: Recording) -> str:
        # A name comes again when a world is made anew, or after the test's own recording of it.
        stems = (world.replace("/", "-") + (f"+{part}" if part else "") for part in range(MAX_TEST_RECORDINGS))
        path = next(path for stem in stems if not (path := folder / f"{stem}.mcap").exists())
        try:
            self.make_way(world)
            recording.save(path)
        except tickd.Error as error:
            return f"world {world!r}: its recording was not kept: {error}"
        # On a free port, since the usual server may be running.
        return f"world {world!r}: {path}\n    tickd replay {shlex.quote(str(path))} --serve --view --listen 127.0.0.1:0"


_RECORDER = pytest.StashKey[_FlightRecorder]()


def pytest_addoption(parser: pytest.Parser) -> None:
    """Lets CI choose a server, and a folder that it keeps."""
    group = parser.getgroup("tickd")
    group.addoption(
        "--tickd-address",
        metavar="ADDRESS",
        help="a running server for the tickd_sim fixture (default: a private daemon for each test)",
    )
    group.addoption(
        "--tickd-recordings",
        metavar="DIR",
        type=Path,
        help="where the recordings of failed tests go (default: pytest's temporary folder)",
    )


@pytest.fixture
def tickd_sim(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[tickd.Client]:
    """A client of a private daemon that ends with the test. Its world "default" is paused, so it takes no CPU.

    With `--tickd-address` it is a client of that server, on which all that it creates or forks is temporary.
    The test's worlds are recorded. If it fails, the report says where the files are, and how to replay them.
    """

    def new_folder() -> Path:
        chosen = request.config.getoption("tickd_recordings")
        parent = request.config.invocation_params.dir / chosen if chosen else tmp_path_factory.getbasetemp()
        parent.mkdir(parents=True, exist_ok=True)
        name = re.sub(r"\W+", "_", request.node.name, flags=re.ASCII).strip("_")[:_MOST_NAME_CHARS]
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=parent))

    # Never $TICKD_ADDRESS: a test that loads a scene would replace the one that a team is looking at.
    address = request.config.getoption("tickd_address")
    with tickd.connect(address) if address else tickd.launch(paused=True) as sim:
        connection = sim._connection
        connection.all_temporary = True
        recorder = _FlightRecorder(connection, new_folder, shared=bool(address))
        connection.witness = request.node.stash[_RECORDER] = recorder
        yield sim
        del request.node.stash[_RECORDER]
        if address:
            recorder.clear_away()


# The older style of wrapper, since a plugin that pytest 7 cannot load would break every project beside it.
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """Keeps a failed test's recordings, while its daemon is still there."""
    report = (yield).get_result()
    recorder = item.stash.get(_RECORDER, None)
    if report.failed and recorder is not None and (lines := recorder.keep()):
        report.sections.append(("tickd recordings", "\n".join(lines)))
