//! Shapes have the size, mass and collisions that they are given.

use std::f64::consts::PI;

use tickd_engine::{Worker, World};
use tickd_proto::v1::{ApplyImpulse, Body, SetBody};

use crate::rig::{Rig, assert_all_near, assert_near, scene, set, spawn, vec3};

const CUBE: &str = "[[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]]";
/// A V-shaped trough along Y, 1 m deep inside, with 0.2 m thick walls.
const TROUGH: &str = "positions: [[-1, -1, 1], [0, -1, 0], [1, -1, 1], [1, -1, 0.8], [0, -1, -0.2], [-1, -1, 0.8],
    [-1, 1, 1], [0, 1, 0], [1, 1, 1], [1, 1, 0.8], [0, 1, -0.2], [-1, 1, 0.8]],
  triangles: [[0, 5, 4], [0, 4, 1], [1, 4, 3], [1, 3, 2], [6, 10, 11], [6, 7, 10], [7, 9, 10], [7, 8, 9], [0, 1, 7], [0, 7, 6],
    [1, 2, 8], [1, 8, 7], [2, 3, 9], [2, 9, 8], [3, 4, 10], [3, 10, 9], [4, 5, 11], [4, 11, 10], [5, 0, 6], [5, 6, 11]]";

fn described(keys: &str) -> Body {
    Rig::new(&format!("bodies: [{{name: it, {keys}}}]")).describe().bodies.remove(0).body.unwrap()
}

fn resting_height(ground: &str, at: [f64; 2]) -> f32 {
    let ball =
        format!("{{name: ball, shape: {{sphere: 0.1}}, position: [{}, {}, 1.5], lock_rotation: true}}", at[0], at[1]);
    Rig::new(&format!("bodies: [{{name: ground, kind: fixed, {ground}}}, {ball}]")).advance(1.5).body("ball").position
        [2]
}

#[test]
fn mass_and_inertia_come_from_the_shapes() {
    let cone = described("shape: {cone: {radius: 1, length: 2}}, density: 3");
    assert_all_near(
        [cone.mass(), cone.center_of_mass.unwrap().z, cone.inertia.unwrap().zz],
        [2.0 * PI, -0.5, 0.6 * PI],
        1e-5,
    );

    let cube = described(&format!("shape: {{hull: {CUBE}}}, mass: 6"));
    let inertia = cube.inertia.unwrap();
    assert_all_near([cube.center_of_mass.unwrap().x, inertia.xx, inertia.zz, inertia.xy], [0.5, 1.0, 1.0, 0.0], 1e-5);

    let ends =
        "colliders: [{shape: {sphere: 0.1}, position: [1, 1, 0]}, {shape: {sphere: 0.1}, position: [-1, -1, 0]}]";
    let inertia = described(&format!("{ends}, mass: 2")).inertia.unwrap();
    assert_all_near([inertia.xx, inertia.zz, inertia.xy], [2.008, 4.008, -2.0], 1e-5);
}

#[test]
fn a_given_inertia_with_products_is_the_one_simulated() {
    let mut rig = Rig::new("bodies: [{name: it, mass: 1, inertia: {xx: 2, yy: 2, zz: 3, xy: 1}}]");
    rig.apply(ApplyImpulse { body: Some("it".into()), angular_impulse: vec3(3.0, 0.0, 0.0), ..Default::default() });
    assert_all_near(rig.body("it").angular_velocity, [2.0, -1.0, 0.0], 1e-5);
}

#[test]
fn a_mesh_is_its_hull_unless_it_asks_to_stay_hollow() {
    let in_the_groove = 0.1 * 2_f64.sqrt();
    for (collision, height, tolerance) in
        [("hull", 1.1, 2e-3), ("triangles", in_the_groove, 2e-3), ("decomposition", in_the_groove, 0.06)]
    {
        assert_near(
            resting_height(&format!("shape: {{mesh: {{{TROUGH}, collision: {collision}}}}}"), [0.0; 2]),
            height,
            tolerance,
        );
    }
    assert_near(resting_height(&format!("shape: {{mesh: {{{TROUGH}, scale: [-1, 1, 0.5]}}}}"), [0.0; 2]), 0.6, 2e-3);
}

#[test]
fn a_decomposition_leaves_out_a_piece_that_has_no_points() {
    let wedge = "positions: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [0, 1, 1]],
      triangles: [[0, 2, 1], [3, 4, 5], [0, 1, 4], [0, 4, 3], [1, 2, 5], [1, 5, 4], [2, 0, 3], [2, 3, 5]]";
    let shape = format!("{{mesh: {{{wedge}, scale: [0.7, 0.7, 0.1], collision: decomposition}}}}");
    assert_near(described(&format!("shape: {shape}, density: 1000")).mass(), 24.5, 0.1);
}

#[test]
fn a_flat_mesh_still_has_a_hull() {
    let sheet = "shape: {mesh: {positions: [[-1, -1, 0], [1, -1, 0], [0, 1, 0]], triangles: [[0, 1, 2]]}}";
    assert_near(resting_height(sheet, [0.0; 2]), 0.1, 2e-3);
}

#[test]
fn a_heightfield_runs_along_x_then_y() {
    let terrain = "shape: {heightfield: {size: [6, 3], heights: [[0, 0, 0.2, 0.2], [0, 0, 0.2, 0.2], [0.4, 0.4, 0, 0], [0.4, 0.4, 0, 0]]}}";
    assert_all_near(
        [[-2.0, -1.0], [2.0, -1.0], [-2.0, 1.0]].map(|at| resting_height(terrain, at)),
        [0.1, 0.3, 0.5],
        2e-3,
    );
}

/// Whether `top` lands on `bottom`.
fn collide(bottom: &str, top: &str, rest: &str) -> bool {
    let mut rig = Rig::new(
        &format!(
            "bodies:
  - {{name: bottom, kind: fixed, {bottom}}}
  - {{name: top, position: [0, 0, 1.1], {top}}}
{rest}"
        )
        .replace("BOX", "shape: {box: [1, 1, 1]}"),
    );
    rig.advance(1.0).body("top").position[2] > 0.9
}

#[test]
fn groups_ignore_lists_models_and_joints_each_let_bodies_pass() {
    assert!(collide("BOX", "BOX", ""));
    assert!(!collide("BOX, trigger: true", "BOX", ""));
    assert!(!collide("BOX, groups: [3]", "BOX, collides_with: [0, 1]", ""));
    assert!(!collide("BOX, ignore: [top]", "BOX", ""));
    for (flag, expected) in [("false", false), ("true", true)] {
        let model = format!("models: [{{name: m, self_collision: {flag}}}]");
        assert_eq!(collide("BOX, model: m", "BOX, model: m", &model), expected);
        for sort in ["constraint: false", "constraint: true"] {
            let joint =
                format!("joints: [{{name: j, kind: prismatic, parent: bottom, child: top, collide: {flag}, {sort}}}]");
            assert_eq!(collide("BOX", "BOX", &joint), expected);
        }
    }
}

#[test]
fn mujocos_filter_needs_a_match_only_one_way_round() {
    let bits = |contype, conaffinity| {
        format!("colliders: [{{BOX, mujoco_filter: {{contype: {contype}, conaffinity: {conaffinity}}}}}]")
    };
    assert!(collide(&bits(0, 1), &bits(1, 0), ""));
    assert!(!collide(&bits(1, 0), &bits(1, 0), ""));
    assert!(collide("BOX", &bits(1, 0), ""));
}

#[test]
fn a_fast_body_stops_at_a_thin_wall_that_was_spawned_in_its_way() {
    let mut rig =
        Rig::new("{gravity: [0, 0, 0], bodies: [{name: bullet, shape: {sphere: 0.01}, velocity: [200, 0, 0]}]}");
    rig.ticks(1).apply(spawn("{name: wall, kind: fixed, shape: {box: [0.01, 2, 2]}, position: [4, 0, 0]}"));
    assert_near(rig.ticks(10).body("bullet").position[0], 3.985, 0.01);
}

#[test]
fn a_fast_body_with_ccd_does_not_pass_through_a_moving_one() {
    let passes = |ccd: bool| {
        let mut rig = Rig::new(&format!(
            "gravity: [0, 0, 0]
bodies:
  - {{name: bullet, shape: {{sphere: 0.01}}, mass: 0.01, velocity: [200, 0, 0], ccd: {ccd}}}
  - {{name: sheet, shape: {{box: [0.01, 1, 1]}}, mass: 100, position: [2.5, 0, 0]}}"
        ));
        rig.ticks(5).body("bullet").position[0] > 3.0
    };
    assert_eq!([passes(false), passes(true)], [true, false]);
}

#[test]
fn a_planar_body_stays_in_its_plane_and_stops_dead_at_the_bounds() {
    let mut rig = Rig::new(
        "planar: true
bounds: {min: [0, -9, 0], max: [4, 9, 9]}
bodies: [{name: it, shape: {box: [1, 2, 3]}, position: [1, 0.5, 1], velocity: [9, 0, 0]}]",
    );
    let strike = ApplyImpulse {
        body: Some("it".into()),
        impulse: vec3(0.0, 5.0, 0.0),
        angular_impulse: vec3(1.0, 1.0, 1.0),
        point: None,
    };
    let it = rig.apply(strike).advance(1.0).body("it");
    assert_all_near(it.position, [4.0, 0.5, 0.0], 1e-5);
    assert_all_near(it.angular_velocity, [0.0, 1.2, 0.0], 1e-4);
}

#[test]
fn a_hull_with_many_sides_rests_still_on_its_end_and_on_its_side() {
    let rim = (0..24).map(|step| (f64::from(step) * PI / 12.0).sin_cos());
    let can: Vec<_> = rim.flat_map(|(sin, cos)| [-0.05, 0.05].map(|z| [0.1 * cos, 0.1 * sin, z])).collect();
    for floor in ["shape: plane", "shape: {box: [9, 9, 1]}, position: [0, 0, -0.5]"] {
        for (roll, height) in [(0, 0.05), (20, 0.05), (90, 0.1 * (PI / 24.0).cos())] {
            let mut rig = Rig::new(&format!(
                "sleeping: false
bodies:
  - {{name: floor, kind: fixed, {floor}}}
  - {{name: can, shape: {{hull: {can:?}}}, position: [0, 0, 0.11], rotation: {{rpy_deg: [{roll}, 7, 0]}}}}"
            ));
            let can = rig.advance(4.0).body("can");
            assert_near(can.position[2], height, 3e-4);
            assert_all_near(can.angular_velocity, [0.0; 3], 1e-3);
        }
    }
}

#[test]
fn a_link_that_overlaps_its_fixed_parent_at_the_pivot_is_let_turn() {
    let text = "bodies:
  - {name: post, kind: fixed, shape: {sphere: 0.2}}
  - {name: arm, shape: {capsule: {radius: 0.1, length: 1}}, position: [0, 0, -0.5]}
joints: [{name: j, kind: revolute, parent: post, child: arm, anchor: [0, 0, 0], velocity: 1, collide: true}]";
    let (world, warnings) = World::new(scene(text), &Worker::new().unwrap()).unwrap();
    assert!(warnings[0].to_string().starts_with("joints[0].collide: is turned off"));
    assert_near(Rig(world).advance(1.0).joint("j").position, 1.0, 1e-3);
}

#[test]
fn a_plane_holds_things_far_from_its_origin_however_it_is_turned() {
    let turns = [("0, 0, 30", [0.0, 0.0, 1.0]), ("180, 0, 0", [0.0, 0.0, -1.0]), ("0, 90, 0", [1.0, 0.0, 0.0])];
    for (rpy_deg, up) in turns.into_iter().chain([("0, 30, 0", [0.5, 0.0, 0.75_f64.sqrt()])]) {
        let above = |height: f64| [height * up[0], 500.0, 2.0 + height * up[2]];
        let mut rig = Rig::new(&format!(
            "gravity: {:?}
bodies:
  - {{name: wall, shape: plane, position: [0, 0, 2], rotation: {{rpy_deg: [{rpy_deg}]}}}}
  - {{name: ball, shape: {{sphere: 0.1}}, position: {:?}, lock_rotation: true}}",
            up.map(|it| -10.0 * it),
            above(3.0),
        ));
        assert_all_near(rig.advance(2.0).body("ball").position, above(0.1), 1e-3);
    }
}

#[test]
fn a_plane_that_is_raised_lifts_what_it_reaches() {
    let mut rig = Rig::new(
        "gravity: [0, 0, 0]
bodies: [{name: floor, shape: plane}, {name: ball, shape: {sphere: 0.1}, position: [0, 0, 1]}]",
    );
    assert!(rig.advance(3.0).body("ball").sleeping);
    rig.apply(SetBody { position: vec3(0.0, 0.0, 0.95), ..set("floor") });
    assert!(rig.advance(0.5).body("ball").position[2] > 1.04);
}

#[test]
fn a_body_sleeps_below_a_fifth_of_a_millimetre_a_second() {
    let sleeps = |speed: f64| {
        let ball = format!("{{name: ball, shape: {{sphere: 0.1}}, velocity: [{speed}, 0, 0]}}");
        Rig::new(&format!("{{gravity: [0, 0, 0], bodies: [{ball}]}}")).advance(3.0).body("ball").sleeping
    };
    assert_eq!([0.00018, 0.00022].map(sleeps), [true, false]);
}
