//! The window left alone, frozen, and opened again.

use std::time::Duration;

use rustix::process::Signal;
use tickd_client::v1::SceneSource;
use tickd_tests::{Server, eventually, status_when};
use tokio::time::sleep;

use crate::desktop::{Desktop, WINDOW};
use crate::picture::showing_shapes;

/// Far longer than any wait between frames that the viewer sets itself.
const QUIET: Duration = Duration::from_secs(2);

#[tokio::test]
async fn paused_and_untouched_it_draws_nothing_even_with_values_overlays_and_plots() {
    let (server, desktop) = showing_shapes(&["--overlay", "contacts,sleep"]).await;
    desktop.press("slash b o x Return p space");
    eventually("the step shows", async || desktop.pictures().last().is_some_and(|&time| time > 0.0).then_some(()))
        .await;
    let frames = || desktop.log().matches("drew the window").count();
    let rest = async || {
        let before = frames();
        sleep(QUIET).await;
        (frames() == before).then_some(before)
    };
    let at_rest = eventually("it comes to rest", rest).await;

    server.default_world().await.single_step().await.unwrap();
    eventually("a tick wakes it", async || (frames() > at_rest).then_some(())).await;
}

#[tokio::test]
async fn frozen_for_five_seconds_it_costs_the_world_nothing_and_resumes_on_the_present() {
    let server = Server::start(&["cartpole"]);
    let (client, world) = (server.client().await, server.default_world().await);
    let desktop = Desktop::connected(&server.address, &[]).await;
    eventually("it is drawing", async || (desktop.pictures().len() > 3).then_some(())).await;

    desktop.viewer.signal(Signal::STOP);
    let frozen_at = world.status().await.unwrap().time;
    let thawed = status_when(&world, "the world has run on for 5 s", |status| status.time >= frozen_at + 5.0).await;
    let drawn = desktop.pictures().len();
    desktop.viewer.signal(Signal::CONT);
    let is_present = |&time: &f64| time >= thawed.time;
    let behind =
        eventually("the present shows", async || desktop.pictures()[drawn..].iter().position(is_present)).await;
    // A backlog would be 300 frames. Those of the last half second are the interpolator's usual delay.
    let stale = desktop.pictures()[drawn..][..behind].iter().filter(|&&time| time < thawed.time - 0.5).count();
    assert!(stale <= 10, "{:?}", &desktop.pictures()[drawn..]);

    let tick = world.pause().await.unwrap().tick;
    let unwatched = client.create_world("", SceneSource::builtin("cartpole"), Default::default()).await.unwrap().world;
    assert_eq!(unwatched.step(tick).await.unwrap().hash, world.hash().await.unwrap());
}

#[tokio::test]
async fn it_opens_again_at_its_size_with_its_panels() {
    let (server, desktop) = showing_shapes(&[]).await;
    let corner = *desktop.scene_pixels().get_pixel(5, 200);
    let desktop = desktop.reopen(&server.address).await;
    assert_eq!(desktop.window_size(), format!("{}x{}", WINDOW[0], WINDOW[1]));
    let is_closed = || *desktop.scene_pixels().get_pixel(5, 200) == corner;
    eventually("the picture is where the tree would be", async || is_closed().then_some(())).await;
}
