//! Meshes and images, kept beside the messages that name them so that each is stored once.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickd_proto::v1::{Asset, Command, JournalEntry, Scene, command::Kind, journal_entry, scene_source::Source};
use tickd_proto::{Fault, FaultKind};

use crate::interned::interned;

#[derive(Clone, Debug, Default)]
pub struct Assets(BTreeMap<String, Arc<Asset>>);

impl Assets {
    /// Gives what stands for it in a message: its id alone.
    pub fn keep(&mut self, asset: Arc<Asset>) -> Asset {
        let id = asset.id.clone();
        self.0.entry(id.clone()).or_insert_with(|| interned(asset));
        Asset { id, kind: None }
    }

    /// Whether [`Self::take_from`] would find any.
    pub(crate) fn are_in(entry: &JournalEntry) -> bool {
        matches!(&entry.kind, Some(journal_entry::Kind::Command(command)) if has_assets(command))
    }

    /// In order of id.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Asset>> {
        self.0.values()
    }

    pub fn find(&self, id: &str) -> Result<&Arc<Asset>, Fault> {
        self.0.get(id).ok_or_else(|| Fault::new(FaultKind::DataLoss, "names an asset that is missing").with_text(id))
    }

    /// Keeps the assets that these commands spawn, and leaves their ids.
    pub fn take_from<'a>(&mut self, commands: impl IntoIterator<Item = &'a mut Command>) {
        for asset in commands.into_iter().flat_map(assets_in) {
            *asset = self.keep(Arc::new(std::mem::take(asset)));
        }
    }

    /// Undoes [`Self::take_from`].
    pub fn put_into<'a>(&self, commands: impl IntoIterator<Item = &'a mut Command>) -> Result<(), Fault> {
        commands.into_iter().flat_map(assets_in).try_for_each(|asset| self.fill(asset))
    }

    pub(super) fn put_into_scene(&self, scene: &mut Scene) -> Result<(), Fault> {
        scene.assets.iter_mut().try_for_each(|asset| self.fill(asset))
    }

    fn fill(&self, named: &mut Asset) -> Result<(), Fault> {
        self.find(&named.id).cloned().map(|asset| *named = Arc::unwrap_or_clone(asset))
    }
}

fn has_assets(command: &Command) -> bool {
    match &command.kind {
        Some(Kind::Spawn(spawn)) => {
            matches!(spawn.source.as_ref().and_then(|it| it.source.as_ref()), Some(Source::Scene(it)) if !it.assets.is_empty())
        }
        Some(Kind::Schedule(schedule)) => schedule.commands.iter().any(has_assets),
        _ => false,
    }
}

fn assets_in(command: &mut Command) -> Vec<&mut Asset> {
    match &mut command.kind {
        Some(Kind::Spawn(spawn)) => match spawn.source.as_mut().and_then(|it| it.source.as_mut()) {
            Some(Source::Scene(scene)) => scene.assets.iter_mut().collect(),
            _ => Vec::new(),
        },
        Some(Kind::Schedule(schedule)) => schedule.commands.iter_mut().flat_map(assets_in).collect(),
        _ => Vec::new(),
    }
}
