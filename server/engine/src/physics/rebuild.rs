//! Changes what a world is made of. A mechanism that changes is taken out of rapier, and built again as it stands.
//!
//! rapier can edit a multibody in place, but cannot weld or part its links, and panics on many of the cases.

use std::collections::{BTreeMap, BTreeSet};

use tickd_proto::Fault;
use tickd_proto::v1::{SetBody, SetParameters};

use super::control::LiveActuator;
use super::joints::{LiveJoint, Seat};
use super::members::{Motion, refresh_colliders};
use super::parts::Arrival;
use super::{Physics, id};
use crate::kinematics::Tree;
use crate::layout::Layout;
use crate::mass::Mass;
use crate::math::{self, DPose3, Twist, normalized};
use crate::solids::Solids;

impl Physics {
    /// Adds what `layout` has beyond the present one. Gives the ids of the new bodies.
    pub fn grow(&mut self, layout: Layout, solids: &mut Solids, warnings: &mut Vec<Fault>) -> Vec<u32> {
        let old = std::mem::replace(&mut self.layout, layout.clone());
        let bodies: Vec<_> = layout.bodies.since(old.bodies.next_id()).map(|(id, _)| id).collect();
        let joints: Vec<_> = layout.joints.since(old.joints.next_id()).map(|(id, _)| id).collect();
        for &id in &joints {
            let (parent, child) = layout.ends(id);
            let (parent, mass) = (parent.map(|parent| self.motion(parent)), Mass::of(&layout.bodies[child]));
            self.joints.insert(id, LiveJoint::new(layout.joints[id].clone(), parent, self.motion(child), mass));
        }
        let (constraints, tree_joints): (Vec<u32>, Vec<u32>) =
            joints.iter().partition(|&&id| layout.joints[id].constraint);
        let touched = bodies.iter().copied().chain(tree_joints.iter().map(|&id| layout.ends(id).1));
        let arrivals = self.dismantle(layout.mechanisms(touched).into_iter().flatten());
        self.rebuild(&arrivals, old.joints.next_id(), solids);
        let caught = tree_joints.iter().map(|&id| layout.ends(id).1).filter(|&child| old.bodies.get(child).is_some());
        for mechanism in layout.mechanisms(caught) {
            self.keep_momentum(&mechanism, &arrivals, old.joints.next_id());
        }
        constraints.into_iter().for_each(|id| self.insert_constraint(id));

        for (id, actuator) in layout.actuators.since(old.actuators.next_id()) {
            self.actuators.insert(id, LiveActuator::new(actuator.clone(), &layout));
        }
        layout.sensors.since(old.sensors.next_id()).for_each(|(id, sensor)| self.imus.add(id, sensor, &layout));
        self.pick_gains(joints, warnings);
        self.contents.take();
        bodies
    }

    /// Takes out what `layout` no longer has, which is among these bodies, their mechanisms and their joints.
    pub fn shrink(&mut self, layout: Layout, around: &[u32], solids: &mut Solids) {
        let old = std::mem::replace(&mut self.layout, layout.clone());
        let mut shaken: Vec<_> = around.iter().copied().filter(|&body| layout.bodies.get(body).is_none()).collect();
        for id in around.iter().flat_map(|&body| old.joints_of(body)).filter(|&id| layout.joints.get(id).is_none()) {
            match self.joints.remove(&id) {
                Some(LiveJoint { seat: Seat::Constraint { handle, .. }, .. }) => {
                    self.rapier.remove_impulse_joint(handle);
                }
                Some(live) if !live.joint.constraint => shaken.push(old.ends(id).1),
                _ => {}
            }
        }
        let mut arrivals = self.dismantle(old.mechanisms(shaken).into_iter().flatten());
        arrivals.retain(|&body, _| layout.bodies.get(body).is_some());
        // One may have lost the joint that it mimicked.
        for id in arrivals.keys().flat_map(|&body| layout.joints_above(body)) {
            self.joints.entry(id).and_modify(|live| live.joint = layout.joints[id].clone());
        }
        self.rebuild(&arrivals, u32::MAX, solids);

        self.actuators.retain(|&id, _| layout.actuators.get(id).is_some());
        self.imus.retain(|id| layout.sensors.get(id).is_some());
        self.pushes.retain(|body| layout.bodies.get(body).is_some());
        self.drags.retain(|body| layout.bodies.get(body).is_some());
        self.moves.retain(|body| layout.bodies.get(body).is_some());
        self.contents.take();
    }

    pub fn set_body(&mut self, set: &SetBody, solids: &mut Solids) {
        self.set_mechanism(set, solids);
        self.moves_of_riders(set).iter().for_each(|rider| self.set_mechanism(rider, solids));
    }

    fn set_mechanism(&mut self, set: &SetBody, solids: &mut Solids) {
        let body = id(&set.body);
        let (old, is_teleport) = (self.motion(body), set.position.is_some() || set.rotation.is_some());
        let position = set.position.map_or(old.pose.translation, |_| math::vector(set.position));
        let pose =
            DPose3::from_parts(position, set.rotation.map_or(old.pose.rotation, |_| math::rotation(set.rotation)));
        let twist = Twist {
            point: pose * math::vector(self.layout.bodies[body].center_of_mass),
            linear: set.velocity.map_or(old.twist.linear, |_| math::vector(set.velocity)),
            angular: set.angular_velocity.map_or(old.twist.angular, |_| math::vector(set.angular_velocity)),
        };
        let mechanism = self.layout.mechanism(body);
        self.moves.cancel(body);
        if is_teleport {
            mechanism.iter().for_each(|&body| self.count_teleport(body));
        }

        let leaves_its_plane = self.planar && position.y != old.pose.translation.y;
        if mechanism.len() == 1 && !leaves_its_plane {
            let handle = self.members[&body].part;
            let part = &mut self.rapier.bodies[handle];
            part.set_linvel(twist.linear.as_vec3(), true);
            part.set_angvel(twist.angular.as_vec3(), true);
            if is_teleport {
                part.set_position(pose.into(), true);
                refresh_colliders(&mut self.rapier, handle);
            }
            self.rapier.wake_up(handle, true);
            return self.read_joints_of(&mechanism);
        }
        let top = self.layout.top_of(body);
        let mut arrivals = self.dismantle(mechanism);
        for (&other, arrival) in &mut arrivals {
            arrival.has_momentum = other == body;
            if other == body {
                arrival.motion = Motion { pose, twist };
            } else if other == top && is_teleport {
                arrival.motion.pose = normalized(normalized(pose) * normalized(old.pose).inv_mul(&arrival.motion.pose));
            }
        }
        self.rebuild(&arrivals, u32::MAX, solids);
    }

    /// `layout` has the new parameters.
    pub fn set_parameters(&mut self, set: &SetParameters, layout: Layout, solids: &mut Solids) {
        self.layout = layout.clone();
        let mut touched: Vec<_> = set.bodies.iter().map(|it| id(&it.body)).collect();
        for joint in set.joints.iter().filter_map(|it| layout.joints.id_of(&it.joint)) {
            self.joints.entry(joint).and_modify(|live| live.joint = layout.joints[joint].clone());
            touched.push(layout.ends(joint).1);
        }
        let arrivals = self.dismantle(layout.mechanisms(touched).into_iter().flatten());
        self.rebuild(&arrivals, u32::MAX, solids);
        self.contents.take();
    }

    /// Takes whole mechanisms out of rapier. A body that is not there yet arrives as it is described.
    fn dismantle(&mut self, bodies: impl IntoIterator<Item = u32>) -> BTreeMap<u32, Arrival> {
        let arrive = |body: u32| {
            let (motion, member) = (self.motion(body), self.members.get(&body));
            let has_momentum = member.is_some() || !motion.twist.is_still();
            (body, Arrival { motion, has_momentum, teleports: member.map_or(0, |member| member.teleports) })
        };
        let arrivals: BTreeMap<_, _> = bodies.into_iter().map(arrive).collect();
        for member in arrivals.keys().filter_map(|body| self.members.remove(body)) {
            for handle in member.scaffolding.into_iter().chain([member.part]) {
                self.rapier.multibody_joints.remove_multibody_articulations(handle, false);
                self.rapier.remove_body(handle);
                self.removals_since_sweep += 1;
            }
        }
        arrivals
    }

    /// Joints from `first_new_joint` on start in line with those that they mimic.
    pub(super) fn rebuild(&mut self, arrivals: &BTreeMap<u32, Arrival>, first_new_joint: u32, solids: &mut Solids) {
        let layout = self.layout.clone();
        for mechanism in layout.mechanisms(arrivals.keys().copied()) {
            let mut tree =
                Tree::new(&layout, &mechanism, |it| arrivals[&it].motion.pose, |it| self.joints[&it].placement);
            let [mut positions, mut velocities] = [tree.positions(), tree.velocities()];
            let is_set =
                |link: usize| tree.links[link].mimic.is_none() || tree.links[link].joint < Some(first_new_joint);
            tree.follow(&mut positions, true, is_set);
            tree.follow(&mut velocities, false, is_set);
            for (link, state) in tree.links.iter_mut().zip(positions.into_iter().zip(velocities)) {
                (link.placement.position, link.placement.velocity) = state;
            }
            self.assemble(tree, arrivals, solids);
        }
        let bodies: BTreeSet<_> = arrivals.keys().copied().collect();
        for id in bodies.iter().flat_map(|&body| layout.joints_of(body)).filter(|&id| layout.joints[id].constraint) {
            self.insert_constraint(id);
        }
        self.read_joints_of(&bodies);
    }
}
