//! What one reading has spent of the limits, over all of its files.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashSet;

use tickd_proto::limits::{ASSET_BYTES, BODY_BYTES, Limit, SCENE_BYTES, SCENE_FILES, SCENE_PARTS};
use tickd_proto::{Fault, FaultKind, MeshData};

use crate::File;

#[derive(Default)]
pub struct Budget {
    paths: RefCell<HashSet<String>>,
    scene_bytes: Cell<usize>,
    files: Cell<usize>,
    parts: Cell<usize>,
    asset_bytes: Cell<usize>,
    body_bytes: Cell<usize>,
    /// Readers pass over a texture or a visual that fails. A limit that is passed fails the reading all the same.
    passed: OnceCell<Fault>,
}

impl Budget {
    pub fn check(&self) -> Result<(), Fault> {
        self.passed.get().cloned().map_or(Ok(()), Err)
    }

    /// Keeps the fault, if it is of a limit.
    pub fn note(&self, fault: Fault) -> Fault {
        if fault.kind() == FaultKind::ResourceExhausted {
            self.passed.get_or_init(|| fault.clone());
        }
        fault
    }

    /// Each path counts once.
    pub fn open(&self, file: &File) -> Result<(), Fault> {
        let is_new = self.paths.borrow_mut().insert(file.path.clone());
        self.spend(&SCENE_BYTES, &self.scene_bytes, if is_new { file.bytes.len() } else { 0 })
    }

    /// A model or an include counts each time that it is parsed.
    pub fn parse(&self, file: &File) -> Result<(), Fault> {
        self.paths.borrow_mut().remove(&file.path);
        self.spend(&SCENE_FILES, &self.files, 1)
    }

    pub fn spend_parts(&self, parts: usize) -> Result<(), Fault> {
        self.spend(&SCENE_PARTS, &self.parts, parts)
    }

    pub fn spend_on_mesh(&self, mesh: &MeshData) -> Result<(), Fault> {
        let bytes = size_of_val(&mesh.positions[..]) + size_of_val(&mesh.triangles[..]);
        self.spend(&ASSET_BYTES, &self.asset_bytes, bytes)
    }

    pub fn spend_body_bytes(&self, bytes: usize) -> Result<(), Fault> {
        self.spend(&BODY_BYTES, &self.body_bytes, bytes)
    }

    fn spend(&self, limit: &Limit, spent: &Cell<usize>, more: usize) -> Result<(), Fault> {
        spent.update(|before| before.saturating_add(more));
        limit.check(spent.get()).map_err(|fault| self.note(fault))
    }
}
