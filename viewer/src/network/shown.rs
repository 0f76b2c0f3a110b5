//! Keeps track of the state that the picture is of: the newest, or the tick that the timeline is on.

use std::{convert::Infallible, sync::Arc};

use tickd_client::{Error, FaultKind, View, World};
use tokio::{sync::watch, time::sleep};

use super::{Notice, Shared, is_refusal, until};
use crate::{assets::Assets, limits::SCRUB_REST, past::view_at};

#[derive(Clone, Debug)]
pub(super) struct Shown {
    pub view: Arc<View>,
    /// What to read it by. `None` is the present.
    pub tick: Option<u64>,
}

/// One read is on its way at a time, so a fast scrub skips ticks and never queues them.
pub(super) async fn follow_timeline(
    world: &World,
    live: &watch::Sender<Arc<View>>,
    shown: &watch::Sender<Shown>,
    shared: &Shared,
) -> Infallible {
    let show = |mut view: View| {
        // Markers are no part of a history, and today's would point at nothing.
        view.markers = Arc::default();
        let view = Arc::new(view);
        shown.send_replace(Shown { view: view.clone(), tick: Some(view.status.tick) });
        shared.update(|news| news.past = Some(view));
    };
    loop {
        let tick = shared.wants.borrow().past;
        let moved = || shared.wanted_otherwise(&tick, |wants| wants.past);
        if tick.is_none() {
            let view = live.borrow().clone();
            shown.send_replace(Shown { view: view.clone(), tick });
            tokio::select! {
                () = moved() => {}
                () = until(live, |newest| !Arc::ptr_eq(newest, &view)) => {}
            }
            continue;
        }
        let known = shown.borrow().view.clone();
        match view_at(world, tick, Some(&known)).await {
            Ok(view) => show(view),
            // The history has just let it go, and the window will ask for the oldest that is left.
            Err(error) if is_refusal(&error, FaultKind::OutOfRange) => {}
            Err(error) => shared.report(&error),
        }
        // The same bodies may have had other masses or another gravity, which is too much to fetch for every tick.
        let described = async {
            sleep(SCRUB_REST).await;
            if let Ok(view) = view_at(world, tick, None).await
                && view.description != shown.borrow().view.description
            {
                show(view);
            }
            std::future::pending().await
        };
        tokio::select! {
            () = moved() => {}
            () = described => {}
        }
    }
}

pub(super) async fn fetch_assets(
    world: &World,
    shown: &watch::Sender<Shown>,
    assets: &mut Assets,
    shared: &Shared,
) -> Result<Infallible, Error> {
    loop {
        let Shown { view, tick } = shown.borrow().clone();
        let arrived = |assets: &Assets, warning: Option<String>| {
            shared.update(|news| news.assets = Some(assets.clone()));
            warning.into_iter().for_each(|warning| shared.notify(Notice::Warning(warning)));
        };
        assets.follow_at(world, tick, &view.description, arrived).await?;
        until(shown, |now| !Arc::ptr_eq(&now.view.description, &view.description)).await;
    }
}
