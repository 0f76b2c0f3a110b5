"""The paths that a name in a robot file may stand for, best first. Nothing here touches the disk."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

_PACKAGE = re.compile(
    r"(?i:package|model):///*(?P<url>[^/]+)/(?P<url_rest>.*)|\$\(find (?P<find>[^)]*)\)(?P<find_rest>.*)", re.DOTALL
)
_ABSOLUTE = re.compile(r"([A-Za-z]:)?/")


def absolute(path: str | Path) -> Path:
    """Drops `.` and `..` by the letter, so that a path keeps the symlinks that its user wrote."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def last_component(name: str) -> str:
    """Gives what follows the last slash of either kind."""
    return name.replace("\\", "/").rpartition("/")[2]


def package_folders(package_path: Iterable[str]) -> list[Path]:
    """Gives the folders that hold packages, in the order in which they are searched."""

    def listed_in(variable: str) -> list[Path]:
        return [Path(folder) for folder in os.environ.get(variable, "").split(os.pathsep) if folder]

    shares = [prefix / "share" for prefix in listed_in("AMENT_PREFIX_PATH")]
    return [absolute(folder) for folder in (*map(Path, package_path), *listed_in("ROS_PACKAGE_PATH"), *shares)]


def candidates(name: str, folder: Path, packages: Sequence[Path]) -> list[Path]:
    """Says where to look for `name`, which a file in `folder` names. No path comes twice."""
    name = re.sub(r"(?i)^file://", "", name.replace("\\", "/"))
    upward = [folder, *folder.parents]
    if match := _PACKAGE.fullmatch(name):
        package, rest = match["url"] or match["find"].strip(), match["url_rest"] or match["find_rest"] or ""
        paths = [root / rest.lstrip("/") for root in _package_roots(package, upward, packages)]
    elif _ABSOLUTE.match(name):
        # An absolute path from the author's machine usually ends as the path on this one does.
        tails = (name[slash.end() :] for slash in re.finditer("/+", name))
        paths = [Path(name), *(near / tail for tail in tails for near in upward[:2])]
    else:
        paths = [above / name for above in upward]
    paths.append(folder / last_component(name))
    # Another system's absolute path would be relative on this one.
    return list(dict.fromkeys(absolute(path) for path in paths if path.is_absolute()))


def _package_roots(package: str, upward: Sequence[Path], packages: Sequence[Path]) -> Iterator[Path]:
    for listed in packages:
        yield listed / package
        if listed.name.lower() == package.lower():
            yield listed
    yield from (above / package for above in upward)
    # A download or a clone often has another name than the package in it.
    yield from upward
