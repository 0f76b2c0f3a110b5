//! Kinematics and dynamics agree with the textbook, and with the simulation.

use std::collections::BTreeMap;

use tickd_proto::v1::{BodyPose, ForwardKinematicsRequest, GetJacobianRequest, GetMassMatrixRequest};
use tickd_proto::v1::{InverseDynamicsRequest, InverseKinematicsRequest, JointTarget};

use crate::rig::{Rig, aim, assert_all_near, assert_near, place, target, vec3};

/// Two 1 m links in the XY plane, with point masses of 2 and 1 kg at their ends, and a massless tool frame.
const PLANAR_ARM: &str = "gravity: [0, -10, 0]
bodies:
  - {name: upper, mass: 2, inertia: [0, 0, 0], position: [1, 0, 0]}
  - {name: lower, mass: 1, inertia: [0, 0, 0], position: [2, 0, 0]}
  - {name: tool, position: [2.5, 0, 0]}
joints:
  - {name: a, kind: revolute, child: upper, anchor: [0, 0, 0], armature: 0.1}
  - {name: b, kind: revolute, parent: upper, child: lower, anchor: [1, 0, 0], limits: [0, 2]}
  - {name: mount, kind: fixed, parent: lower, child: tool}";

fn by_name(names: &[&str], values: &[f64]) -> BTreeMap<String, f64> {
    names.iter().map(|name| name.to_string()).zip(values.iter().copied()).collect()
}

fn pose_of(rig: &Rig, body: &str, positions: BTreeMap<String, f64>) -> BodyPose {
    rig.ask(ForwardKinematicsRequest { bodies: vec![body.into()], positions, ..Default::default() }).poses.remove(0)
}

#[test]
fn a_two_link_arm_matches_its_formulas() {
    let (rig, [a, b], [va, vb]) = (Rig::new(PLANAR_ARM), [0.4_f64, 0.9], [1.5, -2.0]);
    let positions = || by_name(&["a", "b"], &[a, b]);
    let (x, y) = (a.cos() + 1.5 * (a + b).cos(), a.sin() + 1.5 * (a + b).sin());
    assert_all_near(pose_of(&rig, "tool", positions()).position.unwrap().to_array(), [x, y, 0.0], 1e-9);

    let jacobian = rig.ask(GetJacobianRequest { body: "tool".into(), positions: positions(), ..Default::default() });
    let expected = [-y, a.sin() - y, x, x - a.cos(), 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0];
    assert_all_near(<[f64; 12]>::try_from(jacobian.jacobian.unwrap().values).unwrap(), expected, 1e-9);

    let matrix = rig.ask(GetMassMatrixRequest { positions: positions(), ..Default::default() }).mass_matrix.unwrap();
    let expected = [4.1 + 2.0 * b.cos(), 1.0 + b.cos(), 1.0 + b.cos(), 1.0];
    assert_all_near(<[f64; 4]>::try_from(matrix.values).unwrap(), expected, 1e-9);

    let velocities = by_name(&["a", "b"], &[va, vb]);
    let efforts = rig.ask(InverseDynamicsRequest { positions: positions(), velocities, ..Default::default() }).efforts;
    let outer_weight = 10.0 * (a + b).cos();
    let expected =
        [30.0 * a.cos() + outer_weight - b.sin() * (2.0 * va * vb + vb * vb), outer_weight + b.sin() * va * va];
    assert_all_near([efforts[0], efforts[1]], expected, 1e-9);
}

#[test]
fn the_simulation_accelerates_as_inverse_dynamics_says() {
    let mut rig = Rig::new(
        "timing: {physics_hz: 4000, fixed_update_hz: 1000}
bodies:
  - {name: one, shape: {box: [0.5, 0.2, 0.1]}, position: [0.3, 0, 0], rotation: {rpy: [0.3, 0.2, 0.1]}}
  - {name: two, shape: {cone: {radius: 0.1, length: 0.4}}, position: [0.7, 0.1, 0], mass: 2}
  - {name: three, shape: {box: [0.1, 0.3, 0.2]}, position: [1, 0.2, 0.3], gravity_scale: 0.5}
joints:
  - {name: a, kind: revolute, child: one, anchor: [0, 0, 0], axis: [0, 1, 1], armature: 0.2}
  - {name: b, kind: prismatic, parent: one, child: two, axis: [1, 0, 1]}
  - {name: c, kind: revolute, parent: one, child: two, axis: [1, 1, 0], in_series: true}
  - {name: d, kind: revolute, parent: two, child: three, anchor: [0.8, 0, 0], axis: [1, 0, 0]}",
    );
    let (names, velocities, wanted) = (["a", "b", "c", "d"], [1.0, -0.5, 2.0, 3.0], [2.0, -1.0, 4.0, 0.0]);
    for (name, velocity) in names.into_iter().zip(velocities) {
        rig.apply(place(name, 0.2, velocity));
    }
    let simulated = rig.body("three").position;
    assert_all_near(simulated, pose_of(&rig, "three", BTreeMap::new()).position.unwrap().to_array(), 1e-6);
    let needed = rig.ask(InverseDynamicsRequest { accelerations: by_name(&names, &wanted), ..Default::default() });
    for (name, effort) in names.into_iter().zip(needed.efforts) {
        rig.apply(aim(JointTarget { effort: Some(effort), ..target(name) }));
    }
    rig.ticks(1);
    assert_all_near(
        [0, 1, 2, 3].map(|index| (rig.joint(names[index]).velocity - velocities[index]) * 1000.0),
        wanted,
        0.1,
    );
}

#[test]
fn inverse_kinematics_keeps_to_limits_and_admits_a_miss() {
    let rig = Rig::new(PLANAR_ARM);
    let reach = |x, y| {
        rig.ask(InverseKinematicsRequest { body: "tool".into(), position: vec3(x, y, 0.0), ..Default::default() })
    };
    let found = reach(1.0, -1.5);
    assert!(found.reached);
    assert_near(found.positions[1], std::f64::consts::FRAC_PI_2, 1e-4);
    let missed = reach(0.0, 4.0);
    assert!(!missed.reached);
    assert_near(missed.position_error, 1.5, 1e-3);
}

#[test]
fn inverse_kinematics_finds_every_pose_that_a_six_joint_arm_can_take() {
    let mut rig = Rig::builtin("arm");
    let joints: Vec<_> = rig.describe().joints.into_iter().filter(|it| it.name.starts_with("joint")).collect();
    for trial in 0..50_u32 {
        let share = |index: u32| f64::from((trial * 7 + index).pow(3) % 101) / 100.0;
        let within = |(index, joint): (u32, &tickd_proto::v1::Joint)| {
            let (lower, upper) = joint.limits.map_or((-3.0, 3.0), |it| (it.lower, it.upper));
            (joint.name.clone(), lower + share(index) * (upper - lower))
        };
        let BodyPose { body, position, rotation } = pose_of(&rig, "tool", (0..).zip(&joints).map(within).collect());
        let found = rig.ask(InverseKinematicsRequest { body, position, rotation, ..Default::default() });
        assert!(found.reached, "trial {trial}: {found:?}");
        let reached = pose_of(&rig, "tool", found.joints.into_iter().zip(found.positions).collect());
        assert_all_near(reached.position.unwrap().to_array(), position.unwrap().to_array(), 1e-4);
    }
}
