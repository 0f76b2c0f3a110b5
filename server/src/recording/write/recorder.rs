//! A recording in progress: the world's end of it, the thread that writes it, and what others see of it.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prost::Message;
use tickd_engine::{Snapshot, World, ticks_in};
use tickd_proto::packed::{BodyRow, JointRow};
use tickd_proto::v1::{CheckpointCause, JournalEntry, RecordingStatus};
use tickd_proto::{Fault, FaultKind};
use tokio::sync::watch;

use super::destination::{Destination, cannot_write};
use super::mcap_file::McapFile;
use super::queue::Queue;
use super::scribe::{Item, Scribe};
use crate::limits::{MAX_RECORDING_STALL, RECORDING_FLUSH_INTERVAL};
use crate::workers;

/// The writer is offered a checkpoint to seek by when the world has done this many times its cost.
const WORK_PER_CHECKPOINT: u64 = 2048;
/// A small world is cheap to run again, and gets fewer.
const LEAST_WORK: u64 = 16_000;
/// What an item counts as at least, for the time that even a small one takes to write.
const ITEM_BYTES: usize = 2048;
/// A cut loses the chunk that it falls in, so one ends at either of these.
const CHUNK_BYTES: usize = 256 << 10;
const CHUNK_TICKS: u64 = 32;

/// A recording's file, whether or not it is still being written.
pub struct Recording {
    queue: Queue<Item>,
    progress: watch::Sender<Progress>,
}

#[derive(Default)]
struct Progress {
    status: RecordingStatus,
    path: PathBuf,
    ticks_in_file: u64,
    /// Of the queue's items, those whose every state is in the file.
    items_in_file: u64,
    fault: Option<Fault>,
}

/// The world's end. Dropping it has the file finished.
pub struct Recorder {
    recording: Arc<Recording>,
    work_at_checkpoint: u64,
    has_stalled: bool,
}

impl Recorder {
    /// Records the world from its present state. The caller must have it keep its journal.
    pub fn start(recording: Arc<Recording>, world: &World) -> Self {
        let mut recorder = Self { recording, work_at_checkpoint: 0, has_stalled: false };
        recorder.write_checkpoint(CheckpointCause::Start, world);
        recorder
    }

    pub fn is_active(&self) -> bool {
        self.recording.progress.borrow().status.active
    }

    /// `entries` are a tick or some commands, and have brought the world to where it is. A failed one has no snapshot.
    pub fn write(&mut self, entries: Vec<JournalEntry>, world: &World, snapshot: Option<Arc<Snapshot>>) {
        let state_bytes =
            |it: &Arc<Snapshot>| it.rows.len() * size_of::<BodyRow>() + it.joint_rows.len() * size_of::<JointRow>();
        let entry_bytes = entries.iter().map(|entry| size_of::<JournalEntry>() + entry.encoded_len()).sum::<usize>();
        let (ticks, bytes) = (ticks_in(&entries), entry_bytes + snapshot.as_ref().map_or(0, state_bytes));
        let outcome = snapshot.ok_or_else(|| world.failure().unwrap_or_default().to_owned());
        self.send(Item::Change(entries, world.moment(), outcome), bytes, ticks);

        let spacing = LEAST_WORK.max(WORK_PER_CHECKPOINT * world.work_of_checkpoint());
        if ticks > 0 && world.work() - self.work_at_checkpoint >= spacing {
            self.write_checkpoint(CheckpointCause::Periodic, world);
        }
    }

    pub fn write_checkpoint(&mut self, cause: CheckpointCause, world: &World) {
        self.work_at_checkpoint = world.work();
        if let Ok(checkpoint) = world.checkpoint() {
            self.send(Item::Checkpoint(cause, checkpoint), world.bytes_of_checkpoint(), 0);
        }
    }

    fn send(&mut self, item: Item, bytes: usize, ticks: u64) {
        let (Self { recording, has_stalled, .. }, mut stall) = (self, Duration::ZERO);
        let is_sent = recording.queue.push(item, bytes + ITEM_BYTES, |waited| {
            if !std::mem::replace(has_stalled, true) {
                let RecordingStatus { recording, world, .. } = recording.status();
                tracing::warn!(world, recording, "the world is waiting for its recording to be written");
            }
            recording.count(|status| status.stalled_wall_time += waited.as_secs_f64());
            stall += waited;
            stall < MAX_RECORDING_STALL
        });
        if is_sent {
            recording.count(|status| status.ticks += ticks);
        } else if stall >= MAX_RECORDING_STALL {
            let problem = format!("the world waited {} s for the disk, and went on", MAX_RECORDING_STALL.as_secs());
            recording.end(Err(Fault::new(FaultKind::ResourceExhausted, problem)));
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.recording.close();
    }
}

impl Recording {
    /// Starts the writer, which waits for a [`Recorder`].
    pub fn begin(name: String, world: String, destination: Destination) -> Result<Arc<Self>, Fault> {
        let status = RecordingStatus { recording: name, world, active: true, ..Default::default() };
        let recording = Self::of_file(status, destination.path.clone());
        let writer = recording.clone();
        let write = move || {
            let written = catch_unwind(AssertUnwindSafe(|| writer.write_file(&destination)));
            writer.measure(&destination);
            writer.end(written.unwrap_or_else(|_| Err(Fault::new(FaultKind::Internal, "its writer has crashed"))));
        };
        workers::spawn("tickd-record", write)?;
        Ok(recording)
    }

    pub fn of_file(status: RecordingStatus, path: PathBuf) -> Arc<Self> {
        let progress = watch::Sender::new(Progress { status, path, ..Default::default() });
        Arc::new(Self { queue: Queue::default(), progress })
    }

    pub fn status(&self) -> RecordingStatus {
        self.progress.borrow().status.clone()
    }

    pub fn path(&self) -> PathBuf {
        self.progress.borrow().path.clone()
    }

    /// Waits until the file holds all that has happened so far, or has failed to.
    pub async fn flush(&self) -> Result<(), Fault> {
        let pushed = self.queue.hurry();
        self.wait_for(|it| it.items_in_file >= pushed || !it.status.active).await
    }

    /// Takes no more, and has the file finished.
    pub fn close(&self) {
        self.queue.close();
    }

    /// Closes it, and waits until the file is whole, or has failed to be.
    pub async fn finish(&self) -> Result<(), Fault> {
        self.close();
        self.wait_for(|it| !it.status.active).await
    }

    /// For a file that was written before this server started.
    pub fn describe(&self, ticks: u64, failure: String) {
        self.progress.send_modify(|it| (it.status.ticks, it.status.failure) = (ticks, failure));
    }

    async fn wait_for(&self, holds: impl FnMut(&Progress) -> bool) -> Result<(), Fault> {
        let fault = self.progress.subscribe().wait_for(holds).await.ok().and_then(|it| it.fault.clone());
        fault.map_or(Ok(()), Err)
    }

    /// It wakes nobody, since nobody waits for a count.
    fn count(&self, change: impl FnOnce(&mut RecordingStatus)) {
        self.progress.send_if_modified(|it| {
            if it.fault.is_none() {
                change(&mut it.status);
            }
            false
        });
    }

    fn end(&self, outcome: Result<(), Fault>) {
        self.close();
        if !self.status().active {
            return;
        }
        let RecordingStatus { recording, world, ticks, .. } = self.status();
        match &outcome {
            Ok(()) => tracing::info!(world, recording, ticks, "finished a recording"),
            Err(fault) => tracing::error!(world, recording, "the recording ended early: {fault}"),
        }
        self.progress.send_modify(|it| {
            it.status.active = false;
            if let Err(fault) = outcome {
                (it.status.failure, it.status.ticks, it.fault) = (fault.to_string(), it.ticks_in_file, Some(fault));
            }
        });
    }

    fn write_file(&self, to: &Destination) -> Result<(), Fault> {
        let failed = |error| match &to.replaces {
            Some(earlier) => cannot_write(&to.path, &error).with_remedy(format!("{} is kept", earlier.display())),
            None => cannot_write(&to.path, &error),
        };
        let file = to.file.try_clone().and_then(McapFile::new);
        let mut scribe = file.and_then(|file| Scribe::new(file, self.status().world)).map_err(failed)?;
        let end_chunk = |scribe: &mut Scribe| {
            scribe.file.end_chunk().map_err(failed)?;
            self.progress.send_modify(|it| it.ticks_in_file = scribe.ticks);
            self.measure(to);
            to.quota.as_ref().map_or(Ok(()), |quota| quota.check()).map(|()| (Instant::now(), scribe.ticks))
        };
        let (mut flushed_at, mut flushed_ticks) = (Instant::now(), 0);
        loop {
            let batch = self.queue.take();
            for item in batch.items {
                let is_first = matches!(item, Item::Checkpoint(CheckpointCause::Start, _));
                scribe.write(item).map_err(failed)?;
                if is_first || scribe.file.chunk_bytes() >= CHUNK_BYTES || scribe.ticks - flushed_ticks >= CHUNK_TICKS {
                    (flushed_at, flushed_ticks) = end_chunk(&mut scribe)?;
                }
            }
            if batch.is_awaited || batch.is_last {
                scribe.catch_up().map_err(failed)?;
            }
            if batch.is_last {
                break;
            }
            let is_due = batch.is_awaited || flushed_at.elapsed() >= RECORDING_FLUSH_INTERVAL;
            if is_due && scribe.file.chunk_bytes() > 0 {
                (flushed_at, flushed_ticks) = end_chunk(&mut scribe)?;
            }
            if batch.is_awaited {
                self.progress.send_modify(|it| it.items_in_file = batch.pushed);
            }
        }
        scribe.file.finish().map_err(failed)?;
        if to.path.is_file() {
            to.file.sync_all().map_err(failed)?;
        }
        // The world may have given up on it meanwhile.
        if let Some(earlier) = to.replaces.as_ref().filter(|_| self.status().active) {
            fs::rename(&to.path, earlier).map_err(|error| cannot_write(earlier, &error))?;
            self.progress.send_modify(|it| it.path.clone_from(earlier));
        }
        Ok(())
    }

    fn measure(&self, to: &Destination) {
        let bytes = to.file.metadata().map_or(0, |it| it.len());
        self.progress.send_modify(|it| {
            let grown = bytes.saturating_sub(it.status.bytes);
            to.quota.iter().for_each(|quota| quota.take(grown));
            it.status.bytes += grown;
        });
    }
}
