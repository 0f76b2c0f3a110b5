//! Impulses, and forces that last for a tick or a duration. rapier's own last until they are reset, so they are set
//! for each step.

use std::collections::BTreeMap;

use rapier3d::math::Vector;
use rapier3d::na::{DVector, Vector6};
use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use serde::{Deserialize, Serialize};
use tickd_proto::v1::{ApplyForce, ApplyImpulse, Command, Vec3};

use super::members::Member;
use super::multibody::multibody_of;
use super::{Physics, id};
use crate::math;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Pushes {
    pushes: Vec<Push>,
    /// The length of the ticks that have begun since the last step.
    unstepped_seconds: f64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Push {
    body: u32,
    force: Vector,
    torque: Vector,
    /// In the body's frame.
    point: Vector,
    /// In simulated seconds. `None` is the end of the next tick.
    until: Option<f64>,
    /// Whether its own tick has passed with no step.
    is_carried: bool,
}

impl Physics {
    /// `time` is the simulated time now.
    pub fn apply_force(&mut self, push: &ApplyForce, time: f64) {
        let body = id(&push.body);
        let point = local_point(&self.members[&body], push.point, &self.rapier);
        let until = push.duration.map(|duration| time + duration);
        let [force, torque] = [push.force, push.torque].map(vector);
        self.pushes.pushes.push(Push { body, force, torque, point, until, is_carried: false });
    }

    pub fn apply_impulse(&mut self, strike: &ApplyImpulse) {
        let body = id(&strike.body);
        let (member, linear) = (&self.members[&body], vector(strike.impulse));
        let arm = arm(member, local_point(member, strike.point, &self.rapier), &self.rapier);
        let angular = vector(strike.angular_impulse) + arm.cross(linear);
        if self.rapier.multibody_joints.rigid_body_link(member.part).is_some() {
            self.strike_links(&[(member.part, [linear, angular])]);
        } else {
            let part = &mut self.rapier.bodies[member.part];
            part.apply_impulse(linear * if self.planar { Vector::new(1.0, 0.0, 1.0) } else { Vector::ONE }, true);
            part.apply_torque_impulse(angular, true);
        }
        self.read_joints_of(&self.layout.mechanism(body));
    }

    /// Linear and angular impulses, at the centres of links of one multibody. A link takes no notice of rapier's own.
    pub(super) fn strike_links(&mut self, strikes: &[(RigidBodyHandle, [Vector; 2])]) {
        let PhysicsWorld { multibody_joints, bodies, .. } = &mut self.rapier;
        let places: Vec<_> = strikes.iter().map(|it| multibody_joints.rigid_body_link(it.0).map(|it| it.id)).collect();
        let Some((multibody, _)) = strikes.first().and_then(|it| multibody_of(multibody_joints, it.0)) else { return };
        // This leaves the plain mass matrix factorised, without the last step's gains.
        multibody.dof_inverse_inertia(bodies);
        let mut change = DVector::zeros(multibody.ndofs());
        for (place, (_, impulse)) in places.into_iter().flatten().zip(strikes) {
            let impulse = Vector6::from_iterator(impulse.iter().flat_map(Vector::to_array));
            change += multibody.body_jacobian(place).tr_mul(&impulse);
        }
        if multibody.inv_augmented_mass().solve_mut(&mut change) {
            multibody.generalized_velocity_mut().axpy(1.0, &change, 1.0);
        }
    }
}

impl Pushes {
    pub fn retain(&mut self, is_kept: impl Fn(u32) -> bool) {
        self.pushes.retain(|push| is_kept(push.body));
    }

    /// Ticks that share a step share it by their lengths, so that the force of each gives its due impulse.
    pub fn begin_tick(&mut self, seconds: f64) {
        if self.unstepped_seconds > 0.0 {
            let newest = (seconds / (self.unstepped_seconds + seconds)) as f32;
            for push in self.pushes.iter_mut().filter(|push| push.until.is_none()) {
                let share = if push.is_carried { 1.0 - newest } else { newest };
                (push.force, push.torque) = (push.force * share, push.torque * share);
            }
        }
        self.unstepped_seconds += seconds;
    }

    pub fn begin_step(&self, members: &BTreeMap<u32, Member>, rapier: &mut PhysicsWorld) {
        for push in &self.pushes {
            let member = &members[&push.body];
            let torque = push.torque + arm(member, push.point, rapier).cross(push.force);
            rapier.bodies[member.part].add_force(push.force, true);
            rapier.bodies[member.part].add_torque(torque, true);
        }
    }

    /// `time` is when the step ended. A push goes on if it covers most of the next step.
    pub fn end_step(&mut self, members: &BTreeMap<u32, Member>, rapier: &mut PhysicsWorld, time: f64, dt: f64) {
        self.unstepped_seconds = 0.0;
        self.pushes.retain(|push| {
            let part = &mut rapier.bodies[members[&push.body].part];
            part.reset_forces(false);
            part.reset_torques(false);
            push.until.is_none_or(|until| until > time + dt / 2.0)
        });
    }

    pub fn end_tick(&mut self) {
        if self.unstepped_seconds == 0.0 {
            return self.pushes.retain(|push| push.until.is_some());
        }
        self.pushes.iter_mut().for_each(|push| push.is_carried = true);
        // Very many ticks may share a step, and their pushes must not pile up.
        self.pushes.sort_by_key(|push| (push.body, push.until.is_none()));
        self.pushes.dedup_by(|push, kept| {
            let is_alike = (push.body, push.point, push.until) == (kept.body, kept.point, kept.until);
            if is_alike {
                (kept.force, kept.torque) = (kept.force + push.force, kept.torque + push.torque);
            }
            is_alike
        });
    }

    pub fn commands(&self, members: &BTreeMap<u32, Member>, rapier: &PhysicsWorld, time: f64) -> Vec<Command> {
        let command = |push: &Push| {
            let point = members[&push.body].pose(rapier) * push.point;
            let [force, torque, point] = [push.force, push.torque, point].map(|it| math::vector_message(it.as_dvec3()));
            ApplyForce { body: Some(push.body.into()), force, torque, point, duration: push.until.map(|it| it - time) }
                .into()
        };
        self.pushes.iter().map(command).collect()
    }

    pub fn write_bytes(&self, bytes: &mut Vec<u8>) {
        for push in &self.pushes {
            bytes.extend(push.body.to_le_bytes());
            bytes.extend(
                [push.force, push.torque, push.point].iter().flat_map(Vector::to_array).flat_map(f32::to_le_bytes),
            );
            bytes.extend(push.until.unwrap_or(-1.0).to_le_bytes());
        }
    }
}

fn vector(value: Option<Vec3>) -> Vector {
    math::vector(value).as_vec3()
}

/// No point is the centre of mass.
fn local_point(member: &Member, point: Option<Vec3>, rapier: &PhysicsWorld) -> Vector {
    point.map_or(member.center(), |_| member.pose(rapier).inverse_transform_point(vector(point)))
}

/// From the centre of mass of a body's part to a point of the body, in the world frame.
pub fn arm(member: &Member, point: Vector, rapier: &PhysicsWorld) -> Vector {
    let part = &rapier.bodies[member.part];
    *part.rotation() * (member.part_from_body.map_or(point, |it| it * point) - part.local_center_of_mass())
}
