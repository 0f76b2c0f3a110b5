//! Ticks that clients ask for. They run in order of arrival, one tick at a time.

use std::sync::Arc;
use std::time::Duration;

use tickd_engine::limits::DURATION_S;
use tickd_engine::time::{Span, Timeline};
use tickd_engine::{Applied, News, Snapshot, Until};
use tickd_proto::v1::{Command, Condition, Driver, Expectation, WorldStatus};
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
        checked_seconds("seconds", seconds).map(Self::Seconds)
    }

    pub fn span(self, timeline: &Timeline) -> Span {
        match self {
            Self::Ticks(ticks) => Span::ticks(ticks),
            Self::Seconds(seconds) => timeline.span(seconds),
        }
    }
}

pub fn checked_seconds(field: &str, seconds: f64) -> Result<f64, Fault> {
    let fault = || Fault::invalid(field, format!("must be from 0 to {:e}", DURATION_S.end())).with_number(seconds);
    if DURATION_S.contains(&seconds) { Ok(seconds) } else { Err(fault()) }
}

/// What a step is to do.
pub struct StepOrder {
    pub commands: Vec<Command>,
    pub amount: Amount,
    pub wants_events: bool,
    pub until: Vec<Condition>,
    pub expect: Option<Expectation>,
    /// Of the request, if the same one again is a retry.
    pub digest: Option<String>,
}

impl From<Amount> for StepOrder {
    fn from(amount: Amount) -> Self {
        Self { commands: Vec::new(), amount, wants_events: false, until: Vec::new(), expect: None, digest: None }
    }
}

/// A finished step.
#[derive(Clone, Debug)]
pub struct Stepped {
    pub status: WorldStatus,
    pub snapshot: Arc<Snapshot>,
    pub applied: Applied,
    pub news: News,
    pub met: Option<u32>,
}

pub struct StepJob {
    order: StepOrder,
    /// A single step is a person's key press, which should not wait for the pace.
    is_single: bool,
    progress: Option<Progress>,
    reply: Reply<Stepped>,
}

impl StepJob {
    pub fn has_begun(&self) -> bool {
        self.progress.is_some()
    }
}

struct Progress {
    epoch: u64,
    applied: Applied,
    /// Of the first event of this step, if they are wanted.
    cursor: Option<u64>,
    until: Until,
    met: Option<u32>,
    ticks_left: Span,
    /// The length of a tick when `ticks_left` was worked out.
    fixed_dt: f64,
}

impl Runner {
    pub fn step(&mut self, order: StepOrder, reply: Reply<Stepped>) {
        let outcome = self.retried(&order).or_else(|| self.check_steppable().err().map(Err));
        match outcome {
            Some(outcome) => drop(reply.send(outcome)),
            None => self.enqueue(StepJob { order, is_single: false, progress: None, reply }),
        }
    }

    pub fn single_step(&mut self, now: Duration, reply: Reply<Stepped>) {
        let ready = self.world.check_sound().and_then(|()| self.lockstep.controllers.check_all_joined());
        if let Err(fault) = ready.and_then(|()| self.pause(now)) {
            let _ = reply.send(Err(fault));
        } else if self.policy.driver == Driver::Client && self.lockstep.is_in_use() {
            self.lockstep.add_pass(now, reply);
        } else {
            self.enqueue_single(reply);
        }
    }

    /// Whether a client may make time pass by itself.
    pub(super) fn check_steppable(&self) -> Result<(), Fault> {
        self.check_unbatched()?;
        if self.policy.server_plays() && self.world.failure().is_none() {
            let fault = Fault::new(FaultKind::FailedPrecondition, "the server's clock is running this world");
            return Err(fault.with_remedy("pause it first, or set its driver to client"));
        }
        self.lockstep.controllers.check_none()
    }

    pub(super) fn check_expected(&self, expect: Option<Expectation>) -> Result<(), Fault> {
        let now = self.world.name();
        let Some(Expectation { epoch, tick }) = expect.filter(|it| (it.epoch, it.tick) != (now.epoch, now.tick)) else {
            return Ok(());
        };
        let problem =
            format!("is epoch {epoch}, tick {tick}, but the world is at epoch {}, tick {}", now.epoch, now.tick);
        Err(Fault::new(FaultKind::FailedPrecondition, problem).within("expect"))
    }

    pub(super) fn check_same_epoch(&self, epoch: u64) -> Result<(), Fault> {
        let aborted = || Fault::new(FaultKind::Aborted, "the world was reset, loaded, restored or rewound meanwhile");
        if epoch == self.world.name().epoch { Ok(()) } else { Err(aborted()) }
    }

    pub(super) fn cancelled() -> Fault {
        Fault::new(FaultKind::Aborted, "the step was cancelled")
    }

    pub(super) fn too_many_steps() -> Fault {
        Fault::new(
            FaultKind::ResourceExhausted,
            format!("the world has its limit of {MAX_QUEUED_STEPS} unfinished steps"),
        )
    }

    pub(super) fn enqueue_single(&mut self, reply: Reply<Stepped>) {
        self.enqueue(StepJob { order: Amount::Ticks(1).into(), is_single: true, progress: None, reply });
    }

    fn enqueue(&mut self, job: StepJob) {
        if self.steps.len() >= MAX_QUEUED_STEPS {
            self.steps.retain(|job| !job.reply.is_closed());
        }
        if self.steps.len() < MAX_QUEUED_STEPS {
            self.steps.push_back(job);
        } else {
            let _ = job.reply.send(Err(Self::too_many_steps()));
        }
    }

    fn retried(&self, order: &StepOrder) -> Option<Result<Stepped, Fault>> {
        self.last_step.as_ref().filter(|(digest, _)| order.digest.as_ref() == Some(digest)).map(|(_, it)| it.clone())
    }

    pub(super) fn poll_step(&mut self, now: Duration, mut job: StepJob) -> Next {
        // It may have been queued behind the step that it retries.
        if let Some(stepped) = self.retried(&job.order) {
            let _ = job.reply.send(stepped);
            return Next::Now;
        }
        let outcome = if job.reply.is_closed() { Err(Self::cancelled()) } else { self.continue_step(now, &mut job) };
        if let Ok(Some(next)) = outcome {
            self.steps.push_front(job);
            return next;
        }
        self.end_client_ticks(now);
        self.lockstep.goes_next = true;
        let has_begun = job.has_begun();
        let stepped = outcome.map(|_| match job.progress {
            Some(Progress { applied, cursor, met, .. }) => {
                Stepped { applied, news: self.news(cursor), met, ..self.stepped() }
            }
            None => self.stepped(),
        });
        if let Some(digest) = job.order.digest.filter(|_| has_begun) {
            self.last_step = Some((digest, stepped.clone()));
        }
        let _ = job.reply.send(stepped);
        Next::Now
    }

    pub(super) fn end_client_ticks(&mut self, now: Duration) {
        self.pacer.interrupt();
        if self.policy.server_plays() {
            // Play came during the step. The clock counts from here.
            self.clock.stop();
            self.settle(now);
        }
    }

    /// The present, as the end of a step that has nothing else to tell.
    pub(super) fn stepped(&mut self) -> Stepped {
        let (applied, news) = Default::default();
        Stepped { status: self.status(), snapshot: self.snapshot(), applied, news, met: None }
    }

    /// Runs the job's next tick if it is due. `None` means that the job is done.
    fn continue_step(&mut self, now: Duration, job: &mut StepJob) -> Result<Option<Next>, Fault> {
        // They may have joined since it was accepted.
        self.lockstep
            .controllers
            .check_none()
            .map_err(|it| if job.has_begun() { Fault::new(FaultKind::Aborted, it.problem()) } else { it })?;
        let progress = match &mut job.progress {
            Some(progress) => progress,
            unstarted => unstarted.insert(self.begin_step(now, &mut job.order)?),
        };
        self.check_same_epoch(progress.epoch)?;
        let timeline = self.world.timeline();
        if matches!(job.order.amount, Amount::Seconds(_)) && progress.fixed_dt != timeline.fixed_dt() {
            // Only a scaled world changes its step, and there a tick is one step.
            progress.ticks_left = timeline.span(progress.ticks_left.steps(1.0) * progress.fixed_dt);
            progress.fixed_dt = timeline.fixed_dt();
        }

        let mut rest = progress.ticks_left;
        let Some(length) = rest.next() else { return Ok(None) };
        self.source.check_next_tick(&self.world)?;
        let is_paced = self.policy.driver == Driver::Client && self.policy.is_paced() && !job.is_single;
        if is_paced && let Err(due) = self.pacer.admit(now, timeline.seconds_in(length), self.policy.speed) {
            return Ok(Some(Next::At(due)));
        }
        progress.ticks_left = rest;
        self.tick(now, length);
        self.source.check_sound(&self.world)?;
        progress.met = self.world.met(&mut progress.until);
        Ok((!rest.is_empty() && progress.met.is_none()).then_some(Next::Now))
    }

    fn begin_step(&mut self, now: Duration, order: &mut StepOrder) -> Result<Progress, Fault> {
        self.check_expected(order.expect)?;
        let until = self.world.until(&order.until, &order.commands)?;
        let cursor = order.wants_events.then(|| self.listen());
        let applied = self.apply(now, std::mem::take(&mut order.commands))?;
        let (epoch, timeline) = (self.world.name().epoch, self.world.timeline());
        let (ticks_left, fixed_dt) = (order.amount.span(timeline), timeline.fixed_dt());
        Ok(Progress { epoch, applied, cursor, until, met: None, ticks_left, fixed_dt })
    }
}
