//! Observations that are queued for a reader every so many ticks. The world never waits for one.

use std::sync::Arc;

use tickd_engine::{Access, Selection};
use tickd_proto::Fault;
use tickd_proto::v1::{Selector, SubscribeRequest};
use tokio::sync::mpsc::{self, error::TrySendError};

use super::Runner;
use super::lockstep::Observed;
use crate::limits::{MAX_QUEUED_OBSERVATION_BYTES, MAX_QUEUED_OBSERVATIONS};

/// An observation, and how many were missed just before it. An error is the last.
type Queued = Result<(Observed, u64), Fault>;

pub struct Subscriber {
    observe: Arc<Selection>,
    every: u64,
    missed: u64,
    queue: mpsc::Sender<Queued>,
}

impl Runner {
    pub fn read_values(&self, field: &str, selectors: &[Selector]) -> Result<(Selection, Observed), Fault> {
        let selection = self.world.select(field, selectors, Access::Read)?;
        self.observe(&selection).map(|observed| (selection, observed))
    }

    /// The queue starts with the present state.
    pub fn subscribe(&mut self, request: &SubscribeRequest) -> Result<(Arc<Selection>, mpsc::Receiver<Queued>), Fault> {
        let every = request.every.unwrap_or(1);
        if every == 0 {
            return Err(Fault::invalid("every", "must be positive").with_value(0));
        }
        let (observe, observed) = self.read_values("observe", &request.observe)?;
        let fitting = MAX_QUEUED_OBSERVATION_BYTES / size_of_val(observed.values.as_slice()).max(1);
        // One place is kept for the error that ends it.
        let (queue, receiver) = mpsc::channel(fitting.clamp(2, MAX_QUEUED_OBSERVATIONS) + 1);
        let _ = queue.try_send(Ok((observed, 0)));
        let observe = Arc::new(observe);
        self.subscribers.retain(|subscriber| !subscriber.queue.is_closed());
        self.subscribers.push(Subscriber { observe: observe.clone(), every, missed: 0, queue });
        Ok((observe, receiver))
    }

    /// After a tick.
    pub(super) fn feed_subscribers(&mut self) {
        let (tick, mut subscribers) = (self.world.name().tick, std::mem::take(&mut self.subscribers));
        subscribers.retain_mut(|Subscriber { observe, every, missed, queue }| {
            if self.world.failure().is_none() && (!tick.is_multiple_of(*every) || queue.capacity() <= 1) {
                *missed += u64::from(tick.is_multiple_of(*every));
                return !queue.is_closed();
            }
            let item = self.observe(observe).map(|observed| (observed, std::mem::take(missed)));
            let goes_on = item.is_ok();
            !matches!(queue.try_send(item), Err(TrySendError::Closed(_))) && goes_on
        });
        self.subscribers = subscribers;
    }
}
