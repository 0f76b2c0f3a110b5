//! The fixed-step clock of a server-driven, paced world.

use std::time::Duration;

use tickd_proto::v1::Timing;

use super::{Rate, Speed};

/// Nanoseconds in a second, times billionths in a speed.
const SCALE: u128 = 1_000_000_000_000_000_000;

/// Turns wall time into ticks, and gives up on time that it cannot catch up.
///
/// The accumulator counts nanoseconds x speed x Hz, in which a tick is a whole number. A period rounded to
/// nanoseconds would miscount.
#[derive(Clone, Debug)]
pub struct Clock {
    rate: Rate,
    speed: Speed,
    max_catch_up: u32,
    /// `None` is no clamp.
    max_lateness: Option<Duration>,
    /// `None` while stopped.
    last_wake: Option<Duration>,
    accumulated_units: u128,
    /// Ticks that are due and have not been taken.
    owed: u32,
    dropped_units: u128,
    /// Wall seconds dropped before the last retune, in other units.
    dropped_earlier: f64,
    most_ticks_in_a_wake: u32,
}

impl Clock {
    /// A stopped clock. `timing` has passed the door.
    pub fn new(timing: &Timing, rate: Rate, speed: Speed) -> Self {
        Self {
            rate,
            speed,
            max_catch_up: timing.max_catch_up_steps(),
            max_lateness: Duration::try_from_secs_f64(timing.max_frame_delta()).ok().filter(|late| !late.is_zero()),
            last_wake: None,
            accumulated_units: 0,
            owed: 0,
            dropped_units: 0,
            dropped_earlier: 0.0,
            most_ticks_in_a_wake: 0,
        }
    }

    /// Starts counting from `now`, unless it is already running.
    pub fn start(&mut self, now: Duration) {
        self.last_wake.get_or_insert(now);
    }

    /// Stops and empties the accumulator. The time until the next start is not dropped time.
    pub fn stop(&mut self) {
        (self.last_wake, self.accumulated_units, self.owed) = (None, 0, 0);
    }

    /// When the next wake should be. `None` while stopped.
    pub fn next_wake(&self) -> Option<Duration> {
        Some(self.last_wake? + self.asked_wait())
    }

    /// Counts the wall time since the last wake, and makes ticks due.
    pub fn wake(&mut self, now: Duration) {
        let Some(last_wake) = self.last_wake else { return };
        let passed = now.saturating_sub(last_wake);
        let counted = self.max_lateness.map_or(passed, |lateness| passed.min(self.asked_wait() + lateness));
        self.last_wake = Some(last_wake + passed);

        let total = self.accumulated_units.saturating_add(self.units_in(counted));
        let due = total / self.tick_units();
        let granted = due.min(u128::from(self.max_catch_up - self.owed));
        let dropped = self.units_in(passed - counted).saturating_add((due - granted) * self.tick_units());
        self.accumulated_units = total % self.tick_units();
        self.dropped_units = self.dropped_units.saturating_add(dropped);
        self.owed += granted as u32;
        self.most_ticks_in_a_wake = self.most_ticks_in_a_wake.max(self.owed);
    }

    /// Takes one due tick, if there is one. Ticks are taken singly so that calls can be answered between them.
    pub fn take_tick(&mut self) -> bool {
        self.owed.checked_sub(1).inspect(|&left| self.owed = left).is_some()
    }

    pub fn has_due_ticks(&self) -> bool {
        self.owed > 0
    }

    /// Settles the time so far at the old speed, then goes on at the new one with the same fraction of a tick.
    pub fn retune(&mut self, now: Duration, rate: Rate, speed: Speed) {
        if (rate, speed) == (self.rate, self.speed) {
            return;
        }
        self.wake(now);
        self.dropped_earlier = self.dropped_wall_time();
        self.dropped_units = 0;
        self.accumulated_units = self.accumulated_units / self.rate.seconds * rate.seconds;
        (self.rate, self.speed) = (rate, speed);
    }

    /// In wall seconds.
    pub fn dropped_wall_time(&self) -> f64 {
        self.dropped_earlier + self.dropped_units as f64 / self.units_in(Duration::from_secs(1)) as f64
    }

    pub fn most_ticks_in_a_wake(&self) -> u32 {
        self.most_ticks_in_a_wake
    }

    fn tick_units(&self) -> u128 {
        SCALE * self.rate.seconds
    }

    fn units_in(&self, wall: Duration) -> u128 {
        wall.as_nanos().saturating_mul(self.speed.billionths * self.rate.events)
    }

    /// From the last wake until the accumulator holds a tick.
    fn asked_wait(&self) -> Duration {
        let nanos = (self.tick_units() - self.accumulated_units).div_ceil(self.units_in(Duration::from_nanos(1)));
        Duration::from_nanos(nanos as u64)
    }
}

#[cfg(test)]
mod tests;
