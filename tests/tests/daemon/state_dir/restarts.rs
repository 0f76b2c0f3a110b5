//! What comes back, and what does not.

use std::fs;

use rustix::process::Signal;
use tickd_client::v1::{RunMode, RunPolicy, SceneSource};
use tickd_client::{BatchOptions, BindOptions, FaultKind, WorldOptions};
use tickd_tests::cartpole::{self, controller, drive, join};
use tickd_tests::scenes::{BALL, SPECK, blow, create, hashes, server_driven, with_history};
use tickd_tests::{Server, binary, eventually, status_when};

use super::{LEAPT, Store, all_worlds, contents, listing, make, stop, wedge};
use crate::cli::{fail, tickd};
use crate::refusal;

async fn make_one_of_every_kind(server: &Server) {
    let (client, pile) = (server.client().await, server.default_world().await);
    pile.step(50).await.unwrap();
    pile.fork("forked", RunPolicy::default()).await.unwrap().world.advance(0.1234).await.unwrap();
    let saved = pile.at(40).checkpoint("").await.unwrap();
    pile.rewind(30).await.unwrap();
    pile.spawn(wedge()).await.unwrap();
    pile.set_real_time_factor(0.3).await.unwrap();

    make(&client, "restored", SceneSource::text(BALL)).await.restore(&saved).await.unwrap();
    make(&client, "loaded", SceneSource::text(BALL)).await.step(3).await.unwrap();
    client.load_keeping_policy("loaded", SceneSource::builtin("arm"), WorldOptions::default()).await.unwrap();
    make(&client, "deleted", wedge()).await.delete().await.unwrap();
    make(&client, "remade", wedge()).await.delete().await.unwrap();
    make(&client, "remade", SceneSource::text(BALL)).await.play_until(900).await.unwrap();
    make(&client, "Remade", wedge()).await.reset().await.unwrap();
    cartpole::create(&client, &["left", "right"]).await;
    drive(&mut cartpole::bind(&make(&client, "bound", SceneSource::builtin("cartpole")).await).await, 20).await;

    let scaled = make(&client, "scaled", SceneSource::text(format!("{BALL}\ntiming: {{step_policy: scaled}}"))).await;
    scaled.set_real_time_factor(2.5).await.unwrap();
    scaled.step(4).await.unwrap();

    let options =
        WorldOptions::default().policy(RunPolicy { paused: Some(true), ..server_driven(RunMode::HeadlessFast) });
    let played = client.create_world("played", SceneSource::text(BALL), options).await.unwrap().world;
    played.play_until(25).await.unwrap();
    status_when(&played, "it pauses", |it| it.paused).await;

    let failed = make(&client, "failed", SceneSource::text(SPECK)).await;
    assert!(refusal(failed.step_with(5, vec![blow()]).await).problem().contains("blew up"));
    failed.pause().await.unwrap();
}

#[tokio::test]
async fn every_kind_of_world_comes_back_as_it_was_acknowledged() {
    for first in [Signal::KILL, Signal::TERM] {
        let store = Store::new();
        let mut server = store.serve();
        make_one_of_every_kind(&server).await;
        let before = all_worlds(&server).await;
        assert_eq!(before.len(), 11);
        let twin = server.default_world().await.fork("twin", RunPolicy::default()).await.unwrap().world;
        let future = twin.step(100).await.unwrap().hash;
        twin.delete().await.unwrap();

        for signal in [first, Signal::TERM, Signal::KILL] {
            stop(server, signal).await;
            server = store.serve();
            assert_eq!(all_worlds(&server).await, before, "after {signal:?}: {}", server.log());
            assert!(!server.log().contains("ERROR"), "{}", server.log());
        }
        assert_eq!(server.default_world().await.step(100).await.unwrap().hash, future);
        assert_eq!(server.client().await.world("failed").reset().await.unwrap().epoch, 1);
        assert_eq!(listing(&store.path().join("worlds")).len(), before.len());
    }
}

#[tokio::test]
async fn a_world_waits_for_the_controllers_that_had_joined() {
    let store = Store::new();
    let server = store.serve();
    let world = cartpole::create(&server.client().await, &["a", "gone"]).await;
    let (mut a, mut b) = (join(&world, controller("a")).await, join(&world, controller("b")).await);
    world.evict("gone").await.unwrap();
    tokio::join!(drive(&mut a, 10), drive(&mut b, 10));
    let hash = world.hash().await.unwrap();
    stop(server, Signal::KILL).await;

    let server = store.serve();
    let world = server.client().await.world(world.name());
    assert_eq!(world.status().await.unwrap().waiting_for, ["a", "b"]);
    assert_eq!(world.hash().await.unwrap(), hash);
    let (mut a, mut b) = (join(&world, controller("a")).await, join(&world, controller("b")).await);
    tokio::join!(drive(&mut a, 12), drive(&mut b, 12));
    assert_eq!(world.status().await.unwrap().tick, 12);
}

#[tokio::test]
async fn a_stored_default_wins_over_the_scene_and_a_batch_is_not_kept_and_both_are_said() {
    let store = Store::new();
    let serve_arm = || {
        Server::spawn(
            binary("tickd").args(["serve", "arm", "--listen", "127.0.0.1:0"]).env("TICKD_STATE_DIR", store.path()),
        )
    };
    let server = store.serve();
    let options = BatchOptions::default().act(cartpole::act()).observe(cartpole::observe());
    let batch = server.client().await.create_batch("poles", SceneSource::builtin("cartpole"), 2, options).await;
    assert_eq!(batch.unwrap().warnings, ["a batch is not kept in the state folder, and ends with the server"]);
    let before = all_worlds(&server).await;
    stop(server, Signal::INT).await;

    let server = serve_arm();
    assert_eq!(all_worlds(&server).await, before);
    assert!(server.log().contains("`arm` and its flags are not used"), "{}", server.log());
    assert_eq!(server.client().await.batches().await.unwrap(), []);
    server.default_world().await.delete().await.unwrap();
    stop(server, Signal::KILL).await;

    assert!(serve_arm().default_world().await.state().await.unwrap().joint("joint1").is_some());
}

#[tokio::test]
async fn a_refused_world_leaves_nothing_behind_and_frees_its_name() {
    let store = Store::new();
    let server = store.serve();
    let client = server.client().await;
    let weightless = SceneSource::text("bodies: [{name: ball, shape: {sphere: 1}, mass: -1}]");
    for (name, source) in [("../escape", wedge()), ("..", wedge()), ("a/b", wedge()), ("ball", weightless)] {
        let fault = refusal(client.create_world(name, source, WorldOptions::default()).await);
        assert_eq!(fault.kind(), FaultKind::InvalidArgument);
    }
    assert!(contents(&store.path().join("worlds")).keys().all(|path| path.starts_with("1-default")));

    make(&client, "ball", wedge()).await.delete().await.unwrap();
    eventually("its files go", async || (listing(&store.path().join("worlds")).len() == 1).then_some(())).await;
}

#[tokio::test]
async fn a_second_server_on_the_folder_is_refused() {
    let store = Store::new();
    let server = store.serve();
    let expected = format!("error: another tickd is using the state folder {}; ", store.path().display());
    let message = fail(&mut store.command());
    assert!(message.starts_with(&expected), "{message}");

    server.default_world().await.step(3).await.unwrap();
    stop(server, Signal::KILL).await;
    assert_eq!(store.serve().default_world().await.status().await.unwrap().tick, 3);
}

#[tokio::test]
async fn a_failed_default_is_served_and_its_recording_is_kept() {
    let store = Store::new();
    let file = store.0.path("run.mcap");
    let serve = || Server::spawn(store.command().arg("--record").arg(&file));
    let server = serve();
    server
        .client()
        .await
        .load_keeping_policy("default", SceneSource::text(SPECK), WorldOptions::default())
        .await
        .unwrap();
    refusal(server.default_world().await.step_with(1, vec![blow()]).await);
    stop(server, Signal::TERM).await;
    let recorded = fs::read(&file).unwrap();

    let server = serve();
    assert!(server.log().contains("has failed, so nothing is recorded"), "{}", server.log());
    server.default_world().await.reset().await.unwrap();
    stop(server, Signal::TERM).await;
    assert!(fs::read(&file).unwrap() == recorded);
}

#[tokio::test]
async fn a_start_that_cannot_record_leaves_no_paused_world() {
    let store = Store::new();
    let serve = || {
        let mut command = tickd("serve cartpole --listen 127.0.0.1:0 --state-dir");
        command.arg(store.path());
        command
    };
    assert!(fail(serve().arg("--record").arg(store.0.path("no/run.mcap"))).contains("No such file"));
    let server = Server::spawn(&mut serve());
    assert!(!server.default_world().await.status().await.unwrap().paused);
}

#[tokio::test]
async fn a_failed_world_can_be_rewound_after_a_restart() {
    let store = Store::new();
    let server = store.serve();
    let world = create(&server.client().await, SceneSource::text(SPECK), with_history()).await;
    world.spawn(wedge()).await.unwrap();
    let run = hashes(&world, 10).await;
    refusal(world.step_with(1, vec![blow()]).await);
    stop(server, Signal::KILL).await;
    // As after a power cut, so that its epoch leaps.
    fs::remove_file(store.folder_of(world.name()).join("complete")).unwrap();

    let server = store.serve();
    let world = server.client().await.world(world.name());
    assert_eq!(world.status().await.unwrap().history.unwrap().last_tick, 10);
    assert_eq!(world.rewind(4).await.unwrap().status.epoch, LEAPT + 1);
    assert_eq!(hashes(&world, 6).await, run[4..]);
}

#[tokio::test]
async fn a_change_that_a_kill_cut_off_is_not_sent_again_to_the_next_server() {
    let store = Store::new();
    let serve_at =
        |address: &str| Server::start_at(address, &["--paused", "--state-dir", store.path().to_str().unwrap()]);
    let mut server = serve_at("127.0.0.1:0");
    let client = server.client().await;
    let (world, held) = (make(&client, "long", SceneSource::text(BALL)).await, cartpole::create(&client, &[]).await);
    let mut binding = held.bind(BindOptions::default()).await.unwrap();
    held.pause().await.unwrap();
    let restart = async {
        status_when(&world, "the step has begun", |it| it.tick > 0).await;
        // These block, so the client hears of the cut only once the next server is there.
        server.process.0.kill().and(server.process.0.wait()).unwrap();
        serve_at(&server.address)
    };
    let (stepped, turned, _next) = tokio::join!(world.step(1 << 30), binding.step(&[]), restart);
    for error in [stepped.unwrap_err(), turned.unwrap_err()] {
        assert!(error.to_string().contains("restarted during the call"), "{error}");
    }
    let tick = world.status().await.unwrap().tick;
    assert_eq!(world.step(1).await.unwrap().tick, tick + 1);
}
