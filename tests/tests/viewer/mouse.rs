//! Selecting and pulling bodies with a real mouse.

use tickd_client::World;
use tickd_tests::{eventually, status_when};

use crate::desktop::{Desktop, SCENE_TOP};
use crate::picture::{patch_when, showing_shapes};
use crate::scenes::{BLUE, RED};

/// The screen's pixel in the middle of the body of this hue.
async fn middle_of(desktop: &Desktop, hue: [bool; 3]) -> [u32; 2] {
    let patch = patch_when(desktop, hue, "the body shows", |_| true).await;
    [patch.left.midpoint(patch.right), SCENE_TOP + patch.top.midpoint(patch.bottom)]
}

async fn position(world: &World, body: &str) -> [f32; 3] {
    world.state().await.expect("the server answers").body(body).expect("the body is there").position
}

#[tokio::test]
async fn a_selected_box_is_pulled_on_the_server_and_the_pull_is_in_its_history() {
    let (server, desktop) = showing_shapes(&[]).await;
    let world = server.default_world().await;
    let [x, y] = middle_of(&desktop, RED).await;
    let plain = desktop.inspector_pixels();
    desktop.mouse([x, y], "click 1");
    eventually("the inspector shows the box", async || (desktop.inspector_pixels() != plain).then_some(())).await;

    desktop.mouse([x, y], "mousedown 1");
    desktop.mouse([x, y + 80], "");
    status_when(&world, "the pull has come", |status| status.revision > 0).await;
    world.play().await.unwrap();
    eventually("the server's box has sunk", async || (position(&world, "box").await[2] < 0.3).then_some(())).await;
    patch_when(&desktop, RED, "the box is at the pointer", |cube| SCENE_TOP + cube.top > y).await;
    let tick = world.pause().await.unwrap().tick;
    assert_eq!(position(&world, "sphere").await, [0.0, 0.0, 1.0]);

    let pulled = world.single_step().await.unwrap();
    desktop.input(&["mouseup", "1"]);
    status_when(&world, "it is let go", |status| status.revision > pulled.revision).await;
    // The past is worked out again from the journal.
    let again = world.at(tick).state().await.unwrap();
    assert!(again.body("box").unwrap().position[2] < 0.3);
}

#[tokio::test]
async fn a_read_only_viewer_says_why_it_neither_pulls_nor_plays() {
    let (server, desktop) = showing_shapes(&["--read-only"]).await;
    let world = server.default_world().await;
    let refusals = async |count| {
        let said = || desktop.log().matches("started with --read-only").count();
        eventually("it says why not", async || (said() >= count).then_some(())).await;
    };
    let [x, y] = middle_of(&desktop, BLUE).await;
    desktop.mouse([x, y], "keydown ctrl mousedown 1");
    desktop.mouse([x, y - 60], "");
    refusals(1).await;
    desktop.input(&["mouseup", "1", "keyup", "ctrl"]);
    desktop.press("space Return");
    refusals(3).await;
    let status = world.status().await.unwrap();
    assert_eq!((status.paused, status.tick, status.revision), (true, 0, 0));
}
