//! How a world's thread waits for its next call.
//!
//! It paces itself with `recv_timeout`, which wakes within 0.1 ms where tokio's timers take over 1 ms.

use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError};
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;

use super::CORES;
use crate::limits::MAX_SPIN;

/// Half of the cores are left to the clients and the network. With one core, no thread stays awake.
static SPINNERS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(*CORES / 2));

pub struct Inbox<T> {
    calls: Receiver<T>,
    /// Whether the call after the last step came within [`MAX_SPIN`].
    was_prompt: bool,
}

impl<T> Inbox<T> {
    pub fn new(calls: Receiver<T>) -> Self {
        Self { calls, was_prompt: false }
    }

    /// With no `timeout`, for as long as it takes.
    pub fn wait(&self, timeout: Option<Duration>) -> Result<T, RecvTimeoutError> {
        match timeout {
            Some(Duration::ZERO) => self.calls.try_recv().map_err(|error| match error {
                TryRecvError::Empty => RecvTimeoutError::Timeout,
                TryRecvError::Disconnected => RecvTimeoutError::Disconnected,
            }),
            Some(timeout) => self.calls.recv_timeout(timeout),
            None => Ok(self.calls.recv()?),
        }
    }

    /// The same after a client's step. A thread that sleeps wakes late and with cold caches, which in a tight control
    /// loop costs as much as the tick. So it stays awake for a client that has been prompt.
    pub fn wait_for_next_step(&mut self, timeout: Option<Duration>) -> Result<T, RecvTimeoutError> {
        let (start, spin) = (Instant::now(), timeout.map_or(MAX_SPIN, |timeout| timeout.min(MAX_SPIN)));
        if self.was_prompt
            && let Ok(_permit) = SPINNERS.try_acquire()
        {
            while start.elapsed() < spin {
                if let Ok(call) = self.calls.try_recv() {
                    return Ok(call);
                }
                std::thread::yield_now();
            }
        }
        let call = self.wait(timeout.map(|timeout| timeout.saturating_sub(start.elapsed())));
        self.was_prompt = start.elapsed() < MAX_SPIN;
        call
    }

    /// The calls that have come already.
    pub fn waiting(&self) -> impl Iterator<Item = T> {
        self.calls.try_iter()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn a_thread_that_stays_awake_gets_calls_in_order_and_sees_the_end() {
        let (sender, calls) = channel();
        let mut inbox = Inbox::new(calls);
        (1..=2).for_each(|call| sender.send(call).unwrap());
        drop(sender);
        for expected in [Ok(1), Ok(2), Err(RecvTimeoutError::Disconnected)] {
            inbox.was_prompt = true;
            assert_eq!(inbox.wait_for_next_step(None), expected);
        }
    }

    #[test]
    fn a_client_that_was_slow_once_is_not_stayed_awake_for() {
        let (_sender, calls) = channel::<()>();
        let mut inbox = Inbox { calls, was_prompt: true };
        assert_eq!(inbox.wait_for_next_step(Some(2 * MAX_SPIN)), Err(RecvTimeoutError::Timeout));
        assert!(!inbox.was_prompt);
    }
}
