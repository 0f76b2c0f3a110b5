//! Takes a world to a state that no journal entry leads to: a load, a restore or a rewind.

use std::time::Duration;

use tickd_engine::Checkpoint;
use tickd_proto::Fault;
use tickd_proto::v1::{Driver, RunPolicy};

use super::controllers::Controllers;
use super::policy::Proposal;
use super::{Changed, Runner};
use crate::input::SceneInput;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    /// A load or a restore.
    Elsewhere,
    /// A rewind.
    Back,
}

impl Runner {
    /// Replaces the scene. A refused scene or policy changes nothing.
    pub fn load(&mut self, now: Duration, mut scene: SceneInput, change: RunPolicy) -> Result<Changed, Fault> {
        self.check_live()?;
        self.check_unbatched()?;
        let (proposal, controllers) = (self.propose_for_new_epoch(change)?, std::mem::take(&mut scene.controllers));
        Controllers::check_required(&controllers, proposal.policy.driver)?;
        let ((), load_report) = scene.load(|scene| self.world.load(scene).map(|warnings| ((), warnings)))?;
        self.world.set_load_report(&load_report);
        self.lockstep.controllers.require(controllers);
        self.begin_scene();
        tracing::info!(world = self.name, bodies = self.world.body_count(), "loaded a scene");
        Ok(self.land(now, Jump::Elsewhere, proposal, load_report))
    }

    /// A refused policy changes nothing.
    pub fn restore(&mut self, now: Duration, checkpoint: &Checkpoint, change: RunPolicy) -> Result<Changed, Fault> {
        self.check_live()?;
        // A world of a batch may be put back as it was, but how it is run is for the batch to say.
        if change != RunPolicy::default() {
            self.check_unbatched()?;
        }
        self.jump_to(now, checkpoint, change, Jump::Elsewhere)
    }

    /// `past` was read from this world's own history.
    pub(super) fn rewind(&mut self, now: Duration, past: &Checkpoint, change: RunPolicy) -> Result<Changed, Fault> {
        self.check_same_epoch(past.moment().epoch)?;
        self.check_unbatched()?;
        self.jump_to(now, past, change, Jump::Back)
    }

    fn jump_to(&mut self, now: Duration, to: &Checkpoint, change: RunPolicy, jump: Jump) -> Result<Changed, Fault> {
        let proposal = self.propose_for_new_epoch(change)?;
        if self.world.restore(to) {
            self.begin_scene();
        }
        Ok(self.land(now, jump, proposal, to.warnings()))
    }

    fn propose_for_new_epoch(&self, change: RunPolicy) -> Result<Proposal, Fault> {
        let proposal = self.policy.propose(change, &self.board.history_room)?;
        if proposal.policy.driver == Driver::Server && self.lockstep.controllers.has_joined() {
            self.lockstep.controllers.check_none()?;
        }
        Ok(proposal)
    }

    fn begin_scene(&mut self) {
        self.scene_epoch = self.world.name().epoch;
        self.markers.clear();
    }

    /// Those that keep the journal take a checkpoint in place of an entry.
    fn land(&mut self, now: Duration, jump: Jump, proposal: Proposal, warnings: Vec<String>) -> Changed {
        self.pause_at_tick = None;
        self.record_jump(jump);
        self.keeper.iter_mut().for_each(|keeper| keeper.note_jump());
        self.source.note_jump(jump, &self.world);
        self.adopt(now, proposal, warnings)
    }
}
