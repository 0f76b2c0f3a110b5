//! Keeps a world in the state folder, and brings it back from there.

use std::sync::Arc;
use std::time::Duration;

use tickd_proto::Fault;
use tickd_proto::v1::{JournalEntry, RunPolicy};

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
            let (policy, _) = Policy::default().with(recovered.running.policy.unwrap_or_default())?;
            let _room = board.history_room.reserve(policy.history_bytes)?;
            let keeper = Keeper::resume(folder.clone(), &recovered)?;
            let Recovered { mut world, running, history, .. } = recovered;
            world.keep_journal(true);
            let mut runner = Runner::around(folder.name().to_owned(), world, policy, board);
            (runner.pause_at_tick, runner.scene_epoch) = (running.pause_at_tick, running.scene_epoch);
            // Those that had joined are waited for too, or the first one back would run the world alone.
            runner.lockstep.controllers.require(running.controllers);
            (runner.keeper, runner.history) = (Some(keeper), history);
            let reopened = runner.changed(Duration::ZERO, Vec::new(), None);
            Ok((runner, reopened))
        })
        .await
    }
}

impl Runner {
    pub(super) fn store(&mut self, entries: &[JournalEntry]) {
        let running = self.keeper.is_some().then(|| self.running());
        if let Some((keeper, running)) = self.keeper.as_mut().zip(running) {
            keeper.write(entries, &self.world, running);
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

    fn running(&self) -> Running {
        let Policy { driver, run_mode, speed, paused, threads, history_bytes } = self.policy;
        let policy = RunPolicy {
            driver: driver.into(),
            run_mode: run_mode.into(),
            real_time_factor: Some(speed.factor()),
            paused: Some(paused),
            threads: Some(threads),
            history_bytes: Some(history_bytes as u64),
        };
        Running {
            policy: Some(policy),
            pause_at_tick: self.pause_at_tick,
            scene_epoch: self.scene_epoch,
            controllers: self.lockstep.controllers.all().map(str::to_owned).collect(),
        }
    }
}
