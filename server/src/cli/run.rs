use std::path::PathBuf;
use std::time::Instant;

use anyhow::anyhow;
use clap::{ArgGroup, Args};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, json};
use tickd_engine::{FINGERPRINT, Snapshot, Worker, World};

use super::file_flags::FileFlags;
use super::print;
use crate::runner::{Amount, Policy};

#[derive(Args)]
#[command(group = ArgGroup::new("length").required(true))]
pub struct Run {
    /// A tickd or Fx2D scene, a URDF or MJCF file, or the name of a built-in scene
    scene: PathBuf,
    #[command(flatten)]
    files: FileFlags,
    /// How many ticks to run
    #[arg(long, group = "length", value_name = "N")]
    ticks: Option<u64>,
    /// How many simulated seconds to run
    #[arg(long, group = "length", value_name = "S", allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Threads that step the world; they never change a result [default: by its size]
    #[arg(long, value_name = "N")]
    threads: Option<u32>,
    /// Print the result, with every body's pose and every joint's state, as JSON
    #[arg(long)]
    json: bool,
}

impl Run {
    pub fn run(self) -> anyhow::Result<()> {
        let amount = self.seconds.map_or(Ok(Amount::Ticks(self.ticks.unwrap_or_default())), Amount::seconds)?;
        let (policy, _) =
            Policy::default().with(tickd_proto::v1::RunPolicy { threads: self.threads, ..Default::default() })?;
        let worker = Worker::new()?;
        let (mut world, warnings) = self.files.read(&self.scene)?.load(|scene| World::new(scene, &worker))?;
        super::warn(&warnings)?;
        world.set_threads(policy.threads_for(world.body_count()))?;

        let ticks = amount.span(world.timeline());
        // It draws nothing unless stderr is a terminal.
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} ticks, {eta} left")?;
        let progress = ProgressBar::new(ticks.len()).with_style(style);
        let started = Instant::now();
        let outcome = worker.run(|| progress.wrap_iter(ticks).try_for_each(|length| world.tick(length)));
        let wall_seconds = started.elapsed().as_secs_f64();
        progress.finish_and_clear();
        outcome.map_err(|fault| anyhow!("{}", fault.problem()))?;

        let snapshot = world.snapshot();
        if self.json {
            return Ok(print(as_json(&snapshot, wall_seconds))?);
        }
        Ok(print(format_args!(
            "{} ticks, {} physics steps, {:.3} s simulated in {wall_seconds:.3} s\nhash {}",
            snapshot.name.tick,
            snapshot.physics_steps,
            snapshot.time,
            snapshot.hash(),
        ))?)
    }
}

fn as_json(snapshot: &Snapshot, wall_seconds: f64) -> serde_json::Value {
    let bodies: Map<_, _> = snapshot
        .bodies()
        .map(|(name, row)| {
            let pose = json!({ "position": row.position.map(f64::from), "rotation": row.rotation.map(f64::from) });
            (name.to_owned(), pose)
        })
        .collect();
    let joints: Map<_, _> = snapshot
        .joints()
        .map(|(name, row)| {
            (name.to_owned(), json!({ "position": row.position, "velocity": row.velocity, "effort": row.effort }))
        })
        .collect();
    json!({
        "tick": snapshot.name.tick,
        "time": snapshot.time,
        "physics_steps": snapshot.physics_steps,
        "hash": snapshot.hash(),
        "engine": FINGERPRINT,
        "wall_seconds": wall_seconds,
        "bodies": bodies,
        "joints": joints,
    })
}
