//! Opens the window, and says plainly why when it cannot.

use std::cell::OnceCell;

use anyhow::{anyhow, bail};
use eframe::egui;

use crate::{app::App, look::Look, network::Source, render::NO_ADAPTER};

const SIZE: [f32; 2] = [1360.0, 800.0];
/// Room for the bars' buttons, and for both side panels with a picture between.
const MIN_SIZE: [f32; 2] = [720.0, 400.0];

/// What the command line says of the window.
pub struct Options {
    pub hotkeys: bool,
    pub read_only: bool,
    pub look: Look,
}

/// Returns when the window is closed.
pub fn run(source: Source, options: Options) -> anyhow::Result<()> {
    let viewport = egui::ViewportBuilder::default().with_app_id("tickd-viewer");
    let viewport = viewport.with_inner_size(SIZE).with_min_inner_size(MIN_SIZE);
    // This comes after the size that is remembered.
    let window_builder = options.look.size.map(|size| -> eframe::WindowBuilderHook {
        Box::new(move |window| window.with_inner_size(size.as_vec2().to_array()).with_maximized(false))
    });
    let native = eframe::NativeOptions { viewport, window_builder, ..Default::default() };
    let fatal = OnceCell::new();
    let create: eframe::AppCreator = Box::new(|context| Ok(Box::new(App::new(context, source, options, &fatal)?)));
    match eframe::run_native("tickd", native, create) {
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
