use std::net::TcpListener;

use tempfile::TempDir;
use tickd_tests::Process;

use crate::connection::refusal;
use crate::desktop::viewer_with_no_display;
use crate::scenes::{SHAPES, check_shapes, serve_paused};

#[tokio::test]
async fn a_screenshot_holds_the_scene_and_needs_no_display() {
    let server = serve_paused(SHAPES);
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("scene.png");
    let mut command = viewer_with_no_display();
    command.env("TICKD_ADDRESS", &server.address).arg("--screenshot").arg(&file);
    assert!(Process::spawn(&mut command).exit().await.success());
    check_shapes(&image::open(&file).unwrap().into_rgb8()).unwrap();
}

#[tokio::test]
async fn a_screenshot_that_cannot_be_taken_says_why() {
    let server = serve_paused(SHAPES);
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("scene.png");
    let screenshot = |address: &str, file: &std::path::Path| {
        let mut command = viewer_with_no_display();
        command.arg(address).arg("--screenshot").arg(file);
        command
    };

    let message = refusal(screenshot(&server.address, &file).args(["--world", "nowhere"])).await;
    assert!(message.contains("nowhere"), "{message}");

    let message = refusal(&mut screenshot(&server.address, &folder.path().join("missing/scene.png"))).await;
    assert!(message.contains("cannot write") && message.contains("missing/scene.png"), "{message}");

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    let message = refusal(&mut screenshot(&address, &file)).await;
    assert!(message.contains(&format!("no server answered at {address}")), "{message}");
    assert!(!file.exists());
}
