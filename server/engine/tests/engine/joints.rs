//! Unpowered mechanisms obey mechanics.

use std::f64::consts::TAU;

use tickd_engine::{Worker, World};
use tickd_proto::v1::{ApplyForce, ApplyImpulse, RemoveJoint};

use crate::rig::{Rig, assert_all_near, assert_near, place, scene, vec3};

/// A 2 kg ball of radius 0.1 m, 1 m below a hinge at the origin.
pub fn pendulum(joint_keys: &str) -> String {
    format!(
        "timing: {{physics_hz: 240}}
bodies: [{{name: bob, shape: {{sphere: 0.1}}, mass: 2, position: [0, 0, -1]}}]
joints: [{{name: hinge, kind: revolute, child: bob, anchor: [0, 0, 0], axis: [0, 1, 0], {joint_keys}}}]\n"
    )
}

pub const PENDULUM_INERTIA: f64 = 2.0 + 0.4 * 2.0 * 0.01;
pub const WEIGHTLESS: &str = "gravity: [0, 0, 0]\n";

/// From the first and the last time that `swing` falls through 0 in 10 s.
fn period(rig: &mut Rig, swing: impl Fn(&mut Rig) -> f64) -> f64 {
    let samples: Vec<_> = (0..600).map(|_| swing(rig.ticks(1))).collect();
    let falls = samples.windows(2).zip(0..).filter(|(pair, _)| pair[0] > 0.0 && pair[1] <= 0.0);
    let times: Vec<_> = falls.map(|(pair, tick)| (f64::from(tick) + pair[0] / (pair[0] - pair[1])) / 60.0).collect();
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64
}

#[test]
fn a_pendulum_has_the_period_that_its_inertia_and_armature_give() {
    for (keys, armature) in [("", 0.0), ("armature: 1.5", 1.5), ("constraint: true", 0.0)] {
        let mut rig = Rig::new(&(pendulum(keys) + "sleeping: false"));
        rig.apply(ApplyImpulse { body: Some("bob".into()), impulse: vec3(0.2, 0.0, 0.0), ..Default::default() });
        let expected = TAU * ((PENDULUM_INERTIA + armature) / (2.0 * 9.81)).sqrt();
        assert_near(period(&mut rig, |rig| rig.joint("hinge").position), expected, 1e-3 * expected);
    }
}

#[test]
fn an_undamped_double_pendulum_keeps_its_energy() {
    let mut rig = Rig::new(
        "timing: {physics_hz: 240}
bodies:
  - {name: upper, shape: {box: [1, 0.05, 0.05]}, position: [0.5, 0, 0]}
  - {name: lower, shape: {box: [1, 0.05, 0.05]}, position: [1.5, 0, 0]}
joints:
  - {name: shoulder, kind: revolute, child: upper, anchor: [0, 0, 0], axis: [0, 1, 0]}
  - {name: elbow, kind: revolute, parent: upper, child: lower, anchor: [1, 0, 0], axis: [0, 1, 0]}",
    );
    let start = rig.energy();
    let drift = (0..120).map(|_| (rig.ticks(1).energy() - start).abs()).fold(0.0, f64::max);
    println!("the double pendulum's energy drifts by at most {drift:.3} J");
    assert!(rig.joint("elbow").position.abs() > 0.1 && drift < 0.3, "{drift}");
}

const TUMBLER: &str = "timing: {physics_hz: 240}
gravity: [0, 0, 0]
bodies:
  - {name: base, colliders: [{shape: {box: [0.4, 0.3, 0.2]}, position: [0.5, 0.2, 0]}], mass: 3}
  - {name: arm, shape: {box: [0.6, 0.1, 0.1]}, position: [1.2, 0, 0]}
joints: [{name: hinge, kind: revolute, parent: base, child: arm, anchor: [0.9, 0, 0], axis: [0, 0, 1]}]";

#[test]
fn a_floating_mechanism_takes_an_impulse_on_a_link_and_keeps_its_momentum_and_energy() {
    let mut rig = Rig::new(TUMBLER);
    rig.apply(ApplyImpulse { body: Some("arm".into()), impulse: vec3(0.0, 0.6, 0.3), ..Default::default() });
    let momentum =
        |rig: &mut Rig| [0, 1, 2].map(|axis| 3.0 * rig.body("base").velocity[axis] + rig.body("arm").velocity[axis]);
    assert_all_near(momentum(&mut rig), [0.0, 0.6, 0.3], 1e-5);
    assert!(rig.joint("hinge").velocity.abs() > 0.1);
    let energy = rig.energy();
    assert_all_near(momentum(rig.advance(3.0)), [0.0, 0.6, 0.3], 5e-3);
    assert_near(rig.energy(), energy, 0.01 * energy);
}

#[test]
fn a_base_whose_origin_is_not_its_centre_of_mass_spins_about_the_centre() {
    let mut rig = Rig::new(&TUMBLER.replace("mass: 3", "mass: 3000, angular_velocity: [0, 0, 1]"));
    assert_all_near(rig.advance(TAU / 2.0).body("base").position, [1.0, 0.4, 0.0], 0.01);
}

#[test]
fn a_force_on_a_link_turns_its_joint() {
    let push = ApplyForce { body: Some("bob".into()), force: vec3(-3.0, 0.0, 0.0), ..Default::default() };
    let mut rig = Rig::new(&(pendulum("") + WEIGHTLESS));
    assert_near(rig.apply(push).ticks(5).joint("hinge").velocity, 3.0 / 60.0 / PENDULUM_INERTIA, 1e-5);
}

#[test]
fn damping_friction_and_springs_are_in_physical_units() {
    let spun =
        |keys: &str| Rig::new(&(pendulum(&format!("velocity: 1, {keys}")) + WEIGHTLESS)).advance(1.0).joint("hinge");
    assert_near(spun("").velocity, 1.0, 1e-4);
    assert_near(spun("damping: 2").velocity, (-2.0 / PENDULUM_INERTIA).exp(), 1e-3);
    assert_near(spun("friction: 0.5").velocity, 1.0 - 0.5 / PENDULUM_INERTIA, 1e-3);
    assert_near(spun("stiffness: 2000, damping: 130, rest_position: 0.25").position, 0.25, 1e-4);
}

#[test]
fn limits_hold_about_the_reference_position() {
    for keys in ["", ", constraint: true"] {
        let mut rig =
            Rig::new(&(pendulum(&format!("reference: 3, limits: [2.9, 3.5]{keys}")) + "gravity: [-9.81, 0, 0]"));
        assert_near(rig.advance(3.0).joint("hinge").position, 3.5, 2e-3);
        assert_near(rig.body("bob").position[0], -(0.5_f64.sin()), 2e-3);
    }
}

#[test]
fn a_start_outside_the_limits_is_clamped_and_throws_nothing() {
    let (world, warnings) =
        World::new(scene(&(pendulum("limits: [0.5, 1]") + WEIGHTLESS)), &Worker::new().unwrap()).unwrap();
    assert_eq!(warnings[0].to_string(), "joints[0].position = 0: is outside the joint's limits, so it is set to 0.5");
    let hinge = Rig(world).advance(1.0).joint("hinge");
    assert_all_near([hinge.position, hinge.velocity], [0.5, 0.0], 1e-5);
}

#[test]
fn setting_a_joint_moves_its_links_at_once() {
    let mut rig = Rig::new(&pendulum(""));
    let bob = rig.apply(place("hinge", TAU / 4.0, 2.0)).body("bob");
    assert_all_near(bob.position, [-1.0, 0.0, 0.0], 1e-6);
    assert_all_near(bob.velocity, [0.0, 0.0, 2.0], 1e-5);
    assert_eq!(rig.0.snapshot().teleports, [1]);
}

#[test]
fn a_wheel_keeps_its_precision_after_many_turns() {
    let mut rig = Rig::new(&(pendulum("") + WEIGHTLESS));
    assert_near(rig.apply(place("hinge", 1e6, 10.0)).advance(3.0).joint("hinge").position, 1e6 + 30.0, 5e-3);
}

#[test]
fn a_spring_stretches_by_weight_over_stiffness() {
    let mut rig = Rig::new(
        "bodies: [{name: bob, shape: {sphere: 0.1}, mass: 2, position: [0, 0, -1]}]
joints: [{name: spring, kind: spring, child: bob, anchor: [0, 0, 0], stiffness: 100, damping: 20}]",
    );
    assert_near(rig.advance(3.0).body("bob").position[2], -1.0 - 2.0 * 9.81 / 100.0, 2e-3);
}

#[test]
fn a_ball_joint_lets_a_bob_circle() {
    let (radius, drop) = (0.6, 0.8);
    let speed = f64::sqrt(9.81 * radius * radius / drop);
    let mut rig = Rig::new(&format!(
        "timing: {{physics_hz: 240}}
bodies: [{{name: bob, shape: {{sphere: 0.01}}, position: [{radius}, 0, -{drop}], velocity: [0, {speed}, 0]}}]
joints: [{{name: ball, kind: spherical, child: bob, anchor: [0, 0, 0]}}]"
    ));
    assert_all_near(rig.advance(TAU / 2.0 * radius / speed).body("bob").position, [-radius, 0.0, -drop], 0.015);
}

#[test]
fn a_closed_loop_keeps_a_parallelogram_level() {
    let mut rig = Rig::new(
        "bodies:
  - {name: left, shape: {box: [0.05, 0.05, 1]}, position: [0, 0, -0.5]}
  - {name: right, shape: {box: [0.05, 0.05, 1]}, position: [1, 0, -0.5]}
  - {name: bar, shape: {box: [1, 0.05, 0.05]}, position: [0.5, 0, -1]}
joints:
  - {name: a, kind: revolute, child: left, anchor: [0, 0, 0], axis: [0, 1, 0], drive: {kp: 1e4, position: 0.8}}
  - {name: b, kind: revolute, child: right, anchor: [1, 0, 0], axis: [0, 1, 0]}
  - {name: c, kind: revolute, parent: left, child: bar, anchor: [0, 0, -1], axis: [0, 1, 0]}
  - {name: d, kind: revolute, parent: right, child: bar, anchor: [1, 0, -1], axis: [0, 1, 0]}",
    );
    assert_eq!(rig.describe().joints.iter().map(|it| it.constraint).collect::<Vec<_>>(), [false, false, false, true]);
    rig.advance(3.0);
    assert_all_near(["a", "b", "c", "d"].map(|name| rig.joint(name).position), [0.8, 0.8, -0.8, -0.8], 5e-3);
}

/// A box on a slide, a lift and a hinge, as MuJoCo's planar robots are, under gravity tilted by 20 degrees.
#[test]
fn a_mechanism_that_keeps_to_a_plane_keeps_its_friction() {
    let (sin, cos) = 20_f64.to_radians().sin_cos();
    let slope = |friction: f64| {
        format!(
            "gravity: [{}, 0, {}]
bodies: [{{name: floor, shape: plane}}, {{name: box, shape: {{box: [1, 1, 0.2]}}, position: [0, 0, 0.1], friction: {friction}}},
         {{name: flag, shape: {{sphere: 0.1}}, mass: 0.01, position: [0, 0, 0.3]}}]
joints:
  - {{name: mast, kind: revolute, parent: box, child: flag, axis: [0, 1, 0]}}\n",
            9.81 * sin,
            -9.81 * cos
        )
    };
    let by_joints = "  - {name: x, kind: prismatic, child: box, axis: [1, 0, 0]}
  - {name: z, kind: prismatic, child: box, axis: [0, 0, 1], in_series: true}
  - {name: pitch, kind: revolute, child: box, axis: [0, 1, 0], in_series: true}";
    for way in [by_joints, "planar: true"] {
        let slid = |friction| Rig::new(&(slope(friction) + way)).advance(2.0).body("box");
        assert_all_near(slid(0.38).position, [0.0, 0.0, 0.1], 2e-3);
        assert_all_near(slid(0.3).velocity, [2.0 * 9.81 * (sin - 0.3 * cos), 0.0, 0.0], 0.02);
    }
}

#[test]
fn a_heavy_follower_mimics_its_leader_and_loads_its_drive() {
    let mut rig = Rig::new(
        "bodies:
  - {name: light, shape: {sphere: 0.1}, mass: 0.1}
  - {name: heavy, shape: {sphere: 0.1}, mass: 10, position: [1, 0, 0]}
joints:
  - {name: follower, kind: prismatic, child: heavy, mimic: {joint: leader, multiplier: -2, offset: 0.1}}
  - {name: leader, kind: prismatic, child: light, position: 0.2, drive: {kp: 1e4, kd: 2000}}",
    );
    assert_near(rig.body("heavy").position[2], -0.3, 1e-6);
    let (leader, follower) = (rig.advance(3.0).joint("leader"), rig.joint("follower"));
    let load = 9.81 * (0.1 - 2.0 * 10.0);
    assert_near(leader.position, 0.2 - load / 1e4, 1e-4);
    assert_near(follower.position, 0.1 - 2.0 * leader.position, 1e-4);
    assert_eq!(rig.warnings(place("leader", 0.5, 0.0)), [""; 0]);
    assert_near(rig.joint("follower").position, -0.9, 1e-6);
    assert!(rig.warnings(place("follower", 0.0, 0.0))[0].contains("\"follower\" mimics \"leader\""));
}

#[test]
fn massless_frames_and_links_add_no_mass_and_break_nothing() {
    let mut rig = Rig::new(
        "bodies:
  - {name: root}
  - {name: body, shape: {sphere: 0.2}, position: [0, 0, 1]}
  - {name: tool, position: [1, 0, 1]}
  - {name: dial, position: [2, 0, 1]}
joints:
  - {name: neck, kind: revolute, parent: root, child: body}
  - {name: mount, kind: fixed, parent: body, child: tool}
  - {name: idle, kind: revolute, parent: tool, child: dial, drive: {position: 1}}",
    );
    assert_eq!(rig.describe().bodies.iter().map(|it| it.body.as_ref().unwrap().mass()).sum::<f64>(), 1.0);
    assert_all_near(rig.advance(1.0).body("tool").position, [1.0, 0.0, 1.0 - 9.81 / 2.0], 0.015);
    assert_near(rig.joint("idle").position, 1.0, 1e-3);

    let warnings = rig.warnings(RemoveJoint { joint: "idle".into() });
    assert!(matches!(&warnings[..], [only] if only.contains("massless frame \"dial\"")), "{warnings:?}");
}

#[test]
fn a_contact_that_no_joint_can_open_neither_throws_nor_jams() {
    let mut rig = Rig::new(
        "bodies:
  - {name: floor, shape: plane, rotation: {rpy: [1e-6, 0, 0]}}
  - {name: turret, shape: {box: [1, 1, 1]}, position: [0, 0, 0.45]}
  - {name: gun, shape: {sphere: 0.1}, position: [0, 0, 2]}
joints:
  - {name: pan, kind: revolute, child: turret, velocity: 1}
  - {name: tilt, kind: revolute, parent: turret, child: gun, axis: [0, 1, 0]}",
    );
    assert_near(rig.advance(1.0).joint("pan").position, 1.0, 1e-3);
}

#[test]
fn a_link_as_thin_as_a_line_swings_with_its_true_inertia() {
    let mut rig = Rig::new(
        "gravity: [0, 0, 0]
bodies: [{name: needle, mass: 1, inertia: [1, 1, 0], rotation: {rpy: [0.6, 0.7, 0.8]}}]
joints: [{name: hinge, kind: revolute, child: needle, drive: {effort: 1}}]",
    );
    let about_z = 1.0 - (0.6_f64.cos() * 0.7_f64.cos()).powi(2);
    assert_near(rig.advance(2.0).joint("hinge").velocity, 2.0 / about_z, 0.005);
}

/// A four-bar linkage in the upright plane at `yaw`. Gives the furthest that it swings in a second.
fn four_bar_swing(yaw: f64, closure: &str, others: &str) -> f64 {
    let at = |x: f64, z: f64| format!("[{}, {}, {z}]", x * yaw.cos(), x * yaw.sin());
    let bar = |name, x, z| format!("{{name: {name}, mass: 1, inertia: [0.007, 0.007, 0.007], position: {}}}", at(x, z));
    let hinge = |x, z| format!("anchor: {}, axis: [{}, {}, 0], {others}", at(x, z), -yaw.sin(), yaw.cos());
    let bodies = [bar("a", 0.0, -0.5), bar("b", 0.5, -1.0), bar("c", 1.2, -0.5)].join(", ");
    let [first, second, third, last] = [hinge(0.0, 0.0), hinge(0.0, -1.0), hinge(1.0, -1.0), hinge(1.5, 0.0)];
    let mut rig = Rig::new(&format!(
        "bodies: [{bodies}]
joints:
  - {{name: first, kind: revolute, child: a, {first}}}
  - {{name: second, kind: revolute, parent: a, child: b, {second}}}
  - {{name: third, kind: revolute, parent: b, child: c, {third}}}
  - {{name: last, kind: {closure}, child: c, {last}}}"
    ));
    (0..60).map(|_| rig.ticks(1).joint("first").position.abs()).fold(0.0, f64::max)
}

#[test]
fn a_flat_loop_swings_alike_whichever_way_it_faces() {
    let expected = four_bar_swing(0.0, "revolute", "constraint: true");
    assert!(expected > 0.1, "{expected}");
    for yaw in [0.0, 0.5, TAU / 4.0] {
        for closure in ["revolute", "spherical"] {
            assert_near(four_bar_swing(yaw, closure, ""), expected, 0.02 * expected);
        }
    }
}

#[test]
fn a_slide_that_is_fixed_to_a_wall_stays_put() {
    let mut rig = Rig::new(
        "gravity: [3, 0, -9]
bodies:
  - {name: cart, shape: {sphere: 0.1}, position: [0.66, -0.75, 0.98], rotation: {rpy: [0.4, 0.09, -0.82]}}
  - {name: wall, kind: fixed, shape: {sphere: 0.1}, position: [0.26, -0.5, 0.91]}
joints: [{name: rail, kind: prismatic, child: cart, axis: [1, 0, 0]}, {name: lock, kind: fixed, parent: cart, child: wall}]",
    );
    assert_all_near(rig.advance(1.0).body("cart").position, [0.66, -0.75, 0.98], 1e-4);
}

#[test]
fn a_joint_that_is_pressed_on_its_limit_is_still() {
    for (effort, upper) in [(1.0, 1.0), (30.0, 0.7), (300.0, 1.0), (100.0, 0.0)] {
        // The manual's steady velocity goes by the inertia that the stop acts on: for a constraint, the bob's own.
        for (is_constraint, inertia) in [(false, PENDULUM_INERTIA), (true, PENDULUM_INERTIA - 2.0)] {
            let keys = format!("limits: [-1, {upper}], drive: {{effort: {effort}}}, constraint: {is_constraint}");
            let mut rig = Rig::new(&(pendulum(&keys) + WEIGHTLESS));
            rig.advance(3.0);
            for _ in 0..20 {
                let hinge = rig.ticks(1).joint("hinge");
                assert_near(hinge.position, upper, 2e-3);
                assert_near(hinge.velocity, 0.0, 1e-4 + 3e-6 * effort / inertia);
            }
        }
    }
}

#[test]
fn three_hinges_gain_no_energy_through_gimbal_lock() {
    for velocity in [0.002, 0.02, 0.1, 0.5] {
        let mut rig = Rig::new(&format!(
            "bodies: [{{name: bob, shape: {{box: [0.2, 0.2, 0.2]}}, position: [1, 0, 0]}}]
joints:
  - {{name: yaw, kind: revolute, child: bob, anchor: [0, 0, 0], axis: [0, 0, 1], velocity: {velocity}}}
  - {{name: pitch, kind: revolute, child: bob, anchor: [0, 0, 0], axis: [0, 1, 0], in_series: true}}
  - {{name: roll, kind: revolute, child: bob, anchor: [0, 0, 0], axis: [1, 0, 0], in_series: true}}"
        ));
        let start = rig.energy();
        let gain = (0..150).map(|_| rig.ticks(1).energy() - start).fold(0.0, f64::max);
        assert!(gain < 0.05 * 9.81, "{gain} J at {velocity} rad/s");
    }
}

#[test]
fn nor_do_three_hinges_whose_dummy_links_have_a_token_mass() {
    let mut rig = Rig::new(
        "bodies:
  - {name: outer, mass: 0.01, inertia: [1e-9, 1e-9, 1e-9]}
  - {name: inner, mass: 0.01, inertia: [1e-9, 1e-9, 1e-9]}
  - {name: bob, shape: {box: [0.2, 0.2, 0.2]}, position: [1, 0, 0]}
joints:
  - {name: yaw, kind: revolute, child: outer, velocity: 0.02}
  - {name: pitch, kind: revolute, parent: outer, child: inner, axis: [0, 1, 0]}
  - {name: roll, kind: revolute, parent: inner, child: bob, anchor: [0, 0, 0], axis: [1, 0, 0]}",
    );
    let start = rig.energy();
    assert_near((0..150).map(|_| rig.ticks(1).energy() - start).fold(0.0, f64::max), 0.0, 0.05 * 9.81);
}

#[test]
fn a_base_with_no_inertia_falls_freely_with_its_ball_joint() {
    for kg in [1, 100] {
        let mut rig = Rig::new(&format!(
            "bodies:
  - {{name: base, mass: 1, inertia: [0, 0, 0]}}
  - {{name: load, shape: {{box: [0.2, 0.2, 0.2]}}, mass: {kg}, position: [1, 0, 0]}}
joints: [{{name: ball, kind: spherical, parent: base, child: load, anchor: [0, 0, 0]}}]"
        ));
        assert_all_near(rig.advance(1.0).body("load").velocity, [0.0, 0.0, -9.81], 0.01);
    }
}

#[test]
fn a_body_on_a_constraint_stays_awake_while_it_creeps() {
    let wheel = |body_keys: &str, joint_keys: &str| {
        Rig::new(&format!(
            "bodies: [{{name: wheel, shape: {{box: [0.2, 0.2, 0.2]}}, {body_keys}}}]
joints: [{{name: axle, kind: revolute, child: wheel, constraint: true, {joint_keys}}}]"
        ))
    };
    assert_near(wheel("angular_velocity: [0, 0, 0.3]", "").advance(5.0).joint("axle").position, 1.5, 0.01);
    let pulled = wheel("", "stiffness: 1, rest_position: 0.5, damping: 20").advance(10.0).joint("axle");
    assert_near(pulled.position, 0.5 * (1.0 - (-0.5_f64).exp()), 0.005);
    assert!(wheel("", "").advance(2.0).body("wheel").sleeping);
}
