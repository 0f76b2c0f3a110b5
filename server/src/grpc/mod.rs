//! The network side: turns requests into calls on worlds, and snapshots into replies.

mod bind;
mod changes;
mod connection;
mod frames;
mod gate;
mod handlers;
mod leases;
mod methods;
mod reads;
mod recordings;
mod requests;
mod server;
mod service;
mod socket;
mod state;
mod time_travel;
#[cfg(unix)]
mod unix_socket;
mod uploading;
mod watch;

use tickd_proto::{Fault, FaultKind};

pub use self::server::Server;
pub use self::socket::{Socket, bind_tcp};

/// Encoding this many bodies takes long enough to hold up other clients' calls.
const BODIES_WORTH_A_THREAD: usize = 2000;

/// Keeps slow work off the threads that serve the network.
async fn offload<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Fault> {
    tokio::task::spawn_blocking(work).await.map_err(|error| Fault::new(FaultKind::Internal, error.to_string()))
}

/// Encodes in place if the world is small, where a hand-over would cost more than the work.
async fn encode<T: Send + 'static>(bodies: usize, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Fault> {
    if bodies < BODIES_WORTH_A_THREAD { Ok(work()) } else { offload(work).await }
}
