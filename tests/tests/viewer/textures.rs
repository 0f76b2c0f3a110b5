//! Images on shapes and behind them.

use image::{Rgba, RgbaImage};
use tickd_client::v1::{self, shape::Kind};
use tickd_tests::{Folder, Server};

use crate::scenes::{BLUE, GREEN, MAGENTA, Patch, RED, YELLOW, has_hue};
use crate::screenshot::{screenshot, screenshot_with};

/// Red and green above, blue and yellow below.
fn quarters() -> RgbaImage {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 0, 255]];
    RgbaImage::from_fn(128, 128, |x, y| Rgba(colors[(x / 64 + 2 * (y / 64)) as usize]))
}

fn picture_of(scene: &str, texture: &RgbaImage) -> image::RgbImage {
    let folder = Folder::empty();
    texture.save(folder.path("image.png")).unwrap();
    screenshot(&Server::start(&[folder.write("scene.yaml", scene).to_str().unwrap(), "--paused"])).0
}

#[track_caller]
fn assert_upright(image: &image::RgbImage, what: &str) -> [Patch; 4] {
    let all @ [red, green, blue, yellow] = [RED, GREEN, BLUE, YELLOW].map(|hue| Patch::find(image, hue).expect(what));
    let (across, down) = (|it: Patch| it.left + it.right, |it: Patch| it.top + it.bottom);
    assert!(across(red) < across(green) && across(blue) < across(yellow), "{what} is mirrored: {all:?}");
    assert!(down(red) < down(blue) && down(green) < down(yellow), "{what} is upside down: {all:?}");
    all
}

#[test]
fn a_texture_is_upright_and_reads_from_the_front() {
    for (planar, shape) in [
        (true, "{cylinder: {radius: 1, length: 0.2}}, rotation: {rpy_deg: [90, 0, 0]}"),
        (false, "{box: [2, 0.001, 1]}"),
        (false, "{sphere: 1}"),
        (false, "{heightfield: {size: [2, 2], heights: [[0, 0], [1, 1]]}}"),
    ] {
        let scene = format!("{{planar: {planar}, bodies: [{{name: a, texture: image.png, shape: {shape}}}]}}");
        assert_upright(&picture_of(&scene, &quarters()), shape);
    }
}

#[test]
fn a_plane_repeats_its_texture() {
    let image = picture_of("bodies: [{name: floor, shape: plane, texture: image.png}]", &quarters());
    let row: Vec<_> = (0..image.width()).map(|x| has_hue(image.get_pixel(x, image.height() - 50).0, RED)).collect();
    assert!(row.windows(2).filter(|pair| pair == &[false, true]).count() >= 2);
}

#[test]
fn a_clear_part_of_a_texture_is_a_hole() {
    let mut texture = quarters();
    texture
        .enumerate_pixels_mut()
        .filter(|(x, y, _)| x.abs_diff(64) + y.abs_diff(64) < 32)
        .for_each(|(.., it)| it[3] = 0);
    let scene =
        "{planar: true, background: '#ff00ff', bodies: [{name: a, shape: {box: [2, 0.1, 2]}, texture: image.png}]}";
    let image = picture_of(scene, &texture);
    assert_upright(&image, "the box");
    assert!(has_hue(image.get_pixel(image.width() / 2, image.height() / 2).0, MAGENTA));
}

#[test]
fn a_background_image_fills_the_picture() {
    let image = picture_of("{planar: true, background: image.png}", &quarters());
    let [red, .., yellow] = assert_upright(&image, "the background");
    assert_eq!([red.left, red.top, yellow.right + 1, yellow.bottom + 1], [0, 0, image.width(), image.height()]);
}

#[test]
fn five_hundred_bodies_with_one_texture_take_one_decode_one_upload_and_the_draw_calls_of_one() {
    let folder = Folder::empty();
    quarters().save(folder.path("image.png")).unwrap();
    let [one, many, mixed] = [("1, 1, 1", "box: [1, 1, 1]"), ("10, 10, 5", "box: [1, 2, 1]"), ("1, 1, 1", "sphere: 1")]
        .map(|(count, last)| {
            let scene = format!(
                "bodies:
  - {{name: crate, shape: {{box: [1, 1, 1]}}, texture: image.png, repeat: {{count: [{count}], spacing: [2, 2, 2]}}}}
  - {{name: last, shape: {{{last}}}, texture: image.png, position: [-5, 0, 0]}}"
            );
            let server = Server::start(&[folder.write("scene.yaml", scene).to_str().unwrap(), "--paused"]);
            let log = screenshot_with(&server, &["--size", "64x36"]).1;
            for event in ["fetched an asset", "decoding an image", "uploading an image"] {
                assert_eq!(log.matches(event).count(), 1, "{log}");
            }
            log.split_once("calls=").and_then(|(_, rest)| rest.lines().next()?.parse::<u32>().ok()).expect(&log)
        });
    // The sky, the grid, and each batch's shadow and colour.
    assert_eq!([one, many, mixed], [4, 4, 6]);
}

#[tokio::test]
async fn a_broken_texture_shows_the_bodys_colour_and_warns_once() {
    let mut png = std::io::Cursor::new(Vec::new());
    quarters().write_to(&mut png, image::ImageFormat::Png).unwrap();
    let truncated = v1::Asset::from_image(png.get_ref()[..png.get_ref().len() / 2].to_vec());
    let crates = v1::Body {
        name: "crate".into(),
        shape: Some(Kind::Box([1.0; 3].into()).into()),
        color: Some(v1::Color { red: 255, blue: 255, ..Default::default() }),
        texture: truncated.id.clone(),
        repeat: Some(v1::Repeat { count: vec![3, 1, 1], spacing: Some([2.0; 3].into()) }),
        ..Default::default()
    };
    let scene = v1::Scene { bodies: vec![crates], assets: vec![truncated], ..Default::default() };
    let server = Server::start(&["--paused"]);
    server.client().await.load_keeping_policy("default", scene.into(), Default::default()).await.unwrap();
    let (image, log) = screenshot(&server);
    assert!(Patch::find(&image, MAGENTA).is_some());
    assert_eq!(log.matches("cannot show the texture of \"crate.0\"").count(), 1, "{log}");
}
