//! Play, pause and speed.

use std::time::Duration;

use tickd_engine::time::SpeedMeter;
use tickd_proto::Fault;
use tickd_proto::v1::{Driver, RunPolicy, WorldStatus};

use super::{Changed, Runner};

impl Runner {
    pub fn play(&mut self, now: Duration, pause_at_tick: Option<u64>) -> Result<WorldStatus, Fault> {
        self.world.check_sound()?;
        let tick = self.world.name().tick;
        match pause_at_tick {
            Some(last) if last < tick => {
                Err(Fault::invalid("pause_at_tick", format!("has passed: the world is at tick {tick}"))
                    .with_value(last))
            }
            Some(last) if last == tick => self.pause(now),
            _ => {
                self.pause_at_tick = pause_at_tick;
                self.set_paused(now, false)
            }
        }
    }

    pub fn pause(&mut self, now: Duration) -> Result<WorldStatus, Fault> {
        self.set_paused(now, true)
    }

    fn set_paused(&mut self, now: Duration, paused: bool) -> Result<WorldStatus, Fault> {
        self.set_policy(now, RunPolicy { paused: Some(paused), ..Default::default() }).map(|changed| changed.status)
    }

    pub fn set_policy(&mut self, now: Duration, change: RunPolicy) -> Result<Changed, Fault> {
        self.check_unbatched()?;
        let proposal = self.policy.propose(change, &self.board.history_room)?;
        let policy = proposal.policy;
        if policy.driver == Driver::Server {
            self.lockstep.controllers.check_none()?;
        }
        let before = std::mem::replace(&mut self.policy, policy);
        if policy.paused {
            self.pause_at_tick = None;
        }
        if policy != before {
            self.meter = SpeedMeter::default();
        }
        if policy.speed != before.speed {
            self.pacer.interrupt();
            self.scale_step();
        }
        Ok(self.adopt(now, proposal, Vec::new()))
    }
}
