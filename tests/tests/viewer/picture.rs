use tickd_client::v1::{SceneSource, SetBody};
use tickd_tests::eventually;

use crate::desktop::Desktop;
use crate::scenes::{BLUE, FAR_MARBLE, GREEN, MAGENTA, Patch, RED, SHAPES, check_shapes, serve_paused};

pub async fn patch_when(desktop: &Desktop, hue: [bool; 3], what: &str, holds: impl Fn(&Patch) -> bool) -> Patch {
    eventually(what, async || Patch::find(&desktop.scene_pixels(), hue).filter(&holds)).await
}

/// The window opens large and is then made small. `SHAPES` is loaded after that, to be framed for the small one.
pub async fn showing_shapes(arguments: &[&str]) -> (tickd_tests::Server, Desktop) {
    let server = serve_paused(FAR_MARBLE);
    let desktop = Desktop::connected(&server.address, arguments).await;
    let centred = |patch: &Patch| patch.bottom < 390 && (patch.left + patch.right).abs_diff(2 * 222) < 20;
    patch_when(&desktop, MAGENTA, "the first scene is framed", centred).await;
    server
        .client()
        .await
        .load_keeping_policy("default", SceneSource::text(SHAPES), Default::default())
        .await
        .expect("it loads");
    eventually("the loaded scene is framed", async || check_shapes(&desktop.scene_pixels()).ok()).await;
    (server, desktop)
}

#[tokio::test]
async fn the_window_holds_the_scene_and_follows_its_bodies() {
    let (server, desktop) = showing_shapes(&[]).await;
    assert!(desktop.log().contains("graphics adapter: "), "{}", desktop.log());
    let world = server.default_world().await;
    let start = patch_when(&desktop, RED, "the box shows", |_| true).await;

    let velocity = Some([0.0, 0.0, 2.0].into());
    world.apply(vec![SetBody { body: Some("box".into()), velocity, ..Default::default() }.into()]).await.unwrap();
    world.play_until(60).await.unwrap();
    patch_when(&desktop, RED, "the box has risen by more than its height", |cube| cube.bottom < start.top).await;
}

#[tokio::test]
async fn the_mouse_moves_the_camera_and_a_reset_leaves_it_alone() {
    let (server, desktop) = showing_shapes(&[]).await;
    let world = server.default_world().await;
    let drag = |button, x| desktop.input(&["mousemove", "30", "60", "mousedown", button, "mousemove", x, "60"]);

    // Half a turn, which puts the capsule on the left.
    drag("1", "344");
    patch_when(&desktop, BLUE, "the camera has gone round", |capsule| capsule.right < 170).await;
    desktop.input(&["mouseup", "1"]);

    let sphere = patch_when(&desktop, GREEN, "the sphere shows", |_| true).await;
    drag("3", "130");
    patch_when(&desktop, GREEN, "the scene has slid right", |slid| slid.left > sphere.left + 80).await;
    desktop.input(&["mouseup", "3", "click", "--repeat", "3", "--delay", "1", "5"]);
    let is_zoomed_out = |small: &Patch| small.width() < 0.8 * sphere.width();
    patch_when(&desktop, GREEN, "the scene has shrunk", is_zoomed_out).await;

    // The box goes away and the reset brings it back, which shows when the reset has been drawn.
    let position = Some([0.0, 0.0, 500.0].into());
    world.apply(vec![SetBody { body: Some("box".into()), position, ..Default::default() }.into()]).await.unwrap();
    eventually("the box has gone", async || Patch::find(&desktop.scene_pixels(), RED).is_none().then_some(())).await;
    world.reset().await.unwrap();
    let cube = patch_when(&desktop, RED, "the box is back", |_| true).await;
    let sphere = patch_when(&desktop, GREEN, "the sphere shows", |_| true).await;
    assert!(is_zoomed_out(&sphere) && cube.left > sphere.left, "the camera moved: {cube:?}, {sphere:?}");
}
