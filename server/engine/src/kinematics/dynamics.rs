//! The efforts that a motion of a tree needs.

use tickd_proto::v1::JointKind;

use super::{Frames, Tree};
use crate::mass::Mass;
use crate::math::DVec3;

/// How a link is moving, in the world frame.
#[derive(Clone, Copy, Default)]
struct Motion {
    spin: DVec3,
    spin_rate: DVec3,
    point: DVec3,
    acceleration: DVec3,
}

impl Motion {
    fn at(self, point: DVec3) -> Self {
        let arm = point - self.point;
        let acceleration = self.acceleration + self.spin_rate.cross(arm) + self.spin.cross(self.spin.cross(arm));
        Self { point, acceleration, ..self }
    }
}

impl Tree {
    /// Recursive Newton-Euler. `gravity` gives what acts on each link.
    pub fn efforts(
        &self,
        frames: &[Frames],
        velocities: &[f64],
        accelerations: &[f64],
        gravity: impl Fn(usize) -> DVec3,
    ) -> Vec<f64> {
        let mut motions: Vec<Motion> = Vec::with_capacity(self.links.len());
        // The force that each link needs, and the torque about its joint.
        let mut loads = Vec::with_capacity(self.links.len());
        for (index, (link, frames)) in self.links.iter().zip(frames).enumerate() {
            let anchor = frames.joint.translation;
            let mut motion = link.parent.map_or(Motion::default(), |parent| motions[parent]).at(anchor);
            let (rate, change) = (frames.axis() * velocities[index], frames.axis() * accelerations[index]);
            match link.kind {
                JointKind::Revolute => {
                    motion.spin_rate += change + motion.spin.cross(rate);
                    motion.spin += rate;
                }
                JointKind::Prismatic => motion.acceleration += change + 2.0 * motion.spin.cross(rate),
                _ => {}
            }
            motions.push(motion);

            let Mass { kg, center, inertia } = link.mass.moved(frames.link);
            let force = kg * (motion.at(center).acceleration - gravity(index));
            let torque = inertia * motion.spin_rate + motion.spin.cross(inertia * motion.spin);
            loads.push((force, torque + (center - anchor).cross(force)));
        }

        let mut efforts = vec![0.0; self.links.len()];
        for (index, link) in self.links.iter().enumerate().rev() {
            let (force, torque) = loads[index];
            let along = if link.kind == JointKind::Prismatic { force } else { torque };
            efforts[index] = frames[index].axis().dot(along) + link.armature * accelerations[index];
            if let Some(parent) = link.parent {
                let arm = frames[index].joint.translation - frames[parent].joint.translation;
                loads[parent] = (loads[parent].0 + force, loads[parent].1 + torque + arm.cross(force));
            }
        }
        efforts
    }

    /// One column of the mass matrix.
    pub fn inertia_column(&self, frames: &[Frames], link: usize) -> Vec<f64> {
        let still = vec![0.0; self.links.len()];
        let mut unit = still.clone();
        unit[link] = 1.0;
        self.efforts(frames, &still, &unit, |_| DVec3::ZERO)
    }

    /// For each link, it and everything that hangs from it as one solid, in the world frame.
    pub fn carried(&self, frames: &[Frames]) -> Vec<Mass> {
        let mut masses: Vec<_> = self.links.iter().zip(frames).map(|(link, at)| link.mass.moved(at.link)).collect();
        for (index, link) in self.links.iter().enumerate().rev() {
            if let Some(parent) = link.parent {
                masses[parent] = [masses[parent], masses[index]].into_iter().sum();
            }
        }
        masses
    }

    /// What a joint feels of a solid that it alone moves.
    pub fn felt_inertia(&self, frames: &[Frames], link: usize, solid: &Mass) -> f64 {
        let (axis, inertia) = (frames[link].axis(), solid.inertia_about(frames[link].joint.translation));
        if self.links[link].kind == JointKind::Prismatic { solid.kg } else { axis.dot(inertia * axis) }
    }
}
