"""A server and its worlds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from tickd._core import arguments
from tickd._core.batch import Batch, BatchStatus, read_batch_status
from tickd._core.checkpoint import Checkpoint, Saved, held, is_saved, list_checkpoints, open_checkpoint
from tickd._core.connection import Connection
from tickd._core.errors import InvalidArgumentError
from tickd._core.files.upload import PackagePath, upload
from tickd._core.options import TimingOptions, WorldOptions, fill
from tickd._core.recording import Recording, find_recording, list_recordings
from tickd._core.scene import Scene, scene_source
from tickd._core.selectors import Selectors, write_selectors
from tickd._core.status import RecordingStatus, Status, read_status
from tickd._core.world import World
from tickd._core.world_list import WorldListWatcher
from tickd.v1 import batch_pb2, checkpoint_pb2, scene_pb2, service_pb2, status_pb2

if TYPE_CHECKING:
    from typing_extensions import Unpack

DEFAULT_WORLD = "default"


class Client:
    """A connection to a server, from `connect`, `launch` or `replay`. Threads may share it. It reconnects itself.

    Attributes:
        address: The server's, as `connect` takes it.
        server_version: The server's version, as of connecting.
        engine: The physics engine's fingerprint, as of connecting. Equal fingerprints give equal bits.
        watch_only: Whether the token is the one that can change nothing.
        limits: The server's limits by name, as of connecting.
    """

    def __init__(self, connection: Connection, info: service_pb2.GetServerInfoResponse) -> None:
        self._connection = connection
        self._call = connection.call
        self._stub = connection.stub
        self.address = connection.address
        self.server_version = info.version
        self.engine = info.engine
        self.watch_only = info.watch_only
        self.limits = dict(sorted(info.limits.items()))

    def environment(self) -> dict[str, str]:
        """Gives the TICKD_* variables, the token among them, with which another program connects as this client did.

        `subprocess.run(["tickd", "status"], env=os.environ | sim.environment())` reaches a private daemon.
        """
        return self._connection.endpoint.environment()

    def world(self, name: str = DEFAULT_WORLD) -> World:
        """Gives a world that exists, or raises `NotFoundError`."""
        request = service_pb2.GetStatusRequest(world=arguments.text("name", name))
        return self._open(self._call(self._stub.GetStatus, request).status)

    def worlds(self) -> list[Status]:
        """Gives the status of every world, in order of name. A status's `world` is that name."""
        reply = self._call(self._stub.ListWorlds, service_pb2.ListWorldsRequest())
        return [read_status(status) for status in reply.worlds]

    def watch_worlds(self) -> WorldListWatcher:
        """Follows which worlds and batches there are: a `WorldList` at once, and another whenever that changes."""
        return WorldListWatcher(self._connection)

    def load(
        self,
        scene: Scene | Saved,
        *,
        name: str = DEFAULT_WORLD,
        fixed_base: bool = False,
        keyframe: str | int | None = None,
        package_path: PackagePath = (),
        allow_missing_meshes: bool = False,
        controllers: Iterable[str] = (),
        **options: Unpack[WorldOptions],
    ) -> World:
        """Replaces a world's scene, or makes the world if there is none. Its viewers stay attached.

        Unless told otherwise it is client-driven, paced and not paused, so that a viewer shows your steps in real time,
        and if it has no history it gets up to 256 MiB, for the viewer's timeline. The models, meshes and images that
        the scene names are found on this machine, and uploaded.

        Args:
            scene: The path or text of a tickd, Fx2D, URDF or MJCF file, a built-in scene's name, or a dict of the
                scene file's keys. Given a `Checkpoint` or a `.tickd` file, the world goes on from that.
            name: The world to replace.
            fixed_base: For a URDF or MJCF file: fix the robot's base to the world.
            keyframe: For an MJCF file: the keyframe to start from, by its name or its number from 0.
            package_path: Where to look for `package://` names, before $ROS_PACKAGE_PATH, $AMENT_PREFIX_PATH and the
                folders above the file.
            allow_missing_meshes: Make a collision mesh that is not found a warning, not an error.
            controllers: No tick runs until controllers of these names have all joined: see `World.bind`.
            **options: Timing and run policy, such as `physics_hz=240`: see `WorldOptions`.
        """
        policy = status_pb2.RunPolicy(
            driver=status_pb2.DRIVER_CLIENT,
            run_mode=status_pb2.RUN_MODE_PACED,
            paused=False,
            ensure_history=True,
        )
        if is_saved(scene):
            restore = checkpoint_pb2.RestoreRequest(world=arguments.text("name", name), policy=policy)
            _fill_policy_alone(
                options, restore.policy, fixed_base=fixed_base, keyframe=keyframe, controllers=controllers
            )
            with held(self._connection, scene) as restore.checkpoint:
                return self._open(self._call(self._stub.Restore, restore).status)
        source = scene_source(
            scene, fixed_base=fixed_base, keyframe=keyframe, allow_missing_meshes=allow_missing_meshes
        )
        request = service_pb2.LoadSceneRequest(world=arguments.text("name", name), source=source, policy=policy)
        request.controllers.extend(arguments.names("controllers", controllers))
        fill(options, request.timing, request.policy)
        upload(self._connection, request.source, package_path)
        return self._open(self._call(self._stub.LoadScene, request).status)

    def create_world(
        self,
        scene: Scene | Saved | None = None,
        *,
        name: str | None = None,
        temporary: bool = False,
        fixed_base: bool = False,
        keyframe: str | int | None = None,
        package_path: PackagePath = (),
        allow_missing_meshes: bool = False,
        controllers: Iterable[str] = (),
        **options: Unpack[WorldOptions],
    ) -> World:
        """Makes a new world, which lasts until it is deleted.

        Unless told otherwise it is client-driven, steps as fast as it can, and keeps no history.

        Args:
            scene: As in `load`. By default, empty.
            name: Letters, digits, ".", "_" and "-". By default the server picks one.
            temporary: Have the server delete it when this client closes, or some seconds after its process dies.
            fixed_base: As in `load`.
            keyframe: As in `load`.
            package_path: As in `load`.
            allow_missing_meshes: As in `load`.
            controllers: As in `load`.
            **options: Timing and run policy, such as `physics_hz=240`: see `WorldOptions`.
        """
        temporary = arguments.flag("temporary", temporary)
        if is_saved(scene):
            fork = checkpoint_pb2.ForkRequest(new_world=arguments.optional_text("name", name))
            _fill_policy_alone(options, fork.policy, fixed_base=fixed_base, keyframe=keyframe, controllers=controllers)
            fork.lease = self._connection.lease(temporary=temporary)
            with held(self._connection, scene) as fork.checkpoint:
                return self._open(self._call(self._stub.Fork, fork).status, made_it=True)
        request = service_pb2.CreateWorldRequest(world=arguments.optional_text("name", name))
        if scene is not None:
            source = scene_source(
                scene, fixed_base=fixed_base, keyframe=keyframe, allow_missing_meshes=allow_missing_meshes
            )
            request.source.CopyFrom(source)
        request.controllers.extend(arguments.names("controllers", controllers))
        fill(options, request.timing, request.policy)
        upload(self._connection, request.source, package_path)
        request.lease = self._connection.lease(temporary=temporary)
        return self._open(self._call(self._stub.CreateWorld, request).status, made_it=True)

    def create_batch(
        self,
        scene: Scene,
        count: int,
        *,
        act: Selectors = (),
        observe: Selectors = (),
        start: Selectors = (),
        name: str | None = None,
        temporary: bool | None = None,
        threads: int = 0,
        fixed_base: bool = False,
        keyframe: str | int | None = None,
        package_path: PackagePath = (),
        allow_missing_meshes: bool = False,
        **timing: Unpack[TimingOptions],
    ) -> Batch:
        """Makes copies of a scene that one call steps together. Each gives the same bits as it would alone.

        Args:
            scene: As in `load`.
            count: How many worlds.
            act: What a row of actions sets, as in `World.bind`.
            observe: What a row of observations holds.
            start: What a reset may set in each world, such as `tickd.STATE` and `tickd.bodies("pole").mass`.
            name: As in `create_world`.
            temporary: As in `create_world`. By default it is, unless you name it.
            threads: How many step the worlds. By default, one for each core.
            fixed_base: As in `load`.
            keyframe: As in `load`.
            package_path: As in `load`.
            allow_missing_meshes: As in `load`.
            **timing: Such as `physics_hz=240`: see `TimingOptions`.
        """
        request = batch_pb2.CreateBatchRequest(
            batch=arguments.optional_text("name", name),
            source=scene_source(
                scene, fixed_base=fixed_base, keyframe=keyframe, allow_missing_meshes=allow_missing_meshes
            ),
            count=arguments.count("count", count, bits=32),
            act=write_selectors("act", act),
            observe=write_selectors("observe", observe),
            start=write_selectors("start", start),
            threads=arguments.count("threads", threads, bits=32),
        )
        temporary = not request.batch if temporary is None else arguments.flag("temporary", temporary)
        fill(timing, request.timing)
        upload(self._connection, request.source, package_path)
        request.lease = self._connection.lease(temporary=temporary)
        return Batch(self._connection, self._call(self._stub.CreateBatch, request))

    def batches(self) -> list[BatchStatus]:
        """Gives every batch, in order of name. Their worlds are not among `worlds`."""
        reply = self._call(self._stub.ListWorlds, service_pb2.ListWorldsRequest())
        return [read_batch_status(status) for status in reply.batches]

    def checkpoint(self, saved: Saved) -> Checkpoint:
        """Gives a checkpoint that the server holds, by its name, or uploads a file once to restore it many times."""
        return open_checkpoint(self._connection, saved)

    def checkpoints(self) -> list[Checkpoint]:
        """Gives every checkpoint that the server holds, in order of name."""
        return list_checkpoints(self._connection)

    def recording(self, name: str) -> Recording:
        """Gives a recording that the server holds, or raises `NotFoundError`."""
        return Recording(self._connection, find_recording(self._connection, arguments.text("name", name)).name)

    def recordings(self) -> list[RecordingStatus]:
        """Gives the status of every recording that the server holds, in order of name."""
        return list_recordings(self._connection)

    def close(self) -> None:
        """Ends open calls, watchers and viewers, and deletes temporary worlds and batches, and unnamed checkpoints.

        A launched daemon ends too; any other server keeps all else.
        """
        self._connection.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return (
            f"<Client of tickd {self.server_version} at {self.address}{', closed' if self._connection.closed else ''}>"
        )

    def _open(self, status: status_pb2.WorldStatus, *, made_it: bool = False) -> World:
        self._connection.witness.notice(status.world, made_it=made_it)
        return World(self._connection, status.world, made_it=made_it)


def _fill_policy_alone(options: Mapping[str, object], policy: status_pb2.RunPolicy, **for_scenes: object) -> None:
    timing = scene_pb2.Timing.DESCRIPTOR.fields_by_name
    given = [name for name, value in for_scenes.items() if value or type(value) is int]
    given += [name for name, value in options.items() if name in timing and value is not None]
    if given:
        raise InvalidArgumentError(f"{given[0]}: applies only to a scene; a checkpoint goes on as it was saved")
    fill(options, policy, scene_pb2.Timing())
