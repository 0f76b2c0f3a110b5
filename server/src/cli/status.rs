//! A world's status, for people and for scripts.

use serde_json::{Value, json};
use tickd_proto::v1::{BatchStatus, Driver, ListWorldsResponse, RunMode, StepPolicy, WorldStatus};

pub fn json(status: &WorldStatus) -> Value {
    let timing = status.timing.unwrap_or_default();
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
        "timing": {
            "physics_hz": timing.physics_hz,
            "fixed_update_hz": timing.fixed_update_hz,
            "render_hz": timing.render_hz,
            "max_catch_up_steps": timing.max_catch_up_steps,
            "max_frame_delta": timing.max_frame_delta,
            "step_policy": if timing.step_policy() == StepPolicy::Scaled { "scaled" } else { "fixed" },
        },
        "physics_dt": status.physics_dt,
        "fixed_dt": status.fixed_dt,
        "decimation": status.decimation,
        "failure": (!status.failure.is_empty()).then_some(&status.failure),
        "body_count": status.body_count,
        "threads": status.threads,
        "watchers": status.watchers,
        "frames_served": status.frames_served,
        "controllers": status.controllers,
        "waiting_for": status.waiting_for,
        "dropped_controllers": status.dropped_controllers,
    })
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
    for (label, names) in [("joined   ", &status.controllers), ("waits for", &status.waiting_for)] {
        lines.extend((!names.is_empty()).then(|| format!("{label} {}", names.join(", "))));
    }
    lines.extend(status.dropped_controllers.iter().map(|(name, why)| format!("dropped   {name}: {why}")));
    lines.extend((!status.failure.is_empty()).then(|| format!("failure   {}", status.failure)));
    lines.join("\n")
}

/// One array: the worlds, then the batches, which have a `batch` in place of a `world`.
pub fn list_json(list: &ListWorldsResponse) -> Value {
    let batch = |it: &BatchStatus| json!({ "batch": it.batch, "count": it.count, "threads": it.threads });
    list.worlds.iter().map(json).chain(list.batches.iter().map(batch)).collect()
}

pub fn tables(ListWorldsResponse { worlds, batches }: &ListWorldsResponse) -> String {
    if batches.is_empty() {
        return world_table(worlds);
    }
    let row = |it: &BatchStatus| [it.batch.clone(), it.count.to_string(), it.threads.to_string()];
    let batches = super::table::aligned(["BATCH", "WORLDS", "THREADS"], batches.iter().map(row));
    format!("{}\n\n{batches}", world_table(worlds))
}

fn world_table(worlds: &[WorldStatus]) -> String {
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
