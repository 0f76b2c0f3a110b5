//! Joints that are not part of a tree, as rapier's impulse joints.

use rapier3d::math::{Rotation, Vector};
use rapier3d::prelude::{
    GenericJoint, JointAxesMask, JointAxis, MotorModel, RigidBodyBuilder, RigidBodyHandle, SpringJoint,
};
use tickd_proto::v1::{JointKind, Range, SetBody};

use super::joints::{LiveJoint, Seat, axis_of};
use super::multibody::{locked_axes, stiffen};
use super::{Physics, id};
use crate::math::{self, DPose3, DQuat, normalized};

impl Physics {
    /// Does nothing to a constraint that is already there.
    pub(super) fn insert_constraint(&mut self, id: u32) {
        if matches!(self.joints[&id].seat, Seat::Constraint { handle, .. } if self.rapier.impulse_joints.contains(handle))
        {
            return;
        }
        let (parent, child) = self.layout.ends(id);
        let [(part1, part_from_parent), (part2, part_from_child)] = [parent, Some(child)].map(|end| {
            let Some(member) = end.map(|body| &self.members[&body]) else { return (self.ground(), DPose3::IDENTITY) };
            (member.part, member.part_from_body.map_or(DPose3::IDENTITY, DPose3::from))
        });
        let (live, parts) = (&self.joints[&id], [part1, part2]);
        let seat = if part1 != part2 && parts.iter().any(|&part| self.rapier.bodies[part].is_dynamic()) {
            let mut built = constraint(live, part_from_parent, part_from_child);
            self.free_held_axes(id, &mut built);
            if self.planar {
                built.locked_axes &= axes_in_plane(*self.rapier.bodies[part1].rotation() * built.local_frame1.rotation);
            }
            let handle = self.rapier.insert_impulse_joint(part1, part2, built);
            Seat::Constraint { handle, parent, child }
        } else {
            Seat::Nowhere
        };
        let Some(live) = self.joints.get_mut(&id) else { return };
        live.seat = seat;
        let is_link = |part: &RigidBodyHandle| self.rapier.multibody_joints.rigid_body_link(*part).is_some();
        if let Some(link) = parts.into_iter().find(is_link).filter(|_| live.joint.kind() != JointKind::Spring) {
            stiffen(&mut self.rapier.bodies, link);
        }
    }

    /// What brings the bodies that are fixed to a kinematic one into line with it, once `set` has moved it.
    pub(super) fn moves_of_riders(&self, set: &SetBody) -> Vec<SetBody> {
        let (body, is_teleport) = (id(&set.body), set.position.is_some() || set.rotation.is_some());
        let follow = |joint: u32| {
            let (carrier, rider, at) = (self.motion(body), self.layout.ends(joint).1, self.joints[&joint].placement);
            let pose = normalized(normalized(carrier.pose) * at.parent_from_joint * at.child_from_joint.inverse());
            let center = pose * math::vector(self.layout.bodies[rider].center_of_mass);
            SetBody {
                body: Some(rider.into()),
                position: math::vector_message(pose.translation).filter(|_| is_teleport),
                rotation: math::rotation_message(pose.rotation).filter(|_| is_teleport),
                velocity: math::vector_message(carrier.twist.at(center)),
                angular_velocity: math::vector_message(carrier.twist.angular),
            }
        };
        self.layout.joints_of(body).filter(|&joint| self.layout.carries(body, joint)).map(follow).collect()
    }

    /// The fixed body that stands for the world.
    pub(super) fn ground(&mut self) -> RigidBodyHandle {
        *self.ground.get_or_insert_with(|| self.rapier.insert_body(RigidBodyBuilder::fixed()))
    }
}

fn constraint(live: &LiveJoint, part_from_parent: DPose3, part_from_child: DPose3) -> GenericJoint {
    let (joint, kind) = (&live.joint, live.joint.kind());
    let mut near = part_from_parent * live.placement.parent_from_joint;
    let mut built = match kind {
        JointKind::Spring => {
            SpringJoint::new(live.rest_position() as f32, joint.stiffness as f32, joint.damping as f32).data
        }
        _ => GenericJoint::new(locked_axes(kind)),
    };
    if let Some(Range { lower, upper }) = joint.limits {
        // rapier's angular limits must lie within half a turn of 0, so its frame is turned to their middle.
        let zero = if kind == JointKind::Revolute { lower.midpoint(upper) } else { joint.reference };
        near *= DPose3::from_rotation(DQuat::from_rotation_x(zero - joint.reference));
        built.set_limits(axis_of(kind), [lower, upper].map(|end| (end - zero).clamp(-1e30, 1e30) as f32));
    }
    if kind == JointKind::Spherical && joint.damping > 0.0 {
        for axis in [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ] {
            built.set_motor_model(axis, MotorModel::ForceBased).set_motor_velocity(axis, 0.0, joint.damping as f32);
        }
    }
    built.set_local_frame1(near.into()).set_local_frame2((part_from_child * live.placement.child_from_joint).into());
    *built.set_contacts_enabled(joint.collide())
}

/// A lock on an axis that neither body can move along would swallow the joint's other rows, its motor's too.
fn axes_in_plane(world_from_joint: Rotation) -> JointAxesMask {
    let slides = [JointAxesMask::LIN_X, JointAxesMask::LIN_Y, JointAxesMask::LIN_Z];
    let turns = [JointAxesMask::ANG_X, JointAxesMask::ANG_Y, JointAxesMask::ANG_Z];
    let is_across = |axis: usize| (world_from_joint * Vector::AXES[axis]).y.abs() > 0.7;
    (0..3).map(|axis| if is_across(axis) { turns[axis] } else { slides[axis] }).collect()
}
