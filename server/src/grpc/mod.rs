//! The network side: turns requests into calls on worlds, and snapshots into replies.

mod bind;
mod changes;
mod frames;
mod recordings;
mod requests;
mod service;
mod state;
mod time_travel;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use tickd_proto::v1::simulation_service_server::SimulationServiceServer;
use tickd_proto::{Fault, FaultKind};
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tonic::transport::{Server, server::TcpIncoming};

use self::service::Service;
pub use self::state::build_state;
use crate::limits::{MAX_REQUEST_BYTES, SHUTDOWN_GRACE};
use crate::recording::Recordings;
use crate::worlds::Worlds;

/// TCP probes find a client whose machine has gone. HTTP/2 pings would also cut off one stopped in a debugger.
const TCP_KEEPALIVE: Duration = Duration::from_secs(30);

/// Encoding this many bodies takes long enough to hold up other clients' calls.
const BODIES_WORTH_A_THREAD: usize = 2000;

/// Serves until `stop` resolves, then ends every world and stream.
pub async fn serve(
    listener: TcpListener,
    worlds: Arc<Worlds>,
    recordings: Arc<Recordings>,
    stop: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let (health_reporter, health) = tonic_health::server::health_reporter();
    health_reporter.set_serving::<SimulationServiceServer<Service>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(tickd_proto::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            // Lets grpcurl print error details as fields.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let simulation = SimulationServiceServer::new(Service::new(worlds.clone(), recordings));
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true)).with_keepalive(Some(TCP_KEEPALIVE));

    let (stop_accepting, stopped_accepting) = oneshot::channel::<()>();
    let serving = Server::builder()
        .add_service(simulation.max_decoding_message_size(MAX_REQUEST_BYTES))
        .add_service(health)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?)
        .serve_with_incoming_shutdown(incoming, async { drop(stopped_accepting.await) });
    let shutdown = async {
        stop.await;
        worlds.shut_down();
        drop(stop_accepting);
        tokio::time::sleep(SHUTDOWN_GRACE).await;
    };
    tokio::select! {
        served = serving => Ok(served?),
        () = shutdown => Ok(()),
    }
}

/// Keeps slow work off the threads that serve the network.
async fn offload<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Fault> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Fault::new(FaultKind::Internal, error.to_string()))
}

/// Encodes in place if the world is small, where a hand-over would cost more than the work.
async fn encode<T: Send + 'static>(bodies: usize, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Fault> {
    if bodies < BODIES_WORTH_A_THREAD { Ok(work()) } else { offload(work).await }
}
