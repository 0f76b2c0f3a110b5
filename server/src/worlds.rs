//! The server's worlds and batches, by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tickd_engine::Checkpoint;
use tickd_proto::limits::{BATCHES, Limit, WORLDS};
use tickd_proto::v1::{BatchStatus, RunPolicy, WorldStatus};
use tickd_proto::{Fault, FaultKind};
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::batch::Batch;
use crate::input::SceneInput;
use crate::leases::LeaseNumber;
use crate::names::{self, or_default_world};
use crate::runner::{Changed, Seed, WorldHandle};
use crate::state_dir::StateDir;
use crate::tally::{Share, Tally};

#[derive(Default)]
pub struct Worlds {
    table: Mutex<BTreeMap<String, WorldHandle>>,
    batches: Mutex<BTreeMap<String, Arc<Batch>>>,
    /// Those that are being built count against the limits too.
    unfinished_worlds: Tally,
    unfinished_batches: Tally,
    changes: watch::Sender<bool>,
    state_dir: Option<StateDir>,
}

impl Worlds {
    /// Those of a state folder, where later ones are kept too. One that is damaged beyond use is logged and left out.
    pub async fn stored_in(state_dir: StateDir) -> Result<Self, Fault> {
        let held = state_dir.folders().len();
        WORLDS.check(held).map_err(|fault| fault.with_value(format_args!("the state folder's {held} worlds")))?;
        let reopen = |folder: Arc<_>| async move { (WorldHandle::reopen(Arc::clone(&folder)).await, folder) };
        let reopening: JoinSet<_> = state_dir.folders().into_iter().map(reopen).collect();
        let (mut table, mut refusal) = (BTreeMap::new(), None);
        for (reopened, folder) in reopening.join_all().await {
            let world = folder.name();
            match reopened {
                Ok((handle, Changed { status, .. })) => {
                    tracing::info!(world, epoch = status.epoch, tick = status.tick, "back from the state folder");
                    table.insert(world.to_owned(), handle);
                }
                Err(fault) if fault.kind() == FaultKind::DataLoss => {
                    tracing::error!(world, "is lost: {fault}");
                    state_dir.delete(world)?;
                }
                Err(fault) => refusal = Some(fault.within(folder.path().display())),
            }
        }
        let worlds = Self { table: Mutex::new(table), state_dir: Some(state_dir), ..Self::default() };
        let Some(refusal) = refusal else { return Ok(worlds) };
        worlds.close().await;
        Err(refusal)
    }

    pub fn are_stored(&self) -> bool {
        self.state_dir.is_some()
    }

    /// Ends every world, and waits until the state folder has the last of each.
    pub async fn close(&self) {
        self.shut_down();
        if let Some(state_dir) = &self.state_dir {
            state_dir.closed().await;
        }
    }

    pub fn get(&self, name: &str) -> Result<WorldHandle, Fault> {
        if let Some((batch, index)) = name.split_once('/') {
            let batch = self.batch(batch)?;
            let missing = || {
                let fault = names::not_found("world", name, []);
                fault.with_remedy(format!("the batch's worlds are numbered from 0 to {}", batch.status.count - 1))
            };
            return index.parse().ok().and_then(|index| batch.world(index)).ok_or_else(missing);
        }
        let (name, table) = (or_default_world(name), self.table.lock());
        table.get(name).cloned().ok_or_else(|| no_world(name, &table))
    }

    pub fn statuses(&self) -> Vec<WorldStatus> {
        self.table.lock().values().map(WorldHandle::status).collect()
    }

    pub fn handles(&self) -> Vec<WorldHandle> {
        self.table.lock().values().cloned().collect()
    }

    /// With an empty name it picks one. A leased world is not stored, since no lease outlives the server.
    pub async fn create(
        &self,
        name: &str,
        seed: impl Into<Seed>,
        policy: RunPolicy,
        lease: Option<LeaseNumber>,
    ) -> Result<Changed, Fault> {
        let name = names::given_or_picked("world", name)?;
        let place = {
            let table = self.table.lock();
            check_unused("world", &name, &table)?;
            take_place(table.len(), &self.unfinished_worlds, &WORLDS)?
        };
        let claim = self.state_dir.as_ref().filter(|_| lease.is_none()).map(|it| it.claim(&name)).transpose()?;
        let (mut handle, created) = match &claim {
            Some(claim) => WorldHandle::start_stored(claim.folder.clone(), seed.into(), policy).await?,
            None => WorldHandle::start(name.clone(), seed.into(), policy).await?,
        };
        handle.lease = lease;
        // Another call may have taken the name while this world was being built.
        let mut table = self.table.lock();
        check_unused("world", &name, &table)?;
        drop(place);
        tracing::info!(world = name, bodies = created.status.body_count, "created");
        table.insert(name, handle);
        claim.into_iter().for_each(|claim| claim.confirm());
        self.tell_of_change();
        Ok(created)
    }

    pub async fn load(&self, name: &str, scene: SceneInput, policy: RunPolicy) -> Result<Changed, Fault> {
        match self.get(name) {
            Ok(world) => world.call(move |runner, now| runner.load(now, scene, policy)).await,
            Err(_) => self.create(or_default_world(name), scene, policy, None).await,
        }
    }

    pub async fn restore(&self, name: &str, checkpoint: Checkpoint, policy: RunPolicy) -> Result<Changed, Fault> {
        match self.get(name) {
            Ok(world) => world.call(move |runner, now| runner.restore(now, &checkpoint, policy)).await,
            Err(_) => self.create(or_default_world(name), Seed::Checkpoint(checkpoint), policy, None).await,
        }
    }

    pub fn delete(&self, name: &str) -> Result<(), Fault> {
        let (name, mut table) = (or_default_world(name), self.table.lock());
        let world = table.get(name).cloned().ok_or_else(|| no_world(name, &table))?;
        self.state_dir.iter().try_for_each(|it| it.delete(name))?;
        table.remove(name);
        world.end(Fault::new(FaultKind::NotFound, "was deleted").within("world").with_text(name));
        tracing::info!(world = name, "deleted");
        self.tell_of_change();
        Ok(())
    }

    pub fn delete_leased(&self, lease: LeaseNumber) {
        let gone =
            |noun, name| Fault::new(FaultKind::NotFound, "was deleted with its lease").within(noun).with_text(name);
        let worlds: Vec<_> = self.table.lock().extract_if(.., |_, world| world.lease == Some(lease)).collect();
        let batches: Vec<_> = self.batches.lock().extract_if(.., |_, batch| batch.lease == Some(lease)).collect();
        for (name, world) in &worlds {
            world.end(gone("world", name));
            tracing::info!(world = name, "deleted with its lease");
        }
        for (name, batch) in &batches {
            batch.end(&gone("batch", name));
            tracing::info!(batch = name, "deleted with its lease");
        }
        if worlds.len() + batches.len() > 0 {
            self.tell_of_change();
        }
    }

    pub fn batch(&self, name: &str) -> Result<Arc<Batch>, Fault> {
        let batches = self.batches.lock();
        batches.get(name).cloned().ok_or_else(|| no_batch(name, &batches))
    }

    pub fn batch_statuses(&self) -> Vec<BatchStatus> {
        self.batches.lock().values().map(|batch| batch.status.clone()).collect()
    }

    /// A name that a new batch could have now. For an empty one it picks one. Its place is kept while it is built.
    pub fn begin_batch(&self, name: &str) -> Result<(String, Share), Fault> {
        let name = names::given_or_picked("batch", name)?;
        let batches = self.batches.lock();
        check_unused("batch", &name, &batches)?;
        Ok((name, take_place(batches.len(), &self.unfinished_batches, &BATCHES)?))
    }

    pub fn add_batch(&self, mut batch: Batch, place: Share, lease: Option<LeaseNumber>) -> Result<(), Fault> {
        batch.lease = lease;
        let (name, mut batches) = (batch.status.batch.clone(), self.batches.lock());
        check_unused("batch", &name, &batches)?;
        drop(place);
        tracing::info!(batch = name, worlds = batch.status.count, "created");
        batches.insert(name, Arc::new(batch));
        self.tell_of_change();
        Ok(())
    }

    pub fn delete_batch(&self, name: &str) -> Result<(), Fault> {
        let mut batches = self.batches.lock();
        let batch = batches.remove(name).ok_or_else(|| no_batch(name, &batches))?;
        drop(batches);
        batch.end(&Fault::new(FaultKind::NotFound, "was deleted").within("batch").with_text(name));
        tracing::info!(batch = name, "deleted");
        self.tell_of_change();
        Ok(())
    }

    /// Ends every world, and with them every stream and waiting call.
    pub fn shut_down(&self) {
        let reason = Self::shutting_down();
        self.table.lock().values().for_each(|world| world.end(reason.clone()));
        self.batches.lock().values().for_each(|batch| batch.end(&reason));
        self.changes.send_replace(true);
    }

    pub fn shutting_down() -> Fault {
        Fault::new(FaultKind::Unavailable, "the server is shutting down")
    }

    /// Waits until the server is shutting down, and gives that as a fault.
    pub async fn until_shut_down(&self) -> Fault {
        // It fails only when the sender has gone, and this holds it.
        drop(self.changes().wait_for(|is_shutting_down| *is_shutting_down).await);
        Self::shutting_down()
    }

    pub fn names(&self) -> Vec<String> {
        self.table.lock().keys().cloned().collect()
    }

    /// Wakes when a world or a batch comes or goes. It holds whether the server is shutting down.
    pub fn changes(&self) -> watch::Receiver<bool> {
        self.changes.subscribe()
    }

    fn tell_of_change(&self) {
        self.changes.send_modify(|_| ());
    }
}

fn take_place(finished: usize, unfinished: &Tally, limit: &Limit) -> Result<Share, Fault> {
    limit.check(finished as u64 + unfinished.total() + 1).map_err(|_| limit.exceeded_but("delete one"))?;
    unfinished.take(1, limit)
}

fn check_unused<T>(noun: &str, name: &str, held: &BTreeMap<String, T>) -> Result<(), Fault> {
    if held.contains_key(name) { Err(names::taken(noun, name)) } else { Ok(()) }
}

fn no_world(name: &str, table: &BTreeMap<String, WorldHandle>) -> Fault {
    let fault = names::not_found("world", name, table.keys().map(String::as_str));
    if fault.remedy().is_empty() { fault.with_remedy("`tickd worlds` lists them") } else { fault }
}

fn no_batch(name: &str, batches: &BTreeMap<String, Arc<Batch>>) -> Fault {
    names::not_found("batch", name, batches.keys().map(String::as_str))
}
