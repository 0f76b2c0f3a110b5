//! Reads a recording: to sum it up, check it, play it or export it.

mod export;
mod player;
mod records;
mod tape;
mod verify;

pub use self::export::Export;
pub use self::player::Player;
pub use self::records::Cursor;
pub use self::tape::{Epoch, Tape};
pub use self::verify::{Difference, Verdict, verify};
