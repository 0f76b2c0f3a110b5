//! `--screenshot`: one picture of the world.

use std::path::Path;

use anyhow::anyhow;
use eframe::egui::ecolor::{gamma_u8_from_linear_f32, linear_f32_from_gamma_u8};
use image::{DynamicImage, ImageFormat, RgbaImage};

use super::{session, studio::Studio};
use crate::{look::Look, network::Source};

pub async fn save(source: &Source, look: Look, tick: Option<u64>, file: &Path) -> anyhow::Result<()> {
    let world = session::reach(source).await?;
    let view = session::view(&world, tick).await?;
    let pixels = Studio::open(look, &view).await?.still(&world, &view, tick).await?;
    let saved = for_png(pixels).save_with_format(file, ImageFormat::Png);
    saved.map_err(|error| anyhow!("cannot write {}: {error}", file.display()))?;
    tracing::info!("saved tick {} to {}", view.status.tick, file.display());
    Ok(())
}

/// With straight alpha, or with none if the background is opaque.
fn for_png(mut pixels: RgbaImage) -> DynamicImage {
    let mut is_opaque = true;
    for [color @ .., alpha] in pixels.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] < u8::MAX) {
        let cover = f32::from((*alpha).max(1)) / 255.0;
        *color = color.map(|channel| gamma_u8_from_linear_f32(linear_f32_from_gamma_u8(channel) / cover));
        is_opaque = false;
    }
    if is_opaque { DynamicImage::from(pixels).into_rgb8().into() } else { pixels.into() }
}
