//! The fuzz targets compile, and their seeds reach past the parsers.
#![cfg(test)]

#[path = "../fuzz/src/lib.rs"]
mod targets;

use targets::{SEPARATOR, SPECIMENS};

#[test]
fn each_target_reads_its_specimen() {
    let bodies = |scene: tickd_proto::v1::Scene| scene.bodies.len();
    assert_eq!(targets::yaml(&SPECIMENS["cell.yaml"]).map(bodies), Ok(12));
    assert_eq!(targets::fx2d(&SPECIMENS["flat.yml"]).map(bodies), Ok(4));
    assert!(targets::urdf(&SPECIMENS["robot.urdf"]).map(bodies).unwrap() >= 6);
    assert!(targets::mjcf(&SPECIMENS["model.xml"]).map(bodies).unwrap() >= 9);
    for (name, bytes) in SPECIMENS.iter() {
        let extension = name.rsplit('.').next().unwrap();
        if !["yaml", "yml", "urdf", "xml", "mtl", "bin"].contains(&extension) {
            let scene = targets::mesh(&[extension.as_bytes(), b"\n", bytes].concat());
            assert!(!scene.unwrap().assets.is_empty(), "{name}");
        }
    }
}

#[test]
fn an_input_can_hold_a_file_that_it_names() {
    let input = [b"<mujoco><include file='a.xml'/></mujoco>", SEPARATOR, &SPECIMENS["included.xml"]].concat();
    assert_eq!(targets::mjcf(&input).unwrap().bodies[0].name, "crate");
}
