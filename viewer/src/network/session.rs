//! Connects and follows the world, again and again.

use std::{collections::VecDeque, convert::Infallible, sync::Arc};

use tickd_client::{Client, Error, FaultKind, View, WatchOptions, Watcher, World};
use tokio::{sync::watch, time::sleep};

use super::readings::{inspect, probe, sample};
use super::sending::send_requests;
use super::shown::{Shown, fetch_assets, follow_timeline};
use super::{Connection, Shared, Source, Wants, is_refusal};
use crate::{assets::Assets, limits::RETRY_INTERVAL, overlay::Overlay};

/// Returns only if the address or token can never work.
pub(super) async fn keep_connected(source: &Source, mut assets: Assets, shared: &Shared) {
    loop {
        let Err(error) = connect(source, &mut assets, shared).await;
        shared.requests.close();
        let reason = match error {
            Error::BadSetting(problem) => {
                return shared.update(|news| news.connection = Connection::BadSetting(problem));
            }
            Error::Refused(fault) if fault.kind() == FaultKind::Unauthenticated => {
                return shared.update(|news| news.connection = Connection::BadSetting(fault.to_string()));
            }
            Error::Unreachable { reason, .. } => reason,
            other => other.to_string(),
        };
        wait_as(Connection::NoServer(reason), source, shared).await;
    }
}

async fn wait_as(connection: Connection, Source { address, world, .. }: &Source, shared: &Shared) {
    if shared.news.lock().connection != connection {
        if let Connection::NoServer(reason) | Connection::NoWorld(reason) = &connection {
            tracing::warn!("waiting for the world {world:?} at {address}: {reason}");
        }
        shared.update(|news| {
            if let Connection::NoServer(_) = connection {
                (news.worlds, news.denial) = (Some(Default::default()), None);
            }
            news.connection = connection;
        });
    }
    sleep(RETRY_INTERVAL).await;
}

/// The list of worlds and the requests outlast the world, so that another can be picked or a file loaded.
async fn connect(source: &Source, assets: &mut Assets, shared: &Shared) -> Result<Infallible, Error> {
    let client = source.connect().await?;
    if client.server_info().await?.watch_only {
        shared.update(|news| news.denial = Some("This viewer's token may only watch.".to_owned()));
    }
    let world = client.world(&source.world);
    shared.requests.open();
    let following = async {
        loop {
            let Err(error) = follow(source, &world, assets, shared).await;
            if !is_refusal(&error, FaultKind::NotFound) {
                return Err(error);
            }
            wait_as(Connection::NoWorld(error.to_string()), source, shared).await;
        }
    };
    tokio::select! {
        ended = following => ended,
        ended = list_worlds(&client, shared) => ended,
        never = send_requests(&world, shared) => match never {},
    }
}

async fn list_worlds(client: &Client, shared: &Shared) -> Result<Infallible, Error> {
    let mut watcher = client.watch_worlds().await?;
    loop {
        let worlds = watcher.next().await?;
        shared.update(|news| news.worlds = Some(worlds));
    }
}

async fn follow(source: &Source, world: &World, assets: &mut Assets, shared: &Shared) -> Result<Infallible, Error> {
    let mut watcher = watch(source, world, false).await?;
    let first = watcher.next().await?;
    let live = watch::Sender::new(first.clone());
    let shown = watch::Sender::new(Shown { view: first.clone(), tick: None });
    shared.update(|news| {
        news.connection = Connection::Live;
        news.new_stream = true;
        news.views = VecDeque::from([first]);
        news.samples.clear();
    });
    tracing::info!("showing the world {:?} at {}", source.world, source.address);
    tokio::select! {
        ended = relay_views(source, world, watcher, &live, shared) => ended,
        ended = fetch_assets(world, &shown, assets, shared) => ended,
        never = follow_timeline(world, &live, &shown, shared) => match never {},
        never = inspect(world, &shown, shared) => match never {},
        never = probe(world, &shown, shared) => match never {},
        never = sample(world, &live, shared) => match never {},
    }
}

async fn watch(source: &Source, world: &World, velocities: bool) -> Result<Watcher, Error> {
    let compact = source.compact && !velocities;
    world.watch(WatchOptions::default().poses_only(!velocities).compact(compact).markers(true)).await
}

async fn relay_views(
    source: &Source,
    world: &World,
    mut watcher: Watcher,
    live: &watch::Sender<Arc<View>>,
    shared: &Shared,
) -> Result<Infallible, Error> {
    // Sleep comes with the velocities, which nearly double a frame.
    let needs_sleep = |wants: &Wants| wants.overlays.contains(&Overlay::Sleep);
    let mut has_sleep = false;
    loop {
        tokio::select! {
            view = watcher.next() => {
                let view = view?;
                live.send_replace(view.clone());
                shared.show(view);
            }
            () = shared.wanted_otherwise(&has_sleep, needs_sleep) => {
                has_sleep = !has_sleep;
                watcher = watch(source, world, has_sleep).await?;
            }
        }
    }
}
