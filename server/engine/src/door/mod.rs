//! The door: every scene and command is checked here, once, and leaves with its defaults filled in.
//!
//! What has passed the door passes it again unchanged, so a journal replays through the same path.

mod body;
mod commands;
mod draft;
mod scene;
mod timing;
mod values;

pub use commands::admit_commands;
pub use scene::admit_scene;
