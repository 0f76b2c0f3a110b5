use tickd_proto::Fault;
use tickd_proto::v1::asset;

use crate::package::{Package, Robot, assert_refused, corners, image};

const TRIANGLE: &str = r##"<triangles material="skin"><input semantic="VERTEX" source="#v" offset="0"/>
    <input semantic="TEXCOORD" source="#uv" offset="1"/><p>0 0 1 0 2 0</p></triangles>"##;
const QUAD: &str = r##"<polylist material="paint"><input semantic="VERTEX" source="#v" offset="0"/>
    <vcount>4</vcount><p>0 1 3 2</p></polylist>"##;
const INSTANCE: &str = r##"<instance_geometry url="#g"><bind_material><technique_common>
    <instance_material symbol="skin" target="#wood"/><instance_material symbol="paint" target="#red"/>
    </technique_common></bind_material></instance_geometry>"##;

fn dae(asset: &str, primitives: &str, nodes: &str) -> String {
    format!(
        r##"<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema"><asset>{asset}</asset>
<library_images><image id="picture"><init_from>old%20wood.png</init_from></image></library_images>
<library_effects>
  <effect id="red"><profile_COMMON><technique><phong><diffuse><color>1 0 0 1</color></diffuse></phong></technique>
  </profile_COMMON></effect>
  <effect id="wood"><profile_COMMON>
    <newparam sid="surface"><surface><init_from>picture</init_from></surface></newparam>
    <newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
    <technique><lambert><diffuse><texture texture="sampler"/></diffuse></lambert></technique>
  </profile_COMMON></effect>
</library_effects>
<library_materials>
  <material id="red"><instance_effect url="#red"/></material>
  <material id="wood"><instance_effect url="#wood"/></material>
</library_materials>
<library_geometries><geometry id="g"><mesh>
  <source id="p"><float_array>0 0 0 1 0 0 0 1 0 1 1 0</float_array></source>
  <source id="uv"><float_array>0.5 0.25</float_array></source>
  <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>{primitives}
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>
</COLLADA>"##
    )
}

fn package(dae: &str) -> Package {
    Package::of(&[("m.dae", dae.as_bytes()), ("old wood.png", &image(image::ImageFormat::Png))])
}

fn read(dae: &str) -> Result<Robot, Fault> {
    package(dae).read_mesh("visual", "m.dae")
}

#[test]
fn the_unit_and_the_nodes_apply_and_the_up_axis_does_not() {
    let nodes = format!(
        "<node><matrix>1 0 0 0 0 1 0 0 0 0 1 100 0 0 0 1</matrix>
         <node><translate>10 0 0</translate><rotate>0 0 1 90</rotate><scale>20 20 20</scale>{INSTANCE}</node></node>"
    );
    for up in ["X_UP", "Y_UP", "Z_UP"] {
        let robot = read(&dae(&format!(r#"<unit meter="0.01"/><up_axis>{up}</up_axis>"#), TRIANGLE, &nodes)).unwrap();
        assert_eq!(corners(&robot.part(0)), [[[0.1, 0.0, 1.0], [0.1, 0.2, 1.0], [-0.1, 0.0, 1.0]]]);
    }
}

#[test]
fn every_instance_is_kept_and_a_mirrored_one_still_faces_out() {
    let nodes =
        format!(r##"<node id="n">{INSTANCE}</node><node><scale>-1 1 1</scale><instance_node url="#n"/></node>"##);
    let (origin, up) = ([0.0; 3], [0.0, 1.0, 0.0]);
    let part = read(&dae("", TRIANGLE, &nodes)).unwrap().part(0);
    assert_eq!(corners(&part), [[origin, [1.0, 0.0, 0.0], up], [origin, up, [-1.0, 0.0, 0.0]]]);
}

#[test]
fn each_primitive_has_its_own_material() {
    let text = dae("", &[TRIANGLE, QUAD].concat(), &format!("<node>{INSTANCE}</node>"));
    let robot = read(&text).unwrap();
    assert_eq!(robot.colors(), [Some([255; 4]), Some([255, 0, 0, 255])]);
    assert!(matches!(robot.asset(&robot.body("a").visuals[0].texture), asset::Kind::Image(_)));
    assert_eq!((robot.part(0).uvs[0], robot.part(1).triangles.len()), ([0.5, 0.75], 2));

    let listing = Package { is_listing: true, ..package(&text) };
    listing.read_mesh("visual", "m.dae").unwrap();
    assert_eq!(listing.requests.take(), ["r.urdf > m.dae", "m.dae > old wood.png"]);
}

#[test]
fn a_broken_dae_is_refused() {
    let nodes = format!("<node>{INSTANCE}</node>");
    assert_refused(read(&dae("", TRIANGLE, &nodes)[..900]), "the file is truncated");
    assert_refused(read(&dae("", &QUAD.replace("3 2", "3 7"), &nodes)), "m.dae:20: <p> names a position that does not");
    assert_refused(read(&dae("", &QUAD.replace(">4<", ">5<"), &nodes)), "fewer indices than <vcount>");
    assert_refused(
        read(&dae("", "", r##"<node id="n"><instance_node url="#n"/></node>"##)),
        "m.dae: its nodes form a cycle",
    );
    let twice = |level| format!(r##"<instance_node url="#n{level}"/>"##).repeat(2);
    let doubling: String = (0..60).map(|level| format!(r#"<node id="n{level}">{}</node>"#, twice(level + 1))).collect();
    assert_refused(read(&dae("", "", &doubling)), "too many");
}
