use std::time::Duration;

use super::Speed;

/// Holds a client's steps to wall time x speed. A late step runs at once and becomes the new anchor, so lost time
/// is never made up in a burst.
#[derive(Clone, Debug, Default)]
pub struct Pacer {
    /// When the last tick was due, and its length in simulated seconds.
    last_tick: Option<(Duration, f64)>,
    /// Since when the next tick has been waiting.
    waiting_since: Option<Duration>,
}

impl Pacer {
    /// Lets a tick of `seconds` through, or says when to ask again.
    pub fn admit(&mut self, now: Duration, seconds: f64, speed: Speed) -> Result<(), Duration> {
        let ready = *self.waiting_since.get_or_insert(now);
        let paced = self.last_tick.map(|(due, length)| due + Duration::from_secs_f64(length / speed.factor()));
        let due = paced.map_or(ready, |paced| paced.max(ready));
        if now < due {
            return Err(due);
        }
        // Anchoring on `due` keeps a wake that is slightly late from slowing the pace. One that is a whole tick late
        // would let the next tick through at once.
        let is_late = (now - due).as_secs_f64() * speed.factor() >= seconds;
        self.last_tick = Some((if is_late { now } else { due }, seconds));
        self.waiting_since = None;
        Ok(())
    }

    /// Forgets a tick that was waiting, as its step is gone or the speed has changed.
    pub fn interrupt(&mut self) {
        self.waiting_since = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs 20 ms ticks after these think times, and gives the millisecond at which each ran.
    fn run(think_ms: &[u64], factor: f64, wake_delay_ms: u64) -> Vec<u128> {
        let speed = Speed::clamped(factor).unwrap().0;
        let (mut pacer, mut now) = (Pacer::default(), Duration::ZERO);
        let run_one = |&think: &u64| {
            now += Duration::from_millis(think);
            while let Err(due) = pacer.admit(now, 0.02, speed) {
                now = due + Duration::from_millis(wake_delay_ms);
            }
            now.as_millis()
        };
        think_ms.iter().map(run_one).collect()
    }

    #[test]
    fn a_step_that_is_ahead_waits() {
        assert_eq!(run(&[0, 5, 5, 5], 1.0, 0), [0, 20, 40, 60]);
        assert_eq!(run(&[0, 5, 5, 5], 0.5, 0), [0, 40, 80, 120]);
    }

    #[test]
    fn a_step_that_is_behind_never_waits() {
        assert_eq!(run(&[0, 30, 30, 30], 1.0, 0), [0, 30, 60, 90]);
    }

    #[test]
    fn a_late_step_re_anchors_without_a_burst() {
        assert_eq!(run(&[0, 0, 500, 0, 0], 1.0, 0), [0, 20, 520, 540, 560]);
    }

    #[test]
    fn slightly_late_wakes_do_not_add_up() {
        assert_eq!(run(&[0, 0, 0, 0], 1.0, 1), [0, 21, 41, 61]);
    }

    #[test]
    fn a_very_late_wake_re_anchors_too() {
        assert_eq!(run(&[0, 0, 0], 1.0, 100), [0, 120, 240]);
    }
}
