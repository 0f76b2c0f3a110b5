//! Turns a world's states, however they are spaced, into frames that are evenly spaced in simulated time.

use std::sync::Arc;

use tickd_client::View;

use crate::pose::Pose;

/// A state this near a frame's time is that frame's, in frames. It absorbs rounding.
const SLACK: f64 = 1e-6;

/// One frame of a film: a moment between two states.
#[derive(Clone, Debug)]
pub struct Shot {
    before: Arc<View>,
    pub after: Arc<View>,
    fraction: f32,
}

#[derive(Debug)]
pub struct Cutter {
    fps: f64,
    before: Arc<View>,
    after: Arc<View>,
    /// The simulated time at which the world last began afresh, and the frames cut since.
    start: f64,
    cut: u64,
}

impl Cutter {
    pub fn new(fps: f64, first: Arc<View>) -> Self {
        Self { fps, start: first.status.time, cut: 0, before: first.clone(), after: first }
    }

    pub fn newest(&self) -> &Arc<View> {
        &self.after
    }

    /// At a reset, a load or a rewind, the film cuts to the new state.
    pub fn push(&mut self, view: Arc<View>) {
        if view.status.epoch != self.after.status.epoch || view.status.time < self.after.status.time {
            *self = Self::new(self.fps, view);
        } else {
            self.before = std::mem::replace(&mut self.after, view);
        }
    }

    /// Simulated seconds from the newest state to the next frame, less the slack.
    pub fn until_next(&self) -> f64 {
        self.start + (self.cut as f64 - SLACK) / self.fps - self.after.status.time
    }

    /// The next frame, if the newest state has reached it.
    pub fn next_shot(&mut self) -> Option<Shot> {
        if self.until_next() > 0.0 {
            return None;
        }
        let overshoot = -self.until_next() - SLACK / self.fps;
        let span = self.after.status.time - self.before.status.time;
        let fraction = if overshoot > SLACK / self.fps { (1.0 - overshoot / span).max(0.0) as f32 } else { 1.0 };
        self.cut += 1;
        Some(Shot { before: self.before.clone(), after: self.after.clone(), fraction })
    }
}

impl Shot {
    /// One for each of `after`'s bodies. One that was made or teleported in between is at its new place.
    pub fn poses(&self) -> Vec<Pose> {
        let Self { before, after, fraction } = self;
        let rows = after.bodies.iter().zip(&after.teleports);
        rows.map(|(row, &teleports)| match before.index_of(row.id) {
            Some(then) if *fraction < 1.0 && before.teleports[then] == teleports => {
                Pose::from(&before.bodies[then]).blend(row.into(), *fraction)
            }
            _ => row.into(),
        })
        .collect()
    }

    /// Whether it is blended across ticks that were never seen, and that last longer than this.
    pub fn bridges_more_than(&self, seconds: f64) -> bool {
        let (before, after) = (&self.before.status, &self.after.status);
        self.fraction < 1.0 && after.tick > before.tick + 1 && after.time - before.time > seconds
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_views::{TICK, ball, view_of};

    /// A ball whose X is the tick.
    fn at(epoch: u64, tick: u64) -> Arc<View> {
        let mut view = view_of([ball("ball", [tick as f64, 0.0, 0.0])]);
        (view.status.epoch, view.status.tick, view.status.time) = (epoch, tick, tick as f64 * TICK);
        Arc::new(view)
    }

    fn filmed(fps: f64, states: &[(u64, u64)]) -> Vec<f32> {
        let (mut cutter, mut seen) = (Cutter::new(fps, at(states[0].0, states[0].1)), Vec::new());
        for &(epoch, tick) in states {
            cutter.push(at(epoch, tick));
            seen.extend(std::iter::from_fn(|| cutter.next_shot()).map(|shot| shot.poses()[0].position.x));
        }
        seen.into_iter().map(|x| (x * 1e3).round() / 1e3).collect()
    }

    #[test]
    fn frames_are_even_in_simulated_time_through_gaps_and_pauses() {
        assert_eq!(filmed(30.0, &[(0, 7), (0, 8), (0, 8), (0, 8), (0, 14), (0, 15)]), [7.0, 9.0, 11.0, 13.0, 15.0]);
        assert_eq!(filmed(240.0, &[(0, 0), (0, 1)]), [0.0, 0.25, 0.5, 0.75, 1.0]);
    }

    #[test]
    fn a_reset_is_a_cut() {
        assert_eq!(filmed(30.0, &[(0, 10), (0, 13), (1, 0), (1, 2)]), [10.0, 12.0, 0.0, 2.0]);
    }
}
