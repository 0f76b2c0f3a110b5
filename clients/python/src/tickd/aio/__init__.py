"""The same client for asyncio. Every call takes the same arguments as its blocking form, and is awaited.

    async with tickd.aio.connect() as sim:
        world = await sim.create_world("cartpole")
        state = await world.step(10)

Cancelling a task cancels its call, as Ctrl-C does a blocking one.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tickd._core import batch, binding, checkpoint, client, export, recording, starting, viewer, world
from tickd._core.readings import Moment
from tickd._core.state import WatchedState
from tickd._core.status import Timing
from tickd._core.values import Values
from tickd._core.world_list import WorldList
from tickd.aio._bridge import (
    Feed,
    Managed,
    Shared,
    Twin,
    awaited,
    awaited_function,
    opened,
    opening_method,
    run,
)

__all__ = [
    "Batch",
    "Binding",
    "Checkpoint",
    "Client",
    "Recorder",
    "Recording",
    "Subscription",
    "Viewer",
    "Watcher",
    "World",
    "WorldListWatcher",
    "connect",
    "launch",
    "read_recording",
    "replay",
]


class Watcher(Feed[WatchedState]):
    """As `tickd.Watcher`."""


class Subscription(Feed[Values]):
    """As `tickd.Subscription`."""

    names = Shared[tuple[str, ...]]()


class WorldListWatcher(Feed[WorldList]):
    """As `tickd.WorldListWatcher`."""


class Checkpoint(Managed[checkpoint.Checkpoint]):
    """As `tickd.Checkpoint`."""

    name = Shared[str]()
    at = Shared[Moment]()
    hash = Shared[str]()
    exact = Shared[bool]()
    body_count = Shared[int]()
    bytes = Shared[int]()

    save = awaited(checkpoint.Checkpoint.save)
    close = awaited(checkpoint.Checkpoint.close)
    delete = awaited(checkpoint.Checkpoint.delete)


class Recording(Twin[recording.Recording]):
    """As `tickd.Recording`."""

    name = Shared[str]()

    status = awaited(recording.Recording.status)
    save = awaited(recording.Recording.save)
    delete = awaited(recording.Recording.delete)


class Recorder(Managed[recording.Recorder]):
    """As `tickd.Recorder`."""

    path = Shared[Path]()

    close = awaited(recording.Recorder.close)


class Binding(Managed[binding.Binding]):
    """As `tickd.Binding`."""

    action_names = Shared[tuple[str, ...]]()
    observation_names = Shared[tuple[str, ...]]()
    observation = Shared[NDArray[np.float64]]()
    at = Shared[Moment]()

    step = awaited(binding.Binding.step)
    rollout = awaited(binding.Binding.rollout)
    close = awaited(binding.Binding.close)


class Viewer(Managed[viewer.Viewer]):
    """As `tickd.Viewer`. Cancelling `wait` closes the window."""

    is_open = Shared[bool]()

    wait = awaited(viewer.Viewer.wait)
    close = awaited(viewer.Viewer.close)


def _world_twin(sync: world.World) -> World:
    return World(sync)


class World(Managed[world.World]):
    """As `tickd.World`."""

    name = Shared[str]()

    bind = opening_method(world.World.bind, Binding)
    subscribe = opening_method(world.World.subscribe, Subscription)
    watch = opening_method(world.World.watch, Watcher)
    open_viewer = opening_method(world.World.open_viewer, Viewer)

    step = awaited(world.World.step)
    advance = awaited(world.World.advance)
    run_until = awaited(world.World.run_until)
    reset = awaited(world.World.reset)
    state = awaited(world.World.state)
    hash = awaited(world.World.hash)
    describe = awaited(world.World.describe)
    asset = awaited(world.World.asset)
    status = awaited(world.World.status)
    play = awaited(world.World.play)
    pause = awaited(world.World.pause)
    single_step = awaited(world.World.single_step)
    set_real_time_factor = awaited(world.World.set_real_time_factor)
    set_run_policy = awaited(world.World.set_run_policy)
    set_markers = awaited(world.World.set_markers)
    remove_markers = awaited(world.World.remove_markers)
    delete = awaited(world.World.delete)

    checkpoint = opening_method(world.World.checkpoint, Checkpoint)
    restore = awaited(world.World.restore)
    fork = opening_method(world.World.fork, _world_twin)
    rewind = awaited(world.World.rewind)
    record = opening_method(world.World.record, Recorder)
    start_recording = opening_method(world.World.start_recording, Recording)
    stop_recording = opening_method(world.World.stop_recording, Recording)

    read_values = awaited(world.World.read_values)
    set_values = awaited(world.World.set_values)
    flat_state = awaited(world.World.flat_state)
    set_flat_state = awaited(world.World.set_flat_state)
    evict = awaited(world.World.evict)

    apply = awaited(world.World.apply)
    schedule = awaited(world.World.schedule)
    spawn = awaited(world.World.spawn)
    spawn_model = awaited(world.World.spawn_model)
    spawn_scene = awaited(world.World.spawn_scene)
    add_joint = awaited(world.World.add_joint)
    add_sensor = awaited(world.World.add_sensor)
    remove = awaited(world.World.remove)
    remove_joint = awaited(world.World.remove_joint)
    remove_sensor = awaited(world.World.remove_sensor)
    remove_model = awaited(world.World.remove_model)
    set_body = awaited(world.World.set_body)
    move_body = awaited(world.World.move_body)
    set_targets = awaited(world.World.set_targets)
    release = awaited(world.World.release)
    release_actuators = awaited(world.World.release_actuators)
    set_controls = awaited(world.World.set_controls)
    set_gains = awaited(world.World.set_gains)
    set_joint_state = awaited(world.World.set_joint_state)
    set_body_parameters = awaited(world.World.set_body_parameters)
    set_joint_parameters = awaited(world.World.set_joint_parameters)
    apply_force = awaited(world.World.apply_force)
    apply_impulse = awaited(world.World.apply_impulse)
    drag = awaited(world.World.drag)
    set_gravity = awaited(world.World.set_gravity)

    read_sensors = awaited(world.World.read_sensors)
    read_sensor = awaited(world.World.read_sensor)
    contacts = awaited(world.World.contacts)
    cast_rays = awaited(world.World.cast_rays)
    cast_ray = awaited(world.World.cast_ray)
    overlap = awaited(world.World.overlap)
    distance = awaited(world.World.distance)

    forward_kinematics = awaited(world.World.forward_kinematics)
    inverse_kinematics = awaited(world.World.inverse_kinematics)
    jacobian = awaited(world.World.jacobian)
    mass_matrix = awaited(world.World.mass_matrix)
    inverse_dynamics = awaited(world.World.inverse_dynamics)


class Batch(Managed[batch.Batch]):
    """As `tickd.Batch`."""

    name = Shared[str]()
    threads = Shared[int]()
    timing = Shared[Timing]()
    action_names = Shared[tuple[str, ...]]()
    observation_names = Shared[tuple[str, ...]]()
    start_names = Shared[tuple[str, ...]]()
    scene_start = Shared[NDArray[np.float64]]()
    observations = Shared[NDArray[np.float64]]()
    failures = Shared[dict[int, str]]()
    failed = Shared[NDArray[np.bool_]]()

    step = awaited(batch.Batch.step)
    reset = awaited(batch.Batch.reset)
    delete = awaited(batch.Batch.delete)

    def world(self, index: int) -> World:
        """As `tickd.Batch.world`. It makes no call, so it is not awaited."""
        return World(self.sync.world(index))

    def __len__(self) -> int:
        return len(self.sync)


class Client(Managed[client.Client]):
    """As `tickd.Client`."""

    address = Shared[str]()
    server_version = Shared[str]()
    engine = Shared[str]()
    watch_only = Shared[bool]()
    limits = Shared[dict[str, int]]()

    world = opening_method(client.Client.world, World)
    load = opening_method(client.Client.load, World)
    create_world = opening_method(client.Client.create_world, World)
    create_batch = opening_method(client.Client.create_batch, Batch)
    worlds = awaited(client.Client.worlds)
    batches = awaited(client.Client.batches)
    watch_worlds = opening_method(client.Client.watch_worlds, WorldListWatcher)
    checkpoint = opening_method(client.Client.checkpoint, Checkpoint)
    recording = opening_method(client.Client.recording, Recording)
    recordings = awaited(client.Client.recordings)
    close = awaited(client.Client.close)

    def environment(self) -> dict[str, str]:
        """As `tickd.Client.environment`. It makes no call, so it is not awaited."""
        return self.sync.environment()

    async def checkpoints(self) -> list[Checkpoint]:
        """As `tickd.Client.checkpoints`."""
        return [Checkpoint(sync) for sync in await run(self.sync.checkpoints)]


connect = opened(starting.connect, Client)
launch = opened(starting.launch, Client)
replay = opened(starting.replay, Client)
read_recording = awaited_function(export.read_recording)
