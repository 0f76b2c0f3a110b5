//! What the end-to-end tests share: real processes, and waiting on conditions.

mod process;
pub mod scenes;
mod server;
mod wait;

pub use process::{Process, binary};
pub use server::Server;
pub use wait::{PATIENCE, eventually};
