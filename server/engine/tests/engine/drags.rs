use tickd_proto::v1::Drag;

use crate::rig::{Rig, assert_all_near, assert_near, vec3};

fn pull(body: &str, [x, y, z]: [f64; 3], seconds: f64) -> Drag {
    Drag { body: Some(body.into()), local_point: None, target: vec3(x, y, z), duration: Some(seconds) }
}

#[test]
fn a_drag_holds_a_body_of_any_mass_just_under_its_target_and_then_lapses() {
    for kg in [0.001, 1.0, 5000.0] {
        let mut rig = Rig::new(&format!("bodies: [{{name: a, shape: {{sphere: 0.1}}, mass: {kg}}}]"));
        rig.apply(pull("a", [3.0, 0.0, 1.0], 2.0)).advance(2.0);
        assert_all_near(rig.body("a").position, [3.0, 0.0, 1.0 - 9.81 / 400.0], 0.01);
        assert_near(rig.advance(1.0).body("a").velocity[2], -9.81, 0.01);
    }
}

#[test]
fn a_drag_with_no_target_lets_go() {
    let mut rig = Rig::new("bodies: [{name: a, shape: {sphere: 0.1}}]");
    rig.apply(pull("a", [0.0; 3], 5.0)).advance(1.0).apply(Drag { body: Some("a".into()), ..Default::default() });
    assert_near(rig.advance(1.0).body("a").velocity[2], -9.81, 0.01);
}

#[test]
fn a_robot_is_lifted_by_its_foot() {
    let mut rig = Rig::builtin("quadruped");
    let foot = rig.describe().sensors.into_iter().find(|it| it.name == "fl_foot").unwrap().body;
    let [x, y, z] = rig.apply(pull(&foot, [0.0, 0.0, 2.0], 5.0)).advance(4.0).body(&foot).position;
    assert_all_near([x, y, z], [0.0, 0.0, 2.0], 0.25);
}
