use tickd_client::v1::{RunMode, RunPolicy, SceneSource};
use tickd_client::{Client, WatchOptions, World};
use tickd_tests::scenes::{create, server_driven};
use tickd_tests::{Server, binary, eventually};

async fn paused_pile(client: &Client, run_mode: RunMode, factor: f64, threads: u32) -> World {
    let policy = RunPolicy {
        paused: Some(true),
        real_time_factor: Some(factor),
        threads: Some(threads),
        ..server_driven(run_mode)
    };
    create(client, SceneSource::builtin("pile"), policy).await
}

async fn until_paused(world: &World) {
    eventually("the world pauses", async || world.status().await.unwrap().paused.then_some(())).await;
}

#[tokio::test]
async fn the_pile_has_one_hash_at_tick_600_however_it_is_run() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let mut worlds = Vec::new();
    for (mode, factor, threads) in [
        (RunMode::Paced, 0.5, 1),
        (RunMode::Paced, 1.0, 1),
        (RunMode::Paced, 10.0, 1),
        (RunMode::HeadlessFast, 1.0, 1),
        (RunMode::HeadlessFast, 1.0, 2),
    ] {
        let world = paused_pile(&client, mode, factor, threads).await;
        assert_eq!(world.play_until(600).await.unwrap().threads, threads);
        worlds.push((format!("{mode:?} at {factor} on {threads} threads"), world));
    }
    let _watcher = worlds[1].1.watch(WatchOptions::default()).await.unwrap();

    let single = paused_pile(&client, RunMode::Paced, 1.0, 1).await;
    for tick in 1..=600 {
        assert_eq!(single.single_step().await.unwrap().tick, tick);
    }
    worlds.push(("single-stepped".into(), single));

    let interrupted = paused_pile(&client, RunMode::Paced, 5.0, 1).await;
    interrupted.play_until(300).await.unwrap();
    eventually("it is under way", async || (interrupted.status().await.unwrap().tick > 50).then_some(())).await;
    interrupted.pause().await.unwrap();
    interrupted.step(7).await.unwrap();
    interrupted.advance(0.5).await.unwrap();
    interrupted
        .set_run_policy(RunPolicy { threads: Some(2), real_time_factor: Some(10.0), ..Default::default() })
        .await
        .unwrap();
    interrupted.play_until(600).await.unwrap();
    worlds.push(("paused on the way".into(), interrupted));

    let headless = |threads| {
        let output = binary("tickd").args(["run", "pile", "--ticks", "600", "--json", "--threads", threads]).output();
        serde_json::from_slice::<serde_json::Value>(&output.unwrap().stdout).unwrap()["hash"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let expected = headless("1");
    assert_eq!(headless("2"), expected);
    for (how, world) in worlds {
        until_paused(&world).await;
        let state = world.state().await.unwrap();
        assert_eq!((state.tick, &state.hash), (600, &expected), "{how}");
    }
}
