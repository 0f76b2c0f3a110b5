//! Writes a world's changes to its log as they happen, on the world's own thread.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tickd_engine::World;
use tickd_proto::Fault;
use tickd_proto::v1::JournalEntry;
use tokio::sync::watch;

use super::files::cannot;
use super::record::{Record, Running};
use super::recovery::Recovered;
use super::scribe::{Order, Report, Scribe};
use super::world_folder::{LOG, WorldFolder};
use crate::limits::{
    LEAST_LOG_BYTES, LEAST_LOG_WORK, LOG_WORK_IN_CHECKPOINTS, MAX_POLICY_RECORDS_WHILE_FAILED, SYNC_PERIOD,
};

pub struct Keeper {
    folder: Arc<WorldFolder>,
    /// `None` once it has finished.
    scribe: Option<Scribe>,
    /// `None` from a failure until the next attempt.
    log: Option<Log>,
    /// The number of the next record.
    next: u64,
    /// As the last write was told.
    running: Running,
    /// Changes of it alone since the world failed. The last is not in the log if they are too many.
    changes_while_failed: usize,
    has_jumped: bool,
    is_checkpointing: bool,
    /// The size of the last checkpoint.
    checkpoint_bytes: usize,
    /// Why the files lack some of the world's changes. Only a checkpoint makes up for that.
    failure: Option<String>,
    tend_at: Duration,
    _until_closed: watch::Receiver<()>,
}

struct Log {
    file: File,
    path: PathBuf,
    /// With those of the assets that came in it.
    bytes: usize,
    /// The world's, when the log began.
    work: u64,
}

impl Keeper {
    /// For a new world. A disk that fails is no error here: [`Self::failure`] tells of it.
    pub fn begin(folder: Arc<WorldFolder>, world: &World, running: Running) -> Result<Self, Fault> {
        let mut keeper = Self::new(folder, 1, running)?;
        keeper.has_jumped = true;
        let begun = keeper.begin_log(world).and_then(|()| keeper.append(&[], world, true));
        if let Err(fault) = begun.and_then(|()| keeper.folder.seal_for_this_boot()) {
            keeper.fail(&fault);
        }
        Ok(keeper)
    }

    /// Carries on from the last record that was recovered. A new epoch is on the disk before anyone hears of it.
    pub fn resume(folder: Arc<WorldFolder>, recovered: &Recovered) -> Result<Self, Fault> {
        let Recovered { world, running, next, wants_checkpoint, .. } = recovered;
        let mut keeper = Self::new(folder.clone(), *next, running.clone())?;
        let begun = keeper.begin_log(world).and_then(|()| keeper.append(&[], world, false));
        match begun.and_then(|()| folder.seal_for_this_boot()).and_then(|()| folder.sync()) {
            Ok(()) if *wants_checkpoint => keeper.begin_checkpoint(world),
            Ok(()) => {}
            Err(fault) => keeper.fail(&fault),
        }
        Ok(keeper)
    }

    fn new(folder: Arc<WorldFolder>, next: u64, running: Running) -> Result<Self, Fault> {
        Ok(Self {
            scribe: Some(Scribe::start(folder.clone())?),
            _until_closed: folder.root.keepers.subscribe(),
            folder,
            log: None,
            next,
            running,
            changes_while_failed: 0,
            has_jumped: false,
            is_checkpointing: false,
            checkpoint_bytes: 0,
            failure: None,
            tend_at: Duration::ZERO,
        })
    }

    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    pub fn running(&self) -> &Running {
        &self.running
    }

    /// No journal entry leads to the world's present state, so the next record holds all of it.
    pub fn note_jump(&mut self) {
        self.has_jumped = true;
    }

    /// `entries` have brought the world to where it is. When this returns the system has them, unless it has failed.
    /// `changed` takes the place of [`Self::running`].
    pub fn write(&mut self, entries: &[JournalEntry], world: &World, changed: Option<Running>) {
        self.hear_scribe();
        let is_run_otherwise = changed.map(|running| self.running = running).is_some();
        let (is_policy_alone, was_behind) = (entries.is_empty() && !self.has_jumped, self.is_behind());
        if is_policy_alone && !is_run_otherwise {
            return;
        }
        let is_idly_failed = is_policy_alone && world.failure().is_some();
        self.changes_while_failed = if is_idly_failed { self.changes_while_failed + 1 } else { 0 };
        if self.is_behind() {
            return;
        }
        match self.append(entries, world, is_run_otherwise || was_behind) {
            Ok(()) if self.is_checkpoint_due(world) => self.begin_checkpoint(world),
            Ok(()) => {}
            Err(fault) => self.fail(&fault),
        }
    }

    /// Hears of the disk, and tries it again after a failure, even while the world is idle. Says when to call again.
    pub fn tend(&mut self, now: Duration, world: &World) -> Duration {
        if now >= self.tend_at {
            self.tend_at = now + SYNC_PERIOD;
            self.hear_scribe();
            if self.log.is_none() || self.is_checkpoint_due(world) {
                self.begin_checkpoint(world);
            }
        }
        self.tend_at
    }

    /// Writes a last checkpoint, so that the next start replays nothing and needs no particular engine.
    pub fn close(mut self, world: &World) {
        self.scribe.take().into_iter().flat_map(Scribe::finish).for_each(|report| self.hear(report));
        if self.folder.is_deleted() {
            return;
        }
        if self.is_behind()
            && let Err(fault) = self.append(&[], world, true)
        {
            self.fail(&fault);
        }
        let is_unchanged = self.failure.is_none() && self.log.as_ref().is_some_and(|log| log.bytes == 0);
        let mut is_complete = self.failure.is_none();
        if !is_unchanged && let Ok(checkpoint) = world.checkpoint() {
            match self.folder.write_checkpoint(self.next, &checkpoint, self.running.clone()) {
                Ok(_) => is_complete = true,
                Err(fault) => tracing::error!(world = self.folder.name(), "has no last checkpoint: {fault}"),
            }
        }
        if !is_complete {
            tracing::error!(world = self.folder.name(), "its last changes are not in the state folder");
        } else if let Err(fault) = self.folder.seal_for_good() {
            tracing::error!(world = self.folder.name(), "{fault}");
        }
    }

    fn is_behind(&self) -> bool {
        self.changes_while_failed > MAX_POLICY_RECORDS_WHILE_FAILED
    }

    fn append(&mut self, entries: &[JournalEntry], world: &World, with_running: bool) -> Result<(), Fault> {
        let has_jumped = std::mem::take(&mut self.has_jumped);
        let Some(log) = &mut self.log else { return Ok(()) };
        let (mut record, assets) = if has_jumped {
            Record::of_checkpoint(&world.checkpoint()?, self.running.clone())
        } else {
            Record::of_entries(entries.to_vec(), world.name(), with_running.then(|| self.running.clone()))
        };
        let asset_bytes;
        (record.assets, asset_bytes) = self.folder.keep_assets(&assets, self.next)?;
        let bytes = record.frame(self.next)?;
        log.file.write_all(&bytes).map_err(cannot("write", &log.path))?;
        self.folder.note_changed(&log.path);
        log.bytes += bytes.len() + asset_bytes;
        self.next += 1;
        Ok(())
    }

    fn begin_log(&mut self, world: &World) -> Result<(), Fault> {
        let (file, path) = (self.folder.create_log(self.next)?, self.folder.file(self.next, LOG));
        self.log = Some(Log { file, path, bytes: 0, work: world.work() });
        Ok(())
    }

    fn is_checkpoint_due(&self, world: &World) -> bool {
        self.log.as_ref().is_some_and(|log| {
            log.bytes >= LEAST_LOG_BYTES.max(self.checkpoint_bytes)
                || world.work() - log.work >= LEAST_LOG_WORK.max(LOG_WORK_IN_CHECKPOINTS * world.work_of_checkpoint())
        })
    }

    /// The log goes on in a new file at once, and the scribe writes the state that the file starts from.
    fn begin_checkpoint(&mut self, world: &World) {
        if self.is_checkpointing {
            return;
        }
        // A failed world has none. Its log brings the failure about again.
        let Ok(checkpoint) = world.checkpoint() else { return };
        let order = Order { number: self.next, checkpoint, running: self.running.clone() };
        match self.begin_log(world).and_then(|()| self.scribe.as_ref().map_or(Ok(()), |it| it.order(order))) {
            Ok(()) => self.is_checkpointing = true,
            Err(fault) => self.fail(&fault),
        }
    }

    fn hear_scribe(&mut self) {
        while let Some(report) = self.scribe.as_ref().and_then(Scribe::report) {
            self.hear(report);
        }
    }

    fn hear(&mut self, report: Report) {
        self.is_checkpointing &= !matches!(report, Report::Checkpointed(_));
        match report {
            Report::Checkpointed(Err(fault)) | Report::NotSynced(fault) => self.fail(&fault),
            Report::Checkpointed(Ok(bytes)) => {
                self.checkpoint_bytes = bytes;
                if self.failure.is_none() || self.log.is_none() {
                    return;
                }
                match self.folder.seal_for_this_boot() {
                    Ok(()) => {
                        self.failure = None;
                        tracing::info!(world = self.folder.name(), "is kept in the state folder again");
                    }
                    Err(fault) => self.fail(&fault),
                }
            }
        }
    }

    fn fail(&mut self, fault: &Fault) {
        // With a number left out, no later log can seem to follow on from this one.
        self.next += 1;
        let (log, world) = (self.log.take(), self.folder.name());
        let tidied = if self.folder.is_deleted() {
            Ok(())
        } else if self.failure.is_some() {
            // An attempt to resume has failed, and its log has nothing to start from.
            log.map_or(Ok(()), |log| self.folder.remove(&log.path))
        } else {
            tracing::error!(world, "goes on, but its changes are not being kept: {fault}");
            self.failure = Some(fault.to_string());
            self.folder.unseal()
        };
        if let Err(fault) = tidied {
            tracing::error!(world, "{fault}");
        }
    }
}
