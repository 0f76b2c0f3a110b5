use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};
use tickd_proto::{Fault, FaultKind};

/// One thread that steps worlds.
///
/// Two worlds that step at once inside one rayon pool deadlock, and a world with no pool uses the global one. So every
/// world has a pool, and any pool that worlds share has a single thread.
#[derive(Clone, Debug)]
pub struct Worker(pub(crate) Arc<ThreadPool>);

impl Worker {
    pub fn new() -> Result<Self, Fault> {
        pool(1).map(Self)
    }

    /// Runs `job` on the worker's thread, from where stepping its worlds costs no hand-over.
    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        self.0.spawn(job);
    }

    /// As [`Self::spawn`], and waits for the result.
    pub fn run<T: Send>(&self, job: impl FnOnce() -> T + Send) -> T {
        self.0.install(job)
    }
}

pub(crate) fn pool(threads: usize) -> Result<Arc<ThreadPool>, Fault> {
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|_| "tickd-world".to_owned())
        // The panic hook has reported it. With no handler rayon would abort every other world too.
        .panic_handler(drop)
        .build()
        .map(Arc::new)
        .map_err(|error| Fault::new(FaultKind::ResourceExhausted, format!("cannot start a thread: {error}")))
}
