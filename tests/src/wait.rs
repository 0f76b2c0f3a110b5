use std::time::Duration;

use tickd_client::{World, v1::WorldStatus};

/// How long a condition may take before its test fails. Long, since tests share the cores with each other.
pub const PATIENCE: Duration = Duration::from_secs(120);

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Asks until `probe` gives a value, and fails the test if it never does.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let polling = async {
        loop {
            if let Some(value) = probe().await {
                return value;
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    };
    tokio::time::timeout(PATIENCE, polling).await.unwrap_or_else(|_| panic!("gave up waiting until {what}"))
}

pub async fn status_when(world: &World, what: &str, holds: impl Fn(&WorldStatus) -> bool) -> WorldStatus {
    eventually(what, async || Some(world.status().await.expect("the server answers")).filter(&holds)).await
}
