//! `--frames`: a picture for each line of stdin, for a program that steps a world and wants to see it.

use std::io::{self, BufRead, Read, Write};

use anyhow::{Context, ensure};
use image::RgbaImage;

use super::{session, studio::Studio};
use crate::{limits::MAX_REQUEST_BYTES, look::Look, network::Source};

/// Returns when stdin ends, or when nobody reads stdout.
pub async fn serve(source: &Source, look: Look) -> anyhow::Result<()> {
    let first = session::reach(source).await?;
    let mut studio = Studio::open(look, &*session::view(&first, None).await?).await?;
    while let Some(line) = next_line()? {
        let world = if line.is_empty() { first.clone() } else { first.client().world(&line) };
        let view = session::view(&world, None).await?;
        let (picture, mut stdout) = (ppm(&studio.still(&world, &view, None).await?), io::stdout().lock());
        match stdout.write_all(&picture).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written.context("cannot write to stdout")?,
        }
    }
    Ok(())
}

fn next_line() -> anyhow::Result<Option<String>> {
    let mut line = String::new();
    let bytes = io::stdin().lock().take(MAX_REQUEST_BYTES).read_line(&mut line).context("cannot read stdin")?;
    ensure!((bytes as u64) < MAX_REQUEST_BYTES, "a line on stdin is too long to be a world's name");
    Ok((bytes > 0).then(|| line.trim().to_owned()))
}

fn ppm(pixels: &RgbaImage) -> Vec<u8> {
    let mut file = format!("P6\n{} {}\n255\n", pixels.width(), pixels.height()).into_bytes();
    file.reserve(pixels.len());
    for [color @ .., _] in pixels.as_chunks::<4>().0 {
        file.extend_from_slice(color);
    }
    file
}
