use std::path::PathBuf;

use serde_json::json;
use tickd_client::v1::{ReplayStatus, RunPolicy, SceneSource};
use tickd_client::{FaultKind, State, WorldOptions};
use tickd_tests::scenes::rain;
use tickd_tests::{Folder, Server, status_when};

use super::{YARD, kick, messages, pretend_another_engine_wrote, record_yard, recorded_world};
use super::{replay, serve, stop_and_fetch};
use crate::cli::{fail, json_of, succeed};
use crate::refusal;

#[track_caller]
fn assert_same_poses(shown: &State, recorded: &State) {
    assert_eq!((shown.tick, shown.time, &shown.names), (recorded.tick, recorded.time, &recorded.names));
    let numbers = |state: &State| -> Vec<f32> {
        let bodies = state.bodies.iter().flat_map(|it| [&it.position[..], &it.rotation, &it.velocity].concat());
        bodies.chain(state.joints.iter().map(|it| it.position as f32)).collect()
    };
    for (is, was) in numbers(shown).into_iter().zip(numbers(recorded)) {
        assert!((is - was).abs() < 1e-4, "at tick {}, {is} is not {was}", shown.tick);
    }
}

#[tokio::test]
async fn a_recording_is_played_scrubbed_and_forked_exactly() {
    let folder = Folder::empty();
    let (file, states) = record_yard(&folder, 60).await;
    let server = serve(&file, "");
    let world = server.default_world().await;
    let status = world.status().await.unwrap();
    let history = status.history.unwrap();
    assert_eq!((status.paused, status.tick, history.first_tick, history.last_tick), (true, 0, 0, 60));
    assert_eq!(status.replay, Some(ReplayStatus { recorded_epoch: 0, exact: true }));

    for tick in [60, 0, 10, 11, 31, 30, 41, 41, 59] {
        assert_eq!(world.at(tick).hash().await.unwrap(), states[tick as usize].hash, "tick {tick}");
    }
    assert_eq!(world.step(35).await.unwrap().hash, states[35].hash);
    for tick in [10, 50] {
        assert_eq!(world.rewind(tick).await.unwrap().status.history, Some(history));
        world.single_step().await.unwrap();
        assert_eq!(world.hash().await.unwrap(), states[tick as usize + 1].hash);
    }
    world.play().await.unwrap();
    assert_eq!(status_when(&world, "it pauses at the end", |it| it.paused).await.tick, 60);
    assert_eq!(world.hash().await.unwrap(), states[60].hash);
    assert_eq!(refusal(world.step(1).await).kind(), FaultKind::OutOfRange);
    assert_eq!(refusal(world.at(61).state().await).kind(), FaultKind::OutOfRange);

    let fork = world.at(10).fork("", RunPolicy::default()).await.unwrap().world;
    assert_eq!(fork.step_with(10, vec![kick("ball", [1.0, 0.0, 0.0])]).await.unwrap().state.hash, states[20].hash);

    let (client, checkpoint) = (world.client(), fork.checkpoint("").await.unwrap());
    for refused in [
        refusal(world.apply(vec![kick("ball", [1.0; 3])]).await),
        refusal(world.reset().await),
        refusal(world.restore(&checkpoint).await),
        refusal(world.start_recording("").await),
        refusal(client.load_keeping_policy("default", SceneSource::text(YARD), WorldOptions::default()).await),
    ] {
        assert!(refused.problem().contains("plays a recording"), "{refused}");
    }
}

#[tokio::test]
async fn any_epoch_is_served_and_a_long_one_seeks_by_its_checkpoints() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let world = recorded_world(&server, YARD).await;
    let (middle, end) = (world.step(1400).await.unwrap(), world.step(100).await.unwrap());
    world.rewind(7).await.unwrap();
    let rewound = world.step_with(5, vec![kick("ball", [0.0, 1.0, 0.0])]).await.unwrap().state;
    world.reset().await.unwrap();
    let reset = world.step(3).await.unwrap();
    world.reset().await.unwrap();
    let file = stop_and_fetch(&world, &folder).await;
    assert!(messages(&file).iter().filter(|it| it.channel.topic == "/tickd/checkpoints").count() > 2);

    for (flags, first, states) in
        [("--epoch 0", 0, vec![end, middle]), ("--epoch 1", 7, vec![rewound]), ("", 0, vec![reset])]
    {
        let served = serve(&file, flags);
        let played = served.default_world().await;
        let status = played.status().await.unwrap();
        assert_eq!((status.tick, status.replay.unwrap().recorded_epoch), (first, states[0].epoch));
        for state in states {
            assert_eq!(played.at(state.tick).hash().await.unwrap(), state.hash);
        }
    }
    assert!(fail(&mut replay(&file, "--csv - --epoch 4")).contains("from 0 to 3"));
}

#[tokio::test]
async fn a_recording_of_another_engine_plays_from_its_poses() {
    let folder = Folder::empty();
    let (file, states) = record_yard(&folder, 60).await;
    pretend_another_engine_wrote(&file);
    // This engine's journal would now give other poses.
    super::rewrite(&file, "/tickd/journal", |change: &mut tickd_client::v1::RecordedChange| {
        change.entries.retain(|_| (change.tick, change.revision) != (10, 1));
    });
    assert!(fail(&mut replay(&file, "--verify")).contains("cannot be verified: engine \"other/0\" wrote it"));
    assert_eq!(json_of(&mut replay(&file, ""))["exact"], false);

    let server = serve(&file, "");
    let world = server.default_world().await;
    assert!(!world.status().await.unwrap().replay.unwrap().exact);
    assert!(server.log().contains("showing the recorded poses"), "{}", server.log());
    for state in &states[1..] {
        assert_same_poses(&world.step(1).await.unwrap(), state);
    }
    for tick in [45, 0, 31, 60] {
        assert_same_poses(&world.at(tick).state().await.unwrap(), &states[tick as usize]);
    }
    let fork = world.at(15).fork("", RunPolicy::default()).await.unwrap().world;
    let ball = |state: &State| state.body("ball").unwrap().position[0];
    assert!((ball(&fork.step(5).await.unwrap()) - ball(&states[20])).abs() < 1e-4);
}

#[tokio::test]
async fn a_large_world_has_fewer_poses_but_ends_on_its_last() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let world = recorded_world(&server, &rain(24)).await;
    world.step(7).await.unwrap();
    world.apply(vec![kick("drop.0", [1.0; 3])]).await.unwrap();
    let file = stop_and_fetch(&world, &folder).await;
    let (exact, posed) = (serve(&file, ""), serve(&file, "--poses"));
    let (exact, posed) = (exact.default_world().await, posed.default_world().await);
    for (tick, shown) in [(3, 3), (5, 3), (7, 7)] {
        let (state, recorded) = (posed.at(tick).state().await.unwrap(), exact.at(shown).state().await.unwrap());
        assert_eq!((state.tick, state.bodies[575].position), (tick, recorded.bodies[575].position));
    }
}

/// The file is never made again: every later tickd must open it, whatever has become of the physics.
#[tokio::test]
async fn the_stored_recording_of_format_version_1_opens() {
    let file = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("stored/recording-v1.mcap");
    let summary = json_of(&mut replay(&file, ""));
    assert_eq!(
        (&summary["format_version"], &summary["complete"], &summary["ticks"]),
        (&json!(1), &json!(true), &json!(45))
    );
    assert_eq!(summary["exact"], false);
    let csv = succeed(&mut replay(&file, "--csv - --epoch 1 --joint shoulder"));
    assert!(csv.lines().last().unwrap().starts_with("1,30,0.5,0.992913007736206,"), "{csv}");
    for flags in ["--epoch 1", "--epoch 1 --poses"] {
        let server = serve(&file, flags);
        let state = server.default_world().await.at(30).state().await.unwrap();
        assert_eq!(*state.names, ["floor", "wedge", "arm", "ball"]);
        assert!((state.joint("shoulder").unwrap().position - 0.992913).abs() < 1e-6);
    }
}

/// The arm with a new target, a pushed mesh and a rewind. With a new fingerprint, add a file that the new engine wrote.
#[test]
fn the_stored_recording_of_this_engine_verifies() {
    let file = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("stored/recording-v1-engine-5.mcap");
    let verdict = json_of(&mut replay(&file, "--verify"));
    assert_eq!(verdict, json!({ "verified": true, "complete": true, "ticks": 35, "hashes": 39 }));
}
