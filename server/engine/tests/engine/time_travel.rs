//! Every way back to a state continues as the unbroken run does.

use tickd_engine::time::Span;
use tickd_engine::{Checkpoint, History, Worker};
use tickd_proto::v1::{ActuatorControl, SetBody, SetTargets};
use tickd_proto::v1::{ApplyForce, Command, JointTarget, Remove, RemoveJoint, Reset, Schedule, SetGravity};

use crate::rig::{Rig, add, aim, set, spawn, target, vec3};
use crate::workshop::{Mischief, WEDGE, workshop};

const TICKS_AFTER: u64 = 2000;

/// The world's time and hash, at ten ticks along the way.
fn future(rig: &mut Rig) -> Vec<(f64, String)> {
    (0..10).map(|_| (rig.ticks(TICKS_AFTER / 10).0.timeline().time(), rig.hash())).collect()
}

/// `last` is applied just before the checkpoint is taken.
fn assert_every_way_matches(mut rig: Rig, lead_up: impl FnOnce(&mut Rig), last: Vec<Command>) {
    let mut history = History::new(1 << 28, &rig.0);
    lead_up(&mut rig);
    let tick = rig.0.name().tick;
    rig.0.apply(last.clone()).unwrap();
    let saved = rig.0.checkpoint().unwrap();
    let unbroken = future(&mut rig);
    history.write(&rig.0.take_journal(), &rig.0);

    assert_eq!(future(&mut Rig::from_checkpoint(&saved)), unbroken, "a fork");

    let opened = Checkpoint::from_file(&saved.to_file(), &Worker::new().unwrap()).unwrap();
    assert_eq!(opened.inexact(), None);
    assert_eq!(future(&mut Rig::from_checkpoint(&opened)), unbroken, "a file");

    let past = history.route(tick).unwrap().follow(None, &Worker::new().unwrap(), 1).unwrap();
    rig.0.restore(&past.checkpoint().unwrap());
    rig.0.apply(last).unwrap();
    assert_eq!(future(&mut rig), unbroken, "a rewind");

    rig.0.restore(&saved);
    assert_eq!(future(&mut rig), unbroken, "a restore");
}

#[test]
fn a_tumbling_pile_with_sleepers_continues_exactly() {
    let lead_up = |rig: &mut Rig| {
        rig.apply(spawn("{name: sleeper, shape: {box: [1, 1, 1]}, position: [14, 0, 0.5]}"));
        let roll = spawn("{name: waker, shape: {sphere: 0.4}, position: [18, 0, 0.4], velocity: [-6, 0, 0], mass: 9}");
        rig.apply(Schedule { tick: 700, commands: vec![roll] }).ticks(150).advance(0.004);
        assert!(rig.body("sleeper").sleeping);
        assert!(rig.0.snapshot().rows.iter().filter(|row| row.velocity[0].abs() > 0.1).count() > 5);
    };
    assert_every_way_matches(Rig::builtin("pile"), lead_up, Vec::new());
}

#[test]
fn a_driven_robot_continues_exactly() {
    let lead_up = |rig: &mut Rig| {
        rig.apply(aim(JointTarget { position: Some(0.0), ..target("grip") }));
        rig.apply(aim(JointTarget { position: Some(0.7), ..target("joint2") })).ticks(9);
        assert!(rig.joint("joint2").velocity > 0.1);
    };
    let push =
        ApplyForce { body: Some("hand".into()), force: vec3(0.0, 9.0, 0.0), duration: Some(3.0), ..Default::default() };
    assert_every_way_matches(Rig::builtin("arm"), lead_up, vec![push.into()]);
}

#[test]
fn a_loop_of_joints_continues_exactly() {
    let four_bar = Rig::new(
        "bodies:
  - &bar {name: a, mass: 1, inertia: [0.007, 0.007, 0.007], position: [0, 0, -0.5]}
  - {<<: *bar, name: b, position: [0.5, 0, -1]}
  - {<<: *bar, name: c, position: [1.2, 0, -0.5]}
joints:
  - &hinge {name: first, kind: revolute, child: a, anchor: [0, 0, 0], axis: [0, 1, 0]}
  - {<<: *hinge, name: second, parent: a, child: b, anchor: [0, 0, -1]}
  - {<<: *hinge, name: third, parent: b, child: c, anchor: [1, 0, -1]}
  - {<<: *hinge, name: last, child: c, anchor: [1.5, 0, 0]}",
    );
    assert_every_way_matches(four_bar, |rig| assert_ne!(rig.ticks(20).joint("first").velocity, 0.0), Vec::new());
}

fn assert_workshop_matches_after(command: impl Into<Command>) {
    assert_every_way_matches(workshop(), |rig| _ = rig.ticks(45), vec![command.into()]);
}

#[test]
fn a_world_continues_exactly_straight_after_a_body_is_added() {
    assert_workshop_matches_after(spawn("{name: new, shape: {sphere: 0.2}, position: [0.1, -1, 1.1]}"));
    assert_workshop_matches_after(spawn(&format!("{{name: new, shape: {WEDGE}, position: [0, -1, 0.9]}}")));
}

#[test]
fn a_world_continues_exactly_straight_after_a_body_is_removed() {
    assert_workshop_matches_after(Remove { body: Some("crate.1".into()) });
    assert_workshop_matches_after(Remove { body: Some("hook".into()) });
}

#[test]
fn a_world_continues_exactly_straight_after_a_joint_is_added() {
    assert_workshop_matches_after(add(
        "joints: [{name: tie, kind: spherical, parent: bob, child: crate.2, constraint: true}]",
    ));
}

#[test]
fn a_world_continues_exactly_straight_after_a_joint_is_removed() {
    assert_workshop_matches_after(RemoveJoint { joint: "cord".into() });
}

/// One world is never saved. The other is replaced by its own file after everything that happens to it.
fn assert_files_keep_up(make: fn() -> Rig, seed: u64) {
    let (mut unbroken, mut saved) = ((make(), Mischief::new(seed)), (make(), Mischief::new(seed)));
    let worker = Worker::new().unwrap();
    for turn in 0..80 {
        for (rig, mischief) in [&mut unbroken, &mut saved] {
            mischief.meddle(rig);
        }
        let opened = Checkpoint::from_file(&saved.0.0.checkpoint().unwrap().to_file(), &worker).unwrap();
        let last = saved.0.0.take_journal();
        assert_eq!(opened.inexact(), None, "seed {seed}, turn {turn}: {last:?}");
        saved.0.0.restore(&opened);
        assert_eq!(saved.0.hash(), unbroken.0.hash(), "seed {seed}, turn {turn}: {last:?}");
        assert_eq!(saved.0.senses(), unbroken.0.senses(), "seed {seed}, turn {turn}");
    }
    let [saved, unbroken] = [saved.0, unbroken.0].map(|mut rig| (rig.0.run(Span::ticks(200)), rig.hash()));
    assert_eq!(saved, unbroken, "seed {seed}");
}

/// `TICKD_SEEDS=1000` searches further.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("TICKD_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn a_file_is_exact_whatever_has_just_happened() {
    seeds(12).for_each(|seed| assert_files_keep_up(workshop, seed));
}

#[test]
fn a_file_of_a_planar_world_is_exact_whatever_has_just_happened() {
    seeds(3).for_each(|seed| assert_files_keep_up(|| Rig::builtin("planar"), seed));
}

/// protobuf stores it as 0.0.
#[test]
fn a_negative_zero_does_not_part_a_run_from_its_stored_form() {
    let mut rig = Rig::new(
        "gravity: [-0.0, -0.0, -0.0]
bodies: [{name: a, shape: {sphere: 1}, position: [-0.0, 0, 0], velocity: [0, -0.0, 0]}, {name: b, shape: {sphere: 1}, position: [5, 0, 0]}]
joints: [{name: hinge, kind: revolute, child: b, reference: -0.0, velocity: -0.0, drive: {ki: -0.0}}]
actuators: [{name: first, joints: [hinge], control: -0.0}, {name: second, joints: [hinge]}]",
    );
    let actuators = vec![ActuatorControl { actuator: "second".into(), control: -0.0, release: false }];
    rig.apply(SetBody { angular_velocity: vec3(-0.0, -0.0, -0.0), ..set("a") });
    rig.apply(SetTargets { actuators, ..Default::default() });
    let opened = Checkpoint::from_file(&rig.0.checkpoint().unwrap().to_file(), &Worker::new().unwrap()).unwrap();
    assert_eq!((opened.inexact(), opened.snapshot().hash()), (None, rig.hash()));
}

#[test]
fn a_reset_equals_a_fresh_load_sensors_included() {
    for make in [workshop, || Rig::builtin("rover"), || Rig::builtin("quadruped")] {
        let (mut used, mut mischief) = (make(), Mischief::new(5));
        (0..30).for_each(|_| mischief.meddle(&mut used));
        used.apply(SetGravity { gravity: vec3(0.0, 1.0, -3.0) });
        let opened = Checkpoint::from_file(&used.0.checkpoint().unwrap().to_file(), &Worker::new().unwrap()).unwrap();
        for mut used in [used, Rig::from_checkpoint(&opened)] {
            // The second copies what the first built.
            for mut fresh in [make(), make()] {
                assert_eq!(used.apply(Reset {}).describe(), fresh.describe());
                for ticks in [0, 1, 60] {
                    assert_eq!(used.ticks(ticks).hash(), fresh.ticks(ticks).hash());
                    assert_eq!(used.senses(), fresh.senses());
                }
            }
        }
    }
}
