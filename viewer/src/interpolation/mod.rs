//! Turns frames that arrive unevenly into poses that move evenly. Time is always an argument.
//!
//! `pace` fits a line through the arrivals, `playhead` runs a little behind that line, and [`Interpolator`] blends the
//! two frames on either side of the playhead. Nothing is extrapolated: every pose lies between two of the server's.

mod pace;
mod playhead;
#[cfg(test)]
mod tests;

use std::{collections::VecDeque, sync::Arc, time::Instant};

use tickd_client::View;

use self::{pace::Pace, playhead::Playhead};
use crate::{limits::MAX_SAMPLES, pose::Pose};

/// The poses of one stream's bodies, at any wall time.
#[derive(Debug)]
pub struct Interpolator {
    /// In rising order of simulated time, from the last one at or before the playhead. Never empty.
    samples: VecDeque<Arc<View>>,
    pace: Pace,
    playhead: Playhead,
}

impl Interpolator {
    /// Starts at exactly this view.
    pub fn new(view: Arc<View>) -> Self {
        Self {
            pace: Pace::new(&view.status),
            playhead: Playhead::new(view.status.time, view.received_at),
            samples: VecDeque::from([view]),
        }
    }

    pub fn newest(&self) -> &Arc<View> {
        &self.samples[self.samples.len() - 1]
    }

    pub fn push(&mut self, view: Arc<View>) {
        let (last, status) = (&self.newest().status, &view.status);
        if status.paused || !status.failure.is_empty() || status.epoch != last.epoch || status.time < last.time {
            *self = Self::new(view);
            return;
        }
        let time_passed = status.time > last.time;
        self.pace.follow(status);
        if time_passed {
            self.pace.record(view.received_at, status.time);
        } else {
            self.samples.pop_back();
        }
        if self.samples.len() == MAX_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(view);
    }

    /// Moves the playhead to the wall time `now`.
    pub fn advance(&mut self, now: Instant) {
        let available = self.samples[0].status.time..=self.newest().status.time;
        self.playhead.advance(now, &self.pace, available);
        while self.samples.get(1).is_some_and(|next| next.status.time <= self.playhead.time()) {
            self.samples.pop_front();
        }
    }

    /// The playhead's simulated time.
    pub fn time(&self) -> f64 {
        self.playhead.time()
    }

    /// Whether the poses will change with no further frame from the server.
    pub fn is_moving(&self) -> bool {
        self.samples.len() > 1
    }

    /// The pose at the playhead of each of the newest view's bodies.
    pub fn poses(&self) -> impl Iterator<Item = Pose> {
        let before = &self.samples[0];
        let after = self.samples.get(1).unwrap_or(before);
        let span = after.status.time - before.status.time;
        let fraction = if span > 0.0 { ((self.playhead.time() - before.status.time) / span).max(0.0) } else { 0.0 };
        let newest = self.newest();
        let is_unbroken = |sample: &View| {
            Arc::ptr_eq(&sample.description, &newest.description) && sample.teleports == newest.teleports
        };
        let all_unbroken = is_unbroken(before) && is_unbroken(after);
        newest.bodies.iter().enumerate().map(move |(index, row)| {
            if all_unbroken {
                return Pose::from(&before.bodies[index]).blend(Pose::from(&after.bodies[index]), fraction as f32);
            }
            match (self.unbroken_pose(before, index), self.unbroken_pose(after, index)) {
                (Some(before), Some(after)) => before.blend(after, fraction as f32),
                // A new or teleported body waits at its first pose for the playhead. At its newest, it would have to
                // go backward when the playhead came.
                _ => self.samples.iter().find_map(|sample| self.unbroken_pose(sample, index)).unwrap_or(row.into()),
            }
        })
    }

    /// Makes `poses` those of [`Self::poses`], and says whether that changed them.
    pub fn write_poses(&self, poses: &mut Vec<Pose>) -> bool {
        let mut changed = poses.len() != self.newest().bodies.len();
        poses.resize(self.newest().bodies.len(), Pose::IDENTITY);
        for (old, new) in poses.iter_mut().zip(self.poses()) {
            changed |= std::mem::replace(old, new) != new;
        }
        changed
    }

    /// The pose in `sample` of the newest view's body at `index`, unless it has been made or teleported since.
    fn unbroken_pose(&self, sample: &View, index: usize) -> Option<Pose> {
        let newest = self.newest();
        let same_bodies = Arc::ptr_eq(&sample.description, &newest.description);
        let then = if same_bodies { index } else { sample.index_of(newest.bodies[index].id)? };
        (sample.teleports[then] == newest.teleports[index]).then(|| Pose::from(&sample.bodies[then]))
    }
}
