//! Errors and warnings.

use tickd_proto::Fault;

use crate::model::{Disk, refusal, report};

#[test]
fn an_error_gives_the_place_the_element_the_value_and_the_cause() {
    let cases = [
        (r#"<geom name="g" size="1,5"/>"#, r#"geom "g".size = "1,5": "1,5" is not a number"#),
        (r#"<geom size="nan"/>"#, r#"geom.size = "nan": "nan" is not a number"#),
        (r#"<geom type="box" size="1 1"/>"#, r#"geom.size = "1 1": must give three positive half sizes"#),
        (r#"<geom size="1" mass="-1"/>"#, r#"geom.mass = "-1": cannot be negative"#),
        (
            r#"<geom size="1" class="mian"/>"#,
            r#"geom.class = "mian": no default class has this name; did you mean "main"?"#,
        ),
        (r#"<geom type="mesh" mesh="m"/>"#, r#"geom.mesh = "m": no mesh has this name"#),
        (r#"<body pos="1 2"/>"#, r#"body.pos = "1 2": has 2 numbers, and takes 3"#),
        (r#"<body quat="0 0 0 0"/>"#, r#"body.quat = "0 0 0 0": is no rotation"#),
        (
            r#"<body quat="1 0 0 0" zaxis="0 0 1"/>"#,
            r#"body.zaxis = "0 0 1": the orientation is already given by quat"#,
        ),
        (r#"<body name="b"/>"#, r#"body "b": another body has this name"#),
        (r#"<joint axis="0 0 0"/>"#, r#"joint.axis = "0 0 0": gives no direction"#),
        ("<freejoint/><joint/>", "freejoint: its body has more than 6 degrees of freedom"),
    ];
    for (element, wanted) in cases {
        let sections = format!("<worldbody><body name='b'>\n  {element}</body></worldbody>");
        assert_eq!(refusal(&sections), format!("robots/a.xml:2:3: {wanted}"));
    }
}

#[test]
fn a_bad_default_is_blamed_on_its_own_line() {
    let refusal = refusal("<default>\n<joint type='hinje'/></default>\n<worldbody><body><joint/></body></worldbody>");
    assert!(
        refusal.starts_with("robots/a.xml:2:1: joint.type") && refusal.ends_with(r#"did you mean "hinge"?"#),
        "{refusal}"
    );
}

#[test]
fn the_engines_faults_find_their_geom() {
    let sections = "<worldbody><body>\n<geom size='1'/>\n<geom name='toe' size='1'/></body></worldbody>";
    let fault = Fault::invalid("bodies[0].colliders[1].friction", "is wrong");
    let located = Disk::default().read(sections).unwrap().map.locate(fault);
    assert_eq!(located.to_string(), r#"robots/a.xml:3:1: geom "toe".friction: is wrong"#);
}

#[test]
fn whatever_is_not_simulated_is_named_once() {
    let found = report(
        r#"<option integrator="RK4" viscosity="0.1" wind="0 0 0"/><size njmax="10"/>
        <worldbody><light/><light/><body name="b">
            <joint name="j" dampnig="1"/><joint name="neck" type="ball" range="0 30"/>
            <geom size="1" solref="0.02 1" condim="6"/><site name="s"/><composite/>
        </body></worldbody>
        <tendon><spatial name="rope"><site site="s"/></spatial><fixed name="t" range="0 1"><joint joint="j" coef="1"/></fixed></tendon>
        <actuator><muscle name="biceps" tendon="rope"/><motor name="rotor" site="s"/></actuator>
        <sensor><magnetometer site="s"/></sensor><keyframe><key name="home"/></keyframe>"#,
    );
    let wanted = [
        "tickd has its own solver and contact model, so these are not followed: integrator, solref",
        "these are not simulated: option viscosity, <composite>, torsional and rolling friction (condim 4 and 6)",
        "these do not change how the model is drawn: <light>",
        r#"these are not MJCF, and are ignored: joint dampnig (did you mean "damping"?)"#,
        "the range, stiffness and frictionloss of a ball joint are not simulated: neck",
        "spatial tendons are not simulated: rope",
        "the limits, springs, damping and friction of tendons are not simulated: t",
        "these keyframes are only used when `keyframe` names one: home",
        "actuators whose force is not linear in control, position and velocity are left out: biceps (muscle)",
        "actuators that drive no hinge, slide or fixed tendon are left out: rotor",
        "sensors of these kinds are left out: magnetometer",
    ];
    assert_eq!(found, wanted);
}

#[test]
fn a_long_list_is_cut_and_counted() {
    let found = report(&format!("<keyframe>{}</keyframe>", "<key/>".repeat(40)));
    assert!(found[0].ends_with("10, 11 and 28 more"), "{found:?}");
}
