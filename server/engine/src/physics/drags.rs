//! Springs that pull bodies towards a mouse.

use std::collections::BTreeMap;

use rapier3d::math::{Matrix, Vector};
use rapier3d::na::Vector6;
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use serde::{Deserialize, Serialize};
use tickd_proto::v1::{self, Command};

use super::members::Member;
use super::pushes::arm;
use super::{Physics, id};
use crate::math;

/// Of the critically damped spring, in rad/s. A body hangs a few centimetres below its target.
const FREQUENCY: f32 = 20.0;
/// A target further off pulls no harder, so nothing is flung at more than about 10 m/s.
const LONGEST_STRETCH_M: f32 = 1.0;
/// Stills a free body that swings from the point, in 1/s.
const SPIN_DAMPING: f32 = 3.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Drags(BTreeMap<u32, Drag>);

#[derive(Clone, Serialize, Deserialize)]
struct Drag {
    /// In the body's frame.
    point: Vector,
    target: Vector,
    /// Of its whole mechanism, so that a robot can be lifted by a finger.
    kg: f32,
    /// In simulated seconds.
    until: f64,
}

impl Physics {
    /// `time` is the simulated time now.
    pub fn drag(&mut self, drag: &v1::Drag, time: f64) {
        let body = id(&drag.body);
        self.drags.0.remove(&body);
        let Some(target) = drag.target.map(|it| math::vector(Some(it)).as_vec3()) else { return };
        let point = drag.local_point.map_or(self.members[&body].center(), |it| math::vector(Some(it)).as_vec3());
        let moving = self.layout.mechanism(body).into_iter().filter(|it| self.members[it].freedom.is_some());
        let kg = moving.map(|it| self.layout.bodies[it].mass()).sum::<f64>() as f32;
        self.drags.0.insert(body, Drag { point, target, kg, until: time + drag.duration() });
    }
}

impl Drags {
    pub fn retain(&mut self, is_kept: impl Fn(u32) -> bool) {
        self.0.retain(|&body, _| is_kept(body));
    }

    /// The force is that at the end of the step, which is stable however light the point is.
    pub fn begin_step(&self, members: &BTreeMap<u32, Member>, rapier: &mut PhysicsWorld, dt: f64) {
        for (body, drag) in &self.0 {
            let (member, dt) = (&members[body], dt as f32);
            let (point, arm) = (member.pose(rapier) * drag.point, arm(member, drag.point, rapier));
            let velocity = member.motion(rapier).twist.at(point.as_dvec3()).as_vec3();
            let stiffness = drag.kg * FREQUENCY * FREQUENCY;
            let damping = 2.0 * drag.kg * FREQUENCY + stiffness * dt;
            let pull = stiffness * (drag.target - point).clamp_length_max(LONGEST_STRETCH_M) - damping * velocity;
            let force = (Matrix::IDENTITY + mobility(rapier, member.part, arm) * (damping * dt)).inverse() * pull;
            let is_free = rapier.multibody_joints.rigid_body_link(member.part).is_none();
            let part = &mut rapier.bodies[member.part];
            let spin = part.mass_properties().effective_angular_inertia().mul_vec(part.angvel());
            let stilling = if is_free { spin * SPIN_DAMPING.min(0.5 / dt) } else { Vector::ZERO };
            if force.is_finite() {
                part.add_force(force, true);
                part.add_torque(arm.cross(force) - stilling, true);
            }
        }
    }

    /// `time` is when the step ended. A drag goes on if it covers most of the next step.
    pub fn end_step(&mut self, members: &BTreeMap<u32, Member>, rapier: &mut PhysicsWorld, time: f64, dt: f64) {
        self.0.retain(|body, drag| {
            let part = &mut rapier.bodies[members[body].part];
            part.reset_forces(false);
            part.reset_torques(false);
            drag.until > time + dt / 2.0
        });
    }

    pub fn write_bytes(&self, bytes: &mut Vec<u8>) {
        for (body, Drag { point, target, until, .. }) in &self.0 {
            bytes.extend(body.to_le_bytes());
            bytes.extend([point, target].into_iter().flat_map(Vector::to_array).flat_map(f32::to_le_bytes));
            bytes.extend(until.to_le_bytes());
        }
    }

    pub fn commands(&self, time: f64) -> impl Iterator<Item = Command> {
        self.0.iter().map(move |(&body, drag)| {
            let [local_point, target] = [drag.point, drag.target].map(|it| math::vector_message(it.as_dvec3()));
            v1::Drag { body: Some(body.into()), local_point, target, duration: Some(drag.until - time) }.into()
        })
    }
}

/// The velocity that a unit impulse gives the point at `arm` from a part's centre of mass.
fn mobility(rapier: &PhysicsWorld, part: RigidBodyHandle, arm: Vector) -> Matrix {
    let answer = |push: Vector| {
        let turn = arm.cross(push);
        let Some(link) = rapier.multibody_joints.rigid_body_link(part) else {
            let mass = rapier.bodies[part].mass_properties();
            return mass.effective_inv_mass * push + mass.effective_world_inv_inertia.mul_vec(turn).cross(arm);
        };
        let multibody = &rapier.multibody_joints[link.multibody];
        let jacobian = multibody.body_jacobian(link.id);
        let mut change = jacobian.tr_mul(&Vector6::from_iterator([push, turn].iter().flat_map(Vector::to_array)));
        multibody.inv_augmented_mass().solve_mut(&mut change);
        let both = jacobian * change;
        Vector::from_slice(both.as_slice()) + Vector::from_slice(&both.as_slice()[3..]).cross(arm)
    };
    Matrix::from_cols(answer(Vector::X), answer(Vector::Y), answer(Vector::Z))
}
