use std::sync::Arc;

use tickd_client::v1::simulation_service_client::SimulationServiceClient;
use tickd_client::v1::{self, Encoding, Frame, Remove, RunMode, RunPolicy, SceneSource, SetBody, watch_response::Part};
use tickd_client::{View, WatchOptions, Watcher, World, WorldOptions};
use tickd_tests::scenes::{create, rain, server_driven, spawn};
use tickd_tests::{Server, eventually};
use tonic::Streaming;
use tonic::transport::{Channel, Endpoint};

/// A generated client with gRPC's stock limits, on a connection of its own.
pub async fn stock_client(server: &Server) -> SimulationServiceClient<Channel> {
    SimulationServiceClient::new(
        Endpoint::from_shared(format!("http://{}", server.address)).unwrap().connect().await.unwrap(),
    )
}

async fn raw_watch(server: &Server, world: &str, encoding: Encoding) -> Streaming<v1::WatchResponse> {
    let request =
        v1::WatchRequest { world: world.into(), hz: Some(0.0), encoding: encoding.into(), ..Default::default() };
    stock_client(server).await.watch(request).await.unwrap().into_inner()
}

async fn next_frame(stream: &mut Streaming<v1::WatchResponse>) -> Frame {
    match stream.message().await.unwrap().unwrap().part {
        Some(Part::Frame(frame)) => frame,
        other => panic!("expected a whole frame, got {other:?}"),
    }
}

/// A stream that is never read, once every buffer on its way is full, and its world, which goes on ticking.
pub async fn stalled_watcher(server: &Server) -> (Streaming<v1::WatchResponse>, World) {
    let world = create(&server.client().await, SceneSource::text(rain(20)), server_driven(RunMode::HeadlessFast)).await;
    let stream = raw_watch(server, world.name(), Encoding::Plain).await;
    let mut last = world.status().await.unwrap();
    eventually("the stream stalls", async || {
        let status = world.status().await.unwrap();
        if status.frames_served != last.frames_served {
            last = status;
            return None;
        }
        (status.frames_served > 10 && status.tick > last.tick + 1000).then_some(())
    })
    .await;
    (stream, world)
}

pub async fn assert_catches_up(watcher: &mut Watcher, world: &World) -> Arc<View> {
    let state = world.state().await.unwrap();
    let is_current = |it: &Arc<View>| {
        (it.status.epoch, it.status.tick, it.status.revision) == (state.epoch, state.tick, state.revision)
    };
    let view =
        eventually("the watcher catches up", async || Some(watcher.next().await.unwrap()).filter(is_current)).await;
    assert_eq!(view.bodies, state.bodies);
    assert_eq!(*view.description, world.describe().await.unwrap());
    view
}

#[tokio::test]
async fn a_watcher_that_never_reads_costs_no_frames_and_no_memory() {
    let server = Server::start(&["--paused"]);
    let (stream, world) = stalled_watcher(&server).await;
    let (before, memory_before) = (world.status().await.unwrap(), server.process.resident_kib());
    // Kept for the watcher, these ticks would be over 100 MiB.
    let after =
        eventually("it ticks on", async || world.status().await.ok().filter(|it| it.tick > before.tick + 5000)).await;
    assert_eq!((after.watchers, after.frames_served), (1, before.frames_served));
    assert!(server.process.resident_kib() < memory_before + 2048);

    drop(stream);
    eventually("the watcher is let go", async || (world.status().await.unwrap().watchers == 0).then_some(())).await;
}

#[tokio::test]
async fn watchers_that_join_late_or_skip_frames_end_with_the_servers_bodies_and_poses() {
    let server = Server::start(&["pile", "--paused"]);
    let world = server.default_world().await;
    let watch = async |hz| world.watch(WatchOptions::default().hz(hz)).await.unwrap();
    let mut watchers = vec![watch(0.0).await, watch(1.0).await];
    for watcher in &mut watchers {
        watcher.next().await.unwrap();
    }
    for round in 0..30 {
        let mut commands = vec![spawn(&format!("{{name: new.{round}, shape: {{sphere: 0.1}}, position: [0, 0, 7]}}"))];
        commands.push(Remove { body: Some(format!("crate.{round}").as_str().into()) }.into());
        world.step_with(20, commands).await.unwrap();
    }
    let teleport = SetBody { body: Some("ball.0".into()), position: Some([9.0; 3].into()), ..Default::default() };
    world.step_with(3, vec![teleport.into()]).await.unwrap();
    for watcher in &mut watchers {
        let view = assert_catches_up(watcher, &world).await;
        let teleported: Vec<_> = view.bodies.iter().zip(&view.teleports).filter(|(_, count)| **count > 0).collect();
        assert_eq!(teleported, [(view.body("ball.0").unwrap(), &1)]);
    }

    watchers.push(watch(60.0).await);
    server
        .client()
        .await
        .load_keeping_policy("default", SceneSource::builtin("demo"), WorldOptions::default())
        .await
        .unwrap();
    world.step(50).await.unwrap();
    watchers.push(watch(60.0).await);
    for watcher in &mut watchers {
        assert_catches_up(watcher, &world).await;
    }
}

#[tokio::test]
async fn a_frame_holds_only_what_changed() {
    let server = Server::start(&["--paused"]);
    let scene = "bodies: [{name: floor, shape: plane}, {name: ball, shape: {sphere: 0.1}, position: [0, 0, 9]}]";
    let world = create(&server.client().await, SceneSource::text(scene), RunPolicy::default()).await;
    let mut stream = raw_watch(&server, world.name(), Encoding::Plain).await;
    let mut next = async || {
        let frame = next_frame(&mut stream).await;
        (frame.description.is_some(), frame.bodies.into_iter().map(|body| body.name).collect::<Vec<_>>().join(" "))
    };
    assert_eq!(next().await, (true, "floor ball".into()));
    world.step(1).await.unwrap();
    assert_eq!(next().await, (false, "ball".into()));
    world.set_real_time_factor(2.0).await.unwrap();
    assert_eq!(next().await, (false, "".into()));
    world.apply(vec![spawn("{name: new, shape: {sphere: 1}}")]).await.unwrap();
    assert_eq!(next().await, (true, "new".into()));
    world.reset().await.unwrap();
    assert_eq!(next().await, (true, "floor ball".into()));
}

#[tokio::test]
async fn the_largest_world_reaches_a_client_with_stock_limits() {
    let server = Server::start(&["--paused"]);
    let world = create(&server.client().await, SceneSource::text(rain(223)), RunPolicy::default()).await;
    let mut stream = raw_watch(&server, world.name(), Encoding::Packed).await;
    let mut bytes = Vec::new();
    loop {
        let Some(Part::Chunk(chunk)) = stream.message().await.unwrap().unwrap().part else { panic!("not a chunk") };
        bytes.extend(chunk.data);
        if chunk.last {
            break;
        }
    }
    assert!(bytes.len() > 4 << 20);
    assert_eq!(
        <Frame as prost::Message>::decode(bytes.as_slice()).unwrap().description.unwrap().bodies.len(),
        223 * 223
    );

    let format = Some(v1::StateFormat { encoding: Encoding::Packed.into(), known_names_key: 0 });
    let reply = stock_client(&server)
        .await
        .get_state(v1::GetStateRequest { world: world.name().into(), format, tick: None })
        .await;
    assert_eq!(reply.unwrap().into_inner().state.unwrap().names.len(), 223 * 223);
    assert_catches_up(&mut world.watch(WatchOptions::default().hz(None)).await.unwrap(), &world).await;
}

#[tokio::test]
async fn a_compact_watch_rounds_only_the_bodies_that_moved_within_its_reach() {
    let server = Server::start(&["--paused"]);
    let scene = "bodies:
  - {name: floor, shape: plane, position: [0, 0, 0.0004]}
  - {name: near, shape: &ball {sphere: 0.1}, position: [-1.2344, 0, 9], angular_velocity: [1, -2, 3]}
  - {name: far, shape: *ball, position: [600, 0, 9]}
  - {name: moved, shape: *ball, position: [3, 0, 9]}";
    let world = create(&server.client().await, SceneSource::text(scene), RunPolicy::default()).await;
    let compact = WatchOptions::default().hz(0.0).compact(true);
    let mut watcher = world.watch(compact).await.unwrap();
    watcher.next().await.unwrap();
    world.step(30).await.unwrap();
    while watcher.next().await.unwrap().status.tick < 30 {}
    let teleport = SetBody { body: Some("moved".into()), position: Some([5.0004; 3].into()), ..Default::default() };
    world.apply(vec![teleport.into()]).await.unwrap();

    let is_current = |view: &Arc<View>| view.status.revision == 1;
    let view = eventually("the teleport shows", async || watcher.next().await.ok().filter(is_current)).await;
    let state = world.state().await.unwrap();
    for name in ["floor", "far", "moved"] {
        assert_eq!(view.body(name).unwrap().position, state.body(name).unwrap().position, "{name}");
    }
    let (seen, real) = (view.body("near").unwrap(), state.body("near").unwrap());
    assert_eq!(seen.position, real.position.map(|it| (it * 1000.0).round() / 1000.0));
    assert!(seen.rotation.iter().zip(real.rotation).all(|(seen, real)| (seen - real).abs() < 1e-3));

    let (encoding, compact, velocities) = (Encoding::Packed.into(), true, true);
    let both = v1::WatchRequest { encoding, compact, velocities, ..Default::default() };
    let refusal = stock_client(&server).await.watch(both).await.unwrap_err();
    assert!(refusal.to_string().contains("compact"), "{refusal}");
}
