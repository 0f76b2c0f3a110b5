//! Bodies, joints, poses, names, defaults, copies and keyframes.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use tickd_proto::v1::{BodyKind, JointKind, Solver, sensor};

use crate::model::{body, body_names, close, joint, read, read_at_keyframe, turned, xyz};

#[test]
fn a_lone_robot_gets_one_substep_and_things_that_could_stack_get_more() {
    let robot = r#"<body><freejoint/><geom size="1"/><body pos="3 0 0"><joint/><geom size="1"/></body></body>"#;
    let ball = r#"<body pos="0 0 9"><freejoint/><geom size="1"/></body>"#;
    let solver = |timestep: f64, others: &str| {
        let scene = read(&format!(r#"<option timestep="{timestep}"/><worldbody>{robot}{others}</worldbody>"#));
        scene.timing.unwrap().solver()
    };
    assert_eq!(solver(0.02, r#"<geom type="plane" size="1 1 1"/>"#), Solver::Fastest);
    assert_eq!([0.002, 0.004, 0.01].map(|it| solver(it, ball)), [Solver::Fastest, Solver::Fast, Solver::Balanced]);
}

#[test]
fn a_tick_is_one_of_the_files_own_steps() {
    let scene = read(r#"<option timestep="0.004" gravity="0 1 -2"/>"#);
    let timing = scene.timing.unwrap();
    assert_eq!((timing.physics_hz(), timing.fixed_update_hz()), (250.0, 250.0));
    assert_eq!((xyz(scene.gravity), scene.sleeping), ([0.0, 1.0, -2.0], Some(false)));
    assert_eq!(read("").timing.unwrap().physics_hz(), 500.0);
    assert_eq!(xyz(read(r#"<option><flag gravity="disable"/></option>"#).gravity), [0.0; 3]);
}

#[test]
fn every_way_of_giving_an_orientation_agrees() {
    let ways = [
        ("", r#"quat="2 0 2 0""#),
        ("", r#"axisangle="0 5 0 90""#),
        ("", r#"euler="0 90 0""#),
        (r#"angle="radian" eulerseq="yzx""#, r#"euler="1.57079632679 0 0""#),
        (r#"eulerseq="zxz""#, r#"euler="90 90 -90""#),
        (r#"eulerseq="ZXZ""#, r#"euler="-90 90 90""#),
        ("", r#"xyaxes="0 0 -3 0 1 1""#),
        ("", r#"zaxis="4 0 0""#),
    ];
    for (compiler, orientation) in ways {
        let scene = read(&format!("<compiler {compiler}/><worldbody><body {orientation}/></worldbody>"));
        close(turned(scene.bodies[0].rotation, [1.0, 2.0, 3.0]), [3.0, 2.0, -1.0]);
    }
}

#[test]
fn poses_anchors_and_axes_come_out_in_the_world_frame() {
    let local = r#"<worldbody><body pos="1 0 0" euler="0 0 90">
        <frame pos="0 0 2"><body name="b" pos="1 0 0"><joint name="j" pos="0 1 0" axis="2 0 0"/></body></frame>
    </body></worldbody>"#;
    let global = r#"<compiler coordinate="global"/><worldbody><body pos="1 0 0" euler="0 0 90">
        <body name="b" pos="1 1 2" euler="0 0 90"><joint name="j" pos="0 1 2" axis="0 1 0"/></body>
    </body></worldbody>"#;
    for scene in [local, global].map(read) {
        close(xyz(body(&scene, "b").position), [1.0, 1.0, 2.0]);
        close(xyz(joint(&scene, "j").anchor), [0.0, 1.0, 2.0]);
        close(xyz(joint(&scene, "j").axis), [0.0, 1.0, 0.0]);
    }
}

#[test]
fn a_hinge_is_in_degrees_and_a_slide_is_not() {
    let scene = read(
        r#"<worldbody><body>
            <joint type="slide" range="-1 2" ref="0.5"/>
            <joint range="-90 45" ref="45" springref="-90" stiffness="2" damping="3" armature="4" frictionloss="5"
                   actuatorfrcrange="-6 6"/>
            <joint range="0 1" limited="false"/>
        </body></worldbody>"#,
    );
    let [slide, hinge, unlimited] = &scene.joints[..] else { panic!("{:?}", scene.joints) };
    close([slide.limits.unwrap().upper, slide.reference], [2.0, 0.5]);
    close([hinge.limits.unwrap().lower, hinge.reference, hinge.rest_position()], [-FRAC_PI_2, FRAC_PI_4, -FRAC_PI_2]);
    close(
        [hinge.stiffness, hinge.damping, hinge.armature, hinge.friction, hinge.max_effort()],
        [2.0, 3.0, 4.0, 5.0, 6.0],
    );
    assert_eq!([slide, hinge, unlimited].map(|it| it.in_series), [false, true, true]);
    assert_eq!(unlimited.limits, None);
}

#[test]
fn each_kind_of_body_moves_as_in_mujoco() {
    let scene = read(
        r#"<worldbody>
            <body name="base"><body name="plate"/><body name="arm" gravcomp="0.75"><joint type="ball"/></body></body>
            <body name="ball"><freejoint/><geom size="1"/></body>
            <body name="target" mocap="true"/>
        </worldbody>"#,
    );
    let kinds = ["base", "plate", "ball", "target"].map(|name| body(&scene, name).kind());
    assert_eq!(kinds, [BodyKind::Fixed, BodyKind::Dynamic, BodyKind::Dynamic, BodyKind::Kinematic]);
    let joints = Vec::from_iter(scene.joints.iter().map(|it| (it.name.as_str(), it.kind(), it.parent.as_str())));
    assert_eq!(joints, [("plate.weld", JointKind::Fixed, "base"), ("joint0", JointKind::Spherical, "base")]);
    assert_eq!(body(&scene, "arm").gravity_scale, Some(0.25));
}

#[test]
fn unnamed_and_clashing_things_get_stable_names() {
    let scene = read(
        r#"<worldbody>
            <geom type="plane" size="0 0 1"/><geom size="1"/><geom name="world" size="1"/><geom name="hand" size="1"/>
            <body><site name="hand"/><site name="tip"/><site/></body><body name="body1"/><body name="hand"/>
        </worldbody>"#,
    );
    let names = ["floor", "geom1", "world.geom", "hand.geom", "body1.2", "body1", "hand", "hand.site", "tip"];
    assert_eq!(body_names(&scene), names);
    assert_eq!((body(&scene, "tip").mass, joint(&scene, "tip.weld").parent.as_str()), (Some(0.0), "body1.2"));
}

#[test]
fn a_class_comes_from_the_element_or_the_nearest_childclass() {
    let scene = read(
        r#"<default><joint damping="1" armature="7"/>
            <default class="a"><joint damping="2"/><default class="b"><joint damping="3"/></default></default>
        </default>
        <worldbody><body><joint/><body childclass="a"><joint/>
            <body><joint/><joint class="b"/><joint class="main"/><joint damping="4"/></body>
            <frame childclass="b"><body><joint/></body></frame>
        </body></body></worldbody>"#,
    );
    assert_eq!(Vec::from_iter(scene.joints.iter().map(|it| it.damping)), [1.0, 2.0, 2.0, 3.0, 1.0, 4.0, 3.0]);
    assert!(scene.joints.iter().all(|joint| joint.armature == 7.0));
}

#[test]
fn a_replica_is_moved_and_renamed_with_whatever_refers_to_it() {
    let scene = read(
        r#"<worldbody><replicate count="3" sep="_" offset="1 0 0" euler="0 0 90">
            <body name="leg"><joint name="hip"/></body>
        </replicate></worldbody>
        <actuator><motor name="m" joint="hip"/></actuator>"#,
    );
    assert_eq!(body_names(&scene), ["leg_0", "leg_1", "leg_2"]);
    close(xyz(scene.bodies[2].position), [1.0, 1.0, 0.0]);
    let driven = Vec::from_iter(scene.actuators.iter().map(|it| format!("{} {}", it.name, it.joints[0].joint)));
    assert_eq!(driven, ["m_0 hip_0", "m_1 hip_1", "m_2 hip_2"]);
}

const POSED: &str = r#"<worldbody>
    <body name="trunk"><freejoint/><inertial mass="1" pos="1 0 0" diaginertia="1 1 1"/>
        <body name="thigh" pos="1 0 0"><joint type="ball"/><body name="shin" pos="1 0 0"><joint name="knee"/></body></body>
    </body>
    <body name="target" mocap="true"/>
</worldbody>
<actuator><adhesion body="shin" ctrlrange="0 1"/><motor joint="knee"/></actuator>
<keyframe>
    <key qpos="0 0 9 1 0 0 0"/>
    <key name="home" qpos="0 0 5 1 0 0 1  1 0 0 1  0.3" qvel="1 0 0 0 0 2  0 0 0  4" ctrl="1 6" mpos="7 8 9"/>
    <key name="long" qpos="0 0 5 1 0 0 1  1 0 0 1  0.3 0.4"/>
</keyframe>"#;

#[test]
fn a_keyframe_sets_poses_velocities_and_controls() {
    let scene = read_at_keyframe(POSED, "home").unwrap();
    close(xyz(body(&scene, "m/shin").position), [-1.0, 1.0, 5.0]);
    close(xyz(body(&scene, "m/target").position), [7.0, 8.0, 9.0]);
    // MuJoCo's velocity is of the origin, and a scene's of the centre of mass.
    close(xyz(body(&scene, "m/trunk").velocity), [-1.0, 0.0, 0.0]);
    let knee = joint(&scene, "m/knee");
    close([knee.position(), knee.velocity, scene.actuators[0].control], [0.3, 4.0, 6.0]);
}

#[test]
fn a_keyframe_may_be_short_but_not_long_or_unknown() {
    close(xyz(body(&read_at_keyframe(POSED, "0").unwrap(), "m/shin").position), [2.0, 0.0, 9.0]);
    assert_eq!(read_at_keyframe(POSED, "long").unwrap_err().problem(), "has 13 numbers, and the model takes 12");
    assert_eq!(read_at_keyframe(POSED, "hone").unwrap_err().remedy(), r#"did you mean "home"?"#);
}

#[test]
fn sensors_look_the_way_that_mujocos_do() {
    let scene = read(
        r#"<worldbody><body name="b"><site name="s" pos="1 2 3"/><camera name="eye" fovy="90" resolution="1280 720"/></body></worldbody>
        <sensor><rangefinder site="s" cutoff="5"/><gyro name="g" site="s"/><touch site="s"/></sensor>"#,
    );
    let [ray, gyro, touch, camera] = &scene.sensors[..] else { panic!("{:?}", scene.sensors) };
    assert_eq!([ray, gyro, touch, camera].map(|it| it.name.as_str()), ["s.rangefinder", "g", "s.touch", "eye"]);
    assert!(matches!(ray.kind, Some(sensor::Kind::Ray(ray)) if ray.max_range == Some(5.0)));
    assert_eq!((gyro.body.as_str(), xyz(gyro.position)), ("b", [1.0, 2.0, 3.0]));
    close(turned(ray.rotation, [1.0, 0.0, 0.0]), [0.0, 0.0, 1.0]);
    close(turned(camera.rotation, [1.0, 0.0, 2.0]), [0.0, 2.0, -1.0]);
    assert!(
        matches!(camera.kind, Some(sensor::Kind::Camera(it)) if (it.width(), it.vertical_fov()) == (640, FRAC_PI_2))
    );
}
