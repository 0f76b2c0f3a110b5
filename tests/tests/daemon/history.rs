//! A world's past: read, forked and rewound to.

use tickd_client::select::{bodies, joints};
use tickd_client::v1::{RunMode, RunPolicy, SceneSource, shape};
use tickd_client::{FaultKind, WatchOptions, World, scene_source};
use tickd_tests::robots::write_pendulum;
use tickd_tests::scenes::{BALL, SPECK, blow, create, hashes, server_driven, spawn, with_history};
use tickd_tests::{Folder, Server, cartpole, status_when};

use crate::refusal;

async fn held(world: &World) -> (u64, u64) {
    let history = world.status().await.unwrap().history.unwrap();
    (history.first_tick, history.last_tick)
}

#[tokio::test]
async fn every_read_of_a_past_tick_gives_what_it_gave_then() {
    let server = Server::start(&["--paused"]);
    let world = create(&server.client().await, SceneSource::builtin("arm"), with_history()).await;
    let read = async |tick: Option<u64>| {
        let at = world.at(tick);
        let values = at.read_values(vec![joints("*").effort(), bodies("block").contact_force()]).await.unwrap();
        let (sensors, contacts) = (at.read_sensors(&[]).await.unwrap(), at.contacts(None).await.unwrap());
        (at.state().await.unwrap(), at.describe().await.unwrap(), values, sensors, contacts)
    };
    let mut then = vec![read(None).await];
    for tick in 0..30 {
        match tick {
            0 | 12 => world.set_values(vec![joints("joint2").target_position()], &[f64::from(tick) / 20.0]).await,
            8 => world.apply(vec![spawn("{name: late, shape: {sphere: 0.1}, position: [1, 1, 0.1]}")]).await,
            20 => world.remove("late").await,
            _ => Ok(Default::default()),
        }
        .unwrap();
        world.step(1).await.unwrap();
        then.push(read(None).await);
    }
    world.set_gravity([0.0; 3]).await.unwrap();
    for tick in [30, 0, 8, 9, 10, 29, 20, 21, 13, 12, 1, 30] {
        assert_eq!(read(Some(tick)).await, then[tick as usize], "tick {tick}");
    }
}

#[tokio::test]
async fn the_mesh_of_a_removed_robot_is_there_at_its_ticks() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let world = create(&server.client().await, SceneSource::text(BALL), with_history()).await;
    write_pendulum(&folder);
    let scene = folder.write("scene.yaml", "models: [{name: robot, file: pendulum/urdf/pendulum.urdf}]");
    world.spawn(scene_source(scene).unwrap()).await.unwrap();
    world.step(2).await.unwrap();
    world.remove_model("robot").await.unwrap();
    world.step(2).await.unwrap();

    let arm = world.at(1).describe().await.unwrap().bodies.pop().unwrap().body.unwrap();
    let Some(shape::Kind::Mesh(mesh)) = arm.visuals[0].shape.clone().unwrap().kind else { panic!("{arm:?}") };
    assert_eq!(world.at(1).asset(&mesh.asset).await.unwrap().id, mesh.asset);
    assert_eq!(refusal(world.asset(&mesh.asset).await).kind(), FaultKind::NotFound);
}

#[tokio::test]
async fn reading_and_forking_the_past_changes_nothing_for_other_clients() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let (world, untouched) =
        (create(&client, SceneSource::builtin("cartpole"), with_history()).await, cartpole::create(&client, &[]).await);
    let mut watcher = world.watch(WatchOptions::default().hz(0.0)).await.unwrap();
    let mut subscription = world.subscribe(cartpole::observe(), 1).await.unwrap();
    let mut controller = cartpole::join(&world, cartpole::controller("pilot")).await;
    let mut reference = cartpole::bind(&untouched).await;
    let visited = server.client().await.world(world.name());

    let mut past = vec![untouched.hash().await.unwrap()];
    for end in (20..=100).step_by(20) {
        let visit = async {
            for tick in (0..past.len()).rev().step_by(7) {
                let twin = visited.at(tick as u64).fork("", RunPolicy::default()).await.unwrap().world;
                assert_eq!(twin.hash().await.unwrap(), past[tick]);
                twin.step_with(3, vec![spawn("{name: stray, shape: {sphere: 1}}")]).await.unwrap();
                assert_eq!(visited.at(tick as u64).hash().await.unwrap(), past[tick]);
                twin.delete().await.unwrap();
            }
        };
        tokio::join!(cartpole::drive(&mut controller, end), visit);
        for tick in end - 19..=end {
            cartpole::drive(&mut reference, tick).await;
            past.push(untouched.hash().await.unwrap());
            let sample = subscription.next().await.unwrap();
            assert_eq!((&sample.observation, sample.missed), (reference.observation(), 0));
        }
        let view = watcher.next().await.unwrap();
        assert!(
            view.status.epoch == 0 && view.body("stray").is_none() && view.teleports.iter().all(|&count| count == 0)
        );
    }
    assert_eq!(world.state().await.unwrap(), untouched.state().await.unwrap());
}

#[tokio::test]
async fn a_rewind_repeats_the_run_and_forgets_what_came_after() {
    let server = Server::start(&["pile", "--paused"]);
    let world = server.default_world().await;
    world.step(60).await.unwrap();
    let unbroken = hashes(&world, 40).await;
    world.remove("crate.0").await.unwrap();
    world.step(10).await.unwrap();
    let abandoned = world.at(105).hash().await.unwrap();

    let rewound = world.rewind(70).await.unwrap().status;
    assert_eq!((rewound.epoch, rewound.tick, rewound.revision, held(&world).await), (1, 70, 0, (0, 70)));
    assert_eq!(refusal(world.at(71).state().await).kind(), FaultKind::OutOfRange);
    assert_eq!(hashes(&world, 30).await, unbroken[10..]);
    let other = world.step(5).await.unwrap().hash;
    world.step(5).await.unwrap();
    assert!(world.at(105).hash().await.unwrap() == other && other != abandoned);
    assert_eq!(world.at(61).hash().await.unwrap(), unbroken[0]);
}

#[tokio::test]
async fn a_playing_world_is_read_as_it_runs_and_can_arrive_paused() {
    let server = Server::start(&["--paused"]);
    let policy = RunPolicy { history_bytes: with_history().history_bytes, ..server_driven(RunMode::HeadlessFast) };
    let world = create(&server.client().await, SceneSource::builtin("cartpole"), policy).await;
    let expected = cartpole::create(world.client(), &[]).await.step(50).await.unwrap().hash;
    status_when(&world, "it is far on", |status| status.tick > 200).await;
    assert_eq!(world.at(50).hash().await.unwrap(), expected);

    assert_eq!(world.rewind(100).await.unwrap().status.tick, 100);
    status_when(&world, "it plays on", |status| status.tick > 200).await;
    world.rewind_with(50, RunPolicy { paused: Some(true), ..Default::default() }).await.unwrap();
    assert_eq!(world.hash().await.unwrap(), expected);
}

#[tokio::test]
async fn a_history_stays_within_its_budget_by_forgetting_its_oldest_ticks() {
    let server = Server::start(&["--paused"]);
    let budget = 128 << 10;
    let policy = RunPolicy { history_bytes: Some(budget), ..Default::default() };
    let world = create(&server.client().await, SceneSource::builtin("cartpole"), policy).await;
    let mut binding = cartpole::bind(&world).await;
    let mut kept = Vec::new();
    while held(&world).await.0 == 0 || kept.len() < 40 {
        assert!(kept.len() < 400, "nothing is forgotten");
        let end = 50 * (kept.len() as u64 + 1);
        cartpole::drive(&mut binding, end).await;
        kept.push((end, world.hash().await.unwrap()));
        let history = world.status().await.unwrap().history.unwrap();
        assert!(history.bytes <= budget && (history.budget_bytes, history.last_tick) == (budget, end), "{history:?}");
    }

    let (first, last) = held(&world).await;
    assert!(last - first >= 100, "it holds {first} to {last}");
    world.at(first).state().await.unwrap();
    for (tick, hash) in kept.iter().filter(|(tick, _)| *tick >= first) {
        assert_eq!(world.at(*tick).hash().await.unwrap(), *hash);
    }
    for tick in [first - 1, last + 1, u64::MAX] {
        let at = world.at(tick);
        let reads = [refusal(at.state().await), refusal(at.describe().await), refusal(at.contacts(None).await)];
        let copies = [refusal(at.checkpoint("").await), refusal(at.fork("", RunPolicy::default()).await)];
        for fault in reads.into_iter().chain(copies).chain([refusal(world.rewind(tick).await)]) {
            assert_eq!(fault.kind(), FaultKind::OutOfRange, "{fault}");
            assert!(fault.problem().contains(&format!("{first} to {last}")), "{fault}");
        }
    }
    assert_eq!(world.status().await.unwrap().epoch, 0);
}

#[tokio::test]
async fn a_history_begins_when_it_is_asked_for_and_again_at_a_reset_or_a_restore() {
    let server = Server::start(&["--paused"]);
    let served = server.default_world().await.status().await.unwrap();
    assert_eq!(served.history.unwrap().budget_bytes, 256 << 20);

    let world = cartpole::create(&server.client().await, &[]).await;
    world.step(10).await.unwrap();
    let fault = refusal(world.at(5).state().await);
    assert!(fault.to_string().contains("history_bytes"), "{fault}");
    world.set_run_policy(with_history()).await.unwrap();
    world.step(10).await.unwrap();
    assert_eq!(held(&world).await, (10, 20));

    let saved = world.at(15).checkpoint("").await.unwrap();
    world.reset().await.unwrap();
    assert_eq!(held(&world).await, (0, 0));
    world.restore(&saved).await.unwrap();
    world.step(1).await.unwrap();
    assert_eq!((held(&world).await, world.at(15).hash().await.unwrap()), ((15, 16), saved.info.hash));

    let none = RunPolicy { history_bytes: Some(0), ..Default::default() };
    assert_eq!(world.set_run_policy(none).await.unwrap().status.unwrap().history, None);
}

#[tokio::test]
async fn a_history_that_is_asked_for_after_a_failure_begins_at_the_reset() {
    let server = Server::start(&["--paused"]);
    let world = create(&server.client().await, SceneSource::text(SPECK), RunPolicy::default()).await;
    refusal(world.step_with(1, vec![blow()]).await);
    assert_eq!(world.set_run_policy(with_history()).await.unwrap().status.unwrap().history, None);
    let fault = refusal(world.rewind(0).await);
    assert!(fault.problem().contains("failed with no history"), "{fault}");
    world.reset().await.unwrap();
    world.step(2).await.unwrap();
    assert_eq!(held(&world).await, (0, 2));
}
