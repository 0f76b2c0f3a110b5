//! Each key reaches the field of its own name.

use tickd_proto::v1::{self, BodyKind, Color, JointKind, Range, sensor, shape::Kind};

use crate::folder::read;

#[test]
fn a_body_and_its_parts() {
    let scene = read(
        "
planar: true
bounds: {min: [-1, -2, -3], max: [1, 2, 3]}
group_names: {robot: 4}
bodies:
  - {name: a, kind: fixed, density: 2, center_of_mass: [1, 2, 3], inertia: {xx: 1, yy: 2, zz: 3, xy: 4, xz: 5, yz: 6},
     linear_damping: 3, angular_damping: 4, gravity_scale: 5, ccd: true, trigger: true, groups: [default, robot, 31],
     collides_with: [], ignore: [b], model: m,
     colliders: [{shape: {cone: {radius: 1, length: 2}}, position: [4, 5, 6], friction: 6, larger_friction_wins: true,
                  restitution: 0.5, groups: [1], collides_with: [2], mujoco_filter: {contype: 7, conaffinity: 8}}],
     visuals: [{shape: {hull: [[1, 2, 3]]}, position: [7, 8, 9], color: [1, 2, 3], outline: {color: [1, 2, 3], width: 9}}]}
  - {name: b, inertia: [1, 2, 3], invisible: true, lock_rotation: true}",
    );
    let color = Some(Color { red: 1, green: 2, blue: 3, alpha: None });
    let collider = v1::Collider {
        shape: Some(Kind::Cone(v1::Round { radius: 1.0, length: 2.0 }).into()),
        position: Some([4.0, 5.0, 6.0].into()),
        friction: Some(6.0),
        larger_friction_wins: true,
        restitution: Some(0.5),
        groups: Some(2),
        collides_with: Some(4),
        mujoco_filter: Some(v1::MujocoFilter { contype: 7, conaffinity: 8 }),
        ..Default::default()
    };
    let visual = v1::Visual {
        shape: Some(Kind::Hull(v1::Hull { points: vec![[1.0, 2.0, 3.0].into()], triangles: vec![] }).into()),
        position: Some([7.0, 8.0, 9.0].into()),
        color,
        outline: Some(v1::Outline { color, width: 9.0 }),
        ..Default::default()
    };
    let diagonal = v1::Inertia { xx: 1.0, yy: 2.0, zz: 3.0, ..Default::default() };
    let a = v1::Body {
        name: "a".into(),
        kind: BodyKind::Fixed.into(),
        density: Some(2.0),
        center_of_mass: Some([1.0, 2.0, 3.0].into()),
        inertia: Some(v1::Inertia { xy: 4.0, xz: 5.0, yz: 6.0, ..diagonal }),
        linear_damping: 3.0,
        angular_damping: 4.0,
        gravity_scale: Some(5.0),
        ccd: true,
        trigger: true,
        groups: Some(0x8000_0011),
        collides_with: Some(0),
        ignore: vec!["b".into()],
        model: "m".into(),
        colliders: vec![collider],
        visuals: vec![visual],
        ..Default::default()
    };
    let b = v1::Body {
        name: "b".into(),
        inertia: Some(diagonal),
        invisible: true,
        lock_rotation: true,
        ..Default::default()
    };
    assert_eq!(scene.bodies, [a, b]);
    assert_eq!((scene.planar, scene.bounds.unwrap().min), (true, Some([-1.0, -2.0, -3.0].into())));
}

#[test]
fn a_joint_and_an_actuator() {
    let scene = read(
        "
joints:
  - {name: j, kind: prismatic, parent: p, child: c, anchor: [1, 0, 0], axis: [0, 1, 0], child_anchor: [0, 0, 1],
     reference: 1, position: 2, velocity: 3, limits: [-4, 4], damping: 5, friction: 6, armature: 7, stiffness: 8,
     rest_position: 9, max_effort: 10, max_velocity: 11, mimic: {joint: k, multiplier: 12, offset: 13}, collide: true,
     drive: {kp: 14, kd: 15, ki: 16, position: 17, velocity: 18, effort: 19}, in_series: true}
  - {name: k, kind: spring, child: c, mimic: j, constraint: true}
actuators:
  - {name: m, joints: [j, {joint: k, gear: 1}], gain: 2, bias: 3, stiffness: 4, damping: 5, control_range: [-6, 6],
     force_range: {lower: -7, upper: 7}, control: 8}",
    );
    let within = |upper: f64| Some(Range { lower: -upper, upper });
    let (position, velocity, effort) = (Some(17.0), Some(18.0), Some(19.0));
    let joint = v1::Joint {
        name: "j".into(),
        kind: JointKind::Prismatic.into(),
        parent: "p".into(),
        child: "c".into(),
        anchor: Some([1.0, 0.0, 0.0].into()),
        axis: Some([0.0, 1.0, 0.0].into()),
        child_anchor: Some([0.0, 0.0, 1.0].into()),
        reference: 1.0,
        position: Some(2.0),
        velocity: 3.0,
        limits: within(4.0),
        damping: 5.0,
        friction: 6.0,
        armature: 7.0,
        stiffness: 8.0,
        rest_position: Some(9.0),
        max_effort: Some(10.0),
        max_velocity: Some(11.0),
        mimic: Some(v1::Mimic { joint: "k".into(), multiplier: Some(12.0), offset: 13.0 }),
        drive: Some(v1::Drive { kp: Some(14.0), kd: Some(15.0), ki: 16.0, position, velocity, effort }),
        collide: Some(true),
        in_series: true,
        constraint: false,
    };
    assert_eq!(scene.joints[0], joint);
    let second = &scene.joints[1];
    assert_eq!((second.constraint, second.mimic.as_ref().unwrap().joint.as_str(), second.drive), (true, "j", None));
    let actuator = v1::Actuator {
        name: "m".into(),
        joints: [("j", None), ("k", Some(1.0))].map(|(it, gear)| v1::Transmission { joint: it.into(), gear }).into(),
        gain: Some(2.0),
        bias: 3.0,
        stiffness: 4.0,
        damping: 5.0,
        control_range: within(6.0),
        force_range: within(7.0),
        control: 8.0,
    };
    assert_eq!(scene.actuators, [actuator]);
}

#[test]
fn every_kind_of_sensor() {
    let scene = read(
        "
sensors:
  - {name: a, body: b, position: [1, 2, 3], contact: {}}
  - {name: b, imu: {}}
  - {name: c, ray: {max_range: 1}}
  - {name: d, lidar: {columns: 1, rows: 2, horizontal_fov: 3, vertical_fov: 4, min_range: 5, max_range: 6}}
  - {name: e, camera: {width: 1, height: 2, vertical_fov: 3, min_range: 5, max_range: 6}}",
    );
    assert_eq!((scene.sensors[0].body.as_str(), scene.sensors[0].position), ("b", Some([1.0, 2.0, 3.0].into())));
    let (across, down, fov, min_range, max_range) = (Some(1), Some(2), Some(3.0), 5.0, Some(6.0));
    let lidar = v1::Lidar { columns: across, rows: down, horizontal_fov: fov, vertical_fov: 4.0, min_range, max_range };
    let kinds = [
        sensor::Kind::Contact(v1::ContactSensor {}),
        sensor::Kind::Imu(v1::Imu {}),
        sensor::Kind::Ray(v1::RaySensor { max_range: Some(1.0) }),
        sensor::Kind::Lidar(lidar),
        sensor::Kind::Camera(v1::Camera { width: across, height: down, vertical_fov: fov, min_range, max_range }),
    ];
    assert_eq!(scene.sensors.iter().flat_map(|it| it.kind).collect::<Vec<_>>(), kinds);
}
