//! The checkpoint file, damaged or from another engine.

use tickd_engine::{Checkpoint, FINGERPRINT, Opener, Worker};
use tickd_proto::v1::{ApplyForce, JointTarget, Moment, Remove, SavedWorld, Schedule, exact_state};
use tickd_proto::{Fault, FaultKind};

use crate::rig::{Rig, aim, assert_all_near, assert_near, spawn, target, vec3};
use crate::workshop::{Mischief, workshop};

fn open(file: &[u8]) -> Result<Checkpoint, Fault> {
    Checkpoint::from_file(file, &Worker::new().unwrap())
}

fn reopened(rig: &Rig, change: impl FnOnce(&mut SavedWorld)) -> Checkpoint {
    let ((mut saved, assets), mut opener) = (rig.0.checkpoint().unwrap().to_message(), Opener::default());
    opener.assets = assets;
    change(&mut saved);
    opener.open(saved, &Worker::new().unwrap()).unwrap()
}

fn from_another_engine(rig: &Rig) -> Checkpoint {
    reopened(rig, |saved| saved.engine = "other/1".into())
}

#[test]
fn every_flipped_bit_and_every_cut_is_an_error() {
    let worker = Worker::new().unwrap();
    let mut file = Rig::builtin("cartpole").ticks(5).0.checkpoint().unwrap().to_file();
    assert!(open(&file).is_ok());
    for byte in 0..file.len() {
        assert!(Checkpoint::from_file(&file[..byte], &worker).is_err(), "cut at {byte}");
        for bit in 0..8 {
            file[byte] ^= 1 << bit;
            assert!(Checkpoint::from_file(&file, &worker).is_err(), "bit {bit} of byte {byte}");
            file[byte] ^= 1 << bit;
        }
    }
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let mut file = Rig::builtin("cartpole").0.checkpoint().unwrap().to_file();
    file[8] = 2;
    let fault = open(&file).err().unwrap();
    assert_eq!(fault.kind(), FaultKind::FailedPrecondition);
    assert!(fault.to_string().contains("format version 2"), "{fault}");
}

#[test]
fn a_mesh_is_stored_once_however_many_bodies_use_it() {
    let corner = |index: u32| format!("[{}, {}, {}]", f64::from(index).cos(), f64::from(index).sin(), index % 2);
    let (positions, triangles): (Vec<_>, Vec<_>) = (0..3000)
        .map(|index| (corner(index), format!("[{index}, {}, {}]", (index + 1) % 3000, (index + 2) % 3000)))
        .unzip();
    let size_with = |count: u32| {
        let mut rig = Rig::new(&format!(
            "bodies: [{{name: rock, kind: fixed, repeat: {{count: [{count}, 1, 1], spacing: [3, 0, 0]}},
                        shape: {{mesh: {{collision: triangles, positions: [{}], triangles: [{}]}}}}}}]",
            positions.join(", "),
            triangles.join(", ")
        ));
        rig.ticks(1).0.checkpoint().unwrap().to_file().len()
    };
    let (one, ten) = (size_with(1), size_with(10));
    assert!(one > 3000 * 12 && ten < one * 3 / 2, "{one} bytes, then {ten}");
}

#[test]
fn another_engine_opens_the_portable_part_and_says_so() {
    let mut rig = Rig::builtin("arm");
    rig.apply(spawn("{name: ball, shape: {sphere: 0.1}, position: [2, 0, 9]}"))
        .apply(Remove { body: Some("block".into()) });
    rig.apply(ApplyForce {
        body: Some("ball".into()),
        force: vec3(1.0, 0.0, 0.0),
        duration: Some(0.4),
        ..Default::default()
    });
    rig.apply(Schedule { tick: 30, commands: vec![aim(JointTarget { position: Some(-0.5), ..target("joint3") })] });
    rig.apply(aim(JointTarget { position: Some(1.0), ..target("joint1") })).ticks(10).advance(0.003);

    let opened = from_another_engine(&rig);
    assert!(opened.inexact().unwrap().contains("engine \"other/1\" wrote it"));
    let mut other = Rig::from_checkpoint(&opened);
    assert_eq!((other.0.moment(), other.describe()), (rig.0.moment(), rig.describe()));
    assert_eq!(other.ticks(40).0.timeline().time(), rig.ticks(40).0.timeline().time());
    assert_all_near(other.body("ball").position, rig.body("ball").position.map(f64::from), 1e-4);
    for joint in ["joint1", "joint3"] {
        assert_near(other.joint(joint).position, rig.joint(joint).position, 1e-3);
    }
}

#[test]
fn the_portable_part_opens_whatever_has_just_happened() {
    for seed in 0..8 {
        let (mut rig, mut mischief) = (workshop(), Mischief::new(seed));
        for turn in 0..60 {
            mischief.meddle(&mut rig);
            let mut other = Rig::from_checkpoint(&from_another_engine(&rig));
            assert_eq!(other.describe(), rig.describe(), "seed {seed}, turn {turn}");
            for (got, row) in other.0.snapshot().rows.iter().zip(&rig.0.snapshot().rows) {
                assert_all_near(got.position, row.position.map(f64::from), 1e-3);
            }
            // It is a world like any other, whose own checkpoints are exact.
            let again = reopened(&other, |_| {});
            assert_eq!(again.inexact(), None, "seed {seed}, turn {turn}");
            assert_eq!(Rig::from_checkpoint(&again).ticks(2).hash(), other.ticks(2).hash());
        }
    }
}

#[test]
fn an_exact_part_that_cannot_be_read_gives_way_to_the_portable_one() {
    let mut rig = Rig::builtin("cartpole");
    let opened = reopened(rig.ticks(30), |saved| match saved.exact.as_mut().and_then(|it| it.base.as_mut()) {
        Some(exact_state::Base::Solver(solver)) => solver.data.truncate(100),
        other => panic!("{other:?}"),
    });
    assert!(opened.inexact().unwrap().contains("its exact part cannot be used"));
    assert_near(Rig::from_checkpoint(&opened).joint("hinge").position, rig.joint("hinge").position, 1e-6);
}

#[test]
fn a_world_follows_a_run_by_its_journal_and_poses_alone() {
    let (mut rig, mut mischief) = (workshop(), Mischief::new(3));
    let mut shown = Rig(rig.0.sibling(&Worker::new().unwrap()));
    for _ in 0..100 {
        mischief.meddle(&mut rig);
        rig.0.take_journal().into_iter().for_each(|entry| shown.0.skim(entry).unwrap());
        let snapshot = rig.0.snapshot();
        shown.0.pose(&snapshot.rows, &snapshot.joint_rows).unwrap();
        assert_eq!(shown.0.moment(), rig.0.moment());
        for (name, row) in snapshot.bodies() {
            assert_all_near(shown.body(name).position, row.position.map(f64::from), 1e-3);
        }
    }
}

/// The workshop, part way through a step's time, with a new target, a scheduled spawn and a mesh that has just come.
#[test]
fn the_stored_file_of_format_1_opens_whole() {
    let opened = open(include_bytes!("../../../../tests/stored/checkpoint-v1.tickd")).unwrap();
    let mut rig = Rig::from_checkpoint(&opened);
    assert!(opened.inexact().is_some_and(|why| why.contains("rapier3d-0.36.1/f32/1")));
    assert_eq!(rig.0.moment(), Moment { epoch: 0, tick: 31, revision: 3, time: 0.5 });
    let described = rig.describe();
    let counts = [described.bodies.len(), described.joints.len(), described.actuators.len(), described.sensors.len()];
    assert_eq!(counts, [14, 3, 1, 3]);
    assert_all_near(rig.body("gem").position, [-1.44640, -0.10810, 0.31981], 1e-4);
    assert_all_near(rig.body("gem").velocity, [0.30342, -0.85393, -0.65033], 1e-4);
    assert_near(rig.joint("swing").position, 0.94604, 1e-4);

    assert_near(rig.ticks(300).joint("swing").position, -0.488, 0.02);
    assert_near(rig.body("late").position[2], 0.1, 0.01);
}

/// That world 20 ticks later. With a new fingerprint, add a file that the new engine wrote.
#[test]
fn the_stored_file_of_this_engine_goes_on_bit_for_bit() {
    let opened = open(include_bytes!("../../../../tests/stored/checkpoint-v1-engine-5.tickd")).unwrap();
    assert_eq!((FINGERPRINT, opened.inexact()), ("rapier3d-0.36.1/f32/5", None));
    assert_eq!(Rig::from_checkpoint(&opened).ticks(300).hash(), "ca4c878f3643881b");
}
