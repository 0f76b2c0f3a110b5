//! One robot, written in the many ways that real files are.

use tickd_scene::Purpose;

use crate::package::{Package, Robot, joint, link, mesh, urdf};

fn plain() -> String {
    urdf(&[link("bäse", ""), link("b", ""), joint("j", "fixed", ["bäse", "b"], r#"<origin xyz="0.5 0 -1"/>"#)].concat())
}

#[track_caller]
fn read_same(bytes: impl Into<Vec<u8>>) -> Robot {
    let read = |bytes| Package::default().read_as("r.urdf", bytes, Purpose::Spawn).unwrap();
    let robot = read(bytes.into());
    assert_eq!(robot.0.scene, read(plain().into()).0.scene);
    robot
}

#[test]
fn the_encoding_and_the_line_ends_change_nothing() {
    let marked = format!("\u{feff}<?xml version=\"1.0\" encoding=\"UTF-16\"?>{}", plain());
    for bytes in [
        plain().replace('\n', "\r\n").into_bytes(),
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        plain().chars().map(|latin1| latin1 as u8).collect(),
    ] {
        read_same(bytes).assert_warns(&[]);
    }
}

#[test]
fn xml_that_ros_forgives_is_mended_and_reported() {
    for text in [
        format!("\n<!-- a licence -->\n<?xml version=\"1.0\"?>{}", plain()),
        format!("{}\0", plain()),
        format!("{}</robot>", plain()),
        plain().replace("<joint", "<!-- ---- R&D ---- --><joint"),
        plain().replace("<joint", "R&D <joint"),
        plain().replace("\" type", "\"type"),
        plain().replace("\"fixed\"", "fixed type='floating'"),
    ] {
        read_same(text).assert_warns(&["malformed XML"]);
    }
    let prefixed = plain().replace("</robot>", "<sensor:camera a:b=\"<\"></sensor:camera></robot>");
    read_same(prefixed).assert_warns(&["malformed XML", "r.urdf:6:1: ignored, as not simulated: <sensor:camera>"]);
}

#[test]
fn odd_numbers_are_read_and_reported() {
    for (xyz, warnings) in [
        ("  +.5\t0.  \u{2212}1E0 ", &[][..]),
        ("0.5, 0, -1", &["taken as spaces"]),
        ("0,5 0 -1,0", &["taken as decimal points"]),
        ("0.5 0 -1 0", &["too many numbers"]),
        ("0.5f 0 -1}", &["stray character"]),
        ("$(optenv OFFSET 0.5 0 -1)", &["its default is used"]),
    ] {
        read_same(plain().replace("0.5 0 -1", xyz)).assert_warns(warnings);
    }
}

#[test]
fn harmless_leftovers_of_xacro_are_forgiven() {
    let leftover = r#"<robot xmlns:xacro="x" name="r"><xacro:property name="w" value="1"/>"#;
    read_same(plain().replace("<robot name=\"r\">", leftover)).assert_warns(&["<xacro:property>"]);
    let package = Package::default();
    package.read(&link("a", &mesh("visual", "file://$(find arm)/m.stl"))).unwrap();
    assert_eq!(package.requests.take(), ["r.urdf > package://arm/m.stl"]);
}
