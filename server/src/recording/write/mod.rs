//! Writes a recording. The world's thread hands over immutable states, and a thread of the recording's own does the rest.

mod destination;
mod foxglove;
mod mcap_file;
mod queue;
mod recorder;
mod scribe;
mod shapes;

pub use self::destination::{Destination, Quota};
pub use self::recorder::{Recorder, Recording};
