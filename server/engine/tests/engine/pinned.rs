//! A change of physics must not pass unseen. When one is meant, raise `FINGERPRINT` and pin the new hashes with it.

use tickd_engine::FINGERPRINT;
use tickd_proto::v1::Solver;

use crate::rig::{Rig, builtin};
use crate::workshop::{Mischief, workshop};

const PINNED_ENGINE: &str = "rapier3d-0.36.1/f32/5";

#[test]
fn the_built_in_scenes_have_their_pinned_hashes_after_600_ticks() {
    let pinned = [
        ("arm", "d2fa3c22e40c5b07"),
        ("cartpole", "8014d994eaba73df"),
        ("demo", "c837aa971204f20f"),
        ("pile", "a2269e87394f3bc9"),
        ("planar", "865bc2a15e06c835"),
        ("quadruped", "afac030f2b97acf1"),
        ("rover", "6e507687c75d569b"),
    ];
    let actual = pinned.map(|(scene, _)| (scene, Rig::builtin(scene).ticks(600).hash()));
    assert_eq!((FINGERPRINT, actual), (PINNED_ENGINE, pinned.map(|(scene, hash)| (scene, hash.to_owned()))));
}

#[test]
fn every_solver_has_its_pinned_hashes_for_a_robot_and_a_pile() {
    let hashes = |solver| {
        ["quadruped", "pile"].map(|name| {
            let mut scene = builtin(name);
            scene.timing.get_or_insert_default().set_solver(solver);
            Rig::of(scene).ticks(120).hash()
        })
    };
    let pinned = [
        (Solver::Fastest, ["44f4398237cdcf99", "eb7fa0eda6537dde"]),
        (Solver::Fast, ["d84d62787b9b1bf2", "e2cd60c6dfa6a57c"]),
        (Solver::Balanced, ["86a16b9fe24514d8", "2bbd69c94c03bd71"]),
        (Solver::Precise, ["f2b29a69be8f5a3b", "43bf5806ec5a9080"]),
    ];
    let actual = pinned.map(|(solver, _)| (solver, hashes(solver)));
    let pinned = pinned.map(|(solver, hashes)| (solver, hashes.map(str::to_owned)));
    assert_eq!((FINGERPRINT, actual), (PINNED_ENGINE, pinned));
}

#[test]
fn a_run_with_every_kind_of_command_has_its_pinned_hash() {
    let (mut rig, mut mischief) = (workshop(), Mischief::new(1));
    (0..300).for_each(|_| mischief.meddle(&mut rig));
    assert_eq!((FINGERPRINT, rig.hash().as_str()), (PINNED_ENGINE, "6b85941660bf6230"));
}
