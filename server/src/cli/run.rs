use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, bail};
use clap::{ArgGroup, Args};
use serde_json::{Map, json};
use tickd_engine::{FINGERPRINT, Snapshot, Worker, World};
use tickd_proto::DEFAULT_WORLD;
use tokio::runtime::{Builder, Runtime};

use super::file_flags::FileFlags;
use super::limits::LimitFlags;
use super::print;
use super::signals::Interrupt;
use crate::recording::{Destination, Recorder, Recording};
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
    /// Record the run to this MCAP file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitFlags,
    /// Print the result, with every body's pose and every joint's state, as JSON
    #[arg(long)]
    json: bool,
}

impl Run {
    pub fn run(self) -> anyhow::Result<()> {
        self.limits.set()?;
        let amount = self.seconds.map_or(Ok(Amount::Ticks(self.ticks.unwrap_or_default())), Amount::seconds)?;
        let (policy, _) =
            Policy::default().with(tickd_proto::v1::RunPolicy { threads: self.threads, ..Default::default() })?;
        let worker = Worker::new()?;
        let (mut world, warnings) = self.files.read(&self.scene)?.load(|scene| World::new(scene, &worker))?;
        super::warn(&warnings)?;
        world.set_threads(policy.threads_for(world.body_count()))?;

        let ticks = amount.span(world.timeline());
        let (last_tick, progress) = (ticks.len(), super::progress_bar(ticks.len())?);
        let interrupt = self.record.is_some().then(Interrupt::catch).transpose()?;
        let mut recorded = self.record.as_deref().map(|path| Recorded::start(path, &mut world)).transpose()?;
        let started = Instant::now();
        let outcome = worker.run(|| {
            let goes_on = |_: &_| !interrupt.as_ref().is_some_and(Interrupt::has_come);
            progress.wrap_iter(ticks).take_while(goes_on).try_for_each(|length| {
                let ticked = world.tick(length);
                recorded.iter_mut().for_each(|it| it.write(&mut world));
                ticked
            })
        });
        let wall_seconds = started.elapsed().as_secs_f64();
        progress.finish_and_clear();
        let recorded = recorded.map_or(Ok(()), Recorded::finish);
        if let Err(fault) = outcome {
            super::warn(recorded.err().map(|error| format!("{error:#}")).as_slice())?;
            bail!("{}", fault.problem());
        }
        let snapshot = world.snapshot();
        if interrupt.is_some_and(|it| it.has_come()) && snapshot.name.tick < last_tick {
            recorded?;
            bail!("interrupted; the recording is complete up to tick {}", snapshot.name.tick);
        }
        let printed = self.print(&snapshot, wall_seconds);
        recorded.and(printed)
    }

    fn print(&self, snapshot: &Snapshot, wall_seconds: f64) -> anyhow::Result<()> {
        if self.json {
            return Ok(print(as_json(snapshot, wall_seconds))?);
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

/// The file of `--record`.
struct Recorded {
    recording: Arc<Recording>,
    recorder: Recorder,
    runtime: Runtime,
}

impl Recorded {
    /// A file that cannot be written is known of before the run.
    fn start(path: &Path, world: &mut World) -> anyhow::Result<Self> {
        let runtime = Builder::new_current_thread().build()?;
        let recording = Recording::begin(String::new(), DEFAULT_WORLD.to_owned(), Destination::named(path)?)?;
        let recorder = Recorder::start(recording.clone(), world);
        world.keep_journal(true);
        runtime.block_on(recording.flush())?;
        Ok(Self { recording, recorder, runtime })
    }

    fn write(&mut self, world: &mut World) {
        let entries = world.take_journal();
        if self.recorder.is_active() {
            self.recorder.write(entries, world, world.failure().is_none().then(|| Arc::new(world.snapshot())));
        }
    }

    fn finish(self) -> anyhow::Result<()> {
        let (finished, status) = (self.runtime.block_on(self.recording.finish()), self.recording.status());
        if status.stalled_wall_time > 0.0 {
            super::warn(&[format!(
                "the run waited {:.3} s for its recording to be written",
                status.stalled_wall_time
            )])?;
        }
        finished.with_context(|| format!("the recording ended early, after {} ticks", status.ticks))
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
