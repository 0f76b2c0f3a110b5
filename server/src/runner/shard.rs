//! The worlds of a batch that one thread owns. They answer calls as any world does, but only the batch ticks them.

use std::sync::Arc;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tickd_engine::time::TickLength;
use tickd_engine::{Worker, World};
use tickd_proto::v1::{Command, Reset};
use tickd_proto::{Fault, FaultKind};

use super::board::Board;
use super::lockstep::{Observed, forces};
use super::thread::{Call, WhenFull};
use super::{Policy, Runner, WorldHandle};
use crate::batch::Plan;
use crate::limits::MAX_QUEUED_CALLS;

/// Its thread ends when this and every handle that it gave are dropped, or when it is told to.
pub struct Shard(Vec<WorldHandle>);

/// What one world of a batch is to do.
pub enum Order<'a> {
    /// With a start.
    Reset(Option<&'a [f64]>),
    /// With an action, for this many ticks.
    Step(Option<&'a [f64]>, u32),
}

impl Shard {
    /// There must be a world.
    pub fn start(worlds: Vec<(String, World)>, worker: &Worker) -> Self {
        let (calls, inbox) = mpsc::sync_channel::<Call>(MAX_QUEUED_CALLS);
        let policy = Policy { threads: 1, ..Policy::default() };
        let run = |(name, world)| {
            let mut runner = Runner::around(name, world, policy, Arc::<Board>::default());
            runner.is_in_batch = true;
            runner.scale_step();
            runner.settle(Duration::ZERO);
            runner
        };
        let mut runners: Vec<_> = worlds.into_iter().map(run).collect();
        let handles =
            runners.iter().enumerate().map(|(place, it)| WorldHandle::new(calls.clone(), place, it.board.clone()));
        let shard = Self(handles.collect());
        worker.spawn(move || {
            let origin = Instant::now();
            while let Some(call) = inbox.recv().ok().filter(|_| runners[0].board.ended.get().is_none()) {
                call(&mut runners, origin.elapsed());
            }
        });
        shard
    }

    pub fn world(&self, place: usize) -> Option<WorldHandle> {
        self.0.get(place).cloned()
    }

    pub fn end(&self, reason: &Fault) {
        self.0.iter().rev().for_each(|world| world.end(reason.clone()));
    }

    /// Starts `work` on each world at once, and gives the way to wait for the results.
    pub fn for_each<T, W>(&self, work: W) -> impl Future<Output = Result<Vec<T>, Fault>> + use<T, W>
    where
        T: Send + 'static,
        W: Fn(usize, &mut Runner, Duration) -> T + Send + 'static,
    {
        self.0[0].send(WhenFull::Wait, move |runners, now, reply| {
            let results = runners.iter_mut().enumerate().map(|(place, runner)| work(place, runner, now));
            let _ = reply.send(Ok(results.collect()));
        })
    }
}

impl Runner {
    pub fn step_in_batch(&mut self, now: Duration, plan: &Plan, order: Order) -> Result<Observed, Fault> {
        let (mut commands, selection, values, ticks) = match order {
            Order::Reset(start) => (vec![Command::from(Reset {})], &plan.start, start, 0),
            Order::Step(action, ticks) => (Vec::new(), &plan.act, action, ticks),
        };
        let action = values.map(|values| selection.commands(values, None)).unwrap_or_default();
        let forces = forces(&action, ticks);
        commands.extend(action);
        let warnings = self.apply(now, commands)?.warnings;
        for tick in 0..ticks {
            self.world.check_sound()?;
            self.board.ended.get().cloned().map_or(Ok(()), Err)?;
            self.push_again(now, if tick == 0 { &[] } else { &forces });
            self.tick(now, TickLength::Whole);
        }
        self.observe(&plan.observe).map(|observed| Observed { warnings, ..observed })
    }

    pub(super) fn check_unbatched(&self) -> Result<(), Fault> {
        let fault = || {
            Fault::new(FaultKind::FailedPrecondition, "the world belongs to a batch, which alone makes its time pass")
        };
        if self.is_in_batch { Err(fault().with_remedy("step the batch")) } else { Ok(()) }
    }
}
