//! Holds the scene's frames to `render_hz`. Time is always an argument.

use std::time::{Duration, Instant};

/// A frame may come this early. Otherwise a screen that refreshes at the cap would lose frames to timing noise.
const TOLERANCE: Duration = Duration::from_millis(1);

#[derive(Debug)]
pub struct FrameLimiter {
    period: Duration,
    due: Instant,
}

impl FrameLimiter {
    /// Starts unlimited.
    pub fn new(now: Instant) -> Self {
        Self { period: Duration::ZERO, due: now }
    }

    /// 0 is unlimited.
    pub fn set_rate(&mut self, hz: f64, now: Instant) {
        let period = Duration::try_from_secs_f64(hz.recip()).unwrap_or_default();
        if period != self.period {
            *self = Self { period, due: now };
        }
    }

    /// Whether a frame may be drawn now. If so, it is counted.
    pub fn admit(&mut self, now: Instant) -> bool {
        if self.wait(now) > TOLERANCE {
            return false;
        }
        // Counting from when it was due keeps the rate exact; after a rest, that would allow a burst.
        let from = if now.saturating_duration_since(self.due) < self.period { self.due } else { now };
        self.due = from.checked_add(self.period).unwrap_or(now);
        true
    }

    /// How long until the next frame is due.
    pub fn wait(&self, now: Instant) -> Duration {
        self.due.saturating_duration_since(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many frames are admitted in a second of asking at `screen_hz`, after an hour's rest.
    fn admitted(hz: f64, screen_hz: u32) -> usize {
        let start = Instant::now();
        let mut limiter = FrameLimiter::new(start);
        limiter.set_rate(hz, start);
        let ask_at = |frame| start + Duration::from_secs(3600) + Duration::from_secs(1) * frame / screen_hz;
        (0..screen_hz).filter(|&frame| limiter.admit(ask_at(frame))).count()
    }

    #[test]
    fn frames_are_held_to_the_rate_with_no_burst_after_a_rest() {
        assert_eq!(admitted(60.0, 144), 60);
        assert_eq!(admitted(10.0, 144), 10);
    }

    #[test]
    fn a_screen_at_or_under_the_rate_loses_no_frame() {
        assert_eq!(admitted(60.0, 60), 60);
        assert_eq!(admitted(60.0, 25), 25);
    }

    #[test]
    fn a_rate_of_zero_is_unlimited() {
        assert_eq!(admitted(0.0, 5000), 5000);
    }
}
