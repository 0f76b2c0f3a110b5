//! What the end-to-end tests share: real processes, and waiting on conditions.

mod folder;
mod process;
pub mod robots;
pub mod scenes;
mod server;
mod wait;

pub use folder::Folder;
pub use process::{Process, binary};
pub use server::Server;
pub use wait::{PATIENCE, eventually};
