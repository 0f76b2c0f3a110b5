//! Gets what one picture needs from the server, and gives up on one that is silent.

use std::{sync::Arc, time::Duration};

use anyhow::anyhow;
use tickd_client::{Error, View, WatchOptions, Watcher, World};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::limits::{RETRY_INTERVAL, SCREENSHOT_ANSWER_TIMEOUT, SCREENSHOT_FRAME_TIMEOUT};
use crate::network::Source;

/// Waits for a server that may be starting at the same moment.
pub async fn reach(source: &Source) -> anyhow::Result<World> {
    let deadline = Instant::now() + SCREENSHOT_ANSWER_TIMEOUT;
    let mut last_reason = String::from("no reply");
    let attempt = async || {
        let world = source.connect().await?.world(&source.world);
        world.status().await.map(|_| world)
    };
    while Instant::now() < deadline {
        match timeout_at(deadline, attempt()).await {
            Ok(Err(Error::Unreachable { reason, .. })) => last_reason = reason,
            Ok(answer) => return Ok(answer?),
            Err(_) => break,
        }
        sleep(RETRY_INTERVAL).await;
    }
    Err(anyhow!("no server answered at {} within {SCREENSHOT_ANSWER_TIMEOUT:?}: {last_reason}", source.address))
}

/// A new stream and its first view, which holds everything that the world had done before this call.
pub async fn watch(world: &World, hz: Option<f64>) -> anyhow::Result<(Arc<View>, Watcher)> {
    let watching = async {
        let mut watcher = world.watch(WatchOptions::default().hz(hz).markers(true)).await?;
        Ok((watcher.next().await?, watcher))
    };
    within(SCREENSHOT_FRAME_TIMEOUT, world, "a frame", watching).await
}

/// The world as it is now, or at a tick in its history with the markers that it has now.
pub async fn view(world: &World, tick: Option<u64>) -> anyhow::Result<Arc<View>> {
    let (present, _) = watch(world, None).await?;
    if let Some(tick) = tick { past(world, tick, &present).await } else { Ok(present) }
}

pub async fn past(world: &World, tick: u64, known: &View) -> anyhow::Result<Arc<View>> {
    let reading = crate::past::view_at(world, Some(tick), Some(known));
    Ok(Arc::new(within(SCREENSHOT_FRAME_TIMEOUT, world, "a tick of its history", reading).await?))
}

pub async fn within<T>(
    wait: Duration,
    world: &World,
    what: &str,
    call: impl Future<Output = Result<T, Error>>,
) -> anyhow::Result<T> {
    let late = |_| anyhow!("the server at {} did not send {what} within {wait:?}", world.client().address());
    Ok(timeout(wait, call).await.map_err(late)??)
}
