use std::f64::consts::FRAC_1_SQRT_2;

use base64::prelude::{BASE64_STANDARD, Engine};
use tickd_proto::v1::asset;

use crate::package::{Package, assert_refused, corners, image, link, mesh};

/// Three positions, three texture coordinates, three indices, padding and an image.
fn buffer() -> Vec<u8> {
    let floats = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.5, 0.25, 0.0, 0.0, 0.0, 0.0];
    [floats.map(f32::to_le_bytes).concat(), vec![0, 1, 2, 0], image(image::ImageFormat::Png)].concat()
}

/// `uri` is the buffer's key and value, if it has one.
fn json(uri: &str) -> String {
    let length = buffer().len();
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}],
"nodes": [{{"translation": [0, 0, 5], "children": [1]}}, {{"scale": [2, 2, 2], "mesh": 0}}],
"meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0, "TEXCOORD_0": 1}}, "indices": 2, "material": 0}}]}}],
"materials": [{{"pbrMetallicRoughness": {{"baseColorFactor": [1, 0.5, 0, 1], "baseColorTexture": {{"index": 0}}}}}}],
"textures": [{{"source": 0}}], "images": [{{"bufferView": 1}}],
"accessors": [
  {{"bufferView": 0, "count": 3, "type": "VEC3", "componentType": 5126}},
  {{"bufferView": 0, "byteOffset": 36, "count": 3, "type": "VEC2", "componentType": 5126}},
  {{"bufferView": 0, "byteOffset": 60, "count": 3, "type": "SCALAR", "componentType": 5121}}],
"bufferViews": [{{"buffer": 0, "byteLength": 64}}, {{"buffer": 0, "byteOffset": 64, "byteLength": {}}}],
"buffers": [{{{uri} "byteLength": {length}}}]}}"#,
        length - 64
    )
}

fn glb(json: &str) -> Vec<u8> {
    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let chunks = [chunk(b"JSON", json.as_bytes()), chunk(b"BIN\0", &buffer())].concat();
    [b"glTF", &2_u32.to_le_bytes(), &(chunks.len() as u32 + 12).to_le_bytes(), chunks.as_slice()].concat()
}

#[test]
fn every_form_gives_the_same_mesh_turned_from_y_up_to_z_up() {
    let inline =
        json(&format!(r#""uri": "data:application/octet-stream;base64,{}","#, BASE64_STANDARD.encode(buffer())));
    let package = Package::of(&[
        ("m.glb", &glb(&json(""))),
        ("inline.gltf", inline.as_bytes()),
        ("split.gltf", json(r#""uri": "my%20data.bin","#).as_bytes()),
        ("my data.bin", &buffer()),
    ]);
    for name in ["m.glb", "inline.gltf", "split.gltf"] {
        let robot = package.read_mesh("visual", name).unwrap();
        assert_eq!(corners(&robot.part(0)), [[[0.0, -5.0, 0.0], [2.0, -5.0, 0.0], [0.0, -5.0, 2.0]]]);
        assert_eq!((robot.part(0).uvs[0], robot.colors()), ([0.5, 0.25], vec![Some([255, 188, 0, 255])]));
        let texture = robot.asset(&robot.body("a").visuals[0].texture);
        assert_eq!(texture, &asset::Kind::Image(image(image::ImageFormat::Png)));
    }
}

#[test]
fn a_broken_gltf_is_refused() {
    let edited = |from, to| glb(&json("").replacen(from, to, 1));
    let whole = glb(&json(""));
    for (bytes, expected) in [
        (whole[..whole.len() - 1].to_vec(), "m.glb: it is truncated"),
        (edited(r#""count": 3"#, r#""count": 4000000"#), "accessor 0 does not fit"),
        (edited(r#""count": 3"#, r#""count": 0"#), "names a position that the mesh does not have"),
        (edited(r#""POSITION": 0"#, r#""POSITION": 9"#), "accessor 9"),
        (edited(r#""children": [1]"#, r#""children": [0]"#), "its nodes form a cycle"),
        (edited("{", r#"{"extensionsRequired": ["KHR_draco_mesh_compression"],"#), "export it without compression"),
    ] {
        assert_refused(Package::of(&[("m.glb", &bytes)]).read_mesh("collision", "m.glb"), expected);
    }
}

#[test]
fn no_flipped_byte_or_cut_panics() {
    let whole = glb(&json(""));
    for index in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[index] ^= 1;
        if let Ok(robot) = Package::of(&[("m.glb", &flipped)]).read_mesh("visual", "m.glb") {
            robot.body("a").visuals.iter().for_each(|visual| assert_eq!(robot.mesh(&visual.shape).check(), Ok(())));
        }
        assert_refused(Package::of(&[("m.glb", &whole[..index])]).read_mesh("visual", "m.glb"), "m.glb: ");
    }
}

#[test]
fn meshes_that_fit_their_colliders_only_with_z_up_are_read_so() {
    let package = Package::of(&[("m.glb", &glb(&json("")))]);
    for (center, size, turn, warnings) in
        [("1 -5 1", "2 0.1 2", 0.0, &[][..]), ("1 1 5", "2 2 0.1", -FRAC_1_SQRT_2, &["only with Z up"])]
    {
        let solid =
            format!(r#"<collision><origin xyz="{center}"/><geometry><box size="{size}"/></geometry></collision>"#);
        let robot = package.read(&link("a", &(solid + &mesh("visual", "m.glb")))).unwrap();
        assert!((robot.body("a").visuals[0].rotation.unwrap().x - turn).abs() < 1e-9);
        robot.assert_warns(warnings);
    }
}
