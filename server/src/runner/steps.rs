//! Ticks that clients ask for. They run in order of arrival, one tick at a time.

use std::sync::Arc;
use std::time::Duration;

use tickd_engine::limits::DURATION_S;
use tickd_engine::time::{Span, Timeline};
use tickd_engine::{Applied, News, Snapshot};
use tickd_proto::v1::{Command, Driver, WorldStatus};
use tickd_proto::{Fault, FaultKind};

use super::{Next, Reply, Runner};
use crate::limits::MAX_QUEUED_STEPS;

/// How far to step.
#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Ticks(u64),
    /// Simulated seconds.
    Seconds(f64),
}

impl Amount {
    pub fn seconds(seconds: f64) -> Result<Self, Fault> {
        let problem = || format!("must be from 0 to {:e}", DURATION_S.end());
        let amount = DURATION_S.contains(&seconds).then_some(Self::Seconds(seconds));
        amount.ok_or_else(|| Fault::invalid("seconds", problem()).with_number(seconds))
    }

    pub fn span(self, timeline: &Timeline) -> Span {
        match self {
            Self::Ticks(ticks) => Span::ticks(ticks),
            Self::Seconds(seconds) => timeline.span(seconds),
        }
    }
}

/// A finished step.
#[derive(Debug)]
pub struct Stepped {
    pub status: WorldStatus,
    pub snapshot: Arc<Snapshot>,
    pub applied: Applied,
    pub news: News,
}

pub struct StepJob {
    commands: Vec<Command>,
    amount: Amount,
    wants_events: bool,
    /// A single step is a person's key press, which should not wait for the pace.
    is_single: bool,
    progress: Option<Progress>,
    reply: Reply<Stepped>,
}

struct Progress {
    epoch: u64,
    applied: Applied,
    /// Of the first event of this step, if they are wanted.
    cursor: Option<u64>,
    ticks_left: Span,
    /// The length of a tick when `ticks_left` was worked out.
    fixed_dt: f64,
}

impl Runner {
    pub fn step(&mut self, commands: Vec<Command>, amount: Amount, wants_events: bool, reply: Reply<Stepped>) {
        if self.policy.server_plays() && self.world.failure().is_none() {
            let fault = Fault::new(FaultKind::FailedPrecondition, "the server's clock is running this world")
                .with_remedy("pause it first, or set its driver to client");
            let _ = reply.send(Err(fault));
            return;
        }
        self.enqueue(StepJob { commands, amount, wants_events, is_single: false, progress: None, reply });
    }

    pub fn single_step(&mut self, now: Duration, reply: Reply<Stepped>) {
        if let Err(fault) = self.world.check_sound().and_then(|()| self.pause(now)) {
            let _ = reply.send(Err(fault));
            return;
        }
        self.enqueue(StepJob {
            commands: Vec::new(),
            amount: Amount::Ticks(1),
            wants_events: false,
            is_single: true,
            progress: None,
            reply,
        });
    }

    fn enqueue(&mut self, job: StepJob) {
        if self.steps.len() >= MAX_QUEUED_STEPS {
            self.steps.retain(|job| !job.reply.is_closed());
        }
        if self.steps.len() < MAX_QUEUED_STEPS {
            self.steps.push_back(job);
        } else {
            let problem = format!("the world has its limit of {MAX_QUEUED_STEPS} unfinished steps");
            let _ = job.reply.send(Err(Fault::new(FaultKind::ResourceExhausted, problem)));
        }
    }

    pub(super) fn poll_step(&mut self, now: Duration, mut job: StepJob) -> Next {
        let outcome = if job.reply.is_closed() {
            Err(Fault::new(FaultKind::Aborted, "the step was cancelled"))
        } else {
            self.continue_step(now, &mut job)
        };
        let applied = match outcome {
            Ok(Some(next)) => {
                self.steps.push_front(job);
                return next;
            }
            Ok(None) => Ok(job.progress.map(|progress| (progress.applied, progress.cursor)).unwrap_or_default()),
            Err(fault) => Err(fault),
        };
        self.pacer.interrupt();
        if self.policy.server_plays() {
            // Play came during the step. The clock counts from here.
            self.clock.stop();
            self.settle(now);
        }
        let stepped = applied.map(|(applied, cursor)| Stepped {
            status: self.status(),
            snapshot: self.snapshot(),
            applied,
            news: self.news(cursor),
        });
        let _ = job.reply.send(stepped);
        Next::Now
    }

    /// Runs the job's next tick if it is due. `None` means that the job is done.
    fn continue_step(&mut self, now: Duration, job: &mut StepJob) -> Result<Option<Next>, Fault> {
        let progress = match &mut job.progress {
            Some(progress) => progress,
            unstarted => unstarted.insert(self.begin_step(
                now,
                std::mem::take(&mut job.commands),
                job.amount,
                job.wants_events,
            )?),
        };
        if progress.epoch != self.world.name().epoch {
            return Err(Fault::new(FaultKind::Aborted, "the world was reset or loaded during the step"));
        }
        let timeline = self.world.timeline();
        if matches!(job.amount, Amount::Seconds(_)) && progress.fixed_dt != timeline.fixed_dt() {
            // Only a scaled world changes its step, and there a tick is one step.
            progress.ticks_left = timeline.span(progress.ticks_left.steps(1.0) * progress.fixed_dt);
            progress.fixed_dt = timeline.fixed_dt();
        }

        let mut rest = progress.ticks_left;
        let Some(length) = rest.next() else { return Ok(None) };
        self.world.check_sound()?;
        let is_paced = self.policy.driver == Driver::Client && self.policy.is_paced() && !job.is_single;
        if is_paced && let Err(due) = self.pacer.admit(now, timeline.seconds_in(length), self.policy.speed) {
            return Ok(Some(Next::At(due)));
        }
        progress.ticks_left = rest;
        self.tick(now, length);
        self.world.check_sound()?;
        Ok((!rest.is_empty()).then_some(Next::Now))
    }

    fn begin_step(
        &mut self,
        now: Duration,
        commands: Vec<Command>,
        amount: Amount,
        wants_events: bool,
    ) -> Result<Progress, Fault> {
        let cursor = wants_events.then(|| self.listen());
        let applied = self.apply(now, commands)?;
        let timeline = self.world.timeline();
        let ticks_left = amount.span(timeline);
        Ok(Progress { epoch: self.world.name().epoch, applied, cursor, ticks_left, fixed_dt: timeline.fixed_dt() })
    }
}
