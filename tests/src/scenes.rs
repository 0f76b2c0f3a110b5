//! Scenes and commands that several tests use.

use tickd_client::v1::{Command, Driver, RunMode, RunPolicy, SceneSource, Spawn};
use tickd_client::{Client, World, WorldOptions};

/// One body that falls for ever.
pub const BALL: &str = "bodies: [{name: ball, shape: {sphere: 0.1}, position: [0, 0, 1]}]";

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

pub async fn create(client: &Client, source: SceneSource, policy: RunPolicy) -> World {
    let options = WorldOptions { policy, ..Default::default() };
    client.create_world("", source, options).await.expect("the world is made").world
}
