//! The bounded queue between a world and its recording's writer.
//!
//! The writer takes items in batches, so that a tick need not wake a thread.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::limits::{MAX_RECORDING_QUEUE_BYTES, RECORDING_FLUSH_INTERVAL};

/// The writer is woken for this much, long before the queue is full.
const BATCH_BYTES: usize = 256 << 10;
/// How often a wait for room is reported while it lasts.
const WAIT_SLICE: Duration = Duration::from_millis(100);

pub struct Queue<T> {
    waiting: Mutex<Batch<T>>,
    changed: Condvar,
}

pub struct Batch<T> {
    pub items: Vec<T>,
    /// Items pushed since the queue was made, these among them.
    pub pushed: u64,
    /// Somebody waits to see these in the file.
    pub is_awaited: bool,
    pub is_last: bool,
    bytes: usize,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        let waiting = Batch { items: Vec::new(), pushed: 0, is_awaited: false, is_last: false, bytes: 0 };
        Self { waiting: Mutex::new(waiting), changed: Condvar::new() }
    }
}

impl<T> Queue<T> {
    /// Says whether the item went in. While it waits for room it tells `goes_on` of each stretch of time that passes.
    pub fn push(&self, item: T, bytes: usize, mut goes_on: impl FnMut(Duration) -> bool) -> bool {
        let is_full = |it: &mut Batch<T>| it.bytes >= MAX_RECORDING_QUEUE_BYTES && !it.is_last;
        let mut waiting = self.waiting.lock();
        while is_full(&mut waiting) {
            let began = Instant::now();
            self.changed.wait_while_for(&mut waiting, is_full, WAIT_SLICE);
            if !MutexGuard::unlocked(&mut waiting, || goes_on(began.elapsed())) {
                return false;
            }
        }
        if waiting.is_last {
            return false;
        }
        let was_small = waiting.bytes < BATCH_BYTES;
        waiting.items.push(item);
        waiting.pushed += 1;
        waiting.bytes += bytes;
        if was_small && waiting.bytes >= BATCH_BYTES {
            self.changed.notify_all();
        }
        true
    }

    /// Wakes the writer, and gives the count of items so far.
    pub fn hurry(&self) -> u64 {
        let mut waiting = self.waiting.lock();
        waiting.is_awaited = true;
        self.changed.notify_all();
        waiting.pushed
    }

    pub fn close(&self) {
        self.waiting.lock().is_last = true;
        self.changed.notify_all();
    }

    /// Waits for a batch's worth, but no longer than the flush interval.
    pub fn take(&self) -> Batch<T> {
        let can_wait = |it: &mut Batch<T>| it.bytes < BATCH_BYTES && !it.is_awaited && !it.is_last;
        let mut waiting = self.waiting.lock();
        self.changed.wait_while_for(&mut waiting, can_wait, RECORDING_FLUSH_INTERVAL);
        let next = Batch { items: Vec::new(), is_awaited: false, bytes: 0, ..*waiting };
        self.changed.notify_all();
        std::mem::replace(&mut waiting, next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn full() -> Queue<&'static str> {
        let queue = Queue::default();
        assert!(queue.push("first", MAX_RECORDING_QUEUE_BYTES, |_| unreachable!("it is empty")));
        queue
    }

    #[test]
    fn a_wait_for_room_is_reported_and_loses_nothing() {
        let (queue, mut taken) = (full(), Vec::new());
        assert!(queue.push("second", 1, |waited| {
            assert!(waited >= WAIT_SLICE);
            taken = queue.take().items;
            true
        }));
        assert_eq!(queue.hurry(), 2);
        assert_eq!((taken, queue.take().items), (vec!["first"], vec!["second"]));
    }

    #[test]
    fn a_wait_can_be_given_up_and_a_closed_queue_never_waits() {
        let queue = full();
        assert!(!queue.push("second", 1, |_| false));
        queue.close();
        assert!(!queue.push("third", 1, |_| unreachable!("it is closed")));
        let batch = queue.take();
        assert_eq!((batch.items, batch.is_last), (vec!["first"], true));
    }
}
