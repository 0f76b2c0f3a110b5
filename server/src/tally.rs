//! A count of something that is held for a while, against a limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tickd_proto::Fault;
use tickd_proto::limits::Limit;

#[derive(Clone, Debug, Default)]
pub struct Tally(Arc<AtomicU64>);

/// It counts until it is dropped.
pub struct Share {
    tally: Tally,
    amount: u64,
}

impl Tally {
    pub fn take(&self, amount: u64, limit: &Limit) -> Result<Share, Fault> {
        let mut share = self.empty_share();
        share.grow(amount, limit).map(|()| share)
    }

    pub fn empty_share(&self) -> Share {
        Share { tally: self.clone(), amount: 0 }
    }

    pub fn total(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

impl Share {
    pub fn grow(&mut self, amount: u64, limit: &Limit) -> Result<(), Fault> {
        let within = |total: u64| total.checked_add(amount).filter(|&total| total <= limit.get());
        self.tally.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, within).map_err(|_| limit.exceeded())?;
        self.amount += amount;
        Ok(())
    }

    pub fn shrink_to(&mut self, amount: u64) {
        let excess = self.amount.saturating_sub(amount);
        self.tally.0.fetch_sub(excess, Ordering::Relaxed);
        self.amount -= excess;
    }

    pub fn amount(&self) -> u64 {
        self.amount
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
