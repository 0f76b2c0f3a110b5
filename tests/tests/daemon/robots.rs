//! Joints, events, models and queries, through the Rust client.

use tickd_client::v1::{self, EventKind, SceneSource};
use tickd_client::{WatchOptions, World, scene_source};
use tickd_tests::robots::write_pendulum;
use tickd_tests::scenes::create;
use tickd_tests::{Folder, PATIENCE, Server};

use crate::refusal;

async fn fixed_pendulum(server: &Server) -> World {
    let folder = Folder::empty();
    let source = SceneSource { fixed_base: true, ..scene_source(write_pendulum(&folder)).unwrap() };
    create(&server.client().await, source, Default::default()).await
}

async fn view_at(watcher: &mut tickd_client::Watcher, tick: u64) -> std::sync::Arc<tickd_client::View> {
    loop {
        let view = tokio::time::timeout(PATIENCE, watcher.next()).await.unwrap().unwrap();
        if view.status.tick == tick {
            return view;
        }
    }
}

#[tokio::test]
async fn a_watch_gives_the_joints_that_a_state_gives() {
    let server = Server::start(&["--paused"]);
    let world = fixed_pendulum(&server).await;
    let mut watcher = world.watch(WatchOptions::default()).await.unwrap();
    for _ in 0..2 {
        let state = world.step(8).await.unwrap();
        let shoulder = state.joint("shoulder").unwrap();
        assert!(shoulder.position > 0.1 && shoulder.velocity > 1.0, "it swings down: {shoulder:?}");
        assert_eq!(view_at(&mut watcher, state.tick).await.joint("shoulder"), Some(shoulder));
    }
}

#[tokio::test]
async fn a_watch_that_skips_frames_still_gets_every_event_of_a_step() {
    let server = Server::start(&["--paused"]);
    let scene = "bodies:
      - {name: floor, shape: plane}
      - {name: gate, kind: fixed, trigger: true, shape: {box: [1, 1, 0.2]}, position: [0, 0, 1]}
      - {name: ball, shape: {sphere: 0.1}, position: [0, 0, 2]}";
    let world = create(&server.client().await, SceneSource::text(scene), Default::default()).await;
    let mut watcher = world.watch(WatchOptions::default().hz(2.0).events(true)).await.unwrap();
    watcher.next().await.unwrap();

    let options = tickd_client::StepOptions::default().events(true);
    let tickd_client::Outcome { state, events: stepped, .. } = world.step_with(90, options).await.unwrap();
    let story: Vec<_> = stepped.events.iter().map(|it| (it.kind(), it.body.as_str(), it.other.as_str())).collect();
    let expected = [
        (EventKind::TriggerEnter, "gate", "ball"),
        (EventKind::TriggerExit, "gate", "ball"),
        (EventKind::ContactBegin, "floor", "ball"),
    ];
    assert_eq!((story, stepped.missed), (expected.into(), 0));
    assert!((stepped.events[2].time - (2.0 * 1.9 / 9.81_f64).sqrt()).abs() < 0.02, "{stepped:?}");

    view_at(&mut watcher, state.tick).await;
    assert_eq!(watcher.take_events(), stepped);
}

#[tokio::test]
async fn a_model_is_spawned_into_a_running_world_and_removed_again() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    write_pendulum(&folder);
    let scene = "models: [{name: left, file: pendulum/urdf/pendulum.urdf, fixed_base: true, position: [3, 0, 0]}]";
    let model = scene_source(folder.write("left.yaml", scene)).unwrap();
    let world = fixed_pendulum(&server).await;
    let mut watcher = world.watch(WatchOptions::default()).await.unwrap();
    let before = world.step(5).await.unwrap();

    assert_eq!(world.spawn(model.clone()).await.unwrap().spawned.len(), 2);
    let state = world.step(5).await.unwrap();
    let swung = state.joint("left/shoulder").unwrap().position;
    assert!((swung - before.joint("shoulder").unwrap().position).abs() < 1e-4, "it starts as the first did");
    assert_eq!(state.body("left/base").unwrap().position[0], 3.0);
    assert_eq!(view_at(&mut watcher, 10).await.joint("left/shoulder"), state.joint("left/shoulder"));
    assert!(refusal(world.spawn(model).await).to_string().contains("left"));

    world.remove_model("left").await.unwrap();
    let state = world.step(1).await.unwrap();
    assert_eq!((&state.names, &state.joint_names), (&before.names, &before.joint_names));
    let view = view_at(&mut watcher, 11).await;
    assert_eq!((&view.bodies, &view.joints), (&state.bodies, &state.joints));
    assert!(refusal(world.remove_model("left").await).to_string().contains("left"));
}

#[tokio::test]
async fn joint_commands_and_queries_agree_with_the_pendulums_arithmetic() {
    let server = Server::start(&["--paused"]);
    let world = fixed_pendulum(&server).await;
    let near = |value: f64, expected: f64| assert!((value - expected).abs() < 2e-3, "{value} is not {expected}");
    let (joint, body) = (|| "shoulder".to_owned(), || "arm".to_owned());
    let weight_torque = 0.5 * 9.81 * 0.3;

    let needed = world.inverse_dynamics(v1::InverseDynamicsRequest { body: body(), ..Default::default() }).await;
    near(needed.unwrap().efforts[0], -weight_torque);
    let inertia = world.mass_matrix(v1::GetMassMatrixRequest { body: body(), ..Default::default() }).await;
    near(inertia.unwrap().mass_matrix.unwrap().values[0], 0.01 + 0.5 * 0.3 * 0.3);

    let teleport = v1::JointValues { joint: joint(), position: Some(1.0), ..Default::default() };
    world.set_joint_state(v1::SetJointState { joints: vec![teleport] }).await.unwrap();
    near(world.state().await.unwrap().joint("shoulder").unwrap().position, 1.0);

    let gains = v1::JointGains { joint: joint(), kp: Some(100.0), kd: Some(5.0), ..Default::default() };
    world.set_gains(v1::SetGains { joints: vec![gains] }).await.unwrap();
    let target = v1::JointTarget { joint: joint(), position: Some(0.0), ..Default::default() };
    world.set_targets(v1::SetTargets { joints: vec![target], ..Default::default() }).await.unwrap();
    near(world.advance(2.0).await.unwrap().joint("shoulder").unwrap().position, weight_torque / 100.0);

    world.remove_joint("shoulder").await.unwrap();
    let state = world.advance(0.3).await.unwrap();
    assert!(state.joints.is_empty() && state.body("arm").unwrap().velocity[2] < -2.5, "{state:?}");
}
