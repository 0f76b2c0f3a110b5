use tickd_proto::v1::{MeshCollision, Round, asset, shape::Kind};

use crate::meshes::{TETRAHEDRON, binary_stl};
use crate::package::{BALL, Package, assert_at, assert_refused, image, joint, link, mesh, read};

fn visual(shape: &str, material: &str) -> String {
    format!("<visual><geometry>{shape}</geometry>{material}</visual>")
}

#[test]
fn primitives_keep_their_sizes_and_placeholders_are_left_out() {
    let shapes = [
        r#"<box size="1 2 3"/>"#,
        r#"<cylinder radius="1" length="2"/>"#,
        r#"<capsule radius="1" length="0"/>"#,
        r#"<box size="1 2 0"/>"#,
        r#"<box size="0 0 0"/>"#,
        r#"<sphere radius="0"/>"#,
        "<heightmap/>",
    ];
    let colliders =
        shapes.map(|it| format!(r#"<collision><origin xyz="0 0 1"/><geometry>{it}</geometry></collision>"#));
    let robot = read(&link("a", &colliders.concat()));
    let kinds: Vec<_> = robot.body("a").colliders.iter().map(|it| it.shape.clone().unwrap().kind.unwrap()).collect();
    let round = |length| Round { radius: 1.0, length };
    let cuboid = |height| Kind::Box([1.0, 2.0, height].into());
    assert_eq!(kinds, [cuboid(3.0), Kind::Cylinder(round(2.0)), Kind::Capsule(round(0.0)), cuboid(1e-5)]);
    assert_at(robot.body("a").colliders[0].position, [0.0, 0.0, 1.0]);
    robot.assert_warns(&["no thickness", "has no size", "<heightmap>"]);
}

#[test]
fn a_material_may_be_defined_at_the_top_or_in_another_visual() {
    let materials = [
        r#"<material name="red"/>"#,
        r#"<material name="glass"/>"#,
        r#"<material name="glass"><color rgba="0 0 1 0.5"/></material>"#,
        r#"<material name="bytes"><color rgba="255 128 0 1"/></material>"#,
        r#"<material name="gone"/>"#,
    ];
    let visuals = materials.map(|material| visual(r#"<sphere radius="1"/>"#, material)).concat();
    let robot = read(&(link("a", &visuals) + r#"<material name="red"><color rgba="1 0 0 1"/></material>"#));
    let glass = Some([0, 0, 255, 128]);
    assert_eq!(robot.colors(), [Some([255, 0, 0, 255]), glass, glass, Some([255, 128, 0, 255]), None]);
    robot.assert_warns(&["out of 255", "\"gone\" is not defined"]);
}

#[test]
fn a_texture_becomes_a_png_and_a_broken_one_is_a_warning() {
    let png = image(image::ImageFormat::Png);
    let (bmp, tga) = (image(image::ImageFormat::Bmp), image(image::ImageFormat::Tga));
    let package = Package::of(&[("t.bmp", &bmp), ("t.tga", &tga), ("cut.png", &png[..png.len() - 12])]);
    let textured =
        |name| visual(r#"<box size="1 1 1"/>"#, &format!(r#"<material><texture filename="{name}"/></material>"#));
    let robot = package.read(&link("a", &["t.bmp", "t.tga", "cut.png"].map(textured).concat())).unwrap();
    for visual in &robot.body("a").visuals[..2] {
        assert_eq!(robot.asset(&visual.texture), &asset::Kind::Image(png.clone()));
    }
    robot.assert_warns(&["a texture is left out: cut.png: the image is truncated"]);
}

#[test]
fn a_mesh_that_many_links_use_is_one_asset_with_a_scale_for_each() {
    let scaled =
        |scale| mesh("collision", "m.stl").replace("/>", &format!(" scale=\"{scale}\"/>")) + &mesh("visual", "m.stl");
    let links = link("a", &scaled("0.001")) + &link("b", &scaled("1 -1 1")) + &joint("j", "fixed", ["a", "b"], "");
    let robot = Package::of(&[("m.stl", &binary_stl("", &TETRAHEDRON))]).read(&links).unwrap();
    assert_eq!(robot.0.scene.assets.len(), 1);
    for (name, scale) in [("a", [0.001; 3]), ("b", [1.0, -1.0, 1.0])] {
        let Some(Kind::Mesh(mesh)) = robot.body(name).colliders[0].shape.clone().unwrap().kind else {
            panic!("no mesh")
        };
        assert_at(mesh.scale, scale);
    }
}

#[test]
fn a_missing_visual_is_a_warning_and_the_collider_is_drawn() {
    let links = link("a", &(mesh("visual", "v.dae") + BALL)) + &joint("j", "fixed", ["a", "b"], "");
    let robot = read(&(links + &link("b", &(visual(r#"<sphere radius="1"/>"#, "") + &mesh("visual", "w.dae")))));
    assert!(!robot.body("a").invisible);
    robot.assert_warns(&["\"v.dae\" was not found (tried /here/v.dae, /v.dae); so are those of \"b\""]);
}

#[test]
fn a_missing_collider_is_an_error_after_every_file_is_asked_for_unless_it_is_allowed() {
    let elements =
        link("a", &[mesh("collision", "1.stl"), mesh("collision", "2.stl"), mesh("visual", "3.stl")].concat());
    let mut package = Package::default();
    assert_refused(
        package.read(&elements),
        "link \"a\": the collision mesh is missing: \"1.stl\" was not found (tried /here/1.stl, /1.stl)",
    );
    assert_eq!(package.requests.take(), ["r.urdf > 1.stl", "r.urdf > 2.stl", "r.urdf > 3.stl"]);
    package.options.allow_missing_meshes = true;
    package.read(&elements).unwrap().assert_warns(&["the collision mesh is missing", "the visual mesh is missing"]);
}

#[test]
fn concave_and_plane_hold_only_on_a_link_that_cannot_move() {
    let concave = mesh("collision", "m.stl").replace("<collision>", r#"<collision concave="yes">"#);
    let shapes = concave + r#"<collision><geometry><plane normal="0 0 1"/></geometry></collision>"#;
    let package = Package::of(&[("m.stl", &binary_stl("", &TETRAHEDRON))]);
    for (mass, count, collision) in [(0, 2, MeshCollision::Triangles), (1, 1, MeshCollision::Unspecified)] {
        let text = format!(r#"<link name="a"><inertial><mass value="{mass}"/></inertial>{shapes}</link>"#);
        let colliders = package.read(&text).unwrap().body("a").colliders.clone();
        let Some(Kind::Mesh(mesh)) = colliders[0].shape.clone().unwrap().kind else { panic!("no mesh") };
        assert_eq!((colliders.len(), mesh.collision()), (count, collision));
    }
}

#[test]
fn a_malformed_shape_is_a_warning_in_a_visual_and_an_error_in_a_collision() {
    let flawed = visual(r#"<box size="1 1"/>"#, "");
    read(&link("a", &flawed)).assert_warns(&["box.size = \"1 1\": must be 3 numbers; the visual is left out"]);
    assert_refused(Package::default().read(&link("a", &flawed.replace("visual", "collision"))), "must be 3 numbers");
}
