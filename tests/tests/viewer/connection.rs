use tickd_client::v1::{SceneSource, SetBody};
use tickd_tests::{Process, eventually};

use crate::desktop::{Desktop, Display, viewer_with_no_display};
use crate::scenes::{FAR_MARBLE, GREEN, MAGENTA, Patch, SHAPES, serve_paused, serve_paused_at};

#[tokio::test]
async fn it_says_what_it_is_trying_and_comes_back_with_a_restarted_server() {
    let server = serve_paused(SHAPES);
    let address = server.address.clone();
    // The next server's epoch and tick will both be lower.
    server.default_world().await.reset().await.unwrap();
    server.default_world().await.step(100).await.unwrap();
    let desktop = Desktop::connected(&address, &[]).await;
    eventually("the first scene shows", async || Patch::find(&desktop.scene_pixels(), GREEN)).await;

    drop(server);
    desktop.wait_for_title(&format!("Trying {address}")).await;

    let server = serve_paused_at(&address, FAR_MARBLE);
    desktop.wait_for_title(&format!("default at {address}")).await;
    eventually("the second scene shows", async || Patch::find(&desktop.scene_pixels(), MAGENTA)).await;
    let world = server.default_world().await;
    desktop.press("space");
    eventually("the key steps the new server", async || (world.status().await.unwrap().tick == 1).then_some(())).await;
}

#[tokio::test]
async fn it_waits_for_a_world_that_is_missing_or_deleted() {
    let server = serve_paused(SHAPES);
    let desktop = Desktop::open(&server.address, &["--world", "later"]).await;
    let missing = format!("No world \"later\" at {}", server.address);
    desktop.wait_for_title(&missing).await;

    let client = server.client().await;
    let made = client.create_world("later", SceneSource::text(FAR_MARBLE), Default::default()).await.unwrap();
    desktop.wait_for_title(&format!("later at {}", server.address)).await;
    eventually("the world shows", async || Patch::find(&desktop.scene_pixels(), MAGENTA)).await;

    made.world.delete().await.unwrap();
    desktop.wait_for_title(&missing).await;
}

/// Runs a viewer that should end by itself with a plain message, and gives the message.
pub async fn refusal(command: &mut std::process::Command) -> String {
    let log = tempfile::NamedTempFile::new().expect("a temporary file");
    let exit = Process::spawn(command.stderr(log.reopen().expect("the log opens"))).exit().await;
    let log = std::fs::read_to_string(log).expect("the log can be read");
    assert_eq!(exit.code(), Some(1), "{log}");
    log.lines().rfind(|line| line.starts_with("error: ")).unwrap_or_else(|| panic!("no error in {log}")).to_owned()
}

#[tokio::test]
async fn a_missing_display_or_adapter_or_a_bad_address_is_a_plain_message() {
    let server = serve_paused(SHAPES);
    let message = refusal(viewer_with_no_display().arg(&server.address)).await;
    assert!(message.contains("needs a display") && !message.contains(".rs"), "{message}");

    let display = Display::start();
    // No machine with an X server in these tests has Direct3D.
    let message = refusal(display.viewer().arg(&server.address).env("WGPU_BACKEND", "dx12")).await;
    assert!(message.contains("no usable graphics adapter"), "{message}");

    let message = refusal(display.viewer().arg("not an address")).await;
    assert!(message.contains("HOST:PORT"), "{message}");
}

#[tokio::test]
async fn a_compact_stream_shows_a_body_move() {
    let server = serve_paused(SHAPES);
    let desktop = Desktop::connected(&server.address, &["--compact"]).await;
    let sphere = || Patch::find(&desktop.scene_pixels(), GREEN);
    let before = eventually("the scene shows", async || sphere()).await;

    let world = server.default_world().await;
    let rise = SetBody { body: Some("sphere".into()), velocity: Some([0.0, 0.0, 1.0].into()), ..Default::default() };
    world.step_with(30, vec![rise.into()]).await.unwrap();
    eventually("it has risen", async || sphere().filter(|now| now.top + 10 < before.top)).await;
}
