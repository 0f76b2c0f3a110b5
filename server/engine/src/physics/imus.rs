//! The one thing that a sensor needs from inside a step: an accelerometer's change of velocity.

use std::collections::BTreeMap;

use rapier3d::prelude::PhysicsWorld;
use serde::{Deserialize, Serialize};
use tickd_proto::v1::{Sensor, sensor::Kind};

use super::members::Member;
use crate::layout::Layout;
use crate::math::{self, DVec3};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Imus(BTreeMap<u32, Imu>);

#[derive(Clone, Serialize, Deserialize)]
struct Imu {
    body: u32,
    /// In the body's frame.
    point: DVec3,
    velocity_before: DVec3,
    acceleration: DVec3,
}

impl Imu {
    fn velocity(&self, members: &BTreeMap<u32, Member>, rapier: &PhysicsWorld) -> DVec3 {
        let motion = members[&self.body].motion(rapier);
        motion.twist.at(motion.pose * self.point)
    }
}

impl Imus {
    pub fn add(&mut self, id: u32, sensor: &Sensor, layout: &Layout) {
        if let (Some(Kind::Imu(_)), Some(body)) = (sensor.kind, layout.bodies.id_of(&sensor.body)) {
            let point = math::vector(sensor.position);
            self.0.insert(id, Imu { body, point, velocity_before: DVec3::ZERO, acceleration: DVec3::ZERO });
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(u32) -> bool) {
        self.0.retain(|&id, _| is_kept(id));
    }

    pub fn begin_step(&mut self, members: &BTreeMap<u32, Member>, rapier: &PhysicsWorld) {
        self.0.values_mut().for_each(|imu| imu.velocity_before = imu.velocity(members, rapier));
    }

    pub fn end_step(&mut self, members: &BTreeMap<u32, Member>, rapier: &PhysicsWorld, dt: f64) {
        self.0
            .values_mut()
            .for_each(|imu| imu.acceleration = (imu.velocity(members, rapier) - imu.velocity_before) / dt);
    }

    /// In the world frame.
    pub fn acceleration(&self, sensor: u32) -> DVec3 {
        self.0.get(&sensor).map_or(DVec3::ZERO, |imu| imu.acceleration)
    }
}
