use tickd_engine::time::Span;
use tickd_proto::v1::{ApplyForce, Remove, Reset, SetBody, SetGravity, SetStepDuration};

use crate::rig::{Rig, set, spawn, vec3};

#[test]
fn the_pile_has_one_hash_on_any_number_of_threads() {
    let hashes = [1, 2, 4].map(|threads| {
        let mut rig = Rig::builtin("pile");
        rig.0.set_threads(threads).unwrap();
        rig.ticks(600).hash()
    });
    assert!(hashes.iter().all(|hash| *hash == hashes[0]), "{hashes:?}");
    assert_ne!(Rig::builtin("pile").ticks(599).hash(), hashes[0], "the pile should still be moving");
}

#[test]
fn a_world_large_enough_to_be_split_has_one_hash_on_any_number_of_threads() {
    let hashes = [1, 2].map(|threads| {
        let mut rig = Rig::new(
            "bodies:
              - {name: floor, shape: plane}
              - {name: c, shape: {box: [0.5, 0.5, 0.5]}, position: [0, 0, 0.5], rotation: {rpy_deg: [10, 5, 0]},
                 repeat: {count: [10, 10, 8], spacing: [0.62, 0.62, 0.65]}}",
        );
        rig.0.set_threads(threads).unwrap();
        rig.ticks(60).hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn one_changed_bit_in_a_velocity_changes_the_hash() {
    let mut rig = Rig::builtin("pile");
    let before = rig.ticks(100).hash();
    let [x, y, z] = rig.body("crate.7").velocity;
    let mut hash_with =
        |x: f32| rig.apply(SetBody { velocity: vec3(x.into(), y.into(), z.into()), ..set("crate.7") }).hash();
    assert_ne!(hash_with(f32::from_bits(x.to_bits() ^ 1)), before);
    assert_eq!(hash_with(x), before);
}

#[test]
fn a_force_that_has_yet_to_act_is_in_the_hash() {
    let mut rig = Rig::builtin("pile");
    let before = rig.hash();
    let push = ApplyForce { body: Some("ball.0".into()), force: vec3(1.0, 0.0, 0.0), ..Default::default() };
    assert_ne!(rig.apply(push).hash(), before);
}

/// Does one of everything to the pile.
fn meddle(rig: &mut Rig) {
    let push = ApplyForce {
        body: Some("ball.1".into()),
        force: vec3(9.0, 0.0, 0.0),
        duration: Some(0.3),
        ..Default::default()
    };
    rig.ticks(40).apply(push).advance(0.123);
    rig.apply(spawn(
        "{name: new, shape: {sphere: 0.3}, position: [0, 0, 3], rotation: {quaternion: [0.7, 0, 0, 0.71]}}",
    ));
    rig.ticks(30).apply(Remove { body: Some("crate.3".into()) }).apply(SetGravity { gravity: vec3(1.0, 0.0, -9.0) });
    rig.advance(0.001).apply(SetBody { position: vec3(0.0, 0.0, 2.0), ..set("drum.2") }).ticks(100);
}

#[test]
fn a_reset_world_runs_as_a_fresh_one_does() {
    let mut rig = Rig::builtin("pile");
    meddle(&mut rig);
    assert_eq!(rig.apply(Reset {}).ticks(200).hash(), Rig::builtin("pile").ticks(200).hash());
}

#[test]
fn looking_at_a_world_never_changes_it() {
    let mut rig = Rig::builtin("pile");
    let last = (0..200).map(|_| rig.ticks(1).hash()).last();
    assert_eq!(last, Some(Rig::builtin("pile").ticks(200).hash()));
}

fn assert_replays(rig: &mut Rig) {
    let mut again = rig.replayed();
    assert_eq!((again.0.timeline().time(), again.ticks(1).hash()), (rig.0.timeline().time(), rig.ticks(1).hash()));
}

#[test]
fn the_journal_is_the_run() {
    let mut rig = Rig::builtin("pile");
    rig.ticks(7).apply(Reset {});
    meddle(&mut rig);
    assert_replays(&mut rig);
}

#[test]
fn the_journal_holds_the_steps_of_a_scaled_world() {
    let mut rig = Rig::new("{timing: {step_policy: scaled}, bodies: [{name: a, shape: {sphere: 1}}]}");
    rig.ticks(6).apply(SetStepDuration { seconds: 0.06 }).ticks(5);
    assert!((rig.0.timeline().time() - 0.4).abs() < 1e-12);
    assert_replays(&mut rig);
}

/// Worlds that step at once in one rayon pool deadlock, so this would hang.
#[test]
fn small_worlds_step_at_once_from_many_threads() {
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                let mut rig =
                    Rig::new("{sleeping: false, bodies: [{name: a, shape: {sphere: 1}}, {name: b, shape: plane}]}");
                rig.0.run(Span::ticks(200)).unwrap();
                assert_eq!(rig.0.name().tick, 200);
            });
        }
    });
}
