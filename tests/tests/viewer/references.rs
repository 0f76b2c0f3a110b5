//! Whole pictures, held against those in `references/`. `UPDATE_REFERENCES=1` writes those anew: look at them then.

use std::path::Path;

use image::{RgbImage, Rgba, RgbaImage};
use tickd_client::v1::{Color, Marker, MarkerKind};
use tickd_tests::robots::pyramid_stl;
use tickd_tests::{Folder, Server};

use crate::scenes::serve_paused;
use crate::screenshot::screenshot_with;

/// Renderers round and filter a little differently. A pixel differs when a channel is off by more than this.
const CHANNEL_TOLERANCE: u8 = 16;
/// Of 129,600. The smallest overlay changes more.
const MOST_DIFFERING_PIXELS: usize = 60;

fn picture(server: &Server, flags: &[&str]) -> RgbImage {
    screenshot_with(server, &[&["--size", "480x270"], flags].concat()).0.into_rgb8()
}

fn differing_pixels(one: &RgbImage, other: &RgbImage) -> usize {
    assert_eq!(one.dimensions(), other.dimensions());
    let pairs = one.pixels().zip(other.pixels());
    pairs.filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > CHANNEL_TOLERANCE)).count()
}

#[track_caller]
fn assert_like_reference(image: &RgbImage, name: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/viewer/references").join(name);
    if std::env::var_os("UPDATE_REFERENCES").is_some() {
        image.save(&file).unwrap();
    }
    let differing = differing_pixels(image, &image::open(&file).unwrap().into_rgb8());
    if differing > MOST_DIFFERING_PIXELS {
        let drawn = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        image.save(&drawn).unwrap();
        panic!("{differing} pixels of {} differ from {}", drawn.display(), file.display());
    }
}

#[test]
fn the_demo() {
    assert_like_reference(&picture(&Server::start(&["--paused"]), &[]), "demo.png");
}

#[test]
fn a_textured_planar_scene_on_a_background_image() {
    let folder = Folder::empty();
    let dusk = RgbaImage::from_fn(96, 54, |x, y| {
        let is_hill = f64::from(y) > 36.0 + 6.0 * (f64::from(x) / 9.0).sin();
        Rgba(if is_hill { [30, 60, 70, 255] } else { [40 + 4 * y as u8, 70 + 2 * y as u8, 150, 255] })
    });
    dusk.save(folder.path("dusk.png")).unwrap();
    let image =
        picture(&Server::start(&["planar", "--paused"]), &["--background", folder.path("dusk.png").to_str().unwrap()]);
    assert_like_reference(&image, "planar.png");
}

const MESH_ROBOT: &str = r#"<robot name="lamp">
  <link name="world"/>
  <link name="foot">
    <visual>
      <geometry><mesh filename="round.stl" scale="0.3 0.3 0.5"/></geometry>
      <material name="steel"><color rgba="0.85 0.87 0.9 1"/></material>
    </visual>
  </link>
  <link name="arm">
    <inertial><mass value="1"/><inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual>
      <geometry><mesh filename="square.stl" scale="0.08 0.08 0.6"/></geometry>
      <material name="paint"><color rgba="0.95 0.5 0.15 1"/></material>
    </visual>
    <visual>
      <origin xyz="0 0 0.75" rpy="3.14159 0 0"/>
      <geometry><mesh filename="round.stl" scale="0.2 0.2 0.3"/></geometry>
      <material name="glass"><color rgba="0.3 0.8 1 0.5"/></material>
    </visual>
  </link>
  <joint name="bolt" type="fixed"><parent link="world"/><child link="foot"/></joint>
  <joint name="hinge" type="continuous">
    <parent link="foot"/><child link="arm"/><origin xyz="0 0 0.45" rpy="0 1.2 0"/><axis xyz="0 1 0"/>
  </joint>
</robot>"#;

#[test]
fn a_mesh_robot_with_its_own_materials() {
    let folder = Folder::empty();
    folder.write("round.stl", pyramid_stl(20));
    folder.write("square.stl", pyramid_stl(4));
    let server = Server::start(&[folder.write("lamp.urdf", MESH_ROBOT).to_str().unwrap(), "--paused"]);
    assert_like_reference(&picture(&server, &[]), "robot.png");
}

/// At rest: a crate that sleeps, a ball that a hinge holds, and a lidar that sees both.
const WORKSHOP: &str = "
bodies:
  - {name: floor, shape: plane}
  - {name: crate, shape: {box: [0.6, 0.6, 0.6]}, position: [-0.8, 0, 0.3]}
  - {name: bob, shape: {capsule: {radius: 0.15, length: 0.4}}, position: [0.7, 0.3, 0.5]}
  - {name: post, kind: fixed, shape: {cylinder: {radius: 0.06, length: 0.3}}, position: [0.3, -0.8, 0.15]}
joints:
  - {name: hinge, kind: revolute, parent: world, child: bob, anchor: [0.7, 0.3, 1], axis: [1, 0, 0], drive: {position: 0, kp: 10}}
sensors:
  - {name: lidar, body: post, position: [0, 0, 0.2], lidar: {columns: 120, rows: 3, vertical_fov: 0.4, max_range: 3}}
";

#[tokio::test]
async fn each_overlay_shows_and_so_do_all_at_once() {
    let server = serve_paused(WORKSHOP);
    let world = server.default_world().await;
    assert!(world.step(300).await.unwrap().body("crate").unwrap().sleeping);
    let (plain, names) =
        (picture(&server, &[]), ["colliders", "contacts", "forces", "joints", "mass", "sleep", "lidar"]);
    for name in names {
        let changed = differing_pixels(&plain, &picture(&server, &["--overlay", name]));
        assert!(changed > MOST_DIFFERING_PIXELS, "{name} changes only {changed} pixels");
    }

    let marker = |name: &str, kind: MarkerKind, points: &[[f64; 3]]| Marker {
        name: name.into(),
        kind: kind.into(),
        points: points.iter().map(|&point| point.into()).collect(),
        ..Default::default()
    };
    let white = Some(Color { red: 255, green: 255, blue: 255, alpha: None });
    let markers = vec![
        marker("goal", MarkerKind::Points, &[[1.5, 0.0, 0.0], [1.5, 0.3, 0.0]]),
        // It runs out behind the camera.
        marker("route", MarkerKind::Path, &[[0.0, 1.0, 0.0], [1.5, 0.0, 0.0], [5.0, -40.0, 0.0]]),
        marker("push", MarkerKind::Arrows, &[[-1.8, 0.0, 0.3], [-1.1, 0.0, 0.3]]),
        Marker {
            text: "crate".into(),
            body: "crate".into(),
            color: white,
            ..marker("name", MarkerKind::Text, &[[0.0, 0.0, 0.55]])
        },
    ];
    world.set_markers(markers).await.unwrap();
    assert_like_reference(&picture(&server, &["--overlay", &names.join(","), "--select", "bob"]), "overlays.png");
}
