//! The life of a server process, for `serve` and `replay --serve`: its log, its port and its end.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use bytesize::ByteSize;
use clap::Args;
use clap::builder::BoolishValueParser;
use tickd_proto::DEFAULT_ADDRESS;
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use super::view::Viewer;
use crate::grpc;
use crate::recording::Recordings;
use crate::worlds::Worlds;

#[derive(Args)]
pub struct Listening {
    /// Where to listen. Port 0 picks a free one
    #[arg(long, env = "TICKD_LISTEN", value_name = "HOST:PORT", default_value = DEFAULT_ADDRESS)]
    listen: String,
    /// A folder that keeps the recordings that clients start [default: a temporary one, deleted at the end]
    #[arg(long, env = "TICKD_RECORD_DIR", value_name = "DIR")]
    record_dir: Option<PathBuf>,
    /// The disk space that those recordings may take between them
    #[arg(long, env = "TICKD_RECORD_LIMIT", value_name = "SIZE", default_value = "8GiB")]
    record_limit: ByteSize,
    /// Open the viewer too. Closing its window stops the server
    #[arg(long, env = "TICKD_VIEW", value_parser = BoolishValueParser::new())]
    view: bool,
    /// What to log to stderr: a level, or a tracing filter
    #[arg(long, env = "TICKD_LOG", value_name = "FILTER", default_value = "info")]
    log: String,
}

impl Listening {
    /// Serves what `first_worlds` gives, until it is told to stop.
    pub fn run(&self, first_worlds: impl AsyncFnOnce(&Recordings) -> anyhow::Result<Worlds>) -> anyhow::Result<()> {
        tracing_subscriber::fmt()
            .with_env_filter(EnvFilter::try_new(&self.log).with_context(|| format!("--log {:?}", self.log))?)
            .with_writer(io::stderr)
            .with_ansi(io::stderr().is_terminal())
            .with_target(false)
            .log_internal_errors(false)
            .init();
        let recordings = Arc::new(Recordings::open(self.record_dir.clone(), self.record_limit.as_u64())?);
        let runtime = tokio::runtime::Runtime::new()?;
        let served = runtime.block_on(self.serve(first_worlds, recordings.clone()));
        let recorded = runtime.block_on(recordings.shut_down());
        // Nothing that is still being parsed or encoded has anyone left to hear of it.
        runtime.shutdown_background();
        served.and(recorded.context("the recording ended early"))
    }

    async fn serve(
        &self,
        first_worlds: impl AsyncFnOnce(&Recordings) -> anyhow::Result<Worlds>,
        recordings: Arc<Recordings>,
    ) -> anyhow::Result<()> {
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
        let worlds = Arc::new(first_worlds(&recordings).await?);

        let signal = stop_signal().context("cannot handle signals")?;
        let viewer = self.view.then(|| Viewer::start(address)).transpose()?;
        let stop = async move {
            let Some(mut viewer) = viewer else { return signal.await };
            tokio::select! {
                () = signal => {}
                () = viewer.closed() => {}
            }
        };
        if let Err(error) = super::print(format_args!("listening on {address}")) {
            tracing::warn!("listening on {address}, but cannot say so on stdout: {error}");
        }
        let served = grpc::serve(listener, worlds.clone(), recordings, stop).await;
        worlds.close().await;
        served
    }
}

/// Catches the signals from now on, not from when the future is first polled.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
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
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        tracing::info!("stopping on Ctrl-C");
    })
}
