use std::collections::VecDeque;
use std::time::Duration;

const WINDOW: Duration = Duration::from_secs(2);
/// Bounds the samples kept, however fast the ticks come.
const SAMPLE_SPACING: Duration = Duration::from_millis(100);

/// Measures the achieved real-time factor. It measures from tick to tick, so slow ticks do not make it flicker.
#[derive(Clone, Debug, Default)]
pub struct SpeedMeter {
    /// Wall time and simulated seconds, oldest first.
    samples: VecDeque<(Duration, f64)>,
}

impl SpeedMeter {
    pub fn record(&mut self, now: Duration, simulated: f64) {
        let mut newest_first = self.samples.iter().rev();
        if newest_first.next().zip(newest_first.next()).is_some_and(|(last, before)| last.0 < before.0 + SAMPLE_SPACING)
        {
            self.samples.pop_back();
        }
        self.samples.push_back((now, simulated));
        while self.samples.get(1).is_some_and(|second| second.0 + WINDOW <= now) {
            self.samples.pop_front();
        }
    }

    pub fn last_sample_at(&self) -> Option<Duration> {
        self.samples.back().map(|&(wall, _)| wall)
    }

    /// Simulated seconds per wall second. 0 until there are two samples.
    pub fn factor(&self) -> f64 {
        match self.samples.front().zip(self.samples.back()) {
            Some((first, last)) if last.0 > first.0 => (last.1 - first.1) / (last.0 - first.0).as_secs_f64(),
            _ => 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_the_recent_speed_in_bounded_memory() {
        let mut meter = SpeedMeter::default();
        let mut simulated = 0.0;
        for millis in 0..10_000 {
            simulated += if millis < 7000 { 0.005 } else { 0.002 };
            meter.record(Duration::from_millis(millis), simulated);
        }
        assert!((meter.factor() - 2.0).abs() < 1e-9);
        assert!(meter.samples.len() <= 23);
    }

    #[test]
    fn ticks_further_apart_than_the_window_still_measure() {
        let mut meter = SpeedMeter::default();
        (0..4).for_each(|tick| meter.record(Duration::from_secs(10 * tick), tick as f64 * 0.1));
        assert!((meter.factor() - 0.01).abs() < 1e-12);
    }
}
