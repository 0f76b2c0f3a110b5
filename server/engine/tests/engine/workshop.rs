//! A small scene with one of everything, and seeded random commands for any scene.

use tickd_engine::time::Span;
use tickd_proto::v1::{ActuatorControl, ApplyForce, ApplyImpulse, BodyParameters, BodyRef, Command, Drag, JointGains};
use tickd_proto::v1::{JointParameters, JointTarget, MoveBody, Remove, RemoveJoint, RemoveSensor, Reset, Schedule};
use tickd_proto::v1::{SetBody, SetGains, SetGravity, SetParameters, SetTargets, Vec3};

use crate::rig::{Rig, add, aim, place, set, spawn, target, vec3};

pub const WEDGE: &str = "{mesh: {positions: [[0, 0, 0], [0.3, 0, 0], [0, 0.3, 0], [0, 0, 0.3]], \
                         triangles: [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]}}";

pub fn workshop() -> Rig {
    Rig::new(&format!(
        "timing: {{physics_hz: 100}}
bodies:
  - {{name: floor, shape: plane}}
  - {{name: hill, shape: {{heightfield: {{size: [2, 2], heights: [[0, 0, 0], [0, 0.3, 0], [0, 0, 0]]}}}}, position: [1, 1, 0]}}
  - name: ramp
    kind: fixed
    shape: {{mesh: {{positions: [[-2, -1, 0.5], [-1, -1, 0], [-1.5, 1, 0.2]], triangles: [[0, 1, 2]], collision: triangles}}}}
  - {{name: wedge, shape: {WEDGE}, position: [1, 1, 0.5], repeat: {{count: [1, 1, 2], spacing: [0, 0, 0.4]}}}}
  - {{name: gem, shape: {{hull: [[0, 0, 0.2], [0.2, 0, 0], [-0.2, 0.1, 0], [0, -0.2, 0], [0, 0, -0.1]]}}, position: [-1.5, 0, 1]}}
  - {{name: crate, shape: {{box: [0.3, 0.3, 0.3]}}, position: [0, -1, 0.15], repeat: {{count: [1, 1, 3], spacing: [0, 0, 0.3]}}}}
  - {{name: lift, kind: kinematic, shape: {{box: [0.5, 0.5, 0.1]}}, position: [1, -1, 0.05]}}
  - {{name: gate, kind: fixed, trigger: true, shape: {{sphere: 0.5}}, position: [0, -1, 0.5]}}
  - {{name: boom, shape: {{capsule: {{radius: 0.05, length: 0.5}}}}, position: [0, 0, 1.7]}}
  - {{name: hook, shape: {WEDGE}, position: [0, 0, 1]}}
  - {{name: bob, shape: {{sphere: 0.1}}, position: [0.5, 0, 1.2]}}
joints:
  - {{name: swing, kind: revolute, child: boom, anchor: [0, 0, 2], axis: [0, 1, 0], drive: {{kp: 40, kd: 4, ki: 20, position: 0.8}}}}
  - {{name: twist, kind: revolute, parent: boom, child: hook, damping: 0.1, limits: [-1, 1]}}
  - {{name: cord, kind: spring, child: bob, anchor: [0.5, 0.2, 2], stiffness: 50}}
actuators: [{{name: motor, joints: [twist]}}]
sensors:
  - {{name: imu, body: hook, imu: {{}}}}
  - {{name: feel, body: crate.0, contact: {{}}}}
  - {{name: scan, position: [0, 0, 0.2], lidar: {{columns: 24}}}}"
    ))
}

pub struct Mischief {
    random: fastrand::Rng,
    made: u32,
}

impl Mischief {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), made: 0 }
    }

    /// Runs a few ticks or a part of one, or tries a command. The door refuses some, and some tie a knot that blows up.
    pub fn meddle(&mut self, rig: &mut Rig) {
        let _ = match self.random.u32(0..8) {
            0 | 1 => rig.0.run(Span::ticks(self.random.u64(1..20))),
            2 => rig.0.run(rig.0.timeline().span(self.random.f64() * 0.02)),
            _ => {
                let command = self.command(rig);
                rig.try_apply(command).map(drop)
            }
        };
        if rig.0.failure().is_some() {
            rig.apply(Reset {});
        }
    }

    fn command(&mut self, rig: &mut Rig) -> Command {
        let description = rig.describe();
        let mut pick = |names: Vec<String>| self.random.choice(names).unwrap_or("none".into());
        let bodies = || description.bodies.iter().skip(1).flat_map(|it| &it.body).map(|it| it.name.clone()).collect();
        let (name, other) = (pick(bodies()), pick(bodies()));
        let joint = pick(description.joints.iter().map(|it| it.name.clone()).collect());
        let sensor = pick(description.sensors.iter().map(|it| it.name.clone()).collect());
        let (body, share) = (Some(BodyRef::from(name.as_str())), self.random.f64());
        let (near, high) = (self.vector(0.0), self.vector(2.0));
        self.made += 1;
        let new = format!("new{}", self.made);
        let spot = format!("position: [{}, 0.4, {}]", share * 2.0 - 1.0, 1.0 + share);
        match self.random.u32(0..22) {
            0 => spawn(&format!("{{name: {new}, shape: {{box: [0.2, 0.2, 0.2]}}, {spot}}}")),
            1 => spawn(&format!("{{name: {new}, shape: {WEDGE}, {spot}, rotation: {{rpy: [{share}, 1, 2]}}}}")),
            2 | 3 => {
                let kind = self.random.choice(["fixed", "revolute", "prismatic", "spherical"]).unwrap();
                let is_soft = self.random.bool();
                add(&format!(
                    "joints: [{{name: {new}, kind: {kind}, parent: {other}, child: {name}, constraint: {is_soft}}}]"
                ))
            }
            4 => Remove { body }.into(),
            5 => RemoveJoint { joint }.into(),
            6 => SetBody { position: high, ..set(&name) }.into(),
            7 => SetBody { velocity: near, ..set(&name) }.into(),
            8 => ApplyForce { body, force: high, duration: Some(share), ..Default::default() }.into(),
            9 => ApplyImpulse { body, impulse: near, ..Default::default() }.into(),
            10 => Drag { body, target: high, duration: Some(share), ..Default::default() }.into(),
            11 => MoveBody { body: Some("lift".into()), position: near, rotation: None, duration: Some(1.0 + share) }
                .into(),
            12 => aim(JointTarget { position: Some(share), ..target(&joint) }),
            13 => {
                let actuators = vec![ActuatorControl { actuator: "motor".into(), control: share, release: false }];
                SetTargets { actuators, joints: Vec::new(), expiry: Some(share) }.into()
            }
            14 => SetGains { joints: vec![JointGains { joint, ki: Some(share), ..Default::default() }] }.into(),
            15 => place(&joint, share, -share),
            16 => SetGravity { gravity: self.vector(-9.0) }.into(),
            17 => {
                let bodies =
                    vec![BodyParameters { body, mass: Some(0.5 + share), friction: Some(share), ..Default::default() }];
                SetParameters { bodies, joints: Vec::new() }.into()
            }
            18 => {
                let joints = vec![JointParameters { joint, damping: Some(share), ..Default::default() }];
                SetParameters { bodies: Vec::new(), joints }.into()
            }
            19 | 20 => {
                let tick = rig.0.name().tick + self.random.u64(0..30);
                Schedule { tick, commands: vec![self.command(rig)] }.into()
            }
            _ if share < 0.3 => Reset {}.into(),
            _ => RemoveSensor { sensor }.into(),
        }
    }

    fn vector(&mut self, z: f64) -> Option<Vec3> {
        let [x, y, off] = [(); 3].map(|()| self.random.f64() * 2.0 - 1.0);
        vec3(x, y, z + off)
    }
}
