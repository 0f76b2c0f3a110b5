//! The simulated time on the screen.

use std::{ops::RangeInclusive, time::Instant};

use super::pace::{Line, Pace};

/// The most that steering changes the speed while the playhead is near its target. The eye misses this much.
const GENTLE_STEERING: f64 = 0.06;
/// The shortest time constant of that steering, in wall seconds.
const MIN_SETTLING_SECONDS: f64 = 0.25;
/// A playhead this many wall seconds behind its target, and at least two delays, jumps.
const MIN_JUMP_SECONDS: f64 = 0.5;

#[derive(Debug)]
pub struct Playhead {
    time: f64,
    moved_at: Instant,
}

impl Playhead {
    pub fn new(time: f64, now: Instant) -> Self {
        Self { time, moved_at: now }
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    /// Moves on to the wall time `now`: never backward, and never out of the simulated times `available`.
    pub fn advance(&mut self, now: Instant, pace: &Pace, available: RangeInclusive<f64>) {
        let elapsed = now.saturating_duration_since(self.moved_at).as_secs_f64();
        let wanted = match (pace.line(), pace.promised_speed()) {
            (Some(line), _) => self.steer(line, now, elapsed),
            (None, Some(speed)) => self.time + speed * elapsed,
            // An isolated step has no speed to play it at.
            (None, None) => *available.end(),
        };
        self.time = wanted.max(self.time).max(*available.start()).min(*available.end());
        self.moved_at = self.moved_at.max(now);
    }

    fn steer(&self, line: Line, now: Instant, elapsed: f64) -> f64 {
        let target = line.time_at(now) - line.speed * line.delay;
        let coasted = self.time + line.speed * elapsed;
        let behind_seconds = (target - coasted) / line.speed;
        if behind_seconds > MIN_JUMP_SECONDS.max(2.0 * line.delay) {
            return target;
        }
        let settling = MIN_SETTLING_SECONDS.max(2.0 * line.delay);
        let gentle = (behind_seconds.abs() / settling).min(GENTLE_STEERING);
        // Beyond half the delay it steers hard: a playhead that starts a whole delay early eases in from rest.
        let hard = (behind_seconds.abs() / (0.5 * line.delay) - 1.0).max(0.0);
        let correction = ((gentle + hard) * elapsed).min(behind_seconds.abs());
        coasted + line.speed * correction.copysign(behind_seconds)
    }
}
