//! Mechanisms change while the world runs.

use tickd_engine::{Checkpoint, Worker};
use tickd_proto::v1::{Command, JointTarget, MoveBody, Remove, RemoveJoint, RemoveModel, Reset, SetBody};

use crate::joints::{WEIGHTLESS, pendulum};
use crate::rig::{Rig, add, aim, assert_all_near, assert_near, place, set, spawn, target, vec3};

fn unjoin(joint: &str) -> Command {
    RemoveJoint { joint: joint.into() }.into()
}

#[test]
fn a_link_picks_a_body_up_by_a_joint_and_throws_it() {
    let mut rig = Rig::new(&(pendulum("drive: {kp: 1e5, kd: 1e3}, max_velocity: 1") + WEIGHTLESS));
    rig.apply(spawn("{name: parcel, shape: {sphere: 0.1}, position: [0, 0, -1.2]}")).ticks(3);
    rig.apply(add("joints: [{name: grasp, kind: fixed, parent: bob, child: parcel}]"));
    let angle =
        rig.apply(aim(JointTarget { position: Some(3.0), ..target("hinge") })).advance(1.0).joint("hinge").position;
    let held = rig.body("parcel");
    assert_all_near(held.position, [-1.2 * angle.sin(), 0.0, -1.2 * angle.cos()], 1e-5);

    let thrown = rig.apply(unjoin("grasp")).advance(1.0).body("parcel");
    assert_all_near(thrown.position, [0, 1, 2].map(|axis| f64::from(held.position[axis] + held.velocity[axis])), 1e-4);
    assert_near(rig.joint("hinge").position, angle + 1.0, 0.01);
}

#[test]
fn welding_two_moving_bodies_keeps_their_momentum() {
    let mut rig = Rig::new(
        "gravity: [0, 0, 0]
bodies: [{name: a, shape: {sphere: 0.1}, mass: 3, velocity: [2, 0, 0]}, {name: b, shape: {sphere: 0.1}, position: [1, 0, 0]}]",
    );
    rig.apply(add("joints: [{name: weld, kind: fixed, parent: a, child: b}]"));
    assert_all_near(rig.ticks(1).body("b").velocity, [1.5, 0.0, 0.0], 1e-5);
}

const ROBOT: &str = "gravity: [0, 0, 0]
models: [{name: robot}]
bodies:
  - {name: base, model: robot, shape: {box: [1, 1, 1]}}
  - {name: badge, model: robot, position: [0, 0, 0.5]}
  - {name: arm, model: robot, shape: {box: [1, 0.1, 0.1]}, position: [1, 0, 0]}
  - {name: hand, model: robot, shape: {sphere: 0.1}, position: [2, 0, 0]}
joints:
  - {name: pin, kind: fixed, parent: base, child: badge}
  - {name: shoulder, kind: revolute, parent: base, child: arm, anchor: [0.5, 0, 0]}
  - {name: wrist, kind: spherical, parent: arm, child: hand, anchor: [1.5, 0, 0]}
actuators: [{name: motor, joints: [shoulder]}]
sensors: [{name: imu, body: hand, imu: {}}]";

#[test]
fn a_base_takes_its_links_along_and_a_link_is_refused() {
    for kind in ["dynamic", "fixed"] {
        let mut rig = Rig::new(&ROBOT.replace("name: base,", &format!("name: base, kind: {kind},")));
        let quarter_turn = Some([0.0, 0.0, 0.5_f64.sqrt(), 0.5_f64.sqrt()].into());
        rig.apply(SetBody { position: vec3(5.0, 0.0, 1.5), rotation: quarter_turn, ..set("badge") });
        assert_all_near(rig.ticks(10).body("hand").position, [5.0, 2.0, 1.0], 1e-5);
        assert_eq!(rig.0.snapshot().teleports, [1; 4]);
        assert!(rig.try_apply(set("arm")).unwrap_err().to_string().contains("hangs from joint \"shoulder\""));
    }
}

#[test]
fn rebuilding_a_moving_mechanism_changes_none_of_its_motion() {
    let mut rig = Rig::new(&ROBOT.replace("gravity: [0, 0, 0]", ""));
    rig.apply(SetBody { velocity: vec3(1.0, 0.0, 0.0), angular_velocity: vec3(1.0, 2.0, 0.5), ..set("base") });
    let before = rig.apply(place("shoulder", 0.3, 2.0)).advance(1.0).body("hand");
    let after = rig.apply(Remove { body: Some("badge".into()) }).body("hand");
    for (after, before) in [
        (after.position, before.position),
        (after.velocity, before.velocity),
        (after.angular_velocity, before.angular_velocity),
    ] {
        assert_all_near(after, before.map(f64::from), 1e-4);
    }
}

#[test]
fn removing_a_link_frees_what_hung_from_it_and_removing_a_model_leaves_nothing() {
    let mut rig = Rig::new(ROBOT);
    let before = rig.apply(place("shoulder", 0.0, 1.0)).body("hand").velocity;
    assert_all_near(
        rig.apply(Remove { body: Some("arm".into()) }).ticks(5).body("hand").velocity,
        before.map(f64::from),
        1e-5,
    );
    let left = rig.describe();
    assert_eq!((left.joints.len(), left.actuators.len(), left.sensors.len()), (1, 0, 1));

    let left = rig.apply(RemoveModel { model: "robot".into() }).ticks(5).describe();
    assert_eq!((left.bodies.len(), left.joints.len(), left.sensors.len(), left.models.len()), (0, 0, 0, 0));
    rig.apply(add(ROBOT)).ticks(5);
}

#[test]
fn a_run_full_of_rebuilding_replays_and_resets_to_the_same_bits() {
    let mut rig = Rig::builtin("arm");
    let start = rig.hash();
    let commands = [
        aim(JointTarget { position: Some(0.5), ..target("joint1") }),
        add(&ROBOT
            .replace("name: base,", "name: foot,")
            .replace("parent: base", "parent: foot")
            .replace("hand", "paw")
            .replace("position: [", "position: [1")),
        add(
            "joints: [{name: grasp, kind: fixed, parent: hand, child: block}, {name: leash, kind: spring, parent: paw, child: block, stiffness: 1}]",
        ),
        place("joint2", 0.1, 0.0),
        unjoin("grasp"),
        Remove { body: Some("forearm".into()) }.into(),
        RemoveModel { model: "robot".into() }.into(),
    ];
    for command in commands {
        rig.apply(command).ticks(7);
    }
    let mut replayed = rig.replayed();
    assert_eq!((replayed.hash(), replayed.describe()), (rig.hash(), rig.describe()));
    assert_eq!(rig.apply(Reset {}).hash(), start);
}

#[test]
fn a_kinematic_body_reaches_its_target_and_carries_its_load() {
    let mut rig = Rig::new(
        "bodies:
  - {name: tray, kind: kinematic, shape: {box: [2, 2, 0.2]}}
  - {name: cup, shape: {box: [0.2, 0.2, 0.2]}, position: [0, 0, 0.2]}",
    );
    let to =
        |x, duration| MoveBody { body: Some("tray".into()), position: vec3(x, 0.0, 0.0), duration, rotation: None };
    assert_near(rig.advance(3.0).apply(to(0.5, Some(2.0))).advance(1.0).body("tray").velocity[0], 0.25, 1e-4);
    assert_eq!(rig.advance(2.0).body("tray").position, [0.5, 0.0, 0.0]);
    assert_near(rig.body("cup").position[0], 0.5, 0.01);
    assert_eq!(rig.apply(to(0.51, None)).ticks(1).body("tray").position, [0.51, 0.0, 0.0]);
}

#[test]
fn any_joint_between_moving_bodies_keeps_their_momentum() {
    let bodies = "gravity: [0, 0, 0]
bodies: [{name: a, shape: {sphere: 0.1}, VELOCITY}, {name: b, shape: {sphere: 0.1}, mass: 100, position: [1, 0, 0]}]\n";
    for kind in ["revolute", "spherical", "prismatic"] {
        let mut rig = Rig::new(&bodies.replace("VELOCITY", "velocity: [1, 0.5, 2]"));
        rig.apply(add(&format!("joints: [{{name: new, kind: {kind}, parent: a, child: b}}]")));
        let (a, b) = (rig.body("a").velocity, rig.body("b").velocity);
        assert_all_near([0, 1, 2].map(|axis| a[axis] + 100.0 * b[axis]), [1.0, 0.5, 2.0], 1e-3);
    }
    let rail = "joints: [{name: rail, kind: prismatic, child: a, axis: [1, 0, 0], velocity: 1}]";
    let mut rig = Rig::new(&(bodies.replace("VELOCITY", "") + rail));
    rig.apply(add("joints: [{name: catch, kind: fixed, parent: a, child: b}]"));
    assert_near(rig.joint("rail").velocity, 1.0 / 101.0, 1e-6);
}

#[test]
fn a_teleport_takes_along_what_is_fixed_to_a_kinematic_body_and_warns_of_other_constraints() {
    let mut rig = Rig::new(
        "bodies: [{name: cart, kind: kinematic, shape: {sphere: 0.1}}, {name: mount, position: [0, 0, 1]}]
joints: [{name: bolt, kind: fixed, parent: cart, child: mount}]",
    );
    let to = |body| SetBody { position: vec3(3.0, 0.0, 0.0), ..set(body) };
    assert_eq!(rig.try_apply(to("cart")).unwrap().warnings, []);
    assert_all_near(rig.body("mount").position, [3.0, 0.0, 1.0], 1e-6);
    let warnings = rig.try_apply(to("mount")).unwrap().warnings;
    assert!(warnings[0].to_string().contains("is held by constraint \"bolt\""), "{warnings:?}");
}

/// Ten jumbled boxes on a floor, all of them replaced in each round.
fn churn(rig: &mut Rig, rounds: usize) {
    for _ in 0..rounds {
        (0..10).for_each(|index| _ = rig.apply(Remove { body: Some(format!("box.{index}").as_str().into()) }));
        rig.apply(spawn(JUMBLE)).ticks(1);
    }
}

const JUMBLE: &str = "{name: box, shape: {box: [1, 1, 1]}, position: [0, 0, 0.5], rotation: {rpy_deg: [1, 2, 3]},
                       repeat: {count: [5, 2, 1], spacing: [1, 1, 0]}}";

#[test]
fn bodies_that_come_and_go_leave_nothing_behind() {
    let mut rig = Rig::new(&format!("bodies: [{{name: floor, kind: fixed, shape: plane}}, {JUMBLE}]"));
    let file = |rig: &Rig| rig.0.checkpoint().unwrap().to_file();
    let most_bytes = |rig: &mut Rig| {
        let sizes = (0..30).map(|_| {
            churn(rig, 1);
            file(rig).len()
        });
        sizes.max().unwrap()
    };
    let early = most_bytes(&mut rig);
    churn(&mut rig, 300);
    let late = most_bytes(&mut rig);
    assert!(late < early * 5 / 4, "{early} bytes, then {late}");

    // A copy from a file counts its removals afresh, so it sweeps at other ticks.
    let mut copy = Rig::from_checkpoint(&Checkpoint::from_file(&file(&rig), &Worker::new().unwrap()).unwrap());
    for _ in 0..30 {
        for rig in [&mut rig, &mut copy] {
            churn(rig, 1);
            rig.ticks(5);
        }
        assert_eq!(rig.hash(), copy.hash());
    }
}
