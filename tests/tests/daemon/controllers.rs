use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use tickd_client::select::joints;
use tickd_client::v1::Controller;
use tickd_client::{BindOptions, Binding, FaultKind, World};
use tickd_tests::cartpole::{self, controller, drive, join};
use tickd_tests::{Proxy, Server, status_when};

use crate::refusal;

const TIMEOUT: Duration = Duration::from_millis(500);

fn hasty(name: &str) -> Controller {
    Controller { timeout: Some(TIMEOUT.as_secs_f64()), ..controller(name) }
}

/// Joins and steps with random delays. Its action depends on what it last saw.
async fn dawdle(world: &World, name: &str, joint: &str, gain: f64, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut delay = || tokio::time::sleep(Duration::from_micros(random.u64(..3000)));
    delay().await;
    let act = vec![joints(joint).effort()];
    let options = cartpole::options().act(act).controller(controller(name));
    let mut binding = world.bind(options).await.unwrap();
    for tick in 1..=30 {
        delay().await;
        let lean = binding.observation().values[1];
        assert_eq!(binding.step(&[gain * lean]).await.unwrap().tick, tick);
    }
    binding.close().await.unwrap();
}

#[tokio::test]
async fn three_controllers_with_random_delays_give_one_hash_in_20_runs() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let mut hashes = BTreeSet::new();
    for run in 0..20 {
        let world = cartpole::create(&client, &["a", "b", "c"]).await;
        // Two of them set the same force, so the order of arrival would show.
        tokio::join!(
            dawdle(&world, "a", "slider", -10.0, 3 * run),
            dawdle(&world, "b", "hinge", -0.2, 3 * run + 1),
            dawdle(&world, "c", "slider", 30.0, 3 * run + 2),
        );
        hashes.insert(world.hash().await.unwrap());
    }

    let alone = cartpole::create(&client, &[]).await;
    let act = vec![joints("slider").and("hinge").effort()];
    let mut binding = alone.bind(cartpole::options().act(act)).await.unwrap();
    for _ in 0..30 {
        let lean = binding.observation().values[1];
        binding.step(&[30.0 * lean, -0.2 * lean]).await.unwrap();
    }
    assert_eq!(hashes, BTreeSet::from([alone.hash().await.unwrap()]), "the last name wins");
}

async fn drive_all<const N: usize>(bindings: [&mut Binding; N], to_tick: u64) {
    futures_util::future::join_all(bindings.map(|binding| drive(binding, to_tick))).await;
}

#[tokio::test]
async fn one_that_is_killed_or_frozen_is_named_and_dropped_and_can_rejoin() {
    let server = Server::start(&["--paused"]);
    for is_killed in [true, false] {
        let world = cartpole::create(&server.client().await, &["a", "b", "c"]).await;
        let proxy = Proxy::steady(&server).await;
        let (mut a, mut b) = (join(&world, controller("a")).await, join(&world, controller("b")).await);
        let mut c = join(&proxy.client().await.world(world.name()), hasty("c")).await;
        drive_all([&mut c, &mut a, &mut b], 3).await;

        // A frozen one keeps its socket, and says nothing.
        let _socket = (!is_killed).then_some(proxy);
        let stopped = Instant::now();
        let named = status_when(&world, "status names it", |status| {
            status.waiting_for == ["c"] || status.dropped_controllers.contains_key("c")
        });
        tokio::join!(drive_all([&mut a, &mut b], 6), named);
        println!("killed {is_killed}: the others went on after {:?} of {TIMEOUT:?}", stopped.elapsed());
        assert!((TIMEOUT..10 * TIMEOUT).contains(&stopped.elapsed()), "{:?}", stopped.elapsed());
        let status = world.status().await.unwrap();
        assert_eq!(status.controllers, ["a", "b"]);
        assert_eq!(Vec::from_iter(status.dropped_controllers.keys()), ["c"]);
        if !is_killed {
            let message = refusal(c.step(&[0.0]).await).to_string();
            assert!(message.contains("dropped"), "{message}");
        }

        let mut c = join(&world, controller("c")).await;
        drive_all([&mut a, &mut b, &mut c], 9).await;
        let status = world.status().await.unwrap();
        assert_eq!((status.tick, status.controllers.len(), status.dropped_controllers.len()), (9, 3, 0));
    }
}

#[tokio::test]
async fn evicting_the_one_that_blocks_lets_the_rest_go_on() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &["a", "absent"]).await;
    let (mut a, mut stuck) = (join(&world, controller("a")).await, join(&world, controller("stuck")).await);
    let operator = async {
        let status = status_when(&world, "both are awaited", |status| status.waiting_for == ["absent", "stuck"]).await;
        assert_eq!(status.tick, 0);
        assert_eq!(world.evict("absent").await.unwrap().waiting_for, ["stuck"]);
        assert_eq!(refusal(world.evict("nobody").await).kind(), FaultKind::NotFound);
        assert_eq!(world.evict("stuck").await.unwrap().controllers, ["a"]);
    };
    tokio::join!(drive(&mut a, 5), operator);
    // Twice: a step never joins it again unasked.
    for _ in 0..2 {
        let message = refusal(stuck.step(&[0.0]).await).to_string();
        assert!(message.contains("evicted"), "{message}");
    }
}

#[tokio::test]
async fn while_one_is_joined_its_name_is_taken_and_nobody_else_steps() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &[]).await;
    let (joined, mut nameless) = (join(&world, controller("a")).await, cartpole::bind(&world).await);
    let twin = world.bind(BindOptions::default().controller(controller("a"))).await;
    assert_eq!(refusal(twin).kind(), FaultKind::AlreadyExists);
    assert_eq!(refusal(world.step(1).await).kind(), FaultKind::FailedPrecondition);
    assert_eq!(refusal(nameless.step(&[0.0]).await).kind(), FaultKind::FailedPrecondition);
    joined.close().await.unwrap();
    assert_eq!(world.step(1).await.unwrap().tick, 1);
}

#[tokio::test]
async fn a_force_holds_or_goes_limp_when_its_controller_leaves_or_is_dropped() {
    let server = Server::start(&["--paused"]);
    for (go_limp, is_evicted) in [(false, false), (false, true), (true, false), (true, true)] {
        let world = cartpole::create(&server.client().await, &[]).await;
        let mut binding = join(&world, Controller { go_limp, ..controller("a") }).await;
        binding.step(&[4.0]).await.unwrap();
        if is_evicted { world.evict("a").await.map(drop) } else { binding.close().await }.unwrap();
        let effort = world.step(1).await.unwrap().joint("slider").unwrap().effort;
        assert_eq!(effort, if go_limp { 0.0 } else { 4.0 }, "go_limp {go_limp}, evicted {is_evicted}");
    }
}

#[tokio::test]
async fn a_pause_stops_the_timeout() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &[]).await;
    let (mut a, mut slow) = (join(&world, controller("a")).await, join(&world, hasty("slow")).await);
    world.pause().await.unwrap();
    let late = async {
        // The delay itself, not a wait for something.
        tokio::time::sleep(2 * TIMEOUT).await;
        tokio::join!(drive(&mut slow, 1), world.single_step()).1.unwrap()
    };
    let ((), status) = tokio::join!(drive(&mut a, 1), late);
    assert_eq!((status.tick, status.paused, status.controllers.len()), (1, true, 2));
}
