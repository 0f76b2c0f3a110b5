//! Shares the server's memory for histories out among its worlds.

use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use tickd_proto::Fault;
use tickd_proto::limits::HISTORY_BYTES;

use crate::tally::{Share, Tally};

/// By every world of the process. A budget counts in full, so that no history is cut short by another's growth.
static TAKEN: LazyLock<Tally> = LazyLock::new(Tally::default);

/// It is given back when it is dropped.
#[derive(Clone)]
pub struct HistoryRoom(Arc<Mutex<Room>>);

struct Room {
    /// More than the budget only while there is a reservation.
    share: Share,
    budget_bytes: u64,
}

/// When it is dropped, what has not become the budget is given back.
pub struct Reservation(HistoryRoom);

impl Default for HistoryRoom {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(Room { share: TAKEN.empty_share(), budget_bytes: 0 })))
    }
}

impl HistoryRoom {
    /// Takes what this lacks of a budget, to hold while a change that may still be refused is made.
    pub fn reserve(&self, budget_bytes: usize) -> Result<Reservation, Fault> {
        let share = &mut self.0.lock().share;
        share.grow((budget_bytes as u64).saturating_sub(share.amount()), &HISTORY_BYTES).map_err(|_| {
            let fault = HISTORY_BYTES.exceeded_but("give this world or another a smaller history");
            fault.within("history_bytes").with_value(HISTORY_BYTES.show(budget_bytes as u64))
        })?;
        Ok(Reservation(self.clone()))
    }

    /// Any growth must have been reserved.
    pub fn set(&self, budget_bytes: usize) {
        let mut room = self.0.lock();
        if room.budget_bytes != budget_bytes as u64 {
            room.budget_bytes = budget_bytes as u64;
            room.share.shrink_to(budget_bytes as u64);
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let Room { share, budget_bytes } = &mut *self.0.0.lock();
        share.shrink_to(*budget_bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_counts_once_while_it_is_set_and_not_at_all_if_it_never_is() {
        let (two_fifths, [first, second, third]) = (HISTORY_BYTES.size() / 5 * 2, <[HistoryRoom; 3]>::default());
        let _setting = first.reserve(two_fifths).unwrap();
        first.set(two_fifths);
        let refused_change = second.reserve(two_fifths).unwrap();
        assert!(third.reserve(two_fifths).is_err());
        drop(refused_change);
        assert!(third.reserve(two_fifths).is_ok());
    }
}
