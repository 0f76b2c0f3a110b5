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
//!
//! A control loop binds its actions and observations once, and then steps with flat arrays:
//!
//! ```no_run
//! # async fn example(world: tickd_client::World) -> Result<(), tickd_client::Error> {
//! use tickd_client::{BindOptions, select::joints};
//!
//! let (act, observe) = (vec![joints("slider").effort()], vec![joints("hinge").position()]);
//! let mut binding = world.bind(BindOptions::default().act(act).observe(observe)).await?;
//! for _ in 0..500 {
//!     let lean = binding.observation().values[0];
//!     binding.step(&[40.0 * lean]).await?;
//! }
//! binding.close().await
//! # }
//! ```
//!
//! A world can be copied, saved and taken back, bit for bit:
//!
//! ```no_run
//! # async fn example(world: tickd_client::World) -> Result<(), tickd_client::Error> {
//! let saved = world.checkpoint("").await?;
//! saved.save("before.tickd").await?;
//! world.step(100).await?;
//! let twin = world.at(saved.tick() + 50).fork("twin", Default::default()).await?.world;
//! world.restore(&saved).await?;
//! assert_eq!(world.step(50).await?.hash, twin.hash().await?);
//! saved.delete().await
//! # }
//! ```
//!
//! When its connection is cut, a call is sent again for up to 1.5 s and still acts only once. After that it is
//! [`Error::Unreachable`]. A watch or a subscription ends with that error at once.
//!
//! All that a client makes stays on the server until it is deleted, unless the client is [`Client::temporary`].
//!
//! Options start from `default()`, and have a method that sets each field. The messages of [`v1`] may gain fields and
//! variants in any release, so build them with `..Default::default()`, and match them with `..` and `_`.

/// A method for each field of a struct of options, which is `non_exhaustive` so that it can gain more.
macro_rules! setters {
    ($($field:ident: $type:ty),*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
        #[must_use]
        pub fn $field(self, $field: $type) -> Self {
            Self { $field: $field.into(), ..self }
        }
    )*};
}

/// Calls an RPC that is safe to repeat.
macro_rules! send {
    ($client:expr, $rpc:ident, $request:expr) => {
        $client.retrying($request, |mut stub, request| async move { stub.$rpc(request).await }).await
    };
}

/// Calls an RPC that is safe to repeat only to the server that knows its request id.
macro_rules! send_change {
    ($client:expr, $rpc:ident, $request:expr) => {
        $client.retrying_change($request, |mut stub, request| async move { stub.$rpc(request).await }).await
    };
}

/// Calls an RPC on a [`World`], with the further fields of its request.
macro_rules! call {
    ($self:ident.$rpc:ident($request:ident $(, $field:ident)*)) => {
        send!($self.client(), $rpc, v1::$request { world: $self.name().to_owned(), $($field),* })
    };
}

/// The same, for a request with an id.
macro_rules! call_change {
    ($self:ident.$rpc:ident($request:ident $(, $field:ident)*)) => {
        send_change!($self.client(), $rpc, v1::$request { world: $self.name().to_owned(), $($field),* })
    };
}

mod batch;
mod binding;
mod checkpoint;
mod client;
mod commands;
mod connect;
mod download;
mod error;
mod events;
mod files;
mod history;
mod joined;
mod lease;
mod limits;
mod queries;
mod recording;
mod retry;
mod rollout;
pub mod select;
mod state;
mod stepping;
pub mod until;
mod values;
mod watch;
mod world;

pub use batch::{Batch, BatchObservations, BatchOptions, BatchStep};
pub use binding::{BindOptions, Binding, BindingStep};
pub use checkpoint::Checkpoint;
pub use client::{Client, Loaded, WorldListWatcher, WorldOptions};
pub use connect::{ConnectOptions, check_health};
pub use error::Error;
pub use events::Events;
pub use files::scene_source;
pub use history::WorldAt;
pub use rollout::{Rollout, RolloutResult};
pub use state::State;
pub use stepping::{Outcome, StepOptions};
pub use tickd_proto::packed::{BodyRow, JointRow};
pub use tickd_proto::{DEFAULT_ADDRESS, DEFAULT_WORLD, Fault, FaultKind, Location, MeshData, column, v1};
pub use values::{Observation, Sample, Subscription};
pub use watch::{View, WatchOptions, Watcher};
pub use world::World;

/// What tickd's own programs share with the client. It is not public: any release may change it.
#[doc(hidden)]
pub mod internal {
    pub use crate::connect::read_token;
    pub use crate::files::{Environment, FileFinder};
}
