//! Feeds one Watch stream. It asks the world for a picture only when the stream has room for it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tickd_engine::limits::RATE_HZ;
use tickd_proto::v1::{Encoding, WatchRequest, WatchResponse, WatchWorldsResponse, watch_response::Part};
use tickd_proto::{Fault, chunk};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use tokio_stream::wrappers::ReceiverStream;

use super::frames::{FrameFormat, frame};
use super::state::checked_encoding;
use crate::runner::{Picture, WorldHandle};
use crate::worlds::Worlds;

type Item = tonic::Result<WatchResponse>;
pub type WatchStream = ReceiverStream<Item>;

pub fn start(world: WorldHandle, request: &WatchRequest) -> Result<WatchStream, Fault> {
    let (hz, events) = (request.hz, request.events);
    if let Some(hz) = hz.filter(|hz| *hz != 0.0 && !RATE_HZ.contains(hz)) {
        let problem = format!("must be from {} to {}, or 0 for unlimited", RATE_HZ.start(), RATE_HZ.end());
        return Err(Fault::invalid("hz", problem).with_number(hz));
    }
    let format = FrameFormat {
        encoding: checked_encoding(request.encoding)?,
        velocities: request.velocities,
        markers: request.markers,
        compact: request.compact,
    };
    if format.compact && (format.velocities || format.encoding != Encoding::Packed) {
        return Err(Fault::invalid("compact", "needs ENCODING_PACKED and no velocities"));
    }
    let seat = world.seat_watcher()?;
    let (out, stream) = mpsc::channel(1);
    tokio::spawn(async move {
        tokio::select! {
            Err(fault) = feed(&world, hz, events, format, &out) => drop(out.send(Err(fault.into())).await),
            () = out.closed() => {}
        }
        drop(seat);
    });
    Ok(ReceiverStream::new(stream))
}

/// Runs until the world ends. The caller notices when the stream closes.
async fn feed(
    world: &WorldHandle,
    hz: Option<f64>,
    events: bool,
    format: FrameFormat,
    out: &mpsc::Sender<Item>,
) -> Result<Infallible, Fault> {
    let mut sent: Option<Arc<Picture>> = None;
    let (mut throttle, mut sent_at) = (Throttle::default(), Instant::now());
    let mut cursor = if events { Some(world.call(|runner, _| Ok(runner.listen())).await?) } else { None };
    loop {
        drop(out.reserve().await);
        let seen = sent.as_ref().map(|picture| picture.version);
        let (picture, news) = world.call_later(move |runner, _, reply| runner.watch(seen, cursor, reply)).await?;
        cursor = cursor.map(|_| news.cursor);
        let hz = hz.unwrap_or(picture.status.timing.unwrap_or_default().render_hz());
        let now = Instant::now();
        let (next_frame, waited) = (throttle.sent(now, hz), now - std::mem::replace(&mut sent_at, now));

        let before = sent.replace(picture.clone());
        if let Some(before) = before.as_ref().filter(|before| before.status.epoch == picture.status.epoch) {
            world.count_skipped_frames(skipped(picture.status.tick.saturating_sub(before.status.tick), waited, hz));
        }
        let parts = super::encode(picture.snapshot.rows.len(), move || {
            chunk::split(frame(before.as_deref(), &picture, news, format), Part::Frame, Part::Chunk)
        });
        for part in parts.await? {
            let _ = out.send(Ok(WatchResponse { part: Some(part) })).await;
        }
        if let Some(next_frame) = next_frame {
            sleep_until(next_frame).await;
        }
    }
}

/// The frames that a watcher which kept up would have had, between two that were this far apart.
fn skipped(ticks: u64, waited: Duration, hz: f64) -> u64 {
    let due = if hz == 0.0 { ticks } else { ticks.min((waited.as_secs_f64() * hz) as u64) };
    due.saturating_sub(1)
}

/// Feeds one WatchWorlds stream. A reader that falls behind gets only the newest list.
pub fn worlds(worlds: Arc<Worlds>) -> ReceiverStream<tonic::Result<WatchWorldsResponse>> {
    let ((out, stream), mut changes) = (mpsc::channel(1), worlds.changes());
    tokio::spawn(async move {
        while let Ok(room) = out.reserve().await {
            if *changes.borrow_and_update() {
                return room.send(Err(Worlds::shutting_down().into()));
            }
            room.send(Ok(WatchWorldsResponse { worlds: worlds.names(), batches: worlds.batch_statuses() }));
            tokio::select! {
                _ = changes.changed() => {}
                () = out.closed() => {}
            }
        }
    });
    ReceiverStream::new(stream)
}

/// Holds frames to a rate on average. It allows one half a period early, or a 60 Hz watcher of a 60 Hz world would
/// beat against the ticks and skip some.
#[derive(Default)]
struct Throttle {
    allowed: Option<Instant>,
}

impl Throttle {
    /// Notes a frame, and gives the earliest time for the next. `None` is at once.
    fn sent(&mut self, now: Instant, hz: f64) -> Option<Instant> {
        let period = Duration::try_from_secs_f64(hz.recip()).ok()?;
        let earliest = now + period / 2;
        self.allowed = Some(self.allowed.map_or(earliest, |allowed| earliest.max(allowed + period)));
        self.allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frames sent for a second of ticks that come `tick_hz` times a second, every other one 2 ms late.
    fn frames_sent(tick_hz: u32, hz: f64) -> u32 {
        let (start, mut throttle) = (Instant::now(), Throttle::default());
        let tick_at =
            |tick: u32| start + Duration::from_secs(tick.into()) / tick_hz + Duration::from_millis(2) * (tick % 2);
        let (mut allowed, mut frames) = (start, 0);
        for tick in 0..tick_hz {
            if allowed < tick_at(tick + 1) {
                let now = allowed.max(tick_at(tick));
                allowed = throttle.sent(now, hz).unwrap_or(now);
                frames += 1;
            }
        }
        frames
    }

    #[test]
    fn only_frames_that_both_the_world_and_the_rate_offered_count_as_skipped() {
        let after = |ticks, millis, hz| skipped(ticks, Duration::from_millis(millis), hz);
        assert_eq!([after(8, 40, 30.0), after(1, 5000, 60.0), after(240, 1000, 60.0), after(5, 1, 0.0)], [0, 0, 59, 4]);
    }

    #[test]
    fn a_watcher_at_the_tick_rate_gets_every_tick() {
        assert_eq!(frames_sent(60, 60.0), 60);
    }

    #[test]
    fn a_slower_watcher_is_held_to_its_rate_and_zero_is_unlimited() {
        assert_eq!(frames_sent(240, 30.0), 31);
        assert_eq!(frames_sent(240, 0.0), 240);
    }
}
