//! A change of physics must not pass unseen. When one is meant, raise `FINGERPRINT` and pin the new hashes with it.

use tickd_engine::FINGERPRINT;
use tickd_proto::v1::Solver;

use crate::rig::{Rig, builtin};
use crate::workshop::{Mischief, workshop};

const PINNED_ENGINE: &str = "rapier3d-0.36.1/f32/4";

#[test]
fn the_built_in_scenes_have_their_pinned_hashes_after_600_ticks() {
    let pinned = [
        ("arm", "d2fa3c22e40c5b07"),
        ("cartpole", "8014d994eaba73df"),
        ("demo", "908fe6f641f4fbd6"),
        ("pile", "439e184122d65226"),
        ("planar", "f0406808f3cfefe2"),
        ("quadruped", "afac030f2b97acf1"),
        ("rover", "5627a977bfd4df39"),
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
        (Solver::Fastest, ["44f4398237cdcf99", "67f64cd4685f62f7"]),
        (Solver::Fast, ["d84d62787b9b1bf2", "7d27f999a527786b"]),
        (Solver::Balanced, ["86a16b9fe24514d8", "200d05cdab960bf3"]),
        (Solver::Precise, ["f2b29a69be8f5a3b", "a9b868f39ceb7dc7"]),
    ];
    let actual = pinned.map(|(solver, _)| (solver, hashes(solver)));
    let pinned = pinned.map(|(solver, hashes)| (solver, hashes.map(str::to_owned)));
    assert_eq!((FINGERPRINT, actual), (PINNED_ENGINE, pinned));
}

#[test]
fn a_run_with_every_kind_of_command_has_its_pinned_hash() {
    let (mut rig, mut mischief) = (workshop(), Mischief::new(1));
    (0..300).for_each(|_| mischief.meddle(&mut rig));
    assert_eq!((FINGERPRINT, rig.hash().as_str()), (PINNED_ENGINE, "9e3b13f2561f1c81"));
}
