//! A world's meshes and images, a file for each. Worlds that have the same one share its file, by hard links.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;

use parking_lot::Mutex;
use prost::Message;
use tickd_engine::Assets;
use tickd_proto::v1::Asset;
use tickd_proto::{Fault, printable};
use xxhash_rust::xxh3::xxh3_128;

use super::files::{self, damage};
use super::world_folder::WorldFolder;

/// The files of every world that are known to be sound, by digest.
pub type Holders = Mutex<BTreeSet<(u128, PathBuf)>>;

#[derive(Default)]
pub struct AssetFiles {
    /// Of each file that is known to be sound: the number of the last record that names it.
    last_named: HashMap<u128, u64>,
    /// No record from this number on names any other file.
    recovered_at: u64,
}

impl WorldFolder {
    /// Stores those that are new, for record `number`. Gives the digests of all, and the bytes of the new ones.
    pub(super) fn keep_assets(&self, assets: &Assets, number: u64) -> Result<(Vec<String>, usize), Fault> {
        let (mut digests, mut new_bytes) = (Vec::new(), 0);
        for asset in assets.iter() {
            // A client chooses an asset's id, so that is fit neither for a file's name nor to tell two apart.
            let bytes = asset.encode_to_vec();
            let digest = xxh3_128(&bytes);
            let (path, mut known) = (self.asset_path(digest), self.assets.lock());
            if !known.last_named.contains_key(&digest) || !path.exists() {
                let twin = self.twin_of(digest);
                if twin.is_none_or(|twin| fs::hard_link(twin, &path).is_err()) {
                    files::replace_unsynced(&path, &bytes)?;
                }
                self.note_new(&path);
                self.root.holders.lock().insert((digest, path));
                new_bytes += bytes.len();
            }
            known.last_named.entry(digest).and_modify(|last| *last = number.max(*last)).or_insert(number);
            digests.push(format!("{digest:032x}"));
        }
        Ok((digests, new_bytes))
    }

    pub(super) fn read_assets(&self, digests: &[String]) -> Result<Assets, Fault> {
        let mut assets = Assets::default();
        for text in digests {
            let unsound = || damage(format!("{}.asset is missing or has been changed", printable(text)));
            let digest = u128::from_str_radix(text, 16).map_err(|_| unsound())?;
            let path = self.asset_path(digest);
            let bytes = files::read(&path)?.filter(|bytes| xxh3_128(bytes) == digest).ok_or_else(unsound)?;
            assets.keep(Asset::decode(bytes.as_slice()).map_err(|_| unsound())?.into());
            self.assets.lock().last_named.insert(digest, 0);
            self.root.holders.lock().insert((digest, path));
        }
        Ok(assets)
    }

    /// Any record before `next` may name any of the files that were found.
    pub(super) fn note_assets_recovered(&self, next: u64) {
        let mut known = self.assets.lock();
        known.recovered_at = next;
        known.last_named.values_mut().for_each(|last| *last = next);
    }

    /// Removes the assets that no record from `first` on names.
    pub(super) fn prune_assets(&self, first: u64) -> Result<(), Fault> {
        for name in files::list(self.path())? {
            let Some(digest) = name.strip_suffix(".asset").and_then(|it| u128::from_str_radix(it, 16).ok()) else {
                continue;
            };
            let (path, mut known) = (self.asset_path(digest), self.assets.lock());
            if *known.last_named.get(&digest).unwrap_or(&known.recovered_at) < first {
                known.last_named.remove(&digest);
                self.root.holders.lock().remove(&(digest, path.clone()));
                self.remove(&path)?;
            }
        }
        Ok(())
    }

    /// When the folder goes.
    pub(super) fn withdraw_assets(&self) {
        self.root.holders.lock().retain(|(_, path)| path.parent() != Some(self.path()));
    }

    fn twin_of(&self, digest: u128) -> Option<PathBuf> {
        let holders = self.root.holders.lock();
        holders.range((digest, PathBuf::new())..).next().filter(|it| it.0 == digest).map(|it| it.1.clone())
    }

    fn asset_path(&self, digest: u128) -> PathBuf {
        self.path().join(format!("{digest:032x}.asset"))
    }
}
