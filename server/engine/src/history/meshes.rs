//! The meshes and images that spawns have brought into a history. It pays once for each that its world has let go.

use std::collections::BTreeSet;

use prost::Message;
use tickd_proto::v1::JournalEntry;

use super::History;
use crate::journal::commands_in;
use crate::{Assets, World};

impl History {
    /// Writes an entry to the last stretch, which keeps the assets of a spawn beside its journal.
    pub(super) fn push(&mut self, entry: &JournalEntry) {
        let Some(last) = self.stretches.back_mut() else { return };
        if !Assets::are_in(entry) {
            return last.journal.push(entry);
        }
        let mut entry = [entry.clone()];
        last.assets.take_from(commands_in(&mut entry));
        last.journal.push(&entry[0]);
        self.meshes_counted_at = None;
    }

    /// Counts again, if bodies or stretches have come or gone.
    pub(super) fn count_meshes(&mut self, world: &World) {
        let stamp = (world.layout().bodies.next_id(), world.body_count());
        if self.meshes_counted_at.replace(stamp) == Some(stamp) {
            return;
        }
        let (mut seen, mut bytes) = (BTreeSet::new(), 0);
        // Each is charged to the newest stretch that needs it, with which it goes.
        for stretch in self.stretches.iter_mut().rev() {
            let own = stretch.assets.iter().filter(|it| !world.layout().assets.contains_key(&it.id));
            let own = own.filter(|&it| seen.insert(std::sync::Arc::as_ptr(it)));
            stretch.asset_bytes = own.map(|it| it.encoded_len()).sum();
            bytes += stretch.asset_bytes;
        }
        self.asset_bytes = bytes;
    }
}
