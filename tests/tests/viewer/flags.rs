//! The flags that say how a picture looks.

use crate::scenes::{GREEN, Patch, RED, serve_paused};
use crate::screenshot::screenshot_with;

const TILES: &str = "
planar: true
gravity: [0, 0, 0]
background: '#102030'
bodies:
  - {name: red, shape: {box: [2, 0.1, 1]}, color: '#ff0000'}
  - {name: green, shape: {box: [1, 0.1, 1]}, position: [3, -2, 0], velocity: [6, 0, 0], color: '#00ff00'}
  - {name: grey, shape: {box: [1, 0.1, 1]}, position: [0, 0, 1], color: '#8040c0'}
  - {name: glass, shape: {box: [1, 0.1, 1]}, position: [0, 0, -1], color: '#ffffff80'}
";

#[test]
fn a_scale_is_pixels_to_the_metre_at_any_depth_and_colours_are_exact_and_blend_as_light() {
    let server = serve_paused(TILES);
    let flags = ["--size", "400x200", "--scale", "50", "--follow", "red", "--background"];
    let image = screenshot_with(&server, &[&flags[..], &["#000000"]].concat()).0.into_rgb8();
    let [red, green] = [RED, GREEN].map(|hue| Patch::find(&image, hue).unwrap());
    assert_eq!([red.left, red.right, green.left, green.right, green.top, green.bottom], [150, 249, 325, 374, 75, 124]);
    assert_eq!([image.get_pixel(5, 5).0, image.get_pixel(200, 50).0], [[0; 3], [0x80, 0x40, 0xc0]]);
    // Half of white's light is 188 in sRGB, not 128.
    assert!(image.get_pixel(200, 150).0.iter().all(|channel| channel.abs_diff(188) <= 1));

    let clear = screenshot_with(&server, &[&flags[..], &["0,0,0,0"]].concat()).0.into_rgba8();
    assert_eq!([clear.get_pixel(5, 5)[3], clear.get_pixel(200, 50)[3], clear.get_pixel(200, 150)[3]], [0, 255, 128]);
    assert!(clear.get_pixel(200, 150)[0] > 252, "its alpha is not straight");
}

#[tokio::test]
async fn a_tick_of_the_history_is_drawn_as_it_was_and_from_the_side_asked_for() {
    let server = serve_paused(TILES);
    let world = server.default_world().await;
    world.step(20).await.unwrap();
    world.remove("green").await.unwrap();
    let flags = ["--size", "600x200", "--scale", "50", "--follow", "red", "--tick", "10", "--from", "back"];
    let green = Patch::find(&screenshot_with(&server, &flags).0.into_rgb8(), GREEN).unwrap();
    assert_eq!([green.left, green.right], [75, 124]);
}

#[test]
fn a_flag_that_would_do_nothing_is_refused() {
    for (flags, named) in [
        ("--screenshot unused.png --fps 10", "--fps"),
        ("--frames --fps 10", "--fps"),
        ("--frames --read-only", "--read-only"),
        ("--frames --no-hotkeys", "--no-hotkeys"),
        ("--benchmark --size 10x10", "--size"),
        ("--benchmark --seconds 1", "--seconds"),
        ("--benchmark --world other", "--world"),
    ] {
        let output = tickd_tests::binary("tickd-viewer").args(flags.split(' ')).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(named), "{flags}: {message}");
    }
}
