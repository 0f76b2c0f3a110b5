//! The physics in terms that any engine can build it from.

use std::collections::BTreeMap;

use tickd_proto::packed::BodyRow;
use tickd_proto::v1::{ActuatorControl, Command, JointGains, JointKind, JointTarget, SavedJoint, Scene};
use tickd_proto::v1::{SetGains, SetGravity, SetTargets};

use super::Physics;
use super::control::LiveActuator;
use super::expiry::Driven;
use super::joints::LiveJoint;
use super::members::Motion;
use super::motor::{Motor, Tuning};
use super::parts::Arrival;
use crate::kinematics::Placement;
use crate::layout::{Layout, has_position};
use crate::mass::Mass;
use crate::math::{self, DPose3, DQuat, DVec3, Twist, normalized};
use crate::solids::Solids;

impl Physics {
    pub fn saved_joints(&self) -> Vec<SavedJoint> {
        let save = |LiveJoint { placement: at, motor, effort, .. }: &LiveJoint| SavedJoint {
            parent_position: math::vector_message(at.parent_from_joint.translation),
            parent_rotation: math::rotation_message(at.parent_from_joint.rotation),
            child_position: math::vector_message(at.child_from_joint.translation),
            child_rotation: math::rotation_message(at.child_from_joint.rotation),
            position: at.position,
            velocity: at.velocity,
            effort: *effort,
            ball_rotation: math::rotation_message(at.ball_rotation),
            ball_velocity: math::vector_message(at.ball_velocity),
            integral: motor.integral,
        };
        self.joints.values().map(save).collect()
    }

    /// The commands that give a newly built world all that acts on this one. `time` is the simulated time now.
    pub fn inputs(&self, time: f64) -> Vec<Command> {
        let mut commands = vec![SetGravity { gravity: math::vector_message(self.gravity) }.into()];
        for (&id, LiveJoint { joint, motor, .. }) in self.joints.iter().filter(|(_, live)| has_position(&live.joint)) {
            if motor.tuning != Motor::new(joint, 0.0).tuning {
                let Tuning { kp, kd, ki, max_effort, max_velocity } = motor.tuning;
                let gains = JointGains { joint: joint.name.clone(), kp, kd, ki: Some(ki), max_effort, max_velocity };
                commands.push(SetGains { joints: vec![gains] }.into());
            }
            let expiry = self.expiries.of(Driven::Joint(id), time);
            let is_as_built = motor.holds_start && expiry.is_none();
            if !is_as_built && (motor.is_on() || joint.drive.is_some()) {
                let Motor { position, velocity, effort, .. } = *motor;
                let joints = vec![JointTarget { joint: joint.name.clone(), position, velocity, effort, release: true }];
                commands.push(SetTargets { joints, actuators: Vec::new(), expiry }.into());
            }
        }
        for (&id, LiveActuator { actuator, control, .. }) in &self.actuators {
            let (actuator, release) = (actuator.name.clone(), control.is_none());
            let actuators = vec![ActuatorControl { actuator, control: control.unwrap_or(0.0), release }];
            let expiry = self.expiries.of(Driven::Actuator(id), time);
            commands.push(SetTargets { joints: Vec::new(), actuators, expiry }.into());
        }
        commands.extend(self.pushes.commands(&self.members, &self.rapier, time));
        commands.extend(self.drags.commands(time).chain(self.moves.commands(time)));
        commands
    }

    /// There is a row for each of the layout's bodies, and a saved joint for each of its joints.
    pub fn standing(
        settings: &Scene,
        layout: Layout,
        rows: &[BodyRow],
        joints: &[SavedJoint],
        solids: &mut Solids,
    ) -> Self {
        let mut physics = Self { layout: layout.clone(), ..Self::new(settings) };
        let arrive =
            |row: &BodyRow| (row.id, Arrival { motion: motion(row, &layout), has_momentum: true, teleports: 0 });
        let arrivals: BTreeMap<_, _> = rows.iter().map(arrive).collect();
        for ((id, joint), saved) in layout.joints.iter().zip(joints) {
            let (parent, child) = layout.ends(id);
            let [parent, child_motion] = [parent, Some(child)].map(|end| end.map(|body| arrivals[&body].motion));
            let mass = Mass::of(&layout.bodies[child]);
            let live = LiveJoint::new(joint.clone(), parent, child_motion.unwrap_or_default(), mass);
            physics.joints.insert(id, LiveJoint { placement: placement(saved), effort: saved.effort, ..live });
        }
        physics.rebuild(&arrivals, u32::MAX, solids);
        for (id, actuator) in layout.actuators.iter() {
            physics.actuators.insert(id, LiveActuator::new(actuator.clone(), &layout));
        }
        layout.sensors.iter().for_each(|(id, sensor)| physics.imus.add(id, sensor, &layout));
        physics
    }

    /// After the inputs, since a new target clears it.
    pub fn set_integrals(&mut self, joints: &[SavedJoint]) {
        self.joints.values_mut().zip(joints).for_each(|(live, saved)| live.motor.integral = saved.integral);
    }

    /// Turns the spherical ones among this world's saved joints to where `rows` has their bodies.
    pub fn turn_balls(&self, joints: &mut [SavedJoint], rows: &[BodyRow]) {
        let motion_of = |body: u32| {
            let row = rows.binary_search_by_key(&body, |row| row.id).ok()?;
            Some(motion(&rows[row], &self.layout))
        };
        for ((&id, live), saved) in self.joints.iter().zip(joints) {
            if live.joint.kind() == JointKind::Spherical && !live.joint.in_series {
                let (parent, child) = self.layout.ends(id);
                let [parent, child] = [parent, Some(child)].map(|end| end.and_then(motion_of).unwrap_or_default());
                let joint_from_world = (normalized(parent.pose) * live.placement.parent_from_joint).rotation.inverse();
                let turn = joint_from_world * (normalized(child.pose) * live.placement.child_from_joint).rotation;
                saved.ball_rotation = math::rotation_message(turn);
                saved.ball_velocity =
                    math::vector_message(joint_from_world * (child.twist.angular - parent.twist.angular));
            }
        }
    }
}

fn motion(row: &BodyRow, layout: &Layout) -> Motion {
    let vector = |parts: [f32; 3]| DVec3::from_array(parts.map(f64::from));
    let pose = DPose3::from_parts(vector(row.position), DQuat::from_array(row.rotation.map(f64::from)));
    let point = pose * math::vector(layout.bodies[row.id].center_of_mass);
    Motion { pose, twist: Twist { point, linear: vector(row.velocity), angular: vector(row.angular_velocity) } }
}

fn placement(saved: &SavedJoint) -> Placement {
    Placement {
        parent_from_joint: math::pose(saved.parent_position, saved.parent_rotation),
        child_from_joint: math::pose(saved.child_position, saved.child_rotation),
        position: saved.position,
        velocity: saved.velocity,
        ball_rotation: math::rotation(saved.ball_rotation),
        ball_velocity: math::vector(saved.ball_velocity),
    }
}
