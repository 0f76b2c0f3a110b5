//! Threads. Those for worlds are kept waiting, because starting one takes longer than copying a small world.

use std::thread::{self, JoinHandle};

use parking_lot::Mutex;
use tickd_engine::Worker;
use tickd_proto::{Fault, FaultKind};

use crate::runner::CORES;

/// At most one for each core, which is what a call for rollouts takes.
static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

/// One that nobody else uses.
pub fn take() -> Result<Worker, Fault> {
    let waiting = IDLE.lock().pop();
    waiting.map_or_else(Worker::new, Ok)
}

/// No world may step on it any more.
pub fn give_back(worker: Worker) {
    let mut idle = IDLE.lock();
    if idle.len() < *CORES {
        idle.push(worker);
    }
}

/// For when no reply waits. If no thread can be started, the next [`take`] says so.
pub fn keep_one_ready() {
    let is_needed = IDLE.lock().is_empty();
    if is_needed && let Ok(worker) = Worker::new() {
        give_back(worker);
    }
}

/// A plain thread, for work that waits for a disk.
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>, Fault> {
    let started = thread::Builder::new().name(name.to_owned()).spawn(work);
    started.map_err(|error| Fault::new(FaultKind::ResourceExhausted, format!("cannot start a thread: {error}")))
}
