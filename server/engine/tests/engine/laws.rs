//! Bodies obey mechanics, in the units and frames that the manual gives.

use tickd_proto::v1::{ApplyForce, ApplyImpulse};

use crate::rig::{Rig, assert_near, vec3};

#[test]
fn a_body_falls_along_minus_z() {
    let ball = Rig::new("bodies: [{name: ball, shape: {sphere: 0.1}, position: [0, 0, 10]}]").advance(1.0).body("ball");
    assert_near(ball.velocity[2], -9.81, 1e-3);
    assert_near(ball.position[2], 10.0 - 9.81 / 2.0, 0.015);
}

#[test]
fn each_shape_rests_at_the_height_that_its_size_gives() {
    let shapes = [
        ("{box: [1, 0.8, 0.6]}", 0, 0.3),
        ("{sphere: 0.25}", 0, 0.25),
        ("{cylinder: {radius: 0.5, length: 0.4}}", 0, 0.2),
        ("{cylinder: {radius: 0.5, length: 2}}", 90, 0.5),
        ("{capsule: {radius: 0.1, length: 1}}", 0, 0.6),
        ("{capsule: {radius: 0.1, length: 1}}", 90, 0.1),
    ];
    for (shape, roll, height) in shapes {
        let body =
            format!("{{name: it, shape: {shape}, position: [0, 0, 0.7], rotation: {{rpy_deg: [{roll}, 0, 0]}}}}");
        let mut rig = Rig::new(&format!("bodies: [{{name: floor, shape: plane}}, {body}]"));
        assert_near(rig.advance(1.0).body("it").position[2], height, 0.002);
    }
}

#[test]
fn a_box_slides_only_above_its_friction_angle() {
    let slid = |friction: f64| {
        let (sin, cos) = 20_f64.to_radians().sin_cos();
        let mut rig = Rig::new(&format!(
            "bodies:
              - {{name: slope, shape: plane, rotation: {{rpy_deg: [0, 20, 0]}}}}
              - {{name: box, shape: {{box: [1, 1, 0.2]}}, position: [{}, 0, {}], rotation: {{rpy_deg: [0, 20, 0]}},
                  friction: {friction}}}",
            0.1 * sin,
            0.1 * cos,
        ));
        (f64::from(rig.advance(2.0).body("box").velocity[0]) / cos, 2.0 * 9.81 * (sin - friction * cos))
    };
    assert_near(slid(0.38).0, 0.0, 1e-3);
    let (speed, expected) = slid(0.3);
    assert_near(speed, expected, 0.02 * expected);
}

#[test]
fn a_link_creeps_at_its_speed_times_friction_over_load() {
    let speed = |creep: f64| {
        let mut rig = Rig::new(&format!(
            "gravity: [2, 0, -10]
bodies:
  - {{name: floor, colliders: [{{shape: plane, creep: 0.5}}]}}
  - {{name: foot, position: [0, 0, 0.1], colliders: [{{shape: {{sphere: 0.1}}, creep: {creep}}}]}}
joints:
  - {{name: x, kind: prismatic, child: foot, axis: [1, 0, 0]}}
  - {{name: z, kind: prismatic, child: foot, axis: [0, 0, 1], in_series: true}}"
        ));
        rig.advance(1.0).body("foot").velocity[0]
    };
    assert_near(speed(0.0), 0.0, 1e-4);
    assert_near(speed(0.02), 0.02 * 2.0 / 10.0, 4e-4);
}

#[test]
fn a_ball_bounces_to_restitution_squared_of_its_height() {
    let mut rig = Rig::new(
        "timing: {physics_hz: 480}
bodies: [{name: floor, shape: plane}, {name: ball, shape: {sphere: 0.1}, position: [0, 0, 2.1], restitution: 0.8}]",
    );
    rig.advance(0.7);
    let top = (0..60).map(|_| rig.ticks(1).body("ball").position[2]).fold(0.0, f32::max);
    assert_near(top - 0.1, 2.0 * 0.64, 0.03);
}

#[test]
fn a_collision_conserves_momentum() {
    let mut rig = Rig::new(
        "gravity: [0, 0, 0]
bodies:
  - {name: a, shape: {sphere: 0.5}, mass: 3, velocity: [2, 0, 0], restitution: 0.5}
  - {name: b, shape: {box: [1, 1, 1]}, mass: 1, position: [2, 0.3, 0]}",
    );
    let (a, b) = (rig.advance(2.0).body("a").velocity, rig.body("b").velocity);
    assert!(b[0] > 1.0);
    assert_near(3.0 * a[0] + b[0], 6.0, 1e-4);
    assert_near(3.0 * a[1] + b[1], 0.0, 1e-4);
}

const DRUM: &str = "{gravity: [0, 0, 0], bodies: [{name: drum, shape: {cylinder: {radius: 0.5, length: 2}}, mass: 4}]}";
/// About its axis: m r^2 / 2.
const DRUM_INERTIA: f64 = 0.5;

fn push() -> ApplyForce {
    ApplyForce { body: Some("drum".into()), force: vec3(120.0, 0.0, 0.0), ..Default::default() }
}

#[test]
fn a_force_lasts_one_tick() {
    assert_near(Rig::new(DRUM).apply(push()).ticks(10).body("drum").velocity[0], 120.0 / 4.0 / 60.0, 1e-5);
}

#[test]
fn a_force_with_a_duration_lasts_that_many_steps() {
    for (duration, steps) in [(0.125, 15.0), (0.0, 1.0)] {
        let drum = Rig::new(DRUM).apply(ApplyForce { duration: Some(duration), ..push() }).ticks(20).body("drum");
        assert_near(drum.velocity[0], 120.0 / 4.0 * steps / 120.0, 1e-4);
    }
}

#[test]
fn torque_is_inertia_times_angular_acceleration() {
    let twist = ApplyForce { force: None, torque: vec3(0.0, 0.0, 3.0), duration: Some(1.0), ..push() };
    assert_near(Rig::new(DRUM).apply(twist).advance(2.0).body("drum").angular_velocity[2], 3.0 / DRUM_INERTIA, 1e-3);
}

#[test]
fn a_force_off_centre_also_turns_the_body() {
    let drum = Rig::new(DRUM).apply(ApplyForce { point: vec3(0.0, -0.25, 0.0), ..push() }).ticks(1).body("drum");
    assert_near(drum.angular_velocity[2], 120.0 * 0.25 / DRUM_INERTIA / 60.0, 1e-3);
}

#[test]
fn an_impulse_acts_at_once_even_before_the_first_step() {
    let strike = ApplyImpulse {
        body: Some("drum".into()),
        impulse: vec3(2.0, 0.0, 0.0),
        angular_impulse: vec3(0.0, 0.0, 1.0),
        point: vec3(0.0, -0.25, 0.0),
    };
    let drum = Rig::new(DRUM).apply(strike).body("drum");
    assert_near(drum.velocity[0], 0.5, 1e-6);
    assert_near(drum.angular_velocity[2], (0.5 + 1.0) / DRUM_INERTIA, 1e-5);
}

#[test]
fn a_slow_kinematic_body_never_falls_asleep() {
    let mut rig = Rig::new("bodies: [{name: it, kind: kinematic, shape: {sphere: 1}, velocity: [0.001, 0, 0]}]");
    assert_near(rig.advance(10.0).body("it").position[0], 0.01, 1e-5);
}

#[test]
fn a_slow_free_body_keeps_drifting_turning_and_rolling() {
    let in_space = |motion: &str| {
        Rig::new(&format!("gravity: [0, 0, 0]\nbodies: [{{name: it, shape: {{sphere: 0.1}}, {motion}}}]"))
            .advance(10.0)
            .body("it")
    };
    assert_near(in_space("velocity: [0.001, 0, 0]").position[0], 0.01, 1e-5);
    assert_near(2.0 * in_space("angular_velocity: [0, 0, 0.01]").rotation[2].asin(), 0.1, 1e-4);

    let mut rolling = Rig::new(
        "bodies:
  - {name: floor, shape: plane}
  - {name: it, shape: {sphere: 0.1}, position: [0, 0, 0.1], velocity: [0.01, 0, 0], angular_velocity: [0, 0.1, 0]}",
    );
    assert_near(rolling.advance(10.0).body("it").position[0], 0.1, 1e-3);
}

#[test]
fn a_stack_and_a_distant_box_fall_asleep_once_they_are_still() {
    let mut rig = Rig::new(
        "bodies:
  - {name: floor, shape: plane}
  - {name: far, shape: {box: [0.5, 0.5, 0.5]}, position: [500, 500, 1], rotation: {rpy_deg: [10, 20, 0]}}
  - {name: box, shape: {box: [0.5, 0.5, 0.5]}, position: [0, 0, 0.3], repeat: {count: [1, 1, 10], spacing: [0, 0, 0.6]}}",
    );
    rig.advance(15.0);
    assert_eq!(["far", "box.0", "box.9"].map(|name| rig.body(name).sleeping), [true; 3]);
}

#[test]
fn a_box_in_a_planar_scene_slides_only_above_its_friction_angle() {
    let (sin, cos) = 20_f64.to_radians().sin_cos();
    let speed = |friction: f64| {
        let mut rig = Rig::new(&format!(
            "planar: true
gravity: [{}, 0, {}]
bodies:
  - {{name: floor, shape: plane}}
  - {{name: box, shape: {{box: [1, 1, 0.2]}}, position: [0, 0.5, 0.1], friction: {friction}}}",
            9.81 * sin,
            -9.81 * cos,
        ));
        rig.advance(2.0).body("box").velocity[0]
    };
    assert_near(speed(0.38), 0.0, 1e-3);
    assert_near(speed(0.3), 2.0 * 9.81 * (sin - 0.3 * cos), 0.02);
}

#[test]
fn damping_and_gravity_scale_set_a_terminal_velocity() {
    let mut rig = Rig::new("bodies: [{name: it, shape: {sphere: 1}, linear_damping: 2, gravity_scale: 0.5}]");
    assert_near(rig.advance(6.0).body("it").velocity[2], -9.81 * 0.5 / 2.0, 0.01);
}

#[test]
fn a_kinematic_body_falls_only_if_it_is_given_a_gravity_scale() {
    let fall = |keys| {
        Rig::new(&format!("bodies: [{{name: it, kind: kinematic, {keys}}}]")).advance(1.0).body("it").velocity[2]
    };
    assert_eq!(fall(""), 0.0);
    assert_near(fall("gravity_scale: 0.5"), -9.81 / 2.0, 1e-4);
}

#[test]
fn a_stack_of_ten_boxes_stands_still_and_hardly_sinks() {
    let top = Rig::new(
        "sleeping: false
bodies:
  - {name: floor, shape: plane}
  - {name: box, shape: {box: [0.5, 0.5, 0.5]}, position: [0, 0, 0.25], repeat: {count: [1, 1, 10], spacing: [0, 0, 0.5]}}",
    )
    .advance(10.0)
    .body("box.9");
    assert_near(top.position[2], 4.75, 0.002);
    assert!(top.velocity.iter().all(|part| part.abs() < 1e-3), "{top:?}");
}
