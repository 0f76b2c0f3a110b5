//! Connects, follows the world, fetches its assets and sends the requests, again and again.

use std::{collections::VecDeque, convert::Infallible, sync::Arc};

use tickd_client::{Error, FaultKind, Watcher, World, v1::Description};
use tokio::sync::watch;

use super::playback::send_requests;
use super::{Connection, Notice, Shared, Source, lock};
use crate::{assets::Assets, limits::RETRY_INTERVAL};

/// Returns only if the address or token can never work.
pub(super) async fn keep_connected(source: &Source, shared: &Shared) {
    let Source { address, world } = source;
    let mut assets = Assets::default();
    loop {
        let Err(error) = run(source, &mut assets, shared).await;
        shared.requests.close();
        let connection = match error {
            Error::BadSetting(problem) => {
                return shared.update(|news| news.connection = Connection::BadSetting(problem));
            }
            Error::Refused(fault) if fault.kind() == FaultKind::NotFound => Connection::NoWorld(fault.to_string()),
            Error::Unreachable { reason, .. } => Connection::NoServer(reason),
            other => Connection::NoServer(other.to_string()),
        };
        if lock(&shared.news).connection != connection {
            if let Connection::NoServer(reason) | Connection::NoWorld(reason) = &connection {
                tracing::warn!("waiting for the world {world:?} at {address}: {reason}");
            }
            shared.update(|news| news.connection = connection);
        }
        tokio::time::sleep(RETRY_INTERVAL).await;
    }
}

async fn run(source: &Source, assets: &mut Assets, shared: &Shared) -> Result<Infallible, Error> {
    let (world, mut watcher) = source.watch().await?;
    let first = watcher.next().await?;
    let (describe, described) = watch::channel(first.description.clone());
    shared.requests.open();
    shared.update(|news| {
        news.connection = Connection::Live;
        news.new_stream = true;
        news.views = VecDeque::from([first]);
    });
    tracing::info!("showing the world {:?} at {}", source.world, source.address);
    tokio::select! {
        ended = relay_views(watcher, &describe, shared) => ended,
        ended = fetch_assets(&world, described, assets, shared) => ended,
        never = send_requests(&world, shared) => match never {},
    }
}

async fn relay_views(
    mut watcher: Watcher,
    describe: &watch::Sender<Arc<Description>>,
    shared: &Shared,
) -> Result<Infallible, Error> {
    loop {
        let view = watcher.next().await?;
        if !Arc::ptr_eq(&describe.borrow(), &view.description) {
            describe.send_replace(view.description.clone());
        }
        shared.show(view);
    }
}

async fn fetch_assets(
    world: &World,
    mut described: watch::Receiver<Arc<Description>>,
    assets: &mut Assets,
    shared: &Shared,
) -> Result<Infallible, Error> {
    loop {
        let description = described.borrow_and_update().clone();
        let arrived = |assets: &Assets, warning: Option<String>| {
            shared.update(|news| news.assets = Some(assets.clone()));
            warning.into_iter().for_each(|warning| shared.notify(Notice::Warning(warning)));
        };
        assets.follow(world, &description, arrived).await?;
        described.changed().await.map_err(|ended| Error::Protocol(ended.to_string()))?;
    }
}
