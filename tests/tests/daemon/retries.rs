//! Cut connections, repeated requests, and servers that go away.

use std::time::{Duration, Instant};

use rustix::process::Signal;
use tickd_client::v1::{self, ApplyImpulse, Command, Expectation, SceneSource};
use tickd_client::{BatchOptions, Client, Error, WorldOptions};
use tickd_tests::{Proxy, Server, cartpole};

use crate::bindings::check_scripted_run;
use crate::watch::stock_client;

fn nudge() -> Command {
    ApplyImpulse { body: Some("cart".into()), impulse: Some([0.1, 0.0, 0.0].into()), ..Default::default() }.into()
}

#[tokio::test]
async fn each_of_100_000_steps_is_the_next_tick_and_cuts_leave_the_hash_unchanged() {
    let server = Server::start(&["--paused"]);
    let proxy = Proxy::cutting(&server, 1, 500..40_000).await;
    // One physics step to a tick, to save time.
    let timing = v1::Timing { physics_hz: Some(60.0), ..Default::default() };
    let create = async |client: Client| {
        let options = WorldOptions::default().timing(timing);
        client.create_world("", SceneSource::builtin("cartpole"), options).await.unwrap().world
    };
    let (cut, steady) = (create(proxy.client().await).await, create(server.client().await).await);
    let mut binding = cartpole::bind(&cut).await;
    let push_at = |tick| {
        let values = Some(v1::Numbers::packed(1, cartpole::push(tick)));
        v1::Schedule { tick, commands: vec![v1::SetValues { selectors: cartpole::act(), values }.into()] }.into()
    };
    // The steady world gets the same actions a thousand at a time, as round trips are what takes long.
    for first in (0..100_000).step_by(1000) {
        let actions: Vec<_> = (first..first + 1000).map(push_at).collect();
        let ((), state) = tokio::join!(cartpole::drive(&mut binding, first + 1000), steady.step_with(1000, actions));
        assert_eq!(cut.hash().await.unwrap(), state.unwrap().state.hash, "from tick {first}");
    }
    assert!(proxy.cuts() > 100, "{} cuts", proxy.cuts());
    println!("{} cuts", proxy.cuts());
}

#[tokio::test]
async fn the_scripted_run_survives_a_cut_every_few_steps() {
    let server = Server::start(&["--paused"]);
    for seed in 0..3 {
        let proxy = Proxy::cutting(&server, seed, 100..1500).await;
        check_scripted_run(&proxy.client().await).await;
        assert!(proxy.cuts() > 10, "seed {seed}: {} cuts", proxy.cuts());
    }
}

#[tokio::test]
async fn every_kind_of_change_acts_once_through_cuts() {
    let server = Server::start(&["--paused"]);
    let proxy = Proxy::cutting(&server, 2, 100..2500).await;
    let run = async |client: Client| {
        let mut states = Vec::new();
        for _ in 0..15 {
            let world = cartpole::create(&client, &[]).await;
            client
                .load_keeping_policy(world.name(), SceneSource::builtin("cartpole"), Default::default())
                .await
                .unwrap();
            world.reset().await.unwrap();
            world.apply(vec![nudge()]).await.unwrap();
            world.step_with(2, vec![nudge()]).await.unwrap();
            world.advance(0.02).await.unwrap();
            let mut controller = cartpole::join(&world, cartpole::controller("a")).await;
            controller.step(&[1.0]).await.unwrap();
            controller.close().await.unwrap();
            assert_eq!(world.single_step().await.unwrap().controllers, [""; 0]);
            let _idle = cartpole::join(&world, cartpole::controller("b")).await;
            assert_eq!(world.evict("b").await.unwrap().controllers, [""; 0]);
            let state = world.state().await.unwrap();
            world.delete().await.unwrap();

            let options = BatchOptions::default().act(cartpole::act()).observe(cartpole::observe());
            let batch = client.create_batch("", SceneSource::builtin("cartpole"), 2, options).await.unwrap();
            states.push((state, batch.step(&[1.0, 2.0]).await.unwrap()));
            batch.delete().await.unwrap();
        }
        assert_eq!((client.worlds().await.unwrap().len(), client.batches().await.unwrap().len()), (1, 0));
        states
    };
    assert_eq!(run(server.client().await).await, run(proxy.client().await).await);
    assert!(proxy.cuts() > 10, "{} cuts", proxy.cuts());
}

#[tokio::test]
async fn a_repeated_request_id_or_expectation_acts_once_and_gets_the_same_reply() {
    let server = Server::start(&["cartpole", "--paused"]);
    let (mut stub, world) = (stock_client(&server).await, server.default_world().await);

    let apply = v1::ApplyRequest { commands: vec![nudge()], request_id: "once".into(), ..Default::default() };
    let first = stub.apply(apply.clone()).await.unwrap().into_inner();
    let nudged = world.state().await.unwrap();
    assert_eq!(stub.apply(apply).await.unwrap().into_inner(), first);
    assert_eq!((nudged.revision, world.state().await.unwrap()), (1, nudged));

    let at = |tick| v1::StepRequest {
        commands: vec![nudge()],
        expect: Some(Expectation { epoch: 0, tick }),
        ..Default::default()
    };
    let first = stub.step(at(0)).await.unwrap().into_inner();
    assert_eq!(stub.step(at(0)).await.unwrap().into_inner(), first);
    assert_eq!(stub.step(at(5)).await.unwrap_err().code(), tonic::Code::FailedPrecondition);
    let state = world.state().await.unwrap();
    assert_eq!((state.tick, state.hash), (1, first.state.unwrap().hash));
}

#[tokio::test]
async fn a_server_that_goes_away_is_a_typed_error_that_names_its_address() {
    for signal in [Signal::KILL, Signal::TERM] {
        let server = Server::start(&["--paused"]);
        let world = cartpole::create(&server.client().await, &[]).await;
        let (mut held, mut idle) = (cartpole::bind(&world).await, cartpole::bind(&world).await);
        let mut subscription = world.subscribe(cartpole::observe(), 1).await.unwrap();
        world.pause().await.unwrap();

        let end_it = async {
            world.status().await.unwrap();
            server.process.signal(signal);
            let ended = Instant::now();
            let streamed = subscription.next().await.unwrap_err();
            let (stepped, called) = tokio::join!(idle.step(&[0.0]), async {
                loop {
                    if let Err(error) = world.status().await {
                        break error;
                    }
                }
            });
            (ended, [streamed, stepped.unwrap_err(), called])
        };
        let (waiting, (ended, errors)) = tokio::join!(held.step(&[0.0]), end_it);
        println!("{signal:?}: every call had failed after {:?}", ended.elapsed());
        // Ten times the 2 s that it is meant to take.
        assert!(ended.elapsed() < Duration::from_secs(20));
        for error in errors.into_iter().chain([waiting.unwrap_err()]) {
            assert!(matches!(&error, Error::Unreachable { address, .. } if *address == server.address), "{error:?}");
            assert!(error.to_string().contains(&server.address));
        }
    }
}
