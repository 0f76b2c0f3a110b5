"""Finds the files of one scene on this machine."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from tickd._core.arguments import printable
from tickd._core.files import letter_case
from tickd._core.files.candidates import absolute, candidates, last_component, package_folders
from tickd._core.files.mentions import Mentions
from tickd._core.limits import MAX_FILE_BYTES, MAX_NAME_BYTES, MAX_PATHS_TRIED
from tickd.v1.asset_pb2 import FileReference, FoundFile
from tickd.v1.scene_pb2 import SceneSource

_MODELS = {".urdf", ".xacro", ".xml", ".mjcf"}
_MESHES = {".stl", ".obj", ".mtl", ".dae", ".gltf", ".glb", ".msh"}
_IMAGES = {".png", ".jpg", ".jpeg", ".bmp", ".tga"}
_MODELS_MESHES_AND_IMAGES = _MODELS | _MESHES | _IMAGES


class _RefusedError(Exception):
    pass


@dataclass
class _GivenFile:
    folder: Path
    content: bytes

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.content)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


class Finder:
    """Answers a server's questions about one scene.

    The server may not be trusted. So it gets only models, meshes and images, and only those that the scene names,
    itself or through files that it has already been given.

    Attributes:
        offered: The bytes of each file that was answered with, by hash.
    """

    def __init__(self, source: SceneSource, package_path: Iterable[str]) -> None:
        self._packages = package_folders(package_path)
        scene = _GivenFile(absolute(Path(source.file_name).parent), source.content or source.text.encode())
        self._given = {source.file_name: scene}
        self.offered: dict[str, bytes] = {}

    def answer(self, reference: FileReference) -> FoundFile:
        """Gives a file's path and hash, or else the paths that were tried, or why it is refused."""
        try:
            paths = candidates(reference.name, self._permitted_folder(reference), self._packages)
            path = next(filter(None, map(letter_case.file_at, paths)), None)
            if path is None:
                return FoundFile(reference=reference, tried=map(printable, paths[:MAX_PATHS_TRIED]))
            file = self._read(path, reference.referrer)
        except _RefusedError as reason:
            return FoundFile(reference=reference, tried=[printable(f"not sent: {reason}")])
        self.offered[file.sha256] = file.content
        return FoundFile(reference=reference, path=printable(path), sha256=file.sha256)

    def _permitted_folder(self, reference: FileReference) -> Path:
        """Gives the folder to search from, if the referrer may ask for the name. It does not touch the disk."""
        referrer, file_name = self._given.get(reference.referrer), last_component(reference.name)
        if referrer is None:
            raise _RefusedError("the file said to name it is not one of this scene's")
        if len(reference.name.encode()) > MAX_NAME_BYTES:
            raise _RefusedError(f"its name is longer than {MAX_NAME_BYTES} bytes")
        if not _is_sendable(file_name, reference.referrer):
            raise _RefusedError("its extension is not that of a model, mesh or image")
        # MJCF's paths start from the main file, even those that an included one holds.
        others = self._given.values() if _extension(file_name) in _MODELS_MESHES_AND_IMAGES else ()
        if not any(file_name in file.mentions for file in (referrer, *others)):
            raise _RefusedError(f'"{file_name}" is not written in the scene\'s files')
        return referrer.folder

    def _read(self, path: Path, referrer: str) -> _GivenFile:
        try:
            target = path.resolve(strict=True)
            if not _is_sendable(target.name, referrer):
                raise _RefusedError(f"{path} is a link to a file that is no model, mesh or image")
            if printable(path) not in self._given:
                if target.stat().st_size > MAX_FILE_BYTES:
                    raise _RefusedError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB")
                self._given[printable(path)] = _GivenFile(path.parent, target.read_bytes())
        except OSError as error:
            raise _RefusedError(f"{path} cannot be read: {error.strerror}") from error
        return self._given[printable(path)]


def _is_sendable(name: str, referrer: str) -> bool:
    """Lets only the formats that need them ask for .bin and YAML files, which could hold anything."""
    match _extension(name):
        case ".bin":
            return _extension(referrer) in (".gltf", ".glb")
        case ".yaml" | ".yml":
            return not referrer or _extension(referrer) in (".xacro", ".yaml", ".yml", ".json")
        case extension:
            return extension in _MODELS_MESHES_AND_IMAGES


def _extension(name: str) -> str:
    return PurePosixPath(last_component(name)).suffix.lower()
