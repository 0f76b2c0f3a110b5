//! Flat arrays, live parameters, schedules, expiry and conditions.

use tickd_engine::Access;
use tickd_engine::time::TickLength;
use tickd_proto::v1::condition::Kind;
use tickd_proto::v1::{AtRest, BodyPair, BodyParameters, Command, Condition, EventKind, JointParameters, JointTarget};
use tickd_proto::v1::{
    Numbers, Quantity, Remove, Reset, Schedule, Selector, SetBody, SetParameters, SetTargets, SetValues,
};

use crate::joints::{PENDULUM_INERTIA, WEIGHTLESS, pendulum};
use crate::rig::{Rig, aim, assert_all_near, assert_near, set, spawn, target, vec3};

fn pick(quantity: Quantity, patterns: &[&str]) -> Selector {
    Selector { quantity: quantity.into(), patterns: patterns.iter().map(|it| it.to_string()).collect() }
}

fn read(rig: &Rig, selector: Selector) -> (Vec<String>, Vec<f64>) {
    let selection = rig.0.select("observe", &[selector], Access::Read).unwrap();
    (selection.names().to_vec(), rig.ask(selection).1)
}

fn write(selector: Selector, plain: Vec<f64>) -> Command {
    SetValues { selectors: vec![selector], values: Some(Numbers { plain, packed: None }) }.into()
}

#[test]
fn patterns_pick_in_their_own_order_and_then_the_files() {
    let rig = Rig::builtin("quadruped");
    let (names, _) = read(&rig, pick(Quantity::JointTargetPosition, &["rr_knee", "f?_knee", "*_knee"]));
    assert_eq!(names, ["rr", "fl", "fr", "rl"].map(|leg| format!("{leg}_knee.target_position")));
    let (names, values) = read(&rig, pick(Quantity::SensorReading, &["imu"]));
    assert_eq!((names.len(), names[9].as_str(), values[9]), (10, "imu.acceleration.z", 9.81));
}

#[test]
fn a_bad_pattern_length_or_number_is_named() {
    let mut rig = Rig::builtin("cartpole");
    let cases = [
        (
            write(pick(Quantity::JointEffort, &["slidr"]), vec![1.0]),
            "patterns[0] = \"slidr\": matches no revolute or prismatic joint; did you mean \"slider\"?",
        ),
        (write(pick(Quantity::JointEffort, &[]), vec![1.0]), "values: must hold 2 numbers, but holds 1"),
        (
            write(pick(Quantity::JointEffort, &[]), vec![1.0, f64::NAN]),
            "values[1] = NaN: must be a finite number (hinge.effort)",
        ),
        (write(pick(Quantity::BodyContactForce, &[]), vec![]), "can be read, but not set"),
        (write(pick(Quantity::BodyMass, &["pole"]), vec![-1.0]), "mass = -1: must be positive (body \"pole\")"),
    ];
    for (command, expected) in cases {
        let message = rig.try_apply(command).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_state_array_carries_a_run_over_to_another_world() {
    let scene = "bodies:
  - {name: base, colliders: [{shape: {box: [1, 0.5, 0.2]}, position: [0.2, 0, 0]}], angular_velocity: [1, 2, 3]}
  - {name: arm, shape: {box: [1, 0.1, 0.1]}, position: [1.5, 0, 0]}
  - {name: hand, shape: {box: [0.3, 0.2, 0.1]}, position: [2.3, 0, 0]}
  - {name: ball, shape: {sphere: 0.1}, position: [0, 9, 0]}
joints:
  - {name: shoulder, kind: revolute, parent: base, child: arm, anchor: [1, 0, 0], velocity: 1}
  - {name: wrist, kind: spherical, parent: arm, child: hand, anchor: [2, 0, 0]}";
    let (mut first, mut second) = (Rig::new(scene), Rig::new(scene));
    let (names, state) = read(first.ticks(40), pick(Quantity::State, &[]));
    assert_eq!(names.len(), 2 * 13 + 2 + 7);
    let joints = ["shoulder.position", "wrist.rotation.x", "shoulder.velocity", "wrist.angular_velocity.x"];
    assert_eq!([26, 27, 31, 32].map(|index| &names[index]), joints);
    second.ticks(7).apply(write(pick(Quantity::State, &[]), state));
    assert_all_near(second.ticks(30).body("hand").position, first.ticks(30).body("hand").position.map(f64::from), 1e-3);
    assert_eq!(second.body("ball").position, first.body("ball").position);
}

#[test]
fn a_rotation_in_an_array_may_have_any_length_but_0() {
    let mut rig = Rig::new("bodies: [{name: ball, shape: {sphere: 1}}]");
    rig.apply(write(pick(Quantity::BodyRotation, &[]), vec![0.0, 0.0, 3.0, 4.0]));
    assert_all_near(rig.body("ball").rotation, [0.0, 0.0, 0.6, 0.8], 1e-6);
    rig.try_apply(write(pick(Quantity::BodyRotation, &[]), vec![0.0; 4])).unwrap_err();
}

#[test]
fn gains_that_a_joint_lacks_can_be_read_and_set_again() {
    let [mut copied, mut left] = [(); 2].map(|()| Rig::new(&pendulum("max_effort: 50")));
    for gain in [Quantity::JointKp, Quantity::JointKd].map(|it| write(pick(it, &[]), read(&left, pick(it, &[])).1)) {
        copied.apply(gain);
    }
    let [copied, left] = [&mut copied, &mut left]
        .map(|rig| rig.apply(aim(JointTarget { position: Some(1.0), ..target("hinge") })).advance(2.0).joint("hinge"));
    assert_eq!(copied, left);
    assert_near(copied.position, 1.0, 0.01);
}

#[test]
fn parameters_change_the_physics_at_once_and_a_reset_undoes_them() {
    let mut rig = Rig::new(&(pendulum("velocity: 1") + WEIGHTLESS));
    let start = rig.hash();
    rig.ticks(5).apply(SetParameters {
        bodies: vec![BodyParameters { body: Some("bob".into()), mass: Some(6.0), ..Default::default() }],
        joints: vec![JointParameters {
            joint: "hinge".into(),
            damping: Some(2.0),
            armature: Some(1.0),
            friction: None,
        }],
    });
    assert_near(rig.advance(1.0).joint("hinge").velocity, (-2.0 / (3.0 * PENDULUM_INERTIA + 1.0)).exp(), 1e-3);
    assert_eq!(read(&rig, pick(Quantity::BodyMass, &[])).1, [6.0]);
    assert_eq!(rig.apply(Reset {}).hash(), start);
    assert_eq!(read(&rig, pick(Quantity::BodyMass, &[])).1, [2.0]);
}

#[test]
fn new_friction_takes_hold_on_a_body_that_is_already_sliding() {
    let mut rig = Rig::new(
        "bodies: [{name: floor, shape: plane}, {name: box, shape: {box: [1, 1, 0.2]}, position: [0, 0, 0.1], friction: 0, velocity: [5, 0, 0]}]",
    );
    rig.ticks(5).apply(write(pick(Quantity::BodyFriction, &["box"]), vec![0.2]));
    assert_near(rig.advance(1.0).body("box").velocity[0], 5.0 - 0.2 * 9.81, 0.02);
}

#[test]
fn a_target_lapses_unless_it_is_renewed() {
    let push = || JointTarget { effort: Some(3.0), ..target("hinge") };
    let brief = || SetTargets { joints: vec![push()], expiry: Some(0.25), ..Default::default() };
    let speed = |rig: &mut Rig| rig.advance(1.0).joint("hinge").velocity * PENDULUM_INERTIA / 3.0;
    let rig = || Rig::new(&(pendulum("") + WEIGHTLESS));
    assert_near(speed(rig().apply(brief())), 0.25, 1e-4);
    assert_near(speed(rig().apply(brief()).advance(0.1).apply(brief())), 0.35, 1e-4);
    assert_near(speed(rig().apply(brief()).apply(aim(push()))), 1.0, 1e-4);
}

#[test]
fn scheduled_commands_act_as_if_given_at_their_tick_and_replay() {
    let kick = || Command::from(SetBody { velocity: vec3(0.0, 0.0, 5.0), ..set("crate.3") });
    let mut rig = Rig::builtin("pile");
    let before = rig.hash();
    assert_ne!(rig.apply(Schedule { tick: 10, commands: vec![kick()] }).hash(), before);
    assert_eq!(rig.ticks(20).hash(), Rig::builtin("pile").ticks(10).apply(kick()).ticks(10).hash());
    assert_eq!(rig.replayed().hash(), rig.hash());
    assert!(rig.try_apply(Schedule { tick: 19, commands: vec![] }).unwrap_err().to_string().contains("has passed"));
}

#[test]
fn scheduled_commands_that_no_longer_fit_are_reported() {
    let mut rig = Rig::builtin("pile");
    rig.apply(Schedule { tick: 2, commands: vec![set("crate.3").into()] })
        .apply(Remove { body: Some("crate.3".into()) });
    let events = rig.ticks(5).0.events_since(0).events;
    assert_eq!((events.len(), events[0].kind(), events[0].tick), (1, EventKind::Warning, 3));
    assert!(events[0].message.contains("scheduled for tick 2 were refused") && events[0].message.contains("crate.3"));
}

#[test]
fn conditions_hold_at_the_first_tick_at_which_they_are_true() {
    let time_of = |kind: Kind| {
        let mut rig = Rig::new(
            "timing: {physics_hz: 480, fixed_update_hz: 20}
bodies: [{name: floor, shape: plane}, {name: gate, kind: fixed, trigger: true, shape: {box: [1, 1, 0.01]}, position: [0, 0, 1]}]",
        );
        let ball = [spawn("{name: ball, shape: {sphere: 0.02}, position: [0, 0, 2.02], restitution: 0.5}")];
        let mut until = rig.0.until(&[Condition { kind: Some(kind) }], &ball).unwrap();
        rig.0.apply(ball.to_vec()).unwrap();
        let ticks = (1..100).find(|_| rig.0.tick(TickLength::Whole).is_ok() && rig.0.met(&mut until) == Some(0));
        f64::from(ticks.unwrap()) / 20.0
    };
    let pair = |body: &str, other: &str| BodyPair { body: body.into(), other: other.into() };
    assert_eq!(time_of(Kind::Time(0.3)), 0.3);
    // Both begin and end between two ticks.
    assert_eq!(time_of(Kind::Trigger(pair("gate", "b*"))), 0.5);
    assert_eq!(time_of(Kind::Contact(pair("ball", ""))), 0.65);
    // Its bounces take three times its fall, and it must then be still for 0.25 s.
    assert_near(time_of(Kind::AtRest(AtRest::default())), 3.0 * 0.639 + 0.25, 0.1);
}
