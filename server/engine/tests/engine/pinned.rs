//! A change of physics must not pass unseen. When one is meant, raise `FINGERPRINT` and pin the new hashes with it.

use tickd_engine::FINGERPRINT;

use crate::rig::Rig;
use crate::workshop::{Mischief, workshop};

const PINNED_ENGINE: &str = "rapier3d-0.36.1/f32/3";

#[test]
fn the_built_in_scenes_have_their_pinned_hashes_after_600_ticks() {
    let pinned = [
        ("arm", "645321f35188f601"),
        ("cartpole", "7829a950a33513eb"),
        ("demo", "2eaaff2e38ff23e4"),
        ("pile", "74b98495fee81cfd"),
        ("planar", "673185966dd16c6f"),
        ("quadruped", "6a7ca4ce404b8879"),
        ("rover", "e06486c8978d47f1"),
    ];
    let actual = pinned.map(|(scene, _)| (scene, Rig::builtin(scene).ticks(600).hash()));
    assert_eq!((FINGERPRINT, actual), (PINNED_ENGINE, pinned.map(|(scene, hash)| (scene, hash.to_owned()))));
}

#[test]
fn a_run_with_every_kind_of_command_has_its_pinned_hash() {
    let (mut rig, mut mischief) = (workshop(), Mischief::new(1));
    (0..300).for_each(|_| mischief.meddle(&mut rig));
    assert_eq!((FINGERPRINT, rig.hash().as_str()), (PINNED_ENGINE, "ee37ae955915566c"));
}
