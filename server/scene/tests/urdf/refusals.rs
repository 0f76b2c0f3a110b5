use tickd_scene::Purpose;

use crate::package::{Package, assert_at, assert_refused, joint, link, read, urdf};

#[track_caller]
fn assert_file_refused(name: &str, text: &str, expected: &str) {
    assert_refused(Package::default().read_as(name, text, Purpose::World), expected);
}

fn joined(pairs: &[[&str; 2]]) -> String {
    let joints = pairs.iter().map(|&ends| joint(&ends.concat(), "fixed", ends, ""));
    urdf(&["a", "b", "c"].into_iter().map(|name| link(name, "")).chain(joints).collect::<String>())
}

#[test]
fn a_cycle_of_links_is_named() {
    let cycle = "closes a cycle of links";
    assert_file_refused("r.urdf", &joined(&[["a", "b"], ["b", "c"], ["c", "a"]]), cycle);
    assert_file_refused("r.urdf", &joined(&[["a", "a"]]), &format!("r.urdf:5:1: joint \"aa\": {cycle}: \"a\";"));
    let below_root = joined(&[["a", "b"], ["b", "c"], ["c", "b"]]);
    assert_file_refused("r.urdf", &below_root, &format!("joint \"cb\": {cycle}: \"b\", \"c\";"));
    assert_file_refused("r.urdf", &joined(&[["a", "b"], ["a", "c"], ["b", "c"]]), "giving \"c\" a second parent");
}

#[test]
fn lines_are_counted_however_they_end() {
    for end in ["\r", "\r\n"] {
        assert_file_refused("r.urdf", &joined(&[["a", "a"]]).replace('\n', end), "r.urdf:5:1: joint \"aa\"");
    }
}

#[test]
fn a_very_long_chain_needs_no_stack() {
    let segment = |index: usize| {
        let (parent, child) = (index.to_string(), (index + 1).to_string());
        format!("<link name=\"{child}\"/>") + &joint(&child, "fixed", [&parent, &child], r#"<origin xyz="0 0 1"/>"#)
    };
    let robot = read(&(link("0", "") + &(0..5000).map(segment).collect::<String>()));
    assert_at(robot.body("5000").position, [0.0, 0.0, 5000.0]);
}

#[test]
fn an_entity_bomb_is_refused_and_a_modest_entity_is_not() {
    let with = |entities: &str, name: &str| format!("<!DOCTYPE robot [{entities}]>\n{}", urdf(&link(name, "")));
    let level = |depth: u32| format!("<!ENTITY e{} \"{}\">", depth + 1, format!("&e{depth};").repeat(10));
    let nested = format!("<!ENTITY e0 \"ha\">{}", (0..9).map(level).collect::<String>());
    assert_file_refused("r.urdf", &with(&nested, "&e9;"), "XML entities refer to themselves or expand without bound");
    let wide = format!("<!ENTITY e \"{}\">", "x".repeat(50_000));
    assert_file_refused("r.urdf", &with(&wide, &"&e;".repeat(50_000)), "r.urdf:1:18: its XML entities");
    let robot = Package::default().read_as("r.urdf", with(&nested, "&e1;"), Purpose::Spawn).unwrap();
    assert_eq!(robot.0.scene.bodies[0].name, "ha".repeat(10));
}

#[test]
fn a_mistake_is_given_with_its_place() {
    let pair = |kind, parent, inside| {
        urdf(&[link("base", ""), link("b", ""), joint("j", kind, [parent, "b"], inside)].concat())
    };
    for (text, expected) in [
        (
            pair("fixed", "bsae", ""),
            "r.urdf:4:30: joint \"j\".parent.link = \"bsae\": the robot has no such link; did you mean \"base\"?",
        ),
        (pair("revolut", "base", ""), "did you mean \"revolute\"?"),
        (pair("fixed", "base", r#"<origin rpy="0 0 pi/2"/>"#), "origin.rpy = \"0 0 pi/2\": must be 3 numbers"),
        (pair("fixed", "base", r#"<origin xyz="0 0"/>"#), "must be 3 numbers"),
        (pair("fixed", "base", r#"<origin xyz="0 0 nan"/>"#), "must be 3 numbers"),
        (pair("fixed", "base", r#"<origin xyz="0,5 0,0,1"/>"#), "must be 3 numbers"),
        (urdf(""), "has no <link>"),
        (urdf("<link name=\"a\"></joint>"), "r.urdf:2:16: malformed XML"),
        ("<robot>\n<link name=\"a\"/>".into(), "r.urdf:2:17: the file is truncated"),
        ("<sdf version=\"1.6\"/>".into(), "r.urdf:1:1: <sdf>: this is SDF"),
        ("<launch/>".into(), "neither URDF nor MJCF"),
    ] {
        assert_file_refused("r.urdf", &text, expected);
    }
}

#[test]
fn a_xacro_file_gets_the_command_that_expands_it() {
    let command = "run `xacro 'my arm.urdf.xacro' -o 'my arm.urdf'`";
    for elements in [
        link("a", "") + r#"<xacro:include filename="leg.xacro"/>"#,
        link("a", "") + r#"<xacro:macro name="leg"/><leg/>"#,
        link("a", r#"<visual><geometry><sphere radius="${r}"/></geometry></visual>"#),
        r#"<xacro:macro name="arm"><link name="a"/></xacro:macro>"#.into(),
    ] {
        assert_file_refused("my arm.urdf.xacro", &urdf(&elements), command);
        let declared = urdf(&elements).replacen("name", "xmlns:xacro=\"http://www.ros.org/wiki/xacro\" name", 1);
        assert_file_refused("my arm.urdf.xacro", &declared, command);
    }
}
