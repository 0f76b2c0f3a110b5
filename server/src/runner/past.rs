//! Reads a world's past on another thread while it runs on.

use tickd_engine::{Worker, World};
use tickd_proto::v1::RunPolicy;
use tickd_proto::{Fault, FaultKind};
use tokio::sync::oneshot;

use super::{Changed, WorldHandle};

/// The thread that runs a world's past again, and where it last stopped.
pub struct Visitor {
    worker: Worker,
    world: Option<World>,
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
        let way = self.call(move |runner, _| runner.source.way_to(tick, &runner.world)).await?;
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
        self.call(move |runner, now| runner.rewind(now, &past, policy)).await
    }
}
