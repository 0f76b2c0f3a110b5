//! The verbs that record a live world, and bring the file home.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Subcommand;
use serde_json::json;
use tickd_client::Client;
use tickd_proto::v1::RecordingStatus;

use super::remote::{Connection, Target};
use super::signals::saving;
use super::status::{recording_json, recording_state, recording_text, size};
use super::table;

#[derive(Subcommand)]
pub enum Record {
    /// Begin to write everything that happens to a world to a file in the server
    Start {
        /// The recording's name in the server [default: the server picks one]
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        target: Target,
    },
    /// End a world's recording
    Stop {
        /// Move it here from the server, by convention NAME.mcap [default: it stays there]
        file: Option<PathBuf>,
        #[command(flatten)]
        target: Target,
    },
    /// Copy a recording from the server, even one that is still being written
    Fetch {
        /// As `tickd record list` shows it
        name: String,
        /// Where to [default: NAME.mcap]
        file: Option<PathBuf>,
        #[command(flatten)]
        connection: Connection,
    },
    /// List the server's recordings
    List(Connection),
    /// Delete a recording from the server
    Delete {
        /// One that has stopped
        name: String,
        #[command(flatten)]
        connection: Connection,
    },
}

impl Record {
    pub async fn call(self) -> anyhow::Result<()> {
        match self {
            Self::Start { name, target } => {
                let status = target.world().await?.start_recording(&name.unwrap_or_default()).await?;
                target.show_either(recording_json(&status), format!("recording {}", recording_text(&status)))
            }
            Self::Stop { file, target } => stop(&target, file.as_deref()).await,
            Self::Fetch { name, file, connection } => {
                let file = file.unwrap_or_else(|| format!("{name}.mcap").into());
                let bytes = saving(connection.client().await?.save_recording(&name, &file)).await?;
                let json = json!({ "recording": name, "file": file.to_string_lossy(), "bytes": bytes });
                connection.show_either(json, format!("saved {name} to {}, {}", file.display(), size(bytes)))
            }
            Self::List(connection) => {
                let all = connection.client().await?.recordings().await?;
                let text = table::aligned(["RECORDING", "WORLD", "STATE", "TICKS", "SIZE"], all.iter().map(row));
                connection.show_either(all.iter().map(recording_json).collect(), text)
            }
            Self::Delete { name, connection } => {
                connection.client().await?.delete_recording(&name).await?;
                connection.show_deleted(&name)
            }
        }
    }
}

async fn stop(target: &Target, file: Option<&Path>) -> anyhow::Result<()> {
    let world = target.world().await?;
    let status = world.stop_recording().await?;
    let (mut json, mut text) = (recording_json(&status), format!("recording {}", recording_text(&status)));
    if let Some(file) = file {
        bring_home(world.client(), &status.recording, file).await?;
        json["file"] = file.to_string_lossy().into();
        text += &format!("\nsaved to  {}", file.display());
    }
    target.show_either(json, text)?;
    ensure!(status.failure.is_empty(), "the recording ended early, after {} ticks: {}", status.ticks, status.failure);
    Ok(())
}

/// The server's copy goes only once this one is whole on the disk.
async fn bring_home(client: &Client, name: &str, file: &Path) -> anyhow::Result<()> {
    let kept = || format!("the recording has stopped, and stays in the server for `tickd record fetch {name} FILE`");
    saving(client.save_recording(name, file)).await.with_context(kept)?;
    let left = || format!("{} is whole, but the server's copy, {name}, is still there", file.display());
    client.delete_recording(name).await.with_context(left)
}

fn row(status: &RecordingStatus) -> [String; 5] {
    let RecordingStatus { recording, world, ticks, bytes, .. } = status;
    [recording.clone(), world.clone(), recording_state(status).to_owned(), ticks.to_string(), size(*bytes)]
}
