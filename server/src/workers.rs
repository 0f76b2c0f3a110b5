//! Threads that are kept waiting, because starting one takes longer than copying a small world.

use parking_lot::Mutex;
use tickd_engine::Worker;
use tickd_proto::Fault;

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
