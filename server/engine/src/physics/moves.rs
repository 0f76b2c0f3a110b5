//! Kinematic bodies on their way to a target, or falling.

use std::collections::{BTreeMap, BTreeSet};

use rapier3d::math::Vector;
use rapier3d::prelude::PhysicsWorld;
use serde::{Deserialize, Serialize};
use tickd_proto::v1::{Command, MoveBody};

use super::members::{Member, refresh_colliders};
use super::{Physics, Step, id};
use crate::math::{self, DPose3, rotation_vector};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Moves {
    journeys: BTreeMap<u32, Move>,
    /// Those with a gravity scale, which rapier applies only to dynamic bodies.
    falling: BTreeSet<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Move {
    target: DPose3,
    /// In simulated seconds. `None` is the end of the next tick.
    until: Option<f64>,
}

impl Move {
    /// The present one included.
    fn steps_left(&self, step: Step) -> f64 {
        self.until.map_or(step.left_in_tick as f64, |until| ((until - step.time) / step.dt).round()).max(1.0)
    }
}

impl Physics {
    /// `time` is the simulated time now.
    pub fn move_body(&mut self, command: &MoveBody, time: f64) {
        let (body, MoveBody { position, rotation, duration, .. }) = (id(&command.body), command);
        let now = self.motion(body).pose;
        let target = DPose3::from_parts(
            position.map_or(now.translation, |_| math::vector(*position)),
            rotation.map_or(now.rotation, |_| math::rotation(*rotation)),
        );
        self.moves.journeys.insert(body, Move { target, until: duration.map(|duration| time + duration) });
    }
}

impl Moves {
    pub fn retain(&mut self, is_kept: impl Fn(u32) -> bool) {
        self.journeys.retain(|&body, _| is_kept(body));
        self.falling.retain(|&body| is_kept(body));
    }

    pub fn cancel(&mut self, body: u32) {
        self.journeys.remove(&body);
    }

    pub fn forget_ended(&mut self, time: f64) {
        self.journeys.retain(|_, journey| journey.until.is_some_and(|until| until > time));
    }

    pub fn let_fall(&mut self, body: Option<u32>) {
        self.falling.extend(body);
    }

    pub fn begin_step(&self, members: &BTreeMap<u32, Member>, rapier: &mut PhysicsWorld, step: Step) {
        for member in self.falling.iter().map(|body| &members[body]) {
            let part = &mut rapier.bodies[member.part];
            part.set_linvel(part.linvel() + rapier.gravity * (member.body.gravity_scale() * step.dt) as f32, true);
        }
        for (body, journey) in &self.journeys {
            let part = &mut rapier.bodies[members[body].part];
            let (now, center) = (DPose3::from(*part.position()), part.local_center_of_mass().as_dvec3());
            let share = journey.steps_left(step).recip();
            let turn = rotation_vector(journey.target.rotation * now.rotation.inverse()) * share;
            // Its origin goes straight, while rapier moves its centre of mass.
            let origin = now.translation.lerp(journey.target.translation, share);
            let next = DPose3::from_parts(origin, math::DQuat::from_scaled_axis(turn) * now.rotation);
            part.set_linvel(((next * center - now * center) / step.dt).as_vec3(), true);
            part.set_angvel((turn / step.dt).as_vec3(), true);
        }
    }

    pub fn end_step(&mut self, members: &BTreeMap<u32, Member>, rapier: &mut PhysicsWorld, step: Step) {
        for (body, journey) in self.journeys.extract_if(.., |_, journey| journey.steps_left(step) == 1.0) {
            let handle = members[&body].part;
            let part = &mut rapier.bodies[handle];
            part.set_position(journey.target.into(), true);
            part.set_linvel(Vector::ZERO, false);
            part.set_angvel(Vector::ZERO, false);
            refresh_colliders(rapier, handle);
        }
    }

    pub fn commands(&self, time: f64) -> impl Iterator<Item = Command> {
        self.journeys.iter().map(move |(&body, Move { target, until })| {
            let (position, rotation) =
                (math::vector_message(target.translation), math::rotation_message(target.rotation));
            MoveBody { body: Some(body.into()), position, rotation, duration: until.map(|it| it - time) }.into()
        })
    }

    pub fn write_bytes(&self, bytes: &mut Vec<u8>) {
        for (body, Move { target, until }) in &self.journeys {
            bytes.extend(body.to_le_bytes());
            let numbers = target.translation.to_array().into_iter().chain(target.rotation.to_array());
            bytes.extend(numbers.chain([until.unwrap_or(-1.0)]).flat_map(f64::to_le_bytes));
        }
    }
}
