//! Flat states, live parameters, and running until something happens.

use tickd_client::select::{self, bodies, joints};
use tickd_client::until;
use tickd_client::v1::{AtRest, BodyParameters, RunPolicy, SceneSource, SetParameters};
use tickd_tests::scenes::{BALL, create};
use tickd_tests::{Server, cartpole};

use crate::refusal;

#[tokio::test]
async fn a_flat_state_carries_one_world_s_motion_to_another() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let ball = async || create(&client, SceneSource::text(BALL), RunPolicy::default()).await;
    let cartpole = async || cartpole::create(&client, &[]).await;
    for (from, to, width) in [(ball().await, ball().await, 13), (cartpole().await, cartpole().await, 4)] {
        from.step(20).await.unwrap();
        let state = from.read_values(vec![select::state()]).await.unwrap();
        assert_eq!((state.tick, state.values.len()), (20, width));
        to.set_values(vec![select::state()], &state.values).await.unwrap();
        let (ahead, copy) = (from.step(10).await.unwrap(), to.step(10).await.unwrap());
        for (one, other) in ahead.bodies.iter().zip(&copy.bodies) {
            assert!(one.position.iter().zip(other.position).all(|(a, b)| (a - b).abs() < 1e-4), "{one:?}, {other:?}");
        }
        let message = refusal(to.set_values(vec![select::state()], &[0.0]).await).to_string();
        assert!(message.contains(&width.to_string()), "{message}");
    }
}

#[tokio::test]
async fn parameters_change_the_motion_until_a_reset() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &[]).await;
    let parameters = || vec![bodies("cart").mass(), joints("hinge").damping(), select::gravity()];
    let before = world.read_values(parameters()).await.unwrap().values;

    world.set_values(parameters(), &[2.0, 0.5, 0.0, 0.0, -1.0]).await.unwrap();
    let heavy = BodyParameters { body: Some("cart".into()), mass: Some(100.0), ..Default::default() };
    world.set_parameters(SetParameters { bodies: vec![heavy], ..Default::default() }).await.unwrap();
    assert_eq!(world.read_values(parameters()).await.unwrap().values, [100.0, 0.5, 0.0, 0.0, -1.0]);
    let speed = cartpole::bind(&world).await.step(&[30.0]).await.unwrap().values[2];
    assert!((speed / (30.0 / 100.0 / 60.0) - 1.0).abs() < 0.01, "{speed}");

    world.reset().await.unwrap();
    assert_eq!(world.read_values(parameters()).await.unwrap().values, before);
}

#[tokio::test]
async fn a_run_stops_at_the_first_tick_at_which_a_condition_holds() {
    let server = Server::start(&["--paused"]);
    let scene = "bodies:
      - {name: floor, shape: plane}
      - {name: gate, kind: fixed, position: [0, 0, 2], colliders: [{shape: {box: [1, 1, 0.2]}, trigger: true}]}
      - {name: crate, shape: {box: [0.2, 0.2, 0.2]}, position: [0, 0, 5]}";
    let world = create(&server.client().await, SceneSource::text(scene), RunPolicy::default()).await;
    let is_just_after_falling = |time: f64, metres: f64| (time - (2.0 * metres / 9.81).sqrt() - 0.008).abs() < 0.017;
    let landed = || until::contact("crate", "fl*");

    let limited = world.run_until(vec![landed()], 0.1).await.unwrap();
    assert_eq!((limited.met, limited.state.tick), (None, 6));
    let timed = world.run_until(vec![landed(), until::time(0.5)], 10.0).await.unwrap();
    assert_eq!((timed.met, timed.state.tick), (Some(1), 30));
    let entered = world.run_until(vec![landed(), until::trigger("gate", "*")], 10.0).await.unwrap();
    assert!(entered.met == Some(1) && is_just_after_falling(entered.state.time, 2.8), "{entered:?}");
    let touched = world.run_until(vec![landed()], 10.0).await.unwrap();
    assert!(touched.met == Some(0) && is_just_after_falling(touched.state.time, 4.9), "{touched:?}");
    let rested = world.run_until(vec![until::at_rest(AtRest::default())], 10.0).await.unwrap();
    assert!(rested.met == Some(0) && (0.25..2.0).contains(&(rested.state.time - touched.state.time)), "{rested:?}");

    let message = refusal(world.run_until(vec![until::contact("crate", "wall")], 1.0).await).to_string();
    assert!(message.contains("until[0]") && message.contains("wall"), "{message}");
}
