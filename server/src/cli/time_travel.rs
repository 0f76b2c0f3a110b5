//! The verbs that save a live world, copy it and take it back.

use std::path::{Path, PathBuf};

use anyhow::Context;
use bytesize::ByteSize;
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tickd_client::{Error, FaultKind, Loaded};
use tickd_proto::v1::{CheckpointInfo, Driver, RunMode, RunPolicy};

use super::remote::{Connection, Target};
use super::signals::saving;
use super::status::size;
use super::{table, warn};
use crate::limits::CLEAN_UP_GRACE;

#[derive(Subcommand)]
pub enum TimeTravel {
    /// Write a world's whole state to a file, which any server can restore
    Save {
        /// By convention NAME.tickd
        file: PathBuf,
        /// A tick in the world's history [default: the present]
        #[arg(long)]
        tick: Option<u64>,
        #[command(flatten)]
        target: Target,
    },
    /// Make a world what a saved file holds, or make the world, paused. Its viewers stay attached
    Restore {
        /// One that `tickd save` or a client wrote
        file: PathBuf,
        /// FILE is the name of a checkpoint that the server holds
        #[arg(long)]
        checkpoint: bool,
        /// The memory that the world's history may take. 0 keeps none [default: as the world has it, or as for `fork`]
        #[arg(long, value_name = "SIZE")]
        history: Option<ByteSize>,
        #[command(flatten)]
        arrival: Arrival,
        #[command(flatten)]
        target: Target,
    },
    /// Make a new world, paused, that is an exact copy of a world
    Fork {
        /// The new world [default: the server picks a name]
        name: Option<String>,
        /// A tick in the world's history [default: the present]
        #[arg(long)]
        tick: Option<u64>,
        /// The memory that the new world's history may take. 0 keeps none [default: up to 256MiB]
        #[arg(long, value_name = "SIZE")]
        history: Option<ByteSize>,
        #[command(flatten)]
        arrival: Arrival,
        #[command(flatten)]
        target: Target,
    },
    /// Take a world back to a tick in its history, and forget what came after
    Rewind {
        /// `tickd status` shows the ticks that there are
        tick: u64,
        #[command(flatten)]
        arrival: Arrival,
        #[command(flatten)]
        target: Target,
    },
    /// List the checkpoints that clients keep in the server
    Checkpoints(Connection),
}

#[derive(Args)]
pub struct Arrival {
    /// Leave the world paused at that tick
    #[arg(long)]
    paused: bool,
    /// Let the world run on from that tick
    #[arg(long, conflicts_with = "paused")]
    play: bool,
}

impl Arrival {
    fn in_existing_world(&self) -> RunPolicy {
        RunPolicy { paused: (self.paused || self.play).then_some(self.paused), ..Default::default() }
    }

    /// Server-driven, or `tickd play` would not move it.
    fn in_new_world(&self) -> RunPolicy {
        let (driver, run_mode) = (Driver::Server.into(), RunMode::Paced.into());
        RunPolicy { driver, run_mode, paused: Some(!self.play), ensure_history: Some(true), ..Default::default() }
    }
}

fn with_history(policy: RunPolicy, history: Option<ByteSize>) -> RunPolicy {
    RunPolicy { history_bytes: history.map(|it| it.as_u64()), ..policy }
}

impl TimeTravel {
    pub async fn call(self) -> anyhow::Result<()> {
        let (loaded, target) = match self {
            Self::Save { file, tick, target } => return save(&target, tick, &file).await,
            Self::Checkpoints(connection) => {
                let held = connection.client().await?.checkpoints().await?;
                let infos = || held.iter().map(|checkpoint| &checkpoint.info);
                let text = table::aligned(["CHECKPOINT", "BODIES", "TICK", "EXACT", "MEMORY"], infos().map(row));
                return connection.show_either(infos().map(listed).collect(), text);
            }
            Self::Restore { file, checkpoint, history, arrival, target } => {
                (restore(&target, &file, checkpoint, history, arrival).await?, target)
            }
            Self::Fork { name, tick, history, arrival, target } => {
                let (name, policy) = (name.unwrap_or_default(), with_history(arrival.in_new_world(), history));
                (target.world().await?.at(tick).fork(&name, policy).await?, target)
            }
            Self::Rewind { tick, arrival, target } => {
                (target.world().await?.rewind_with(tick, arrival.in_existing_world()).await?, target)
            }
        };
        warn(&loaded.warnings)?;
        target.show(&loaded.status)
    }
}

async fn save(target: &Target, tick: Option<u64>, file: &Path) -> anyhow::Result<()> {
    let checkpoint = target.temporary_world().await?.at(tick).checkpoint("").await?;
    let saved = saving(checkpoint.save(file)).await;
    // Even after a signal. It is the save's outcome that the user must hear.
    let _ = tokio::time::timeout(CLEAN_UP_GRACE, checkpoint.delete()).await;
    let (bytes, name, CheckpointInfo { at, hash, body_count, .. }) = (saved?, file.to_string_lossy(), checkpoint.info);
    let at = at.unwrap_or_default();
    let json = json!({
        "file": name, "bytes": bytes, "epoch": at.epoch, "tick": at.tick, "revision": at.revision, "time": at.time,
        "hash": hash, "body_count": body_count,
    });
    target.show_either(json, format!("saved tick {} to {name}, {}, hash {hash}", at.tick, size(bytes)))
}

async fn restore(
    target: &Target,
    file: &Path,
    is_held: bool,
    history: Option<ByteSize>,
    arrival: Arrival,
) -> anyhow::Result<Loaded> {
    let world = target.temporary_world().await?;
    let policy = match world.status().await {
        Err(Error::Refused(fault)) if fault.kind() == FaultKind::NotFound => arrival.in_new_world(),
        found => found.map(|_| arrival.in_existing_world())?,
    };
    let policy = with_history(policy, history);
    if is_held {
        let held = world.client().checkpoints().await?;
        let named = held.iter().find(|it| Path::new(&it.info.checkpoint) == file);
        let missing = || format!("the server holds no checkpoint {file:?}; `tickd checkpoints` lists them");
        return Ok(world.restore_with(named.with_context(missing)?, policy).await?);
    }
    world.restore_file(file, policy).await.map_err(|error| match error {
        Error::Refused(fault) => anyhow::Error::new(fault).context(format!("cannot restore {}", file.display())),
        other => other.into(),
    })
}

fn row(info: &CheckpointInfo) -> [String; 5] {
    let (tick, exact) = (info.at.unwrap_or_default().tick, if info.exact { "yes" } else { "no" });
    [info.checkpoint.clone(), info.body_count.to_string(), tick.to_string(), exact.to_owned(), size(info.bytes)]
}

fn listed(info: &CheckpointInfo) -> Value {
    let CheckpointInfo { checkpoint, at, hash, exact, body_count, bytes } = info;
    let at = at.unwrap_or_default();
    json!({
        "checkpoint": checkpoint, "epoch": at.epoch, "tick": at.tick, "revision": at.revision, "time": at.time,
        "hash": hash, "exact": exact, "body_count": body_count, "bytes": bytes,
    })
}
