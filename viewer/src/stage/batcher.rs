//! Sorts a stage's pieces into batches.

use std::collections::HashMap;

use super::Piece;
use crate::pose::Pose;
use crate::render::{Batch, BatchKey, Batches, Handle, Instance, Layer, Look, Texture};

/// Pieces by batch, in the order in which the batches first occur.
#[derive(Default)]
pub(super) struct Batcher {
    batches: Vec<(BatchKey, Vec<(Piece, Look)>)>,
    index_of: HashMap<BatchKey, usize>,
}

impl Batcher {
    pub fn add(&mut self, piece: Piece, look: Look, texture: Option<&Handle<Texture>>) {
        let is_clear = look.color[3] < u8::MAX || texture.is_some_and(|texture| texture.is_translucent);
        let layer = match (piece.form.is_plane(), is_clear) {
            (true, false) => Layer::Ground,
            (true, true) => Layer::ClearGround,
            (false, false) => Layer::Solid,
            (false, true) => Layer::ClearSolid,
        };
        let key = BatchKey { layer, mesh: piece.form.mesh.clone(), texture: texture.cloned() };
        let index = *self.index_of.entry(key).or_insert_with_key(|key| {
            self.batches.push((key.clone(), Vec::new()));
            self.batches.len() - 1
        });
        self.batches[index].1.push((piece, look));
    }

    /// Fills an empty `filled`, and gives back the piece of each instance.
    pub fn fill(mut self, filled: &mut Batches) -> Vec<Piece> {
        self.batches.sort_by_key(|(key, _)| key.layer);
        let mut pieces = Vec::new();
        for (key, members) in self.batches {
            let start = pieces.len() as u32;
            for (piece, look) in members {
                pieces.push(piece);
                filled.instances.push(Instance::new(Pose::IDENTITY, look));
            }
            filled.batches.push(Batch { key, instances: start..pieces.len() as u32 });
        }
        pieces
    }
}
