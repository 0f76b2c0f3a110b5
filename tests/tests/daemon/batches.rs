use tickd_client::select::{self, bodies};
use tickd_client::v1::{RunPolicy, SceneSource, Selector};
use tickd_client::{Batch, BatchOptions, BatchStep, Client, FaultKind};
use tickd_tests::scenes::create;
use tickd_tests::{Server, cartpole};

use crate::refusal;

const COUNT: usize = 5;

fn start() -> Vec<Selector> {
    vec![select::state(), bodies("pole").mass()]
}

async fn cartpoles(client: &Client, threads: u32) -> Batch {
    let (act, observe) = (cartpole::act(), cartpole::observe());
    let options = BatchOptions::default().act(act).observe(observe).start(start()).threads(threads);
    client.create_batch("", SceneSource::builtin("cartpole"), COUNT as u32, options).await.unwrap()
}

fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}

#[tokio::test]
async fn each_world_equals_the_same_world_run_alone_on_one_or_two_threads() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let batches = [cartpoles(&client, 1).await, cartpoles(&client, 2).await];
    assert_eq!(batches.each_ref().map(|batch| batch.status.threads), [1, 2]);
    let mut alone = Vec::new();
    for _ in 0..COUNT {
        let world = cartpole::create(&client, &[]).await;
        alone.push((cartpole::bind(&world).await, world));
    }
    assert_eq!(batches[0].first_observation, alone[0].0.observation().values);
    assert_eq!(batches[0].scene_start, alone[0].1.read_values(start()).await.unwrap().values);

    let mut random = fastrand::Rng::with_seed(4);
    for step in 0..100 {
        let actions: [f64; COUNT] = std::array::from_fn(|_| 20.0 * random.f64() - 10.0);
        let reset: [bool; COUNT] = std::array::from_fn(|index| (step + 3 * index) % 15 == 0);
        let has_starts = step % 2 == 0;
        let (mut starts, mut expected) = (Vec::new(), Vec::new());
        for (index, (binding, world)) in alone.iter_mut().enumerate() {
            if !reset[index] {
                expected.extend(binding.step(&[actions[index]]).await.unwrap().values);
                continue;
            }
            world.reset().await.unwrap();
            if has_starts {
                let row: Vec<_> = batches[0].scene_start.iter().map(|value| value + 0.2 * random.f64()).collect();
                world.set_values(start(), &row).await.unwrap();
                starts.extend(row);
            }
            expected.extend(world.read_values(cartpole::observe()).await.unwrap().values);
        }
        for batch in &batches {
            let plain = BatchStep::default().actions(&actions).reset(&reset);
            let seen = batch.step_with(if starts.is_empty() { plain } else { plain.starts(&starts) }).await;
            assert_eq!(bits(&seen.unwrap().values), bits(&expected), "step {step}");
        }
    }
    for (index, (_, world)) in alone.iter().enumerate() {
        for batch in &batches {
            assert_eq!(batch.world(index).hash().await.unwrap(), world.hash().await.unwrap(), "world {index}");
        }
    }
}

#[tokio::test]
async fn one_world_that_blows_up_is_flagged_and_the_rest_go_on() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let speck = || SceneSource::text("bodies: [{name: speck, shape: {box: [1e-4, 2e-4, 3e-4]}, mass: 1e-9}]");
    let (act, observe) = (vec![bodies("speck").torque()], vec![bodies("speck").position()]);
    let options = BatchOptions::default().act(act).observe(observe.clone());
    let batch = client.create_batch("specks", speck(), 3, options).await.unwrap();
    let alone = create(&client, speck(), RunPolicy::default()).await;

    for torque in [1e15, 0.0] {
        let seen = batch.step([[0.0; 3], [torque; 3], [0.0; 3]].as_flattened()).await.unwrap();
        assert_eq!(Vec::from_iter(seen.failures.keys()), [&1]);
        assert!(seen.failures[&1].contains("\"speck\" blew up"), "{seen:?}");
        assert!(seen.row(1).unwrap().iter().all(|value| value.is_nan()));
        alone.step(1).await.unwrap();
        let fallen = alone.read_values(observe.clone()).await.unwrap().values;
        assert_eq!([seen.row(0), seen.row(2), seen.row(3)], [Some(&fallen[..]), Some(&fallen[..]), None]);
    }
    assert!(batch.world(1).status().await.unwrap().failure.contains("blew up"));

    let seen = batch.step_with(BatchStep::default().reset(&[false, true, false])).await.unwrap();
    assert_eq!((seen.failures.len(), seen.row(1).unwrap()), (0, &batch.first_observation[..]));
}

#[tokio::test]
async fn bad_input_is_named_and_steps_no_world() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let batch = cartpoles(&client, 0).await;
    let one = [true, false, false, false, false];
    for (step, cause) in [
        (BatchStep::default().actions(&[1.0; COUNT - 1]), "actions"),
        (BatchStep::default().actions(&[0.0, 0.0, 0.0, f64::NAN, 0.0]), "slider.effort"),
        (BatchStep::default().reset(&[true]), "reset"),
        (BatchStep::default().reset(&one).starts(&[1.0]), "starts"),
    ] {
        let message = refusal(batch.step_with(step).await).to_string();
        assert!(message.contains(cause), "{step:?}: {message}");
    }
    let status = batch.world(0).status().await.unwrap();
    assert_eq!((status.epoch, status.tick), (0, 0));
    assert_eq!(refusal(batch.world(0).step(1).await).kind(), FaultKind::FailedPrecondition);
    assert_eq!(refusal(batch.world(COUNT).status().await).kind(), FaultKind::NotFound);
    let empty = client.create_batch("", SceneSource::builtin("cartpole"), 0, Default::default()).await;
    assert_eq!(refusal(empty).field(), "count");

    batch.delete().await.unwrap();
    assert_eq!(refusal(batch.step(&[0.0; COUNT]).await).kind(), FaultKind::NotFound);
}
