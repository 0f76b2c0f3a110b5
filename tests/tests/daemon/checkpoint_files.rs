//! Checkpoints as files: taken to another server, damaged, or written by another tickd.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use tickd_client::select::joints;
use tickd_client::v1::{self, RunPolicy, SceneSource, asset};
use tickd_client::{Client, Error, FaultKind, World, scene_source};
use tickd_tests::checkpoint_file::{self, HEADER_BYTES, MAGIC_BYTES};
use tickd_tests::robots::{PENDULUM_MESH, pyramid_stl, write_pendulum};
use tickd_tests::scenes::{BALL, create, hashes, rain};
use tickd_tests::{Folder, Proxy, Server};

use crate::refusal;
use crate::watch::stock_client;

/// Three pendulums that share a mesh: one from the scene, one spawned, and one that is due at tick 40.
async fn pendulums(client: &Client) -> World {
    let folder = Folder::empty();
    write_pendulum(&folder);
    folder.write(PENDULUM_MESH, pyramid_stl(200));
    let scene = |name: &str, x: u32, bodies: &str| {
        let model = format!("{{name: {name}, file: pendulum/urdf/pendulum.urdf, position: [{x}, 0, 0.1]}}");
        scene_source(folder.write("scene.yaml", format!("{{models: [{model}], bodies: [{bodies}]}}"))).unwrap()
    };
    let world = create(client, scene("a", 0, "{name: floor, shape: plane}"), RunPolicy::default()).await;
    world.step(5).await.unwrap();
    world.spawn(scene("b", 2, "")).await.unwrap();
    let source = Some(client.upload(scene("c", 4, "")).await.unwrap());
    world.schedule(40, vec![v1::Spawn { source }.into()]).await.unwrap();
    world.set_values(vec![joints("a/shoulder").effort()], &[-1.0]).await.unwrap();
    world.step(15).await.unwrap();
    world
}

#[tokio::test]
async fn a_file_restores_in_a_server_that_never_saw_the_scene_and_holds_each_mesh_once() {
    let (first, folder) = (Server::start(&["--paused"]), Folder::empty());
    let (world, path) = (pendulums(&first.client().await).await, folder.path("trois pendules é.tickd"));
    let saved = world.save(&path).await.unwrap();
    assert!(world.client().checkpoints().await.unwrap().is_empty());
    let description = world.describe().await.unwrap();
    let unbroken = hashes(&world, 60).await;
    let start = world.reset().await.unwrap().hash;
    drop(first);

    let second = Server::start(&["--paused"]);
    let restored = second.default_world().await.restore_file(&path, RunPolicy::default()).await.unwrap();
    let world = restored.world;
    assert_eq!((restored.status.tick, restored.warnings, world.hash().await.unwrap()), (20, vec![], saved.hash));
    assert!(world.client().checkpoints().await.unwrap().is_empty());
    assert_eq!(world.describe().await.unwrap().bodies, description.bodies);
    assert_eq!(hashes(&world, 60).await, unbroken);
    assert!(world.state().await.unwrap().body("c/arm").is_some());

    let file = fs::read(&path).unwrap();
    let [mesh] = &checkpoint_file::contents(&file).assets[..] else { panic!("expected one asset") };
    assert_eq!(world.asset(&mesh.id).await.unwrap(), *mesh);
    let Some(asset::Kind::Mesh(v1::Mesh { positions: Some(positions), .. })) = &mesh.kind else { panic!("no mesh") };
    assert_eq!(file.windows(positions.data.len()).filter(|bytes| *bytes == positions.data).count(), 1);
    assert_eq!(world.reset().await.unwrap().hash, start);
}

#[tokio::test]
async fn a_large_file_travels_in_pieces_and_through_cuts() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let world = create(&server.client().await, SceneSource::text(rain(120)), RunPolicy::default()).await;
    world.step(1).await.unwrap();
    let saved = world.checkpoint("large").await.unwrap();
    let request = v1::DownloadCheckpointRequest { checkpoint: "large".into() };
    let mut stream = stock_client(&server).await.download_checkpoint(request).await.unwrap().into_inner();
    let mut file = Vec::new();
    while let Some(piece) = stream.message().await.unwrap() {
        file.extend(piece.data);
    }
    assert!(file.len() > 4 << 20, "{} bytes", file.len());

    let proxy = Proxy::cutting_replies(&server, 2, 3 << 19).await;
    let far = proxy.client().await.checkpoints().await.unwrap().remove(0);
    assert_eq!(far.save(folder.path("a.tickd")).await.unwrap(), file.len() as u64);
    assert!(fs::read(folder.path("a.tickd")).unwrap() == file);
    assert_eq!((proxy.cuts(), folder.names()), (2, vec!["a.tickd".to_owned()]));
    assert_eq!(world.client().upload_checkpoint(file).await.unwrap().info.hash, saved.info.hash);
}

#[tokio::test]
async fn a_flipped_bit_or_a_cut_is_an_error_and_changes_nothing() {
    let server = Server::start(&["cartpole", "--paused"]);
    let (client, world) = (server.client().await, server.default_world().await);
    let state = world.step(10).await.unwrap();
    let file = world.checkpoint("").await.unwrap().download().await.unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    let inside: Vec<_> = (0..150).map(|_| random.usize(..file.len())).collect();
    for place in (0..32).chain(inside).chain(file.len() - 32..file.len()) {
        let mut flipped = file.clone();
        flipped[place] ^= 1 << random.u8(..8);
        let fault = refusal(client.upload_checkpoint(flipped).await);
        let expected = match place {
            ..MAGIC_BYTES => [FaultKind::InvalidArgument; 2],
            MAGIC_BYTES..HEADER_BYTES => [FaultKind::FailedPrecondition, FaultKind::DataLoss],
            _ => [FaultKind::DataLoss; 2],
        };
        assert!(expected.contains(&fault.kind()), "a flip in byte {place}: {fault}");

        let fault = refusal(client.upload_checkpoint(&file[..place]).await);
        let expected = if place == 0 { FaultKind::InvalidArgument } else { FaultKind::DataLoss };
        assert_eq!(fault.kind(), expected, "a cut at byte {place}: {fault}");
    }
    assert_eq!(refusal(client.upload_checkpoint([&file[..], b"\n"].concat()).await).kind(), FaultKind::DataLoss);
    assert!(refusal(client.upload_checkpoint(BALL.as_bytes()).await).problem().contains("not a tickd checkpoint"));
    assert_eq!((world.state().await.unwrap(), client.checkpoints().await.unwrap().len()), (state, 1));
}

#[tokio::test]
async fn a_newer_format_is_refused_by_its_version() {
    let server = Server::start(&["cartpole", "--paused"]);
    let file = server.default_world().await.checkpoint("").await.unwrap().download().await.unwrap();
    assert!(checkpoint_file::with_version(&file, 1) == file);
    let fault = refusal(server.client().await.upload_checkpoint(checkpoint_file::with_version(&file, 7)).await);
    assert_eq!(fault.kind(), FaultKind::FailedPrecondition);
    assert!(fault.problem().contains("format version 7") && fault.remedy().contains("upgrade"), "{fault}");
}

#[tokio::test]
async fn another_engines_file_opens_from_its_portable_part_and_says_so() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let world = pendulums(&client).await;
    let file = world.checkpoint("").await.unwrap().download().await.unwrap();
    let foreign = client.upload_checkpoint(checkpoint_file::with_engine(&file, "rapier 9.9")).await.unwrap();
    assert!(!foreign.info.exact);
    let restored = client.world("foreign").restore(&foreign).await.unwrap();
    let forked = foreign.fork("", RunPolicy::default()).await.unwrap();
    for warnings in [&foreign.warnings, &restored.warnings, &forked.warnings] {
        assert!(
            matches!(&warnings[..], [why] if why.contains("not exact") && why.contains("rapier 9.9")),
            "{warnings:?}"
        );
    }

    // The lost contacts make it drift, but a lost effort or a lost spawn would show at once.
    for (ticks, tolerance) in [(0, 1e-5), (30, 0.02)] {
        let (exact, near) = (world.step(ticks).await.unwrap(), restored.world.step(ticks).await.unwrap());
        assert_eq!((near.tick, near.time, &near.names), (exact.tick, exact.time, &exact.names));
        let places = |state: &tickd_client::State| {
            let bodies = state.bodies.iter().flat_map(|body| body.position.map(f64::from));
            bodies.chain(state.joints.iter().map(|joint| joint.position)).collect::<Vec<_>>()
        };
        for (near, exact) in places(&near).into_iter().zip(places(&exact)) {
            assert!((near - exact).abs() < tolerance, "after {ticks} ticks: {near} against {exact}");
        }
    }
}

#[tokio::test]
async fn a_save_goes_through_a_link_keeps_permissions_and_replaces_only_plain_files() {
    let (server, folder) = (Server::start(&["cartpole", "--paused"]), Folder::empty());
    let saved = server.default_world().await.checkpoint("").await.unwrap();
    let (real, link) = (folder.write("runs/real.tickd", "earlier"), folder.path("latest.tickd"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    saved.save(&link).await.unwrap();
    assert!(link.is_symlink() && fs::read(&real).unwrap() == saved.download().await.unwrap());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);

    let error = saved.save(folder.path("runs")).await.unwrap_err();
    assert!(matches!(error, Error::Save { .. }) && error.to_string().ends_with("runs: it is not a plain file"));
}
