//! Keeps a world in the state folder, and brings it back from there.

use std::sync::Arc;
use std::time::Duration;

use tickd_proto::Fault;
use tickd_proto::v1::{JournalEntry, RunPolicy};

use super::source::Source;
use super::{Changed, Next, Policy, Runner, Seed, WorldHandle};
use crate::state_dir::{Keeper, Recovered, Running, WorldFolder};

impl WorldHandle {
    /// The world is in its folder before its first tick.
    pub async fn start_stored(
        folder: Arc<WorldFolder>,
        seed: Seed,
        policy: RunPolicy,
    ) -> Result<(Self, Changed), Fault> {
        Self::start_with(move |worker, board| {
            let (mut runner, created) =
                Runner::new(Duration::ZERO, folder.name().to_owned(), seed, policy, worker, board)?;
            runner.keeper = Some(Keeper::begin(folder, &runner.world, runner.running())?);
            runner.publish();
            let status = runner.status();
            Ok((runner, Changed { status, ..created }))
        })
        .await
    }

    pub async fn reopen(folder: Arc<WorldFolder>) -> Result<(Self, Changed), Fault> {
        Self::start_with(move |worker, board| {
            let recovered = folder.recover(worker)?;
            let stored = recovered.running.policy.unwrap_or_default();
            let proposal = Policy::default().propose(stored, &board.history_room)?;
            let keeper = Keeper::resume(folder.clone(), &recovered)?;
            let Recovered { mut world, running, history, .. } = recovered;
            world.keep_journal(true);
            let mut runner = Runner::around(folder.name().to_owned(), world, proposal.policy, board);
            (runner.pause_at_tick, runner.scene_epoch) = (running.pause_at_tick, running.scene_epoch);
            // Those that had joined are waited for too, or the first one back would run the world alone.
            runner.lockstep.controllers.require(running.controllers);
            (runner.keeper, runner.source) = (Some(keeper), Source::Physics(history));
            let reopened = runner.adopt(Duration::ZERO, proposal, Vec::new());
            Ok((runner, reopened))
        })
        .await
    }
}

impl Runner {
    pub(super) fn store(&mut self, entries: &[JournalEntry]) {
        let changed = self.keeper.as_ref().is_some_and(|it| !self.is_running_as(it.running())).then(|| self.running());
        if let Some(keeper) = &mut self.keeper {
            keeper.write(entries, &self.world, changed);
        }
    }

    pub(super) fn poll_storage(&mut self, now: Duration) -> Next {
        let Some(keeper) = &mut self.keeper else { return Next::OnCall };
        let had_failed = keeper.failure().is_some();
        let next = keeper.tend(now, &self.world);
        if keeper.failure().is_some() != had_failed {
            self.publish();
        }
        Next::At(next)
    }

    pub(super) fn close_storage(&mut self) {
        if let Some(keeper) = self.keeper.take() {
            keeper.close(&self.world);
        }
    }

    /// This is asked at every tick, so it copies no names.
    fn is_running_as(&self, Running { policy, pause_at_tick, scene_epoch, controllers }: &Running) -> bool {
        (*policy, *pause_at_tick, *scene_epoch) == (Some(self.policy.into()), self.pause_at_tick, self.scene_epoch)
            && controllers.iter().eq(self.lockstep.controllers.all())
    }

    fn running(&self) -> Running {
        Running {
            policy: Some(self.policy.into()),
            pause_at_tick: self.pause_at_tick,
            scene_epoch: self.scene_epoch,
            controllers: self.lockstep.controllers.all().map(str::to_owned).collect(),
        }
    }
}
