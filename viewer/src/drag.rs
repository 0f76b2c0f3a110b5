//! Pulls a body with the mouse: the `Drag` commands that a held button sends.

use glam::Vec3;
use tickd_client::v1::{self, WorldStatus};

use crate::network::Request;
use crate::pose::Pose;

/// How long a pull outlives a viewer that has died, in wall seconds at the world's speed.
const LAPSE: f64 = 1.0;
/// The share of a pull's duration after which it is renewed.
const RENEW_AFTER: f64 = 0.25;

#[derive(Debug)]
pub struct Drag {
    pub id: u32,
    pub epoch: u64,
    /// In the body's frame.
    grip: Vec3,
    /// Where the grip was in the world when it was taken. The target stays as far from the eye.
    pub start: Vec3,
    /// The last target sent, and the simulated time at which to send it again.
    sent: Option<(Vec3, f64)>,
}

impl Drag {
    pub fn new(id: u32, epoch: u64, world_from_body: Pose, start: Vec3) -> Self {
        let grip = world_from_body.rotation.inverse() * (start - world_from_body.position);
        Self { id, epoch, grip, start, sent: None }
    }

    pub fn grip(&self, world_from_body: Pose) -> Vec3 {
        world_from_body.transform_point(self.grip)
    }

    /// Nothing while the last one holds: each goes into the world's journal.
    pub fn pull(&mut self, target: Vec3, status: &WorldStatus) -> Option<Request> {
        if self.sent.is_some_and(|(sent, renewal)| sent == target && status.time < renewal) {
            return None;
        }
        let duration = LAPSE * status.real_time_factor.max(status.achieved_real_time_factor).max(1.0);
        self.sent = Some((target, status.time + RENEW_AFTER * duration));
        let [local_point, target] = [self.grip, target].map(|point| Some(point.as_dvec3().to_array().into()));
        Some(self.request(v1::Drag { body: None, local_point, target, duration: Some(duration) }))
    }

    pub fn release(self) -> Request {
        self.request(v1::Drag::default())
    }

    fn request(&self, drag: v1::Drag) -> Request {
        Request::apply(format!("drag {}", self.id), [v1::Drag { body: Some(self.id.into()), ..drag }.into()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pull_is_sent_when_it_moves_or_before_it_lapses_and_at_no_other_time() {
        let mut drag = Drag::new(1, 0, Pose::IDENTITY, Vec3::ZERO);
        let at = |time| WorldStatus { time, real_time_factor: 10.0, ..Default::default() };
        let pulls = [(Vec3::X, 0.0), (Vec3::X, 0.0), (Vec3::X, 2.0), (Vec3::X, 3.0), (Vec3::Y, 3.0)];
        assert_eq!(pulls.map(|(to, time)| drag.pull(to, &at(time)).is_some()), [true, false, false, true, true]);
    }
}
