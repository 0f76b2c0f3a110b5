use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use tickd_proto::v1::{Body, BodyKind, Drive, Range, Scene, shape::Kind};

use crate::folder::{Folder, assert_near, located, png, read, warnings};

fn file(entities: &str) -> String {
    format!("scene: {{size: [12, 8]}}\nentities:\n  {entities}")
}

fn entity(keys: &str) -> Body {
    read(&file(&format!("a: {{{keys}}}"))).bodies.remove(0)
}

fn jointed(keys: &str) -> Scene {
    let entities = format!("a: {{pose: [1, 2, {FRAC_PI_2}]}}\n  b: {{pose: [3, 4, 2]}}");
    read(&format!("{}\njoints:\n  j: {{parent: a, child: b, {keys}}}", file(&entities)))
}

#[test]
fn the_scene_stands_upright_and_angles_run_counter_clockwise() {
    let scene = read(&file(&format!("a: {{pose: [1, 2, {FRAC_PI_2}], init_velocity: [3, 4, 5]}}")));
    let (timing, body) = (scene.timing.unwrap(), &scene.bodies[0]);
    assert_eq!((scene.planar, timing.fixed_update_hz(), timing.max_frame_delta()), (true, 60.0, 0.2));
    assert_near(scene.gravity, [0.0, 0.0, -9.81]);
    assert_near(scene.bounds.unwrap().max, [12.0, 0.5, 8.0]);
    assert_near(body.position, [1.0, 0.0, 2.0]);
    assert_near(body.velocity, [3.0, 0.0, 4.0]);
    assert_near(body.angular_velocity, [0.0, -5.0, 0.0]);
    assert!((DQuat::from_array(body.rotation.unwrap().to_array()) * DVec3::X).abs_diff_eq(DVec3::Z, 1e-9));
    assert_eq!((body.mass(), body.inertia.unwrap().yy, body.friction, body.restitution()), (1.0, 1.0, Some(0.0), 0.1));
    assert!(body.invisible && body.colliders.is_empty());
}

#[test]
fn what_forces_cannot_move_is_fixed_unless_it_moves_itself() {
    let cases = [
        ("physics: {mass: 0}", BodyKind::Fixed, None),
        ("physics: {mass: 0}, init_velocity: [0, 0, 1]", BodyKind::Kinematic, Some(0.0)),
        ("physics: {external_forces_enabled: no, gravity_scale: 0}", BodyKind::Fixed, None),
        ("physics: {external_forces_enabled: false}", BodyKind::Kinematic, Some(1.0)),
    ];
    for (keys, kind, gravity_scale) in cases {
        assert_eq!((entity(keys).kind(), entity(keys).gravity_scale), (kind, gravity_scale), "{keys}");
    }
    assert!(entity("physics: {inertia: 0}").lock_rotation);
}

#[test]
fn a_number_may_be_in_quotes() {
    assert_eq!(entity("pose: ['1', \"2.5\", 0]"), entity("pose: [1, 2.5, 0]"));
}

#[test]
fn inertia_comes_from_the_visual_shape() {
    // A 2 x 1 rectangle and a disc of radius 0.5, split and moved to its ends.
    let capsule = (2.0 * 5.0 / 12.0 + FRAC_PI_2 / 2.0 * 1.125 + 1.0 / 3.0) / (2.0 + FRAC_PI_2 / 2.0);
    let cases = [
        ("circle: 2", 2.0),
        ("rectangle: [3, 4]", 25.0 / 12.0),
        ("polygon: [[5, 5], [5, 9], [8, 9], [8, 5]]", 25.0 / 12.0),
        ("capsule: {length: 2, radius: 0.5}", capsule),
    ];
    for (geometry, of_1_kg) in cases {
        let keys = format!(
            "physics: {{mass: 3}}, visual: {{geometry: {{{geometry}}}}}, collision: {{geometry: {{circle: 9}}}}"
        );
        let inertia = entity(&keys).inertia.unwrap().yy;
        assert!((inertia / (3.0 * of_1_kg) - 1.0).abs() < 1e-3, "{geometry} gave {inertia}");
    }
}

#[test]
fn a_polygon_is_centred_on_the_mean_of_its_vertices_and_then_offset() {
    let body = entity("collision: {pose: [7, 8, 0], geometry: {polygon: [[0, 0], [6, 0], [6, 3]]}}");
    let Some(Kind::Hull(hull)) = body.colliders[0].shape.clone().unwrap().kind else { panic!("not a hull") };
    assert_near(hull.points.first().copied(), [-4.0, -0.5, -1.0]);
    assert_near(body.colliders[0].position, [7.0, 0.0, 8.0]);
}

#[test]
fn a_texture_is_not_tinted_and_a_missing_one_leaves_grey() {
    let text = file("a: {visual: {geometry: {circle: 1}, texture: ./t.png}}");
    let look = |folder: Folder| folder.read(&text).unwrap().scene.bodies[0].visuals[0].clone();
    let (found, missing) = (look(Folder::default().with("./t.png", png(1, &[0]))), look(Folder::default()));
    assert_eq!((found.texture.is_empty(), found.color.unwrap().red, found.outline.unwrap().width), (false, 255, 2.5));
    assert_eq!((missing.texture.is_empty(), missing.color.unwrap().red), (true, 200));
}

#[test]
fn joints_are_given_in_the_parents_frame() {
    let hinge = jointed("type: revolute, anchor: [1, 0], angle_min: -3.14159, max_torque: 7").joints.remove(0);
    assert_near(hinge.anchor, [1.0, 0.0, 3.0]);
    assert_eq!((hinge.reference, hinge.limits, hinge.max_effort), (2.0 - FRAC_PI_2, None, Some(7.0)));
    assert_eq!(
        jointed("type: revolute, angle_min: 0, angle_max: 1").joints[0].limits,
        Some(Range { lower: 0.0, upper: 1.0 })
    );
    let slide = jointed("type: prismatic, position_min: -1").joints.remove(0);
    assert_near(slide.axis, [0.0, 0.0, 1.0]);
    assert_eq!(slide.limits, Some(Range { lower: -1.0, upper: 1000.0 }));
}

#[test]
fn the_pid_acts_on_whatever_the_mode_controls() {
    let drive =
        |mode| jointed(&format!("type: revolute, pid: [1, 2, 3], target: 4, control_mode: {mode}")).joints[0].drive;
    let gains = Drive { kp: Some(1.0), ki: 2.0, kd: Some(3.0), ..Default::default() };
    assert_eq!(drive("position"), Some(Drive { position: Some(4.0), ..gains }));
    assert_eq!(drive("effort"), Some(Drive { effort: Some(4.0), ..gains }));
    assert_eq!(drive("velocity"), Some(Drive { kp: None, kd: Some(1.0), velocity: Some(4.0), ..gains }));
}

#[test]
fn what_is_ignored_is_said_once_for_all_its_aliases() {
    let entities = "a: {physics: &p {inertia: 1, mas: 2, vel_damping: 1, static_friction: 0.5}}\n  b: {physics: *p}";
    let reading = Folder::default().read(file(entities)).unwrap();
    let said = warnings(&reading);
    assert_eq!(said[0], "a.yaml:3:32: entities.a.physics.mas: unknown key, ignored; did you mean \"mass\"?");
    assert!(said.len() == 3 && said[1].contains("vel_damping") && said[2].contains("one coefficient"), "{said:?}");
    assert_eq!(located(&reading, "bodies[0].inertia"), "a.yaml:3:29: entities.a.physics.inertia: is wrong");
}

#[test]
fn a_shape_or_joint_that_cannot_be_built_is_refused() {
    let shaped = |geometry| file(&format!("a: {{collision: {{geometry: {{{geometry}}}}}}}"));
    let cases = [
        (shaped("polygon: [[0, 0], [2, 0], [1, 1], [2, 2], [0, 2]]"), "polygon: is not convex"),
        (shaped("polygon: [[0, 0], [1, 0], [2, 0]]"), "entities.a.collision.geometry.polygon: "),
        (shaped("chain: [[0, 0], [1, 1], [1, 1]]"), "chain: needs 3 different points"),
        (shaped("circle: -1"), "circle = -1: must be more than 0"),
        (shaped("square: 1"), "geometry: must have one of circle"),
        (
            file("arm: {}\njoints: {j: {type: revolute, parent: amr, child: arm}}"),
            "is not an entity; did you mean \"arm\"",
        ),
        ("entities: {}".to_owned(), "scene: is required"),
    ];
    for (text, expected) in cases {
        let message = Folder::default().refusal(&text);
        assert!(message.contains(expected), "{text} gave {message}");
    }
}
