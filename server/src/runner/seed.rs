//! How a world begins.

use std::sync::Arc;
use std::time::Duration;

use tickd_engine::time::Speed;
use tickd_engine::{Checkpoint, Worker, World};
use tickd_proto::Fault;
use tickd_proto::v1::{RunPolicy, StepPolicy};

use super::board::Board;
use super::controllers::Controllers;
use super::replay::Replay;
use super::source::Source;
use super::{Changed, Policy, Runner};
use crate::input::SceneInput;
use crate::recording::Player;

/// What a new world is made from.
pub enum Seed {
    Scene(Box<SceneInput>),
    Checkpoint(Checkpoint),
    /// With the first state that it gives.
    Replay(Box<Player>, Checkpoint),
}

impl From<SceneInput> for Seed {
    fn from(scene: SceneInput) -> Self {
        Self::Scene(Box::new(scene))
    }
}

impl Runner {
    pub(super) fn new(
        now: Duration,
        name: String,
        seed: Seed,
        policy: RunPolicy,
        worker: &Worker,
        board: Arc<Board>,
    ) -> Result<(Self, Changed), Fault> {
        let has_speed = policy.real_time_factor.is_some();
        let mut proposal = Policy::default().propose(policy, &board.history_room)?;
        let (policy, mut source, mut keeps_step) = (&mut proposal.policy, Source::Physics(None), false);
        let (world, warnings, controllers) = match seed {
            Seed::Scene(mut scene) => {
                let controllers = std::mem::take(&mut scene.controllers);
                Controllers::check_required(&controllers, policy.driver)?;
                let (mut world, load_report) = scene.load(|scene| World::new(scene, worker))?;
                world.set_load_report(&load_report);
                (world, load_report, controllers)
            }
            Seed::Checkpoint(checkpoint) => {
                let mut world = checkpoint.world(worker);
                world.set_epoch(0);
                // Any other speed would change a scaled world's step, and the copy would part from its source.
                keeps_step = world.timing().step_policy() == StepPolicy::Scaled && !has_speed;
                if keeps_step {
                    policy.speed = Speed::clamped(world.timeline().fixed_dt() * world.timing().fixed_update_hz())?.0;
                }
                (world, checkpoint.warnings(), Vec::new())
            }
            Seed::Replay(player, first) => {
                let mut world = first.world(worker);
                world.set_epoch(0);
                source = Source::Recording(Box::new(Replay::new(*player)));
                (world, Vec::new(), Vec::new())
            }
        };
        let mut runner = Self { source, ..Self::around(name, world, *policy, board) };
        if !keeps_step {
            runner.scale_step();
        }
        runner.lockstep.controllers.require(controllers);
        let created = runner.adopt(now, proposal, warnings);
        Ok((runner, created))
    }
}
