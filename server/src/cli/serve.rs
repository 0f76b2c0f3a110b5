use std::path::PathBuf;

use clap::Args;
use tickd_proto::DEFAULT_WORLD;
use tickd_proto::v1::RunPolicy;

use super::file_flags::FileFlags;
use super::limits::LimitFlags;
use super::listening::Listening;
use super::policy::PolicyFlags;
use crate::recording::Recordings;
use crate::state_dir::StateDir;
use crate::worlds::Worlds;

#[derive(Args)]
pub struct Serve {
    /// A tickd or Fx2D scene, a URDF or MJCF file, or the name of a built-in scene
    #[arg(env = "TICKD_SCENE", default_value = "demo")]
    scene: PathBuf,
    /// Record the world `default` to this MCAP file, from its first tick
    #[arg(long, env = "TICKD_RECORD", value_name = "FILE")]
    record: Option<PathBuf>,
    /// A folder in which worlds outlive the server. If it holds `default`, SCENE and its flags are not used
    #[arg(long, env = "TICKD_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    listening: Listening,
}

impl Serve {
    pub fn run(self) -> anyhow::Result<()> {
        self.limits.set()?;
        self.listening.run(async |recordings| self.first_worlds(recordings).await)
    }

    async fn first_worlds(&self, recordings: &Recordings) -> anyhow::Result<Worlds> {
        let worlds = match &self.state_dir {
            Some(path) => Worlds::stored_in(StateDir::open(path)?).await?,
            None => Worlds::default(),
        };
        let (policy, is_stored) = (self.policy.policy(), worlds.get(DEFAULT_WORLD).is_ok());
        let waits_for_recording = self.record.is_some() && !policy.paused() && !is_stored;
        if is_stored {
            let unused = format!("`{}` and its flags are not used", self.scene.display());
            tracing::warn!("{DEFAULT_WORLD} goes on from the state folder, so {unused}; `tickd load` replaces it");
        } else {
            let scene = self.files.read(&self.scene)?.with_controllers(self.policy.controllers.clone());
            let paused = Some(policy.paused() || waits_for_recording);
            worlds.create(DEFAULT_WORLD, scene, RunPolicy { paused, ..policy }, None).await?;
        }
        if let Some(path) = &self.record {
            let world = worlds.get(DEFAULT_WORLD)?;
            if !world.status().failure.is_empty() {
                // Only a running server can reset it, and the file that is there may show why it failed.
                tracing::error!("{DEFAULT_WORLD} has failed, so nothing is recorded to {}", path.display());
            } else if let Err(fault) = recordings.start_named(&world, path).await {
                // Or a state folder would keep it paused for the next start.
                if !is_stored {
                    worlds.delete(DEFAULT_WORLD)?;
                }
                return Err(fault.into());
            }
        }
        if waits_for_recording {
            worlds.get(DEFAULT_WORLD)?.call(|runner, now| runner.play(now, None)).await?;
        }
        Ok(worlds)
    }
}
