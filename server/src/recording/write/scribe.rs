//! Turns what a world hands over into a recording's messages.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use prost::Message;
use tickd_engine::{Assets, Checkpoint, FINGERPRINT, Snapshot, commands_in, ticks_in};
use tickd_proto::v1::{CheckpointCause, Encoding, JournalEntry, Moment, StateFormat};
use tickd_proto::v1::{RecordedChange, RecordedCheckpoint, RecordingHeader};

use super::foxglove::Foxglove;
use super::mcap_file::McapFile;
use crate::recording::format::{self, FORMAT_VERSION, body_digests};

/// A larger world's state is written less often, so that a tick costs the writer and the disk about this many.
const BODIES_PER_TICK: usize = 256;
/// Between the log times of two epochs, so that no two of their states share one.
const EPOCH_GAP_NS: u64 = 1000;

pub enum Item {
    Checkpoint(CheckpointCause, Checkpoint),
    /// With the state that the entries left, or why they failed the world.
    Change(Vec<JournalEntry>, Moment, Result<Arc<Snapshot>, String>),
}

pub struct Scribe {
    pub file: McapFile,
    /// Written so far, in all epochs.
    pub ticks: u64,
    /// The epoch that is being written, and the simulated and log times at which it began.
    epoch: Option<(u64, f64, u64)>,
    /// Those that the world may draw with.
    assets: Assets,
    written_assets: HashSet<String>,
    names_key: u64,
    tick_of_last_state: u64,
    /// The newest tick, if its state has not been written.
    skipped: Option<Arc<Snapshot>>,
    foxglove: Foxglove,
    /// The size of the last checkpoint, less that of the changes and states since.
    bytes_until_checkpoint: usize,
}

impl Scribe {
    pub fn new(mut file: McapFile, world: String) -> io::Result<Self> {
        let (engine, version) = (FINGERPRINT.to_owned(), env!("CARGO_PKG_VERSION").to_owned());
        let header = RecordingHeader { format_version: FORMAT_VERSION, engine, version, world };
        file.write(format::HEADER, "RecordingHeader", &header)?;
        Ok(Self {
            file,
            ticks: 0,
            epoch: None,
            assets: Assets::default(),
            written_assets: HashSet::new(),
            names_key: 0,
            tick_of_last_state: 0,
            skipped: None,
            foxglove: Foxglove::default(),
            bytes_until_checkpoint: 0,
        })
    }

    pub fn write(&mut self, item: Item) -> io::Result<()> {
        match item {
            // Each holds the scene and the schedule again. With a terrain they would be nearly all of the file.
            Item::Checkpoint(CheckpointCause::Periodic, _) if self.bytes_until_checkpoint > 0 => Ok(()),
            Item::Checkpoint(cause, checkpoint) => self.write_checkpoint(cause, &checkpoint),
            Item::Change(entries, at, outcome) => self.write_change(entries, at, outcome),
        }
    }

    /// Writes the newest state, if the rate had left it out.
    pub fn catch_up(&mut self) -> io::Result<()> {
        self.skipped.take().map_or(Ok(()), |snapshot| self.write_state(&snapshot))?;
        self.foxglove.catch_up(&self.assets, &mut self.file)
    }

    fn write_checkpoint(&mut self, cause: CheckpointCause, checkpoint: &Checkpoint) -> io::Result<()> {
        let begins_epoch = self.move_to(checkpoint.moment())?;
        let (world, assets) = checkpoint.to_message();
        self.assets = Assets::default();
        self.write_assets(&assets)?;
        let message = RecordedCheckpoint { cause: cause.into(), world: Some(world) };
        self.bytes_until_checkpoint = message.encoded_len();
        self.file.write(format::CHECKPOINTS, "RecordedCheckpoint", &message)?;
        if begins_epoch { self.write_first_state(Arc::new(checkpoint.snapshot())) } else { Ok(()) }
    }

    fn write_change(
        &mut self,
        mut entries: Vec<JournalEntry>,
        at: Moment,
        outcome: Result<Arc<Snapshot>, String>,
    ) -> io::Result<()> {
        let (begins_epoch, ticks, mut assets) = (self.move_to(at)?, ticks_in(&entries), Assets::default());
        assets.take_from(commands_in(&mut entries));
        self.write_assets(&assets)?;
        let Moment { epoch, tick, revision, time } = at;
        let mut change = RecordedChange { entries, epoch, tick, revision, time, ..Default::default() };
        match &outcome {
            Ok(snapshot) => {
                (change.hash, change.body_digests) = (snapshot.hash(), body_digests(&snapshot.rows).concat())
            }
            Err(failure) => change.failure.clone_from(failure),
        }
        self.file.write(format::JOURNAL, "RecordedChange", &change)?;
        self.bytes_until_checkpoint = self.bytes_until_checkpoint.saturating_sub(change.encoded_len());
        self.ticks += ticks;

        let Ok(snapshot) = outcome else { return Ok(()) };
        if begins_epoch {
            return self.write_first_state(snapshot);
        }
        if ticks > 0 {
            // Exports take their names from the states, so a body that is soon gone must be in one.
            let is_due = tick - self.tick_of_last_state >= snapshot.rows.len().div_ceil(BODIES_PER_TICK) as u64
                || snapshot.contents.names_key() != self.names_key;
            self.skipped = (!is_due).then(|| snapshot.clone());
            if is_due {
                self.write_state(&snapshot)?;
            }
        }
        self.foxglove.see(snapshot, &self.assets, &mut self.file)
    }

    /// Sets the log time, and says whether this begins an epoch.
    fn move_to(&mut self, at: Moment) -> io::Result<bool> {
        // In the first epoch the log time is the simulated time.
        let (began_s, began_ns) = match self.epoch {
            None => (0.0, 0),
            Some((epoch, began_s, began_ns)) if epoch == at.epoch => (began_s, began_ns),
            Some(_) => {
                self.catch_up()?;
                (at.time, self.file.now.saturating_add(EPOCH_GAP_NS))
            }
        };
        self.file.now = self.file.now.max(began_ns.saturating_add(((at.time - began_s) * 1e9).round() as u64));
        Ok(self.epoch.replace((at.epoch, began_s, began_ns)).is_none_or(|(epoch, ..)| epoch != at.epoch))
    }

    fn write_assets(&mut self, assets: &Assets) -> io::Result<()> {
        for asset in assets.iter() {
            if self.written_assets.insert(self.assets.keep(asset.clone()).id) {
                self.file.write(format::ASSETS, "Asset", &**asset)?;
            }
        }
        Ok(())
    }

    fn write_first_state(&mut self, snapshot: Arc<Snapshot>) -> io::Result<()> {
        self.names_key = 0;
        self.write_state(&snapshot)?;
        self.foxglove.see(snapshot, &self.assets, &mut self.file)
    }

    fn write_state(&mut self, snapshot: &Snapshot) -> io::Result<()> {
        let state =
            snapshot.to_message(StateFormat { encoding: Encoding::Packed.into(), known_names_key: self.names_key });
        (self.names_key, self.tick_of_last_state) = (state.names_key, state.tick);
        self.bytes_until_checkpoint = self.bytes_until_checkpoint.saturating_sub(state.encoded_len());
        self.file.write(format::STATES, "State", &state)
    }
}
