//! Runs a runner on a thread of its own, and lets async code call it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender, TrySendError};
use std::time::{Duration, Instant};

use prometheus_client::metrics::histogram::Histogram;
use tickd_engine::Worker;
use tickd_proto::v1::{RunPolicy, WorldStatus};
use tickd_proto::{Fault, FaultKind};
use tokio::sync::oneshot;

use super::board::Board;
use super::inbox::Inbox;
use super::past::Visitor;
use super::{Changed, Next, Reply, Runner, Seed};
use crate::leases::LeaseNumber;
use crate::limits::{MAX_CALLS_BETWEEN_TICKS, MAX_QUEUED_CALLS};
use crate::tally::Share;
use crate::workers;

/// In the running mean of what a tick takes.
const NEWEST_TICK_SHARE: f64 = 0.1;

/// It is given all of the worlds that its thread owns.
pub(super) type Call = Box<dyn FnOnce(&mut [Runner], Duration) + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WhenFull {
    Refuse,
    /// For a batch's step, which other threads may have begun.
    Wait,
}

/// The way to a running world. The world ends when it is told to, or when the last handle is dropped.
#[derive(Clone)]
pub struct WorldHandle {
    calls: SyncSender<Call>,
    /// Among the worlds of its thread.
    place: usize,
    board: Arc<Board>,
    pub lease: Option<LeaseNumber>,
}

impl WorldHandle {
    pub(super) fn new(calls: SyncSender<Call>, place: usize, board: Arc<Board>) -> Self {
        Self { calls, place, board, lease: None }
    }

    pub async fn start(name: String, seed: Seed, policy: RunPolicy) -> Result<(Self, Changed), Fault> {
        Self::start_with(move |worker, board| Runner::new(Duration::ZERO, name, seed, policy, worker, board)).await
    }

    /// `build` runs on the world's thread.
    pub(super) async fn start_with(
        build: impl FnOnce(&Worker, Arc<Board>) -> Result<(Runner, Changed), Fault> + Send + 'static,
    ) -> Result<(Self, Changed), Fault> {
        let (calls, inbox) = mpsc::sync_channel(MAX_QUEUED_CALLS);
        let handle = Self::new(calls, 0, Arc::default());
        let (reply, created) = oneshot::channel();
        let (worker, board) = (workers::take()?, handle.board.clone());
        worker.clone().spawn(move || match build(&worker, board) {
            Ok((runner, created)) => {
                let _ = reply.send(Ok(created));
                workers::keep_one_ready();
                run(runner, Inbox::new(inbox));
                workers::give_back(worker);
            }
            Err(fault) => drop(reply.send(Err(fault))),
        });
        let created = created.await.map_err(|_| why_ended(&handle.board))??;
        Ok((handle, created))
    }

    /// Runs `call` between two ticks.
    pub async fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&mut Runner, Duration) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        self.call_later(|runner, now, reply| drop(reply.send(call(runner, now)))).await
    }

    /// Runs `call` between two ticks, and waits for it to use its reply. Dropping the future closes the reply.
    pub async fn call_later<T: Send + 'static>(
        &self,
        call: impl FnOnce(&mut Runner, Duration, Reply<T>) + Send + 'static,
    ) -> Result<T, Fault> {
        let place = self.place;
        self.send(WhenFull::Refuse, move |runners, now, reply| call(&mut runners[place], now, reply)).await
    }

    /// Queues `call` at once, whether or not its answer is ever waited for.
    pub(super) fn send<T, C>(&self, when_full: WhenFull, call: C) -> impl Future<Output = Result<T, Fault>> + use<T, C>
    where
        T: Send + 'static,
        C: FnOnce(&mut [Runner], Duration, Reply<T>) + Send + 'static,
    {
        let ((reply, answer), board) = (oneshot::channel(), self.board.clone());
        let sent = match self.calls.try_send(Box::new(|runners, now| call(runners, now, reply))) {
            Ok(()) => Ok(()),
            Err(TrySendError::Disconnected(_)) => Err(why_ended(&board)),
            Err(TrySendError::Full(call)) if when_full == WhenFull::Wait => {
                let calls = self.calls.clone();
                tokio::task::spawn_blocking(move || drop(calls.send(call)));
                Ok(())
            }
            Err(TrySendError::Full(_)) => Err(Fault::new(
                FaultKind::ResourceExhausted,
                format!("the world has its limit of {MAX_QUEUED_CALLS} waiting calls"),
            )),
        };
        async move {
            sent?;
            answer.await.map_err(|_| why_ended(&board))?
        }
    }

    /// Waits until the world is told to end, and says why.
    pub async fn ended(&self) -> Fault {
        self.board.ended.wait().await.clone()
    }

    /// Never waits for the world's thread.
    pub fn status(&self) -> WorldStatus {
        self.board.status()
    }

    pub(super) fn visitor(&self) -> Arc<tokio::sync::Mutex<Option<Visitor>>> {
        self.board.visitor.clone()
    }

    pub fn seat_watcher(&self) -> Result<Share, Fault> {
        self.board.seat_watcher()
    }

    pub fn tick_times(&self) -> &Histogram {
        self.board.tick_times()
    }

    pub fn skipped_frames(&self) -> u64 {
        self.board.skipped_frames.load(Ordering::Relaxed)
    }

    pub fn count_skipped_frames(&self, frames: u64) {
        self.board.skipped_frames.fetch_add(frames, Ordering::Relaxed);
    }

    /// Ends the world after its present tick. Every waiting and later call fails with `reason`.
    pub fn end(&self, reason: Fault) {
        let _ = self.board.ended.set(reason);
        // Another world can have it at once, though this one's thread is still ending.
        self.board.history_room.set(0);
        // Wakes the thread. If its queue is full it is awake already.
        let _ = self.calls.try_send(Box::new(|_, _| {}));
    }
}

fn why_ended(board: &Board) -> Fault {
    let crashed = || Fault::new(FaultKind::Internal, "the world's thread has crashed").with_remedy("delete the world");
    board.ended.get().cloned().unwrap_or_else(crashed)
}

fn run(mut runner: Runner, mut inbox: Inbox<Call>) {
    let (origin, mut has_ticked) = (Instant::now(), false);
    while runner.board.ended.get().is_none() {
        let (tick, now) = (runner.world.name().tick, origin.elapsed());
        let next = runner.poll_storage(now).min(runner.poll(now));
        if runner.world.name().tick != tick {
            has_ticked = true;
            let share = if runner.tick_wall_time == 0.0 { 1.0 } else { NEWEST_TICK_SHARE };
            let seconds = (origin.elapsed() - now).as_secs_f64();
            runner.tick_wall_time += share * (seconds - runner.tick_wall_time);
            runner.board.note_tick_time(seconds);
        }
        let timeout = match next {
            Next::Now => Some(Duration::ZERO),
            Next::At(wake) => Some(wake.saturating_sub(origin.elapsed())),
            Next::OnCall => None,
        };
        let was_stepped = next != Next::Now && std::mem::take(&mut has_ticked) && !runner.policy.is_paced();
        let first = if was_stepped { inbox.wait_for_next_step(timeout) } else { inbox.wait(timeout) };
        match first {
            Ok(first) => {
                for call in std::iter::once(first).chain(inbox.waiting()).take(MAX_CALLS_BETWEEN_TICKS) {
                    call(std::slice::from_mut(&mut runner), origin.elapsed());
                }
            }
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
    runner.close_storage();
    runner.board.history_room.set(0);
}
