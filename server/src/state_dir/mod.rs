//! The state folder, in which worlds outlive the process. `docs/state-folder.md` gives its format and guarantees.

mod assets;
mod files;
mod keeper;
mod reading;
mod record;
mod recovery;
mod scribe;
mod world_folder;

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use tickd_proto::{Fault, FaultKind};
use tokio::sync::watch;

use self::assets::Holders;
use self::files::cannot;
pub use self::keeper::Keeper;
pub use self::record::Running;
pub use self::recovery::Recovered;
pub use self::world_folder::WorldFolder;
use crate::limits::LAST_CHECKPOINT_GRACE;
use crate::names;

const FORMAT_VERSION: u32 = 1;
const FORMAT_PREFIX: &str = "tickd state folder, format version ";
const DELETED_PREFIX: &str = "deleted-";

pub struct StateDir {
    root: Arc<Root>,
    /// By the world's name.
    folders: Mutex<BTreeMap<String, Arc<WorldFolder>>>,
    next_id: AtomicU64,
}

/// What all of the worlds share.
struct Root {
    worlds: PathBuf,
    damaged: PathBuf,
    holders: Holders,
    /// Each keeper is a receiver, until it has written its last.
    keepers: watch::Sender<()>,
    /// The system lets go of it when the process ends, however it ends.
    _lock: File,
}

/// A folder for a world that is being made. Dropping it deletes the folder, unless it has been confirmed.
pub struct Claim<'a> {
    state_dir: &'a StateDir,
    pub folder: Arc<WorldFolder>,
    is_confirmed: bool,
}

impl StateDir {
    /// Makes the folder if there is none, and locks it.
    pub fn open(path: &Path) -> Result<Self, Fault> {
        fs::create_dir_all(path).map_err(cannot("make the state folder", path))?;
        let (format, worlds, damaged) = (path.join("format"), path.join("worlds"), path.join("damaged"));
        // Before the lock is made, so that a folder that is refused is left as it was.
        let is_new = !has_our_format(path, &format, &worlds)?;
        let lock = lock(path)?;
        if is_new {
            files::replace(&format, format!("{FORMAT_PREFIX}{FORMAT_VERSION}\n").as_bytes())?;
        }
        files::make_folder(&worlds)?;
        files::sync(path)?;

        let root =
            Arc::new(Root { worlds, damaged, holders: Holders::default(), keepers: Default::default(), _lock: lock });
        let (mut folders, mut last_id) = (BTreeMap::new(), 0);
        for entry in files::list(&root.worlds)? {
            let inner = root.worlds.join(&entry);
            if entry.strip_prefix(DELETED_PREFIX).is_some_and(|id| id.parse::<u64>().is_ok()) {
                fs::remove_dir_all(&inner).map_err(cannot("remove", &inner))?;
            } else if let Some((id, name)) = id_and_name(&entry).filter(|_| inner.is_dir()) {
                last_id = last_id.max(id);
                if folders.insert(name.clone(), Arc::new(WorldFolder::new(root.clone(), id, name.clone()))).is_some() {
                    let problem = format!("{} has two folders for the world {name:?}", root.worlds.display());
                    return Err(Fault::new(FaultKind::FailedPrecondition, problem).with_remedy("rename one"));
                }
            } else {
                tracing::warn!("{} is not a world's folder, and is left alone", inner.display());
            }
        }
        Ok(Self { root, folders: Mutex::new(folders), next_id: AtomicU64::new(last_id + 1) })
    }

    pub fn folders(&self) -> Vec<Arc<WorldFolder>> {
        self.folders.lock().values().cloned().collect()
    }

    /// No two worlds write under one name, even while they are being made. It touches no file.
    pub fn claim(&self, name: &str) -> Result<Claim<'_>, Fault> {
        let (name, mut folders) = (names::checked("world", name)?, self.folders.lock());
        if folders.contains_key(&name) {
            return Err(names::taken("world", &name));
        }
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let folder = Arc::new(WorldFolder::new(self.root.clone(), id, name.clone()));
        folders.insert(name, folder.clone());
        Ok(Claim { state_dir: self, folder, is_confirmed: false })
    }

    /// Once this has succeeded the world does not come back.
    pub fn delete(&self, name: &str) -> Result<(), Fault> {
        let mut folders = self.folders.lock();
        folders.get(name).map_or(Ok(()), |folder| folder.delete())?;
        folders.remove(name);
        Ok(())
    }

    /// Waits for the last checkpoints of worlds that have been told to end.
    pub async fn closed(&self) {
        if tokio::time::timeout(LAST_CHECKPOINT_GRACE, self.root.keepers.closed()).await.is_err() {
            tracing::warn!("gave up waiting for the last checkpoints; the next start will replay the logs");
        }
    }
}

impl Claim<'_> {
    pub fn confirm(mut self) {
        self.is_confirmed = true;
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        if !self.is_confirmed
            && let Err(fault) = self.state_dir.delete(self.folder.name())
        {
            tracing::error!(world = self.folder.name(), "{fault}");
        }
    }
}

/// False for a folder that tickd has yet to use.
fn has_our_format(path: &Path, format: &Path, worlds: &Path) -> Result<bool, Fault> {
    let refuse = |problem| Fault::new(FaultKind::FailedPrecondition, format!("{} {problem}", path.display()));
    let foreign = |why| refuse(format!("is not a tickd state folder: {why}")).with_remedy("give a new or empty folder");
    let Some(bytes) = files::read(format)? else {
        return if worlds.exists() { Err(foreign("it has `worlds` but no `format`")) } else { Ok(false) };
    };
    let text = String::from_utf8_lossy(&bytes);
    match text.lines().next().and_then(|line| line.strip_prefix(FORMAT_PREFIX)?.parse::<u32>().ok()) {
        Some(1..=FORMAT_VERSION) => Ok(true),
        Some(version @ 1..) => Err(refuse(format!(
            "has state folder format version {version}, and this tickd reads up to {FORMAT_VERSION}"
        ))
        .with_remedy("upgrade tickd")),
        _ => Err(foreign("its `format` is damaged, or another program's")),
    }
}

fn lock(folder: &Path) -> Result<File, Fault> {
    let path = folder.join("lock");
    let file = File::options().create(true).truncate(false).write(true).open(&path).map_err(cannot("open", &path))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(error)) => Err(cannot("lock", &path)(error)),
        Err(TryLockError::WouldBlock) => {
            let problem = format!("another tickd is using the state folder {}", folder.display());
            Err(Fault::new(FaultKind::FailedPrecondition, problem).with_remedy("stop it, or give another folder"))
        }
    }
}

/// The id keeps `Arm` from `arm` where file names have no case, and a deleted world from a new one of its name.
fn id_and_name(folder: &str) -> Option<(u64, String)> {
    let (digits, name) = folder.split_once('-')?;
    let id = digits.parse::<u64>().ok().filter(|id| id.to_string() == digits && *id < u64::MAX / 2)?;
    Some((id, names::checked("", name).ok()?))
}
