//! A joint in a running world: where it sits in rapier, and its state.

use std::f64::consts::TAU;
use std::sync::Arc;

use rapier3d::prelude::{ImpulseJointHandle, JointAxis, Multibody, PhysicsWorld, RigidBodyHandle};
use serde::{Deserialize, Serialize};
use tickd_proto::packed::JointRow;
use tickd_proto::v1::{Joint, JointKind, JointValues};

use super::law::Law;
use super::members::Motion;
use super::motor::Motor;
use super::multibody::{first_coordinate, multibody_of};
use crate::kinematics::Placement;
use crate::layout::has_position;
use crate::mass::Mass;
use crate::math::{self, DPose3, DQuat, DVec3, normalized};

/// An f32 angle grows coarse as a wheel turns, so whole turns are moved out of it. Two leave its quaternion as it was.
const WRAP_RAD: f64 = 2.0 * TAU;

#[derive(Clone, Serialize, Deserialize)]
pub struct LiveJoint {
    #[serde(skip)]
    pub joint: Arc<Joint>,
    pub placement: Placement,
    pub seat: Seat,
    pub motor: Motor,
    /// What its motor and actuators give in the present step.
    pub law: Law,
    pub effort: f64,
    /// What it feels with every other joint free, as last worked out, and its position then.
    pub least_inertia: f64,
    pub weighed_at: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Seat {
    /// A weld, or a constraint between things that cannot move against each other.
    Nowhere,
    /// The joint above a link of a multibody. Its position is rapier's coordinate plus `origin`.
    Link {
        part: RigidBodyHandle,
        origin: f64,
        wraps: bool,
    },
    Constraint {
        handle: ImpulseJointHandle,
        parent: Option<u32>,
        child: u32,
    },
}

pub fn axis_of(kind: JointKind) -> JointAxis {
    if kind == JointKind::Prismatic { JointAxis::LinX } else { JointAxis::AngX }
}

impl LiveJoint {
    /// Between bodies as they stand.
    pub fn new(joint: Arc<Joint>, parent: Option<Motion>, child: Motion, child_mass: Mass) -> Self {
        let (world_from_parent, world_from_child) =
            (normalized(parent.unwrap_or_default().pose), normalized(child.pose));
        let is_spring = joint.kind() == JointKind::Spring;
        let usual = parent.filter(|_| is_spring).map_or(child.pose.translation, |parent| parent.pose.translation);
        let anchor = joint.anchor.map_or(usual, |_| math::vector(joint.anchor));
        let far_end = joint.child_anchor.map_or(child.pose.translation, |_| math::vector(joint.child_anchor));
        let axis = math::vector(joint.axis).try_normalize().unwrap_or(DVec3::X);
        let frame = |origin| DPose3::from_parts(origin, DQuat::from_rotation_arc(DVec3::X, axis));
        let before = if joint.in_series { world_from_child } else { world_from_parent };
        let mut placement = Placement {
            parent_from_joint: before.inv_mul(&frame(anchor)),
            child_from_joint: world_from_child.inv_mul(&frame(if is_spring { far_end } else { anchor })),
            position: if is_spring { anchor.distance(far_end) } else { joint.position.unwrap_or(joint.reference) },
            velocity: joint.velocity,
            ..Default::default()
        };

        // A child that is moving keeps the part of its momentum that the joint allows.
        let mass = child_mass.moved(world_from_child);
        let parent_twist = parent.unwrap_or_default().twist;
        let linear = mass.kg * (child.twist.at(mass.center) - parent_twist.at(mass.center));
        let angular =
            mass.inertia * (child.twist.angular - parent_twist.angular) + (mass.center - anchor).cross(linear);
        let inertia = mass.inertia_about(anchor);
        let felt = if joint.kind() == JointKind::Prismatic { mass.kg } else { axis.dot(inertia * axis) };
        if !child.twist.is_still() && felt > 0.0 {
            match joint.kind() {
                JointKind::Revolute => placement.velocity += axis.dot(angular) / felt,
                JointKind::Prismatic => placement.velocity += axis.dot(linear) / felt,
                JointKind::Spherical if inertia.determinant() > 0.0 => {
                    placement.ball_velocity = inertia.inverse() * angular
                }
                _ => {}
            }
        }
        let motor = Motor::new(&joint, placement.position);
        Self {
            joint,
            placement,
            seat: Seat::Nowhere,
            motor,
            law: Law::NONE,
            effort: 0.0,
            least_inertia: felt,
            weighed_at: placement.position,
        }
    }

    pub fn row(&self) -> Option<JointRow> {
        let Placement { position, velocity, .. } = self.placement;
        has_position(&self.joint).then_some(JointRow { position, velocity, effort: self.effort })
    }

    /// Where its passive spring is slack.
    pub fn rest_position(&self) -> f64 {
        let usual = if self.joint.kind() == JointKind::Spring { self.placement.position } else { 0.0 };
        self.joint.rest_position.unwrap_or(usual)
    }

    /// Its multibody and its place there.
    pub fn link<'a>(&self, rapier: &'a mut PhysicsWorld) -> Option<(&'a mut Multibody, usize)> {
        let Seat::Link { part, .. } = self.seat else { return None };
        multibody_of(&mut rapier.multibody_joints, part)
    }

    /// rapier's coordinate, which `origin` is added to.
    pub fn coordinate(&self, multibody: &Multibody, place: usize) -> f32 {
        multibody.link(place).map_or(0.0, |link| link.joint.coords()[axis_of(self.joint.kind()) as usize])
    }

    /// Pose and velocity setters do nothing to a link: only its coordinates move it.
    pub fn write_state(&mut self, multibody: &mut Multibody, place: usize) {
        let now = self.coordinate(multibody, place);
        let Seat::Link { origin, wraps, .. } = &mut self.seat else { return };
        if !has_position(&self.joint) {
            return;
        }
        let turns = if *wraps { ((self.placement.position - self.joint.reference) / WRAP_RAD).trunc() } else { 0.0 };
        *origin = self.joint.reference + turns * WRAP_RAD;
        if let Some(link) = multibody.link_mut(place) {
            // By way of 0, so that the result does not depend on where it was.
            link.joint.apply_displacement(&[-now]);
            link.joint.apply_displacement(&[(self.placement.position - *origin) as f32]);
        }
        let first = first_coordinate(multibody, place);
        multibody.generalized_velocity_mut()[first] = self.placement.velocity as f32;
    }

    pub fn set_ball(&self, values: &JointValues, multibody: &mut Multibody, place: usize) {
        if let Some(link) = multibody.link_mut(place).filter(|_| values.rotation.is_some()) {
            let turn = math::rotation(values.rotation).normalize() * self.placement.ball_rotation.inverse();
            link.joint.apply_displacement(&math::rotation_vector(turn).as_vec3().to_array());
        }
        if values.angular_velocity.is_some() {
            let (first, velocity) =
                (first_coordinate(multibody, place), math::vector(values.angular_velocity).as_vec3());
            multibody.generalized_velocity_mut().as_mut_slice()[first..first + 3].copy_from_slice(&velocity.to_array());
        }
    }

    pub fn read_link(&mut self, multibody: &mut Multibody, place: usize) {
        let (Seat::Link { origin, wraps, .. }, Some(link)) = (self.seat, multibody.link(place)) else { return };
        let velocity = multibody.joint_velocity(link);
        if !has_position(&self.joint) {
            self.placement.ball_rotation = link.joint.joint_rot().as_dquat().normalize();
            self.placement.ball_velocity = DVec3::from_array([0, 1, 2].map(|axis| velocity[axis].into()));
            return;
        }
        let coordinate = f64::from(self.coordinate(multibody, place));
        (self.placement.position, self.placement.velocity) = (origin + coordinate, velocity[0].into());
        if wraps && coordinate.abs() > WRAP_RAD {
            self.write_state(multibody, place);
        }
    }

    /// A constraint has no coordinate, so it is measured between its bodies.
    pub fn measure(&mut self, parent: Motion, child: Motion) {
        let placement = &mut self.placement;
        let (near, far) = (parent.pose * placement.parent_from_joint, child.pose * placement.child_from_joint);
        let (axis, between) = (near.rotation * DVec3::X, near.inv_mul(&far));
        match self.joint.kind() {
            JointKind::Revolute => {
                let angle = 2.0 * rapier3d::na::RealField::atan2(between.rotation.x, between.rotation.w);
                let position = self.joint.reference + angle;
                placement.position = position + ((placement.position - position) / TAU).round() * TAU;
                placement.velocity = axis.dot(child.twist.angular - parent.twist.angular);
            }
            JointKind::Prismatic => {
                placement.position = self.joint.reference + between.translation.x;
                placement.velocity = axis.dot(child.twist.at(far.translation) - parent.twist.at(far.translation));
            }
            _ => {}
        }
    }
}
