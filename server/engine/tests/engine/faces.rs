//! Things rest, roll and slide on flat faces as they do on a plane.

use crate::rig::{Rig, assert_near};

const CORNERS: &str =
    "[[-3, -3, 0], [3, -3, 0], [3, 3, 0], [-3, 3, 0], [-3, -3, -1], [3, -3, -1], [3, 3, -1], [-3, 3, -1]]";
const FACES: &str = "[[0, 1, 2], [0, 2, 3], [4, 6, 5], [4, 7, 6], [0, 4, 5], [0, 5, 1], [1, 5, 6], [1, 6, 2], [2, 6, 7], \
    [2, 7, 3], [3, 7, 4], [3, 4, 0]]";

/// Each has its top at 0.
fn floors() -> [String; 5] {
    let mesh =
        |collision| format!("shape: {{mesh: {{positions: {CORNERS}, triangles: {FACES}, collision: {collision}}}}}");
    [
        "shape: {box: [6, 6, 0.1]}, position: [0, 0, -0.05]".into(),
        "shape: {heightfield: {size: [6, 6], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}}".into(),
        mesh("hull"),
        mesh("triangles"),
        mesh("decomposition"),
    ]
}

/// In both orders, since the first of a pair is handled apart from the second.
fn cans_on(floor: &str, keys: &str) -> [Rig; 2] {
    let floor = format!("{{name: floor, kind: fixed, {floor}}}");
    let can = format!(
        "{{name: can, shape: {{cylinder: {{radius: 0.05, length: 0.12}}}}, position: [0.4, 0.2, 0.05], {keys}}}"
    );
    [format!("bodies: [{floor}, {can}]"), format!("bodies: [{can}, {floor}]")].map(|scene| Rig::new(&scene))
}

#[test]
fn a_cylinder_on_its_side_stays_where_it_is() {
    for floor in floors() {
        for yaw in [0, 30, 77, 90] {
            for mut rig in cans_on(&floor, &format!("rotation: {{rpy_deg: [90, 0, {yaw}]}}")) {
                let [x, y, _] = rig.advance(5.0).body("can").position;
                assert!((x - 0.4).hypot(y - 0.2) < 1e-3, "it rolled to {x}, {y} at a yaw of {yaw} on {floor}");
            }
        }
    }
}

#[test]
fn a_cone_on_its_side_stays_where_it_is() {
    let cone = "{name: cone, shape: {cone: {radius: 0.1, length: 0.1}}, position: [0.4, 0.2, 0.0354], \
        rotation: {rpy_deg: [135, 0, 30]}}";
    for floor in floors() {
        let mut rig = Rig::new(&format!("bodies: [{{name: floor, kind: fixed, {floor}}}, {cone}]"));
        let [x, y, _] = rig.advance(5.0).body("cone").position;
        assert!((x - 0.4).hypot(y - 0.2) < 1e-3, "it rolled to {x}, {y} on {floor}");
    }
}

#[test]
fn a_cylinder_keeps_its_speed_and_then_rolls_off_the_edge() {
    let rolling = "rotation: {rpy_deg: [90, 0, 0]}, velocity: [0.5, 0, 0], angular_velocity: [0, 10, 0]";
    for floor in floors() {
        for mut rig in cans_on(&floor, rolling) {
            let speed = rig.advance(4.0).body("can").velocity[0];
            assert!((speed - 0.5).abs() < 0.01, "it rolls at {speed} on {floor}");
            assert!(rig.advance(2.0).body("can").position[2] < -1.0, "it stayed up on {floor}");
        }
    }
}

fn over_a_seam(rise: f64, thing: &str) -> Rig {
    Rig::new(&format!(
        "bodies:
  - {{name: near, kind: fixed, shape: {{box: [2, 1, 0.1]}}, position: [-0.7, 0, -0.05]}}
  - {{name: far, kind: fixed, shape: {{box: [2, 1, 0.1]}}, position: [1.3, 0, {}]}}
  - {{name: it, position: [0, 0, 0.1], {thing}}}",
        rise - 0.05
    ))
}

#[test]
fn flush_boxes_are_one_floor_and_a_step_is_still_a_step() {
    let cube = "shape: {box: [0.2, 0.2, 0.2]}, velocity: [1.5, 0, 0], friction: 0.2";
    assert_near(over_a_seam(0.0, cube).advance(2.0).body("it").position[0], 1.5 * 1.5 / (2.0 * 0.2 * 9.81), 0.005);
    assert!(over_a_seam(0.002, cube).advance(2.0).body("it").position[0] < 0.4);

    for (shape, loss) in [("{cylinder: {radius: 0.1, length: 0.2}}", 0.005), ("{sphere: 0.1}", 0.025)] {
        let mut rig = over_a_seam(0.0, &format!("shape: {shape}, velocity: [0.5, 0, 0], friction: 0"));
        assert_near(rig.advance(2.0).body("it").velocity[0], 0.5, loss);
    }
}

#[test]
fn a_narrow_ledge_holds_a_lid() {
    let mut rig = Rig::new(
        "bodies:
  - {name: wall, kind: fixed, shape: {box: [0.1, 0.2, 0.1]}, position: [-0.1, 0, -0.05], repeat: {count: [2, 1, 1], spacing: [0.2, 0, 0]}}
  - {name: lid, shape: {box: [0.1004, 0.1, 0.01]}, position: [0, 0, 0.005], friction: 0.1}",
    );
    assert_near(rig.advance(2.0).body("lid").position[2], 0.005, 1e-4);
}

#[test]
fn pads_that_are_shorter_than_a_cylinder_hold_it_still() {
    for (roll, newtons) in [(0, 70), (0, 20), (90, 20), (90, 5)] {
        let mut rig = Rig::new(&format!(
            "bodies:
  - {{name: rod, shape: {{cylinder: {{radius: 0.02, length: 0.1}}}}, mass: 0.2, rotation: {{rpy_deg: [{roll}, 0, 0]}}}}
  - {{name: left, shape: {{box: [0.01, 0.02, 0.05]}}, position: [-0.0252, 0, 0], mass: 0.1}}
  - {{name: right, shape: {{box: [0.01, 0.02, 0.05]}}, position: [0.0252, 0, 0], mass: 0.1}}
joints:
  - {{name: left, kind: prismatic, child: left, axis: [1, 0, 0], drive: {{effort: {newtons}}}}}
  - {{name: right, kind: prismatic, child: right, axis: [-1, 0, 0], drive: {{effort: {newtons}}}}}"
        ));
        let rod = rig.advance(4.0).body("rod");
        let is_still =
            rod.position.iter().all(|it| it.abs() < 1e-3) && rod.angular_velocity.iter().all(|it| it.abs() < 0.01);
        assert!(is_still, "{rod:?} at a roll of {roll} under {newtons} N");
    }
}
