//! Drives and actuators give the efforts that the manual says.

use tickd_proto::v1::{ActuatorControl, GetContactsRequest, JointGains, JointTarget, SetGains, SetTargets, Vec3};

use crate::joints::{PENDULUM_INERTIA, WEIGHTLESS, pendulum};
use crate::rig::{Rig, aim, assert_all_near, assert_near, place, target};

const BOTH_SORTS: [&str; 2] = ["constraint: false", "constraint: true"];

/// A 2 kg weight on a vertical slide.
fn lift(keys: &str) -> Rig {
    Rig::new(&format!(
        "bodies: [{{name: load, shape: {{sphere: 0.1}}, mass: 2}}]
joints: [{{name: lift, kind: prismatic, child: load, {keys}}}]"
    ))
}

fn weightless(keys: &str) -> Rig {
    Rig::new(&(pendulum(keys) + WEIGHTLESS))
}

#[test]
fn an_effort_gives_inertia_times_acceleration() {
    for sort in BOTH_SORTS {
        let hinge = weightless(sort)
            .apply(aim(JointTarget { effort: Some(3.0), ..target("hinge") }))
            .advance(0.5)
            .joint("hinge");
        assert_near(hinge.velocity, 0.5 * 3.0 / PENDULUM_INERTIA, 2e-3);
        assert_eq!(hinge.effort, 3.0);
    }
}

#[test]
fn a_pd_joint_sags_by_its_load_over_kp() {
    for sort in BOTH_SORTS {
        let held = lift(&format!("drive: {{kp: 500, kd: 60}}, {sort}")).advance(3.0).joint("lift");
        assert_near(held.position, -2.0 * 9.81 / 500.0, 1e-5);
        assert_near(held.effort, 2.0 * 9.81, 0.01);
    }
}

#[test]
fn feed_forward_or_an_integral_takes_out_the_sag() {
    for keys in ["effort: 19.62, position: 0", "ki: 1500"] {
        assert_near(
            lift(&format!("drive: {{kp: 500, kd: 60, {keys}}}")).advance(4.0).joint("lift").position,
            0.0,
            1e-5,
        );
    }
}

#[test]
fn an_integral_does_not_wind_up_while_the_effort_is_at_its_limit() {
    let mut rig = lift("max_effort: 25, max_velocity: 0.5, drive: {kp: 2000, kd: 300, ki: 4000, position: 2}");
    let highest = (0..600).map(|_| rig.ticks(1).joint("lift").position).fold(0.0, f64::max);
    assert_all_near([highest, rig.joint("lift").position], [2.0; 2], 0.03);
}

#[test]
fn a_drive_is_stable_at_any_gain() {
    for gains in ["kp: 1e9, kd: 0", "kp: 1e9, kd: 1e7", "kp: 1e6, kd: 1e3"] {
        for limit in ["", ", max_effort: 400, max_velocity: 1"] {
            let held = lift(&format!("drive: {{{gains}, position: 0.1}}{limit}")).advance(2.0).joint("lift");
            assert_all_near([held.position, held.velocity], [0.1, 0.0], 1e-3);
        }
    }
}

#[test]
fn a_drive_never_gives_more_than_its_effort_limit() {
    for sort in BOTH_SORTS {
        let mut rig = lift(&format!("max_effort: 10, drive: {{kp: 1e5, kd: 1e3, position: 5}}, {sort}"));
        assert_near(rig.advance(1.0).joint("lift").velocity, 10.0 / 2.0 - 9.81, 0.02);
    }
}

#[test]
fn a_drive_never_pushes_past_its_velocity_limit() {
    for drive in ["kp: 1e4, kd: 10, position: 9", "kd: 1e3, velocity: 9", "effort: 500"] {
        let mut rig = lift(&format!("max_velocity: 0.5, max_effort: 500, drive: {{{drive}}}"));
        let fastest = (0..120).map(|_| rig.ticks(1).joint("lift").velocity).fold(0.0, f64::max);
        assert_all_near([fastest, rig.joint("lift").velocity], [0.495; 2], 0.005);
    }
}

#[test]
fn a_slow_drive_never_falls_asleep_and_a_target_wakes_a_resting_joint() {
    for sort in BOTH_SORTS {
        let mut rig = weightless(sort);
        rig.advance(5.0).apply(aim(JointTarget { velocity: Some(0.01), ..target("hinge") }));
        assert_near(rig.advance(10.0).joint("hinge").position, 0.1, 1e-3);
    }
}

#[test]
fn the_first_target_brings_gains_that_are_reported_and_can_be_changed() {
    let mut rig = Rig::new(&pendulum("max_effort: 50"));
    assert_eq!(rig.describe().joints[0].drive, None);
    let warnings = rig.try_apply(aim(JointTarget { position: Some(1.5), ..target("hinge") })).unwrap().warnings;
    assert!(warnings[0].to_string().contains("gains were picked for \"hinge\" (kp 5000, kd 250)"), "{warnings:?}");
    assert_near(rig.advance(3.0).joint("hinge").position, 1.5 - 19.62 * 1.5_f64.sin() / 5000.0, 1e-4);

    rig.apply(SetGains { joints: vec![JointGains { joint: "hinge".into(), kp: Some(2500.0), ..Default::default() }] });
    let drive = rig.describe().joints[0].drive.unwrap();
    assert_eq!((drive.kp, drive.kd), (Some(2500.0), Some(250.0)));
    assert_near(rig.advance(3.0).joint("hinge").position, 1.5 - 19.62 * 1.5_f64.sin() / 2500.0, 1e-4);
}

#[test]
fn a_drive_that_holds_its_start_gives_way_to_any_first_target() {
    let held = || weightless("position: 0.5, drive: {kp: 1000, kd: 200}");
    assert_near(held().apply(place("hinge", 0.0, 0.0)).advance(3.0).joint("hinge").position, 0.5, 1e-4);

    let mut turning = held();
    turning.apply(aim(target("hinge")));
    assert_eq!(turning.warnings(aim(JointTarget { velocity: Some(1.0), ..target("hinge") })), [""; 0]);
    assert_near(turning.advance(1.0).joint("hinge").velocity, 1.0, 1e-4);

    let push = aim(JointTarget { effort: Some(PENDULUM_INERTIA), ..target("hinge") });
    assert_near(held().apply(push.clone()).advance(1.0).joint("hinge").velocity, 1.0, 1e-4);

    let mut aimed = held();
    aimed.apply(aim(JointTarget { position: Some(0.5), ..target("hinge") }));
    assert_ne!(aimed.hash(), held().hash());
    assert_near(aimed.apply(push).advance(3.0).joint("hinge").position, 0.5 + PENDULUM_INERTIA / 1000.0, 1e-4);
}

#[test]
fn a_target_that_is_left_to_work_against_a_new_one_is_reported_once() {
    let driven = |first: &str| weightless(&format!("drive: {{kp: 1000, kd: 200, {first}: 1}}"));
    let position = JointTarget { position: Some(2.0), ..target("hinge") };
    let velocity = JointTarget { velocity: Some(2.0), ..target("hinge") };
    for (first, new) in [("position", &velocity), ("velocity", &position)] {
        let mut rig = driven(first);
        assert!(rig.warnings(aim(new.clone()))[0].contains(&format!("\"hinge\" keeps its {first} target")));
        assert_eq!(rig.warnings(aim(new.clone())), [""; 0]);
    }

    let both = SetTargets { joints: vec![position, velocity.clone()], ..Default::default() }.into();
    let feed_forward = aim(JointTarget { effort: Some(1.0), ..target("hinge") });
    for meant in [both, feed_forward, aim(JointTarget { release: true, ..velocity })] {
        assert_eq!(driven("position").warnings(meant), [""; 0]);
    }
}

#[test]
fn a_released_joint_goes_limp() {
    let mut rig = lift("drive: {kp: 1e6}");
    let falling =
        rig.advance(1.0).apply(aim(JointTarget { release: true, ..target("lift") })).advance(1.0).joint("lift");
    assert_all_near([falling.velocity, falling.effort], [-9.81, 0.0], 1e-3);
}

#[test]
fn actuators_add_up_through_their_gears_and_within_their_ranges() {
    let actuators = "actuators:
  - {name: geared, joints: [{joint: hinge, gear: 3}], control_range: [-1, 1]}
  - {name: weak, joints: [hinge], gain: 10, force_range: [-0.5, 0.25], control: 1}";
    let mut rig = Rig::new(&(pendulum("") + WEIGHTLESS + actuators));
    rig.apply(SetTargets {
        actuators: vec![ActuatorControl { actuator: "geared".into(), control: 7.0, release: false }],
        ..Default::default()
    });
    assert_near(rig.advance(1.0).joint("hinge").velocity, 3.25 / PENDULUM_INERTIA, 1e-3);
}

#[test]
fn a_position_actuator_reaches_its_control_over_its_gear() {
    let servo = "actuators: [{name: servo, joints: [{joint: hinge, gear: 2}], gain: 1e5, stiffness: 1e5, damping: 1e3, control: 1}]";
    assert_near(Rig::new(&(pendulum("") + WEIGHTLESS + servo)).advance(1.0).joint("hinge").position, 0.5, 1e-4);
}

#[test]
fn targets_and_gains_are_part_of_the_hash() {
    let aimed =
        |position| weightless("drive: {kp: 1, kd: 1}").apply(aim(JointTarget { position, ..target("hinge") })).hash();
    assert_ne!(aimed(Some(1.0)), aimed(Some(1.0_f64.next_up())));
    assert_ne!(weightless("drive: {kd: 1}").hash(), weightless("drive: {kd: 2}").hash());
}

/// Two 50 g fingers squeeze a cube of 4 cm and 0.2 kg.
fn grasp(newtons: f64) -> Rig {
    let mut rig = Rig::new(&format!(
        "timing: {{physics_hz: 240}}
bodies:
  - {{name: cube, shape: {{box: [0.04, 0.04, 0.04]}}, mass: 0.2}}
  - {{name: left, shape: {{box: [0.02, 0.02, 0.06]}}, mass: 0.05, position: [-0.03, 0, 0]}}
  - {{name: right, shape: {{box: [0.02, 0.02, 0.06]}}, mass: 0.05, position: [0.03, 0, 0]}}
joints:
  - {{name: grip, kind: prismatic, child: left, axis: [1, 0, 0], max_effort: {}, max_velocity: 0.2, drive: {{kp: 1e5, kd: 1e3, position: 0.02}}}}
  - {{name: mirror, kind: prismatic, child: right, axis: [-1, 0, 0], mimic: grip}}",
        2.0 * newtons
    ));
    rig.advance(3.0);
    rig
}

fn forces_on_cube(rig: &Rig) -> Vec<Vec3> {
    let contacts = rig.ask(GetContactsRequest { body: "cube".into(), ..Default::default() }).contacts;
    contacts.iter().map(|contact| contact.force.unwrap()).collect()
}

#[test]
fn a_grasp_holds() {
    for newtons in [2.0, 20.0, 70.0, 150.0, 200.0] {
        let mut rig = grasp(newtons);
        let (sink, slip) = (rig.joint("grip").position, -rig.body("cube").position[2]);
        let squeeze = forces_on_cube(&rig).iter().map(|force| force.x.abs()).sum::<f64>() / 2.0;
        println!("at {squeeze:.1} N, each finger sinks {sink:.5} m and the cube slips {slip:.5} m");
        assert_near(squeeze, newtons, 0.02 * newtons);
        assert_near(slip, 0.0, 2e-3);
        // Beyond this the fingers sink by more than 2 mm, as the manual says.
        if newtons <= 150.0 {
            assert_near(sink, 0.0, 2e-3);
        }
    }
}

#[test]
fn hinged_fingers_hold_a_hard_squeeze_and_report_its_friction_while_a_stack_stays_still() {
    let cube = |n| {
        format!(
            "  - {{name: box{n}, shape: {{box: [0.2, 0.2, 0.2]}}, position: [2, 0, {}]}}\n",
            0.2 * f64::from(n) - 0.9
        )
    };
    let stack: String = (0..10).map(cube).collect();
    let mut rig = Rig::new(&format!(
        "sleeping: false
bodies:
  - {{name: cube, shape: {{box: [0.04, 0.04, 0.04]}}, mass: 0.2}}
  - {{name: left, shape: {{box: [0.02, 0.02, 0.02]}}, mass: 0.05, position: [-0.03, 0, 0]}}
  - {{name: right, shape: {{box: [0.02, 0.02, 0.02]}}, mass: 0.05, position: [0.03, 0, 0]}}
  - {{name: floor, shape: plane, position: [0, 0, -1]}}
{stack}joints:
  - {{name: grip, kind: revolute, child: left, anchor: [-0.02, 0, 0.2], axis: [0, -1, 0], drive: {{effort: 20}}, damping: 1}}
  - {{name: mirror, kind: revolute, child: right, anchor: [0.02, 0, 0.2], axis: [0, 1, 0], mimic: grip}}"
    ));
    assert_all_near(rig.advance(3.0).body("cube").position, [0.0; 3], 2e-3);
    assert_near(forces_on_cube(&rig).iter().map(|force| force.z).sum::<f64>(), 0.2 * 9.81, 0.05);
    assert_all_near(rig.body("box9").velocity, [0.0; 3], 2e-3);
}

#[test]
fn a_drive_keeps_to_its_velocity_limit_once_its_arm_has_folded() {
    let mut rig = Rig::new(
        "gravity: [0, 0, 0]
bodies: [{name: turret, shape: {sphere: 0.1}, position: [0, 0, 1]}, {name: load, shape: {sphere: 0.1}, mass: 10, position: [2, 0, 0]}]
joints:
  - {name: pan, kind: revolute, child: turret, max_velocity: 1}
  - {name: reach, kind: prismatic, parent: turret, child: load, axis: [1, 0, 0]}",
    );
    rig.apply(place("reach", -2.0, 0.0)).apply(aim(JointTarget { effort: Some(20.0), ..target("pan") }));
    assert_near((0..30).map(|_| rig.ticks(1).joint("pan").velocity).fold(0.0, f64::max), 1.0, 0.01);
}

#[test]
fn a_constraint_between_two_planar_bodies_can_be_driven() {
    let mut rig = Rig::new(
        "planar: true
gravity: [0, 0, 0]
bodies: [{name: a, shape: {sphere: 1}}, {name: b, shape: {sphere: 1}}, {name: c, shape: {sphere: 1}, ignore: [b]}]
joints:
  - {name: axle, kind: revolute, parent: a, child: b, constraint: true, drive: {velocity: 2}}
  - {name: ram, kind: prismatic, parent: a, child: c, axis: [-1, 0, 0], constraint: true, drive: {position: 0.1}}",
    );
    assert_all_near([rig.advance(2.0).joint("axle").velocity, rig.joint("ram").position], [2.0, 0.1], 2e-3);
}
