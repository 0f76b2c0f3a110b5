use std::net::TcpListener;

use image::{DynamicImage, RgbImage};
use tempfile::TempDir;
use tickd_tests::Server;

use crate::connection::refusal;
use crate::desktop::viewer_with_no_display;
use crate::scenes::{SHAPES, check_shapes, serve_paused};

/// A picture of the default world, and what the viewer logged.
pub fn screenshot(server: &Server) -> (RgbImage, String) {
    let (image, log) = screenshot_with(server, &[]);
    (image.into_rgb8(), log)
}

pub fn screenshot_with(server: &Server, flags: &[&str]) -> (DynamicImage, String) {
    let folder = TempDir::new().expect("a temporary folder");
    let file = folder.path().join("scene.png");
    let mut command = viewer_with_no_display();
    command.env("TICKD_ADDRESS", &server.address).env("RUST_LOG", "tickd_viewer=trace").arg("--screenshot").arg(&file);
    let output = command.args(flags).output().expect("the viewer runs");
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{log}");
    (image::open(&file).expect("a PNG"), log)
}

#[test]
fn a_screenshot_holds_the_scene_and_needs_no_display() {
    check_shapes(&screenshot(&serve_paused(SHAPES)).0).unwrap();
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

    for flag in ["--follow", "--select"] {
        let message = refusal(screenshot(&server.address, &file).args([flag, "nobody"])).await;
        assert!(message.contains(flag) && message.contains("nobody"), "{message}");
    }
    let message = refusal(screenshot(&server.address, &file).args(["--tick", "77"])).await;
    assert!(message.contains("77") && message.contains("history"), "{message}");

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    let message = refusal(&mut screenshot(&address, &file)).await;
    assert!(message.contains(&format!("no server answered at {address}")), "{message}");
    assert!(!file.exists());
}
