//! Clears away the pairs that rapier's broad phase keeps for colliders that have gone.
//!
//! It forgets to, when a new collider takes the slot of a removed one before the next step, as in every rebuild. They
//! move nothing, but the world and each of its checkpoints would grow for ever.

use rapier3d::parry::partitioning::Bvh;
use rapier3d::prelude::{BroadPhaseBvh, ColliderHandle, ColliderSet};

use super::Physics;

/// A sweep costs about as much as a copy of the broad phase, so it waits for as many removals as there are bodies.
const LEAST_REMOVALS_PER_SWEEP: usize = 256;

/// The first fields of a serialized `BroadPhaseBvh`, which offers no other way to them: its tree, its pairs, and a
/// generation and a list of partners for each collider.
type Head = (Bvh, Vec<((ColliderHandle, ColliderHandle), u32)>, Vec<(u32, Vec<ColliderHandle>)>);

impl Physics {
    /// After a step. It changes no result, so copies of a world need not agree on when it is due.
    pub(super) fn sweep_stale_pairs(&mut self) {
        if self.removals_since_sweep >= LEAST_REMOVALS_PER_SWEEP.max(self.members.len()) {
            self.removals_since_sweep = 0;
            let swept = swept(&self.rapier.broad_phase, &self.rapier.colliders);
            self.rapier.broad_phase = swept.expect("the pinned rapier's broad phase begins as `Head` does");
        }
    }
}

fn swept(broad_phase: &BroadPhaseBvh, colliders: &ColliderSet) -> postcard::Result<BroadPhaseBvh> {
    let bytes = postcard::to_stdvec(broad_phase)?;
    let ((tree, mut pairs, mut partners), rest) = postcard::take_from_bytes::<Head>(&bytes)?;
    pairs.retain(|&((one, other), _)| colliders.contains(one) && colliders.contains(other));
    partners.iter_mut().for_each(|(_, partners)| partners.retain(|&partner| colliders.contains(partner)));
    postcard::from_bytes(&[&postcard::to_stdvec(&(tree, pairs, partners))?, rest].concat())
}
