//! How a world is run.

use std::num::NonZero;
use std::sync::{LazyLock, OnceLock};

use tickd_engine::choice;
use tickd_engine::limits::MAX_THREADS;
use tickd_engine::time::Speed;
use tickd_proto::Fault;
use tickd_proto::limits::HISTORY_BYTES;
use tickd_proto::v1::{Driver, RunMode, RunPolicy};

use super::history_room::{HistoryRoom, Reservation};

/// Below this, handing a step to other threads costs more than it saves.
const BODIES_WORTH_ALL_CORES: usize = 500;
const ENSURED_HISTORY_BYTES: usize = 256 << 20;
/// Under a low limit, an ensured history is cut down so that this many fit.
const ENSURED_HISTORIES: usize = 4;

/// What `--cores` says. It is set before anything reads [`CORES`].
pub static GIVEN_CORES: OnceLock<Option<usize>> = OnceLock::new();
pub static CORES: LazyLock<usize> = LazyLock::new(|| {
    let available = || std::thread::available_parallelism().map_or(1, NonZero::get);
    GIVEN_CORES.get().copied().flatten().unwrap_or_else(available)
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Policy {
    pub driver: Driver,
    pub run_mode: RunMode,
    pub speed: Speed,
    pub paused: bool,
    /// 0 chooses by the world's size.
    pub threads: u32,
    pub history_bytes: usize,
}

/// A policy that has passed its checks. Room is held for its history until it is adopted or dropped.
pub struct Proposal {
    pub policy: Policy,
    /// Says so, if the speed was clamped.
    pub clamped: Option<Fault>,
    _room: Reservation,
}

impl From<Policy> for RunPolicy {
    fn from(Policy { driver, run_mode, speed, paused, threads, history_bytes }: Policy) -> Self {
        Self {
            driver: driver.into(),
            run_mode: run_mode.into(),
            real_time_factor: Some(speed.factor()),
            paused: Some(paused),
            threads: Some(threads),
            history_bytes: Some(history_bytes as u64),
            ensure_history: None,
        }
    }
}

impl Default for Policy {
    fn default() -> Self {
        let (driver, run_mode) = (Driver::Client, RunMode::HeadlessFast);
        Self { driver, run_mode, speed: Speed::REAL_TIME, paused: false, threads: 0, history_bytes: 0 }
    }
}

impl Policy {
    /// This policy with the fields that `change` sets, and a warning if the speed was clamped.
    pub fn with(mut self, change: RunPolicy) -> Result<(Self, Option<Fault>), Fault> {
        match choice("driver", change.driver)? {
            Driver::Unspecified => {}
            driver => self.driver = driver,
        }
        match choice("run_mode", change.run_mode)? {
            RunMode::Unspecified => {}
            run_mode => self.run_mode = run_mode,
        }
        self.paused = change.paused.unwrap_or(self.paused);
        self.threads = change.threads.unwrap_or(self.threads);
        if self.threads as usize > MAX_THREADS {
            return Err(Fault::invalid("threads", format!("must be at most {MAX_THREADS}")).with_value(self.threads));
        }
        if let Some(bytes) = change.history_bytes {
            self.history_bytes = usize::try_from(bytes).unwrap_or(usize::MAX);
        } else if change.ensure_history() && self.history_bytes == 0 {
            self.history_bytes = ENSURED_HISTORY_BYTES.min(HISTORY_BYTES.size() / ENSURED_HISTORIES);
        }
        let (speed, warning) = change.real_time_factor.map_or(Ok((self.speed, None)), Speed::clamped)?;
        Ok((Self { speed, ..self }, warning))
    }

    /// The same, for a world that has this room.
    pub(super) fn propose(self, change: RunPolicy, room: &HistoryRoom) -> Result<Proposal, Fault> {
        let (policy, clamped) = self.with(change)?;
        Ok(Proposal { policy, clamped, _room: room.reserve(policy.history_bytes)? })
    }

    pub fn is_paced(&self) -> bool {
        self.run_mode == RunMode::Paced
    }

    /// Whether the server is meant to be ticking the world.
    pub fn server_plays(&self) -> bool {
        self.driver == Driver::Server && !self.paused
    }

    pub fn threads_for(&self, bodies: usize) -> usize {
        match self.threads {
            0 if bodies < BODIES_WORTH_ALL_CORES => 1,
            0 => *CORES,
            threads => threads as usize,
        }
    }
}
