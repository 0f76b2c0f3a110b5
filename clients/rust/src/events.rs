use std::collections::VecDeque;

use tickd_proto::v1;

use crate::limits::MAX_QUEUED_EVENTS;

/// The contact and trigger events of a stretch of time.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Events {
    /// Oldest first.
    pub events: Vec<v1::Event>,
    /// How many more there were, which did not fit in a queue on the server or here.
    pub missed: u64,
}

/// Events that wait for a watcher's reader. When it is full the oldest go, and are counted.
#[derive(Debug, Default)]
pub(crate) struct EventQueue {
    events: VecDeque<v1::Event>,
    missed: u64,
}

impl EventQueue {
    pub fn push(&mut self, events: Vec<v1::Event>, missed: u64) {
        self.events.extend(events);
        let excess = self.events.len().saturating_sub(MAX_QUEUED_EVENTS);
        self.events.drain(..excess);
        self.missed = self.missed.saturating_add(missed).saturating_add(excess as u64);
    }

    pub fn take(&mut self) -> Events {
        let Self { events, missed } = std::mem::take(self);
        Events { events: events.into(), missed }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_keeps_the_newest_and_counts_the_rest() {
        let at = |tick| v1::Event { tick, ..Default::default() };
        let full = MAX_QUEUED_EVENTS as u64;
        let mut queue = EventQueue::default();
        queue.push((0..full).map(at).collect(), 5);
        queue.push(vec![at(full), at(full + 1)], 0);
        assert_eq!(queue.take(), Events { events: (2..full + 2).map(at).collect(), missed: 7 });
        assert_eq!(queue.take(), Events::default());
    }
}
