use tickd_proto::Fault;
use tickd_proto::v1::BodyKind;

use crate::package::{BALL, Robot, assert_at, joint, link, read};

/// A link "b" with this inside it, on a joint from one that has a mass.
fn attached(kind: &str, inside: &str) -> Robot {
    read(&format!("{}<link name=\"b\">{inside}</link>{}", link("a", ""), joint("j", kind, ["a", "b"], "")))
}

fn with_inertia(attributes: &str) -> Robot {
    let inertial = format!(r#"<inertial><origin xyz="0 0 1"/><mass value="3"/><inertia {attributes}/></inertial>"#);
    attached("continuous", &(inertial + BALL))
}

#[test]
fn an_inertia_is_turned_into_the_links_frame() {
    let inertial = r#"<inertial><origin xyz="1 2 3" rpy="0 0 0.7853981633974483"/><mass value="5"/>
        <inertia ixx="2" iyy="4" izz="5" ixy="0" ixz="0" iyz="0"/></inertial>"#;
    let robot = attached("fixed", inertial);
    let (body, inertia) = (robot.body("b"), robot.body("b").inertia.unwrap());
    assert_eq!(body.mass, Some(5.0));
    assert_at(body.center_of_mass, [1.0, 2.0, 3.0]);
    assert_at(Some([inertia.xx, inertia.yy, inertia.zz].into()), [3.0, 3.0, 5.0]);
    assert_at(Some([inertia.xy, inertia.xz, inertia.yz].into()), [-1.0, 0.0, 0.0]);
}

#[test]
fn an_impossible_inertia_is_left_to_the_geometry_and_its_mass_is_kept() {
    for (attributes, problem) in [
        (r#"ixx="0" iyy="0" izz="0""#, "missing or zero"),
        (r#"ixx="1" iyy="1" izz="3""#, "impossible"),
        (r#"ixx="1" iyy="1" izz="1" ixy="1" ixz="1" iyz="1""#, "impossible"),
        (r#"ixx="-1" iyy="-1" izz="1""#, "impossible"),
        (r#"ixx="nan" iyy="1" izz="1""#, "impossible"),
    ] {
        let robot = with_inertia(attributes);
        assert_eq!((robot.body("b").mass, robot.body("b").inertia), (Some(3.0), None), "{attributes}");
        assert_at(robot.body("b").center_of_mass, [0.0, 0.0, 1.0]);
        robot.assert_warns(&[problem]);
    }
    with_inertia(r#"ixx="0.3333" iyy="0.3333" izz="0.6667""#).assert_warns(&[]);
}

#[test]
fn a_mass_is_derived_only_for_a_part_that_moves_and_has_none() {
    let mass = |robot: &Robot| (robot.body("b").mass, robot.body("b").density);
    let frame = attached("fixed", "");
    assert_eq!(mass(&frame), (Some(0.0), None));
    frame.assert_warns(&[]);
    let bumper = attached("fixed", BALL);
    assert_eq!(mass(&bumper), (Some(0.0), None));
    bumper.assert_warns(&["adds none"]);
    let wheel = attached("continuous", BALL);
    assert_eq!(mass(&wheel), (None, Some(1000.0)));
    wheel.assert_warns(&["derived from the geometry"]);
}

#[test]
fn a_base_is_fixed_only_if_nothing_welded_to_it_has_a_mass() {
    let under = |kind| read(&[r#"<link name="a"/>"#, &link("b", ""), &joint("j", kind, ["a", "b"], "")].concat());
    assert_eq!(under("fixed").body("a").kind(), BodyKind::Unspecified);
    assert_eq!(under("continuous").body("a").kind(), BodyKind::Fixed);
    under("continuous").assert_warns(&["link \"a\": a base with no mass"]);
    assert_eq!(read(&format!("<link name=\"a\">{BALL}</link>")).body("a").kind(), BodyKind::Unspecified);
}

#[test]
fn the_root_called_world_is_the_worlds_frame() {
    let below = link("a", "") + &joint("j", "fixed", ["world", "a"], "");
    for world in ["", r#"<link name="world"/>"#] {
        let robot = read(&format!("{world}{below}"));
        assert_eq!((robot.0.scene.bodies.len(), robot.joint("j").parent.as_str()), (1, "world"));
        robot.assert_warns(&[]);
    }
    let table = read(&format!("<link name=\"world\">{BALL}</link>{below}"));
    assert_eq!((table.body("world_link").kind(), table.body("world_link").colliders.len()), (BodyKind::Fixed, 1));
}

#[test]
fn repeated_names_and_stray_roots_are_reported() {
    let links = ["a", "a", "b", "c", "stray"].map(|name| link(name, "")).concat();
    let joints = [["a", "b"], ["a", "b"], ["a", "c"]].map(|ends| joint("j", "fixed", ends, "")).concat();
    let robot = read(&(links + &joints));
    assert_eq!((robot.0.scene.bodies.len(), robot.joint("j_2").child.as_str()), (4, "c"));
    robot.assert_warns(&[
        "used twice",
        "same two links",
        "called \"j_2\"",
        "links \"a\", \"stray\": the robot has several",
    ]);
}

#[test]
fn friction_comes_from_pybullets_elements_or_gazebos() {
    let contact = r#"<contact><lateral_friction value="0.3"/><restitution value="0.5"/></contact>"#;
    let gazebo = r#"<gazebo reference="a"><mu1>0.9</mu1></gazebo>
        <gazebo reference="b"><mu1 value="0.2"/><mu2 value="0.7"/></gazebo>"#;
    let robot = read(&[link("a", contact), link("b", ""), joint("j", "fixed", ["a", "b"], ""), gazebo.into()].concat());
    assert_eq!((robot.body("a").friction, robot.body("a").restitution), (Some(0.3), Some(0.5)));
    assert_eq!(robot.body("b").friction, Some(0.2));
    robot.assert_warns(&["mu1 is used"]);
}

#[test]
fn what_is_ignored_is_named() {
    let extras = "<transmission/><transmission/><gazebo><plugin/></gazebo>";
    read(&(link("a", "<colision/><inertial/>") + extras)).assert_warns(&[
        "link \"a\": <link/colision> is ignored; did you mean \"collision\"?",
        "more than one <inertial>",
        "not simulated: <gazebo/plugin>, <transmission> (2)",
    ]);
}

#[test]
fn an_engines_refusal_names_the_link_and_its_line() {
    let fault = attached("fixed", "").0.map.locate(Fault::invalid("bodies[1].mass", "is wrong"));
    assert_eq!(fault.to_string(), "r.urdf:3:1: link \"b\".mass: is wrong");
}

#[test]
fn a_mass_of_zero_is_kept_with_any_inertia_that_it_has() {
    let zero = |moment| {
        format!(r#"<inertial><mass value="0"/><inertia ixx="{moment}" iyy="{moment}" izz="{moment}"/></inertial>"#)
    };
    let flange = attached("fixed", &zero(0.1));
    assert_eq!((flange.body("b").mass, flange.body("b").inertia.map(|it| it.xx)), (Some(0.0), Some(0.1)));
    flange.assert_warns(&["an inertia but no mass"]);
    attached("fixed", &zero(0.0)).assert_warns(&[]);
    attached("continuous", &(zero(0.0) + BALL)).assert_warns(&["a mass of 0, which is kept"]);
}
