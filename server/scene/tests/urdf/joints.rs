use tickd_proto::v1::{JointKind, Mimic, Range};

use crate::package::{Robot, assert_at, joint, link, read};

const QUARTER: f64 = std::f64::consts::FRAC_PI_2;

fn pair(kind: &str, inside: &str) -> Robot {
    read(&[link("a", ""), link("b", ""), joint("j", kind, ["a", "b"], inside)].concat())
}

/// Revolute joints from "a", each with its name and what is inside it.
fn fan(joints: &[(&str, &str)]) -> Robot {
    let limb = |&(name, inside): &(&str, &str)| link(name, "") + &joint(name, "revolute", ["a", name], inside);
    read(&(link("a", "") + &joints.iter().map(limb).collect::<String>()))
}

#[test]
fn poses_anchors_and_axes_are_in_the_world_frame_and_joints_keep_their_order() {
    let elbow = format!(r#"<origin xyz="1 0 0" rpy="{QUARTER} {QUARTER} 0"/><axis xyz="0 2 0"/>"#);
    let shoulder = format!(r#"<origin xyz="0 0 1" rpy="0 0 {QUARTER}"/>"#);
    let joints =
        joint("elbow", "continuous", ["b", "c"], &elbow) + &joint("shoulder", "continuous", ["a", "b"], &shoulder);
    let robot = read(&[joints, link("c", ""), link("b", ""), link("a", "")].concat());
    assert_at(robot.body("c").position, [0.0, 1.0, 1.0]);
    assert_at(robot.joint("elbow").anchor, [0.0, 1.0, 1.0]);
    // Roll takes Y to Z, pitch takes that to X, and the shoulder's yaw takes that to Y.
    assert_at(robot.joint("elbow").axis, [0.0, 1.0, 0.0]);
    assert_at(robot.joint("shoulder").axis, [0.0, 1.0, 0.0]);
    assert_eq!(robot.0.scene.joints[0].name, "elbow");
    robot.assert_warns(&[]);
}

#[test]
fn limits_and_dynamics_are_kept() {
    let inside = r#"<limit lower="-1" upper="2" effort="30" velocity="4"/><dynamics damping="0.5" friction="0.1"/>"#;
    let robot = pair("prismatic", inside);
    let slide = robot.joint("j");
    assert_eq!((slide.kind(), slide.limits), (JointKind::Prismatic, Some(Range { lower: -1.0, upper: 2.0 })));
    assert_eq!(
        (slide.max_effort, slide.max_velocity, slide.damping, slide.friction),
        (Some(30.0), Some(4.0), 0.5, 0.1)
    );
    let robot = pair("continuous", inside);
    assert_eq!((robot.joint("j").limits, robot.joint("j").max_effort), (None, Some(30.0)));
}

#[test]
fn limits_that_mean_none_are_none() {
    for (limit, warnings) in [
        ("", &["no lower or upper limit"][..]),
        (r#"<limit lower="0" upper="-1"/>"#, &["not below the upper"]),
        (r#"<limit lower="0" upper="0" effort="0" velocity="0"/>"#, &["every limit is 0", "taken as no limit"]),
        (r#"<limit lower="-1e16" upper="inf" effort="inf" velocity="1e16"/>"#, &[]),
    ] {
        let robot = pair("revolute", limit);
        let hinge = robot.joint("j");
        assert_eq!((hinge.limits, hinge.max_effort, hinge.max_velocity), (None, None, None), "{limit}");
        robot.assert_warns(warnings);
    }
}

#[test]
fn a_zero_axis_becomes_x() {
    let robot = pair("continuous", r#"<axis xyz="0 0 0"/>"#);
    assert_at(robot.joint("j").axis, [1.0, 0.0, 0.0]);
    robot.assert_warns(&["r.urdf:4:1: joint \"j\": the axis is zero"]);
    pair("fixed", r#"<axis xyz="0 0 0"/>"#).assert_warns(&[]);
}

#[test]
fn a_planar_joint_is_two_slides_and_a_hinge_in_series() {
    let robot = pair("planar", r#"<axis xyz="0 0 1"/>"#);
    let joints: Vec<_> = robot.0.scene.joints.iter().map(|it| (it.name.as_str(), it.kind(), it.in_series)).collect();
    let (slide, hinge) = (JointKind::Prismatic, JointKind::Revolute);
    assert_eq!(joints, [("j_x", slide, false), ("j_y", slide, true), ("j_angle", hinge, true)]);
    assert_at(robot.joint("j_x").axis, [1.0, 0.0, 0.0]);
    assert_at(robot.joint("j_y").axis, [0.0, 1.0, 0.0]);
    assert_at(robot.joint("j_angle").axis, [0.0, 0.0, 1.0]);
}

#[test]
fn a_floating_joint_only_places_its_child() {
    let robot = pair("floating", r#"<origin xyz="0 0 2"/>"#);
    assert_eq!(robot.0.scene.joints, []);
    assert_at(robot.body("b").position, [0.0, 0.0, 2.0]);
}

#[test]
fn a_chain_of_mimics_follows_its_head() {
    let limit = r#"<limit lower="-9" upper="9"/>"#;
    let robot = fan(&[
        ("far", &format!(r#"{limit}<mimic joint="near" multiplier="-1" offset="0.5"/>"#)),
        ("near", &format!(r#"{limit}<mimic joint="head" multiplier="2" offset="0.25"/>"#)),
        ("head", r#"<limit lower="0" upper="1"/>"#),
    ]);
    assert_eq!(robot.joint("far").mimic, Some(Mimic { joint: "head".into(), multiplier: Some(-2.0), offset: 0.25 }));
    robot.assert_warns(&[]);
}

#[test]
fn a_mimic_that_lacks_its_prefix_finds_it_and_one_that_leads_nowhere_is_reported() {
    let of = |name| format!(r#"<limit lower="0" upper="1"/><mimic joint="{name}"/>"#);
    let head = r#"<limit lower="0" upper="1"/>"#;
    let robot = fan(&[("l_q1", head), ("r_q1", head), ("r_q2", &of("q1")), ("lost", &of("x")), ("own", &of("own"))]);
    assert_eq!(robot.joint("r_q2").mimic.as_ref().unwrap().joint, "r_q1");
    assert_eq!((&robot.joint("lost").mimic, &robot.joint("own").mimic), (&None, &None));
    robot.assert_warns(&["without the prefix", "no movable joint is called \"x\"", "in a cycle"]);
}

#[test]
fn one_repair_of_many_joints_is_one_warning() {
    fan(&[("p", ""), ("q", "")]).assert_warns(&["r.urdf:4:1: joints \"p\", \"q\": no lower or upper limit"]);
}
