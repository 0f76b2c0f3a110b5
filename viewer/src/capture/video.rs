//! `--video`: a film in which a second is a simulated second, however fast the world or the renderer runs.

use std::collections::BTreeSet;
use std::{path::Path, sync::Arc};

use anyhow::{Context, ensure};
use tickd_client::{Watcher, World};
use tokio::sync::mpsc;
use tokio::task::AbortHandle;

use super::cutter::{Cutter, Shot};
use super::studio::{Studio, probe};
use super::{ffmpeg::Ffmpeg, session};
use crate::limits::{MAX_FILMED_HZ, MAX_WAITING_BODIES, MAX_WAITING_SHOTS};
use crate::overlay::{Overlay, Probes};
use crate::{look::Look, network::Source};

const DEFAULT_FPS: f64 = 30.0;

/// Where the next state comes from.
enum Reel {
    Live(Watcher),
    History { last_tick: u64 },
}

/// Collects shots on a task of its own, so that a live world is not missed while a frame is drawn.
struct Collector {
    world: World,
    reel: Reel,
    cutter: Cutter,
    overlays: BTreeSet<Overlay>,
}

pub async fn film(
    source: &Source,
    look: Look,
    tick: Option<u64>,
    seconds: Option<f64>,
    file: &Path,
) -> anyhow::Result<()> {
    let fps = look.fps.unwrap_or(DEFAULT_FPS);
    ensure!(fps > 0.0, "--fps must be above 0 for a video");
    let world = session::reach(source).await?;
    let present = session::view(&world, None).await?;
    let history = present.status.history.unwrap_or_default();
    let tick = tick.or(present.status.replay.map(|_| history.first_tick));
    let opening = if let Some(tick) = tick { session::past(&world, tick, &present).await? } else { present };
    let mut studio = Studio::open(look, &opening).await?;
    studio.set(&world, &opening, tick).await?;
    let (first, reel) = match tick {
        Some(_) => (opening, Reel::History { last_tick: history.last_tick }),
        None => {
            session::watch(&world, Some(MAX_FILMED_HZ)).await.map(|(first, watcher)| (first, Reel::Live(watcher)))?
        }
    };
    let mut ffmpeg = Ffmpeg::start(file, studio.size(), fps)?;

    let (waits, from_tick) = (tick.is_none() && first.status.paused, first.status.tick);
    let (send, mut shots) = mpsc::channel((MAX_WAITING_BODIES / first.bodies.len().max(1)).clamp(1, MAX_WAITING_SHOTS));
    let most_frames = seconds.map_or(u64::MAX, |seconds| ((seconds * fps).round() as u64).max(1));
    let (overlays, cutter) = (studio.overlays().clone(), Cutter::new(fps, first));
    let collecting = tokio::spawn(Collector { world: world.clone(), reel, cutter, overlays }.run(most_frames, send));
    let interrupts = tokio::spawn(on_interrupts(collecting.abort_handle(), tick.is_none()));

    let (mut frames, mut bridged) = (0_u64, 0_u64);
    let drawing = async {
        while let Some((shot, probes)) = shots.recv().await.filter(|_| !interrupts.is_finished()) {
            studio.set(&world, &shot.after, tick.map(|_| shot.after.status.tick)).await?;
            ffmpeg.write(&studio.draw(&shot.after, &shot.poses(), probes)?)?;
            if frames == 0 {
                tracing::info!(
                    "filming from tick {from_tick}{}",
                    if waits { "; the world is paused, which adds no frames" } else { "" }
                );
            }
            frames += 1;
            bridged += u64::from(tick.is_none() && shot.bridges_more_than(2.0 / fps));
        }
        anyhow::Ok(())
    };
    let drawn = drawing.await;
    collecting.abort();
    ffmpeg.finish()?;
    if bridged > 0 {
        tracing::warn!("{bridged} frames are blended over ticks that went by unseen; a film from --tick misses none");
    }
    tracing::info!("saved {frames} frames, which play for {:.3} s, to {}", frames as f64 / fps, file.display());
    let collected = collecting.await.or_else(|ended| if ended.is_cancelled() { Ok(Ok(())) } else { Err(ended) })?;
    drawn.and(collected).context("the video ends early")
}

/// Ends when drawing should. A live film's first Ctrl-C only ends the filming, as what has been seen cannot be had again.
async fn on_interrupts(collecting: AbortHandle, is_live: bool) {
    let interrupt = async || {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
    };
    interrupt().await;
    collecting.abort();
    if is_live {
        tracing::info!("drawing the frames that are left; press Ctrl-C again to leave them out");
        interrupt().await;
    }
}

impl Collector {
    async fn run(mut self, most_frames: u64, shots: mpsc::Sender<(Shot, Probes)>) -> anyhow::Result<()> {
        for _ in 0..most_frames {
            let shot = loop {
                match self.cutter.next_shot() {
                    Some(shot) => break shot,
                    None if self.advance().await? => {}
                    None => return Ok(()),
                }
            };
            let tick = matches!(self.reel, Reel::History { .. }).then_some(shot.after.status.tick);
            let probes = probe(&self.world, &shot.after, &self.overlays, tick).await?;
            if shots.send((shot, probes)).await.is_err() {
                break;
            }
        }
        Ok(())
    }

    /// Gives the cutter another state. False when there are no more.
    async fn advance(&mut self) -> anyhow::Result<bool> {
        let newest = Arc::clone(self.cutter.newest());
        let (tick, failure) = (newest.status.tick, &newest.status.failure);
        let view = match &mut self.reel {
            Reel::Live(watcher) => {
                ensure!(failure.is_empty(), "the world failed at tick {tick}: {failure}");
                watcher.next().await?
            }
            Reel::History { last_tick } if tick >= *last_tick => return Ok(false),
            Reel::History { last_tick } => {
                // To the last tick before the frame and then the one after it, so that a blend is of neighbours.
                let ticks = (self.cutter.until_next() / newest.status.fixed_dt + 1e-3) as u64;
                let view =
                    session::past(&self.world, tick.saturating_add(ticks.max(1)).min(*last_tick), &newest).await?;
                let is_same = view.status.epoch == newest.status.epoch;
                ensure!(is_same, "the world was reset, loaded or rewound while its history was being filmed");
                view
            }
        };
        self.cutter.push(view);
        Ok(true)
    }
}
