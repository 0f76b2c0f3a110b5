//! The meshes and images that a scene names.

use tickd_proto::v1::{Heightfield, MeshCollision, background, shape::Kind};

use crate::folder::{Folder, png, read, warnings};

const OBJ: &str =
    "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nusemtl red\nf 1 3 2\nf 1 2 4\nusemtl blue\nf 1 4 3\nf 2 3 4";
const MTL: &str = "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1";

#[test]
fn a_mesh_collides_whole_and_is_drawn_in_its_own_materials_unless_painted() {
    let text = "
bodies:
  - {name: a, shape: {mesh: {file: m.obj, scale: 2, collision: decomposition}}}
  - {name: b, shape: {mesh: m.obj}, color: [0, 255, 0]}";
    let scene = Folder::default().with("m.obj", OBJ).with("m.mtl", MTL).read(text).unwrap().scene;
    let Some(Kind::Mesh(mesh)) = scene.bodies[0].shape.clone().unwrap().kind else { panic!("not a mesh") };
    assert_eq!((mesh.scale, mesh.collision()), (Some([2.0; 3].into()), MeshCollision::Decomposition));
    let colors =
        |body: usize| scene.bodies[body].visuals.iter().map(|it| Some(it.color?.to_rgba())).collect::<Vec<_>>();
    assert_eq!(colors(0), [Some([255, 0, 0, 255]), Some([0, 0, 255, 255])]);
    assert_eq!(colors(1), [None, None]);
    assert_eq!(scene.assets.len(), 3);
}

#[test]
fn an_image_that_is_used_three_times_is_kept_once() {
    let folder = Folder::default().with("i.png", png(1, &[0])).with("b.yaml", "bodies: [{name: b, texture: i.png}]");
    let text = "{background: i.png, bodies: [{name: a, texture: i.png}], models: [{name: m, file: b.yaml}]}";
    let scene = folder.read(text).unwrap().scene;
    let [image] = &scene.assets[..] else { panic!("{} assets", scene.assets.len()) };
    assert_eq!([&scene.bodies[0].texture, &scene.bodies[1].texture], [&image.id; 2]);
    assert_eq!(scene.background.unwrap().kind, Some(background::Kind::Image(image.id.clone())));
}

#[test]
fn a_heightfield_image_has_its_top_toward_plus_y() {
    let folder = Folder::default().with("h.png", png(3, &[0, 0, 65535, 13107, 0, 0]));
    let scene = |keys| format!("bodies: [{{name: a, shape: {{heightfield: {{size: [4, 2], {keys}}}}}}}]");
    let from_image = folder.read(scene("image: h.png, height: 5")).unwrap().scene;
    let heights = vec![1.0, 0.0, 0.0, 0.0, 0.0, 5.0];
    let field = Heightfield { columns: 3, rows: 2, heights, size_x: 4.0, size_y: 2.0 };
    assert_eq!(from_image.bodies[0].shape, Some(Kind::Heightfield(field).into()));
    assert_eq!(from_image, read(&scene("heights: [[1, 0, 0], [0, 0, 5]]")));

    let cut = Folder::default().with("h.png", &png(3, &[0; 6])[..40]).refusal(&scene("image: h.png, height: 5"));
    assert!(cut.contains("image = \"h.png\": cannot be read"), "{cut}");
}

#[test]
fn what_is_only_seen_may_be_missing() {
    let text = "bodies: [{name: a, texture: t.png, visuals: [{shape: {mesh: v.stl}}]}]";
    let said = warnings(&Folder::default().read(text).unwrap());
    assert_eq!(said.len(), 2);
    assert_eq!(said[0], "a.yaml:1:29: bodies[0].texture: \"t.png\" was not found (tried /scenes/t.png)");
}

#[test]
fn every_file_is_asked_for_before_the_first_missing_one_is_refused() {
    let folder = Folder::default().with("b.yaml", "bodies: [{name: b, shape: {mesh: 4.stl}, texture: 5.png}]");
    let refusal = folder.refusal(
        "
bodies:
  - {name: a, shape: {mesh: 1.stl}}
  - {name: b, shape: {heightfield: {image: 2.png, size: [1, 1], height: 1}}}
models: [{name: c, file: 3.urdf}, {name: d, file: b.yaml}, {name: e, file: 6.xml}]",
    );
    assert_eq!(refusal, "a.yaml:3:29: bodies[0].shape.mesh: \"1.stl\" was not found (tried /scenes/1.stl)");
    assert_eq!(Vec::from_iter(folder.asked.take()), ["1.stl", "2.png", "3.urdf", "4.stl", "5.png", "6.xml", "b.yaml"]);
}

#[test]
fn a_model_may_allow_its_colliders_to_be_missing() {
    let folder = Folder::default().with("b.yaml", "bodies: [{name: b, colliders: [{shape: {mesh: m.stl}}]}]");
    assert!(folder.refusal("models: [{name: m, file: b.yaml}]").starts_with("b.yaml:1:47: "));
    let reading = folder.read("models: [{name: m, file: b.yaml, allow_missing_meshes: true}]").unwrap();
    assert_eq!((reading.scene.bodies[0].colliders.len(), reading.warnings.len()), (0, 1));
}
