//! Takes a world to another state, and reads its past on another thread while it runs on.

use std::time::Duration;

use tickd_engine::{Checkpoint, Worker, World};
use tickd_proto::v1::RunPolicy;
use tickd_proto::{Fault, FaultKind};
use tokio::sync::oneshot;

use super::journal::Jump;
use super::{Changed, Runner, WorldHandle};

/// Gives a copy of a world as it was. It takes the copy that the last one gave, which may be near.
type Way = Box<dyn FnOnce(Option<World>, &Worker) -> Result<World, Fault> + Send>;

/// The thread that runs a world's past again, and where it last stopped.
pub struct Visitor {
    worker: Worker,
    world: Option<World>,
}

impl Runner {
    /// A refused policy changes nothing.
    pub fn restore(&mut self, now: Duration, checkpoint: &Checkpoint, policy: RunPolicy) -> Result<Changed, Fault> {
        self.check_live()?;
        self.jump(now, checkpoint, policy, Jump::Elsewhere)
    }

    fn jump(&mut self, now: Duration, to: &Checkpoint, policy: RunPolicy, jump: Jump) -> Result<Changed, Fault> {
        // A world of a batch may be put back as it was, but how it is run is for the batch to say.
        let keeps_batch_policy = self.is_in_batch && jump == Jump::Elsewhere && policy == RunPolicy::default();
        let (policy, clamped) =
            if keeps_batch_policy { (self.policy, None) } else { self.policy_for_new_epoch(policy)? };
        let _room = self.board.history_room.reserve(policy.history_bytes)?;
        if self.world.restore(to) {
            self.begin_scene();
        }
        (self.policy, self.pause_at_tick) = (policy, None);
        self.note_jump(jump);
        Ok(self.changed(now, to.inexact().map(str::to_owned).into_iter().collect(), clamped))
    }

    fn way_to(&self, tick: u64) -> Result<Way, Fault> {
        let name = self.world.name();
        if (name.tick, name.revision) == (tick, 0)
            && self.replay.is_none()
            && let Ok(present) = self.world.checkpoint()
        {
            return Ok(Box::new(move |_, worker| Ok(present.world(worker))));
        }
        if let Some(replay) = &self.replay {
            let (player, threads) = (replay.player.clone(), self.world.threads());
            return Ok(Box::new(move |near, worker| {
                let mut world = player.world_at(tick, near, worker, threads)?;
                world.set_epoch(name.epoch);
                Ok(world)
            }));
        }
        let Some(history) = &self.history else {
            let (problem, remedy) = match self.world.failure() {
                None => ("is not the present, and the world keeps no history", "set history_bytes in its run policy"),
                Some(_) => ("is lost: the world failed with no history", "set history_bytes, then reset or restore it"),
            };
            return Err(Fault::new(FaultKind::OutOfRange, problem).within("tick").with_value(tick).with_remedy(remedy));
        };
        let (route, threads) = (history.route(tick)?, self.world.threads());
        Ok(Box::new(move |near, worker| route.follow(near, worker, threads)))
    }
}

impl WorldHandle {
    /// Reads the world between two ticks, or as it was at a tick of its history.
    pub async fn read<T: Send + 'static>(
        &self,
        tick: Option<u64>,
        read: impl FnOnce(&World) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let Some(tick) = tick else { return self.call(|runner, _| read(runner.world())).await };
        let mut turn = self.visitor().lock_owned().await;
        let way = self.call(move |runner, _| runner.way_to(tick)).await?;
        let Visitor { worker, world: near } = match turn.take() {
            Some(visitor) => visitor,
            None => Visitor { worker: Worker::new()?, world: None },
        };
        let (reply, answer) = oneshot::channel();
        // The copy counts against the history, so a world that has none keeps none.
        let keeps_copy = self.status().history.is_some();
        worker.clone().spawn(move || {
            let arrived = way(near, &worker);
            let outcome = arrived.as_ref().map_err(Fault::clone).and_then(read);
            *turn = keeps_copy.then(|| Visitor { worker, world: arrived.ok() });
            let _ = reply.send(outcome);
        });
        answer.await.map_err(|_| Fault::new(FaultKind::Internal, "the thread that reads the past has crashed"))?
    }

    pub async fn rewind(&self, tick: u64, policy: RunPolicy) -> Result<Changed, Fault> {
        let past = self.read(Some(tick), World::checkpoint).await?;
        self.call(move |runner, now| {
            runner.check_same_epoch(past.moment().epoch)?;
            runner.jump(now, &past, policy, Jump::Back)
        })
        .await
    }
}
