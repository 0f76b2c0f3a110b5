//! Cuts ticks into whole physics steps, and keeps the fraction left over.

use serde::{Deserialize, Serialize};
use tickd_proto::v1::{PortableState, StepPolicy, Timing};

use super::{Rate, Speed};
use crate::limits::SCALED_STEP_S;

/// A duration this close to a whole number of steps counts as whole.
const WHOLE_STEP_TOLERANCE: f64 = 1e-6;
/// Makes the units fine enough to hold the remainder of a short tick.
const SUBDIVISIONS: u128 = 1_000_000_000;
const PICOS_PER_SECOND: u128 = 1_000_000_000_000;

/// How long one tick is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TickLength {
    Whole,
    /// The last tick of an advance, in physics steps.
    Short(f64),
}

/// Ticks still to run: whole ones, then perhaps a short one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    whole: u64,
    short_steps: Option<f64>,
}

impl Span {
    pub fn ticks(whole: u64) -> Self {
        Self { whole, short_steps: None }
    }

    pub fn len(&self) -> u64 {
        self.whole.saturating_add(self.short_steps.is_some().into())
    }

    /// Its length in physics steps, at this many to a tick.
    pub fn steps(&self, decimation: f64) -> f64 {
        self.whole as f64 * decimation + self.short_steps.unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Iterator for Span {
    type Item = TickLength;

    fn next(&mut self) -> Option<TickLength> {
        if self.whole == 0 {
            return self.short_steps.take().map(TickLength::Short);
        }
        self.whole -= 1;
        Some(TickLength::Whole)
    }
}

/// A world's simulated time. All of it comes from integer counts, so it cannot drift.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timeline {
    step_rate: Rate,
    tick_rate: Rate,
    /// The lengths of a step and a tick, and the remainder, in a unit that divides both.
    step_units: u128,
    tick_units: u128,
    remainder_units: u128,
    tick: u64,
    steps: u64,
    /// The steps run, and the time that they took, before the step last changed its length.
    earlier_steps: u64,
    earlier_picos: u128,
}

impl Timeline {
    /// `timing` has passed the door.
    pub(crate) fn new(timing: &Timing) -> Self {
        let (step_rate, tick_rate, step_units, tick_units) = if timing.step_policy() == StepPolicy::Scaled {
            let rate = Rate::from_hz(Speed::REAL_TIME.scaled_step(timing.fixed_update_hz()).recip());
            (rate, rate, 1, 1)
        } else {
            let (step, tick) = (Rate::from_hz(timing.physics_hz()), Rate::from_hz(timing.fixed_update_hz()));
            (step, tick, step.seconds * tick.events, tick.seconds * step.events)
        };
        Self {
            step_rate,
            tick_rate,
            step_units: step_units * SUBDIVISIONS,
            tick_units: tick_units * SUBDIVISIONS,
            remainder_units: 0,
            tick: 0,
            steps: 0,
            earlier_steps: 0,
            earlier_picos: 0,
        }
    }

    pub(crate) fn resumed(timing: &Timing, saved: &PortableState) -> Self {
        let mut timeline = Self { tick: saved.tick, steps: saved.physics_steps, ..Self::new(timing) };
        timeline.remainder_units = (saved.remainder * timeline.step_units as f64).round() as u128 % timeline.step_units;
        if timing.step_policy() == StepPolicy::Scaled {
            timeline.set_step_duration(saved.physics_dt.clamp(*SCALED_STEP_S.start(), *SCALED_STEP_S.end()));
            timeline.earlier_picos = (saved.time * PICOS_PER_SECOND as f64).round() as u128;
        }
        timeline
    }

    /// The fraction of a step that is left over for the next tick.
    pub(crate) fn remainder(&self) -> f64 {
        self.remainder_units as f64 / self.step_units as f64
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub fn physics_steps(&self) -> u64 {
        self.steps
    }

    /// In simulated seconds.
    pub fn time(&self) -> f64 {
        self.earlier_picos as f64 / PICOS_PER_SECOND as f64
            + self.step_rate.seconds_for(self.steps - self.earlier_steps)
    }

    pub fn tick_rate(&self) -> Rate {
        self.tick_rate
    }

    pub fn physics_dt(&self) -> f64 {
        self.step_rate.seconds_for(1)
    }

    pub fn fixed_dt(&self) -> f64 {
        self.tick_rate.seconds_for(1)
    }

    /// Physics steps in a tick.
    pub fn decimation(&self) -> f64 {
        (self.tick_units / SUBDIVISIONS) as f64 / (self.step_units / SUBDIVISIONS) as f64
    }

    /// The ticks that make up a duration.
    pub fn span(&self, seconds: f64) -> Span {
        let (steps, per_tick) = (seconds * self.step_rate.hz(), self.decimation());
        let nearest = (steps / per_tick).round();
        if (steps - nearest * per_tick).abs() <= WHOLE_STEP_TOLERANCE {
            return Span::ticks(nearest as u64);
        }
        let whole = (steps / per_tick).floor();
        Span { whole: whole as u64, short_steps: Some((steps - whole * per_tick).max(0.0)) }
    }

    /// The simulated seconds in a tick of this length.
    pub fn seconds_in(&self, length: TickLength) -> f64 {
        match length {
            TickLength::Whole => self.fixed_dt(),
            TickLength::Short(steps) => steps * self.physics_dt(),
        }
    }

    /// Counts a tick, and gives the physics steps that are due in it.
    pub(crate) fn begin_tick(&mut self, length: TickLength) -> u64 {
        let due_units = match length {
            TickLength::Whole => self.remainder_units + self.tick_units,
            TickLength::Short(steps) => {
                let units = self.snapped((steps * self.step_units as f64).round() as u128);
                self.snapped(self.remainder_units + units)
            }
        };
        self.tick += 1;
        self.remainder_units = due_units % self.step_units;
        (due_units / self.step_units) as u64
    }

    pub(crate) fn count_step(&mut self) {
        self.steps += 1;
    }

    /// Under the `scaled` policy, where a tick is one step.
    pub(crate) fn set_step_duration(&mut self, seconds: f64) {
        let Rate { events, seconds: per } = self.step_rate;
        self.earlier_picos += u128::from(self.steps - self.earlier_steps) * per * PICOS_PER_SECOND / events;
        self.earlier_steps = self.steps;
        self.step_rate = Rate::from_hz(seconds.recip());
        self.tick_rate = self.step_rate;
    }

    fn snapped(&self, units: u128) -> u128 {
        let nearest = (units + self.step_units / 2) / self.step_units * self.step_units;
        let is_near = units.abs_diff(nearest) as f64 <= WHOLE_STEP_TOLERANCE * self.step_units as f64;
        if is_near { nearest } else { units }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::time::seeded;

    fn timeline(physics_hz: f64, tick_hz: f64) -> Timeline {
        Timeline::new(&Timing { physics_hz: Some(physics_hz), fixed_update_hz: Some(tick_hz), ..Default::default() })
    }

    fn run(timeline: &mut Timeline, span: Span) -> u64 {
        let steps = span.map(|length| timeline.begin_tick(length)).sum();
        timeline.steps += steps;
        steps
    }

    fn advance(timeline: &mut Timeline, seconds: f64) -> u64 {
        run(timeline, timeline.span(seconds))
    }

    #[test]
    fn advancing_a_thirtieth_is_four_steps_in_two_ticks() {
        let mut timeline = timeline(120.0, 60.0);
        assert_eq!(advance(&mut timeline, 1.0 / 30.0), 4);
        assert_eq!((timeline.tick(), timeline.time()), (2, 1.0 / 30.0));
    }

    #[test]
    fn a_fraction_of_a_step_is_kept_for_the_next_advance() {
        let mut timeline = timeline(120.0, 60.0);
        let steps: Vec<_> = (0..6).map(|_| advance(&mut timeline, 1.0 / 360.0)).collect();
        assert_eq!(steps, [0, 0, 1, 0, 0, 1]);
    }

    #[test]
    fn advance_and_ticks_share_one_remainder() {
        let mut timeline = timeline(100.0, 60.0);
        assert_eq!(run(&mut timeline, Span::ticks(1)), 1);
        assert_eq!(advance(&mut timeline, 1.0 / 300.0), 1);
        assert_eq!(timeline.remainder_units, 0);
    }

    #[test]
    fn nearly_a_whole_step_counts_as_whole() {
        assert_eq!(advance(&mut timeline(120.0, 60.0), 0.00833333), 1);
        assert_eq!(advance(&mut timeline(120.0, 60.0), 0.00833), 0);
    }

    #[test]
    fn physics_at_100_hz_under_60_hz_ticks_never_drifts() {
        let mut timeline = timeline(100.0, 60.0);
        for tick in 1..=60 * 60 * 60 * 24 {
            run(&mut timeline, Span::ticks(1));
            assert_eq!(timeline.physics_steps(), tick * 100 / 60);
        }
        assert_eq!(timeline.time(), 86_400.0);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn steps_are_the_floor_of_ticks_times_the_ratio(
            physics in 1..5000_u64, divisor in 1..12_u64, ticks_hz in 1..500_u64, ticks in 1..3000_u64,
        ) {
            let mut timeline = timeline(physics as f64 / divisor as f64, ticks_hz as f64);
            prop_assert_eq!(run(&mut timeline, Span::ticks(ticks)), ticks * physics / (divisor * ticks_hz));
        }

        #[test]
        fn any_mix_of_ticks_and_advances_at_100_hz_never_drifts(
            calls in prop::collection::vec((any::<bool>(), 0..200_u64), 1..300),
        ) {
            let mut timeline = timeline(100.0, 60.0);
            let mut thirds_of_ms = 0;
            for (is_ticks, count) in calls {
                let span = if is_ticks { Span::ticks(count) } else { timeline.span(count as f64 / 1000.0) };
                run(&mut timeline, span);
                thirds_of_ms += count * if is_ticks { 50 } else { 3 };
                prop_assert_eq!(timeline.physics_steps(), thirds_of_ms / 30);
            }
        }
    }
}
