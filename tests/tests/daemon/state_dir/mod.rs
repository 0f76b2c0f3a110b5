//! `tickd serve --state-dir`.

mod damage;
mod disk;
mod kills;
mod restarts;
mod versions;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::Signal;
use tickd_client::v1::{SceneSource, WorldStatus};
use tickd_client::{Client, World, WorldOptions};
use tickd_tests::{Folder, Server, binary};

/// The epoch of a world after its first loss of changes.
const LEAPT: u64 = 1_000_000_000;

const WEDGE: &str = "{name: wedge, position: [3, 0, 1], shape: {mesh: {
    positions: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], triangles: [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]}}}";

/// A state folder that is deleted when the test ends.
struct Store(Folder);

impl Store {
    fn new() -> Self {
        Self(Folder::empty())
    }

    fn copy_of(original: &Path) -> Self {
        let store = Self::new();
        for (path, bytes) in contents(original) {
            store.0.write(&format!("state/{}", path.display()), bytes);
        }
        store
    }

    fn path(&self) -> PathBuf {
        self.0.path("state")
    }

    fn command(&self) -> Command {
        let mut command = binary("tickd");
        command.args(["serve", "pile", "--paused", "--listen", "127.0.0.1:0", "--state-dir"]).arg(self.path());
        command
    }

    fn serve(&self) -> Server {
        Server::spawn(&mut self.command())
    }

    fn folder_of(&self, world: &str) -> PathBuf {
        let is_its = |path: &PathBuf| {
            path.file_name().unwrap().to_str().unwrap().split_once('-').is_some_and(|(_, name)| name == world)
        };
        listing(&self.path().join("worlds")).into_iter().find(is_its).unwrap()
    }

    /// Oldest first.
    fn files(&self, world: &str, extension: &str) -> Vec<PathBuf> {
        let mut files = listing(&self.folder_of(world));
        files.retain(|path| path.extension().is_some_and(|it| it == extension));
        files
    }

    fn newest(&self, world: &str, extension: &str) -> PathBuf {
        self.files(world, extension).pop().unwrap()
    }
}

fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Every file under a folder, by its path from there.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in listing(folder) {
        let name = PathBuf::from(path.file_name().unwrap());
        if path.is_dir() {
            files.extend(contents(&path).into_iter().map(|(inner, bytes)| (name.join(inner), bytes)));
        } else {
            files.insert(name, fs::read(path).unwrap());
        }
    }
    files
}

fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

async fn stop(mut server: Server, signal: Signal) {
    server.process.signal(signal);
    let exit = server.process.exit().await;
    assert!((exit.success() || signal == Signal::KILL) && !server.log().contains("panic"), "{exit}: {}", server.log());
}

async fn make(client: &Client, name: &str, source: SceneSource) -> World {
    client.create_world(name, source, WorldOptions::default()).await.unwrap().world
}

fn wedge() -> SceneSource {
    SceneSource::text(format!("bodies: [{WEDGE}]"))
}

/// Each world's hash, and its status less what is measured or belongs to one process.
async fn all_worlds(server: &Server) -> BTreeMap<String, (String, WorldStatus)> {
    let (client, mut worlds) = (server.client().await, BTreeMap::new());
    for status in client.worlds().await.unwrap() {
        let hash = client.world(&status.world).hash().await.unwrap();
        let history = status.history.map(|it| tickd_client::v1::HistoryStatus { first_tick: 0, bytes: 0, ..it });
        let status = WorldStatus {
            achieved_real_time_factor: 0.0,
            dropped_wall_time: 0.0,
            most_ticks_in_a_wake: 0,
            tick_wall_time: 0.0,
            history,
            ..status
        };
        worlds.insert(status.world.clone(), (hash, status));
    }
    worlds
}
