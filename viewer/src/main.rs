//! The desktop viewer for tickd: a plain client that draws a world and controls its playback.

mod access;
mod action;
mod app;
mod assets;
mod benchmark;
mod camera;
mod capture;
mod drag;
mod frame_limiter;
mod framing;
mod hotkeys;
mod interpolation;
mod item;
mod limits;
mod look;
mod network;
mod overlay;
mod panel;
mod past;
mod pose;
mod render;
mod settings;
mod signal;
mod stage;
#[cfg(test)]
mod test_views;
mod traces;
mod viewport;
mod window;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::EnvFilter;

use crate::{capture::Capture, look::Look, network::Source};

/// Shows a world of a tickd server, and controls its playback.
#[derive(Debug, Parser)]
#[command(version, group = clap::ArgGroup::new("output"), group = clap::ArgGroup::new("file"))]
struct Arguments {
    /// The server, as HOST:PORT, tls://HOST:PORT or unix:PATH
    #[arg(env = "TICKD_ADDRESS", default_value = tickd_client::DEFAULT_ADDRESS)]
    address: String,
    /// The world to show
    #[arg(long, value_name = "NAME", default_value = tickd_client::DEFAULT_WORLD)]
    world: String,
    /// Turn off Enter (play or pause) and Space (pause, then step)
    #[arg(long, conflicts_with = "output")]
    no_hotkeys: bool,
    /// Disable every control that would change anything on the server
    #[arg(long, conflicts_with = "output")]
    read_only: bool,
    /// For a slow link: have moving bodies' poses rounded to 1 mm, in under half the bytes
    #[arg(long, conflicts_with = "output")]
    compact: bool,
    #[command(flatten)]
    options: tickd_client::ConnectOptions,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    capture: Capture,
    /// Time the CPU's work on a frame of 10,000 moving bodies, with no server
    #[arg(long, group = "output", conflicts_with_all = ["Look", "world", "seconds", "tick"])]
    benchmark: bool,
}

fn main() -> ExitCode {
    let Arguments { address, world, no_hotkeys, read_only, compact, options, look, capture, benchmark } =
        Arguments::parse();
    // The graphics libraries log an error for each backend that they try and do without.
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("tickd_viewer=info"));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .init();

    let source = Source { address, world, options, compact };
    let outcome = if benchmark {
        benchmark::run()
    } else if capture.is_asked_for() {
        capture.run(&source, look)
    } else {
        window::run(source, window::Options { hotkeys: !no_hotkeys, read_only, look })
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
