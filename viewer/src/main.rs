//! The desktop viewer for tickd: a plain client that draws a world and controls its playback.

mod app;
mod assets;
mod camera;
mod frame_limiter;
mod framing;
mod hotkeys;
mod interpolation;
mod limits;
mod network;
mod panel;
mod pose;
mod render;
mod screenshot;
mod stage;
#[cfg(test)]
mod test_views;
mod viewport;
mod window;

use std::io::{self, IsTerminal};
use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use tracing_subscriber::EnvFilter;

use crate::network::Source;

/// Shows a world of a tickd server, and controls its playback.
#[derive(Debug, Parser)]
#[command(version)]
struct Arguments {
    /// The server, as HOST:PORT
    #[arg(env = "TICKD_ADDRESS", default_value = tickd_client::DEFAULT_ADDRESS)]
    address: String,
    /// The world to show
    #[arg(long, value_name = "NAME", default_value = tickd_client::DEFAULT_WORLD)]
    world: String,
    /// Save the scene as a PNG and exit, without opening a window
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Turn off Enter (play or pause) and Space (pause, then step)
    #[arg(long)]
    no_hotkeys: bool,
}

fn main() -> ExitCode {
    let Arguments { address, world, screenshot, no_hotkeys } = Arguments::parse();
    // The graphics libraries log an error for each backend that they try and do without.
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("tickd_viewer=info"));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .init();

    let source = Source { address, world };
    let outcome = match screenshot {
        Some(file) => screenshot::save(&source, &file),
        None => window::run(source, !no_hotkeys),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
