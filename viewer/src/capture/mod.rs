//! Pictures with no window and no display: a screenshot, a film, or frames on demand.

mod cutter;
mod ffmpeg;
mod frames;
mod screenshot;
mod session;
mod studio;
mod video;

use std::path::PathBuf;

use crate::look::{self, Look};
use crate::network::Source;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Without a window")]
pub struct Capture {
    /// Save the scene as a PNG and exit
    #[arg(long, value_name = "FILE", groups = ["output", "file"])]
    screenshot: Option<PathBuf>,
    /// Film the world through ffmpeg, in simulated time, until --seconds or Ctrl-C
    #[arg(long, value_name = "FILE", groups = ["output", "file"])]
    video: Option<PathBuf>,
    /// Write a binary PPM to stdout for each line on stdin, which may name a world
    #[arg(long, group = "output")]
    frames: bool,
    /// The tick in the world's history to show, or to film from [default: the present, or a recording's start]
    #[arg(long, requires = "file", conflicts_with = "frames")]
    tick: Option<u64>,
    /// The video's length, in simulated seconds
    #[arg(long, requires = "video", conflicts_with_all = ["screenshot", "frames"], value_parser = look::positive)]
    seconds: Option<f64>,
}

impl Capture {
    pub fn is_asked_for(&self) -> bool {
        self.screenshot.is_some() || self.video.is_some() || self.frames
    }

    pub fn run(&self, source: &Source, look: Look) -> anyhow::Result<()> {
        // The worker keeps up with the server while this thread draws.
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        runtime.block_on(async {
            match (&self.screenshot, &self.video) {
                (Some(file), _) => screenshot::save(source, look, self.tick, file).await,
                (_, Some(file)) => video::film(source, look, self.tick, self.seconds, file).await,
                _ => frames::serve(source, look).await,
            }
        })
    }
}
