//! How a reader gets the files that its own file names.

use std::sync::Arc;

use tickd_proto::{Fault, Location};

use crate::text;

#[derive(Clone, Debug)]
pub struct File {
    /// As the client spells it. It is the referrer of whatever this file names.
    pub path: String,
    pub bytes: Arc<[u8]>,
}

/// A file that could not be had.
#[derive(Clone, Debug, Default)]
pub struct Missing {
    /// The paths that were tried, or why it was not sent.
    pub tried: Vec<String>,
}

pub trait Files {
    /// The file that the one at `referrer` calls `name`.
    ///
    /// A server learns what to ask a client for by noting these calls, with a round trip for each reading. So a reader
    /// asks for every file that it can before it fails for lack of one.
    fn open(&self, referrer: &str, name: &str) -> Result<File, Missing>;

    /// Whether this reading only finds out which files are needed, so that decoding meshes would be wasted.
    fn is_listing(&self) -> bool {
        false
    }
}

/// For a scene that names no other file.
pub struct NoFiles;

impl Files for NoFiles {
    fn open(&self, _: &str, _: &str) -> Result<File, Missing> {
        Err(Missing::default())
    }
}

impl File {
    pub(crate) fn text(&self) -> Result<String, Fault> {
        text::decode(&self.bytes, &self.path)
    }

    pub(crate) fn location(&self, line: u64, column: u64) -> Location {
        Location { file: self.path.clone(), line, column }
    }
}
