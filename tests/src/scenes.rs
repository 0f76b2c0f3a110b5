//! Scenes and commands that several tests use.

use tickd_client::v1::{ApplyImpulse, Command, Driver, RunMode, RunPolicy, SceneSource, Spawn};
use tickd_client::{Client, World, WorldOptions};

/// One body that falls for ever.
pub const BALL: &str = "bodies: [{name: ball, shape: {sphere: 0.1}, position: [0, 0, 1]}]";

/// A body so small that [`blow`] makes it blow up.
pub const SPECK: &str = "bodies: [{name: speck, shape: {box: [1e-4, 2e-4, 3e-4]}, mass: 1e-9}]";

pub fn blow() -> Command {
    ApplyImpulse { body: Some("speck".into()), angular_impulse: Some([1e15; 3].into()), ..Default::default() }.into()
}

/// Balls that fall for ever and never touch, in a square of this side.
pub fn rain(side: u32) -> String {
    format!(
        "bodies: [{{name: drop, shape: {{sphere: 0.1}}, repeat: {{count: [{side}, {side}, 1], spacing: [1, 1, 1]}}}}]"
    )
}

pub fn spawn(body: &str) -> Command {
    Spawn { source: Some(SceneSource::text(format!("bodies: [{body}]"))) }.into()
}

pub fn server_driven(run_mode: RunMode) -> RunPolicy {
    RunPolicy { driver: Driver::Server.into(), run_mode: run_mode.into(), ..Default::default() }
}

/// Client-driven, with room for every tick of a test.
pub fn with_history() -> RunPolicy {
    RunPolicy { history_bytes: Some(256 << 20), ..Default::default() }
}

/// Runs ticks one by one, and gives the hash of each.
pub async fn hashes(world: &World, ticks: u64) -> Vec<String> {
    let mut hashes = Vec::new();
    for _ in 0..ticks {
        hashes.push(world.step(1).await.expect("it steps").hash);
    }
    hashes
}

pub async fn create(client: &Client, source: SceneSource, policy: RunPolicy) -> World {
    let options = WorldOptions::default().policy(policy);
    client.create_world("", source, options).await.expect("the world is made").world
}
