use tickd_client::select::{bodies, joints};
use tickd_client::v1::{ApplyImpulse, Expectation, RunMode, SceneSource};
use tickd_client::{BindOptions, BindingStep, Client, FaultKind};
use tickd_tests::scenes::{create, server_driven};
use tickd_tests::{Server, cartpole, status_when};

use crate::refusal;

/// What the Python and Go clients' tests get, too.
const SCRIPTED_HASH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripted_run.hash");

pub async fn check_scripted_run(client: &Client) {
    let world = cartpole::create(client, &[]).await;
    let mut binding = cartpole::bind(&world).await;
    cartpole::drive(&mut binding, 100).await;
    let nudge = ApplyImpulse { body: Some("pole".into()), impulse: Some([0.5, 0.0, 0.0].into()), ..Default::default() };
    world.apply_impulse(nudge).await.unwrap();
    cartpole::drive(&mut binding, 300).await;
    binding.close().await.unwrap();
    assert_eq!(world.hash().await.unwrap(), std::fs::read_to_string(SCRIPTED_HASH).unwrap().trim());
}

#[tokio::test]
async fn the_scripted_run_has_the_hash_that_every_client_gets() {
    let server = Server::start(&["--paused"]);
    check_scripted_run(&server.client().await).await;
}

#[tokio::test]
async fn a_step_acts_and_observes_that_tick() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &[]).await;
    let mut binding = cartpole::bind(&world).await;
    assert_eq!(binding.action_names(), ["slider.effort"]);
    let names = ["slider.position", "hinge.position", "slider.velocity", "hinge.velocity"];
    assert_eq!(**binding.observation_names(), names);
    assert!((binding.observation().get("hinge.position").unwrap() - 0.02).abs() < 1e-6);

    let seen = binding.step_with(BindingStep::default().action(&[11.0]).ticks(3)).await.unwrap();
    let state = world.state().await.unwrap();
    assert_eq!((seen.tick, seen.time), (3, state.time));
    assert_eq!(seen.values[2], state.joint("slider").unwrap().velocity);
    // 11 N on between 1 and 1.1 kg, for 0.05 s.
    assert!((0.5..0.55).contains(&seen.values[2]), "{seen:?}");
}

#[tokio::test]
async fn a_bad_pattern_length_or_nan_is_named_and_the_binding_goes_on() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &[]).await;
    let bind = async |act| refusal(world.bind(BindOptions::default().act(vec![act])).await).to_string();
    let message = bind(joints("slider").and("elbow*").effort()).await;
    assert!(message.contains("act[0]") && message.contains("elbow*"), "{message}");
    let message = bind(bodies("cart").contact_force()).await;
    assert!(message.contains("act[0]"), "{message}");

    let mut binding = world.bind(BindOptions::default().act(vec![joints("*").effort()])).await.unwrap();
    let before = world.state().await.unwrap();
    for wrong in [&[][..], &[1.0], &[1.0; 3], &[1.0; 4]] {
        let fault = refusal(binding.step(wrong).await);
        let message = fault.to_string();
        assert_eq!(fault.kind(), FaultKind::InvalidArgument);
        assert!(["action", "2", &wrong.len().to_string()].iter().all(|part| message.contains(part)), "{message}");
    }
    for (number, text) in [(f64::NAN, "NaN"), (f64::INFINITY, "inf")] {
        let message = refusal(binding.step(&[1.0, number]).await).to_string();
        assert!(message.contains("hinge.effort") && message.contains(text), "{message}");
    }
    assert_eq!(world.state().await.unwrap(), before);
    assert_eq!(binding.step(&[1.0, 0.0]).await.unwrap().tick, 1);
}

#[tokio::test]
async fn a_step_is_refused_in_a_state_that_it_does_not_expect_and_while_the_clock_runs() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let world = cartpole::create(&client, &[]).await;
    let mut binding = cartpole::bind(&world).await;
    let at = |epoch, tick| BindingStep::default().expect(Expectation { epoch, tick });
    assert_eq!(binding.step_with(at(0, 0)).await.unwrap().tick, 1);
    assert_eq!(refusal(binding.step_with(at(0, 0)).await).kind(), FaultKind::FailedPrecondition);
    world.reset().await.unwrap();
    assert_eq!(refusal(binding.step_with(at(0, 0)).await).kind(), FaultKind::FailedPrecondition);
    assert_eq!(binding.step_with(at(1, 0)).await.map(|seen| (seen.epoch, seen.tick)).unwrap(), (1, 1));

    let playing = create(&client, SceneSource::builtin("cartpole"), server_driven(RunMode::Paced)).await;
    let mut binding = cartpole::bind(&playing).await;
    assert_eq!(refusal(binding.step(&[1.0]).await).kind(), FaultKind::FailedPrecondition);
    binding.step_with(BindingStep::default().action(&[1.0]).ticks(0)).await.unwrap();
    tickd_tests::eventually("the force acts", async || {
        (playing.read_values(cartpole::act()).await.unwrap().values == [1.0]).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_step_whose_future_is_dropped_runs_once_and_the_next_gets_its_own_reply() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &[]).await;
    let mut binding = cartpole::bind(&world).await;
    world.pause().await.unwrap();
    tokio::select! {
        biased;
        reply = binding.step(&[1.0]) => panic!("the pause did not hold it: {reply:?}"),
        _ = world.status() => {}
    }
    world.play().await.unwrap();
    status_when(&world, "the step has run", |status| status.tick == 1).await;
    assert_eq!(binding.step(&[1.0]).await.unwrap().tick, 2);
}
