use tickd_client::v1::{ApplyImpulse, Driver, Remove, RunMode, RunPolicy, SceneSource, SetBody, Timing};
use tickd_client::{FaultKind, WatchOptions, WorldOptions};
use tickd_tests::scenes::{BALL, SPECK, blow, create, server_driven, spawn};
use tickd_tests::{Server, eventually};

use crate::refusal;

#[tokio::test]
async fn worlds_are_created_listed_and_deleted() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let options = WorldOptions::default().timing(Timing { physics_hz: Some(240.0), ..Default::default() });
    let made = client.create_world("cell", SceneSource::text(BALL), options.clone()).await.unwrap();
    assert_eq!((made.status.driver(), made.status.run_mode()), (Driver::Client, RunMode::HeadlessFast));
    assert_eq!((made.status.physics_dt, made.status.fixed_dt, made.status.decimation), (1.0 / 240.0, 1.0 / 60.0, 4.0));
    let names = async || client.worlds().await.unwrap().into_iter().map(|status| status.world).collect::<Vec<_>>();
    assert_eq!(names().await, ["cell", "default"]);

    let again = async |name| refusal(client.create_world(name, SceneSource::text(BALL), options.clone()).await).kind();
    assert_eq!((again("cell").await, again("../x").await), (FaultKind::AlreadyExists, FaultKind::InvalidArgument));
    assert_eq!(refusal(client.world("cel").status().await).remedy(), "did you mean \"cell\"?");

    let mut watcher = made.world.watch(WatchOptions::default()).await.unwrap();
    watcher.next().await.unwrap();
    made.world.delete().await.unwrap();
    assert_eq!(refusal(watcher.next().await).to_string(), "world = \"cell\": was deleted");
    assert_eq!(names().await, ["default"]);
}

#[tokio::test]
async fn sixteen_small_worlds_playing_at_once_all_keep_ticking() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let scene = "{sleeping: false, bodies: [{name: floor, shape: plane}, {name: ball, shape: {sphere: 0.1}}]}";
    let mut worlds = Vec::new();
    for index in 0..16 {
        let mode = if index % 4 == 0 { RunMode::HeadlessFast } else { RunMode::Paced };
        worlds.push(create(&client, SceneSource::text(scene), server_driven(mode)).await);
    }
    for _ in 0..2 {
        let mut goals = Vec::new();
        for world in &worlds {
            goals.push(world.status().await.unwrap().tick + 60);
        }
        for (world, goal) in worlds.iter().zip(goals) {
            eventually("every world ticks on", async || (world.status().await.unwrap().tick >= goal).then_some(()))
                .await;
        }
    }
}

#[tokio::test]
async fn a_step_applies_its_commands_runs_and_returns_that_tick() {
    let server = Server::start(&["--paused"]);
    let world = create(&server.client().await, SceneSource::text("gravity: [0, 0, 0]"), RunPolicy::default()).await;
    let kick = ApplyImpulse { body: Some("puck".into()), impulse: Some([2.0, 0.0, 0.0].into()), ..Default::default() };
    let state =
        world.step_with(30, vec![spawn("{name: puck, shape: {sphere: 0.1}}"), kick.into()]).await.unwrap().state;
    assert_eq!((state.tick, state.physics_steps, state.time), (30, 60, 0.5));
    assert!((state.body("puck").unwrap().position[0] - 1.0).abs() < 1e-4);
    assert_eq!(world.state().await.unwrap(), state);

    assert_eq!(world.advance(1.0 / 30.0).await.unwrap().physics_steps, 64);
    assert_eq!(world.reset().await.unwrap().epoch, 1);
    assert!(world.state().await.unwrap().bodies.is_empty());
}

#[tokio::test]
async fn calls_are_answered_during_a_long_step_and_cancelling_stops_it() {
    let server = Server::start(&["--paused"]);
    let world = create(&server.client().await, SceneSource::text(BALL), RunPolicy::default()).await;
    let stepper = world.clone();
    let endless = tokio::spawn(async move { stepper.step(u64::MAX).await });
    eventually("the step is under way", async || (world.state().await.unwrap().tick > 0).then_some(())).await;

    endless.abort();
    // Steps run in order, so this one is answered only once the endless one has gone.
    let tick = world.step(1).await.unwrap().tick;
    assert_eq!(world.step(1).await.unwrap().tick, tick + 1);
}

#[tokio::test]
async fn bad_input_names_its_field_and_leaves_the_world_as_it_was() {
    let server = Server::start(&["pile", "--paused"]);
    let (client, world) = (server.client().await, server.default_world().await);
    let before = world.step(5).await.unwrap();

    let body = |keys: &str| format!("bodies:\n  - name: a\n    shape: {{sphere: 1}}\n    {keys}");
    for (text, field, line, column) in [
        (body("masss: 1"), "bodies[0].masss", 4, 5),
        (body("mass: -1"), "bodies[0].mass", 4, 11),
        (body("velocity: [0, .nan, 0]"), "bodies[0].velocity.y", 4, 19),
        ("bodies:\n  - {name: a, shape: {box: [1, 1, -2]}}".into(), "bodies[0].shape.box.z", 2, 35),
        ("bodies:\n  - {name: a, shape: plane}\n  - {name: a, shape: plane}".into(), "bodies[1].name", 3, 12),
    ] {
        let source = SceneSource { file_name: "cell.yaml".into(), ..SceneSource::text(text) };
        let spawned = world.apply(vec![tickd_client::v1::Spawn { source: Some(source.clone()) }.into()]).await;
        for fault in
            [refusal(spawned), refusal(client.load_keeping_policy("default", source, WorldOptions::default()).await)]
        {
            assert!(fault.to_string().starts_with(&format!("cell.yaml:{line}:{column}: {field}")), "{fault}");
        }
    }

    let zero_rate = WorldOptions::default().timing(Timing { physics_hz: Some(0.0), ..Default::default() });
    let fault =
        refusal(client.load_keeping_policy("default", SceneSource::text("timing: {physics_hz: 100}"), zero_rate).await);
    assert_eq!(fault.to_string(), "timing.physics_hz = 0: must be positive", "the file is not at fault");

    let teleport = SetBody { body: Some("ball.0".into()), position: Some([0.0; 3].into()), ..Default::default() };
    let commands = vec![teleport.into(), Remove { body: Some(4242.into()) }.into()];
    assert_eq!(refusal(world.step_with(1, commands).await).field(), "commands[1].remove.body.id");
    let spawns = vec![spawn("{name: a, shape: plane}"), spawn("{name: b, shape: plane, mass: -1}")];
    assert_eq!(refusal(world.apply(spawns).await).field(), "commands[1].spawn.bodies[0].mass");
    assert_eq!(refusal(world.advance(f64::NAN).await).field(), "seconds");
    assert_eq!(refusal(world.set_real_time_factor(f64::NAN).await).field(), "real_time_factor");
    assert_eq!(refusal(world.watch(WatchOptions::default().hz(-1.0)).await).field(), "hz");
    assert_eq!(world.state().await.unwrap(), before);
}

#[tokio::test]
async fn a_blow_up_fails_one_world_and_a_reset_brings_it_back() {
    let server = Server::start(&[]);
    let world = create(&server.client().await, SceneSource::text(SPECK), server_driven(RunMode::Paced)).await;
    world.apply(vec![blow()]).await.unwrap();
    let failed = eventually("it fails", async || world.status().await.ok().filter(|it| !it.failure.is_empty())).await;
    assert!(failed.failure.contains("\"speck\" blew up"), "{failed:?}");
    assert_eq!(refusal(world.play().await).kind(), FaultKind::FailedPrecondition);

    assert_eq!(world.reset().await.unwrap().tick, 0);
    for world in [world, server.default_world().await] {
        let tick = world.status().await.unwrap().tick;
        eventually("it ticks on", async || (world.status().await.unwrap().tick > tick).then_some(())).await;
    }
}

#[tokio::test]
async fn a_loaded_world_is_run_as_in_the_other_clients_unless_it_keeps_its_policy() {
    let server = Server::start(&["--paused", "--history", "1MiB"]);
    let (client, scene) = (server.client().await, || SceneSource::builtin("cartpole"));
    let policy_of = |tickd_client::Loaded { status, .. }| {
        (status.driver(), status.run_mode(), status.paused, status.history.map(|it| it.budget_bytes))
    };
    let kept = client.load_keeping_policy("default", scene(), WorldOptions::default()).await.unwrap();
    assert_eq!(policy_of(kept), (Driver::Server, RunMode::Paced, true, Some(1 << 20)));
    let loaded = client.load("default", scene(), WorldOptions::default()).await.unwrap();
    assert_eq!(policy_of(loaded), (Driver::Client, RunMode::Paced, false, Some(1 << 20)));
    let own = RunPolicy { run_mode: RunMode::HeadlessFast.into(), history_bytes: Some(0), ..Default::default() };
    let loaded = client.load("default", scene(), WorldOptions::default().policy(own)).await.unwrap();
    assert_eq!(policy_of(loaded), (Driver::Client, RunMode::HeadlessFast, false, None));
    let loaded = client.load("default", scene(), WorldOptions::default()).await.unwrap();
    assert_eq!(policy_of(loaded), (Driver::Client, RunMode::Paced, false, Some(256 << 20)));
}
