//! `--screenshot`: one picture of the world as it is now. It needs no display.

use std::{path::Path, sync::Arc};

use anyhow::{Context, anyhow};
use glam::UVec2;
use image::{DynamicImage, ImageFormat};
use tickd_client::{Error, View, Watcher};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::limits::{RETRY_INTERVAL, SCREENSHOT_ANSWER_TIMEOUT, SCREENSHOT_FRAME_TIMEOUT};
use crate::render::{Gpu, Renderer, Target};
use crate::{camera::Camera, framing, network::Source, pose::Pose, stage::Stage};

const SIZE: UVec2 = UVec2::new(1280, 720);

pub fn save(source: &Source, file: &Path) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let view = runtime.block_on(first_view(source))?;
    let mut renderer = Renderer::new(runtime.block_on(Gpu::without_display())?);
    let target = Target::new(renderer.gpu(), SIZE);

    let mut stage = Stage::new(&view.description);
    stage.place(&view.bodies.iter().map(Pose::from).collect::<Vec<_>>());
    let mut camera = Camera::default();
    camera.frame(&framing::subjects(&view), target.aspect());
    renderer.draw(stage.picture(), &camera, &target);

    let pixels = target.read(renderer.gpu()).context("cannot read the picture back")?;
    let saved = DynamicImage::from(pixels).into_rgb8().save_with_format(file, ImageFormat::Png);
    saved.map_err(|error| anyhow!("cannot write {}: {error}", file.display()))?;
    tracing::info!("saved tick {} to {}", view.status.tick, file.display());
    Ok(())
}

async fn first_view(source: &Source) -> anyhow::Result<Arc<View>> {
    let mut watcher = reach(source).await?;
    let silent = |_| anyhow!("the server at {} sent no frame within {SCREENSHOT_FRAME_TIMEOUT:?}", source.address);
    Ok(timeout(SCREENSHOT_FRAME_TIMEOUT, watcher.next()).await.map_err(silent)??)
}

async fn reach(source: &Source) -> anyhow::Result<Watcher> {
    let deadline = Instant::now() + SCREENSHOT_ANSWER_TIMEOUT;
    let mut last_reason = String::from("no reply");
    while Instant::now() < deadline {
        match timeout_at(deadline, source.watch()).await {
            Ok(Err(Error::Unreachable { reason, .. })) => last_reason = reason,
            Ok(answer) => return Ok(answer?.1),
            Err(_) => break,
        }
        sleep(RETRY_INTERVAL).await;
    }
    Err(anyhow!("no server answered at {} within {SCREENSHOT_ANSWER_TIMEOUT:?}: {last_reason}", source.address))
}
