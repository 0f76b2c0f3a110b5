//! The checkpoints that the server holds, by name.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tickd_engine::Checkpoint;
use tickd_proto::v1::CheckpointInfo;
use tickd_proto::{Fault, FaultKind};

use crate::leases::LeaseNumber;
use crate::limits::{MAX_CHECKPOINT_BYTES, MAX_CHECKPOINTS};
use crate::worlds::{checked_name, picked_name};

#[derive(Default)]
pub struct Checkpoints {
    store: Mutex<Store>,
}

#[derive(Default)]
struct Store {
    held: BTreeMap<String, (Checkpoint, CheckpointInfo, Option<LeaseNumber>)>,
    bytes: u64,
}

impl Checkpoints {
    /// With an empty name it picks one. `own_bytes` is of meshes and the like that no world shares with it.
    pub fn add(
        &self,
        name: &str,
        checkpoint: Checkpoint,
        own_bytes: usize,
        lease: Option<LeaseNumber>,
    ) -> Result<CheckpointInfo, Fault> {
        let snapshot = checkpoint.snapshot();
        let mut info = CheckpointInfo {
            checkpoint: String::new(),
            at: Some(checkpoint.moment()),
            hash: snapshot.hash(),
            exact: checkpoint.inexact().is_none(),
            body_count: snapshot.rows.len() as u32,
            bytes: (checkpoint.bytes() + own_bytes) as u64,
        };
        let mut store = self.store();
        info.checkpoint = match name {
            "" => picked_name("checkpoint"),
            given => checked_name("checkpoint", given)?,
        };
        if store.held.contains_key(&info.checkpoint) {
            let fault = Fault::new(FaultKind::AlreadyExists, "another checkpoint has this name").within("checkpoint");
            return Err(fault.with_text(name).with_remedy("delete it first"));
        }
        if store.held.len() >= MAX_CHECKPOINTS || store.bytes + info.bytes > MAX_CHECKPOINT_BYTES as u64 {
            let problem =
                format!("would pass the limit of {MAX_CHECKPOINTS} checkpoints or {} MiB", MAX_CHECKPOINT_BYTES >> 20);
            return Err(Fault::new(FaultKind::ResourceExhausted, problem).with_remedy("delete some checkpoints"));
        }
        store.bytes += info.bytes;
        store.held.insert(info.checkpoint.clone(), (checkpoint, info.clone(), lease));
        Ok(info)
    }

    /// `field` is what a request calls the name.
    pub fn get(&self, field: &str, name: &str) -> Result<Checkpoint, Fault> {
        self.store().held.get(name).map(|(checkpoint, ..)| checkpoint.clone()).ok_or_else(|| not_found(field, name))
    }

    pub fn list(&self) -> Vec<CheckpointInfo> {
        self.store().held.values().map(|(_, info, _)| info.clone()).collect()
    }

    pub fn delete(&self, name: &str) -> Result<(), Fault> {
        let mut store = self.store();
        let (_checkpoint, info, _) = store.held.remove(name).ok_or_else(|| not_found("checkpoint", name))?;
        store.bytes -= info.bytes;
        // Freeing a large one takes milliseconds, which other calls need not wait for.
        drop(store);
        Ok(())
    }

    pub fn delete_leased(&self, lease: LeaseNumber) {
        let mut store = self.store();
        let leased: Vec<_> = store.held.extract_if(.., |_, (.., mark)| *mark == Some(lease)).collect();
        store.bytes -= leased.iter().map(|(_, (_, info, _))| info.bytes).sum::<u64>();
        drop(store);
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn not_found(field: &str, name: &str) -> Fault {
    if name.is_empty() {
        return Fault::invalid(field, "is required");
    }
    let fault = Fault::new(FaultKind::NotFound, "no such checkpoint").within(field).with_text(name);
    fault.with_remedy("one lasts until it is deleted, its lease ends or the server stops")
}
