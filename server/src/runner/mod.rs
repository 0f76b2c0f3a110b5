//! The single owner of a world: decides when it ticks, and applies calls between ticks.
//!
//! `Runner` neither sleeps nor reads a clock. `thread` gives it the time and does its waiting.

mod board;
mod controllers;
mod fanout;
mod history_room;
mod inbox;
mod journal;
mod jumps;
mod lockstep;
mod past;
mod playback;
mod policy;
mod recording;
mod replay;
mod seed;
mod shard;
mod source;
mod steps;
mod storage;
mod subscribers;
#[cfg(test)]
mod tests;
mod thread;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tickd_engine::time::{Clock, Pacer, SpeedMeter, TickLength};
use tickd_engine::{Applied, MarkerSet, World};
use tickd_proto::Fault;
use tickd_proto::v1::{Command, Marker, SetStepDuration, StepPolicy, WorldStatus};
use tokio::sync::oneshot;

use self::board::Board;
use self::fanout::Fanout;
pub use self::fanout::Picture;
use self::lockstep::Lockstep;
pub use self::lockstep::{Binding, Observed, Turn, forces};
use self::policy::Proposal;
pub use self::policy::{CORES, GIVEN_CORES, Policy};
pub use self::seed::Seed;
pub use self::shard::{Order, Shard};
use self::source::Source;
use self::steps::StepJob;
pub use self::steps::{Amount, StepOrder, Stepped, checked_seconds};
use self::subscribers::Subscriber;
pub use self::thread::WorldHandle;
use crate::recording::Recorder;
use crate::state_dir::Keeper;

/// A world that clients have stopped stepping reads as standing still after this long.
const IDLE_AFTER: Duration = Duration::from_secs(1);

pub type Reply<T> = oneshot::Sender<Result<T, Fault>>;

/// The answer to a call that changed a world or how it runs.
#[derive(Debug)]
pub struct Changed {
    pub status: WorldStatus,
    pub warnings: Vec<String>,
}

/// When a runner next has work of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Next {
    Now,
    At(Duration),
    OnCall,
}

pub struct Runner {
    name: String,
    world: World,
    scene_epoch: u64,
    policy: Policy,
    pause_at_tick: Option<u64>,
    clock: Clock,
    /// The epoch that the clock was made for.
    clock_epoch: u64,
    pacer: Pacer,
    meter: SpeedMeter,
    steps: VecDeque<StepJob>,
    /// The last step that gave an expectation and began, by the digest of its request.
    last_step: Option<(String, Result<Stepped, Fault>)>,
    lockstep: Lockstep,
    subscribers: Vec<Subscriber>,
    is_in_batch: bool,
    source: Source,
    recorder: Option<Recorder>,
    markers: MarkerSet,
    keeper: Option<Keeper>,
    /// A running mean, in wall seconds.
    tick_wall_time: f64,
    fanout: Fanout,
    board: Arc<Board>,
}

impl Runner {
    fn around(name: String, world: World, policy: Policy, board: Arc<Board>) -> Self {
        Self {
            name,
            clock: Clock::new(&world.timing(), world.timeline().tick_rate(), policy.speed),
            clock_epoch: world.name().epoch,
            world,
            scene_epoch: 0,
            policy,
            pause_at_tick: None,
            pacer: Pacer::default(),
            meter: SpeedMeter::default(),
            steps: VecDeque::new(),
            last_step: None,
            lockstep: Lockstep::default(),
            subscribers: Vec::new(),
            is_in_batch: false,
            source: Source::Physics(None),
            recorder: None,
            markers: MarkerSet::default(),
            keeper: None,
            tick_wall_time: 0.0,
            fanout: Fanout::default(),
            board,
        }
    }

    pub fn set_markers(&mut self, remove: &[String], markers: Vec<Marker>) -> Result<(), Fault> {
        self.markers.change(remove, markers).map(|()| self.publish())
    }

    pub fn apply(&mut self, now: Duration, commands: Vec<Command>) -> Result<Applied, Fault> {
        if commands.is_empty() {
            return Ok(Applied::default());
        }
        self.check_live()?;
        let applied = self.world.apply(commands);
        self.settle(now);
        applied
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn status(&self) -> WorldStatus {
        self.board.status()
    }

    fn check_live(&self) -> Result<(), Fault> {
        self.source.check_live()
    }

    /// Runs at most one tick, so that calls are answered between any two.
    fn poll(&mut self, now: Duration) -> Next {
        // A turn or a step that has begun goes first, so that nobody else's ticks come in the middle of it.
        let may_turn = self.steps.front().is_none_or(|job| !job.has_begun() && self.lockstep.goes_next);
        let lockstep = (may_turn || self.lockstep.has_begun_turn()).then(|| self.poll_lockstep(now)).flatten();
        if let Some(next) = lockstep.filter(|&next| next == Next::Now || self.has_due_turn()) {
            return next;
        }
        if let Some(job) = self.steps.pop_front() {
            return self.poll_step(now, job);
        }
        if !self.server_ticks() {
            return self.poll_idle(now).min(lockstep.unwrap_or(Next::OnCall));
        }
        if self.policy.is_paced() {
            if !self.clock.has_due_ticks() {
                match self.clock.next_wake() {
                    Some(wake) if now < wake => return Next::At(wake),
                    _ => self.clock.wake(now),
                }
            }
            if !self.clock.take_tick() {
                return Next::Now;
            }
        }
        self.tick(now, TickLength::Whole);
        Next::Now
    }

    fn poll_idle(&mut self, now: Duration) -> Next {
        match self.meter.last_sample_at().map(|last| last + IDLE_AFTER) {
            Some(idle) if now < idle => return Next::At(idle),
            Some(_) => {
                let was_moving = std::mem::take(&mut self.meter).factor() != 0.0;
                if was_moving {
                    self.publish();
                }
            }
            None => {}
        }
        Next::OnCall
    }

    fn server_ticks(&self) -> bool {
        let is_stepped = !self.steps.is_empty() || self.lockstep.has_begun_turn();
        self.policy.server_plays() && !is_stepped && self.world.failure().is_none()
    }

    fn tick(&mut self, now: Duration, length: TickLength) {
        let failure = self.source.tick(&mut self.world, length).err();
        self.meter.record(now, self.world.timeline().time());
        let is_last = self.pause_at_tick.take_if(|tick| self.world.name().tick >= *tick).is_some()
            || self.source.is_over(&self.world);
        self.policy.paused |= is_last;
        if let Some(failure) = &failure {
            tracing::error!(world = self.name, "{failure}");
        }
        if is_last || failure.is_some() {
            self.meter = SpeedMeter::default();
            self.settle(now);
        } else {
            self.publish();
        }
        // Only now is the tick in the state folder.
        self.feed_subscribers();
    }

    /// Ends a call that may have changed the world and how it is run.
    fn adopt(&mut self, now: Duration, proposal: Proposal, mut warnings: Vec<String>) -> Changed {
        self.policy = proposal.policy;
        self.settle(now);
        warnings.extend(proposal.clamped.as_ref().map(Fault::to_string));
        for warning in &warnings {
            tracing::warn!(world = self.name, "{warning}");
        }
        Changed { status: self.status(), warnings }
    }

    /// Brings the clock, the threads and the watchers into line with the world and its policy.
    fn settle(&mut self, now: Duration) {
        if self.clock_epoch != self.world.name().epoch {
            (self.clock_epoch, self.tick_wall_time) = (self.world.name().epoch, 0.0);
            self.scale_step();
            self.clock = Clock::new(&self.world.timing(), self.world.timeline().tick_rate(), self.policy.speed);
            self.meter = SpeedMeter::default();
        }
        if let Err(fault) = self.world.set_threads(self.policy.threads_for(self.world.body_count())) {
            tracing::warn!(world = self.name, threads = self.world.threads(), "{fault}");
        }
        self.clock.retune(now, self.world.timeline().tick_rate(), self.policy.speed);
        if self.server_ticks() && self.policy.is_paced() {
            self.clock.start(now);
        } else {
            self.clock.stop();
        }
        self.fit_history();
        self.publish();
    }

    /// Under the `scaled` policy the speed sets the step. It goes in as a command, so that the journal has it.
    fn scale_step(&mut self) {
        let timing = self.world.timing();
        let seconds = self.policy.speed.scaled_step(timing.fixed_update_hz());
        let is_scaled = timing.step_policy() == StepPolicy::Scaled && self.check_live().is_ok();
        if is_scaled && (seconds - self.world.timeline().fixed_dt()).abs() > 1e-11 {
            // Only a failed world refuses it, and its reset comes back here.
            let _ = self.world.apply(vec![SetStepDuration { seconds }.into()]);
        }
    }

    fn build_status(&self) -> WorldStatus {
        let (state, timeline) = (self.world.name(), self.world.timeline());
        let mut status = WorldStatus {
            world: self.name.clone(),
            epoch: state.epoch,
            scene_epoch: self.scene_epoch,
            tick: state.tick,
            revision: state.revision,
            time: timeline.time(),
            physics_steps: timeline.physics_steps(),
            paused: self.policy.paused,
            pause_at_tick: self.pause_at_tick,
            driver: self.policy.driver.into(),
            run_mode: self.policy.run_mode.into(),
            real_time_factor: self.policy.speed.factor(),
            achieved_real_time_factor: self.meter.factor(),
            dropped_wall_time: self.clock.dropped_wall_time(),
            most_ticks_in_a_wake: self.clock.most_ticks_in_a_wake(),
            timing: Some(self.world.timing()),
            physics_dt: timeline.physics_dt(),
            fixed_dt: timeline.fixed_dt(),
            decimation: timeline.decimation(),
            failure: self.world.failure().unwrap_or_default().to_owned(),
            body_count: self.world.body_count() as u32,
            threads: self.world.threads() as u32,
            tick_wall_time: self.tick_wall_time,
            storage_failure: self.keeper.as_ref().and_then(Keeper::failure).unwrap_or_default().to_owned(),
            ..Default::default()
        };
        self.lockstep.controllers.report(&self.lockstep.ready(), &mut status);
        self.source.report(&mut status);
        status
    }
}
