//! tickd's worlds and clocks. Internal to tickd.
//!
//! This crate alone names rapier. It reads no clock, file or socket: time is an argument, and input is a message.

mod door;
mod events;
mod journal;
mod kinematics;
mod layout;
pub mod limits;
mod mass;
mod math;
mod physics;
mod queries;
mod schedule;
mod selection;
mod snapshot;
mod solids;
pub mod time;
mod until;
mod worker;
mod world;

pub use events::News;
pub use queries::Query;
pub use selection::{Access, Selection};
pub use snapshot::{Contents, Snapshot, StateName};
pub use until::Until;
pub use worker::Worker;
pub use world::{Applied, World};

/// Names the physics. Builds with the same fingerprint give the same bits; raise the last number when they change.
pub const FINGERPRINT: &str = "rapier3d-0.36.1/f32/1";
