//! A URDF given where a scene is asked for.

use tickd_proto::Fault;
use tickd_proto::v1::BodyKind;
use tickd_scene::Purpose;

use crate::meshes::{TETRAHEDRON, binary_stl};
use crate::package::{BALL, Package, Robot, assert_at, joint, link, mesh, read, urdf};

fn world(elements: &str, fixed_base: bool) -> Robot {
    let mut package = Package::of(&[("m.stl", &binary_stl("", &TETRAHEDRON))]);
    package.options.fixed_base = fixed_base;
    package.read_as("r.urdf", urdf(elements), Purpose::World).unwrap()
}

/// A ball of radius 0.1 on a slide from `base`, which its limits hold at least `height` above it.
fn slider(base: &str, height: f64) -> String {
    let inside = format!(r#"<origin xyz="0 0 -1"/><axis xyz="0 0 1"/><limit lower="{}" upper="9"/>"#, height + 1.0);
    link("foot", BALL) + &joint("leg", "prismatic", [base, "foot"], &inside)
}

#[test]
fn a_free_robot_stands_on_the_floor_in_the_pose_that_its_limits_allow() {
    let robot = world(&(link("a", BALL) + &slider("a", -0.4)), false);
    assert_at(robot.body("a").position, [0.0, 0.0, 0.5]);
    assert_at(robot.joint("leg").anchor, [0.0, 0.0, -0.5]);
    assert_eq!((robot.body("floor").position, robot.body("a").kind()), (None, BodyKind::Unspecified));
}

#[test]
fn a_mesh_stands_on_its_lowest_vertex() {
    let upside_down = mesh("collision", "m.stl").replace("/>", r#" scale="1 1 -3"/>"#);
    assert_at(world(&link("a", &upside_down), false).body("a").position, [0.0, 0.0, 3.0]);
}

#[test]
fn a_fixed_base_is_lifted_only_to_clear_the_floor() {
    let plate = r#"<collision><geometry><box size="1 1 0.01"/></geometry></collision>"#;
    let arm = world(&(link("a", plate) + &slider("a", 0.5)), true);
    assert_at(arm.body("a").position, [0.0; 3]);
    assert_eq!((arm.body("a").kind(), arm.body("foot").kind()), (BodyKind::Fixed, BodyKind::Unspecified));
    assert_at(world(&(link("a", plate) + &slider("a", -0.4)), true).body("a").position, [0.0, 0.0, 0.5]);
}

#[test]
fn a_robot_that_is_jointed_to_the_world_stays_put_and_the_floor_clears_it() {
    let robot = world(&slider("world", -0.4), false);
    assert_at(robot.body("foot").position, [0.0, 0.0, -1.0]);
    assert_at(robot.body("floor").position, [0.0, 0.0, -0.5]);
}

#[test]
fn the_floor_yields_its_name_and_a_robot_with_no_shape_is_told_of_it() {
    let robot = world(&link("floor", ""), false);
    assert_eq!(robot.body("floor_").kind(), BodyKind::Fixed);
    robot.assert_warns(&["will fall through the floor"]);
    world(&link("a", ""), true).assert_warns(&[]);
}

#[test]
fn a_spawned_robot_brings_no_floor() {
    let robot = read(&link("a", BALL));
    assert_eq!((robot.0.scene.bodies.len(), robot.body("a").model.as_str()), (1, "r"));
}

const HOPPER_AND_CUBE: &str = r#"<mujoco><option timestep="0.005"/><worldbody><geom type="plane" size="1 1 1"/>
<body name="trunk"><freejoint/><geom size="1"/><body name="leg"><joint/><geom size="1"/></body></body>
<body name="cube"><freejoint/><geom size="1"/><site name="grip"/></body></worldbody></mujoco>"#;

#[test]
fn a_spawned_mjcf_brings_no_floor_and_no_settings_and_keeps_its_places() {
    let robot = Package::default().read_as("m.xml", HOPPER_AND_CUBE, Purpose::Spawn).unwrap().0;
    assert_eq!((robot.scene.timing, robot.scene.bodies[0].name.as_str()), (None, "trunk"));
    assert_eq!(robot.map.locate(Fault::invalid("bodies[0].mass", "is wrong")).location().unwrap().line, 2);
}

#[test]
fn fixing_a_base_leaves_a_loose_object_free() {
    let mut package = Package::default();
    package.options.fixed_base = true;
    let robot = package.read_as("m.xml", HOPPER_AND_CUBE, Purpose::World).unwrap();
    assert_eq!(["trunk", "leg", "cube"].map(|name| robot.body(name).kind() == BodyKind::Fixed), [true, false, false]);
}

#[test]
fn a_free_robot_with_no_collider_stands_on_its_visuals() {
    let robot = world(&link("a", &BALL.replace("collision", "visual")), false);
    assert_eq!(robot.body("a").colliders[0].shape, robot.body("a").visuals[0].shape);
    assert_at(robot.body("a").position, [0.0, 0.0, 0.1]);
    robot.assert_warns(&["the visuals are used"]);
}
