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

mod client;
mod error;
mod scene_file;
mod state;
mod watch;
mod world;

pub use client::{Client, Loaded, WorldOptions};
pub use error::Error;
pub use scene_file::scene_source;
pub use state::State;
pub use tickd_proto::packed::BodyRow;
pub use tickd_proto::{DEFAULT_ADDRESS, DEFAULT_WORLD, Fault, FaultKind, v1};
pub use watch::{View, WatchOptions, Watcher};
pub use world::World;
