//! What a world's thread posts for other threads to read without waiting for a tick to end.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use prometheus_client::metrics::histogram::Histogram;
use tickd_proto::Fault;
use tickd_proto::limits::WATCHERS;
use tickd_proto::v1::WorldStatus;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SetOnce};

use super::history_room::HistoryRoom;
use super::past::Visitor;
use crate::recording::Recording;

pub struct Board {
    /// Posted before the reply to whatever changed it, so it is never older than a reply.
    status: Mutex<WorldStatus>,
    watcher_seats: Arc<Semaphore>,
    frames_served: AtomicU64,
    pub skipped_frames: AtomicU64,
    /// Never made for the many worlds of a batch.
    tick_times: OnceLock<Histogram>,
    /// Its writer changes its status, even while the world is paused.
    recording: Mutex<Option<Arc<Recording>>>,
    /// Why the world has been told to end.
    pub ended: SetOnce<Fault>,
    /// Reads of the past take turns at it.
    pub visitor: Arc<tokio::sync::Mutex<Option<Visitor>>>,
    pub history_room: HistoryRoom,
}

impl Default for Board {
    fn default() -> Self {
        let (status, frames_served, skipped_frames, tick_times, recording, ended, visitor, history_room) =
            Default::default();
        Self {
            status,
            watcher_seats: Arc::new(Semaphore::new(WATCHERS.size())),
            frames_served,
            skipped_frames,
            tick_times,
            recording,
            ended,
            visitor,
            history_room,
        }
    }
}

impl Board {
    pub fn post(&self, status: WorldStatus) {
        *self.status.lock() = status;
    }

    pub fn status(&self) -> WorldStatus {
        WorldStatus {
            watchers: (WATCHERS.size() - self.watcher_seats.available_permits()) as u32,
            frames_served: self.frames_served.load(Ordering::Relaxed),
            recording: self.recording.lock().as_ref().map(|it| it.status()),
            ..self.status.lock().clone()
        }
    }

    pub fn swap_recording(&self, recording: Option<Arc<Recording>>) -> Option<Arc<Recording>> {
        std::mem::replace(&mut self.recording.lock(), recording)
    }

    /// Counts a watcher for as long as it holds the seat.
    pub fn seat_watcher(&self) -> Result<OwnedSemaphorePermit, Fault> {
        self.watcher_seats.clone().try_acquire_owned().map_err(|_| WATCHERS.exceeded())
    }

    pub fn tick_times(&self) -> &Histogram {
        self.tick_times.get_or_init(crate::metrics::duration_histogram)
    }

    pub fn count_frame(&self) {
        self.frames_served.fetch_add(1, Ordering::Relaxed);
    }
}
