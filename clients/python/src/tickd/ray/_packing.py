"""Scenes and worlds as bytes, for machines that do not share the driver's files."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from tickd._core.batch import Batch
from tickd._core.checkpoint import Checkpoint
from tickd._core.client import Client
from tickd._core.files.upload import send_file, upload
from tickd._core.scene import CHECKPOINT_SUFFIX, Scene, scene_source
from tickd._core.world import World
from tickd.v1.scene_pb2 import SceneSource


def pack_world(world: World) -> bytes:
    """Gives a checkpoint's file, which holds the scene's meshes too."""
    with world.checkpoint() as checkpoint:
        return bytes(checkpoint._content())


def unpack_world(sim: Client, packed: bytes | memoryview) -> Checkpoint:
    """Puts what `pack_world` gave into a daemon."""
    with tempfile.TemporaryDirectory(prefix="tickd-") as folder:
        path = Path(folder, f"world{CHECKPOINT_SUFFIX}")
        path.write_bytes(packed)
        return sim.checkpoint(path)


@dataclass(frozen=True)
class PackedBatch:
    """A scene, every file that it names, and the keywords of `Client.create_batch`."""

    source: bytes
    files: Mapping[str, bytes]
    options: Mapping[str, Any]

    @classmethod
    def of(cls, sim: Client, scene: Scene, options: Mapping[str, Any]) -> PackedBatch:
        """Finds the files on this machine. Only a daemon can say which they are."""
        options = dict(options)
        reading = {name: options[name] for name in options.keys() & {"fixed_base", "keyframe", "allow_missing_meshes"}}
        source = scene_source(scene, **reading)
        files = upload(sim._connection, source, options.pop("package_path", ()))
        return cls(source.SerializeToString(), files, options)

    def create(self, sim: Client, count: int, name: str) -> Batch:
        """Makes the batch, and reads no file."""
        for sha256, content in self.files.items():
            send_file(sim._connection, content, sha256)
        scene = cast("Scene", SceneSource.FromString(self.source))
        # The daemon knows its cores, and the batch ends with it.
        return sim.create_batch(scene, count, **{**self.options, "name": name, "threads": 0, "temporary": False})
