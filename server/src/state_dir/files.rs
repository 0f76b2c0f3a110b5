//! File operations whose faults name the file.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tickd_proto::{Fault, FaultKind};

/// The extension of a file that has yet to be given its name.
pub const PARTIAL: &str = "partial";

pub fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Fault {
    move |error| Fault::new(FaultKind::FailedPrecondition, format!("cannot {verb} {}: {error}", path.display()))
}

/// The fault of a file that can be read, but does not hold what it should.
pub fn damage(problem: String) -> Fault {
    Fault::new(FaultKind::DataLoss, problem)
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>, Fault> {
    allow(ErrorKind::NotFound, fs::read(path)).map_err(cannot("read", path))
}

pub fn remove(path: &Path) -> Result<(), Fault> {
    allow(ErrorKind::NotFound, fs::remove_file(path)).map(drop).map_err(cannot("remove", path))
}

pub fn make_folder(path: &Path) -> Result<(), Fault> {
    allow(ErrorKind::AlreadyExists, fs::create_dir(path)).map(drop).map_err(cannot("make", path))
}

/// The names in a folder.
pub fn list(folder: &Path) -> Result<Vec<String>, Fault> {
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    fs::read_dir(folder).and_then(|entries| entries.map(name).collect()).map_err(cannot("list", folder))
}

/// Leaves the old file or the new one, even after a power cut.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), Fault> {
    write_and_rename(path, |file| file.write_all(bytes).and_then(|()| file.sync_all()))?;
    path.parent().map_or(Ok(()), sync)
}

/// Leaves the old file or the new one after a kill, and does not wait for the disk.
pub fn replace_unsynced(path: &Path, bytes: &[u8]) -> Result<(), Fault> {
    write_and_rename(path, |file| file.write_all(bytes))
}

fn write_and_rename(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Fault> {
    let partial = path.with_extension(PARTIAL);
    let written = File::create(&partial).and_then(|mut file| write(&mut file));
    let renamed = written.and_then(|()| fs::rename(&partial, path));
    // If this fails too, the next start removes it.
    renamed.inspect_err(|_| drop(fs::remove_file(&partial))).map_err(cannot("write", path))
}

/// Waits until a file's bytes, or the names in a folder, are on the disk.
pub fn sync(path: &Path) -> Result<(), Fault> {
    // Windows syncs no folder, and only a file that is open for writing.
    if cfg!(windows) && path.is_dir() {
        return Ok(());
    }
    let file = File::options().read(true).write(cfg!(windows)).open(path);
    file.and_then(|file| file.sync_all()).map_err(cannot("sync", path))
}

pub fn allow<T>(kind: ErrorKind, outcome: io::Result<T>) -> io::Result<Option<T>> {
    outcome.map(Some).or_else(|error| if error.kind() == kind { Ok(None) } else { Err(error) })
}
