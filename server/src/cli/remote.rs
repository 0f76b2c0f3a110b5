//! The verbs that are clients of a running server.

use std::path::PathBuf;

use clap::{Args, Subcommand, value_parser};
use tickd_client::{Client, ConnectOptions, World, WorldOptions};
use tickd_proto::v1::WorldStatus;
use tickd_proto::{DEFAULT_ADDRESS, DEFAULT_WORLD};

use super::file_flags::FileFlags;
use super::policy::PolicyFlags;
use super::record::Record;
use super::spawn::{Remove, Spawn};
use super::time_travel::TimeTravel;
use super::{print, status, warn};

#[derive(Subcommand)]
pub enum Remote {
    /// Show a world's status
    Status(Target),
    /// List the server's worlds, apart from those of batches
    Worlds(Connection),
    /// List the server's batches
    Batches(Connection),
    /// Succeed if the server is serving. It needs no token
    Health(Connection),
    /// Let a world run
    Play {
        /// Pause again at this tick
        #[arg(long, value_name = "TICK")]
        pause_at_tick: Option<u64>,
        #[command(flatten)]
        target: Target,
    },
    /// Pause a world
    Pause(Target),
    /// Let ticks through a world one by one, and leave it paused
    Step {
        /// How many
        #[arg(default_value_t = 1, value_parser = value_parser!(u64).range(1..))]
        ticks: u64,
        #[command(flatten)]
        target: Target,
    },
    /// Set a world's real-time factor
    Rtf {
        /// Simulated seconds per wall second, from 0.01 to 10
        #[arg(allow_negative_numbers = true)]
        factor: f64,
        #[command(flatten)]
        target: Target,
    },
    /// Start a world's scene again
    Reset(Target),
    /// Replace a world's scene, or make the world. Its viewers stay attached
    Load {
        /// A tickd or Fx2D scene, a URDF or MJCF file, or the name of a built-in scene
        scene: PathBuf,
        #[command(flatten)]
        files: FileFlags,
        #[command(flatten)]
        policy: PolicyFlags,
        #[command(flatten)]
        target: Target,
    },
    /// Add a robot, or a scene's bodies, to a world as it runs
    Spawn(Spawn),
    /// Take a body, a model, a joint or a sensor out of a world
    Remove(Remove),
    #[command(flatten)]
    TimeTravel(TimeTravel),
    /// Record a world to an MCAP file, and fetch it
    #[command(subcommand)]
    Record(Record),
    /// Drop a controller, so that the world no longer waits for it
    Evict {
        /// Its name, as `tickd status` shows it
        controller: String,
        #[command(flatten)]
        target: Target,
    },
    /// Delete a world, a batch or a checkpoint
    Delete {
        /// A world, unless a flag says otherwise
        name: String,
        /// NAME is a batch
        #[arg(long)]
        batch: bool,
        /// NAME is a checkpoint
        #[arg(long, conflicts_with = "batch")]
        checkpoint: bool,
        #[command(flatten)]
        connection: Connection,
    },
}

#[derive(Args)]
pub struct Connection {
    /// The server, as HOST:PORT, tls://HOST:PORT or unix:PATH
    #[arg(long, env = "TICKD_ADDRESS", default_value = DEFAULT_ADDRESS)]
    address: String,
    #[command(flatten)]
    options: ConnectOptions,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Target {
    /// The world
    #[arg(long, value_name = "NAME", default_value = DEFAULT_WORLD)]
    world: String,
    #[command(flatten)]
    connection: Connection,
}

impl Connection {
    pub async fn client(&self) -> anyhow::Result<Client> {
        Ok(Client::connect_with(&self.address, &self.options).await?)
    }

    pub fn show_either(&self, json: serde_json::Value, text: String) -> anyhow::Result<()> {
        Ok(print(if self.json { json.to_string() } else { text })?)
    }

    pub fn show_deleted(&self, name: &str) -> anyhow::Result<()> {
        self.show_either(serde_json::json!({ "deleted": name }), format!("deleted {name}"))
    }
}

impl Target {
    async fn client(&self) -> anyhow::Result<Client> {
        self.connection.client().await
    }

    /// The checkpoints that it makes do not outlast this process.
    pub async fn temporary_world(&self) -> anyhow::Result<World> {
        Ok(self.client().await?.temporary().await?.world(&self.world))
    }

    pub async fn world(&self) -> anyhow::Result<World> {
        Ok(self.client().await?.world(&self.world))
    }

    pub fn show(&self, status: &WorldStatus) -> anyhow::Result<()> {
        self.show_either(status::json(status), status::text(status))
    }

    pub fn show_either(&self, json: serde_json::Value, text: String) -> anyhow::Result<()> {
        self.connection.show_either(json, text)
    }
}

impl Remote {
    pub fn run(self) -> anyhow::Result<()> {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(self.call())
    }

    async fn call(self) -> anyhow::Result<()> {
        match self {
            Self::Status(target) => target.show(&target.world().await?.status().await?),
            Self::Worlds(connection) => {
                let worlds = connection.client().await?.worlds().await?;
                connection.show_either(worlds.iter().map(status::json).collect(), status::world_table(&worlds))
            }
            Self::Batches(connection) => {
                let batches = connection.client().await?.batches().await?;
                connection.show_either(batches.iter().map(status::batch_json).collect(), status::batch_table(&batches))
            }
            Self::Health(connection) => {
                tickd_client::check_health(&connection.address, &connection.options).await?;
                connection.show_either(serde_json::json!({ "serving": true }), "serving".to_owned())
            }
            Self::Play { pause_at_tick: None, target } => target.show(&target.world().await?.play().await?),
            Self::Play { pause_at_tick: Some(tick), target } => {
                target.show(&target.world().await?.play_until(tick).await?)
            }
            Self::Pause(target) => target.show(&target.world().await?.pause().await?),
            Self::Step { ticks, target } => {
                let world = target.world().await?;
                for _ in 1..ticks {
                    world.single_step().await?;
                }
                target.show(&world.single_step().await?)
            }
            Self::Rtf { factor, target } => {
                let reply = target.world().await?.set_real_time_factor(factor).await?;
                warn(&reply.warnings)?;
                target.show(&reply.status.unwrap_or_default())
            }
            Self::Reset(target) => {
                let reply = target.world().await?.apply(vec![tickd_proto::v1::Reset {}.into()]).await?;
                target.show(&reply.status.unwrap_or_default())
            }
            Self::Load { scene, files, policy, target } => {
                let source = files.source(&scene)?;
                let options = WorldOptions::default().policy(policy.policy()).controllers(policy.controllers);
                let client = files.searching(target.client().await?);
                let loaded = client.load(&target.world, source, options).await?;
                warn(&loaded.warnings)?;
                target.show(&loaded.status)
            }
            Self::Spawn(spawn) => spawn.call().await,
            Self::Remove(remove) => remove.call().await,
            Self::Evict { controller, target } => target.show(&target.world().await?.evict(&controller).await?),
            Self::TimeTravel(verb) => verb.call().await,
            Self::Record(verb) => verb.call().await,
            Self::Delete { name, batch, checkpoint, connection } => {
                let client = connection.client().await?;
                match (batch, checkpoint) {
                    (true, _) => client.delete_batch(&name).await?,
                    (_, true) => client.delete_checkpoint(&name).await?,
                    _ => client.world(&name).delete().await?,
                }
                connection.show_deleted(&name)
            }
        }
    }
}
