//! A server under abuse, and what must hold of it throughout.

use std::ops::Range;
use std::{env, thread};

use tickd_client::v1::SceneSource;
use tickd_client::{Client, Error, FaultKind, World};
use tickd_tests::{PATIENCE, Server};
use tonic::transport::{Channel, Endpoint};

use crate::stage::NEIGHBOUR;

/// A double pendulum, which magnifies any disturbance.
const NEIGHBOURS_SCENE: &str = "
bodies:
  - {name: upper, shape: {sphere: 0.1}, position: [1, 0, 0]}
  - {name: lower, shape: {sphere: 0.1}, position: [1, 0, 1]}
joints:
  - {name: shoulder, kind: revolute, parent: world, child: upper, anchor: [0, 0, 0], axis: [0, 1, 0]}
  - {name: elbow, kind: revolute, parent: upper, child: lower, anchor: [1, 0, 0], axis: [0, 1, 0]}";

/// The usual ones, unless `TICKD_SEEDS` gives one, or a range such as `100..200`.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = env::var("TICKD_SEEDS") else { return usual };
    let number = |text: &str| text.parse::<u64>().expect("TICKD_SEEDS is N or FIRST..END");
    text.split_once("..").map_or_else(|| number(&text)..number(&text) + 1, |(first, end)| number(first)..number(end))
}

pub struct Trial {
    pub server: Server,
    pub client: Client,
    pub channel: Channel,
    neighbour: World,
    neighbours_ticks: u64,
    seed: u64,
    /// What this seed has done so far, for a failure to show.
    deeds: Vec<String>,
}

impl Trial {
    pub async fn new(server: Server) -> Self {
        let client = server.client().await;
        let channel = Endpoint::from_shared(format!("http://{}", server.address)).unwrap().connect().await.unwrap();
        let neighbour = Self::neighbour_on(&client).await;
        Self { server, client, channel, neighbour, neighbours_ticks: 0, seed: 0, deeds: Vec::new() }
    }

    async fn neighbour_on(client: &Client) -> World {
        client.create_world(NEIGHBOUR, SceneSource::text(NEIGHBOURS_SCENE), Default::default()).await.unwrap().world
    }

    pub fn begin(&mut self, seed: u64) {
        (self.seed, self.deeds) = (seed, Vec::new());
    }

    /// Does something while the neighbour steps. Both must end, and no thread of the server may panic, not even one
    /// whose panic is caught.
    pub async fn attempt<T>(&mut self, what: String, deed: impl Future<Output = T>) -> T {
        self.deeds.push(format!("{what:.5000}"));
        let both = async { tokio::join!(deed, self.neighbour.step(1)) };
        let (outcome, stepped) = tokio::time::timeout(PATIENCE, both).await.expect("the server does not hang");
        let log = self.server.log();
        let panic = log.find("panicked").map(|start| Vec::from_iter(log[start..].lines().take(40)).join("\n"));
        assert!(panic.is_none(), "the server {}", panic.unwrap_or_default());
        stepped.expect("the neighbour steps");
        self.neighbours_ticks += 1;
        outcome
    }

    /// Compares the neighbour with its like on a server that nobody has troubled.
    pub async fn finish(mut self) {
        self.deeds.clear();
        let quiet = Server::start(&["--paused"]);
        let undisturbed = Self::neighbour_on(&quiet.client().await).await.step(self.neighbours_ticks).await.unwrap();
        let state = self.neighbour.state().await.unwrap();
        assert_eq!((state.tick, state.hash), (undisturbed.tick, undisturbed.hash));
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        if thread::panicking() && !self.deeds.is_empty() {
            eprintln!("{}\nTo do this again, set TICKD_SEEDS={}", self.deeds.join("\n"), self.seed);
        }
    }
}

/// `None` for a refusal. Any other error fails the test.
#[track_caller]
pub fn unless_refused<T>(result: Result<T, Error>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(Error::Refused(fault)) if fault.kind() != FaultKind::Internal => None,
        Err(error) => panic!("{error}"),
    }
}
