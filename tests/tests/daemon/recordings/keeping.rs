use std::fs::{self, File};
use std::io::Read;
use std::process::Command;

use rustix::process::Signal;
use serde_json::json;
use tickd_client::FaultKind;
use tickd_client::v1::{RunPolicy, SceneSource};
use tickd_tests::scenes::{BALL, create};
use tickd_tests::{Folder, Server, binary, eventually, status_when};

use super::{YARD, messages, record_run, recorded_world, replay};
use crate::cli::{fail, json_of, succeed, tickd};
use crate::refusal;

/// A tickd whose writes fail once a file has 64 KiB, as they do on a full disk.
fn with_little_room(line: &str) -> Command {
    let mut command = Command::new("bash");
    command.args(["-c", "trap '' XFSZ; ulimit -f 64; exec \"$@\"", "bash"]);
    command.arg(binary("tickd").get_program()).args(line.split(' '));
    command
}

#[tokio::test]
async fn a_recording_is_fetched_while_it_runs_and_outlives_its_world() {
    let (folder, temporary) = (Folder::empty(), Folder::empty());
    let mut server = Server::spawn(tickd("serve --paused --listen 127.0.0.1:0").env("TMPDIR", temporary.path("")));
    let (client, world) = (server.client().await, recorded_world(&server, YARD).await);
    let hash = world.step(10).await.unwrap().hash;
    let summary = json_of(&mut replay(&folder.write("a.mcap", client.download_recording("run").await.unwrap()), ""));
    assert_eq!((&summary["complete"], &summary["epochs"][0]["hash"]), (&json!(false), &json!(hash)));

    let other = client.world("default");
    for (refused, kind) in [
        (refusal(world.start_recording("second").await), FaultKind::FailedPrecondition),
        (refusal(client.delete_recording("run").await), FaultKind::FailedPrecondition),
        (refusal(other.stop_recording().await), FaultKind::FailedPrecondition),
        (refusal(other.start_recording("run").await), FaultKind::AlreadyExists),
        (refusal(other.start_recording("../run").await), FaultKind::InvalidArgument),
        (refusal(client.download_recording("../run").await), FaultKind::NotFound),
    ] {
        assert_eq!(refused.kind(), kind, "{refused}");
    }

    world.step(5).await.unwrap();
    world.delete().await.unwrap();
    let [status] = &client.recordings().await.unwrap()[..] else { panic!("there is not just one") };
    let bytes = client.download_recording("run").await.unwrap();
    assert_eq!((status.active, status.ticks, status.bytes), (false, 15, bytes.len() as u64));
    assert_eq!(json_of(&mut replay(&folder.write("b.mcap", bytes), "--verify"))["complete"], true);

    server.process.signal(Signal::TERM);
    assert!(server.process.exit().await.success());
    assert_eq!(temporary.path("").read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn serve_records_from_the_first_tick_until_it_stops() {
    let folder = Folder::empty();
    let file = folder.write("run.mcap", "an earlier file");
    let mut server = Server::spawn(tickd("serve cartpole --listen 127.0.0.1:0").env("TICKD_RECORD", &file));
    let world = server.default_world().await;
    status_when(&world, "it has played", |it| it.tick > 5).await;
    let last = world.pause().await.unwrap().tick;
    assert_eq!(fs::read(&file).unwrap(), b"an earlier file");
    server.process.signal(Signal::INT);
    assert!(server.process.exit().await.success());
    let verdict = json_of(&mut replay(&file, "--verify"));
    assert_eq!((&verdict["complete"], &verdict["ticks"]), (&json!(true), &json!(last)));
}

#[tokio::test]
async fn a_killed_servers_recording_is_there_for_the_next() {
    let folder = Folder::empty();
    let (path, notes) = (folder.path(""), folder.write("notes.mcap", "not a recording"));
    let arguments = ["--paused", "--record-dir", path.to_str().unwrap()];
    let server = Server::start(&arguments);
    recorded_world(&server, BALL).await.step(7).await.unwrap();
    let has_all = || json_of(&mut replay(&folder.path("run.mcap"), ""))["ticks"] == 7;
    eventually("the file has every tick, unasked", async || has_all().then_some(())).await;
    drop(server);

    let server = Server::start(&arguments);
    let client = server.client().await;
    let listed = async || Some(client.recordings().await.unwrap()).filter(|it| it[0].ticks > 0);
    let [found] = &eventually("it has been read", listed).await[..] else { panic!("there is not just one") };
    assert_eq!((&*found.recording, found.ticks, &*found.failure), ("run", 7, "it was cut off"));
    assert_eq!(client.download_recording("run").await.unwrap(), fs::read(folder.path("run.mcap")).unwrap());
    assert_eq!(refusal(client.world("default").start_recording("notes").await).kind(), FaultKind::AlreadyExists);
    client.delete_recording("run").await.unwrap();
    assert_eq!(path.read_dir().unwrap().map(|it| it.unwrap().path()).collect::<Vec<_>>(), [notes]);
}

#[tokio::test]
async fn a_full_disk_ends_the_recording_and_not_the_world() {
    let folder = Folder::empty();
    let file = folder.write("run.mcap", "an earlier file");
    let mut server = Server::spawn(with_little_room("serve pile --paused --listen 127.0.0.1:0 --record").arg(&file));
    let world = server.default_world().await;
    world.step(100).await.unwrap();
    let status = status_when(&world, "it fails", |it| it.recording.as_ref().is_some_and(|it| !it.active)).await;
    let failure = status.recording.unwrap().failure;
    assert!(failure.contains("File too large") && failure.contains("run.mcap is kept"), "{failure}");
    assert!(server.log().contains(&failure), "{}", server.log());
    assert_eq!(world.step(10).await.unwrap().tick, 110);
    let ticks = world.stop_recording().await.unwrap().ticks;
    assert!(refusal(world.client().delete_recording("run").await).problem().contains("--record"));
    server.process.signal(Signal::TERM);
    assert_eq!(server.process.exit().await.code(), Some(1));
    assert_eq!(json_of(&mut replay(&folder.path("run.partial.mcap"), "--verify"))["ticks"], ticks);

    let output = with_little_room("run pile --ticks 100 --record").arg(&file).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("run.partial-2.mcap: File too large"));
    assert!(output.status.code() == Some(1) && output.stdout.starts_with(b"100 ticks"));
    assert_eq!(fs::read(&file).unwrap(), b"an earlier file");
    assert!(fail(tickd("run pile --ticks 1 --record").arg(folder.path("no/run.mcap"))).contains("No such file"));
}

#[tokio::test]
async fn recordings_keep_within_their_limit() {
    let folder = Folder::empty();
    let server = Server::start(&[
        "--paused",
        "--limit=recording-bytes=50KiB",
        "--record-dir",
        folder.path("").to_str().unwrap(),
    ]);
    let world = create(&server.client().await, SceneSource::builtin("pile"), RunPolicy::default()).await;
    world.start_recording("first").await.unwrap();
    world.step(100).await.unwrap();
    let status = world.stop_recording().await.unwrap();
    assert!(status.failure.contains("--limit recording-bytes") && status.ticks < 100, "{status:?}");
    assert_eq!(refusal(world.start_recording("second").await).kind(), FaultKind::ResourceExhausted);
    world.client().delete_recording("first").await.unwrap();
    world.reset().await.unwrap();
    assert!(world.start_recording("second").await.unwrap().active);
}

#[tokio::test]
async fn a_stalled_disk_is_reported_and_loses_nothing() {
    let folder = Folder::empty();
    let pipe = folder.path("pipe");
    succeed(Command::new("mkfifo").arg(&pipe));
    // Opened both ways, it waits for no writer. Its buffer takes the first state, and then nothing is read.
    let unread = File::options().read(true).write(true).open(&pipe).unwrap();
    let scene = folder.write("ball.yaml", BALL);
    let server =
        Server::start(&[scene.to_str().unwrap(), "--run-mode", "headless_fast", "--record", pipe.to_str().unwrap()]);
    let world = server.default_world().await;
    status_when(&world, "it stalls", |it| it.recording.as_ref().is_some_and(|it| it.stalled_wall_time > 0.0)).await;
    assert!(server.log().contains("waiting for its recording"), "{}", server.log());

    let mut reader = File::open(&pipe).unwrap();
    drop(unread);
    let reading = std::thread::spawn(move || {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map(|_| bytes).unwrap()
    });
    let last = world.pause().await.unwrap().tick;
    assert_eq!(world.stop_recording().await.unwrap().ticks, last);
    assert_eq!(json_of(&mut replay(&folder.write("run.mcap", reading.join().unwrap()), ""))["ticks"], last);
}

#[test]
fn a_terrain_is_not_written_again_and_again() {
    let scene = json!({
        "timing": { "physics_hz": 6000 },
        "bodies": [
            { "name": "terrain", "shape": { "heightfield": { "size": [9, 9], "heights": vec![vec![0; 100]; 100] } } },
            { "name": "ball", "shape": { "sphere": 0.1 }, "position": [20, 0, 0] },
        ],
    });
    let folder = Folder::empty();
    let messages = messages(&record_run(&folder, &scene.to_string(), 80));
    assert_eq!(messages.iter().filter(|it| it.channel.topic == "/tickd/checkpoints").count(), 1);
}
