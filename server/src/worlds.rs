//! The server's worlds and batches, by name.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use tickd_engine::Checkpoint;
use tickd_proto::limits::{BATCHES, Limit, WORLDS};
use tickd_proto::v1::{BatchStatus, RunPolicy, WorldStatus};
use tickd_proto::{DEFAULT_WORLD, Fault, FaultKind, did_you_mean};
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::batch::Batch;
use crate::input::SceneInput;
use crate::leases::LeaseNumber;
use crate::limits::MAX_WORLD_NAME_BYTES;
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
                let fault = Fault::new(FaultKind::NotFound, "no such world").within("world").with_text(name);
                fault.with_remedy(format!("the batch's worlds are numbered from 0 to {}", batch.status.count - 1))
            };
            return index.parse().ok().and_then(|index| batch.world(index)).ok_or_else(missing);
        }
        let (name, table) = (or_default(name), self.table.lock());
        table.get(name).cloned().ok_or_else(|| not_found(name, &table))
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
        let name = if name.is_empty() { self.unused_name("world") } else { checked_name("world", name)? };
        let place = {
            let table = self.table.lock();
            check_unused(&name, &table)?;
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
        check_unused(&name, &table)?;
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
            Err(_) => self.create(or_default(name), scene, policy, None).await,
        }
    }

    pub async fn restore(&self, name: &str, checkpoint: Checkpoint, policy: RunPolicy) -> Result<Changed, Fault> {
        match self.get(name) {
            Ok(world) => world.call(move |runner, now| runner.restore(now, &checkpoint, policy)).await,
            Err(_) => self.create(or_default(name), Seed::Checkpoint(checkpoint), policy, None).await,
        }
    }

    pub fn delete(&self, name: &str) -> Result<(), Fault> {
        let (name, mut table) = (or_default(name), self.table.lock());
        let world = table.get(name).cloned().ok_or_else(|| not_found(name, &table))?;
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
        batches.get(name).cloned().ok_or_else(|| {
            let remedy = did_you_mean(name, batches.keys().map(String::as_str)).unwrap_or_default();
            Fault::new(FaultKind::NotFound, "no such batch").within("batch").with_text(name).with_remedy(remedy)
        })
    }

    pub fn batch_statuses(&self) -> Vec<BatchStatus> {
        self.batches.lock().values().map(|batch| batch.status.clone()).collect()
    }

    /// A name that a new batch could have now. For an empty one it picks one. Its place is kept while it is built.
    pub fn begin_batch(&self, name: &str) -> Result<(String, Share), Fault> {
        let name = if name.is_empty() { self.unused_name("batch") } else { checked_name("batch", name)? };
        let batches = self.batches.lock();
        check_unused_by_batch(&name, &batches)?;
        Ok((name, take_place(batches.len(), &self.unfinished_batches, &BATCHES)?))
    }

    pub fn add_batch(&self, mut batch: Batch, place: Share, lease: Option<LeaseNumber>) -> Result<(), Fault> {
        batch.lease = lease;
        let (name, mut batches) = (batch.status.batch.clone(), self.batches.lock());
        check_unused_by_batch(&name, &batches)?;
        drop(place);
        tracing::info!(batch = name, worlds = batch.status.count, "created");
        batches.insert(name, Arc::new(batch));
        self.tell_of_change();
        Ok(())
    }

    pub fn delete_batch(&self, name: &str) -> Result<(), Fault> {
        self.batch(name)?.end(&Fault::new(FaultKind::NotFound, "was deleted").within("batch").with_text(name));
        self.batches.lock().remove(name);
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

    fn unused_name(&self, noun: &str) -> String {
        loop {
            let name = picked_name(noun);
            let is_a_world = self.table.lock().contains_key(&name);
            if !is_a_world && !self.batches.lock().contains_key(&name) {
                return name;
            }
        }
    }
}

fn or_default(name: &str) -> &str {
    if name.is_empty() { DEFAULT_WORLD } else { name }
}

/// It has a tag of this process, so that a name from before a restart never means another client's thing.
pub fn picked_name(noun: &str) -> String {
    static TAG: LazyLock<u32> = LazyLock::new(|| RandomState::new().hash_one(0) as u32);
    static PICKED: AtomicU64 = AtomicU64::new(0);
    format!("{noun}-{:08x}-{}", *TAG, PICKED.fetch_add(1, Ordering::Relaxed) + 1)
}

/// Names go into logs and file names, so they are kept plain.
pub fn checked_name(field: &str, name: &str) -> Result<String, Fault> {
    let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
    if is_plain && name.starts_with(|it: char| it.is_ascii_alphanumeric()) && name.len() <= MAX_WORLD_NAME_BYTES {
        return Ok(name.to_owned());
    }
    let rule = format!(
        "must be at most {MAX_WORLD_NAME_BYTES} letters, digits, '.', '_' and '-', and start with a letter or digit"
    );
    Err(Fault::invalid(field, rule).with_text(name))
}

pub fn name_taken(name: &str) -> Fault {
    let fault = Fault::new(FaultKind::AlreadyExists, "another world has this name").within("world");
    fault.with_text(name).with_remedy("delete it, or load the scene into it")
}

fn take_place(finished: usize, unfinished: &Tally, limit: &Limit) -> Result<Share, Fault> {
    limit.check(finished as u64 + unfinished.total() + 1).map_err(|_| limit.exceeded_but("delete one"))?;
    unfinished.take(1, limit)
}

fn check_unused(name: &str, table: &BTreeMap<String, WorldHandle>) -> Result<(), Fault> {
    if table.contains_key(name) {
        return Err(name_taken(name));
    }
    Ok(())
}

fn check_unused_by_batch(name: &str, batches: &BTreeMap<String, Arc<Batch>>) -> Result<(), Fault> {
    if batches.contains_key(name) {
        return Err(Fault::new(FaultKind::AlreadyExists, "another batch has this name")
            .within("batch")
            .with_text(name));
    }
    Ok(())
}

fn not_found(name: &str, table: &BTreeMap<String, WorldHandle>) -> Fault {
    let remedy = did_you_mean(name, table.keys().map(String::as_str));
    let fault = Fault::new(FaultKind::NotFound, "no such world").within("world").with_text(name);
    fault.with_remedy(remedy.unwrap_or("`tickd worlds` lists them".to_owned()))
}
