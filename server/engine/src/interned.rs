//! Keeps each mesh and image in memory once, however many worlds, spawns and checkpoints have it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tickd_proto::v1::Asset;

/// With the number that were alive when the dead were last swept out.
static KNOWN: Mutex<(BTreeMap<String, Weak<Asset>>, usize)> = Mutex::new((BTreeMap::new(), 0));

/// An equal asset that is already in memory, or else this one.
pub fn interned(asset: Arc<Asset>) -> Arc<Asset> {
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let (by_id, alive) = &mut *known;
    if let Some(twin) = by_id.get(&asset.id).and_then(Weak::upgrade) {
        drop(known);
        // An id proves nothing across worlds: a checkpoint's file can give any.
        return if Arc::ptr_eq(&twin, &asset) || twin == asset { twin } else { asset };
    }
    if by_id.len() >= 2 * *alive {
        by_id.retain(|_, it| it.strong_count() > 0);
        *alive = by_id.len();
    }
    by_id.insert(asset.id.clone(), Arc::downgrade(&asset));
    asset
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_assets_are_one_and_a_borrowed_id_changes_nothing() {
        let image = || Asset::from_image(b"an image that only this test has".to_vec());
        let (first, second) = (interned(image().into()), interned(image().into()));
        assert!(Arc::ptr_eq(&first, &second));

        let impostor = Asset { id: first.id.clone(), ..Asset::from_image(b"another".to_vec()) };
        assert_eq!(*interned(impostor.clone().into()), impostor);
        assert!(Arc::ptr_eq(&first, &interned(image().into())));
    }
}
