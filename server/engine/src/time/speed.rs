use tickd_proto::Fault;

use crate::limits::{REAL_TIME_FACTOR, SCALED_STEP_S};

/// A real-time factor: simulated seconds per wall second, held in billionths so that the clock stays exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Speed {
    pub(super) billionths: u128,
}

impl Speed {
    pub const REAL_TIME: Self = Self { billionths: 1_000_000_000 };

    /// Clamps the factor to its range, with a warning if that changed it. NaN is refused.
    pub fn clamped(factor: f64) -> Result<(Self, Option<Fault>), Fault> {
        let (slowest, fastest) = REAL_TIME_FACTOR.into_inner();
        let fault = |problem| Fault::invalid("real_time_factor", problem).with_number(factor);
        if factor.is_nan() {
            return Err(fault(format!("must be a number from {slowest} to {fastest}")));
        }
        let held = factor.clamp(slowest, fastest);
        let warning = (held != factor).then(|| fault(format!("is outside [{slowest}, {fastest}]; clamped to {held}")));
        Ok((Self { billionths: (held * 1e9).round() as u128 }, warning))
    }

    pub fn factor(self) -> f64 {
        self.billionths as f64 / 1e9
    }

    /// The seconds in a tick under the `scaled` step policy.
    pub fn scaled_step(self, fixed_update_hz: f64) -> f64 {
        (self.factor() / fixed_update_hz).clamp(*SCALED_STEP_S.start(), *SCALED_STEP_S.end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_out_of_range_clamp_and_warn() {
        for (asked, held) in [(0.0, 0.01), (-1.0, 0.01), (50.0, 10.0), (f64::INFINITY, 10.0)] {
            let (speed, warning) = Speed::clamped(asked).unwrap();
            assert_eq!(speed.factor(), held);
            assert!(warning.unwrap().to_string().ends_with(&format!("clamped to {held}")));
        }
        assert_eq!(Speed::clamped(1.0), Ok((Speed::REAL_TIME, None)));
    }

    #[test]
    fn nan_is_refused() {
        assert_eq!(Speed::clamped(f64::NAN).unwrap_err().field(), "real_time_factor");
    }
}
