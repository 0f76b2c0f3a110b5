use tickd_engine::StateName;
use tickd_engine::time::Span;
use tickd_proto::FaultKind;
use tickd_proto::v1::{ApplyForce, ApplyImpulse, Remove, Reset, SetBody, SetGravity};

use crate::rig::{Rig, assert_near, set, spawn, vec3};

fn asleep_on_a_table() -> Rig {
    let mut rig = Rig::new(
        "bodies:
          - {name: table, kind: fixed, shape: {box: [2, 2, 1]}}
          - {name: cup, shape: {box: [0.2, 0.2, 0.2]}, position: [0, 0, 0.6]}",
    );
    assert!(rig.advance(3.0).body("cup").sleeping);
    rig
}

fn remove(body: &str) -> Remove {
    Remove { body: Some(body.into()) }
}

#[test]
fn every_command_that_should_move_a_sleeping_body_wakes_it() {
    let up = vec3(0.0, 0.0, 5.0);
    let commands = [
        remove("table").into(),
        SetBody { position: vec3(9.0, 0.0, 0.0), ..set("table") }.into(),
        SetBody { position: vec3(0.0, 0.0, 0.15), ..set("table") }.into(),
        SetBody { velocity: up, ..set("cup") }.into(),
        SetGravity { gravity: up }.into(),
        ApplyImpulse { body: Some("cup".into()), impulse: up, ..Default::default() }.into(),
        ApplyForce { body: Some("cup".into()), force: vec3(0.0, 0.0, 300.0), ..Default::default() }.into(),
        spawn("{name: post, kind: fixed, shape: {box: [1, 1, 0.3]}, position: [0, 0, 0.45]}"),
    ];
    for command in commands {
        let label = format!("{command:?}");
        let height = asleep_on_a_table().apply(command).advance(0.5).body("cup").position[2];
        assert!((height - 0.6).abs() > 0.05, "the cup stayed at {height} after {label}");
    }
}

#[test]
fn set_body_shows_at_once_and_leaves_the_rest_alone() {
    let mut rig = Rig::new("bodies: [{name: a, shape: {sphere: 1}, velocity: [1, 2, 3], rotation: {rpy: [1, 0, 0]}}]");
    let before = rig.body("a");
    let after = rig.apply(SetBody { position: vec3(4.0, 5.0, 6.0), ..set("a") }).body("a");
    assert_eq!((after.position, after.rotation, after.velocity), ([4.0, 5.0, 6.0], before.rotation, before.velocity));
    assert_eq!(rig.0.snapshot().teleports, [1]);
    assert_eq!(rig.apply(SetBody { velocity: vec3(0.0, 0.0, 0.0), ..set("a") }).0.snapshot().teleports, [1]);
}

#[test]
fn commands_in_a_list_see_the_ones_before_them() {
    let mut rig = Rig::new("bodies: [{name: a, shape: {sphere: 1}}]");
    let commands = vec![
        remove("a").into(),
        spawn("{name: a, shape: {sphere: 1}, mass: 2}"),
        ApplyImpulse { body: Some("a".into()), impulse: vec3(1.0, 0.0, 0.0), ..Default::default() }.into(),
    ];
    assert_eq!(rig.0.apply(commands).unwrap().spawned, [2]);
    assert_near(rig.body("a").velocity[0], 0.5, 1e-6);

    rig.0.apply(vec![remove("a").into(), Reset {}.into(), remove("a").into()]).unwrap();
    assert_eq!(rig.0.body_count(), 0);
}

#[test]
fn the_id_of_a_removed_body_is_never_given_to_another() {
    let mut rig = Rig::new("bodies: [{name: a, shape: {sphere: 1}}]");
    rig.apply(remove("a")).apply(spawn("{name: a, shape: {sphere: 1}}"));
    assert_eq!(rig.try_apply(Remove { body: Some(1.into()) }).unwrap_err().kind(), FaultKind::NotFound);
}

#[test]
fn removing_a_body_takes_its_forces_with_it() {
    let mut rig = Rig::new("{gravity: [0, 0, 0], bodies: [{name: a, shape: {sphere: 1}}]}");
    rig.apply(ApplyForce {
        body: Some("a".into()),
        force: vec3(1.0, 0.0, 0.0),
        duration: Some(9.0),
        ..Default::default()
    });
    rig.apply(remove("a")).apply(spawn("{name: a, shape: {sphere: 1}}"));
    assert_eq!(rig.ticks(5).body("a").velocity, [0.0; 3]);
}

#[test]
fn copies_are_numbered_along_x_then_y_then_z() {
    let mut rig = Rig::new("bodies: [{name: c, shape: {sphere: 0.1}, repeat: {count: [2, 3, 2], spacing: [1, 2, 3]}}]");
    let positions = ["c.1", "c.2", "c.6", "c.11"].map(|name| rig.body(name).position);
    assert_eq!(positions, [[1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0], [1.0, 4.0, 3.0]]);
}

#[test]
fn the_name_of_the_state_never_goes_back() {
    let mut rig = Rig::new("bodies: [{name: a, shape: {sphere: 1}}]");
    let name = |epoch, tick, revision| StateName { epoch, tick, revision };
    assert_eq!(rig.0.name(), name(0, 0, 0));
    assert_eq!(rig.ticks(3).apply(set("a")).apply(set("a")).0.name(), name(0, 3, 2));
    assert_eq!(rig.ticks(1).0.name(), name(0, 4, 0));
    assert_eq!(rig.apply(Reset {}).0.name(), name(1, 0, 0));
}

#[test]
fn a_blow_up_fails_the_world_by_name_until_it_is_reset() {
    let mut rig = Rig::new("bodies: [{name: speck, shape: {box: [1e-4, 2e-4, 3e-4]}, mass: 1e-9}]");
    rig.apply(ApplyImpulse {
        body: Some("speck".into()),
        angular_impulse: vec3(1e15, 1e15, 0.0),
        ..Default::default()
    });
    let fault = rig.0.run(Span::ticks(10)).unwrap_err();
    assert!(fault.to_string().contains("at tick 1, body \"speck\" blew up"), "{fault}");
    assert_eq!(rig.try_apply(set("speck")).unwrap_err().kind(), FaultKind::FailedPrecondition);
    assert_eq!(rig.apply(Reset {}).ticks(10).0.failure(), None);
}

#[test]
fn a_force_for_one_tick_gives_its_impulse_though_ticks_share_a_step() {
    let ball = |hz: u32| {
        let timing = format!("timing: {{physics_hz: 120, fixed_update_hz: {hz}}}");
        Rig::new(&(timing + "\ngravity: [0, 0, 0]\nbodies: [{name: ball, shape: {sphere: 1}}]"))
    };
    let push = || ApplyForce { body: Some("ball".into()), force: vec3(120.0, 0.0, 0.0), ..Default::default() };
    for tick in 0..3 {
        assert_near(ball(360).ticks(tick).apply(push()).ticks(9).body("ball").velocity[0], 1.0 / 3.0, 1e-6);
    }

    let mut steady = ball(200);
    (0..200).for_each(|_| _ = steady.apply(push()).ticks(1));
    assert_near(steady.body("ball").velocity[0], 120.0, 1e-3);

    let mut nudged = ball(60);
    nudged.apply(push()).advance(1.0 / 480.0).advance(3.0 / 480.0);
    assert_near(nudged.advance(1.0).body("ball").velocity[0], 0.25, 1e-6);
}
