//! `serve --view`, with scripts in the viewer's place. The real one is in the viewer's tests.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Pid, Signal, test_kill_process};
use tempfile::TempDir;
use tickd_client::Client;
use tickd_tests::{Process, binary, eventually};

fn serve_with_viewer(folder: &Path, script: &str) -> Process {
    let viewer = folder.join("viewer");
    fs::write(folder.join("viewer.sh"), format!("echo $1 $$ >seen.new && mv seen.new seen\n{script}")).unwrap();
    fs::write(&viewer, "#!/bin/sh\nexec sh viewer.sh \"$@\"").unwrap();
    fs::set_permissions(&viewer, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = binary("tickd");
    command.args(["serve", "cartpole", "--view", "--listen", "127.0.0.1:0"]).env("TICKD_VIEWER_BIN", viewer);
    let log = fs::File::create(folder.join("log")).unwrap();
    Process::spawn(command.current_dir(folder).stdout(Stdio::null()).stderr(log))
}

/// The address that the viewer was given, and its process.
async fn seen(folder: &Path) -> (String, Pid) {
    let text = eventually("the viewer starts", async || fs::read_to_string(folder.join("seen")).ok()).await;
    let (address, id) = text.trim().split_once(' ').unwrap();
    (address.to_owned(), Pid::from_raw(id.parse().unwrap()).unwrap())
}

#[tokio::test]
async fn closing_the_viewer_stops_the_server() {
    let folder = TempDir::new().unwrap();
    assert!(serve_with_viewer(folder.path(), "exit 0").exit().await.success());
}

#[tokio::test]
async fn stopping_the_server_closes_the_viewer() {
    let folder = TempDir::new().unwrap();
    let mut server = serve_with_viewer(folder.path(), "exec sleep 100");
    let (_, viewer) = seen(folder.path()).await;
    server.signal(Signal::TERM);
    assert!(server.exit().await.success());
    assert!(test_kill_process(viewer).is_err());
}

#[tokio::test]
async fn a_viewer_that_fails_is_reported_and_the_server_goes_on() {
    let folder = TempDir::new().unwrap();
    let _server = serve_with_viewer(folder.path(), "exit 3");
    let log = || fs::read_to_string(folder.path().join("log")).unwrap();
    eventually("the failure is logged", async || log().contains("the viewer has failed").then_some(())).await;
    let client = Client::connect(&seen(folder.path()).await.0).await.unwrap();
    assert!(client.world("default").status().await.is_ok());
}

#[test]
fn a_missing_viewer_is_refused_with_the_remedy() {
    let mut command = binary("tickd");
    command.args(["serve", "--view", "--listen", "127.0.0.1:0"]).env("TICKD_VIEWER_BIN", "no-such-viewer");
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("put tickd-viewer beside tickd"));
}
