//! A server that is killed over and over, beside one that is not.

use std::process::Stdio;
use std::time::Duration;

use fastrand::Rng;
use rustix::process::Signal;
use tickd_client::v1::{ApplyImpulse, Command, RunMode, SceneSource, SetGravity};
use tickd_client::{Client, World, WorldOptions};
use tickd_tests::scenes::{server_driven, spawn};
use tickd_tests::{Process, Server};

use super::{LEAPT, Store, WEDGE, make, stop};

const KILLS: u64 = 50;

#[derive(Clone, Debug)]
enum Call {
    Step(u64),
    Apply(Vec<Command>),
    Reset,
    Load,
    Restore,
}

fn random_call(random: &mut Rng) -> Call {
    let impulse = Some([random.f64(), random.f64(), 1.0].into());
    let kick = ApplyImpulse { body: Some("crate.0".into()), impulse, ..Default::default() };
    let tilt = SetGravity { gravity: Some([random.f64(), 0.0, -9.0].into()) };
    match random.u32(..40) {
        0 => Call::Reset,
        1 => Call::Load,
        2..6 => Call::Restore,
        6..9 => Call::Apply(vec![spawn(&WEDGE.replace("wedge", &format!("wedge{}", random.u64(..)))), kick.into()]),
        9..20 => Call::Apply(vec![kick.into(), tilt.into()]),
        _ => Call::Step(random.u64(1..6)),
    }
}

async fn send(call: Call, client: &Client, checkpoint: &[u8]) {
    let world = client.world("default");
    match call {
        Call::Step(ticks) => world.step(ticks).await.map(drop),
        Call::Apply(commands) => world.apply(commands).await.map(drop),
        Call::Reset => world.reset().await.map(drop),
        Call::Load => {
            client.load_keeping_policy("default", SceneSource::builtin("pile"), WorldOptions::default()).await.map(drop)
        }
        Call::Restore => world.restore(&client.upload_checkpoint(checkpoint).await.unwrap()).await.map(drop),
    }
    .unwrap();
}

async fn name_and_hash(world: &World) -> ((u64, u64, u64), String) {
    let state = world.state().await.unwrap();
    ((state.epoch, state.tick, state.revision), state.hash)
}

#[tokio::test]
async fn fifty_kills_lose_nothing_that_was_acknowledged() {
    let (store, unbroken_server) = (Store::new(), Server::start(&["pile", "--paused"]));
    let (unbroken, mut random) = (unbroken_server.client().await, Rng::with_seed(5));
    let tumbling = make(&unbroken, "tumbling", SceneSource::builtin("pile")).await;
    tumbling.step(60).await.unwrap();
    let checkpoint = tumbling.at(None).checkpoint("").await.unwrap().download().await.unwrap();

    // Beside the world that is called, one runs on the server's clock.
    let mut server = store.serve();
    let options = WorldOptions::default().policy(server_driven(RunMode::Paced));
    server.client().await.create_world("playing", SceneSource::builtin("pile"), options).await.unwrap();
    let unbroken_player = make(&unbroken, "playing", SceneSource::builtin("pile")).await;

    let (mut calls, mut epochs_leapt) = (0, 0);
    for kills in 1..=KILLS {
        let (client, mut script) = (server.client().await, random.fork());
        let (mut acknowledged, mut unanswered, mut seen_tick) = (Vec::new(), None, 0);
        let mut call = async |count| {
            for _ in 0..count {
                send(unanswered.insert(random_call(&mut script)).clone(), &client, &checkpoint).await;
                acknowledged.extend(unanswered.take());
                if script.u8(..4) == 0 {
                    seen_tick = client.world("playing").status().await.unwrap().tick;
                }
            }
        };
        // Some calls are counted, so that a slow machine makes enough of them too.
        call(random.u32(..12)).await;
        tokio::time::timeout(Duration::from_millis(random.u64(..30)), call(u32::MAX)).await.unwrap_err();
        stop(server, Signal::KILL).await;
        if kills % 5 == 0 {
            let _killed_as_it_starts = Process::spawn(store.command().stdout(Stdio::null()).stderr(Stdio::null()));
            tokio::time::sleep(Duration::from_millis(random.u64(..60))).await;
        }

        server = store.serve();
        let (client, context) = (server.client().await, format!("kill {kills}, in {unanswered:?}: {}", server.log()));
        assert!(!server.log().contains("ERROR"), "{context}");
        calls += acknowledged.len();
        for call in acknowledged {
            send(call, &unbroken, &checkpoint).await;
        }
        let (mut recovered, expected) =
            (name_and_hash(&client.world("default")).await, name_and_hash(&unbroken.world("default")).await);
        // A kill in the middle of a large write tears a record, which was not acknowledged.
        if recovered.0.0 / LEAPT > (expected.0.0 + epochs_leapt) / LEAPT {
            assert!(server.log().contains("may be lost"), "{context}");
            epochs_leapt = recovered.0.0 - expected.0.0;
        }
        recovered.0.0 -= epochs_leapt;
        assert!(recovered.0 >= expected.0, "{recovered:?} is before {expected:?}; {context}");
        if recovered.0 > expected.0 {
            let as_far_as_it_got = match unanswered.expect(&context) {
                Call::Step(ticks) => Call::Step(ticks.min(recovered.0.1 - expected.0.1)),
                call => call,
            };
            send(as_far_as_it_got, &unbroken, &checkpoint).await;
        }
        assert_eq!(recovered, name_and_hash(&unbroken.world("default")).await, "{context}");

        let played = client.world("playing").state().await.unwrap();
        assert!(played.tick >= seen_tick, "tick {seen_tick} had been seen; {context}");
        let behind = played.tick - unbroken_player.status().await.unwrap().tick;
        assert_eq!(played.hash, unbroken_player.step(behind).await.unwrap().hash, "{context}");
    }
    let ticks = unbroken_player.status().await.unwrap().tick;
    let torn = epochs_leapt.div_ceil(LEAPT);
    println!("{KILLS} kills, of which {torn} tore a record; {calls} acknowledged calls; {ticks} ticks played");
    assert!(ticks > 0 && torn < KILLS / 5 && store.files("default", "checkpoint").len() >= 2);
}
