//! The room that the folder takes, and a disk that has none.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use rustix::process::{Pid, Resource, Rlimit, Signal, prlimit};
use tickd_client::v1::{self, RunPolicy, SceneSource, SetGravity};
use tickd_client::{World, WorldOptions};
use tickd_tests::scenes::{BALL, rain};
use tickd_tests::{Server, eventually, status_when};

use super::{LEAPT, Store, WEDGE, all_worlds, contents, listing, make, stop, wedge};

#[tokio::test]
async fn the_folder_stays_bounded_however_much_is_written() {
    let store = Store::new();
    let server = store.serve();
    let client = server.client().await;
    let world = make(&client, "busy", wedge()).await;
    let first_asset = store.newest("busy", "asset");
    let tilt = v1::Command::from(SetGravity { gravity: Some([1.0, 2.0, 3.0].into()) });
    // Each list is over 64 KiB in the log, so this is over 4 MiB.
    for round in 0..64 {
        let scene =
            SceneSource::text(format!("bodies: [{}]", WEDGE.replace("[1, 0, 0]", &format!("[{}, 0, 0]", round + 2))));
        client.load_keeping_policy("busy", scene, WorldOptions::default()).await.unwrap();
        world.apply(vec![tilt.clone(); 2000]).await.unwrap();
        world.step(1).await.unwrap();
    }
    let bytes = || listing(&store.folder_of("busy")).iter().flat_map(fs::metadata).map(|it| it.len()).sum::<u64>();
    // A disk that lags may have left a long log, which goes with the second checkpoint from now.
    eventually("the folder is small", async || {
        world.apply(vec![tilt.clone(); 500]).await.unwrap();
        (bytes() < 1 << 20 && store.files("busy", "asset").len() < 16).then_some(())
    })
    .await;
    assert!(!first_asset.exists());
    assert!(store.files("busy", "checkpoint").len() <= 3 && store.files("busy", "log").len() <= 3);

    let before = all_worlds(&server).await;
    stop(server, Signal::KILL).await;
    assert_eq!(all_worlds(&store.serve()).await, before);
}

#[tokio::test]
async fn a_world_that_computes_much_and_writes_little_gets_checkpoints_too() {
    let store = Store::new();
    let server = store.serve();
    let world = make(&server.client().await, "heavy", SceneSource::text(rain(20))).await;
    world.step(520).await.unwrap();
    eventually("it has a checkpoint", async || store.files("heavy", "checkpoint").pop()).await;
    assert!(fs::metadata(&store.files("heavy", "log")[0]).unwrap().len() < 256 << 10, "it was not for its size");
}

#[tokio::test]
async fn worlds_share_the_file_of_a_mesh_and_outlive_the_one_that_wrote_it() {
    let store = Store::new();
    let server = store.serve();
    let first = make(&server.client().await, "first", wedge()).await;
    first.fork("fork", RunPolicy::default()).await.unwrap();
    server.default_world().await.spawn(wedge()).await.unwrap();
    let inodes = ["first", "fork", "default"].map(|it| fs::metadata(store.newest(it, "asset")).unwrap().ino());
    assert_eq!(BTreeSet::from(inodes).len(), 1);

    first.delete().await.unwrap();
    let before = all_worlds(&server).await;
    stop(server, Signal::TERM).await;
    assert_eq!(all_worlds(&store.serve()).await, before);
}

/// A limit on the size of files fails writes part way, as a full disk does, and needs no privileges.
fn limit_files(server: &Server, bytes: Option<u64>) {
    let limit = Rlimit { current: bytes, maximum: None };
    prlimit(Some(Pid::from_child(&server.process.0)), Resource::Fsize, limit).unwrap();
}

/// The disk fills in the middle of the record of tick 6, and the world runs on to tick 15.
async fn fill_the_disk(store: &Store) -> (Server, World) {
    let (tickd, mut shell) = (store.command(), Command::new("sh"));
    shell.args(["-c", "trap '' XFSZ; exec \"$0\" \"$@\""]).arg(tickd.get_program()).args(tickd.get_args());
    let server = Server::spawn(shell.env_clear());
    let world = make(&server.client().await, "rain", SceneSource::text(rain(10))).await;
    world.step(5).await.unwrap();
    let log = store.newest("rain", "log");
    let earlier = fs::read(&log).unwrap();
    limit_files(&server, Some(earlier.len() as u64 + 10));

    assert_eq!(world.step(10).await.unwrap().tick, 15);
    let failure = world.status().await.unwrap().storage_failure;
    assert!(failure.starts_with(&format!("cannot write {}: File too large", log.display())), "{failure}");
    assert!(server.log().lines().any(|line| line.contains("ERROR") && line.contains(&failure)), "{}", server.log());
    assert!(fs::read(&log).unwrap().starts_with(&earlier));
    (server, world)
}

#[tokio::test]
async fn a_full_disk_is_reported_and_storing_resumes_when_there_is_room() {
    let store = Store::new();
    let (server, world) = fill_the_disk(&store).await;
    let small = make(&server.client().await, "small", SceneSource::text(BALL)).await;
    assert_eq!(small.status().await.unwrap().storage_failure, "");
    let options = WorldOptions::default();
    let large = server.client().await.create_world("large", SceneSource::text(rain(15)), options).await.unwrap();
    assert!(large.status.storage_failure.contains("File too large"), "{:?}", large.status);

    // Attempts that fail leave nothing behind.
    let mut attempts = BTreeSet::new();
    eventually("it has tried twice", async || {
        attempts.extend(store.files("rain", "log"));
        (attempts.len() > 2).then_some(())
    })
    .await;
    assert!(store.files("rain", "log").len() <= 2);
    assert_ne!(world.status().await.unwrap().storage_failure, "");

    limit_files(&server, None);
    for world in [&world, &large.world] {
        status_when(world, "it is stored again", |it| it.storage_failure.is_empty()).await;
        world.step(3).await.unwrap();
    }
    let before = all_worlds(&server).await;
    stop(server, Signal::KILL).await;
    assert_eq!(all_worlds(&store.serve()).await, before);
}

#[tokio::test]
async fn a_stop_while_the_disk_is_full_keeps_what_was_stored_and_the_epoch_leaps() {
    for signal in [Signal::KILL, Signal::TERM] {
        let store = Store::new();
        let (server, _) = fill_the_disk(&store).await;
        stop(server, signal).await;
        assert!(contents(&store.folder_of("rain")).keys().all(|name| name.as_os_str() != "complete"));

        let server = store.serve();
        let status = server.client().await.world("rain").status().await.unwrap();
        assert_eq!((status.epoch, status.tick, status.storage_failure.as_str()), (LEAPT, 5, ""));
        assert!(!server.log().contains("ERROR"), "{}", server.log());
    }
}
