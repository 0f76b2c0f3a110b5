//! STL and OBJ.

use glam::Vec3;
use tickd_proto::v1::asset;

use crate::package::{Package, assert_refused, corners, image, link, mesh};

const O: [f32; 3] = [0.0; 3];
const X: [f32; 3] = [1.0, 0.0, 0.0];
const Y: [f32; 3] = [0.0, 1.0, 0.0];
const Z: [f32; 3] = [0.0, 0.0, 1.0];
pub const TETRAHEDRON: [[[f32; 3]; 3]; 4] = [[O, Y, X], [O, X, Z], [O, Z, Y], [X, Y, Z]];

const OBJ: &str = "mtllib my m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0.25\nvn 0 0 -2
usemtl wood\nf 1/1/1 3/1/1 \\\n 2/1/1\nusemtl red\nf -4 -3 -1 # a comment\n";
const MTL: &str = "newmtl wood\nKd 0 0 0\nmap_Kd -s 1 1 1 old wood.png\nnewmtl red\nd 0.5\nKd 1 0 0\n";

pub fn binary_stl(title: &str, triangles: &[[[f32; 3]; 3]]) -> Vec<u8> {
    let mut bytes = format!("{title:80}").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        bytes.extend([f32::NAN; 3].iter().chain(triangle.as_flattened()).flat_map(|part| part.to_le_bytes()));
        bytes.extend([0; 2]);
    }
    bytes
}

fn ascii_stl() -> String {
    let facet = |triangle: [[f32; 3]; 3]| {
        let vertices = triangle.map(|[x, y, z]| format!("   vertex {x:e} {y:.1} {z}\n")).concat();
        format!(" facet normal 0 0 0\n  outer loop\n{vertices}  endloop\n endfacet\n")
    };
    format!("solid part\n{}endsolid part\n", TETRAHEDRON.map(facet).concat())
}

#[test]
fn every_form_of_stl_gives_the_same_mesh() {
    let utf16: Vec<_> = format!("\u{feff}{}", ascii_stl()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        binary_stl("", &TETRAHEDRON),
        binary_stl("solid facet", &TETRAHEDRON),
        [binary_stl("solid", &TETRAHEDRON), b"padding".into()].concat(),
        ascii_stl().into(),
        ascii_stl().to_uppercase().replace('\n', "\r\n").replace('.', ",").into(),
        utf16,
    ];
    for (index, form) in forms.iter().enumerate() {
        let part = Package::of(&[("m.STL", form)]).read_mesh("visual", "m.STL").unwrap().part(0);
        assert_eq!((corners(&part), part.positions.len()), (TETRAHEDRON.into(), 4), "form {index}");
    }
}

#[test]
fn a_broken_mesh_is_refused_by_name_and_cause_even_as_a_visual() {
    let (binary, ascii) = (binary_stl("solid", &TETRAHEDRON), ascii_stl());
    let cases: [(&str, &[u8], &str); 9] = [
        ("m.stl", &binary[..200], "m.stl: it is truncated, or not STL: it declares 4 triangles and holds 2"),
        ("m.stl", &binary[..82], "m.stl: it is truncated"),
        ("m.stl", &ascii.as_bytes()[..ascii.len() - 14], "m.stl: it is truncated"),
        ("m.stl", &binary_stl("", &[[O, X, [f32::NAN; 3]]]), "m.stl: its positions must be finite"),
        ("m.stl", b"", "m.stl: the file is empty"),
        ("m.obj", b"v 0 0 0\nv 1 0", "m.obj:2: a vertex lacks its three numbers"),
        ("m.obj", b"v 0 0 0\nv 1 0 0\n", "m.obj: it has no faces: it is truncated"),
        ("m.obj", b"v 0 0 0\nf 1 1 9\n", "m.obj:2: a face names a vertex that the file does not have"),
        ("m.obj", b"v 0 0 0\nf 1 1 1\nf 1 1", "m.obj: it is truncated: it ends inside a face"),
    ];
    for (name, bytes, expected) in cases {
        assert_refused(Package::of(&[(name, bytes)]).read_mesh("visual", name), expected);
    }
}

#[test]
fn a_mesh_that_is_empty_or_cannot_be_had_is_only_a_warning_as_a_visual() {
    let empty = binary_stl("solid", &[]);
    let cases: [(&str, &[u8], &str); 6] = [
        ("m.stl", &empty, "no triangles"),
        ("m.stl", &empty[..80], "no triangles"),
        ("m.stl", b"version https://git-lfs.example/spec/v1\n", "git lfs pull"),
        ("m.stl", &binary_stl("", &[[O, X, X]]), "no triangles"),
        ("m.ply", b"ply", "use STL, OBJ, DAE or glTF"),
        ("m.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3", "may be truncated"),
    ];
    for (name, bytes, expected) in cases {
        Package::of(&[(name, bytes)]).read_mesh("visual", name).unwrap().assert_warns(&[expected]);
    }
}

#[test]
fn an_obj_is_a_part_for_each_material() {
    let png = image(image::ImageFormat::Png);
    let package = Package::of(&[("m.obj", OBJ.as_bytes()), ("my m.mtl", MTL.as_bytes()), ("old wood.png", &png)]);
    let robot = package.read_mesh("visual", "m.obj").unwrap();
    robot.assert_warns(&[]);
    assert_eq!(robot.colors(), [Some([255; 4]), Some([255, 0, 0, 128])]);
    assert_eq!(robot.asset(&robot.body("a").visuals[0].texture), &asset::Kind::Image(png));
    assert_eq!([0, 1].map(|index| corners(&robot.part(index))), [[[O, Y, X]], [[O, X, Z]]]);
    assert_eq!((robot.part(0).uvs[0], robot.part(0).normals[0]), ([0.0, 0.75], [0.0, 0.0, -1.0]));
}

#[test]
fn a_listing_asks_for_materials_and_textures_but_decodes_nothing() {
    let broken = OBJ.replace("v 1 0 0", "v one");
    let mut package = Package::of(&[("m.obj", broken.as_bytes()), ("my m.mtl", MTL.as_bytes())]);
    package.is_listing = true;
    package.read_mesh("visual", "m.obj").unwrap();
    assert_eq!(package.requests.take(), ["r.urdf > m.obj", "m.obj > my m.mtl", "my m.mtl > old wood.png"]);
    package.read_mesh("collision", "m.obj").unwrap();
    assert_eq!(package.requests.take(), ["r.urdf > m.obj"]);
}

#[test]
fn the_urdfs_colour_replaces_only_a_meshs_lone_grey() {
    let obj = b"mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let green =
        mesh("visual", "m.obj").replace("</visual>", r#"<material><color rgba="0 1 0 1"/></material></visual>"#);
    for (mtl, expected) in [("newmtl m\nKd 0.8 0.8 0.8", [0, 255, 0, 255]), ("newmtl m\nKd 1 0 0", [255, 0, 0, 255])] {
        let robot = Package::of(&[("m.obj", obj), ("m.mtl", mtl.as_bytes())]).read(&link("a", &green)).unwrap();
        assert_eq!(robot.colors(), [Some(expected)]);
    }
}

#[test]
fn a_concave_face_keeps_its_area() {
    let ell = b"v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf 1 2 3 4 5 6\n";
    let part = Package::of(&[("m.obj", ell)]).read_mesh("visual", "m.obj").unwrap().part(0);
    let area = |triangle: &[[f32; 3]; 3]| {
        let [a, b, c] = triangle.map(Vec3::from);
        (b - a).cross(c - a).length() / 2.0
    };
    assert_eq!(corners(&part).iter().map(area).sum::<f32>(), 3.0);
}

#[test]
fn an_obj_of_closed_objects_collides_as_one_hull_for_each() {
    let piece =
        |x| format!("o p{x}\nv {x} 0 0\nv 9 0 0\nv 9 1 0\nv 9 0 1\nf -4 -2 -3\nf -4 -3 -1\nf -4 -1 -2\nf -3 -2 -1\n");
    let colliders = |obj: String| {
        Package::of(&[("m.obj", obj.as_bytes())]).read_mesh("collision", "m.obj").unwrap().body("a").colliders.len()
    };
    assert_eq!(colliders(piece(1) + &piece(2)), 2);
    assert_eq!(colliders(piece(1) + &piece(2) + "o open\nf 1 2 3\n"), 1);
}
