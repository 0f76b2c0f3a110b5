//! Checkpoints that the server holds, restores and forks.

use tickd_client::select::joints;
use tickd_client::v1::{self, Driver, RunMode, RunPolicy, SceneSource, SetGravity};
use tickd_client::{BindingStep, Client, FaultKind, Rollout, WatchOptions, World};
use tickd_tests::scenes::{BALL, SPECK, blow, create, hashes, server_driven, spawn, with_history};
use tickd_tests::{Proxy, Server, cartpole, status_when};

use crate::refusal;
use crate::watch::{assert_catches_up, stock_client};

#[tokio::test]
async fn a_restore_and_a_fork_each_repeat_the_run_with_its_targets_and_schedule() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let world = create(&client, SceneSource::builtin("arm"), RunPolicy::default()).await;
    world.set_values(vec![joints("joint1").target_position()], &[1.0]).await.unwrap();
    world.schedule(30, vec![spawn("{name: late, shape: {sphere: 0.1}, position: [1, 1, 1]}")]).await.unwrap();
    let before = world.step(10).await.unwrap();
    let saved = world.checkpoint("ten").await.unwrap();
    assert_eq!((saved.name(), saved.tick(), &saved.info.hash, saved.info.exact), ("ten", 10, &before.hash, true));
    let twin = world.fork("", RunPolicy::default()).await.unwrap();
    assert_eq!((twin.status.epoch, twin.status.tick, twin.status.history), (0, 10, None));
    let unbroken = hashes(&world, 40).await;
    assert!(world.state().await.unwrap().body("late").is_some());

    assert_eq!(hashes(&twin.world, 40).await, unbroken);
    for epoch in 1..=2 {
        let restored = world.restore(&saved).await.unwrap();
        assert_eq!((restored.status.epoch, restored.status.tick, restored.warnings), (epoch, 10, vec![]));
        assert_eq!(world.state().await.unwrap().bodies, before.bodies);
        assert_eq!(hashes(&world, 40).await, unbroken);
    }

    world.delete().await.unwrap();
    let made = client.world("made").restore(&saved).await.unwrap().world;
    for world in [made, saved.fork("", RunPolicy::default()).await.unwrap().world] {
        assert_eq!(hashes(&world, 40).await, unbroken);
    }
}

#[tokio::test]
async fn every_way_back_into_a_tumbling_pile_matches_the_unbroken_run_for_2000_ticks() {
    let (server, stranger) = (Server::start(&["pile", "--paused"]), Server::start(&["cartpole", "--paused"]));
    let world = server.default_world().await;
    let there = world.step(100).await.unwrap();
    assert!(!world.contacts(None).await.unwrap().contacts.is_empty() && there.bodies.iter().any(|it| !it.sleeping));
    let saved = world.checkpoint("").await.unwrap();
    let twin = world.fork("", RunPolicy::default()).await.unwrap().world;
    let run_on = async |world: &World| [world.step(100).await.unwrap().hash, world.step(1900).await.unwrap().hash];
    let unbroken = run_on(&world).await;

    assert_eq!(run_on(&twin).await, unbroken, "a fork");
    world.rewind(100).await.unwrap();
    assert_eq!(run_on(&world).await, unbroken, "a rewind");
    world.restore(&saved).await.unwrap();
    assert_eq!(run_on(&world).await, unbroken, "a restore");
    let far = stranger.default_world().await;
    far.restore(&far.client().upload_checkpoint(saved.download().await.unwrap()).await.unwrap()).await.unwrap();
    assert_eq!(run_on(&far).await, unbroken, "a file");
}

#[tokio::test]
async fn a_fork_and_its_origin_go_their_own_ways() {
    let server = Server::start(&["pile"]);
    let world = server.default_world().await;
    status_when(&world, "it has run", |status| status.tick > 5).await;
    let twin = world.fork("twin", RunPolicy::default()).await.unwrap();
    assert_eq!((twin.status.driver(), twin.status.run_mode()), (Driver::Client, RunMode::HeadlessFast));
    twin.world.remove("crate.0").await.unwrap();
    status_when(&world, "it runs on", |status| status.tick > twin.status.tick + 5).await;
    assert_eq!(twin.world.status().await.unwrap().tick, twin.status.tick);
    assert!(world.state().await.unwrap().body("crate.0").is_some());

    let fresh = create(world.client(), SceneSource::builtin("pile"), RunPolicy::default()).await;
    assert_eq!(twin.world.reset().await.unwrap().hash, fresh.hash().await.unwrap());
    assert_eq!(refusal(world.fork("twin", RunPolicy::default()).await).kind(), FaultKind::AlreadyExists);
}

#[tokio::test]
async fn checkpoints_are_listed_and_deleted_and_wrong_names_are_refused() {
    let server = Server::start(&["cartpole", "--paused"]);
    let (client, world) = (server.client().await, server.default_world().await);
    let (b, a) = (world.checkpoint("b").await.unwrap(), world.checkpoint("a").await.unwrap());
    let listed = async || client.checkpoints().await.unwrap().into_iter().map(|it| it.info).collect::<Vec<_>>();
    assert_eq!(listed().await, [a.info.clone(), b.info.clone()]);
    assert!(a.info.body_count == 4 && a.info.bytes > 0, "{a:?}");
    assert_eq!(refusal(world.checkpoint("a").await).kind(), FaultKind::AlreadyExists);
    assert_eq!(refusal(world.checkpoint("../a").await).kind(), FaultKind::InvalidArgument);

    a.delete().await.unwrap();
    assert_eq!(listed().await, [b.info]);
    let gone = [refusal(world.restore(&a).await), refusal(a.download().await), refusal(a.delete().await)];
    for fault in gone.into_iter().chain([refusal(a.fork("", RunPolicy::default()).await)]) {
        assert_eq!((fault.kind(), fault.value()), (FaultKind::NotFound, "\"a\""), "{fault}");
    }
    assert_eq!(world.status().await.unwrap().epoch, 0);

    let unnamed = world.checkpoint("").await.unwrap();
    unnamed.delete().await.unwrap();
    assert_ne!(world.checkpoint("").await.unwrap().name(), unnamed.name());
}

#[tokio::test]
async fn a_restore_keeps_the_run_policy_unless_it_gives_one() {
    let server = Server::start(&["--paused", "--rtf", "3"]);
    let world = server.default_world().await;
    world.step(5).await.unwrap();
    let saved = world.checkpoint("").await.unwrap();
    world.play().await.unwrap();
    let playing = world.restore(&saved).await.unwrap().status;
    assert_eq!((playing.tick, playing.paused, playing.real_time_factor), (5, false, 3.0));
    status_when(&world, "it plays on", |status| status.tick > 5).await;

    world.restore_with(&saved, RunPolicy { paused: Some(true), ..Default::default() }).await.unwrap();
    assert_eq!(world.hash().await.unwrap(), saved.info.hash);
    let wrong = RunPolicy { real_time_factor: Some(f64::NAN), ..Default::default() };
    assert_eq!(refusal(world.restore_with(&saved, wrong).await).kind(), FaultKind::InvalidArgument);
    assert_eq!(world.status().await.unwrap().epoch, 2);
}

#[tokio::test]
async fn a_watcher_follows_restores_and_rewinds_and_sees_them_as_jumps() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let world = create(&client, SceneSource::text(BALL), with_history()).await;
    let mut watcher = world.watch(WatchOptions::default()).await.unwrap();
    world.step(5).await.unwrap();
    let saved = world.checkpoint("").await.unwrap();
    world.step_with(20, vec![spawn("{name: late, shape: {sphere: 0.1}}")]).await.unwrap();
    let before = assert_catches_up(&mut watcher, &world).await;

    world.rewind(3).await.unwrap();
    let rewound = assert_catches_up(&mut watcher, &world).await;
    assert!(rewound.body("late").is_none());
    world.restore(&saved).await.unwrap();
    let restored = assert_catches_up(&mut watcher, &world).await;
    assert_eq!(
        [&before, &rewound, &restored].map(|it| (it.status.epoch, it.status.scene_epoch)),
        [(0, 0), (1, 0), (2, 0)]
    );

    let other = cartpole::create(&client, &[]).await.checkpoint("").await.unwrap();
    world.restore(&other).await.unwrap();
    let replaced = assert_catches_up(&mut watcher, &world).await;
    assert!(replaced.body("cart").is_some() && replaced.status.scene_epoch == 3, "{:?}", replaced.status);
}

#[tokio::test]
async fn a_binding_steps_on_after_a_restore_and_a_rewind() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let world = create(&client, SceneSource::builtin("cartpole"), with_history()).await;
    let mut binding = cartpole::bind(&world).await;
    cartpole::drive(&mut binding, 10).await;
    let saved = world.checkpoint("").await.unwrap();
    cartpole::drive(&mut binding, 30).await;
    let unbroken = binding.observation().clone();

    for (epoch, tick) in [(1, 20), (2, 10)] {
        if epoch == 1 { world.rewind(tick).await } else { world.restore(&saved).await }.unwrap();
        let stale = BindingStep::default().expect(v1::Expectation { epoch: epoch - 1, tick });
        assert_eq!(refusal(binding.step_with(stale).await).kind(), FaultKind::FailedPrecondition);
        let first = binding.step(&cartpole::push(tick)).await.unwrap();
        assert_eq!((first.epoch, first.tick), (epoch, tick + 1));
        cartpole::drive(&mut binding, 30).await;
        assert_eq!(binding.observation().values, unbroken.values);
    }

    let ball = create(&client, SceneSource::text(BALL), RunPolicy::default()).await.checkpoint("").await.unwrap();
    world.restore(&ball).await.unwrap();
    let fault = refusal(binding.step(&[0.0]).await);
    assert_eq!(world.status().await.unwrap().tick, 0, "{fault}");
}

#[tokio::test]
async fn a_restore_ends_another_clients_long_step() {
    let server = Server::start(&["--paused"]);
    let world = create(&server.client().await, SceneSource::text(BALL), RunPolicy::default()).await;
    let saved = world.checkpoint("").await.unwrap();
    let restore = async {
        status_when(&world, "the step runs", |status| status.tick > 0).await;
        world.restore(&saved).await.unwrap();
    };
    let (stepped, ()) = tokio::join!(world.step(1 << 30), restore);
    assert_eq!(refusal(stepped).kind(), FaultKind::Aborted);
    assert_eq!(world.hash().await.unwrap(), saved.info.hash);
}

#[tokio::test]
async fn a_restore_or_a_rewind_brings_a_failed_world_back() {
    let server = Server::start(&["--paused"]);
    let world = create(&server.client().await, SceneSource::text(SPECK), with_history()).await;
    world.step(5).await.unwrap();
    let saved = world.checkpoint("").await.unwrap();
    let unbroken = hashes(&world, 5).await;
    for rewinds in [true, false] {
        refusal(world.step_with(5, vec![blow()]).await);
        assert!(world.status().await.unwrap().failure.contains("blew up"));
        assert_eq!(refusal(world.checkpoint("").await).kind(), FaultKind::FailedPrecondition);
        assert_eq!(world.at(10).hash().await.unwrap(), unbroken[4]);

        let back = if rewinds { world.rewind(5).await } else { world.restore(&saved).await };
        assert_eq!(back.unwrap().status.failure, "");
        assert_eq!(hashes(&world, 5).await, unbroken);
    }

    world.set_run_policy(server_driven(RunMode::HeadlessFast)).await.unwrap();
    world.apply(vec![blow()]).await.unwrap();
    status_when(&world, "it fails", |status| !status.failure.is_empty()).await;
    world.restore(&saved).await.unwrap();
    status_when(&world, "its clock runs again", |status| status.tick > 20).await;
}

#[tokio::test]
async fn a_repeated_request_id_acts_once_and_gets_the_same_reply() {
    let server = Server::start(&["cartpole", "--paused"]);
    let (mut stub, world) = (stock_client(&server).await, server.default_world().await);
    world.step(10).await.unwrap();
    macro_rules! twice {
        ($rpc:ident($request:ident { $($field:ident: $value:expr),* })) => {{
            let request = v1::$request { $($field: $value,)* request_id: stringify!($rpc).into(), ..Default::default() };
            let first = stub.$rpc(request.clone()).await.unwrap().into_inner();
            assert_eq!(stub.$rpc(request).await.unwrap().into_inner(), first);
            first
        }};
    }
    let name = twice!(create_checkpoint(CreateCheckpointRequest {})).info.unwrap().checkpoint;
    twice!(fork(ForkRequest {}));
    twice!(rewind(RewindRequest { tick: Some(4) }));
    twice!(restore(RestoreRequest { checkpoint: name.clone() }));
    let client = world.client();
    assert_eq!((client.checkpoints().await.unwrap().len(), client.worlds().await.unwrap().len()), (1, 2));
    assert_eq!(world.status().await.unwrap().epoch, 2);
}

#[tokio::test]
async fn every_kind_of_time_travel_acts_once_through_cuts() {
    let server = Server::start(&["--paused"]);
    let proxy = Proxy::cutting(&server, 3, 100..2500).await;
    let run = async |client: Client| {
        let mut seen = Vec::new();
        for _ in 0..15 {
            let world = create(&client, SceneSource::builtin("cartpole"), with_history()).await;
            world.step_with(8, vec![SetGravity { gravity: Some([1.0, 0.0, -5.0].into()) }.into()]).await.unwrap();
            let saved = world.at(6).checkpoint("").await.unwrap();
            let twin = world.at(2).fork("", RunPolicy::default()).await.unwrap().world;
            world.rewind(4).await.unwrap();
            world.restore(&saved).await.unwrap();
            let tried = world.rollout(vec![], cartpole::observe(), Rollout::default()).await.unwrap();
            seen.push((world.state().await.unwrap(), twin.state().await.unwrap(), tried));
            saved.delete().await.unwrap();
            twin.delete().await.unwrap();
            world.delete().await.unwrap();
        }
        assert_eq!((client.worlds().await.unwrap().len(), client.checkpoints().await.unwrap().len()), (1, 0));
        seen
    };
    assert_eq!(run(server.client().await).await, run(proxy.client().await).await);
    assert!(proxy.cuts() > 10, "{} cuts", proxy.cuts());
}

#[tokio::test]
async fn a_fork_of_a_scaled_world_keeps_its_step() {
    let server = Server::start(&["--paused"]);
    let scene = SceneSource::text(format!("{BALL}\ntiming: {{step_policy: scaled}}"));
    let world = create(&server.client().await, scene, RunPolicy::default()).await;
    for factor in [0.01, 0.123456789, 2.5, 10.0] {
        world.set_real_time_factor(factor).await.unwrap();
        let twin = world.fork("", RunPolicy::default()).await.unwrap().world;
        assert_eq!(hashes(&twin, 3).await, hashes(&world, 3).await, "at {factor}");
    }
}
