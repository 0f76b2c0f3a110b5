//! Sends the queued requests, in order. A step that waits for a script does not hold up the rest.

use std::convert::Infallible;

use tickd_client::{Error, World};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::{Notice, Request, Shared};
use crate::limits::{MAX_WAITING_STEPS, STEP_PATIENCE};

/// Steps that have been sent and not yet answered.
type Steps = JoinSet<Result<(), Error>>;

/// The new status reaches the panel through the stream, like anyone else's change.
pub(super) async fn send_requests(world: &World, shared: &Shared) -> Infallible {
    let mut steps = Steps::new();
    loop {
        let outcome = tokio::select! {
            biased;
            Some(Ok(outcome)) = steps.join_next() => outcome.map(|()| Vec::new()),
            request = shared.requests.next() => send(world, request, &mut steps).await,
        };
        match outcome {
            Ok(warnings) => warnings.into_iter().for_each(|warning| shared.notify(Notice::Warning(warning))),
            Err(error) => shared.notify(Notice::Refusal(error.to_string())),
        }
    }
}

/// Gives the warnings.
async fn send(world: &World, request: Request, steps: &mut Steps) -> Result<Vec<String>, Error> {
    // The keys ask for the status, since the stream may not show the last press yet, or another client's.
    match request {
        Request::Toggle if world.status().await?.paused => world.play().await?,
        Request::PauseOrStep if world.status().await?.paused => return step(world, steps).await,
        Request::Toggle | Request::PauseOrStep | Request::Pause => world.pause().await?,
        Request::Play => world.play().await?,
        Request::Step => return step(world, steps).await,
        Request::Reset => return world.reset().await.map(|_| Vec::new()),
        Request::SetRealTimeFactor(factor) => return Ok(world.set_real_time_factor(factor).await?.warnings),
    };
    Ok(Vec::new())
}

async fn step(world: &World, steps: &mut Steps) -> Result<Vec<String>, Error> {
    if steps.len() >= MAX_WAITING_STEPS {
        return Ok(vec![format!("a step was dropped: {MAX_WAITING_STEPS} are already waiting for the world")]);
    }
    let stepper = world.clone();
    steps.spawn(async move { stepper.single_step().await.map(drop) });
    if steps.len() > 1 {
        // It will be as slow as the one before. A round trip lets it reach the server ahead of the next request.
        world.status().await?;
    } else if let Ok(Some(Ok(outcome))) = timeout(STEP_PATIENCE, steps.join_next()).await {
        outcome?;
    }
    Ok(Vec::new())
}
