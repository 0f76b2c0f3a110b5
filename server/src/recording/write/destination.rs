//! Where a recording goes, and the room that it may take.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tickd_proto::limits::RECORDING_BYTES;
use tickd_proto::{Fault, FaultKind};

use crate::limits::MAX_PARTIAL_RECORDINGS;

pub struct Destination {
    pub(super) file: File,
    pub(super) path: PathBuf,
    /// An earlier file, whose place this one takes only once it is whole.
    pub(super) replaces: Option<PathBuf>,
    pub(super) quota: Option<Arc<Quota>>,
}

/// The bytes that some recordings may take between them.
#[derive(Default)]
pub struct Quota {
    used: AtomicU64,
}

impl Destination {
    /// A file that the user named. It may exist, and may be a pipe.
    pub fn named(path: &Path) -> Result<Self, Fault> {
        let at = |path: PathBuf, replaces, file| Self { file, path, replaces, quota: None };
        let opened = if path.is_file() {
            // Through any link, so that the link stays one.
            fs::canonicalize(path)
                .and_then(|earlier| beside(&earlier).map(|(path, file)| at(path, Some(earlier), file)))
        } else {
            File::create(path).map(|file| at(path.to_owned(), None, file))
        };
        opened.map_err(|error| cannot_write(path, &error))
    }

    /// A new file.
    pub fn within(quota: Arc<Quota>, path: PathBuf) -> Result<Self, Fault> {
        quota.check()?;
        let file = File::create_new(&path).map_err(|error| cannot_write(&path, &error))?;
        Ok(Self { file, path, replaces: None, quota: Some(quota) })
    }
}

/// What an interrupted recording left there is kept too.
fn beside(earlier: &Path) -> io::Result<(PathBuf, File)> {
    let mut number = 1;
    loop {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        let path = earlier.with_extension(format!("partial{suffix}.mcap"));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists && number < MAX_PARTIAL_RECORDINGS => {
                number += 1
            }
            created => return created.map(|file| (path, file)),
        }
    }
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Fault {
    use io::ErrorKind::{AlreadyExists, FileTooLarge, QuotaExceeded, StorageFull};
    let kind = match error.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => FaultKind::ResourceExhausted,
        AlreadyExists => FaultKind::AlreadyExists,
        _ => FaultKind::FailedPrecondition,
    };
    Fault::new(kind, format!("cannot write {}: {error}", path.display()))
}

impl Quota {
    pub fn take(&self, bytes: u64) {
        self.used.fetch_add(bytes, Ordering::Relaxed);
    }

    pub fn give_back(&self, bytes: u64) {
        self.used.fetch_sub(bytes, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<(), Fault> {
        let has_room = self.used.load(Ordering::Relaxed) < RECORDING_BYTES.get();
        if has_room { Ok(()) } else { Err(RECORDING_BYTES.exceeded_but("delete some")) }
    }
}
