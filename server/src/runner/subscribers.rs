//! Observations that are queued for a reader every so many ticks. The world never waits for one.

use std::sync::Arc;

use tickd_engine::{Access, Selection};
use tickd_proto::Fault;
use tickd_proto::v1::{Selector, SubscribeRequest};
use tokio::sync::broadcast;

use super::Runner;
use super::lockstep::Observed;
use crate::limits::{MAX_QUEUED_OBSERVATION_BYTES, MAX_QUEUED_OBSERVATIONS};

/// An error is the last.
type Queued = Result<Observed, Fault>;

pub struct Subscriber {
    observe: Arc<Selection>,
    every: u64,
    /// When it is full the oldest goes, so a reader always hears of a gap.
    queue: broadcast::Sender<Queued>,
}

impl Runner {
    fn read_values(&self, field: &str, selectors: &[Selector]) -> Result<(Selection, Observed), Fault> {
        let selection = self.world.select(field, selectors, Access::Read)?;
        self.observe(&selection).map(|observed| (selection, observed))
    }

    /// Gives the present state, and the queue of later ones.
    pub fn subscribe(
        &mut self,
        request: &SubscribeRequest,
    ) -> Result<(Arc<Selection>, Observed, broadcast::Receiver<Queued>), Fault> {
        let every = request.every.unwrap_or(1);
        if every == 0 {
            return Err(Fault::invalid("every", "must be positive").with_value(0));
        }
        let (observe, observed) = self.read_values("observe", &request.observe)?;
        let fitting = MAX_QUEUED_OBSERVATION_BYTES / size_of_val(observed.values.as_slice()).max(1);
        let (queue, receiver) = broadcast::channel(fitting.clamp(2, MAX_QUEUED_OBSERVATIONS));
        let observe = Arc::new(observe);
        self.subscribers.retain(|subscriber| subscriber.queue.receiver_count() > 0);
        self.subscribers.push(Subscriber { observe: observe.clone(), every, queue });
        Ok((observe, observed, receiver))
    }

    /// After a tick.
    pub(super) fn feed_subscribers(&mut self) {
        let (tick, mut subscribers) = (self.world.name().tick, std::mem::take(&mut self.subscribers));
        subscribers.retain(|Subscriber { observe, every, queue }| {
            if self.world.failure().is_none() && !tick.is_multiple_of(*every) {
                return true;
            }
            let observed = self.observe(observe);
            observed.is_ok() & queue.send(observed).is_ok()
        });
        self.subscribers = subscribers;
    }
}
