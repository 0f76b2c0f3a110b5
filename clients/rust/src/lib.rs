//! The Rust client for tickd. It needs a tokio runtime.
//!
//! ```no_run
//! # async fn example() -> Result<(), tickd_client::Error> {
//! let client = tickd_client::Client::connect("127.0.0.1:50051").await?;
//! let world = client.world("default");
//! world.pause().await?;
//! let state = world.step(10).await?;
//! println!("tick {}: {:?}", state.tick, state.body("ball").map(|ball| ball.position));
//! # Ok(())
//! # }
//! ```

/// Calls an RPC on a [`World`], with any further fields of its request.
macro_rules! call {
    ($self:ident.$rpc:ident($request:ident $(, $field:ident)*)) => {{
        let request = v1::$request { world: $self.name().to_owned(), $($field,)* ..Default::default() };
        $self.client().reply($self.client().stub().$rpc(request).await)
    }};
}

mod client;
mod commands;
mod error;
mod events;
mod files;
mod limits;
mod queries;
mod state;
mod watch;
mod world;

pub use client::{Client, Loaded, WorldOptions};
pub use error::Error;
pub use events::Events;
pub use files::{Environment, FileFinder, scene_source};
pub use state::State;
pub use tickd_proto::packed::{BodyRow, JointRow};
pub use tickd_proto::{DEFAULT_ADDRESS, DEFAULT_WORLD, Fault, FaultKind, MeshData, column, v1};
pub use watch::{View, WatchOptions, Watcher};
pub use world::World;
