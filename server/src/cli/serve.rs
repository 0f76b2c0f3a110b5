use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use clap::Args;
use tickd_proto::{DEFAULT_ADDRESS, DEFAULT_WORLD};
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use super::file_flags::FileFlags;
use super::policy::PolicyFlags;
use crate::grpc;
use crate::worlds::Worlds;

#[derive(Args)]
pub struct Serve {
    /// A tickd or Fx2D scene, a URDF or MJCF file, or the name of a built-in scene
    #[arg(env = "TICKD_SCENE", default_value = "demo")]
    scene: PathBuf,
    #[command(flatten)]
    files: FileFlags,
    /// Where to listen. Port 0 picks a free one
    #[arg(long, env = "TICKD_LISTEN", value_name = "HOST:PORT", default_value = DEFAULT_ADDRESS)]
    listen: String,
    #[command(flatten)]
    policy: PolicyFlags,
    /// What to log to stderr: a level, or a tracing filter
    #[arg(long, env = "TICKD_LOG", value_name = "FILTER", default_value = "info")]
    log: String,
}

impl Serve {
    pub fn run(self) -> anyhow::Result<()> {
        tracing_subscriber::fmt()
            .with_env_filter(EnvFilter::try_new(&self.log).with_context(|| format!("--log {:?}", self.log))?)
            .with_writer(io::stderr)
            .with_ansi(io::stderr().is_terminal())
            .with_target(false)
            .log_internal_errors(false)
            .init();
        let runtime = tokio::runtime::Runtime::new()?;
        let served = runtime.block_on(self.serve());
        // Nothing that is still being parsed or encoded has anyone left to hear of it.
        runtime.shutdown_background();
        served
    }

    async fn serve(self) -> anyhow::Result<()> {
        let listener = TcpListener::bind(&self.listen).await.map_err(|error| match error.kind() {
            io::ErrorKind::AddrInUse => {
                anyhow!(
                    "{} is already in use; stop what listens there, or pick another port with --listen",
                    self.listen
                )
            }
            _ => anyhow!("cannot listen on {}: {error}", self.listen),
        })?;
        let address = listener.local_addr()?;
        if !address.ip().is_loopback() {
            tracing::warn!("anyone who can reach {address} can control this server");
        }
        let worlds = Arc::new(Worlds::default());
        let scene = self.files.read(&self.scene)?.with_controllers(self.policy.controllers.clone());
        worlds.create(DEFAULT_WORLD, scene, self.policy.policy()).await?;

        let stop = stop_signal().context("cannot handle signals")?;
        if let Err(error) = super::print(format_args!("listening on {address}")) {
            tracing::warn!("listening on {address}, but cannot say so on stdout: {error}");
        }
        grpc::serve(listener, worlds, stop).await
    }
}

/// Catches the signals from now on, not from when the future is first polled.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => tracing::info!("stopping on SIGINT"),
            _ = terminate.recv() => tracing::info!("stopping on SIGTERM"),
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        tracing::info!("stopping on Ctrl-C");
    })
}
