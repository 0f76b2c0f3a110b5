//! Robots made on Windows or macOS name their files in any letter case.

use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::limits::MAX_SPELLINGS;

/// The regular file at an absolute path: spelt exactly so, or else in any letter case.
pub(super) fn file_at(path: &Path) -> Option<PathBuf> {
    if path.is_file() {
        return Some(path.to_owned());
    }
    let mut spellings = vec![PathBuf::new()];
    for component in path.components() {
        spellings = match component {
            Component::Normal(name) => {
                spellings.iter().flat_map(|folder| entries_like(folder, name)).take(MAX_SPELLINGS).collect()
            }
            root => spellings.iter().map(|start| start.join(root)).collect(),
        };
    }
    spellings.into_iter().find(|spelling| spelling.is_file())
}

/// The exact name comes first, even in a folder that cannot be listed. The rest are sorted, for the same hit each time.
fn entries_like(folder: &Path, name: &OsStr) -> impl Iterator<Item = PathBuf> + use<> {
    let folded = |name: &OsStr| name.to_string_lossy().to_lowercase();
    let wanted = folded(name);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut others: Vec<_> =
        entries.filter(|entry| entry != name && folded(entry) == wanted).map(|entry| folder.join(entry)).collect();
    others.sort();
    Some(folder.join(name)).filter(|exact| exact.exists()).into_iter().chain(others)
}
