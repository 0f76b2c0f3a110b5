//! What a world's thread posts for other threads to read without waiting for a tick to end.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use prometheus_client::metrics::histogram::Histogram;
use tickd_proto::Fault;
use tickd_proto::limits::WATCHERS;
use tickd_proto::v1::WorldStatus;
use tokio::sync::SetOnce;

use super::history_room::HistoryRoom;
use super::past::Visitor;
use crate::metrics;
use crate::recording::Recording;
use crate::tally::{Share, Tally};

#[derive(Default)]
pub struct Board {
    /// Posted before the reply to whatever changed it, so it is never older than a reply.
    status: Mutex<WorldStatus>,
    watchers: Tally,
    frames_served: AtomicU64,
    pub skipped_frames: AtomicU64,
    /// Made only where metrics are served, and never for the many worlds of a batch.
    tick_times: OnceLock<Histogram>,
    /// Its writer changes its status, even while the world is paused.
    recording: Mutex<Option<Arc<Recording>>>,
    /// Why the world has been told to end.
    pub ended: SetOnce<Fault>,
    /// Reads of the past take turns at it.
    pub visitor: Arc<tokio::sync::Mutex<Option<Visitor>>>,
    pub history_room: HistoryRoom,
}

impl Board {
    pub fn post(&self, status: WorldStatus) {
        *self.status.lock() = status;
    }

    pub fn status(&self) -> WorldStatus {
        WorldStatus {
            watchers: self.watchers.total() as u32,
            frames_served: self.frames_served.load(Ordering::Relaxed),
            recording: self.recording.lock().as_ref().map(|it| it.status()),
            ..self.status.lock().clone()
        }
    }

    pub fn swap_recording(&self, recording: Option<Arc<Recording>>) -> Option<Arc<Recording>> {
        std::mem::replace(&mut self.recording.lock(), recording)
    }

    /// Counts a watcher for as long as it holds the seat.
    pub fn seat_watcher(&self) -> Result<Share, Fault> {
        self.watchers.take(1, &WATCHERS)
    }

    pub fn tick_times(&self) -> &Histogram {
        self.tick_times.get_or_init(metrics::duration_histogram)
    }

    pub fn note_tick_time(&self, seconds: f64) {
        if metrics::are_served() {
            self.tick_times().observe(seconds);
        }
    }

    pub fn count_frame(&self) {
        self.frames_served.fetch_add(1, Ordering::Relaxed);
    }
}
