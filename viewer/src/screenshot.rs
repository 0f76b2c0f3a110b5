//! `--screenshot`: one picture of the world as it is now. It needs no display.

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::{Context, anyhow};
use glam::UVec2;
use image::{DynamicImage, ImageFormat};
use tickd_client::{Error, View, Watcher, World};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::limits::{RETRY_INTERVAL, SCREENSHOT_ANSWER_TIMEOUT, SCREENSHOT_ASSETS_TIMEOUT, SCREENSHOT_FRAME_TIMEOUT};
use crate::render::{Gpu, Renderer, Target};
use crate::{assets::Assets, camera::Camera, framing, network::Source, pose::Pose, stage::Stage};

const SIZE: UVec2 = UVec2::new(1280, 720);

pub fn save(source: &Source, file: &Path) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (view, assets) = runtime.block_on(whole_view(source))?;
    let mut renderer = Renderer::new(runtime.block_on(Gpu::without_display())?);
    let target = Target::new(renderer.gpu(), SIZE);

    let mut stage = Stage::default();
    stage.set(&view.description, &assets);
    stage.place(&Pose::all_in(&view));
    let mut camera = Camera::first(view.description.planar);
    framing::frame(&mut camera, &stage, &view, target.aspect());
    renderer.draw(stage.picture(), &camera, &target);

    let pixels = target.read(renderer.gpu()).context("cannot read the picture back")?;
    let saved = DynamicImage::from(pixels).into_rgb8().save_with_format(file, ImageFormat::Png);
    saved.map_err(|error| anyhow!("cannot write {}: {error}", file.display()))?;
    tracing::info!("saved tick {} to {}", view.status.tick, file.display());
    Ok(())
}

/// The first view whose assets could all be had. Another client may take some away while they are being fetched.
async fn whole_view(source: &Source) -> anyhow::Result<(Arc<View>, Assets)> {
    let (world, mut watcher) = reach(source).await?;
    let late = |what, wait: Duration| anyhow!("the server at {} did not send {what} within {wait:?}", source.address);
    let first = timeout(SCREENSHOT_FRAME_TIMEOUT, watcher.next()).await;
    let mut view = first.map_err(|_| late("a frame", SCREENSHOT_FRAME_TIMEOUT))??;
    let mut assets = Assets::default();
    let fetching = async {
        loop {
            let log = |_: &Assets, warning: Option<String>| warning.into_iter().for_each(|it| tracing::warn!("{it}"));
            assets.follow(&world, &view.description, log).await?;
            if assets.are_complete_for(&view.description) {
                return Ok::<_, Error>(());
            }
            view = watcher.next().await?;
        }
    };
    let fetched = timeout(SCREENSHOT_ASSETS_TIMEOUT, fetching).await;
    fetched.map_err(|_| late("every mesh and image", SCREENSHOT_ASSETS_TIMEOUT))??;
    Ok((view, assets))
}

async fn reach(source: &Source) -> anyhow::Result<(World, Watcher)> {
    let deadline = Instant::now() + SCREENSHOT_ANSWER_TIMEOUT;
    let mut last_reason = String::from("no reply");
    while Instant::now() < deadline {
        match timeout_at(deadline, source.watch()).await {
            Ok(Err(Error::Unreachable { reason, .. })) => last_reason = reason,
            Ok(answer) => return Ok(answer?),
            Err(_) => break,
        }
        sleep(RETRY_INTERVAL).await;
    }
    Err(anyhow!("no server answered at {} within {SCREENSHOT_ANSWER_TIMEOUT:?}: {last_reason}", source.address))
}
