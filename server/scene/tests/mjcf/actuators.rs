//! Actuators and their transmissions.

use tickd_proto::v1::{Actuator, Range};

use crate::model::{close, read};

/// A 4 kg cart on a rail, with a 12 kg load that slides on it the same way.
const CART: &str = r#"<worldbody><body><joint name="rail" type="slide" range="-1 3"/><geom size="1" mass="4"/>
    <body><joint name="load" type="slide"/><geom size="1" mass="12"/></body>
</body></worldbody>
<tendon><fixed name="both"><joint joint="rail" coef="0.5"/><joint joint="load" coef="-2"/></fixed></tendon>"#;

fn actuators(defaults: &str, actuators: &str) -> Vec<Actuator> {
    read(&format!("<default>{defaults}</default>{CART}<actuator>{actuators}</actuator>")).actuators
}

fn law(actuator: &Actuator) -> [f64; 4] {
    [actuator.gain(), actuator.bias, actuator.stiffness, actuator.damping]
}

#[test]
fn each_shortcut_gives_its_law() {
    let cases = [
        ("motor", [1.0, 0.0, 0.0, 0.0]),
        (r#"position kp="9" kv="2""#, [9.0, 0.0, 9.0, 2.0]),
        (r#"velocity kv="3""#, [3.0, 0.0, 0.0, 3.0]),
        (r#"general gainprm="2" biastype="affine" biasprm="1 -4 -5""#, [2.0, 1.0, 4.0, 5.0]),
        (r#"general gainprm="2" biasprm="1 -4 -5""#, [2.0, 0.0, 0.0, 0.0]),
    ];
    for (element, wanted) in cases {
        close(law(&actuators("", &format!(r#"<{element} joint="rail"/>"#))[0]), wanted);
    }
}

#[test]
fn a_shortcut_inherits_gains_from_its_own_kind_and_ranges_from_any() {
    let found = actuators(
        r#"<position kp="5" kv="3" ctrlrange="-1 2" forcerange="-7 7" forcelimited="false"/>"#,
        r#"<position joint="rail"/><motor joint="rail"/><general joint="rail" gainprm="7"/>"#,
    );
    assert_eq!(
        Vec::from_iter(found.iter().map(law)),
        [[5.0, 0.0, 5.0, 3.0], [1.0, 0.0, 0.0, 0.0], [7.0, 0.0, 5.0, 3.0]]
    );
    assert!(
        found.iter().all(|it| (it.control_range, it.force_range) == (Some(Range { lower: -1.0, upper: 2.0 }), None))
    );
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.name.as_str())), ["rail", "rail.2", "rail.3"]);
}

#[test]
fn a_damping_ratio_uses_the_mass_that_the_actuator_feels() {
    let found = actuators(
        r#"<position kp="100" dampratio="0.5"/>"#,
        r#"<position joint="rail"/><position joint="rail" gear="2"/><position joint="load"/>"#,
    );
    // The load slides freely, so the rail feels the cart alone, and the load's slide feels the reduced mass of the two.
    close([found[0].damping, found[1].damping, found[2].damping], [20.0, 10.0, 300_f64.sqrt()]);
}

#[test]
fn springdamper_tunes_a_joint() {
    let scene = read(
        r#"<worldbody><body><joint type="slide" springdamper="2 0.5"/><geom size="1" mass="3"/></body></worldbody>"#,
    );
    close([scene.joints[0].stiffness, scene.joints[0].damping], [3.0, 3.0]);
}

#[test]
fn inheritrange_scales_the_joints_range_about_its_middle() {
    let found = actuators("", r#"<position joint="rail" inheritrange="0.5"/>"#);
    assert_eq!(found[0].control_range, Some(Range { lower: 0.0, upper: 2.0 }));
}

#[test]
fn a_fixed_tendon_spreads_the_gear_over_its_joints() {
    let found = actuators("", r#"<motor tendon="both" gear="10"/>"#);
    let gears = Vec::from_iter(found[0].joints.iter().map(|it| (it.joint.as_str(), it.gear())));
    assert_eq!(gears, [("rail", 5.0), ("load", -20.0)]);
}
