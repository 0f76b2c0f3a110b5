//! A recording that has been read through once: its epochs, and where to begin reading each.

use std::path::Path;
use std::sync::Arc;

use tickd_engine::{Assets, is_reset, ticks_in};
use tickd_proto::v1::{CheckpointCause, Moment, RecordedChange, RecordedCheckpoint, RecordingHeader};
use tickd_proto::{Fault, FaultKind};

use super::records::{Cursor, Place, Record, Source, damaged};
use crate::recording::format::FORMAT_VERSION;

pub struct Tape {
    pub(super) source: Arc<Source>,
    pub header: RecordingHeader,
    pub(super) assets: Assets,
    /// Oldest first. There is at least one.
    pub epochs: Vec<Epoch>,
    /// False if the file is cut off.
    pub is_whole: bool,
}

#[derive(Clone)]
pub struct Epoch {
    /// What began it: "start", "reset", "load or restore", or "rewind".
    pub cause: &'static str,
    pub first: Moment,
    /// Its last sound state, and that state's hash.
    pub last: Moment,
    pub hash: String,
    pub commands: u64,
    /// Why its world failed. Empty if it did not.
    pub failure: String,
    /// The ticks whose states the file holds.
    pub states: u64,
    /// Oldest first. The first is where it begins.
    pub(super) landmarks: Vec<Landmark>,
}

/// A state that can be had without running a tick.
#[derive(Clone, Copy)]
pub(super) struct Landmark {
    pub tick: u64,
    pub checkpoint: Place,
    /// The change that resets the checkpoint's world, if this is the beginning of such an epoch.
    pub reset: Option<Place>,
}

impl Tape {
    pub fn header_of(path: &Path) -> Result<RecordingHeader, Fault> {
        read_header(&mut Source::open(path)?.whole())
    }

    pub fn open(path: &Path) -> Result<Self, Fault> {
        let source = Source::open(path)?;
        let mut cursor = source.whole();
        let header = read_header(&mut cursor)?;
        let mut tape = Self { source, header, assets: Assets::default(), epochs: Vec::new(), is_whole: false };
        while let Some((place, record)) = cursor.next()? {
            tape.note(place, record).map_err(|how| damaged(place.offset, how))?;
        }
        tape.is_whole = cursor.has_reached_whole_end();
        if tape.epochs.is_empty() { Err(no_state()) } else { Ok(tape) }
    }

    pub fn bytes(&self) -> u64 {
        self.source.bytes
    }

    /// In all of its epochs.
    pub fn ticks(&self) -> u64 {
        self.epochs.iter().map(Epoch::ticks).sum()
    }

    /// By default the last in which a tick ran.
    pub fn epoch(&self, number: Option<u64>) -> Result<&Epoch, Fault> {
        let (first, last) = (&self.epochs[0], &self.epochs[self.epochs.len() - 1]);
        let Some(number) = number else { return Ok(self.epochs.iter().rfind(|it| it.ticks() > 0).unwrap_or(last)) };
        self.epochs.iter().find(|it| it.first.epoch == number).ok_or_else(|| {
            let problem = format!("is not among the recording's, from {} to {}", first.first.epoch, last.first.epoch);
            Fault::new(FaultKind::OutOfRange, problem).within("epoch").with_value(number)
        })
    }

    fn note(&mut self, place: Place, record: Record) -> Result<(), &'static str> {
        match record {
            Record::Header(_) => return Err("it has a second header"),
            Record::Asset(asset) => drop(self.assets.keep(Arc::new(asset))),
            Record::Checkpoint(checkpoint) => self.note_checkpoint(place, *checkpoint)?,
            Record::Change(change) => self.note_change(place, change)?,
            Record::State(_) => self.present()?.states += 1,
        }
        Ok(())
    }

    fn note_checkpoint(&mut self, place: Place, checkpoint: RecordedCheckpoint) -> Result<(), &'static str> {
        let (cause, saved) = (checkpoint.cause(), checkpoint.world.unwrap_or_default());
        let state = saved.portable.ok_or("a checkpoint is empty")?;
        let at = Moment { epoch: saved.epoch, tick: state.tick, revision: state.revision, time: state.time };
        let landmark = Landmark { tick: at.tick, checkpoint: place, reset: None };
        let cause = match cause {
            CheckpointCause::Periodic => {
                let epoch = self.present()?;
                epoch.landmarks.push(landmark);
                let follows = (epoch.last, &epoch.hash) == (at, &saved.hash);
                return if follows { Ok(()) } else { Err("a checkpoint is not of the state before it") };
            }
            CheckpointCause::Start => "start",
            CheckpointCause::Replaced | CheckpointCause::Unspecified => "load or restore",
            CheckpointCause::Rewound => "rewind",
        };
        self.epochs.push(Epoch::new(cause, at, saved.hash, landmark));
        Ok(())
    }

    fn note_change(&mut self, place: Place, change: RecordedChange) -> Result<(), &'static str> {
        let RecordedChange { entries, epoch, tick, revision, time, hash, failure, .. } = change;
        let (at, ticks) = (Moment { epoch, tick, revision, time }, ticks_in(&entries));
        // Every tick has a hash of its own. That also holds the work of a replay to the size of its file.
        if ticks > 1 {
            return Err("one change has several ticks");
        }
        let present = self.present()?;
        if entries.iter().any(is_reset) {
            let before = present.landmarks[present.landmarks.len() - 1];
            self.epochs.push(Epoch::new("reset", at, String::new(), Landmark { tick, reset: Some(place), ..before }));
        } else if failure.is_empty()
            && (epoch, Some(tick)) != (present.last.epoch, present.last.tick.checked_add(ticks))
        {
            return Err("its journal has a gap");
        }
        let present = self.present()?;
        present.commands += entries.iter().filter(|it| !is_reset(it)).count() as u64 - ticks;
        if failure.is_empty() {
            (present.last, present.hash) = (at, hash);
        }
        present.failure = failure;
        Ok(())
    }

    fn present(&mut self) -> Result<&mut Epoch, &'static str> {
        self.epochs.last_mut().ok_or("it does not begin with a checkpoint")
    }
}

impl Epoch {
    fn new(cause: &'static str, at: Moment, hash: String, landmark: Landmark) -> Self {
        let (commands, failure, states) = Default::default();
        Self { cause, first: at, last: at, hash, commands, failure, states, landmarks: vec![landmark] }
    }

    pub fn ticks(&self) -> u64 {
        self.last.tick - self.first.tick
    }
}

fn no_state() -> Fault {
    Fault::new(FaultKind::DataLoss, "the recording is cut off before its first state")
}

fn read_header(cursor: &mut Cursor) -> Result<RecordingHeader, Fault> {
    match cursor.next()? {
        Some((_, Record::Header(RecordingHeader { format_version, version, .. })))
            if format_version > FORMAT_VERSION =>
        {
            let problem = format!(
                "the recording has format version {format_version}, from tickd {}, and this tickd reads up to {FORMAT_VERSION}",
                tickd_proto::printable(&version)
            );
            Err(Fault::new(FaultKind::FailedPrecondition, problem).with_remedy("upgrade tickd"))
        }
        Some((_, Record::Header(header))) => Ok(header),
        None if !cursor.has_reached_whole_end() => Err(no_state()),
        _ => Err(Fault::invalid("", "is an MCAP file, but not one that tickd recorded")),
    }
}
