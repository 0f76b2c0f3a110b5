//! Each kind of shape, seen from the front of a planar scene, where its outline is known.

use image::RgbImage;
use tickd_client::v1::SceneSource;
use tickd_tests::robots::pyramid_stl;
use tickd_tests::{Folder, Server, eventually};

use crate::desktop::Desktop;
use crate::scenes::{BLUE, FAR_MARBLE, GREEN, MAGENTA, Patch, RED, YELLOW, has_hue, serve_paused};
use crate::screenshot::screenshot;

const FRONT: &str = "planar: true\ngravity: [0, 0, 0]\nbackground: '#000000'\n";

fn front_view(bodies: &str) -> RgbImage {
    screenshot(&serve_paused(&format!("{FRONT}{bodies}"))).0
}

#[track_caller]
fn assert_outline(patch: Patch, aspect: f64, fill: f64) {
    assert!(
        (patch.width() / patch.height() / aspect - 1.0).abs() < 0.08,
        "{patch:?} is not {aspect} times as wide as high"
    );
    assert!((patch.fill() - fill).abs() < 0.05, "{patch:?} fills {}", patch.fill());
}

#[test]
fn cones_hulls_and_offset_visuals_have_their_outlines_and_colliders_are_hidden() {
    let image = front_view(
        "bodies:
  - {name: cone, shape: {cone: {radius: 0.5, length: 2}}, position: [-2, 0, 0], color: '#ff0000'}
  - {name: wedge, shape: {hull: [[0, 0, 0], [2, 0, 0], [0, 0, 1], [0, 0.1, 0]]}, position: [-1, 0, 0], color: '#00ff00'}
  - name: flag
    shape: {sphere: 1}
    position: [3, 0, 0]
    rotation: {rpy_deg: [0, 90, 0]}
    color: '#0000ff'
    visuals:
      - {shape: {box: [2, 0.1, 0.5]}}
      - {shape: {box: [0.5, 0.1, 0.5]}, position: [-1.5, 0, 0], color: '#ffff00'}
  - {name: ghost, shape: {sphere: 0.5}, invisible: true, color: '#ff00ff'}",
    );
    let [cone, wedge, pole, top] = [RED, GREEN, BLUE, YELLOW].map(|hue| Patch::find(&image, hue).unwrap());
    // Its highlight is not red, so this counts what is drawn.
    let drawn_across = |y| (cone.left..=cone.right).filter(|&x| image.get_pixel(x, y).0 != [0; 3]).count() as f64;
    for down in [0.25, 0.5, 0.9] {
        let width = drawn_across(cone.top + (down * cone.height()) as u32);
        assert!((width / cone.height() - 0.5 * down).abs() < 0.02, "{cone:?} is {width} wide {down} of the way down");
    }
    assert_outline(wedge, 2.0, 0.5);
    assert!(has_hue(wedge.at(&image, 0.1, 0.2), GREEN), "the right angle is on the left");
    assert_outline(pole, 0.25, 1.0);
    assert!(top.bottom < pole.top && top.left.abs_diff(pole.left) < 4, "{top:?} is not above {pole:?}");
    assert_eq!(Patch::find(&image, MAGENTA), None);
}

/// Two pyramids of one mesh: a tall red one, and a green one that is mirrored to hang point down.
fn pyramids(folder: &Folder) -> SceneSource {
    folder.write("pyramid.stl", pyramid_stl(4));
    let bodies = "bodies:
  - {name: tall, shape: {mesh: {file: pyramid.stl, scale: [0.01, 0.01, 0.04]}}, color: '#ff0000'}
  - {name: hung, shape: {mesh: {file: pyramid.stl, scale: [0.02, 0.01, -0.02]}}, position: [0.04, 0, 0], color: '#00ff00'}";
    tickd_client::scene_source(folder.write("scene.yaml", format!("{FRONT}{bodies}"))).unwrap()
}

#[tokio::test]
async fn a_small_mesh_is_fetched_once_scaled_mirrored_and_framed() {
    let server = Server::start(&["--paused"]);
    server.client().await.load_keeping_policy("default", pyramids(&Folder::empty()), Default::default()).await.unwrap();
    let (image, log) = screenshot(&server);
    let [tall, hung] = [RED, GREEN].map(|hue| Patch::find(&image, hue).unwrap());
    assert_outline(tall, 0.5, 0.5);
    assert_outline(hung, 2.0, 0.5);
    assert!(has_hue(hung.at(&image, 0.15, 0.05), GREEN) && hung.top + 4 > tall.bottom, "{hung:?} does not hang");
    assert!(f64::from(hung.bottom - tall.top) > 0.7 * f64::from(image.height()), "the scene is too small");
    assert_eq!(log.matches("fetched an asset").count(), 1, "{log}");
}

#[tokio::test]
async fn the_window_fetches_the_meshes_of_a_loaded_scene_and_frames_them() {
    let server = serve_paused(FAR_MARBLE);
    let desktop = Desktop::connected(&server.address, &[]).await;
    let centred = |patch: &Patch| (patch.left + patch.right).abs_diff(2 * 222) < 20;
    eventually("the first scene shows", async || Patch::find(&desktop.scene_pixels(), MAGENTA).filter(centred)).await;
    server.client().await.load_keeping_policy("default", pyramids(&Folder::empty()), Default::default()).await.unwrap();
    let is_framed = |tall: &Patch| tall.top > 0 && tall.height() > 150.0 && (tall.fill() - 0.5).abs() < 0.05;
    eventually("the mesh is framed", async || Patch::find(&desktop.scene_pixels(), RED).filter(is_framed)).await;
}

#[test]
fn a_heightfield_rises_where_its_heights_do_even_edge_on() {
    for heights in ["[[0, 0, 0], [0, 0, 1]]", "[[0, 0, 1], [0, 0, 1]]"] {
        let shape = format!("{{heightfield: {{size: [4, 1], heights: {heights}}}}}");
        let image = front_view(&format!("bodies: [{{name: hill, shape: {shape}, color: '#00ff00'}}]"));
        let slope = Patch::find(&image, GREEN).unwrap();
        assert!((slope.width() / slope.height() - 4.0).abs() < 0.2, "{slope:?}");
        let is_drawn = |(across, down)| has_hue(slope.at(&image, across, down), GREEN);
        assert_eq!([(0.25, 0.8), (0.7, 0.4), (0.8, 0.6), (0.95, 0.2)].map(is_drawn), [false, false, true, true]);
    }
}

#[test]
fn what_is_clear_shows_what_is_behind_it_and_later_bodies_cover_earlier_ones() {
    let image = front_view(
        "bodies:
  - {name: near, kind: fixed, shape: {box: [2, 0.1, 2]}, position: [0, -1, 0], color: [255, 0, 0, 128]}
  - {name: far, kind: fixed, shape: {sphere: 0.5}, color: [0, 0, 255, 254]}
  - {name: wall, kind: fixed, shape: {box: [2, 0.1, 2]}, position: [3, 0, 0], color: '#00ff00'}
  - {name: sign, kind: fixed, shape: {hull: [[0, -0.05, 0], [1, -0.05, 0], [0, -0.05, 1], [0, 0.05, 0]]}, position: [2.5, 0, -0.5], color: '#ffff00'}",
    );
    let [pane, both, sign] = [RED, MAGENTA, YELLOW].map(|hue| Patch::find(&image, hue).unwrap());
    assert!(pane.left < both.left && both.right < pane.right, "{both:?} is not behind {pane:?}");
    assert_outline(sign, 1.0, 0.5);
}

#[test]
fn a_spring_is_a_coil_between_its_anchors() {
    let image = front_view(
        "bodies:
  - {name: left, shape: {box: [1, 0.1, 1]}, position: [-2, 0, 0], color: '#ff0000'}
  - {name: right, shape: {box: [1, 0.1, 1]}, position: [2, 0, 0], color: '#00ff00'}
joints: [{name: tie, kind: spring, parent: left, child: right, anchor: [-2, 0, 0], stiffness: 10}]",
    );
    let [left, right] = [RED, GREEN].map(|hue| Patch::find(&image, hue).unwrap());
    let is_drawn = |x, mut rows: std::ops::Range<u32>| rows.any(|y| image.get_pixel(x, y).0 != [0; 3]);
    assert!((left.right..right.left).all(|x| is_drawn(x, left.top..left.bottom)));
    assert!(!(0..left.left - 3).any(|x| is_drawn(x, 0..image.height())));
}

#[test]
fn a_border_is_as_many_pixels_wide_as_it_asks() {
    let image = front_view(
        "bodies:
  - name: framed
    shape: {box: [2, 0.1, 1]}
    visuals: [{shape: {box: [2, 0.1, 1]}, color: '#00ff00', outline: {color: '#ff0000', width: 10}}]",
    );
    let [border, face] = [RED, GREEN].map(|hue| Patch::find(&image, hue).unwrap());
    let widths =
        [face.left - border.left, border.right - face.right, face.top - border.top, border.bottom - face.bottom];
    assert!(widths.iter().all(|width| width.abs_diff(10) <= 1), "{widths:?}");
}
