//! Shares the server's memory for histories out among its worlds.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tickd_proto::Fault;
use tickd_proto::limits::HISTORY_BYTES;

/// By every world of the process. A budget counts in full, so that no history is cut short by another's growth.
static TAKEN: AtomicU64 = AtomicU64::new(0);

/// It is given back when it is dropped.
#[derive(Default)]
pub struct HistoryRoom(AtomicU64);

impl HistoryRoom {
    /// Takes what this lacks of a budget, to hold while a change that may still be refused is made.
    pub fn reserve(&self, budget_bytes: usize) -> Result<Self, Fault> {
        let more = (budget_bytes as u64).saturating_sub(self.0.load(Relaxed));
        let take = |taken: u64| taken.checked_add(more).filter(|&sum| more == 0 || sum <= HISTORY_BYTES.get());
        TAKEN.fetch_update(Relaxed, Relaxed, take).map(|_| Self(more.into())).map_err(|_| {
            let fault = HISTORY_BYTES.exceeded_but("give this world or another a smaller history");
            fault.within("history_bytes").with_value(HISTORY_BYTES.show(budget_bytes as u64))
        })
    }

    /// Any growth must have been reserved.
    pub fn set(&self, budget_bytes: usize) {
        let before = self.0.swap(budget_bytes as u64, Relaxed);
        if before != budget_bytes as u64 {
            TAKEN.fetch_add((budget_bytes as u64).wrapping_sub(before), Relaxed);
        }
    }
}

impl Drop for HistoryRoom {
    fn drop(&mut self) {
        self.set(0);
    }
}
