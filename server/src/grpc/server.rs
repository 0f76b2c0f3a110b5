//! Puts the services behind the gate, and serves them until it is told to stop.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tickd_proto::limits::REQUEST_BYTES;
use tickd_proto::v1::simulation_service_server::SimulationServiceServer;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tonic::transport::{self, Identity, ServerTlsConfig, server::TcpIncoming};

use super::connection::accept;
use super::gate::{Gate, Gated};
use super::methods::Methods;
use super::service::Service;
use super::socket::Socket;
use crate::access::Tokens;
use crate::limits::{MAX_HEALTH_REQUEST_BYTES, SHUTDOWN_GRACE, STRANGER_PATIENCE};
use crate::metrics::{self, CallMetrics, Holdings};
use crate::recording::Recordings;
use crate::tally::Tally;
use crate::worlds::Worlds;

/// TCP probes find a client whose machine has gone. HTTP/2 pings would also cut off one stopped in a debugger.
const TCP_KEEPALIVE: Duration = Duration::from_secs(30);
/// Linux would go on probing for eleven minutes, and keep the client's leases for that long.
const TCP_PROBE_INTERVAL: Duration = Duration::from_secs(10);
const TCP_PROBES: u32 = 3;

pub struct Server {
    socket: Socket,
    transport: transport::Server,
    tokens: Tokens,
    metrics: Option<TcpListener>,
}

impl Server {
    pub fn new(
        socket: Socket,
        tls: Option<Identity>,
        tokens: Tokens,
        metrics: Option<TcpListener>,
    ) -> anyhow::Result<Self> {
        let mut transport = transport::Server::builder();
        if let Some(identity) = tls {
            let tls = ServerTlsConfig::new().identity(identity).timeout(STRANGER_PATIENCE);
            transport =
                transport.tls_config(tls).context("--tls-cert and --tls-key are not a PEM certificate and its key")?;
        }
        Ok(Self { socket, transport, tokens, metrics })
    }

    /// Serves until `stop` resolves, then ends every world and stream.
    pub async fn serve(
        self,
        worlds: Arc<Worlds>,
        recordings: Arc<Recordings>,
        stop: impl Future<Output = ()>,
    ) -> anyhow::Result<()> {
        let Self { socket, transport, tokens, metrics } = self;
        let (service, connections) = (Service::new(worlds.clone(), recordings), <[Tally; 2]>::default());
        let metrics = metrics.map(|listener| {
            let (calls, Service { worlds, checkpoints, leases, uploading, .. }) =
                (CallMetrics::default(), service.clone());
            let holdings = Holdings { worlds, checkpoints, leases, uploading, connections: connections.clone() };
            tokio::spawn(metrics::serve(listener, &calls, holdings));
            calls
        });
        let patience = tokens.are_required().then_some(STRANGER_PATIENCE);
        let gate = Arc::new(Gate { tokens, methods: Methods::new()?, connections, metrics });

        let (health_reporter, health) = tonic_health::server::health_reporter();
        health_reporter.set_serving::<SimulationServiceServer<Service>>().await;
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(tickd_proto::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                // Lets grpcurl print error details as fields.
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let router = transport
            .layer(tower::layer::layer_fn(move |inner| Gated { gate: gate.clone(), inner }))
            .add_service(SimulationServiceServer::new(service).max_decoding_message_size(REQUEST_BYTES.size()))
            .add_service(health.max_decoding_message_size(MAX_HEALTH_REQUEST_BYTES))
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?);

        let (stop_accepting, stopped_accepting) = oneshot::channel::<()>();
        let stopped_accepting = async { drop(stopped_accepting.await) };
        let serving = async {
            match socket {
                Socket::Tcp(listener, _) => {
                    router.serve_with_incoming_shutdown(accept(tuned(listener), patience), stopped_accepting).await
                }
                #[cfg(unix)]
                Socket::Unix(socket) => {
                    router.serve_with_incoming_shutdown(accept(socket, patience), stopped_accepting).await
                }
            }
        };
        let shutdown = async {
            stop.await;
            health_reporter.set_not_serving::<SimulationServiceServer<Service>>().await;
            worlds.shut_down();
            drop(stop_accepting);
            tokio::time::sleep(SHUTDOWN_GRACE).await;
        };
        tokio::select! {
            served = serving => Ok(served?),
            () = shutdown => Ok(()),
        }
    }
}

fn tuned(listener: TcpListener) -> TcpIncoming {
    TcpIncoming::from(listener)
        .with_nodelay(Some(true))
        .with_keepalive(Some(TCP_KEEPALIVE))
        .with_keepalive_interval(Some(TCP_PROBE_INTERVAL))
        .with_keepalive_retries(Some(TCP_PROBES))
}
