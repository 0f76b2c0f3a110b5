//! What a service needs of a world that runs by itself: subscriptions, schedules and expiry.

use tickd_client::select::{self, joints};
use tickd_client::v1::{EventKind, JointTarget, RunMode, RunPolicy, SceneSource, SetBody, SetTargets};
use tickd_client::{BindingStep, FaultKind, StepOptions, World};
use tickd_tests::scenes::{BALL, create, server_driven};
use tickd_tests::{Server, cartpole};

use crate::refusal;

async fn paused(server: &Server, source: SceneSource) -> World {
    let policy = RunPolicy { paused: Some(true), ..server_driven(RunMode::HeadlessFast) };
    create(&server.client().await, source, policy).await
}

/// The slider's effort at each of ticks 1 to 12, as the server's clock runs them.
async fn efforts(world: &World) -> Vec<f64> {
    let mut subscription = world.subscribe(vec![joints("slider").effort()], 1).await.unwrap();
    world.play_until(12).await.unwrap();
    let mut efforts = Vec::new();
    for tick in 1..=12 {
        let sample = subscription.next().await.unwrap();
        assert_eq!((sample.observation.tick, sample.missed), (tick, 0));
        efforts.extend(sample.observation.values);
    }
    efforts
}

fn push(effort: f64, expiry: Option<f64>) -> SetTargets {
    let joints = vec![JointTarget { joint: "slider".into(), effort: Some(effort), ..Default::default() }];
    SetTargets { joints, expiry, ..Default::default() }
}

#[tokio::test]
async fn a_reader_that_stalls_holds_nothing_up_and_is_told_how_much_it_missed() {
    let server = Server::start(&["--paused"]);
    let world = paused(&server, SceneSource::text(format!("gravity: [0, 0, 0]\n{BALL}"))).await;
    // Wide enough that the server's queue, and not the socket's buffers, holds most of what waits.
    let observe = vec![select::state(); 16];
    let mut subscription = server.client().await.world(world.name()).subscribe(observe, 2).await.unwrap();
    assert_eq!((subscription.first().tick, subscription.first().values.len()), (0, 16 * 13));
    let stalled_to = world.step(20_000).await.unwrap().tick;

    let (mut tick, mut missed) = (0, 0);
    while tick < stalled_to {
        let sample = subscription.next().await.unwrap();
        tick += 2 * (sample.missed + 1);
        missed += sample.missed;
        assert_eq!(sample.observation.tick, tick);
    }
    assert!(missed > 0, "the queue never filled");
}

#[tokio::test]
async fn scheduled_targets_start_at_their_tick_and_expire() {
    let server = Server::start(&["--paused"]);
    let world = paused(&server, SceneSource::builtin("cartpole")).await;
    world.schedule(8, vec![push(-1.0, None).into()]).await.unwrap();
    world.schedule(2, vec![push(3.0, Some(0.05)).into()]).await.unwrap();
    assert_eq!(efforts(&world).await, [0.0, 0.0, 3.0, 3.0, 3.0, 0.0, 0.0, 0.0, -1.0, -1.0, -1.0, -1.0]);
    let fault = refusal(world.schedule(11, vec![push(1.0, None).into()]).await);
    assert!(fault.field().ends_with("schedule.tick"), "{fault}");
}

#[tokio::test]
async fn a_service_that_has_crashed_leaves_no_force_on() {
    let server = Server::start(&["--paused"]);
    let world = paused(&server, SceneSource::builtin("cartpole")).await;
    let mut binding = world.bind(cartpole::options().expiry(0.1)).await.unwrap();
    binding.step_with(BindingStep::default().action(&[5.0]).ticks(0)).await.unwrap();
    drop(binding);
    assert_eq!(efforts(&world).await, [[5.0; 6], [0.0; 6]].as_flattened());
}

#[tokio::test]
async fn a_schedule_is_checked_now_and_warns_if_it_is_refused_later() {
    let server = Server::start(&["--paused"]);
    let world = paused(&server, SceneSource::text(BALL)).await;
    let stop =
        |body: &str| SetBody { body: Some(body.into()), velocity: Some([0.0; 3].into()), ..Default::default() }.into();
    assert_eq!(refusal(world.schedule(3, vec![stop("bal")]).await).kind(), FaultKind::NotFound);
    world.schedule(3, vec![stop("ball")]).await.unwrap();
    world.remove("ball").await.unwrap();
    let events = world.step_with(5, StepOptions::default().events(true)).await.unwrap().events.events;
    assert!(
        matches!(&events[..], [it] if it.kind() == EventKind::Warning && it.message.contains("ball")),
        "{events:?}"
    );
}
