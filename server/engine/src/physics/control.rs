//! The efforts that drives and actuators come to at each step, and the joints as the step leaves them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use rapier3d::prelude::{MotorModel, PhysicsWorld, SpringCoefficients};
use serde::{Deserialize, Serialize};
use tickd_proto::v1::Actuator;

use super::Physics;
use super::joints::{LiveJoint, Seat, axis_of};
use super::law::Law;
use super::members::Motion;
use super::multibody::{first_coordinate, stiffen};
use crate::layout::{Layout, has_position};

/// rapier has no call for a joint's effort, so one goes in as a spring or damper this weak, with a far target.
const FAINT: f64 = 1e-9;
/// rapier lets go of a joint that is exactly on its limit, and pushes it exactly there, so it chatters. This leaves a
/// loaded joint a hair past. It softens friction and locked axes too, so it is for a joint within `NEAR_STOP` alone.
const STOP: SpringCoefficients<f32> = SpringCoefficients { natural_frequency: 1000.0, damping_ratio: 30.0 };
const NEAR_STOP: f64 = 1e-3;
/// How far a joint moves, in rad or m, before its mechanism's inertias are worked out again.
const REWEIGH_AFTER: f64 = 0.1;

#[derive(Clone, Serialize, Deserialize)]
pub struct LiveActuator {
    #[serde(skip)]
    pub actuator: Arc<Actuator>,
    /// Joints and their gears.
    joints: Vec<(u32, f64)>,
    /// `None` while it is switched off.
    pub control: Option<f64>,
}

impl LiveActuator {
    pub fn new(actuator: Arc<Actuator>, layout: &Layout) -> Self {
        let joints =
            actuator.joints.iter().filter_map(|it| Some((layout.joints.id_of(&it.joint)?, it.gear()))).collect();
        Self { joints, control: Some(actuator.control), actuator }
    }

    fn begin_step(&self, joints: &mut BTreeMap<u32, LiveJoint>) {
        let (actuator, Some(control)) = (&self.actuator, self.control) else { return };
        let control = actuator.control_range.map_or(control, |range| control.clamp(range.lower, range.upper));
        let mut effort = actuator.gain() * control + actuator.bias;
        for (id, gear) in &self.joints {
            let at = &joints[id].placement;
            effort -= gear * (actuator.stiffness * at.position + actuator.damping * at.velocity);
        }
        let force = Law { effort, stiffness: actuator.stiffness.max(0.0), damping: actuator.damping.max(0.0) };
        let force = actuator.force_range.map_or(force, |range| force.within_range(range));
        // Each joint's share of the gains covers its neighbours' too, which keeps a tendon stable.
        let all_gears: f64 = self.joints.iter().map(|(_, gear)| gear.abs()).sum();
        for (id, gear) in &self.joints {
            let share = gear.abs() * all_gears;
            let law =
                Law { effort: gear * force.effort, stiffness: share * force.stiffness, damping: share * force.damping };
            joints.entry(*id).and_modify(|live| live.law = live.law + law);
        }
    }
}

impl Physics {
    /// A velocity limit must know how fast its drive can speed the joint up, and an arm that folds is far lighter.
    fn reweigh_joints(&mut self) {
        let PhysicsWorld { multibody_joints, bodies, .. } = &mut self.rapier;
        let link_of = |live: &LiveJoint| match live.seat {
            Seat::Link { part, .. } => multibody_joints.rigid_body_link(part).copied(),
            _ => None,
        };
        let multibodies = |test: fn(&LiveJoint) -> bool| {
            self.joints.values().filter(move |live| test(live)).filter_map(link_of).map(|link| link.multibody)
        };
        let mut limited = multibodies(|it| it.motor.is_on() && it.motor.tuning.max_velocity.is_some()).peekable();
        if limited.peek().is_none() {
            return;
        }
        let moved: HashSet<_> =
            multibodies(|it| (it.placement.position - it.weighed_at).abs() > REWEIGH_AFTER).collect();
        let stale: HashSet<_> = limited.filter(|multibody| moved.contains(multibody)).collect();
        if stale.is_empty() {
            return;
        }
        let links: Vec<_> =
            self.joints.values().map(|it| link_of(it).filter(|it| stale.contains(&it.multibody))).collect();
        let mut mobilities = HashMap::new();
        for (live, link) in self.joints.values_mut().zip(links).filter_map(|(live, link)| Some((live, link?))) {
            let Some(multibody) = multibody_joints.get_multibody_mut(link.multibody) else { continue };
            let mobility = mobilities.entry(link.multibody).or_insert_with(|| multibody.dof_inverse_inertia(bodies));
            live.least_inertia = f64::from(mobility[first_coordinate(multibody, link.id)]).recip();
            live.weighed_at = live.placement.position;
        }
    }

    pub(super) fn drive_joints(&mut self, dt: f64) {
        self.reweigh_joints();
        for live in self.joints.values_mut() {
            let (at, is_on) = (&live.placement, live.motor.is_on());
            live.law =
                if is_on { live.motor.begin_step(at.position, at.velocity, live.least_inertia, dt) } else { Law::NONE };
        }
        for actuator in self.actuators.values() {
            actuator.begin_step(&mut self.joints);
        }
        for live in self.joints.values_mut().filter(|live| has_position(&live.joint)) {
            let max = live.motor.tuning.max_effort.unwrap_or(f64::INFINITY);
            live.law = live.law.within_effort(max, live.placement.velocity * dt);
            apply(live, &mut self.rapier, dt);
        }
    }

    /// After a step.
    pub(super) fn read_joints(&mut self) {
        for live in self.joints.values_mut() {
            let before = live.placement;
            read(live, &mut self.rapier, |rapier, body| self.members[&body].motion(rapier));
            let effort =
                live.law.after(live.placement.position - before.position, live.placement.velocity - before.velocity);
            let max = live.motor.tuning.max_effort.unwrap_or(f64::INFINITY);
            live.effort = effort.clamp(-max, max) + 0.0;
        }
    }

    /// After a command that moved these bodies.
    pub(super) fn read_joints_of(&mut self, bodies: &BTreeSet<u32>) {
        for id in bodies.iter().flat_map(|&body| self.layout.joints_of(body)) {
            let Some(live) = self.joints.get_mut(&id) else { continue };
            read(live, &mut self.rapier, |rapier, body| self.members[&body].motion(rapier));
        }
    }
}

fn read(live: &mut LiveJoint, rapier: &mut PhysicsWorld, motion: impl Fn(&PhysicsWorld, u32) -> Motion) {
    if let Some((multibody, place)) = live.link(rapier) {
        live.read_link(multibody, place);
    } else if let Seat::Constraint { parent, child, .. } = live.seat
        && has_position(&live.joint)
    {
        live.measure(parent.map(|parent| motion(rapier, parent)).unwrap_or_default(), motion(rapier, child));
    }
}

/// Hands rapier a joint's law, with its own spring and damper.
///
/// A link's goes into the mass matrix. rapier's motors are solved by iteration instead, and sag along a chain.
fn apply(live: &LiveJoint, rapier: &mut PhysicsWorld, dt: f64) {
    let (joint, at, axis) = (&live.joint, &live.placement, axis_of(live.joint.kind()));
    let (stiffness, damping) = (live.law.stiffness + joint.stiffness, live.law.damping + joint.damping);
    // What the effort would be here if the joint stood still.
    let effort = live.law.after(0.0, -at.velocity) + joint.stiffness * (live.rest_position() - at.position);
    let is_at_stop = joint.limits.is_some_and(|it| (at.position - it.lower).min(it.upper - at.position) < NEAR_STOP);
    let softness = if is_at_stop && joint.mimic.is_none() { STOP } else { SpringCoefficients::joint_defaults() };
    if let Some((multibody, place)) = live.link(rapier) {
        let first = first_coordinate(multibody, place);
        multibody.damping_mut()[first] = damping as f32;
        let stiffness = if effort == 0.0 { stiffness } else { stiffness.max(FAINT) };
        let rest = f64::from(live.coordinate(multibody, place)) + effort / stiffness.max(FAINT);
        if let Some(link) = multibody.link_mut(place) {
            link.joint.set_spring(axis as usize, stiffness as f32, rest as f32);
            link.joint.data.softness = softness;
        }
    } else if let Seat::Constraint { handle, .. } = live.seat {
        let damping = damping + stiffness * dt;
        let damping = if effort == 0.0 { damping } else { damping.max(FAINT) };
        let wanted = ((effort / damping.max(FAINT)) as f32, damping as f32);
        let motor = rapier.impulse_joints.get(handle).and_then(|it| it.data.motor(axis)).copied();
        if let Some(parts) =
            rapier.impulse_joints.get(handle).filter(|_| live.law != Law::NONE).map(|it| [it.body1(), it.body2()])
        {
            for part in parts.into_iter().filter(|&part| rapier.bodies[part].is_dynamic()).collect::<Vec<_>>() {
                rapier.wake_up(part, true);
                stiffen(&mut rapier.bodies, part);
            }
        }
        if rapier.impulse_joints.get(handle).is_some_and(|it| it.data.softness != softness)
            && let Some(constraint) = rapier.impulse_joints.get_mut(handle, false)
        {
            constraint.data.softness = softness;
        }
        if motor.map_or((0.0, 0.0), |it| (it.target_vel, it.damping)) != wanted
            && let Some(constraint) = rapier.impulse_joints.get_mut(handle, false)
        {
            // rapier's default motor ignores inertia, and one with no damping is a lock.
            constraint.data.set_motor_model(axis, MotorModel::ForceBased).set_motor_velocity(axis, wanted.0, wanted.1);
            constraint.data.motor_axes.set(axis.into(), damping > 0.0);
        }
    }
}
