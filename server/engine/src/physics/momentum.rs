//! Shares out momentum among moving bodies that a new joint has made into one mechanism.

use std::collections::{BTreeMap, BTreeSet};

use super::Physics;
use super::parts::Arrival;
use crate::math::DVec3;

impl Physics {
    /// Gives each link back the momentum that it lost in being built, as an impulse that the joints pass on. The
    /// velocities that were given to joints from `first_new_joint` on come on top.
    pub(super) fn keep_momentum(
        &mut self,
        mechanism: &BTreeSet<u32>,
        arrivals: &BTreeMap<u32, Arrival>,
        first_new_joint: u32,
    ) {
        let tree = self.tree(mechanism);
        let frames = tree.frames(&tree.positions());
        let given = |joint: Option<u32>| {
            joint.filter(|&joint| joint >= first_new_joint).map_or(0.0, |joint| self.layout.joints[joint].velocity)
        };
        let lost = tree.links.iter().enumerate().filter_map(|(index, link)| {
            let body = link.body.filter(|body| arrivals[body].has_momentum)?;
            let (before, now) = (arrivals[&body].motion.twist, self.motion(body).twist);
            let mass = link.mass.moved(frames[index].link);
            let (mut linear, mut angular) = (before.linear - now.linear, before.angular - now.angular);
            for ([along, about], above) in tree.jacobian(&frames, index, mass.center).into_iter().zip(&tree.links) {
                linear += along * given(above.joint);
                angular += about * given(above.joint);
            }
            let part = self.part_of(body);
            let arm = mass.center - self.rapier.bodies[part].center_of_mass().as_dvec3();
            let impulse = [mass.kg * linear, mass.inertia * angular + arm.cross(mass.kg * linear)];
            self.rapier.multibody_joints.rigid_body_link(part).map(|_| (part, impulse.map(DVec3::as_vec3)))
        });
        self.strike_links(&lost.collect::<Vec<_>>());
        self.read_joints_of(mechanism);
    }
}
