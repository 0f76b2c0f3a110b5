//! Opens the window, and says plainly why when it cannot.

use std::cell::OnceCell;

use anyhow::{anyhow, bail};
use eframe::egui;

use crate::{app::App, look::Look, network::Source, render::NO_ADAPTER};

const SIZE: [f32; 2] = [1280.0, 720.0];
const MIN_SIZE: [f32; 2] = [480.0, 320.0];

/// Returns when the window is closed.
pub fn run(source: Source, hotkeys: bool, look: Look) -> anyhow::Result<()> {
    let viewport = egui::ViewportBuilder::default().with_app_id("tickd-viewer");
    let viewport = viewport.with_inner_size(SIZE).with_min_inner_size(MIN_SIZE);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let fatal = OnceCell::new();
    let create: eframe::AppCreator =
        Box::new(|context| Ok(Box::new(App::new(context, source, hotkeys, look, &fatal)?)));
    match eframe::run_native("tickd", options, create) {
        Ok(()) => fatal.into_inner().map_or(Ok(()), |problem| Err(anyhow!(problem))),
        Err(eframe::Error::Wgpu(cause)) => bail!("{NO_ADAPTER}: {cause}"),
        Err(eframe::Error::AppCreation(cause)) => bail!("cannot start: {cause}"),
        Err(cause) => {
            // winit puts the place in its own source before the reason.
            let cause = cause.to_string();
            let reason =
                cause.rsplit_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map(|(_, reason)| reason);
            let reason = reason.unwrap_or(&cause).trim_end_matches('.');
            bail!("cannot open a window: {reason}; it needs a display, but --screenshot FILE does not")
        }
    }
}
