//! The checkpoints that the server holds, by name.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;
use tickd_engine::Checkpoint;
use tickd_proto::Fault;
use tickd_proto::limits::{CHECKPOINT_BYTES, CHECKPOINTS, Limit};
use tickd_proto::v1::CheckpointInfo;

use crate::leases::LeaseNumber;
use crate::names;

#[derive(Default)]
pub struct Checkpoints {
    store: Mutex<Store>,
}

#[derive(Default)]
struct Store {
    held: BTreeMap<String, (Checkpoint, CheckpointInfo, Option<LeaseNumber>)>,
    /// How many of them keep each mesh, scene and the like in memory, by its address. Each counts once.
    sharers: HashMap<usize, usize>,
    bytes: u64,
}

impl Store {
    fn charge(&mut self, own_bytes: u64, shared: &[(usize, usize)]) {
        self.bytes += own_bytes;
        for &(address, bytes) in shared {
            let sharers = self.sharers.entry(address).or_default();
            *sharers += 1;
            self.bytes += if *sharers == 1 { bytes as u64 } else { 0 };
        }
    }

    fn release(&mut self, own_bytes: u64, shared: &[(usize, usize)]) {
        self.bytes -= own_bytes;
        for &(address, bytes) in shared {
            if *self.sharers.entry(address).and_modify(|sharers| *sharers -= 1).or_default() == 0 {
                self.sharers.remove(&address);
                self.bytes -= bytes as u64;
            }
        }
    }
}

impl Checkpoints {
    /// With an empty name it picks one.
    pub fn add(&self, name: &str, checkpoint: Checkpoint, lease: Option<LeaseNumber>) -> Result<CheckpointInfo, Fault> {
        let (snapshot, shared) = (checkpoint.snapshot(), checkpoint.shared());
        let info = CheckpointInfo {
            checkpoint: names::given_or_picked("checkpoint", name)?,
            at: Some(checkpoint.moment()),
            hash: snapshot.hash(),
            exact: checkpoint.inexact().is_none(),
            body_count: snapshot.rows.len() as u32,
            bytes: checkpoint.bytes() as u64,
        };
        let mut store = self.store.lock();
        if store.held.contains_key(&info.checkpoint) {
            return Err(names::taken("checkpoint", name));
        }
        let full = |limit: &Limit| limit.exceeded_but("delete some checkpoints");
        CHECKPOINTS.check(store.held.len() + 1).map_err(|_| full(&CHECKPOINTS))?;
        store.charge(info.bytes, &shared);
        if store.bytes > CHECKPOINT_BYTES.get() {
            store.release(info.bytes, &shared);
            return Err(full(&CHECKPOINT_BYTES));
        }
        store.held.insert(info.checkpoint.clone(), (checkpoint, info.clone(), lease));
        Ok(info)
    }

    /// `field` is what a request calls the name.
    pub fn get(&self, field: &str, name: &str) -> Result<Checkpoint, Fault> {
        self.store
            .lock()
            .held
            .get(name)
            .map(|(checkpoint, ..)| checkpoint.clone())
            .ok_or_else(|| not_found(field, name))
    }

    pub fn list(&self) -> Vec<CheckpointInfo> {
        self.store.lock().held.values().map(|(_, info, _)| info.clone()).collect()
    }

    pub fn delete(&self, name: &str) -> Result<(), Fault> {
        let mut store = self.store.lock();
        let (checkpoint, info, _) = store.held.remove(name).ok_or_else(|| not_found("checkpoint", name))?;
        store.release(info.bytes, &checkpoint.shared());
        // Freeing a large one takes milliseconds, which other calls need not wait for.
        drop(store);
        Ok(())
    }

    pub fn delete_leased(&self, lease: LeaseNumber) {
        let mut store = self.store.lock();
        let leased: Vec<_> = store.held.extract_if(.., |_, (.., mark)| *mark == Some(lease)).collect();
        leased.iter().for_each(|(_, (checkpoint, info, _))| store.release(info.bytes, &checkpoint.shared()));
        drop(store);
    }
}

fn not_found(field: &str, name: &str) -> Fault {
    if name.is_empty() {
        return Fault::invalid(field, "is required");
    }
    let fault = names::not_found("checkpoint", name, []).with_field(field);
    fault.with_remedy("one lasts until it is deleted, its lease ends or the server stops")
}
