//! One world's files. Its records are numbered from 1, and each log and checkpoint is named for the one that comes next.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use tickd_engine::Checkpoint;
use tickd_proto::Fault;

use super::assets::AssetFiles;
use super::files::{self, allow, cannot};
use super::record::{Record, Running};
use super::{DELETED_PREFIX, Root};

pub const LOG: &str = "log";
pub const CHECKPOINT: &str = "checkpoint";

/// The file that says whether the others hold all that clients were told of.
const SEAL: &str = "complete";
const STOPPED: &str = "stopped";

/// What a killed process wrote is still with the system, so long as the machine has not started again.
static THIS_BOOT: LazyLock<Option<String>> = LazyLock::new(|| {
    let id = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(format!("boot {}", id.trim()))
});

pub struct WorldFolder {
    pub(super) root: Arc<Root>,
    id: u64,
    name: String,
    path: PathBuf,
    pub(super) assets: Mutex<AssetFiles>,
    /// Files and folders with changes that may not be on the disk.
    unsynced: Mutex<BTreeSet<PathBuf>>,
    /// Held while the folder is made, so that nothing makes a deleted one again.
    is_deleted: Mutex<bool>,
}

impl WorldFolder {
    pub(super) fn new(root: Arc<Root>, id: u64, name: String) -> Self {
        let (path, (assets, unsynced, is_deleted)) = (root.worlds.join(format!("{id}-{name}")), Default::default());
        Self { root, id, name, path, assets, unsynced, is_deleted }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn file(&self, number: u64, kind: &str) -> PathBuf {
        self.path.join(file_name(number, kind))
    }

    /// Of the files of one kind, in rising order.
    pub(super) fn numbers(&self, kind: &str) -> Result<Vec<u64>, Fault> {
        let number = |name: &String| {
            let number = name.split_once('.')?.0.parse().ok()?;
            (file_name(number, kind) == *name && number < u64::MAX / 2).then_some(number)
        };
        Ok(files::list(&self.path)?.iter().filter_map(number).collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// Makes the folder too, if there is none.
    pub(super) fn create_log(&self, number: u64) -> Result<File, Fault> {
        let is_deleted = self.is_deleted.lock();
        if !*is_deleted && !self.path.exists() {
            files::make_folder(&self.path)?;
            self.note_changed(&self.root.worlds);
        }
        let path = self.file(number, LOG);
        File::create_new(&path).map_err(cannot("make", &path)).inspect(|_| self.note_new(&path))
    }

    /// Waits for the disk, and gives the file's size. Then only this checkpoint and the one before it are kept.
    pub(super) fn write_checkpoint(&self, number: u64, state: &Checkpoint, running: Running) -> Result<usize, Fault> {
        let (mut record, assets) = Record::of_checkpoint(state, running);
        (record.assets, _) = self.keep_assets(&assets, number)?;
        self.sync()?;
        let bytes = record.frame(number)?;
        files::replace(&self.file(number, CHECKPOINT), &bytes)?;
        if let Some(&previous) = self.numbers(CHECKPOINT)?.iter().rfind(|&&it| it < number) {
            self.remove_numbered(|_, it| it < previous)?;
            self.prune_assets(previous)?;
        }
        Ok(bytes.len())
    }

    /// Removes the logs and checkpoints that `is_unwanted` picks by kind and number.
    pub(super) fn remove_numbered(&self, is_unwanted: impl Fn(&str, u64) -> bool) -> Result<(), Fault> {
        for kind in [CHECKPOINT, LOG] {
            let mut unwanted = self.numbers(kind)?.into_iter().filter(|&number| is_unwanted(kind, number));
            unwanted.try_for_each(|number| self.remove(&self.file(number, kind)))?;
        }
        Ok(())
    }

    pub(super) fn remove(&self, path: &Path) -> Result<(), Fault> {
        self.unsynced.lock().remove(path);
        files::remove(path)
    }

    pub(super) fn note_changed(&self, path: &Path) {
        let mut unsynced = self.unsynced.lock();
        if !unsynced.contains(path) {
            unsynced.insert(path.to_owned());
        }
    }

    pub(super) fn note_new(&self, file: &Path) {
        self.unsynced.lock().extend([file.to_owned(), self.path.clone()]);
    }

    /// Waits until all that has been written is on the disk.
    pub(super) fn sync(&self) -> Result<(), Fault> {
        let paths = std::mem::take(&mut *self.unsynced.lock());
        // One that fails is no reason to leave the others.
        let outcomes: Vec<_> = paths.iter().map(|path| files::sync(path)).collect();
        outcomes.into_iter().collect()
    }

    /// Says that the files are complete for as long as the machine stays up.
    pub(super) fn seal_for_this_boot(&self) -> Result<(), Fault> {
        let Some(boot) = &*THIS_BOOT else { return self.unseal() };
        files::replace_unsynced(&self.path.join(SEAL), boot.as_bytes()).map(|()| self.note_changed(&self.path))
    }

    /// Says that they are complete, and on the disk.
    pub(super) fn seal_for_good(&self) -> Result<(), Fault> {
        self.sync().and_then(|()| files::replace(&self.path.join(SEAL), STOPPED.as_bytes()))
    }

    /// It needs no room on the disk.
    pub(super) fn unseal(&self) -> Result<(), Fault> {
        files::remove(&self.path.join(SEAL)).map(|()| self.note_changed(&self.path))
    }

    /// Whether its seal still holds. `None` if it has none.
    pub(super) fn is_sealed(&self) -> Result<Option<bool>, Fault> {
        let holds =
            |seal: &[u8]| seal == STOPPED.as_bytes() || THIS_BOOT.as_ref().is_some_and(|it| it.as_bytes() == seal);
        Ok(files::read(&self.path.join(SEAL))?.map(|seal| holds(&seal)))
    }

    /// Gives every file a second name among the damaged worlds, where nothing removes it. Says where.
    pub(super) fn keep_aside(&self) -> Result<PathBuf, Fault> {
        let (damaged, own_name) = (&self.root.damaged, format!("{}-{}", self.id, self.name));
        files::make_folder(damaged)?;
        let last = files::list(damaged)?.iter().filter_map(|it| it.split_once('.')?.0.parse::<u32>().ok()).max();
        let aside = damaged.join(format!("{}.{own_name}", last.map_or(0, u64::from) + 1));
        fs::create_dir(&aside).map_err(cannot("make", &aside))?;
        for name in files::list(&self.path)? {
            let (from, to) = (self.path.join(&name), aside.join(&name));
            fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop)).map_err(cannot("write", &to))?;
            files::sync(&to)?;
        }
        aside.ancestors().take(3).try_for_each(files::sync).map(|()| aside.clone())
    }

    /// One rename takes the world away. Its files go when the last thread has let go of them.
    pub(super) fn delete(&self) -> Result<(), Fault> {
        let mut is_deleted = self.is_deleted.lock();
        allow(ErrorKind::NotFound, fs::rename(&self.path, self.deleted_path()))
            .map_err(cannot("remove", &self.path))?;
        *is_deleted = true;
        Ok(())
    }

    pub(super) fn is_deleted(&self) -> bool {
        *self.is_deleted.lock()
    }

    fn deleted_path(&self) -> PathBuf {
        self.root.worlds.join(format!("{DELETED_PREFIX}{}", self.id))
    }
}

impl Drop for WorldFolder {
    fn drop(&mut self) {
        let path = self.deleted_path();
        if !self.is_deleted() {
            return;
        }
        self.withdraw_assets();
        if !path.exists() {
            return;
        }
        // The rename reaches the disk first, or a power cut could bring back half a world.
        let removed =
            files::sync(&self.root.worlds).and_then(|()| fs::remove_dir_all(&path).map_err(cannot("remove", &path)));
        if let Err(fault) = removed {
            tracing::warn!(world = self.name, "{fault}");
        }
    }
}

pub fn file_name(number: u64, kind: &str) -> String {
    format!("{number:012}.{kind}")
}
