//! Forces that last for a tick or a duration. rapier's own last until they are reset, so they are set for each step.

use rapier3d::math::{Pose, Vector};
use rapier3d::prelude::{RigidBodyHandle, RigidBodySet};
use tickd_proto::v1::ApplyForce;

use super::build::vector;

#[derive(Default)]
pub struct Pushes(Vec<Push>);

struct Push {
    id: u32,
    handle: RigidBodyHandle,
    force: Vector,
    torque: Vector,
    /// In the body's frame. `None` is the centre of mass.
    local_point: Option<Vector>,
    /// In simulated seconds. `None` is the end of the next tick.
    until: Option<f64>,
}

impl Pushes {
    pub fn add(&mut self, id: u32, handle: RigidBodyHandle, world_from_body: &Pose, push: &ApplyForce, time: f64) {
        self.0.push(Push {
            id,
            handle,
            force: vector(push.force),
            torque: vector(push.torque),
            local_point: push.point.map(|point| world_from_body.inverse_transform_point(vector(Some(point)))),
            until: push.duration.map(|duration| time + duration),
        });
    }

    pub fn forget(&mut self, handle: RigidBodyHandle) {
        self.0.retain(|push| push.handle != handle);
    }

    pub fn begin_step(&self, bodies: &mut RigidBodySet) {
        for push in &self.0 {
            let body = &mut bodies[push.handle];
            match push.local_point {
                Some(point) => body.add_force_at_point(push.force, body.position().transform_point(point), true),
                None => body.add_force(push.force, true),
            }
            body.add_torque(push.torque, true);
        }
    }

    /// `time` is when the step ended. A push goes on if it covers most of the next step.
    pub fn end_step(&mut self, bodies: &mut RigidBodySet, time: f64, dt: f64) {
        self.0.retain(|push| {
            bodies[push.handle].reset_forces(false);
            bodies[push.handle].reset_torques(false);
            push.until.is_none_or(|until| until > time + dt / 2.0)
        });
    }

    pub fn end_tick(&mut self) {
        self.0.retain(|push| push.until.is_some());
    }

    pub fn write_bytes(&self, bytes: &mut Vec<u8>) {
        for push in &self.0 {
            bytes.extend(push.id.to_le_bytes());
            let vectors = [push.force, push.torque, push.local_point.unwrap_or(Vector::INFINITY)];
            bytes.extend(vectors.iter().flat_map(Vector::to_array).flat_map(f32::to_le_bytes));
            bytes.extend(push.until.unwrap_or(-1.0).to_le_bytes());
        }
    }
}
