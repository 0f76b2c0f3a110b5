"""Where a world is, and how it is running."""

from dataclasses import dataclass, field

from tickd._core import enums
from tickd.v1 import scene_pb2, status_pb2


@dataclass(frozen=True)
class Timing:
    """The rates of a world.

    Attributes:
        physics_hz: Physics steps per simulated second.
        fixed_update_hz: Ticks per simulated second.
        render_hz: The default rate of `World.watch` and of viewers. 0 is unlimited.
        max_catch_up_steps: The most ticks run for one wake of the server's clock.
        max_frame_delta: The most wall seconds of lateness counted for one wake. 0 is no clamp.
        step_policy: "fixed", or "scaled", under which a step's length follows the real-time factor.
        solver: "fastest", "fast", "balanced" or "precise", which cut each physics step into 1, 2, 4 or 8 substeps.
    """

    physics_hz: float
    fixed_update_hz: float
    render_hz: float
    max_catch_up_steps: int
    max_frame_delta: float
    step_policy: str
    solver: str


@dataclass(frozen=True)
class HistoryStatus:
    """The ticks that can be read, forked and rewound to. Reset, load and restore begin a new history.

    Attributes:
        first_tick: The oldest.
        last_tick: The newest.
        bytes: Roughly the memory that it takes.
        budget_bytes: The most that it may take.
    """

    first_tick: int
    last_tick: int
    bytes: int
    budget_bytes: int


@dataclass(frozen=True)
class RecordingStatus:
    """An MCAP file that the server is writing, or holds.

    Attributes:
        name: Its name on the server.
        world: The world that it is of.
        active: Whether it is still being written.
        ticks: Ticks written so far, in all of its epochs.
        bytes: The file's size so far.
        stalled_wall_time: Wall seconds that the world has had to wait for the writer.
        failure: Why it ended early, such as a full disk. None if it did not.
    """

    name: str
    world: str
    active: bool
    ticks: int
    bytes: int
    stalled_wall_time: float
    failure: str | None


@dataclass(frozen=True)
class ReplayStatus:
    """The recording that a world plays.

    Attributes:
        recorded_epoch: The epoch of the recording that is played.
        exact: Whether its journal is run again. False if another engine wrote it, and its poses are shown.
    """

    recorded_epoch: int
    exact: bool


@dataclass(frozen=True)
class Status:
    """Where a world is, and how it is running.

    Attributes:
        world: The world's name.
        epoch: Raised by each reset, load, restore and rewind.
        scene_epoch: The epoch in which its scene was loaded, or restored over another.
        tick: Ticks run since the scene began.
        revision: Commands applied since that tick.
        time: In simulated seconds.
        physics_steps: Physics steps run since the scene began.
        paused: Whether the world is paused.
        pause_at_tick: The tick at which it will pause by itself, if any.
        driver: "server" or "client".
        run_mode: "paced" or "headless_fast".
        real_time_factor: The speed asked for, in simulated seconds per wall second.
        achieved_real_time_factor: The speed over about the last two wall seconds.
        dropped_wall_time: Wall seconds that the server's clock gave up on in this epoch.
        most_ticks_in_a_wake: The most ticks that one wake of that clock has run in this epoch.
        timing: The world's rates.
        physics_dt: The length of a physics step, in simulated seconds.
        fixed_dt: The length of a tick, in simulated seconds.
        decimation: Physics steps in a tick. It need not be whole.
        failure: Why the world has stopped until it is reset, loaded, restored or rewound. None while it is sound.
        body_count: Bodies in the world.
        threads: Threads that step the world now.
        watchers: Open watch streams.
        frames_served: States handed to watchers since the world was made.
        controllers: Those that have joined, in order of name.
        waiting_for: The controllers that the next tick is waiting for, to join or to step.
        dropped_controllers: By name, why each was dropped, until it joins again.
        history: The past ticks that it keeps, if any.
        recording: Set from `World.start_recording` until `World.stop_recording`.
        replay: Set if the world plays a recording, and so refuses changes.
        storage_failure: Why the server's state folder is not keeping the world just now. None while it is, or if there
            is no such folder.
        tick_wall_time: Wall seconds that a tick has lately taken to compute. 0 before the first.
    """

    world: str
    epoch: int
    scene_epoch: int = field(repr=False)
    tick: int
    revision: int = field(repr=False)
    time: float
    physics_steps: int = field(repr=False)
    paused: bool
    pause_at_tick: int | None = field(repr=False)
    driver: str
    run_mode: str
    real_time_factor: float
    achieved_real_time_factor: float
    dropped_wall_time: float
    most_ticks_in_a_wake: int = field(repr=False)
    timing: Timing = field(repr=False)
    physics_dt: float = field(repr=False)
    fixed_dt: float = field(repr=False)
    decimation: float = field(repr=False)
    failure: str | None
    body_count: int = field(repr=False)
    threads: int = field(repr=False)
    watchers: int = field(repr=False)
    frames_served: int = field(repr=False)
    controllers: tuple[str, ...]
    waiting_for: tuple[str, ...]
    dropped_controllers: dict[str, str] = field(hash=False)
    history: HistoryStatus | None = field(repr=False)
    recording: RecordingStatus | None = field(repr=False)
    replay: ReplayStatus | None = field(repr=False)
    storage_failure: str | None = field(repr=False)
    tick_wall_time: float = field(repr=False)


def read_timing(message: scene_pb2.Timing) -> Timing:
    """Reads a world's rates from a reply."""
    return Timing(
        physics_hz=message.physics_hz,
        fixed_update_hz=message.fixed_update_hz,
        render_hz=message.render_hz,
        max_catch_up_steps=message.max_catch_up_steps,
        max_frame_delta=message.max_frame_delta,
        step_policy=enums.word_of(message, "step_policy"),
        solver=enums.word_of(message, "solver"),
    )


def read_status(message: status_pb2.WorldStatus) -> Status:
    """Reads a world's status from a reply."""
    return Status(
        world=message.world,
        epoch=message.epoch,
        scene_epoch=message.scene_epoch,
        tick=message.tick,
        revision=message.revision,
        time=message.time,
        physics_steps=message.physics_steps,
        paused=message.paused,
        pause_at_tick=message.pause_at_tick if message.HasField("pause_at_tick") else None,
        driver=enums.word_of(message, "driver"),
        run_mode=enums.word_of(message, "run_mode"),
        real_time_factor=message.real_time_factor,
        achieved_real_time_factor=message.achieved_real_time_factor,
        dropped_wall_time=message.dropped_wall_time,
        most_ticks_in_a_wake=message.most_ticks_in_a_wake,
        timing=read_timing(message.timing),
        physics_dt=message.physics_dt,
        fixed_dt=message.fixed_dt,
        decimation=message.decimation,
        failure=message.failure or None,
        body_count=message.body_count,
        threads=message.threads,
        watchers=message.watchers,
        frames_served=message.frames_served,
        controllers=tuple(message.controllers),
        waiting_for=tuple(message.waiting_for),
        dropped_controllers=dict(message.dropped_controllers),
        history=_read_history(message.history) if message.HasField("history") else None,
        recording=read_recording_status(message.recording) if message.HasField("recording") else None,
        replay=ReplayStatus(message.replay.recorded_epoch, message.replay.exact)
        if message.HasField("replay")
        else None,
        storage_failure=message.storage_failure or None,
        tick_wall_time=message.tick_wall_time,
    )


def read_recording_status(message: status_pb2.RecordingStatus) -> RecordingStatus:
    """Reads a recording's status from a reply."""
    return RecordingStatus(
        name=message.recording,
        world=message.world,
        active=message.active,
        ticks=message.ticks,
        bytes=message.bytes,
        stalled_wall_time=message.stalled_wall_time,
        failure=message.failure or None,
    )


def _read_history(message: status_pb2.HistoryStatus) -> HistoryStatus:
    return HistoryStatus(message.first_tick, message.last_tick, message.bytes, message.budget_bytes)
