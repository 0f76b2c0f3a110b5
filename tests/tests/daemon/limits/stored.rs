//! Nothing that is stored is lost to a limit.

use std::path::Path;
use std::process::Command;

use rustix::process::Signal;
use tickd_client::v1::{RunPolicy, SceneSource, Spawn};
use tickd_client::{World, WorldOptions};
use tickd_tests::scenes::{BALL, SPECK, blow, create, spawn, with_history};
use tickd_tests::{Folder, Server};

use super::{Capped, assert_names_limit, assert_passes_limit, boxes_at_one_point, row_of_balls};
use crate::cli::{fail, succeed, tickd};

fn serve(folder: &Folder, limits: &str) -> Command {
    let mut command = tickd("serve --paused --history 1MiB --listen 127.0.0.1:0 --state-dir");
    command.arg(folder.path("state")).arg(folder.write("ball.yaml", BALL)).env("TICKD_LIMITS", limits);
    command
}

async fn stop(mut server: Server, signal: Signal) {
    server.process.signal(signal);
    server.process.exit().await;
}

fn verify(recording: &Path, limits: &str) -> Command {
    let mut command = tickd("replay --verify");
    command.arg(recording).env("TICKD_LIMITS", limits);
    command
}

/// It passes `bodies=5` in its journal alone, by a spawn that may be scheduled.
async fn grow(world: &World, is_scheduled: bool) -> String {
    let more = vec![spawn(&row_of_balls(10))];
    if is_scheduled {
        // Each fits by itself.
        for name in ["a", "b", "c"] {
            world.schedule(2, vec![spawn(&row_of_balls(3).replace("ball", name))]).await.unwrap();
        }
    } else {
        world.apply(more).await.unwrap();
    }
    world.step(5).await.unwrap().hash
}

#[tokio::test]
async fn a_state_folder_that_is_over_a_limit_is_refused_and_opens_once_that_is_raised() {
    for (signal, is_scheduled) in [(Signal::TERM, false), (Signal::KILL, false), (Signal::KILL, true)] {
        let folder = Folder::empty();
        let server = Server::spawn(&mut serve(&folder, ""));
        let client = server.client().await;
        let world = client.create_world("big", SceneSource::text(BALL), WorldOptions::default()).await.unwrap().world;
        let hash = grow(&world, is_scheduled).await;
        stop(server, signal).await;

        for (name, value) in [("bodies", 5), ("worlds", 1), ("history-bytes", 1000)] {
            assert_names_limit(name, &fail(&mut serve(&folder, &format!("{name}={value}"))));
        }
        let server = Server::spawn(&mut serve(&folder, "bodies=11"));
        let world = server.client().await.world("big");
        assert_eq!((world.hash().await.unwrap(), world.status().await.unwrap().epoch), (hash, 0));
        assert!(!server.log().contains("damaged") && !folder.path("state/damaged").exists(), "{}", server.log());
    }
}

#[tokio::test]
async fn a_checkpoint_or_a_recording_that_is_over_a_limit_says_so() {
    let (roomy, tight) = (Capped::start("").await, Capped::start("bodies=5").await);
    for is_scheduled in [false, true] {
        let world = roomy.create(SceneSource::text(BALL)).await.unwrap();
        let name = world.start_recording("").await.unwrap().recording;
        grow(&world, is_scheduled).await;
        world.stop_recording().await.unwrap();

        let file = world.checkpoint("").await.unwrap().download().await.unwrap();
        assert_passes_limit("bodies", tight.client.upload_checkpoint(file.clone()).await);
        assert!(roomy.client.upload_checkpoint(file).await.unwrap().info.exact);

        let recording = roomy.folder.path("run.mcap");
        roomy.client.save_recording(&name, &recording).await.unwrap();
        let message = fail(&mut verify(&recording, "bodies=5"));
        assert_names_limit("bodies", &message);
        assert!(!message.contains("differ"), "{message}");
        let served = Server::spawn(tickd("replay --serve --listen 127.0.0.1:0 --limit bodies=5").arg(&recording));
        assert_passes_limit("bodies", served.default_world().await.at(5).hash().await);
        succeed(&mut verify(&recording, "bodies=11"));
    }
}

#[tokio::test]
async fn a_scheduled_spawn_that_a_limit_refused_stays_refused_under_a_higher_one() {
    let (folder, tight) = (Folder::empty(), "bodies=5");
    let server = Server::spawn(serve(&folder, tight).arg("--record").arg(folder.path("run.mcap")));
    let world = server.default_world().await;
    let hash = grow(&world, true).await;
    assert_eq!(world.status().await.unwrap().body_count, 4);
    world.step(1).await.unwrap();
    assert_eq!(world.at(5).hash().await.unwrap(), hash);
    let hash = world.hash().await.unwrap();
    world.stop_recording().await.unwrap();
    stop(server, Signal::KILL).await;

    succeed(&mut verify(&folder.path("run.mcap"), ""));
    assert_eq!(Server::spawn(&mut serve(&folder, "")).default_world().await.hash().await.unwrap(), hash);
}

#[tokio::test]
async fn a_pile_that_is_stored_is_never_checked_for_overlaps_again() {
    let (folder, pile) = (Folder::empty(), || SceneSource::text(boxes_at_one_point(40)));
    let server = Server::spawn(&mut serve(&folder, ""));
    let world = create(&server.client().await, pile(), with_history()).await;
    let name = world.start_recording("").await.unwrap().recording;
    let more = SceneSource::text(boxes_at_one_point(5).replace("name: box", "name: more"));
    let hash = world.step_with(1, vec![Spawn { source: Some(more) }.into()]).await.unwrap().state.hash;
    world.stop_recording().await.unwrap();
    world.client().save_recording(&name, folder.path("run.mcap")).await.unwrap();
    let file = world.checkpoint("").await.unwrap().download().await.unwrap();
    stop(server, Signal::KILL).await;

    succeed(&mut verify(&folder.path("run.mcap"), "overlaps=1"));
    let server = Server::spawn(&mut serve(&folder, "overlaps=1"));
    let client = server.client().await;
    assert_passes_limit("overlaps", client.create_world("", pile(), WorldOptions::default()).await);
    let world = client.world(world.name());
    assert_eq!(world.hash().await.unwrap(), hash);
    world.restore(&client.upload_checkpoint(file).await.unwrap()).await.unwrap();
    world.reset().await.unwrap();
    world.step(2).await.unwrap();
    world.rewind(1).await.unwrap();
}

#[tokio::test]
async fn a_failed_worlds_log_stops_growing_with_its_policy() {
    let folder = Folder::empty();
    let server = Server::spawn(&mut serve(&folder, ""));
    let client = server.client().await;
    let world = client.create_world("lost", SceneSource::text(SPECK), WorldOptions::default()).await.unwrap().world;
    world.step_with(5, vec![blow()]).await.unwrap_err();
    let bytes = || {
        let files = std::fs::read_dir(folder.path("state/worlds/2-lost")).unwrap();
        files.map(|it| it.unwrap().metadata().unwrap().len()).sum::<u64>()
    };
    let mut sizes = Vec::new();
    for change in 0..1100 {
        let real_time_factor = Some(1.0 + f64::from(change) / 1024.0);
        world.set_run_policy(RunPolicy { real_time_factor, ..Default::default() }).await.unwrap();
        sizes.push(bytes());
    }
    assert!(sizes[0] < sizes[900] && sizes[1010] == sizes[1099], "{sizes:?}");

    let last = world.status().await.unwrap().real_time_factor;
    stop(server, Signal::TERM).await;
    let server = Server::spawn(&mut serve(&folder, ""));
    assert_eq!(server.client().await.world("lost").status().await.unwrap().real_time_factor, last);
}
