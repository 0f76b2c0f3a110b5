use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

/// Files that are deleted when the test ends.
#[derive(Debug)]
pub struct Folder(TempDir);

impl Folder {
    pub fn empty() -> Self {
        Self(TempDir::new().expect("a temporary folder"))
    }

    /// Writes a file, with any folders above it, and gives its whole path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a folder above")).expect("the folder can be made");
        fs::write(&path, content).expect("the file can be written");
        path
    }

    /// Of what is directly in it, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).expect("the folder can be listed");
        let mut names: Vec<_> = entries.map(|it| it.expect("an entry").file_name().display().to_string()).collect();
        names.sort();
        names
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}
