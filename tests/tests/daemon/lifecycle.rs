use std::time::Duration;

use rustix::process::Signal;
use tickd_client::{Error, WatchOptions};
use tickd_tests::{Server, binary, eventually};

use crate::watch::stalled_watcher;

#[tokio::test]
async fn sigint_and_sigterm_end_it_cleanly_with_streams_open() {
    for signal in [Signal::INT, Signal::TERM] {
        let mut server = Server::start(&["--paused"]);
        let world = server.default_world().await;
        let mut watcher = world.watch(WatchOptions::default()).await.unwrap();
        let (_stalled, _) = stalled_watcher(&server).await;
        let stepper = world.clone();
        let endless_step = tokio::spawn(async move { stepper.step(u64::MAX).await });
        while watcher.next().await.unwrap().status.tick == 0 {}

        server.process.signal(signal);
        // Ten times the 1 s that it is meant to take.
        let exit = tokio::time::timeout(Duration::from_secs(10), server.process.exit()).await.unwrap();
        assert!(exit.success() && !server.log().contains("panic"), "{exit}: {}", server.log());
        let farewell = format!("cannot reach tickd at {}: the server is shutting down", server.address);
        assert_eq!(endless_step.await.unwrap().unwrap_err().to_string(), farewell);
        let ended = eventually("the watch ends", async || watcher.next().await.err()).await;
        assert_eq!(ended.to_string(), farewell);
        assert!(matches!(world.status().await, Err(Error::Unreachable { address, .. }) if address == server.address));
    }
}

#[tokio::test]
async fn a_taken_port_is_a_plain_message() {
    let server = Server::start(&["--paused"]);
    let output = binary("tickd").args(["serve", "--listen", &server.address]).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
    assert!(message.starts_with(&format!("error: {} is already in use", server.address)), "{message}");
}

#[tokio::test]
async fn a_server_stopped_for_two_seconds_reports_the_time_dropped_and_does_not_burst() {
    let server = Server::start(&["pile"]);
    let world = server.default_world().await;
    let before = eventually("it ticks", async || world.status().await.ok().filter(|status| status.tick > 5)).await;

    server.process.signal(Signal::STOP);
    // The stall itself, not a wait for something.
    tokio::time::sleep(Duration::from_secs(2)).await;
    server.process.signal(Signal::CONT);

    let resumed = world.status().await.unwrap().tick;
    let after = eventually("it goes on", async || world.status().await.ok().filter(|it| it.tick > resumed + 10)).await;
    assert!(after.dropped_wall_time - before.dropped_wall_time >= 1.7, "{after:?}");
    assert_eq!(after.most_ticks_in_a_wake, 8);
}

#[tokio::test]
async fn a_server_started_paused_is_untouched_and_a_clamped_speed_is_logged() {
    let server = Server::start(&["--paused", "--rtf", "50"]);
    let status = server.default_world().await.status().await.unwrap();
    assert_eq!((status.epoch, status.tick, status.revision, status.paused), (0, 0, 0, true));
    assert_eq!(status.real_time_factor, 10.0);
    assert!(server.log().lines().any(|line| line.contains("WARN") && line.contains("clamped to 10")));
}
