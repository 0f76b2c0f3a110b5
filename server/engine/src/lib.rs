//! tickd's worlds and clocks. Internal to tickd: any release may change it.
//!
//! This crate alone names rapier. It reads no clock, file or socket: time is an argument, and input is a message.

mod caught;
mod checkpoint;
mod door;
mod events;
mod history;
mod interned;
mod journal;
mod kinematics;
mod layout;
pub mod limits;
mod markers;
mod mass;
mod math;
mod overlaps;
mod physics;
mod queries;
mod run;
mod schedule;
mod selection;
mod snapshot;
mod solids;
mod stored;
pub mod time;
pub mod tuning;
mod until;
mod worker;
mod world;

pub use checkpoint::{Assets, Checkpoint, Opener};
pub use door::values::choice;
pub use events::News;
pub use history::{History, Route};
pub use journal::{commands_in, is_reset, ticks_in};
pub use markers::MarkerSet;
pub use queries::Query;
pub use run::Applied;
pub use selection::{Access, Selection};
pub use snapshot::{Contents, Snapshot, StateName, motion_bytes};
pub use until::Until;
pub use worker::Worker;
pub use world::World;

/// Names the physics. Builds with the same fingerprint give the same bits, and read each other's exact checkpoints. Raise
/// the last number when either would change.
pub const FINGERPRINT: &str = "rapier3d-0.36.1/f32/5";
