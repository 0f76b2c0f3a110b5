//! Files that are torn, changed or missing.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rustix::process::Signal;
use tickd_client::v1::SceneSource;
use tickd_tests::Server;
use tickd_tests::scenes::BALL;

use super::{LEAPT, Store, all_worlds, contents, edit, make, stop, wedge};

/// Its `default` has checkpoints at ticks 10 and 20, and was killed at tick 30. Gives the hash of each tick too.
async fn killed_at_tick_30() -> (Store, BTreeMap<u64, String>) {
    let (store, mut hashes) = (Store::new(), BTreeMap::new());
    for signal in [Signal::TERM, Signal::TERM, Signal::KILL] {
        let server = store.serve();
        let world = server.default_world().await;
        if hashes.is_empty() {
            make(&server.client().await, "other", SceneSource::text(BALL)).await.step(7).await.unwrap();
            world.spawn(wedge()).await.unwrap();
        }
        for _ in 0..10 {
            let state = world.step(1).await.unwrap();
            hashes.insert(state.tick, state.hash);
        }
        stop(server, signal).await;
    }
    (store, hashes)
}

/// Checks that `default` is in a state that it once had, and that the other world is unharmed.
async fn epoch_and_tick(server: &Server, hashes: &BTreeMap<u64, String>) -> (u64, u64) {
    let other = server.client().await.world("other").status().await.unwrap();
    assert_eq!((other.epoch, other.tick), (0, 7));
    let state = server.default_world().await.state().await.unwrap();
    assert_eq!(state.hash, hashes[&state.tick]);
    (state.epoch, state.tick)
}

/// The world goes on from there, and the damage is not reported twice.
async fn check_healed(server: Server, store: &Store) {
    server.default_world().await.step(2).await.unwrap();
    let before = all_worlds(&server).await;
    stop(server, Signal::KILL).await;
    let server = store.serve();
    assert_eq!(all_worlds(&server).await, before);
    assert!(!server.log().contains("ERROR"), "{}", server.log());
}

/// Flips a bit this far through a file, starts a server, and checks that it names the file and keeps it.
fn serve_flipped(store: &Store, file: &Path, place: impl Fn(usize) -> usize) -> Server {
    edit(file, |bytes| {
        let index = place(bytes.len());
        bytes[index] ^= 0x10;
    });
    let (before, server) = (contents(&store.folder_of("default")), store.serve());
    let (log, aside) = (server.log(), store.path().join("damaged/1.1-default"));
    let error = log.lines().find(|line| line.contains("ERROR")).unwrap_or_else(|| panic!("no error in {log}"));
    assert!(error.contains(file.file_name().unwrap().to_str().unwrap()), "{error}");
    assert!(error.contains(aside.to_str().unwrap()), "{error}");
    assert_eq!(contents(&aside), before);
    server
}

#[tokio::test]
async fn a_torn_tail_is_dropped_and_the_epoch_leaps() {
    let (original, hashes) = killed_at_tick_30().await;
    type Tear = fn(&mut Vec<u8>);
    let tears: [(Tear, u64); 3] =
        [(|log| log.truncate(log.len() - 1), 29), (|log| log.extend([0; 4096]), 30), (|log| log.truncate(3), 20)];
    for (tear, tick) in tears {
        let store = Store::copy_of(&original.path());
        edit(&store.newest("default", "log"), tear);
        let server = store.serve();
        assert_eq!(epoch_and_tick(&server, &hashes).await, (LEAPT, tick));
        assert!(server.log().contains(&format!("changes after tick {tick} may be lost")), "{}", server.log());
        assert!(!store.path().join("damaged").exists());
        check_healed(server, &store).await;
    }
}

#[tokio::test]
async fn after_the_machine_has_restarted_the_epoch_leaps_unless_the_stop_was_clean() {
    let (store, hashes) = killed_at_tick_30().await;
    fs::write(store.folder_of("default").join("complete"), "boot 00000000-0000-0000-0000-000000000000").unwrap();
    let server = store.serve();
    assert_eq!(epoch_and_tick(&server, &hashes).await, (LEAPT, 30));
    stop(server, Signal::TERM).await;

    assert_eq!(fs::read_to_string(store.folder_of("default").join("complete")).unwrap(), "stopped");
    assert_eq!(epoch_and_tick(&store.serve(), &hashes).await, (LEAPT, 30));
}

#[tokio::test]
async fn a_flipped_bit_in_a_log_loses_only_what_follows_it() {
    let (store, hashes) = killed_at_tick_30().await;
    // A tick's record has 22 bytes, so this is in the fifth from the end.
    let server = serve_flipped(&store, &store.newest("default", "log"), |length| length - 100);
    assert_eq!(epoch_and_tick(&server, &hashes).await, (LEAPT, 25));
    check_healed(server, &store).await;
}

#[tokio::test]
async fn a_flipped_bit_in_one_checkpoint_or_in_a_log_before_it_loses_nothing() {
    let (original, hashes) = killed_at_tick_30().await;
    for (kind, index) in [("checkpoint", 0), ("checkpoint", 1), ("log", 0)] {
        let store = Store::copy_of(&original.path());
        let server = serve_flipped(&store, &store.files("default", kind)[index], |length| length / 2);
        assert_eq!(epoch_and_tick(&server, &hashes).await, (0, 30));
        check_healed(server, &store).await;
    }
}

#[tokio::test]
async fn a_world_with_no_state_left_is_kept_aside_and_the_others_open() {
    let (store, _) = killed_at_tick_30().await;
    let server = serve_flipped(&store, &store.newest("default", "asset"), |length| length / 2);
    assert!(server.log().contains("is lost"), "{}", server.log());
    let ticks: Vec<_> = server.client().await.worlds().await.unwrap().iter().map(|it| it.tick).collect();
    assert_eq!(ticks, [0, 7], "the scene is served anew");
    check_healed(server, &store).await;
}

#[tokio::test]
async fn records_that_are_missing_are_not_jumped_over() {
    let (store, hashes) = killed_at_tick_30().await;
    fs::remove_file(store.newest("default", "checkpoint")).unwrap();
    fs::remove_file(&store.files("default", "log")[0]).unwrap();
    let server = store.serve();
    assert_eq!(epoch_and_tick(&server, &hashes).await, (LEAPT, 10));
    assert!(server.log().contains("is missing; its files are kept in"), "{}", server.log());
    check_healed(server, &store).await;
}
