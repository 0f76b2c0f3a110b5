//! A scene's files reach the server through the client, and in no other way.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tickd_client::v1::{self, asset, shape};
use tickd_client::{Client, FaultKind, MeshData, scene_source};
use tickd_tests::robots::{PENDULUM, PENDULUM_MESH, pyramid_stl, write_pendulum};
use tickd_tests::scenes::create;
use tickd_tests::{Folder, Server};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::refusal;
use crate::watch::stock_client;

#[tokio::test]
async fn a_robot_loads_from_its_uploads_and_never_from_the_servers_disk() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let urdf = write_pendulum(&folder);
    let by_whole_path = PENDULUM.replace("package://", &folder.path("").display().to_string());
    let source = scene_source(folder.write(urdf.to_str().unwrap(), by_whole_path)).unwrap();
    let load = async |source| {
        let request = v1::LoadSceneRequest { source: Some(source), ..Default::default() };
        stock_client(&server).await.load_scene(request).await
    };
    let unanswered = load(source.clone()).await.unwrap_err();
    assert!(unanswered.message().contains("épaule.stl"), "{unanswered}");

    let answered = server.client().await.upload(source).await.unwrap();
    drop(folder);
    load(answered).await.unwrap();
    let state = server.default_world().await.step(60).await.unwrap();
    assert!(state.body("base").unwrap().position[2] > -0.01, "the mesh keeps the base above the floor: {state:?}");
}

/// A client whose connection goes through a relay, and the count of the bytes that it has sent.
async fn metered_client(server: &Server) -> (Client, Arc<AtomicUsize>) {
    let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, sent) = (relay.local_addr().unwrap().to_string(), Arc::new(AtomicUsize::new(0)));
    let (mut from_server, mut to_server) = TcpStream::connect(&server.address).await.unwrap().into_split();
    let meter = sent.clone();
    tokio::spawn(async move {
        let (mut from_client, mut to_client) = relay.accept().await.unwrap().0.into_split();
        tokio::spawn(async move { tokio::io::copy(&mut from_server, &mut to_client).await });
        let mut buffer = vec![0; 1 << 16];
        while let Ok(count @ 1..) = from_client.read(&mut buffer).await {
            meter.fetch_add(count, Ordering::SeqCst);
            to_server.write_all(&buffer[..count]).await.unwrap();
        }
    });
    (Client::connect(&address).await.unwrap(), sent)
}

#[tokio::test]
async fn a_file_is_uploaded_once_whatever_it_is_called_and_again_when_it_changes() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let mesh = pyramid_stl(15_000);
    folder.write("cone.stl", &mesh);
    folder.write("copy.stl", &mesh);
    let text =
        "bodies: [{name: a, visuals: [{shape: {mesh: cone.stl}}, {shape: {mesh: copy.stl}}], shape: {sphere: 1}}]";
    let source = scene_source(folder.write("scene.yaml", text)).unwrap();
    let meshes_sent = async || {
        let (client, sent) = metered_client(&server).await;
        create(&client, source.clone(), Default::default()).await;
        (sent.load(Ordering::SeqCst) as f64 / mesh.len() as f64 * 10.0).round() / 10.0
    };
    assert_eq!([meshes_sent().await, meshes_sent().await], [1.0, 0.0]);
    folder.write("copy.stl", pyramid_stl(15_001));
    assert_eq!(meshes_sent().await, 1.0);
}

#[tokio::test]
async fn a_mesh_of_several_chunks_comes_back_as_an_asset() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    folder.write("cone.stl", pyramid_stl(40_000));
    let text = "bodies: [{name: a, visuals: [{shape: {mesh: cone.stl}}], shape: {sphere: 1}}]";
    let source = scene_source(folder.write("scene.yaml", text)).unwrap();
    let world = create(&server.client().await, source, Default::default()).await;
    let body = world.describe().await.unwrap().bodies.remove(0).body.unwrap();
    let Some(v1::Shape { kind: Some(shape::Kind::Mesh(shape)) }) = &body.visuals[0].shape else { panic!("{body:?}") };

    let asset = world.asset(&shape.asset).await.unwrap();
    assert!(prost::Message::encoded_len(&asset) > 1 << 20);
    let Some(asset::Kind::Mesh(mesh)) = asset.kind else { panic!("not a mesh") };
    assert_eq!(MeshData::unpack(&mesh).unwrap().triangles.len(), 80_000);
    assert_eq!(refusal(world.asset("unknown").await).kind(), FaultKind::NotFound);
}

#[tokio::test]
async fn a_missing_collider_lists_the_paths_tried_and_an_option_makes_it_a_warning() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let source = scene_source(write_pendulum(&folder)).unwrap();
    std::fs::remove_file(folder.path(PENDULUM_MESH)).unwrap();
    let client = server.client().await;
    let message = refusal(client.load_keeping_policy("default", source.clone(), Default::default()).await).to_string();
    assert!(message.contains(folder.path(PENDULUM_MESH).to_str().unwrap()), "{message}");

    let source = v1::SceneSource { allow_missing_meshes: true, ..source };
    let warnings = client.load_keeping_policy("default", source, Default::default()).await.unwrap().warnings;
    assert!(warnings.iter().any(|warning| warning.contains("épaule.stl")), "{warnings:?}");
}

const YAML: &str = "bodies:
  - {name: floor, shape: plane}
  - name: épaule
    shape: {mesh: pendulum/meshes/épaule.stl}
    position: [0, 0, 1]
    rotation: {rpy_deg: [20, 0, 0]}
";

const MJCF: &str = r#"<mujoco>
  <compiler meshdir="pendulum/meshes"/>
  <asset><mesh name="part" file="épaule.stl" scale="0.1 0.1 0.1"/></asset>
  <worldbody>
    <body name="épaule" pos="0 0 1"><joint axis="0 1 0"/><geom type="mesh" mesh="part" pos="0.3 0 0"/></body>
  </worldbody>
</mujoco>
"#;

#[tokio::test]
async fn line_endings_encodings_and_odd_paths_give_the_same_world() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let client = server.client().await;
    for (file, text) in [("scene.yaml", YAML), ("robot.urdf", PENDULUM), ("model.xml", MJCF)] {
        let outcome = async |place: &str, content: Vec<u8>| {
            folder.write(&format!("{place}/{PENDULUM_MESH}"), pyramid_stl(4));
            let source = scene_source(folder.write(&format!("{place}/{file}"), content)).unwrap();
            let world = create(&client, source, Default::default()).await;
            let (start, end) = (world.hash().await.unwrap(), world.step(30).await.unwrap());
            assert_ne!(start, end.hash, "{file} moves");
            (end.hash, end.names)
        };
        let expected = outcome("plain", text.into()).await;
        let (windows, marked) = (text.replace('\n', "\r\n"), format!("\u{feff}{text}"));
        let marked_windows = format!("\u{feff}{windows}");
        for (place, content) in [
            ("crlf", windows.into()),
            ("mark", marked.clone().into()),
            ("utf-16le", marked_windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("utf-16be", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            ("mes modèles/bras (é) 100%", text.into()),
        ] {
            assert_eq!(outcome(place, content).await, expected, "{file} as {place}");
        }
    }
}
