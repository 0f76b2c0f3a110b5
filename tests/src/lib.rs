//! What the end-to-end tests share: real processes, and waiting on conditions.

pub mod cartpole;
pub mod checkpoint_file;
mod folder;
mod process;
mod proxy;
pub mod robots;
pub mod scenes;
mod server;
mod wait;

pub use folder::Folder;
pub use process::{Process, binary};
pub use proxy::Proxy;
pub use server::Server;
pub use wait::{PATIENCE, eventually, status_when};
