//! What a client that has gone leaves behind, and the limits on what a live one holds.

use tickd_client::v1::{self, RunPolicy, SceneSource};
use tickd_client::{BindOptions, Client, FaultKind, WatchOptions};
use tickd_tests::scenes::BALL;
use tickd_tests::{Folder, Metrics, Proxy, Server, eventually};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Status};

use crate::refusal;
use crate::watch::stock_client;

async fn held(client: &Client) -> Vec<String> {
    let (worlds, batches) = (client.worlds().await.unwrap(), client.batches().await.unwrap());
    let checkpoints = client.checkpoints().await.unwrap();
    let names = worlds.into_iter().map(|it| it.world).chain(batches.into_iter().map(|it| it.batch));
    names.chain(checkpoints.iter().map(|it| it.name().to_owned())).collect()
}

/// Five things, of every kind that a lease can mark.
async fn make_one_of_each(client: &Client) {
    let world = client.create_world("made", SceneSource::text(BALL), Default::default()).await.unwrap().world;
    world.fork("forked", RunPolicy::default()).await.unwrap();
    client.create_batch("batch", SceneSource::text(BALL), 2, Default::default()).await.unwrap();
    client.upload_checkpoint(world.checkpoint("taken").await.unwrap().download().await.unwrap()).await.unwrap();
}

#[tokio::test]
async fn what_a_dead_client_marked_temporary_goes_and_its_streams_close() {
    let (server, metrics) = Metrics::serve(&["--paused", "--limit", "lease-seconds=1"]);
    let (neighbour, link) = (server.client().await.temporary().await.unwrap(), Proxy::steady(&server).await);
    let lasting = link.client().await;
    let doomed = lasting.temporary().await.unwrap();
    make_one_of_each(&doomed).await;
    let kept = lasting.create_world("kept", SceneSource::text(BALL), Default::default()).await.unwrap().world;
    let _streams =
        (kept.watch(WatchOptions::default()).await.unwrap(), kept.bind(BindOptions::default()).await.unwrap());
    // The name passes to another client, whose world it then is.
    neighbour.world("forked").delete().await.unwrap();
    neighbour.create_world("forked", SceneSource::text(BALL), Default::default()).await.unwrap();
    assert_eq!((held(&neighbour).await.len(), metrics.scrape().await["leases"]), (7, 2.0));

    drop(link);
    eventually("they go", async || (held(&neighbour).await == ["default", "forked", "kept"]).then_some(())).await;
    for (name, left) in
        [("leases", 1), ("connections", 1), ("checkpoint_bytes", 0), (r#"open_calls{method="Bind"}"#, 0)]
    {
        metrics.wait_for(name, |value| value == f64::from(left)).await;
    }
    metrics.wait_for(r#"world_watchers{world="kept"}"#, |watchers| watchers == 0.0).await;
}

#[tokio::test]
async fn a_lease_outlasts_a_cut_and_ends_at_once_when_told() {
    let (server, metrics) = Metrics::serve(&["--paused", "--limit", "lease-seconds=3"]);
    let (link, direct) = (Proxy::cutting_replies(&server, 1, 20_000).await, server.client().await);
    let client = link.client().await.temporary().await.unwrap();
    make_one_of_each(&client).await;
    while link.cuts() == 0 {
        client.world("default").state().await.unwrap();
    }
    // One that nobody holds, begun after the cut, shows when the grace has passed.
    let request = v1::CreateWorldRequest { lease: "unheld".into(), ..Default::default() };
    stock_client(&server).await.create_world(request).await.unwrap();
    metrics.wait_for("leases", |leases| leases == 1.0).await;
    eventually("only the unheld one goes", async || (held(&direct).await.len() == 6).then_some(())).await;

    client.delete_temporaries().await.unwrap();
    assert_eq!(held(&direct).await, ["default"]);
}

#[tokio::test]
async fn a_lease_is_held_again_on_a_server_that_has_stopped_and_come_back() {
    let mut server = Server::start(&["--paused"]);
    let _client = server.client().await.temporary().await.unwrap();
    server.process.signal(rustix::process::Signal::TERM);
    server.process.exit().await;
    let mut again = Server::start_at(&server.address, &["--paused", "--metrics", "127.0.0.1:0"]);
    Metrics::of(&mut again).wait_for(r#"open_calls{method="HoldLease"}"#, |streams| streams == 1.0).await;
}

#[tokio::test]
async fn a_state_folder_does_not_keep_a_temporary_world() {
    let folder = Folder::empty();
    let state = folder.path("state");
    let arguments = ["--paused", "--state-dir", state.to_str().unwrap()];
    let server = Server::start(&arguments);
    let client = server.client().await.temporary().await.unwrap();
    make_one_of_each(&client).await;
    drop(server);
    assert_eq!(held(&Server::start(&arguments).client().await).await, ["default"]);
}

type Upload = (mpsc::Sender<v1::UploadFileRequest>, JoinHandle<Result<(), Status>>);

async fn begin_upload(server: &Server, bytes: usize) -> Upload {
    let ((pieces, stream), mut stub) = (mpsc::channel(1), stock_client(server).await);
    pieces.send(v1::UploadFileRequest { data: vec![7; bytes] }).await.unwrap();
    (pieces, tokio::spawn(async move { stub.upload_file(ReceiverStream::new(stream)).await.map(drop) }))
}

#[track_caller]
fn assert_names(status: Status, limit: &str) {
    assert!(status.code() == Code::ResourceExhausted && status.message().contains(limit), "{status}");
}

#[tokio::test]
async fn half_finished_uploads_share_a_limit_and_one_whose_client_has_gone_is_let_go() {
    let (mut server, metrics) = Metrics::serve(&["--paused", "--limit", "uploading-bytes=1000"]);
    let link = Proxy::steady(&server).await;
    let direct = std::mem::replace(&mut server.address, link.address.clone());
    let _doomed = begin_upload(&server, 600).await;
    server.address = direct;
    metrics.wait_for("uploading_bytes", |bytes| bytes == 600.0).await;
    assert_names(begin_upload(&server, 600).await.1.await.unwrap().unwrap_err(), "uploading-bytes=1000");

    drop(link);
    metrics.wait_for("uploading_bytes", |bytes| bytes == 0.0).await;
    let (pieces, upload) = begin_upload(&server, 1000).await;
    drop(pieces);
    upload.await.unwrap().unwrap();
}

#[tokio::test]
async fn an_upload_that_stalls_is_dropped() {
    let server = Server::start(&["--paused", "--limit", "upload-idle-seconds=1"]);
    let (_pieces, upload) = begin_upload(&server, 10).await;
    assert_names(upload.await.unwrap().unwrap_err(), "upload-idle-seconds=1");
}

#[tokio::test]
async fn connections_streams_and_leases_are_refused_by_name_and_come_free_again() {
    let limits = ["--limit", "connections=2", "--limit", "streams-per-connection=3", "--limit", "leases=1"];
    let server = Server::start(&[&["--paused"][..], &limits].concat());
    let (first, second, third) = (server.client().await, server.client().await, server.client().await);
    let exhausted = |fault: tickd_client::Fault, limit: &str| {
        assert!(fault.kind() == FaultKind::ResourceExhausted && fault.problem().contains(limit), "{fault}");
    };
    exhausted(refusal(third.worlds().await), "connections=2");
    tickd_client::check_health(&server.address, &Default::default()).await.unwrap();

    let leased = first.temporary().await.unwrap();
    exhausted(refusal(second.temporary().await), "leases=1");
    let streams = (first.watch_worlds().await.unwrap(), first.watch_worlds().await.unwrap());
    exhausted(refusal(first.worlds().await), "streams-per-connection=3");
    second.worlds().await.unwrap();

    drop((streams, leased, second));
    eventually("a stream is free", async || first.worlds().await.ok()).await;
    eventually("a connection is free", async || third.worlds().await.ok()).await;
}
