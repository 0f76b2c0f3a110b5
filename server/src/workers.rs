//! Threads that are kept waiting, because starting one takes longer than copying a small world.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tickd_engine::Worker;
use tickd_proto::Fault;

use crate::runner::CORES;

/// At most one for each core, which is what a call for rollouts takes.
static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

/// One that nobody else uses.
pub fn take() -> Result<Worker, Fault> {
    let waiting = idle().pop();
    waiting.map_or_else(Worker::new, Ok)
}

/// No world may step on it any more.
pub fn give_back(worker: Worker) {
    let mut idle = idle();
    if idle.len() < *CORES {
        idle.push(worker);
    }
}

/// For when no reply waits. If no thread can be started, the next [`take`] says so.
pub fn keep_one_ready() {
    let is_needed = idle().is_empty();
    if is_needed && let Ok(worker) = Worker::new() {
        give_back(worker);
    }
}

fn idle() -> MutexGuard<'static, Vec<Worker>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}
