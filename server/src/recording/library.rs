//! The recordings that the server holds, by name, and the folder that they are in.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use parking_lot::Mutex;
use tempfile::TempDir;
use tickd_proto::limits::RECORDINGS;
use tickd_proto::v1::RecordingStatus;
use tickd_proto::{DEFAULT_WORLD, Fault, FaultKind};

use super::Tape;
use super::write::{Destination, Quota, Recording};
use crate::limits::MAX_RECORDING_STALL;
use crate::runner::{Runner, WorldHandle};
use crate::{names, workers};

pub struct Recordings {
    shelf: Mutex<Shelf>,
    quota: Arc<Quota>,
}

#[derive(Default)]
struct Shelf {
    held: BTreeMap<String, Arc<Recording>>,
    folder: Option<PathBuf>,
    /// Made for the first recording, if no folder was given.
    temporary: Option<TempDir>,
    /// The recording whose file the user named.
    named: Option<String>,
}

impl Recordings {
    /// Those that are in the folder already are held too. With no folder, they go when the server stops.
    pub fn open(folder: Option<PathBuf>) -> anyhow::Result<Self> {
        let (quota, mut held) = (Arc::new(Quota::default()), BTreeMap::new());
        if let Some(folder) = &folder {
            held = found_in(folder).with_context(|| format!("cannot keep recordings in {}", folder.display()))?;
            held.values().for_each(|found| quota.take(found.status().bytes));
            let found: Vec<_> = held.values().cloned().collect();
            workers::spawn("tickd-read", move || found.iter().for_each(|found| read_through(found)))?;
        }
        Ok(Self { shelf: Mutex::new(Shelf { held, folder, ..Default::default() }), quota })
    }

    /// Returns once the world's present state is in the file. With an empty name it picks one.
    pub async fn start(&self, world: &WorldHandle, name: &str) -> Result<RecordingStatus, Fault> {
        world.call(|runner, _| runner.check_recordable()).await?;
        let recording = {
            let mut shelf = self.shelf.lock();
            let name = shelf.free_name(name)?;
            let path = shelf.folder()?.join(format!("{name}.mcap"));
            shelf.begin(name, world, Destination::within(self.quota.clone(), path)?)?
        };
        let started = attach(&recording, world).await;
        if started.is_err() {
            let _ = self.delete(&recording.status().recording);
        }
        started
    }

    /// Records to a file that the server's own user named. No client can delete it.
    pub async fn start_named(&self, world: &WorldHandle, path: &Path) -> Result<RecordingStatus, Fault> {
        world.call(|runner, _| runner.check_recordable()).await?;
        let recording = {
            let mut shelf = self.shelf.lock();
            let stem = path.file_stem().and_then(|it| it.to_str()).unwrap_or(DEFAULT_WORLD);
            let name = shelf.free_name(stem).or_else(|_| shelf.free_name(""))?;
            shelf.named = Some(name.clone());
            shelf.begin(name, world, Destination::named(path)?)?
        };
        attach(&recording, world).await
    }

    pub fn get(&self, name: &str) -> Result<Arc<Recording>, Fault> {
        self.shelf.lock().get(name)
    }

    pub fn list(&self) -> Vec<RecordingStatus> {
        self.shelf.lock().held.values().map(|it| it.status()).collect()
    }

    /// Those that are being written, of a world or of a batch's worlds.
    pub fn active_of(&self, owner: &str) -> Vec<Arc<Recording>> {
        let owner = names::or_default_world(owner);
        let is_owned = |status: RecordingStatus| status.active && status.world.split('/').next() == Some(owner);
        self.shelf.lock().held.values().filter(|it| is_owned(it.status())).cloned().collect()
    }

    pub fn delete(&self, name: &str) -> Result<(), Fault> {
        let mut shelf = self.shelf.lock();
        let recording = shelf.get(name)?;
        let refuse =
            |problem: String| Fault::new(FaultKind::FailedPrecondition, problem).within("recording").with_text(name);
        if recording.status().active {
            return Err(refuse("is still being written".to_owned()).with_remedy("stop it first"));
        }
        if shelf.named.as_deref() == Some(name) {
            return Err(refuse("is the file of the server's --record, which no client can delete".to_owned()));
        }
        match fs::remove_file(recording.path()) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(refuse(format!("cannot be deleted: {error}")));
            }
            _ => self.quota.give_back(recording.status().bytes),
        }
        shelf.held.remove(name);
        Ok(())
    }

    /// Finishes every file, and clears a temporary folder away. An error is of the file that the user named.
    pub async fn shut_down(&self) -> Result<(), Fault> {
        let (held, named) = {
            let shelf = self.shelf.lock();
            (shelf.held.clone(), shelf.named.clone())
        };
        held.values().for_each(|recording| recording.close());
        let (deadline, mut outcome) = (tokio::time::Instant::now() + MAX_RECORDING_STALL, Ok(()));
        for (name, recording) in held {
            let finished = tokio::time::timeout_at(deadline, recording.finish()).await.unwrap_or_else(|_| {
                tracing::error!(recording = name, "the recording is cut off, since the disk does not answer");
                Err(Fault::new(FaultKind::Unavailable, "the disk does not answer"))
            });
            if named == Some(name) {
                outcome = finished;
            }
        }
        self.shelf.lock().temporary = None;
        outcome
    }
}

async fn attach(recording: &Arc<Recording>, world: &WorldHandle) -> Result<RecordingStatus, Fault> {
    let attached = recording.clone();
    if let Err(fault) = world.call(|runner, _| runner.start_recording(attached)).await {
        let _ = recording.finish().await;
        return Err(fault);
    }
    if let Err(fault) = recording.flush().await {
        // Another may have taken its place meanwhile.
        let has_failed = |runner: &Runner| runner.status().recording.is_some_and(|it| !it.active);
        let _ = world.call(move |runner, _| has_failed(runner).then(|| runner.stop_recording()).transpose()).await;
        return Err(fault);
    }
    let status = recording.status();
    tracing::info!(world = status.world, recording = status.recording, "recording to {}", recording.path().display());
    Ok(status)
}

impl Shelf {
    fn begin(&mut self, name: String, world: &WorldHandle, to: Destination) -> Result<Arc<Recording>, Fault> {
        let recording = Recording::begin(name.clone(), world.status().world, to)?;
        self.held.insert(name, recording.clone());
        Ok(recording)
    }

    fn get(&self, name: &str) -> Result<Arc<Recording>, Fault> {
        if name.is_empty() {
            return Err(Fault::invalid("recording", "is required"));
        }
        let missing = || names::not_found("recording", name, self.held.keys().map(String::as_str));
        self.held.get(name).cloned().ok_or_else(missing)
    }

    fn free_name(&self, wanted: &str) -> Result<String, Fault> {
        RECORDINGS.check(self.held.len() + 1).map_err(|_| RECORDINGS.exceeded_but("delete some"))?;
        if self.held.contains_key(wanted) {
            return Err(names::taken("recording", wanted));
        }
        names::given_or_picked("recording", wanted)
    }

    fn folder(&mut self) -> Result<PathBuf, Fault> {
        if let Some(folder) = &self.folder {
            return Ok(folder.clone());
        }
        // The system may have cleared away one that lay unused.
        if let Some(temporary) = self.temporary.as_ref().filter(|it| it.path().is_dir()) {
            return Ok(temporary.path().to_owned());
        }
        let made = TempDir::with_prefix("tickd-recordings-").map_err(|error| {
            Fault::new(FaultKind::FailedPrecondition, format!("cannot make a temporary folder: {error}"))
                .with_remedy("start the server with --record-dir")
        })?;
        Ok(self.temporary.insert(made).path().to_owned())
    }
}

/// Only tickd's own files, so that no client can fetch or delete another.
fn found_in(folder: &Path) -> io::Result<BTreeMap<String, Arc<Recording>>> {
    fs::create_dir_all(folder)?;
    let recording = |entry: fs::DirEntry| {
        let name = names::checked("", entry.file_name().to_str()?.strip_suffix(".mcap")?).ok()?;
        let bytes = entry.metadata().ok().filter(fs::Metadata::is_file)?.len();
        let world = Tape::header_of(&entry.path()).ok()?.world;
        let status = RecordingStatus { recording: name.clone(), world, bytes, ..Default::default() };
        Some((name, Recording::of_file(status, entry.path())))
    };
    Ok(fs::read_dir(folder)?.flatten().filter_map(recording).collect())
}

fn read_through(found: &Recording) {
    match Tape::open(&found.path()) {
        Ok(tape) if tape.is_whole => found.describe(tape.ticks(), String::new()),
        Ok(tape) => found.describe(tape.ticks(), "it was cut off".to_owned()),
        Err(fault) => found.describe(0, fault.to_string()),
    }
}
