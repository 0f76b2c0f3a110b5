//! Sequences of actions, tried on copies of a state.

use std::time::{Duration, Instant};

use tickd_client::select::{bodies, joints, state};
use tickd_client::v1::{self, RunPolicy, SceneSource};
use tickd_client::{BindOptions, BindingStep, FaultKind, Rollout, World};
use tickd_tests::scenes::{SPECK, create, rain, spawn};
use tickd_tests::{Server, cartpole};

use crate::refusal;
use crate::watch::stock_client;

/// One force for each of `count` times `length` actions.
fn forces(count: u32, length: u32) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count * length).map(|_| random.f64() * 20.0 - 10.0).collect()
}

/// What a binding observes as it takes these one-number actions in a fork of the world.
async fn stepped(world: &World, options: BindOptions, actions: &[f64], ticks: u32) -> Vec<f64> {
    let twin = world.fork("", RunPolicy::default()).await.unwrap().world;
    let (mut binding, mut observed) = (twin.bind(options).await.unwrap(), Vec::new());
    for action in actions.chunks(1) {
        let step = BindingStep::default().action(action).ticks(ticks);
        observed.extend(binding.step_with(step).await.unwrap().values);
    }
    observed
}

#[tokio::test]
async fn rollouts_equal_a_bindings_steps_in_a_fork_on_any_number_of_threads() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &[]).await;
    cartpole::drive(&mut cartpole::bind(&world).await, 12).await;
    let (before, actions) = (world.state().await.unwrap(), forces(5, 20));
    for (ticks, expiry) in [(1, None), (3, None), (3, Some(0.02))] {
        let options = cartpole::options().expiry(expiry);
        let binding = world.bind(options.clone()).await.unwrap();
        let mut expected = Vec::new();
        for sequence in actions.chunks(20) {
            expected.extend(stepped(&world, options.clone(), sequence, ticks).await);
        }
        for threads in [1, 2] {
            let plan = Rollout::default().count(5).length(20).actions(&actions).ticks(ticks).threads(threads);
            let tried = binding.rollout(plan).await.unwrap();
            assert_eq!(tried.observations, expected, "{ticks} ticks, {threads} threads, expiry {expiry:?}");
            assert_eq!((tried.row(4, 19), tried.row(4, 20)), (Some(&expected[expected.len() - 4..]), None));
            assert_eq!(
                (tried.at.tick, &*tried.observation_names, tried.valid),
                (12, &**binding.observation_names(), vec![true; 5])
            );
        }
    }
    assert_eq!(world.state().await.unwrap(), before);
}

#[tokio::test]
async fn each_sequence_starts_from_its_own_row_or_its_own_checkpoint() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &[]).await;
    let (mut binding, actions) = (cartpole::bind(&world).await, forces(3, 10));
    let plan = Rollout::default().count(3).length(10).actions(&actions).threads(1);

    let start = [state(), bodies("pole").mass()];
    let starts = [[0.0, 0.1, 0.0, 0.0, 0.1], [1.0, 3.0, 0.5, 0.0, 0.4], [-1.0, 0.0, 0.0, 2.0, 0.1]];
    let tried = binding.rollout(plan.start(&start).starts(starts.as_flattened())).await.unwrap();
    for (index, (row, sequence)) in starts.iter().zip(actions.chunks(10)).enumerate() {
        let placed = world.fork("", RunPolicy::default()).await.unwrap().world;
        placed.set_values(start.to_vec(), row).await.unwrap();
        assert_eq!(tried.sequence(index).unwrap(), stepped(&placed, cartpole::options(), sequence, 1).await);
    }

    let states = starts.map(|row| [row[0], row[1], row[2], row[3]]);
    let by_default = binding.rollout(plan.starts(states.as_flattened())).await.unwrap();
    assert_eq!(by_default, binding.rollout(plan.start(&start[..1]).starts(states.as_flattened())).await.unwrap());

    let (mut checkpoints, mut expected) = (Vec::new(), Vec::new());
    for (tick, sequence) in [5, 10, 15].into_iter().zip(actions.chunks(10)) {
        cartpole::drive(&mut binding, tick).await;
        checkpoints.push(world.checkpoint("").await.unwrap());
        expected.extend(stepped(&world, cartpole::options(), sequence, 1).await);
    }
    let from_the_last = binding.rollout(plan).await.unwrap();
    world.delete().await.unwrap();
    let tried = binding.rollout(plan.checkpoints(&checkpoints)).await.unwrap();
    assert_eq!((tried.at.tick, tried.observations), (5, expected));
    assert_eq!(binding.rollout(plan.checkpoints(&checkpoints[2..])).await.unwrap(), from_the_last);
}

#[tokio::test]
async fn a_deadline_flags_what_did_not_finish_and_the_world_runs_meanwhile() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &[]).await;
    let deadline = Duration::from_secs(1);
    // Hours of work.
    let plan = Rollout::default().count(100).length(1000).ticks(10_000).deadline(deadline);
    let started = Instant::now();
    let tried = world.rollout(vec![], vec![joints("hinge").position()], plan).await.unwrap();
    assert!((deadline..deadline * 10).contains(&started.elapsed()), "{:?}", started.elapsed());
    assert!(tried.valid == [false; 100] && tried.failures.is_empty());
    assert!((0..100).all(|index| tried.row(index, 999).unwrap()[0].is_nan()));

    let many = plan.count(200_000).length(1).ticks(20);
    let tried = world.rollout(vec![], vec![joints("hinge").position()], many).await.unwrap();
    assert!(tried.valid[0] && !tried.valid[199_999]);
    let is_flagged_rightly =
        |(valid, value): (&bool, &f64)| if *valid { *value == tried.observations[0] } else { value.is_nan() };
    assert!(tried.valid.iter().zip(&tried.observations).all(is_flagged_rightly));

    let endless = world.rollout(vec![], vec![], plan.deadline(None).threads(1));
    tokio::select! {
        ended = endless => panic!("{ended:?}"),
        _ = async { cartpole::drive(&mut cartpole::bind(&world).await, 200).await } => {}
    }
    let short = Rollout::default().count(2).deadline(tickd_tests::PATIENCE);
    assert_eq!(world.rollout(vec![], vec![], short).await.unwrap().valid, [true; 2]);
}

#[tokio::test]
async fn a_sequence_that_blows_up_or_is_refused_fails_alone() {
    let server = Server::start(&["--paused"]);
    let world = create(&server.client().await, SceneSource::text(SPECK), RunPolicy::default()).await;
    let (calm, wild, wrong) = ([0.0; 3], [1e15; 3], [1e300; 3]);
    let actions = [[calm, calm, calm], [calm, wild, calm], [calm, calm, calm], [calm, calm, wrong]];
    let actions = actions.as_flattened().as_flattened();
    let plan = Rollout::default().count(4).length(3).actions(actions).threads(1);
    let tried = world.rollout(vec![bodies("speck").torque()], vec![bodies("speck").position()], plan).await.unwrap();
    assert_eq!(tried.valid, [true, false, true, false]);
    assert!(tried.failures.len() == 2 && tried.failures[&1].contains("blew up"), "{:?}", tried.failures);
    assert_eq!(
        (tried.sequence(2), tried.row(1, 0), tried.row(3, 1)),
        (tried.sequence(0), tried.row(0, 0), tried.row(0, 1))
    );
    assert!(tried.sequence(1).unwrap()[3..].iter().chain(tried.row(3, 2).unwrap()).all(|value| value.is_nan()));
    assert_eq!(world.status().await.unwrap().failure, "");
}

#[tokio::test]
async fn a_result_over_4_mib_reaches_a_stock_client() {
    let server = Server::start(&["--paused"]);
    let world = create(&server.client().await, SceneSource::text(rain(10)), RunPolicy::default()).await;
    let observe = vec![state(), bodies("*").position()];
    let plan = Rollout::default().count(8).length(50);
    let tried = world.rollout(vec![], observe.clone(), plan).await.unwrap();
    assert!(size_of_val(&*tried.observations) > 4 << 20);

    let request = v1::RolloutRequest {
        world: world.name().into(),
        observe: observe.clone(),
        count: 8,
        length: 50,
        ..Default::default()
    };
    let mut stream = stock_client(&server).await.rollout(request).await.unwrap().into_inner();
    let mut pieces = 0;
    while stream.message().await.unwrap().is_some() {
        pieces += 1;
    }
    assert!(pieces > 4);
    world.step(50).await.unwrap();
    assert_eq!(tried.row(7, 49).unwrap(), world.read_values(observe).await.unwrap().values);
}

#[tokio::test]
async fn a_wrong_request_is_refused_by_its_field() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &[]).await;
    let binding = cartpole::bind(&world).await;
    let two = [world.checkpoint("").await.unwrap(), world.checkpoint("").await.unwrap()];
    let plan = Rollout::default().count(3).length(2).actions(&[0.0; 6]);
    for (field, wrong) in [
        ("count", plan.count(0)),
        ("length", plan.length(0)),
        ("actions", plan.actions(&[0.0; 5])),
        ("actions", plan.actions(&[0.0; 12])),
        ("actions[4]", plan.actions(&[0.0, 0.0, 0.0, 0.0, f64::NAN, 0.0])),
        ("ticks", plan.ticks(10_001)),
        ("checkpoints", plan.checkpoints(&two)),
        ("starts", plan.start(&[state()]).starts(&[0.0; 4])),
        ("start", plan.start(&[state()])),
        ("expiry", plan.expiry(-1.0)),
    ] {
        let fault = refusal(binding.rollout(wrong).await);
        assert!(fault.kind() == FaultKind::InvalidArgument && fault.field().starts_with(field), "{field}: {fault}");
    }
    let vast = refusal(binding.rollout(Rollout::default().count(u32::MAX).length(u32::MAX)).await);
    assert_eq!(vast.kind(), FaultKind::ResourceExhausted);
    let (name, checkpoints) = (world.name().to_owned(), vec![two[0].name().to_owned()]);
    let both = v1::RolloutRequest { world: name, checkpoints, count: 1, length: 1, ..Default::default() };
    let refused = stock_client(&server).await.rollout(both).await.unwrap_err();
    assert!(refused.message().contains("cannot be given with checkpoints"), "{refused}");

    world.apply(vec![spawn("{name: extra, shape: {sphere: 0.1}, position: [0, 5, 5]}")]).await.unwrap();
    let unlike = [two[0].clone(), world.checkpoint("").await.unwrap()];
    let mixed = Rollout::default().count(2).checkpoints(&unlike);
    assert_eq!(refusal(world.rollout(vec![], vec![bodies("*").position()], mixed).await).field(), "checkpoints[1]");
    assert_eq!(world.rollout(vec![], cartpole::observe(), mixed).await.unwrap().valid, [true; 2]);
    assert_eq!(binding.rollout(plan).await.unwrap().valid, [true; 3]);
}
