//! Looking through a world's history, and going back to it.

use tickd_client::World;
use tickd_client::v1::{RunPolicy, SetBody};
use tickd_tests::{Server, binary, eventually, status_when};

use crate::desktop::{Desktop, WINDOW};
use crate::picture::{patch_when, showing_shapes};
use crate::scenes::{Patch, RED};

const ROW: u32 = WINDOW[1] - 23;
const TRACK_MIDDLE: [u32; 2] = [280, ROW];
const TRACK_START: [u32; 2] = [20, ROW];
const REWIND: [u32; 2] = [WINDOW[0] - 214, ROW];
const FORK: [u32; 2] = [WINDOW[0] - 128, ROW];

/// Paused at tick 60, by which the box has risen 2 m. It gives the box as it was at tick 0.
async fn after_a_rise() -> (Server, World, Desktop, Patch) {
    let (server, desktop) = showing_shapes(&[]).await;
    let world = server.default_world().await;
    let start = patch_when(&desktop, RED, "the box shows", |_| true).await;
    launch_box(&world).await;
    world.step(60).await.expect("it steps");
    patch_when(&desktop, RED, "the box has risen", |cube| cube.bottom < start.top).await;
    (server, world, desktop, start)
}

async fn launch_box(world: &World) {
    let velocity = Some([0.0, 0.0, 2.0].into());
    world.set_body(SetBody { body: Some("box".into()), velocity, ..Default::default() }).await.expect("it is pushed");
}

async fn picture_is_of(desktop: &Desktop, what: &str, holds: impl Fn(u64) -> bool) -> u64 {
    let tick = || Some((desktop.pictures().last()? * 60.0).round() as u64);
    eventually(what, async || tick().filter(|&tick| holds(tick))).await
}

#[tokio::test]
async fn scrubbing_back_leaves_the_world_alone_and_enter_resumes_it() {
    let (_server, world, desktop, start) = after_a_rise().await;
    let before = world.state().await.unwrap();

    desktop.mouse(TRACK_MIDDLE, "mousedown 1");
    picture_is_of(&desktop, "the middle shows", |tick| (20..40).contains(&tick)).await;
    desktop.mouse(TRACK_START, "");
    patch_when(&desktop, RED, "the box is where it began", |cube| cube.top == start.top).await;
    desktop.input(&["mouseup", "1"]);
    desktop.press("End Left Left");
    picture_is_of(&desktop, "two ticks back shows", |tick| tick == 58).await;
    assert_eq!(world.state().await.unwrap(), before);

    desktop.press("Return");
    picture_is_of(&desktop, "the present shows, and moves on", |tick| tick > 60).await;
    assert_eq!(world.status().await.unwrap().epoch, before.epoch);
}

#[tokio::test]
async fn it_goes_live_when_the_world_gives_up_its_history() {
    let (_server, world, desktop, _) = after_a_rise().await;
    desktop.press("shift+Left");
    picture_is_of(&desktop, "ten ticks back shows", |tick| tick == 50).await;
    world.set_run_policy(RunPolicy { history_bytes: Some(0), ..Default::default() }).await.unwrap();
    picture_is_of(&desktop, "the present shows", |tick| tick == 60).await;
}

#[tokio::test]
async fn it_rewinds_and_forks_at_the_tick_that_it_shows() {
    let (server, world, desktop, _) = after_a_rise().await;
    let [at_50, at_0] = [world.at(50).hash().await.unwrap(), world.at(0).hash().await.unwrap()];
    desktop.press("shift+Left");
    picture_is_of(&desktop, "ten ticks back shows", |tick| tick == 50).await;
    desktop.mouse(FORK, "click 1");
    desktop.wait_for_title(&format!("default-fork at {}", server.address)).await;
    assert_eq!(server.client().await.world("default-fork").hash().await.unwrap(), at_50);
    assert_eq!(world.status().await.unwrap().tick, 60);

    // The picker's first entry is the world that it came from.
    let closed = desktop.scene_pixels();
    desktop.mouse([100, 20], "click 1");
    let entry = [100, 55];
    let is_open = || desktop.scene_pixels().get_pixel(entry[0], 15) != closed.get_pixel(entry[0], 15);
    eventually("the picker opens", async || is_open().then_some(())).await;
    desktop.mouse(entry, "click 1");
    desktop.wait_for_title(&format!("default at {}", server.address)).await;

    desktop.press("Home");
    picture_is_of(&desktop, "the oldest tick shows", |tick| tick == 0).await;
    desktop.mouse(REWIND, "click 1");
    status_when(&world, "it is rewound", |status| status.tick == 0).await;
    assert_eq!(world.hash().await.unwrap(), at_0);
    // The rewind has undone the push, and a still scene is not drawn again.
    launch_box(&world).await;
    desktop.press("Return");
    picture_is_of(&desktop, "it runs on from there", |tick| tick > 0).await;
}

#[tokio::test]
async fn a_recording_is_scrubbed_ahead_and_stepped_on_from_there() {
    let folder = tempfile::TempDir::new().unwrap();
    let file = folder.path().join("run.mcap");
    let run = binary("tickd").args(["run", "cartpole", "--ticks", "100", "--record"]).arg(&file).output().unwrap();
    assert!(run.status.success(), "{run:?}");
    let server = Server::spawn(binary("tickd").arg("replay").arg(&file).args(["--serve", "--listen", "127.0.0.1:0"]));
    let world = server.default_world().await;
    let desktop = Desktop::connected(&server.address, &[]).await;

    desktop.press("shift+Right shift+Right");
    picture_is_of(&desktop, "tick 20 shows", |tick| tick == 20).await;
    assert_eq!(world.status().await.unwrap().tick, 0);
    desktop.press("space");
    status_when(&world, "it has gone there, and one tick on", |status| status.tick == 21).await;
}
