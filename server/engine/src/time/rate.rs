use serde::{Deserialize, Serialize};

/// Events per second, as an exact fraction in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rate {
    pub(super) events: u128,
    pub(super) seconds: u128,
}

impl Rate {
    /// The simplest fraction within 1e-9 of `hz`, so that 333.333333333 is 1000/3. `hz` is within `limits::RATE_HZ`.
    pub fn from_hz(hz: f64) -> Self {
        const ONE: u128 = 1_000_000_000_000_000_000;
        const TOLERANCE: u128 = ONE / 1_000_000_000;
        let scaled = ((hz * ONE as f64) as u128).max(2 * TOLERANCE);
        let (events, seconds) = simplest_between((scaled - TOLERANCE, ONE), (scaled + TOLERANCE, ONE));
        Self { events, seconds }
    }

    pub fn hz(self) -> f64 {
        self.events as f64 / self.seconds as f64
    }

    /// How many seconds this many events take.
    pub fn seconds_for(self, events: u64) -> f64 {
        (u128::from(events) * self.seconds) as f64 / self.events as f64
    }
}

/// Expands both ends as continued fractions until a whole number lies between them.
fn simplest_between((low, low_unit): (u128, u128), (high, high_unit): (u128, u128)) -> (u128, u128) {
    let ceiling = low.div_ceil(low_unit);
    if ceiling * high_unit <= high {
        return (ceiling, 1);
    }
    let whole = ceiling - 1;
    let (top, bottom) = simplest_between((high_unit, high - whole * high_unit), (low_unit, low - whole * low_unit));
    (whole * top + bottom, top)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_becomes_the_simplest_fraction_near_it() {
        let cases =
            [(60.0, 60, 1), (1.0 / 0.003, 1000, 3), (333.333333333, 1000, 3), (59.94, 2997, 50), (0.01, 1, 100)];
        for (hz, events, seconds) in cases {
            assert_eq!(Rate::from_hz(hz), Rate { events, seconds }, "{hz}");
        }
    }

    #[test]
    fn an_irrational_rate_stays_within_tolerance() {
        let hz = 100.0 * std::f64::consts::PI;
        assert!((Rate::from_hz(hz).hz() - hz).abs() <= 1e-9);
    }
}
