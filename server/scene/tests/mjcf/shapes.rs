//! Geoms as colliders and visuals.

use tickd_proto::MeshData;
use tickd_proto::v1::{Round, Scene, asset, shape::Kind};

use crate::model::{Disk, TETRAHEDRON, body, close, read, turned, xyz};

fn collider(scene: &Scene, index: usize) -> Kind {
    scene.bodies[0].colliders[index].shape.clone().unwrap().kind.unwrap()
}

fn only_mesh(scene: &Scene) -> MeshData {
    let [asset] = &scene.assets[..] else { panic!("{} assets", scene.assets.len()) };
    let Some(asset::Kind::Mesh(mesh)) = &asset.kind else { panic!("not a mesh") };
    MeshData::unpack(mesh).unwrap()
}

#[test]
fn half_sizes_and_fromto_become_full_sizes() {
    let scene = read(
        r#"<default><geom type="box" size="9 2 3"/></default><worldbody><body>
            <geom size="1"/><geom type="capsule" size="0.5" fromto="1 0 0 5 0 0"/><geom size="1" fromto="0 0 0 0 0 7"/>
            <geom type="ellipsoid"/>
        </body></worldbody>"#,
    );
    assert_eq!(collider(&scene, 0), Kind::Box([2.0, 4.0, 6.0].into()));
    assert_eq!(collider(&scene, 1), Kind::Capsule(Round { radius: 0.5, length: 4.0 }));
    assert_eq!(collider(&scene, 2), Kind::Box([2.0, 2.0, 7.0].into()));
    assert!(matches!(collider(&scene, 3), Kind::Mesh(mesh) if xyz(mesh.scale) == [9.0, 2.0, 3.0]));
    let capsule = &scene.bodies[0].colliders[1];
    close(xyz(capsule.position), [3.0, 0.0, 0.0]);
    close(turned(capsule.rotation, [0.0, 0.0, 1.0]), [-1.0, 0.0, 0.0]);
}

#[test]
fn shapes_that_a_world_would_refuse_are_enlarged_or_left_out() {
    let scene = read(r#"<worldbody><body mocap="true"><geom size="1e-9"/><geom type="plane"/></body></worldbody>"#);
    assert_eq!((scene.bodies[0].colliders.len(), collider(&scene, 0)), (1, Kind::Sphere(1e-5)));
}

#[test]
fn a_floor_is_drawn_endless_and_a_wall_at_its_size() {
    let scene = read(
        r#"<worldbody><geom type="plane" size="1 1 1"/><geom name="wall" type="plane" size="2 3 1" zaxis="1 0 0"/></worldbody>"#,
    );
    let drawn = |name| body(&scene, name).visuals[0].shape.clone().unwrap().kind.unwrap();
    assert!(matches!((drawn("floor"), drawn("wall")), (Kind::Plane(_), Kind::Mesh(_))));
    assert!(only_mesh(&scene).positions.contains(&[2.0, 3.0, 0.0]));
}

#[test]
fn a_heightfield_is_scaled_and_its_first_row_is_furthest_along_y() {
    let mut png = std::io::Cursor::new(Vec::new());
    let image = image::GrayImage::from_raw(3, 2, vec![10, 20, 30, 10, 10, 50]).unwrap();
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let disk = Disk::holding(&[("robots/hill.png", png.get_ref())]);
    for source in [r#"nrow="2" ncol="3" elevation="1 2 3 1 1 5""#, r#"file="hill.png""#] {
        let asset = format!(r#"<asset><hfield name="h" size="4 5 2 1" {source}/></asset>"#);
        let scene = disk.read(&(asset + r#"<worldbody><geom type="hfield" hfield="h"/></worldbody>"#)).unwrap().scene;
        let Kind::Heightfield(field) = collider(&scene, 0) else { panic!("not a heightfield") };
        assert_eq!((field.columns, field.rows, field.size_x, field.size_y), (3, 2, 8.0, 10.0));
        close(std::array::from_fn(|index| field.heights[index].into()), [0.0, 0.0, 2.0, 0.0, 0.5, 1.0]);
    }
}

#[test]
fn a_mesh_is_moved_turned_and_mirrored_and_stays_right_side_out() {
    let disk = Disk::holding(&[("robots/corner.obj", TETRAHEDRON)]);
    let sections = r#"<asset><mesh file="corner.obj" refpos="0 0 1" refquat="1 0 0 1" scale="2 -3 1" inertia="exact"/></asset>
        <worldbody><body><geom type="mesh" mesh="corner"/></body></worldbody>"#;
    let scene = disk.read(sections).unwrap().scene;
    close(xyz(scene.bodies[0].center_of_mass), [0.5, 0.75, -0.75]);
    let mesh = only_mesh(&scene);
    let corners = mesh.triangles.iter().map(|it| it.map(|index| glam::Vec3::from(mesh.positions[index as usize])));
    close([corners.map(|[a, b, c]| f64::from(a.dot(b.cross(c))) / 6.0).sum()], [1.0]);
}

#[test]
fn a_primitive_is_fitted_to_a_mesh() {
    let sections = r#"<asset>
        <mesh name="m" vertex="0 0 0  6 0 0  0 4 0  6 4 0  0 0 2  6 0 2  0 4 2  6 4 2"/>
    </asset><worldbody><body><geom type="cylinder" mesh="m"/></body></worldbody>"#;
    for (compiler, radius) in [("", 1.5), (r#"<compiler fitaabb="true"/>"#, 2.0)] {
        let scene = read(&format!("{compiler}{sections}"));
        let Kind::Cylinder(size) = collider(&scene, 0) else { panic!("not a cylinder") };
        let axis = turned(scene.bodies[0].colliders[0].rotation, [0.0, 0.0, 1.0]);
        close([size.radius, size.length, axis[0].abs()], [radius, 6.0, 1.0]);
    }
}

#[test]
fn an_msh_file_is_read_unless_it_is_cut_short() {
    let counts = [3_u32, 0, 0, 1].map(u32::to_le_bytes);
    let positions = [0_f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 2.0, 0.0].map(f32::to_le_bytes);
    let file = [&counts[..], &positions, &[0_u32, 1, 2].map(u32::to_le_bytes)].concat().concat();
    let sections = r#"<asset><mesh file="m.msh"/></asset><worldbody><geom type="mesh" mesh="m"/></worldbody>"#;
    let read = |bytes| Disk::holding(&[("robots/m.msh", bytes)]).read(sections);
    assert_eq!(only_mesh(&read(&file).unwrap().scene).positions[1], [2.0, 0.0, 0.0]);
    assert_eq!(read(&file[..60]).unwrap_err().problem(), "robots/m.msh is cut short, or is no MSH file");
}

#[test]
fn groups_filters_and_materials_decide_what_is_drawn_and_what_collides() {
    let scene = read(
        r#"<asset>
            <texture name="tiles" type="2d" builtin="checker" rgb1="1 0 0" rgb2="0 0 1" width="8" height="8"/>
            <material name="tiled" texture="tiles" rgba="0 1 0 1"/>
        </asset><worldbody>
            <body name="shown">
                <geom size="1" contype="0" conaffinity="0" material="tiled"/>
                <geom size="2" contype="0" conaffinity="0" material="tiled" rgba="1 1 0 0.2"/>
                <geom size="3" group="3"/>
            </body>
            <body name="hidden"><geom size="1" rgba="1 1 1 0"/></body>
        </worldbody>"#,
    );
    let shown = body(&scene, "shown");
    assert_eq!((shown.colliders.len(), collider(&scene, 0)), (1, Kind::Sphere(3.0)));
    assert_eq!(
        Vec::from_iter(shown.visuals.iter().map(|it| it.color.unwrap().to_rgba())),
        [[0, 255, 0, 255], [255, 255, 0, 51]]
    );
    assert!(body(&scene, "hidden").invisible && shown.visuals[0].texture == scene.assets[0].id);
    let Some(asset::Kind::Image(png)) = &scene.assets[0].kind else { panic!("not an image") };
    let image = image::load_from_memory(png).unwrap().into_rgb8();
    assert_eq!([image[(0, 0)].0, image[(image.width() - 1, 0)].0], [[255, 0, 0], [0, 0, 255]]);
}
