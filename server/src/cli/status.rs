//! A world's status, for people and for scripts.

use bytesize::ByteSize;
use serde_json::{Value, json};
use tickd_proto::v1::{BatchStatus, Driver, HistoryStatus, RecordingStatus, ReplayStatus};
use tickd_proto::v1::{RunMode, StepPolicy, Timing, WorldStatus};

pub fn json(status: &WorldStatus) -> Value {
    json!({
        "world": status.world,
        "epoch": status.epoch,
        "scene_epoch": status.scene_epoch,
        "tick": status.tick,
        "revision": status.revision,
        "time": status.time,
        "physics_steps": status.physics_steps,
        "paused": status.paused,
        "pause_at_tick": status.pause_at_tick,
        "driver": driver(status),
        "run_mode": run_mode(status),
        "real_time_factor": status.real_time_factor,
        "achieved_real_time_factor": status.achieved_real_time_factor,
        "dropped_wall_time": status.dropped_wall_time,
        "most_ticks_in_a_wake": status.most_ticks_in_a_wake,
        "timing": timing_json(status.timing),
        "physics_dt": status.physics_dt,
        "fixed_dt": status.fixed_dt,
        "decimation": status.decimation,
        "failure": if_any(&status.failure),
        "body_count": status.body_count,
        "threads": status.threads,
        "watchers": status.watchers,
        "frames_served": status.frames_served,
        "controllers": status.controllers,
        "waiting_for": status.waiting_for,
        "dropped_controllers": status.dropped_controllers,
        "history": status.history.map(|HistoryStatus { first_tick, last_tick, bytes, budget_bytes }| {
            json!({ "first_tick": first_tick, "last_tick": last_tick, "bytes": bytes, "budget_bytes": budget_bytes })
        }),
        "recording": status.recording.as_ref().map(recording_json),
        "replay": status.replay.map(|it| json!({ "recorded_epoch": it.recorded_epoch, "exact": it.exact })),
        "storage_failure": if_any(&status.storage_failure),
        "tick_wall_time": status.tick_wall_time,
    })
}

fn timing_json(timing: Option<Timing>) -> Value {
    let timing = timing.unwrap_or_default();
    json!({
        "physics_hz": timing.physics_hz,
        "fixed_update_hz": timing.fixed_update_hz,
        "render_hz": timing.render_hz,
        "max_catch_up_steps": timing.max_catch_up_steps,
        "max_frame_delta": timing.max_frame_delta,
        "step_policy": if timing.step_policy() == StepPolicy::Scaled { "scaled" } else { "fixed" },
        "solver": timing.solver().as_str_name().trim_start_matches("SOLVER_").to_lowercase(),
    })
}

pub fn recording_json(status: &RecordingStatus) -> Value {
    let RecordingStatus { recording, world, active, ticks, bytes, stalled_wall_time, failure } = status;
    json!({
        "recording": recording,
        "world": world,
        "active": active,
        "ticks": ticks,
        "bytes": bytes,
        "stalled_wall_time": stalled_wall_time,
        "failure": if_any(failure),
    })
}

fn if_any(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

pub fn text(status: &WorldStatus) -> String {
    let WorldStatus { world, epoch, tick, time, real_time_factor, body_count, watchers, .. } = status;
    let (achieved, dropped) = (status.achieved_real_time_factor, status.dropped_wall_time);
    let mut lines = vec![
        format!("world     {world}: {}, driver {}, {}", activity(status), driver(status), run_mode(status)),
        format!("time      {time:.3} s, tick {tick}, epoch {epoch}"),
        format!("speed     {real_time_factor} asked, {achieved:.3} achieved, {dropped:.3} s dropped"),
        format!("bodies    {body_count}"),
        format!("watchers  {watchers}"),
    ];
    lines.extend(status.pause_at_tick.map(|tick| format!("pauses    at tick {tick}")));
    lines.extend(status.history.map(|HistoryStatus { first_tick, last_tick, bytes, budget_bytes }| {
        format!("history   ticks {first_tick} to {last_tick}, {} of {}", size(bytes), size(budget_bytes))
    }));
    lines.extend(status.recording.as_ref().map(|recording| format!("recording {}", recording_text(recording))));
    lines.extend(status.replay.map(|ReplayStatus { recorded_epoch, exact }| {
        let how = if exact { "run again exactly" } else { "from its pose frames, as another engine wrote it" };
        format!("replay    epoch {recorded_epoch} of a recording, {how}")
    }));
    for (label, names) in [("joined   ", &status.controllers), ("waits for", &status.waiting_for)] {
        lines.extend((!names.is_empty()).then(|| format!("{label} {}", names.join(", "))));
    }
    lines.extend(status.dropped_controllers.iter().map(|(name, why)| format!("dropped   {name}: {why}")));
    lines.extend(if_any(&status.storage_failure).map(|why| format!("not kept  {why}")));
    lines.extend(if_any(&status.failure).map(|why| format!("failure   {why}")));
    lines.join("\n")
}

pub fn recording_text(status: &RecordingStatus) -> String {
    let RecordingStatus { recording, ticks, bytes, stalled_wall_time, failure, .. } = status;
    let mut text = format!("{recording}: {}, {ticks} ticks, {}", recording_state(status), size(*bytes));
    text.extend((*stalled_wall_time > 0.0).then(|| format!(", held the world up for {stalled_wall_time:.3} s")));
    text.extend(if_any(failure).map(|why| format!(": {why}")));
    text
}

pub fn recording_state(status: &RecordingStatus) -> &'static str {
    match status {
        _ if !status.failure.is_empty() => "failed",
        RecordingStatus { active: true, .. } => "writing",
        _ => "stopped",
    }
}

pub fn size(bytes: u64) -> String {
    ByteSize(bytes).to_string()
}

pub fn batch_json(status: &BatchStatus) -> Value {
    json!({ "batch": status.batch, "count": status.count, "threads": status.threads, "timing": timing_json(status.timing) })
}

pub fn batch_table(batches: &[BatchStatus]) -> String {
    let row = |it: &BatchStatus| [it.batch.clone(), it.count.to_string(), it.threads.to_string()];
    super::table::aligned(["BATCH", "WORLDS", "THREADS"], batches.iter().map(row))
}

pub fn world_table(worlds: &[WorldStatus]) -> String {
    let row = |status: &WorldStatus| {
        let [activity, driver, mode] = [activity(status), driver(status), run_mode(status)].map(str::to_owned);
        let WorldStatus { world, body_count, tick, time, .. } = status;
        [world.clone(), activity, driver, mode, body_count.to_string(), tick.to_string(), format!("{time:.3}")]
    };
    super::table::aligned(["WORLD", "STATE", "DRIVER", "MODE", "BODIES", "TICK", "TIME"], worlds.iter().map(row))
}

fn activity(status: &WorldStatus) -> &'static str {
    match status {
        _ if !status.failure.is_empty() => "failed",
        WorldStatus { paused: true, .. } => "paused",
        _ if !status.waiting_for.is_empty() => "waiting",
        _ => "playing",
    }
}

fn driver(status: &WorldStatus) -> &'static str {
    if status.driver() == Driver::Server { "server" } else { "client" }
}

fn run_mode(status: &WorldStatus) -> &'static str {
    if status.run_mode() == RunMode::Paced { "paced" } else { "headless_fast" }
}
