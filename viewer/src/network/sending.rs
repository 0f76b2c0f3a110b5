//! Sends the queued requests, in order. A step that waits for a script does not hold up the rest.

use std::{convert::Infallible, path::PathBuf};

use tickd_client::v1::{Driver, RunMode, RunPolicy};
use tickd_client::{Error, FaultKind, World, WorldOptions, scene_source};
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::timeout;

use super::{Notice, Request, Shared, is_refusal};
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
            request = shared.requests.next() => send(world, request, &mut steps, shared).await,
        };
        match outcome {
            Ok(warnings) => warnings.into_iter().for_each(|warning| shared.notify(Notice::Warning(warning))),
            Err(error) => shared.report(&error),
        }
    }
}

/// Gives the warnings.
async fn send(world: &World, request: Request, steps: &mut Steps, shared: &Shared) -> Result<Vec<String>, Error> {
    // The keys ask for the status, since the stream may not show the last press yet, or another client's.
    match request {
        Request::Toggle if world.status().await?.paused => _ = world.play().await?,
        Request::PauseOrStep if world.status().await?.paused => return step(world, steps).await,
        Request::Toggle | Request::PauseOrStep | Request::Pause => _ = world.pause().await?,
        Request::Play => _ = world.play().await?,
        Request::Step => return step(world, steps).await,
        Request::Reset => _ = world.reset().await?,
        Request::SetRealTimeFactor(factor) => return Ok(world.set_real_time_factor(factor).await?.warnings),
        Request::Apply { commands, .. } => return Ok(world.apply(commands).await?.warnings),
        Request::Rewind(tick) => {
            return Ok(world.rewind_with(tick, RunPolicy { paused: Some(true), ..Default::default() }).await?.warnings);
        }
        Request::Fork(tick) => return fork(world, tick, shared).await,
        Request::KeepHistory => {
            let policy = RunPolicy { ensure_history: Some(true), ..Default::default() };
            return Ok(world.set_run_policy(policy).await?.warnings);
        }
        Request::StartRecording => _ = world.start_recording("").await?,
        Request::StopRecording => {
            let stopped = world.stop_recording().await?;
            let (name, ticks) = (stopped.recording, stopped.ticks);
            let advice = format!("`tickd record fetch {name}` copies them here");
            shared.notify(Notice::Info(format!("The server holds {ticks} ticks; {advice}.")));
        }
        Request::Load(path) => return load(world, path, shared).await,
    }
    Ok(Vec::new())
}

/// How `tickd serve` runs a world.
fn watchable() -> RunPolicy {
    let (driver, run_mode) = (Driver::Server.into(), RunMode::Paced.into());
    RunPolicy { driver, run_mode, ensure_history: Some(true), ..Default::default() }
}

async fn fork(world: &World, tick: Option<u64>, shared: &Shared) -> Result<Vec<String>, Error> {
    let policy = RunPolicy { paused: Some(true), ..watchable() };
    let copy = match world.at(tick).fork(&format!("{}-fork", world.name()), policy).await {
        // The name is taken or too long, so the server picks one.
        Err(error)
            if is_refusal(&error, FaultKind::AlreadyExists) || is_refusal(&error, FaultKind::InvalidArgument) =>
        {
            world.at(tick).fork("", policy).await?
        }
        outcome => outcome?,
    };
    let (name, tick) = (copy.status.world, copy.status.tick);
    shared.notify(Notice::Info(format!("This is {name:?}, a copy of {:?} at tick {tick}.", world.name())));
    shared.update(|news| news.fork = Some(name));
    Ok(copy.warnings)
}

async fn load(world: &World, path: PathBuf, shared: &Shared) -> Result<Vec<String>, Error> {
    let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    shared.notify(Notice::Info(format!("Loading {file}")));
    let policy = watchable();
    if path.extension().is_some_and(|extension| extension == "tickd") {
        let warnings = world.restore_file(path, policy).await?.warnings;
        shared.notify(Notice::Info(format!("Restored {file}.")));
        return Ok(warnings);
    }
    let source = spawn_blocking(|| scene_source(path)).await.map_err(|panic| Error::Protocol(panic.to_string()))??;
    let loaded =
        world.client().load_keeping_policy(world.name(), source, WorldOptions::default().policy(policy)).await?;
    let report = if loaded.warnings.is_empty() { "" } else { " The inspector's load report has warnings." };
    shared.notify(Notice::Info(format!("Loaded {file}.{report}")));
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
