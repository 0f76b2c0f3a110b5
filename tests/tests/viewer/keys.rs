//! Requests reach the server in order, so a later one that shows there proves that the earlier keys have been handled.

use tickd_tests::{eventually, status_when};

use crate::desktop::Desktop;
use crate::scenes::{SHAPES, serve_paused};

/// Past Play, Step, Reset and the slider.
pub const TO_THE_SPEED_FIELD: &str = "Tab Tab Tab Tab Tab";

#[tokio::test]
async fn enter_toggles_and_space_pauses_then_steps() {
    let server = serve_paused(SHAPES);
    let world = server.default_world().await;
    let desktop = Desktop::connected(&server.address, &[]).await;

    for (play, pause) in [("Return", "KP_Enter"), ("KP_Enter", "Return")] {
        let tick = world.status().await.unwrap().tick;
        desktop.press(play);
        status_when(&world, "it plays", |status| !status.paused && status.tick > tick).await;
        desktop.press(pause);
        status_when(&world, "it pauses", |status| status.paused).await;
    }

    // Another client plays it, and the key must go by that.
    world.play().await.unwrap();
    desktop.press("space");
    let tick = status_when(&world, "Space pauses", |status| status.paused).await.tick;
    desktop.press(&format!("space {TO_THE_SPEED_FIELD} 2 Return"));
    let status = status_when(&world, "the speed is typed", |status| status.real_time_factor == 2.0).await;
    assert_eq!((status.paused, status.tick), (true, tick + 1));
}

#[tokio::test]
async fn fast_presses_each_act_on_the_result_of_the_last() {
    let server = serve_paused(SHAPES);
    let world = server.default_world().await;
    // A tick then takes 100 s, so only steps make time pass.
    let timing = "timing: {fixed_update_hz: 1}";
    let source = tickd_client::v1::SceneSource::text(format!("{timing}{SHAPES}"));
    server.client().await.load_keeping_policy("default", source, Default::default()).await.unwrap();
    world.set_real_time_factor(0.01).await.unwrap();
    let desktop = Desktop::connected(&server.address, &[]).await;

    // Play, pause, step, step, play, pause, step.
    desktop.press(&format!("Return space space space Return Return space {TO_THE_SPEED_FIELD} 2 Return"));
    let status = status_when(&world, "the speed is typed", |status| status.real_time_factor == 2.0).await;
    assert_eq!((status.paused, status.tick), (true, 3));
}

#[tokio::test]
async fn typing_fires_no_hotkey_and_a_hotkey_clicks_no_button() {
    let server = serve_paused(SHAPES);
    let world = server.default_world().await;
    let desktop = Desktop::connected(&server.address, &[]).await;

    // The first Space is pressed with the keyboard on Reset. The second is typed, and the third follows the typing.
    desktop.press("Tab Tab Tab space Tab Tab 0 period 5 space Return space");
    desktop.press(&format!("{TO_THE_SPEED_FIELD} 7 Escape {TO_THE_SPEED_FIELD} x Return"));
    eventually("the word is refused", async || desktop.log().contains("\"x\" is not a number").then_some(())).await;
    let status = status_when(&world, "both steps are done", |status| status.tick >= 2).await;
    assert_eq!(status.real_time_factor, 0.5);

    desktop.press(&format!("{TO_THE_SPEED_FIELD} 5 0 KP_Enter"));
    let status = status_when(&world, "50 is clamped", |status| status.real_time_factor == 10.0).await;
    assert_eq!((status.paused, status.epoch, status.tick), (true, 0, 2));
    let warning = world.set_real_time_factor(50.0).await.unwrap().warnings.remove(0);
    eventually("the server's warning is passed on", async || desktop.log().contains(&warning).then_some(())).await;
}

#[tokio::test]
async fn no_hotkeys_turns_the_keys_off_and_leaves_the_panel_working() {
    let server = serve_paused(SHAPES);
    let world = server.default_world().await;
    let desktop = Desktop::connected(&server.address, &["--no-hotkeys"]).await;

    desktop.press(&format!("space Return KP_Enter Return {TO_THE_SPEED_FIELD} 2 Return"));
    let status = status_when(&world, "the speed is typed", |status| status.real_time_factor == 2.0).await;
    assert_eq!((status.paused, status.tick), (true, 0));

    desktop.press("Tab space");
    status_when(&world, "Play plays", |status| !status.paused && status.tick > 0).await;
    desktop.press("Tab space");
    status_when(&world, "Step leaves it paused", |status| status.paused).await;
    desktop.press("Tab space");
    status_when(&world, "Reset resets", |status| (status.epoch, status.tick) == (1, 0)).await;
}
