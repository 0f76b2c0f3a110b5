//! Recordings: making them, and all that `tickd replay` does with them.

mod damage;
mod export;
mod flags;
mod interrupts;
mod keeping;
mod serving;
mod verifying;

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;

use prost::Message;
use tickd_client::v1::{self, RecordingHeader, RunPolicy, SceneSource};
use tickd_client::{State, World};
use tickd_tests::scenes::{create, spawn};
use tickd_tests::{Folder, Server};

use crate::cli::{succeed, tickd};

/// A driven arm, crates that tumble and fall asleep, and a ball that touches none of them.
const YARD: &str = "
bodies:
  - {name: floor, kind: fixed, shape: plane}
  - {name: crate, shape: {box: [0.3, 0.3, 0.3]}, position: [0, 0, 0.2], rotation: {rpy_deg: [10, 5, 0]},
     repeat: {count: [1, 1, 3], spacing: [0, 0, 0.4]}}
  - {name: ball, shape: {sphere: 0.1}, position: [5, 5, 1]}
  - {name: arm, shape: {capsule: {radius: 0.05, length: 0.6}}, position: [-3, 0, 1.7]}
joints:
  - {name: hinge, kind: revolute, parent: world, child: arm, anchor: [-3, 0, 2], axis: [0, 1, 0]}
";

fn replay(file: &Path, flags: &str) -> Command {
    let mut command = tickd("replay");
    command.arg(file).args(flags.split_whitespace());
    command
}

fn serve(file: &Path, flags: &str) -> Server {
    Server::spawn(replay(file, flags).args(["--serve", "--listen", "127.0.0.1:0"]))
}

fn record_run(folder: &Folder, scene: &str, ticks: u64) -> PathBuf {
    let file = folder.path("run.mcap");
    succeed(tickd(&format!("run --ticks {ticks} --record")).arg(&file).arg(folder.write("scene.yaml", scene)));
    file
}

fn kick(body: &str, impulse: [f64; 3]) -> v1::Command {
    v1::ApplyImpulse { body: Some(body.into()), impulse: Some(impulse.into()), ..Default::default() }.into()
}

fn aim(position: f64) -> v1::Command {
    let target = v1::JointTarget { joint: "hinge".into(), position: Some(position), ..Default::default() };
    v1::SetTargets { joints: vec![target], ..Default::default() }.into()
}

async fn recorded_world(server: &Server, scene: &str) -> World {
    let policy = RunPolicy { history_bytes: Some(64 << 20), ..Default::default() };
    let world = create(&server.client().await, SceneSource::text(scene), policy).await;
    world.start_recording("run").await.unwrap();
    world
}

async fn stop_and_fetch(world: &World, folder: &Folder) -> PathBuf {
    let status = world.stop_recording().await.unwrap();
    assert_eq!(status.failure, "");
    folder.write("run.mcap", world.client().download_recording(&status.recording).await.unwrap())
}

/// The yard, with a command after each of the ticks 10, 20, 30 and 40. Gives the state that each tick left.
async fn record_yard(folder: &Folder, ticks: u64) -> (PathBuf, Vec<State>) {
    let server = Server::start(&["--paused"]);
    let world = recorded_world(&server, YARD).await;
    let mut states = vec![world.state().await.unwrap()];
    for tick in 0..ticks {
        let commands = match tick {
            10 => vec![kick("ball", [1.0, 0.0, 0.0])],
            20 => vec![aim(1.0)],
            30 => vec![spawn("{name: late, shape: {sphere: 0.2}, position: [0, 9, 3]}")],
            40 => vec![v1::Remove { body: Some("crate.2".into()) }.into()],
            _ => Vec::new(),
        };
        states.push(world.step_with(1, commands).await.unwrap().state);
    }
    (stop_and_fetch(&world, folder).await, states)
}

fn messages(file: &Path) -> Vec<mcap::Message<'static>> {
    mcap::MessageStream::new(&fs::read(file).unwrap()).unwrap().map(Result::unwrap).collect()
}

/// Writes the file again as another tool would, with sound checksums and other chunks.
fn rewrite<M: Message + Default>(file: &Path, topic: &str, mut change: impl FnMut(&mut M)) {
    let mut writer = mcap::Writer::new(Cursor::new(Vec::new())).unwrap();
    for mut message in messages(file) {
        if message.channel.topic == topic {
            let mut decoded = M::decode(&*message.data).unwrap();
            change(&mut decoded);
            message.data = decoded.encode_to_vec().into();
        }
        writer.write(&message).unwrap();
    }
    writer.finish().unwrap();
    fs::write(file, writer.into_inner().into_inner()).unwrap();
}

fn pretend_another_engine_wrote(file: &Path) {
    rewrite(file, "/tickd/header", |header: &mut RecordingHeader| header.engine = "other/0".into());
    rewrite(file, "/tickd/checkpoints", |checkpoint: &mut v1::RecordedCheckpoint| {
        checkpoint.world.as_mut().unwrap().engine = "other/0".into();
    });
}
