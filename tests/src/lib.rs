//! What the end-to-end tests share: real processes, and waiting on conditions.

pub mod cartpole;
pub mod checkpoint_file;
mod credentials;
mod folder;
mod metrics;
mod process;
mod proxy;
pub mod robots;
pub mod scenes;
mod server;
mod wait;

pub use credentials::{Credentials, with_token};
pub use folder::Folder;
pub use metrics::Metrics;
pub use process::{Process, binary};
pub use proxy::Proxy;
pub use server::Server;
pub use wait::{PATIENCE, eventually, status_when};
