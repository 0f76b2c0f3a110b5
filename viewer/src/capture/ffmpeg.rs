//! The `ffmpeg` program, fed with raw frames.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, anyhow, ensure};
use glam::UVec2;
use image::RgbaImage;

/// Players want even sides and 4:2:0, and guess the colours wrongly unless they are told.
const VIDEO: [&str; 10] = [
    "-vf",
    "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709",
    "-pix_fmt",
    "yuv420p",
    "-colorspace",
    "bt709",
    "-color_primaries",
    "bt709",
    "-color_trc",
    "iec61966-2-1",
];
/// A palette for each frame, so that none has to be held in memory.
const GIF: [&str; 2] = ["-vf", "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"];

pub struct Ffmpeg {
    child: Child,
    file: PathBuf,
}

impl Ffmpeg {
    /// The file's extension chooses its format.
    pub fn start(file: &Path, size: UVec2, fps: f64) -> anyhow::Result<Self> {
        let is_gif = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"));
        // Without it, a name with a colon or a leading dash would be a network address or a flag.
        let mut output = OsString::from("file:");
        output.push(file);
        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgb0"]);
        command.args(["-video_size", &format!("{}x{}", size.x, size.y), "-framerate", &fps.to_string(), "-i", "pipe:"]);
        command.args(if is_gif { &GIF[..] } else { &VIDEO[..] }).arg(output).stdin(Stdio::piped());
        // Ctrl-C must not end it before it has had every frame.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                anyhow!("--video needs ffmpeg on the PATH (on Debian or Ubuntu, install ffmpeg)")
            }
            _ => anyhow!("cannot start ffmpeg: {error}"),
        })?;
        Ok(Self { child, file: file.to_owned() })
    }

    pub fn write(&mut self, frame: &RgbaImage) -> anyhow::Result<()> {
        self.child.stdin.as_mut().context("ffmpeg has no input")?.write_all(frame).context("ffmpeg took no more frames")
    }

    /// Waits until the file is whole.
    pub fn finish(mut self) -> anyhow::Result<()> {
        let status = self.child.wait().context("cannot wait for ffmpeg")?;
        ensure!(status.success(), "ffmpeg could not write {}, for the reason above ({status})", self.file.display());
        Ok(())
    }
}
