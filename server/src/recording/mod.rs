//! Recordings: MCAP files of all that happens to a world. `docs/recordings.md` gives the format.

mod format;
mod library;
mod read;
mod write;

pub use self::library::Recordings;
pub use self::read::{Cursor, Difference, Epoch, Export, Player, Tape, Verdict, verify};
pub use self::write::{Destination, Recorder, Recording};
