//! The thread that waits for the disk, so that a world's own never does.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::JoinHandle;
use std::time::Instant;

use tickd_engine::Checkpoint;
use tickd_proto::{Fault, FaultKind};

use super::record::Running;
use super::world_folder::WorldFolder;
use crate::limits::{MAX_SCRIBE_REPORTS, SYNC_PERIOD};
use crate::workers;

/// The state before record `number`.
pub struct Order {
    pub number: u64,
    pub checkpoint: Checkpoint,
    pub running: Running,
}

pub enum Report {
    /// With the file's size.
    Checkpointed(Result<usize, Fault>),
    NotSynced(Fault),
}

pub struct Scribe {
    orders: SyncSender<Order>,
    reports: Receiver<Report>,
    thread: JoinHandle<()>,
}

impl Scribe {
    pub fn start(folder: Arc<WorldFolder>) -> Result<Self, Fault> {
        let ((orders, inbox), (outbox, reports)) = (mpsc::sync_channel(1), mpsc::sync_channel(MAX_SCRIBE_REPORTS));
        let thread = workers::spawn("tickd-scribe", move || run(&folder, &inbox, &outbox))?;
        Ok(Self { orders, reports, thread })
    }

    /// The last order must have been reported on.
    pub fn order(&self, order: Order) -> Result<(), Fault> {
        self.orders.try_send(order).map_err(|_| crashed())
    }

    pub fn report(&self) -> Option<Report> {
        self.reports.try_recv().ok()
    }

    /// Waits for the thread to end, and gives its last reports.
    pub fn finish(self) -> Vec<Report> {
        drop(self.orders);
        let mut reports: Vec<_> = self.reports.iter().collect();
        reports.extend(self.thread.join().err().map(|_| Report::NotSynced(crashed())));
        reports
    }
}

fn run(folder: &WorldFolder, orders: &Receiver<Order>, reports: &SyncSender<Report>) {
    let mut sync_at = Instant::now() + SYNC_PERIOD;
    loop {
        if sync_at <= Instant::now() {
            sync_at = Instant::now() + SYNC_PERIOD;
            if let Err(fault) = folder.sync() {
                let _ = reports.send(Report::NotSynced(fault));
            }
        }
        match orders.recv_timeout(sync_at.saturating_duration_since(Instant::now())) {
            Ok(Order { number, checkpoint, running }) => {
                // A bug must not end the syncing in silence.
                let written = catch_unwind(AssertUnwindSafe(|| folder.write_checkpoint(number, &checkpoint, running)));
                let _ = reports.send(Report::Checkpointed(written.unwrap_or_else(|_| Err(crashed()))));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

fn crashed() -> Fault {
    Fault::new(FaultKind::Internal, "the thread that writes checkpoints has crashed")
}
