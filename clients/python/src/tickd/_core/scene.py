"""Turns what a user calls a scene into a request's field. Only the server parses scenes."""

import copy
import json
import math
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from tickd._core import arguments
from tickd._core.errors import InvalidArgumentError, SceneFileError, invalid
from tickd.v1.scene_pb2 import SceneSource

Scene: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
"""A file's path or text, a built-in scene's name, or a dict of the scene file's keys.

A string is text if it has two lines or more, or begins with "<" or "{".
"""

CHECKPOINT_SUFFIX = ".tickd"
_NOT_SCENES = {
    CHECKPOINT_SUFFIX: "is a checkpoint, which only load(), create_world() and restore() take",
    ".mcap": "is a recording; give it to tickd.read_recording() or tickd.replay()",
}


def scene_source(
    scene: Scene, *, fixed_base: bool = False, keyframe: str | int | None = None, allow_missing_meshes: bool = False
) -> SceneSource:
    """Gives a scene with the options for reading it."""
    source = _source(scene)
    source.fixed_base = arguments.flag("fixed_base", fixed_base)
    source.keyframe = arguments.optional_text("keyframe", str(keyframe) if type(keyframe) is int else keyframe)
    source.allow_missing_meshes = arguments.flag("allow_missing_meshes", allow_missing_meshes)
    return source


def _source(scene: Scene | SceneSource) -> SceneSource:
    """Reads a file if there is one; a bare name that is no file is a built-in scene."""
    if isinstance(scene, SceneSource):  # From tickd.ray, which read it on another machine.
        return copy.deepcopy(scene)
    if isinstance(scene, Mapping):
        return _from_keys(scene)
    if isinstance(scene, str) and ("\n" in scene.strip() or scene.lstrip().startswith(("<", "{"))):
        return SceneSource(text=arguments.text("scene", scene))
    name = os.fspath(scene) if isinstance(scene, str | os.PathLike) else None
    if not isinstance(name, str) or not name or "\0" in name or "\n" in name:
        raise invalid("scene", scene, "must be a path, a built-in scene's name or a dict of scene keys")
    if (what := _NOT_SCENES.get(Path(name).suffix)) is not None:
        raise invalid("scene", name, what)
    printable = arguments.printable(name)
    try:
        return SceneSource(content=Path(name).read_bytes(), file_name=printable)
    except OSError as error:
        is_bare_name = not any(mark in name for mark in "./\\")
        if is_bare_name and isinstance(error, FileNotFoundError | IsADirectoryError):
            return SceneSource(builtin=printable)
        raise SceneFileError(f"cannot read {printable}: {error.strerror}") from error


def _from_keys(keys: Mapping[str, Any]) -> SceneSource:
    """Writes the keys as JSON, which is valid scene text."""
    try:
        # YAML has no surrogate pairs, which is how JSON would escape an emoji.
        return SceneSource(text=json.dumps(_plain("", keys), ensure_ascii=False))
    except RecursionError:
        raise InvalidArgumentError("scene: contains itself, or is nested too deeply") from None


def without_json_place(message: str) -> str:
    """Drops a place in the text that `_from_keys` wrote, which the user never saw."""
    return re.sub(r"^line 1, column \d+: ", "", message)


def _plain(field: str, value: object) -> object:
    """Copies a value into JSON's types. A key whose value is None is left out, and so takes its default."""
    if hasattr(value, "tolist"):  # An array, a numpy scalar or a tensor.
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str):
        return arguments.text(field, value)
    if isinstance(value, float) and not math.isfinite(value):
        raise invalid(field, value, "must be finite")
    if isinstance(value, int | float):
        return value
    if isinstance(value, Mapping):
        prefix, what = (f"{field}.", f"a key of {field}") if field else ("", "a key of the scene")
        given = ((key, item) for key, item in value.items() if item is not None)
        return {arguments.text(what, key): _plain(f"{prefix}{key}", item) for key, item in given}
    if isinstance(value, Sequence):
        items = [_plain(f"{field}[{index}]", item) for index, item in enumerate(value)]
        # States and calls give a rotation as a bare quaternion, so it has to be welcome here too.
        return {"quaternion": items} if field.endswith(".rotation") else items
    raise invalid(field, value, "must be a number, a string, a list, an array or a dict")
