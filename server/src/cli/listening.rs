//! The life of a server process, for `serve` and `replay --serve`: its log, its ports and its end.

use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;

use anyhow::Context;
use clap::builder::BoolishValueParser;
use clap::{Args, value_parser};
use tickd_engine::limits::MAX_THREADS;
use tickd_proto::DEFAULT_ADDRESS;

use super::access::{Access, AccessFlags};
use super::logging::LogFlags;
use super::signals::stop_signal;
use super::view::Viewer;
use crate::grpc::{self, Server, Socket};
use crate::recording::Recordings;
use crate::runner::{CORES, GIVEN_CORES};
use crate::worlds::Worlds;

#[derive(Args)]
pub struct Listening {
    /// Where to listen: HOST:PORT, where port 0 picks a free one, or unix:PATH
    #[arg(long, env = "TICKD_LISTEN", value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    listen: String,
    /// Serve Prometheus metrics here, to anyone who can reach it
    #[arg(long, env = "TICKD_METRICS", value_name = "HOST:PORT")]
    metrics: Option<String>,
    /// A folder that keeps the recordings that clients start [default: a temporary one, deleted at the end]
    #[arg(long, env = "TICKD_RECORD_DIR", value_name = "DIR")]
    record_dir: Option<PathBuf>,
    /// The cores to use [default: all that the process may, within a container's quota]
    #[arg(long, env = "TICKD_CORES", value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS as i64))]
    cores: Option<u16>,
    /// Open the viewer too. Closing its window stops the server
    #[arg(long, env = "TICKD_VIEW", value_parser = BoolishValueParser::new())]
    view: bool,
    #[command(flatten)]
    log: LogFlags,
    #[command(flatten)]
    access: AccessFlags,
}

impl Listening {
    /// Serves what `first_worlds` gives, until it is told to stop.
    pub fn run(&self, first_worlds: impl AsyncFnOnce(&Recordings) -> anyhow::Result<Worlds>) -> anyhow::Result<()> {
        self.log.start()?;
        let access = self.access.read()?;
        allow_every_descriptor();
        GIVEN_CORES.get_or_init(|| self.cores.map(usize::from));
        let recordings = Arc::new(Recordings::open(self.record_dir.clone())?);
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(*CORES).enable_all().build()?;
        let served = runtime.block_on(self.serve(access, first_worlds, recordings.clone()));
        let recorded = runtime.block_on(recordings.shut_down());
        // Nothing that is still being parsed or encoded has anyone left to hear of it.
        runtime.shutdown_background();
        served.and(recorded.context("the recording ended early"))
    }

    async fn serve(
        &self,
        access: Access,
        first_worlds: impl AsyncFnOnce(&Recordings) -> anyhow::Result<Worlds>,
        recordings: Arc<Recordings>,
    ) -> anyhow::Result<()> {
        // From here, since a container's first process ignores a signal that it has no handler for.
        let mut signal = pin!(stop_signal().context("cannot handle signals")?);
        let socket = Socket::bind(&self.listen).await?;
        access.check(&socket)?;
        let metrics = match &self.metrics {
            Some(address) => Some(grpc::bind_tcp(address, "--metrics").await?),
            None => None,
        };
        let scheme = if access.tls.is_some() { "tls://" } else { "" };
        let (address, local_address) = (format!("{scheme}{socket}"), format!("{scheme}{}", socket.local_address()));
        let metrics_address = metrics.as_ref().map(|it| it.local_addr()).transpose()?;
        let server = Server::new(socket, access.tls.clone(), access.tokens(), metrics)?;
        let worlds = tokio::select! {
            worlds = first_worlds(&recordings) => Arc::new(worlds?),
            () = &mut signal => return Ok(()),
        };

        let viewer = self.view.then(|| Viewer::start(&local_address, access.token.as_deref())).transpose()?;
        let stop = async move {
            let Some(mut viewer) = viewer else { return signal.await };
            tokio::select! {
                () = signal => {}
                () = viewer.closed() => {}
            }
        };
        let mut greeting = vec![format!("listening on {address}")];
        greeting.extend(access.token.filter(|_| access.is_token_generated).map(|token| format!("token: {token}")));
        greeting.extend(metrics_address.map(|address| format!("metrics on http://{address}/metrics")));
        if let Err(error) = super::print(greeting.join("\n")) {
            tracing::warn!("listening on {address}, but cannot say so on stdout: {error}");
        }
        let served = server.serve(worlds.clone(), recordings, stop).await;
        worlds.close().await;
        served
    }
}

/// The usual soft limit of 1,024 is less than the connections and stored worlds that a server may hold.
fn allow_every_descriptor() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit, setrlimit};
        let mut limit = getrlimit(Resource::Nofile);
        limit.current = limit.maximum;
        // If the system refuses, the soft limit stands.
        let _ = setrlimit(Resource::Nofile, limit);
    }
}
