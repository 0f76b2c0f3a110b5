"""Robots made on Windows or macOS name their files in any letter case."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from tickd._core.limits import MAX_SPELLINGS

# Unlike pathlib's, these say no to a name that is too long or a folder that is closed, and do not raise.
_exists, _is_file = os.path.exists, os.path.isfile


def file_at(path: Path) -> Path | None:
    """Finds the regular file at an absolute path: spelt exactly so, or else in any letter case."""
    if _is_file(path):
        return path
    spellings = [Path(path.anchor)]
    for name in path.parts[1:]:
        entries = (entry for folder in spellings for entry in _entries_like(folder, name))
        spellings = list(islice(entries, MAX_SPELLINGS))
    return next(filter(_is_file, spellings), None)


def _entries_like(folder: Path, name: str) -> Iterator[Path]:
    """The exact name comes first, even in a folder that cannot be listed. The rest are sorted, so a hit is stable."""
    if _exists(folder / name):
        yield folder / name
    with suppress(OSError):
        entries = os.listdir(folder)  # noqa: PTH208 - A Path for each entry would slow every search.
        yield from sorted(folder / entry for entry in entries if entry != name and entry.lower() == name.lower())
