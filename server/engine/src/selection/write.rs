use tickd_proto::Fault;
use tickd_proto::v1::{self, Command, Inertia, JointTarget, Quantity, SetTargets, Vec3};

use super::{Item, Pick, Selection};

#[derive(Default)]
struct Changes {
    parameters: v1::SetParameters,
    gravity: Option<v1::SetGravity>,
    gains: v1::SetGains,
    bodies: Vec<v1::SetBody>,
    joints: v1::SetJointState,
    targets: SetTargets,
    forces: Vec<v1::ApplyForce>,
}

impl Selection {
    /// Checks a table that has `rows` rows of these numbers. `field` is what a request calls it.
    pub fn check(&self, field: &str, values: &[f64], rows: usize) -> Result<(), Fault> {
        let width = self.names.len();
        if values.len() != rows * width {
            let wanted = if rows == 1 { width.to_string() } else { format!("{rows} x {width}") };
            return Err(Fault::invalid(field, format!("must hold {wanted} numbers, but holds {}", values.len())));
        }
        let Some(index) = values.iter().position(|value| !value.is_finite()) else { return Ok(()) };
        let (row, column) = (if rows == 1 { String::new() } else { format!("[{}]", index / width) }, index % width);
        let problem = format!("must be a finite number ({})", self.names[column]);
        Err(Fault::invalid(&format!("{field}{row}[{column}]"), problem).with_number(values[index]))
    }

    /// The commands that set a checked row. Its forces last one tick, and its targets until `expiry`.
    pub fn commands(&self, mut values: &[f64], expiry: Option<f64>) -> Vec<Command> {
        let mut changes = Changes::default();
        for pick in &self.picks {
            let Some(numbers) = values.split_off(..pick.width) else { break };
            changes.add(pick, numbers);
        }
        let Changes { parameters, gravity, gains, bodies, joints, targets, forces } = changes;
        let mut commands = Vec::new();
        commands.extend((parameters != Default::default()).then(|| Command::from(parameters)));
        commands.extend(gravity.map(Command::from));
        commands.extend((gains != Default::default()).then(|| Command::from(gains)));
        commands.extend(bodies.into_iter().map(Command::from));
        commands.extend((joints != Default::default()).then(|| Command::from(joints)));
        commands.extend((targets != Default::default()).then(|| Command::from(SetTargets { expiry, ..targets })));
        commands.extend(forces.into_iter().map(Command::from));
        commands
    }

    /// A command for each joint and actuator that this drives, which lets it go.
    pub fn releases(&self) -> Vec<Command> {
        let mut changes = Changes::default();
        self.picks.iter().for_each(|pick| changes.add(pick, &[0.0; 6][..pick.width.min(6)]));
        let SetTargets { joints, actuators, .. } = changes.targets;
        let joints = joints.into_iter().map(|it| JointTarget { joint: it.joint, release: true, ..Default::default() });
        let joints = joints.map(|it| SetTargets { joints: vec![it], ..Default::default() });
        let actuators = actuators.into_iter().map(|it| v1::ActuatorControl { release: true, ..it });
        joints
            .chain(actuators.map(|it| SetTargets { actuators: vec![it], ..Default::default() }))
            .map(Command::from)
            .collect()
    }
}

/// Noise and policies give rotations of any length. One that the door can take keeps its bits, and 0 is refused there.
fn normalized(parts: [f64; 4]) -> v1::Quaternion {
    let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
    if length.is_normal() && (length - 1.0).abs() > 1e-3 { parts.map(|part| part / length) } else { parts }.into()
}

impl Changes {
    fn add(&mut self, Pick { item, thing, .. }: &Pick, numbers: &[f64]) {
        use Quantity::*;
        let (joint, body) = (|| thing.clone(), || Some(v1::BodyRef::from(thing.as_str())));
        let number = numbers.first().copied();
        let vector = numbers.first_chunk().copied().map(Vec3::from);
        let rotation = numbers.first_chunk::<4>().copied().map(normalized);
        macro_rules! push {
            ($list:expr, $type:ident { $($fields:tt)* }) => {
                $list.push(v1::$type { $($fields)*, ..Default::default() })
            };
        }
        let quantity = match *item {
            Item::Plain(quantity) => quantity,
            Item::BallRotation => return push!(self.joints.joints, JointValues { joint: joint(), rotation }),
            Item::BallVelocity => {
                return push!(self.joints.joints, JointValues { joint: joint(), angular_velocity: vector });
            }
        };
        let (parameters, targets) = (&mut self.parameters, &mut self.targets);
        match quantity {
            JointPosition => push!(self.joints.joints, JointValues { joint: joint(), position: number }),
            JointVelocity => push!(self.joints.joints, JointValues { joint: joint(), velocity: number }),
            JointEffort => push!(targets.joints, JointTarget { joint: joint(), effort: number }),
            JointTargetPosition => push!(targets.joints, JointTarget { joint: joint(), position: number }),
            JointTargetVelocity => push!(targets.joints, JointTarget { joint: joint(), velocity: number }),
            JointKp => push!(self.gains.joints, JointGains { joint: joint(), kp: number }),
            JointKd => push!(self.gains.joints, JointGains { joint: joint(), kd: number }),
            JointDamping => push!(parameters.joints, JointParameters { joint: joint(), damping: number }),
            JointFriction => push!(parameters.joints, JointParameters { joint: joint(), friction: number }),
            JointArmature => push!(parameters.joints, JointParameters { joint: joint(), armature: number }),
            ActuatorControl => {
                push!(targets.actuators, ActuatorControl { actuator: joint(), control: number.unwrap_or(0.0) })
            }
            BodyPosition => self.body(thing).position = vector,
            BodyRotation => self.body(thing).rotation = rotation,
            BodyVelocity => self.body(thing).velocity = vector,
            BodyAngularVelocity => self.body(thing).angular_velocity = vector,
            BodyForce => push!(self.forces, ApplyForce { body: body(), force: vector }),
            BodyTorque => push!(self.forces, ApplyForce { body: body(), torque: vector }),
            // Masses go first, since one scales the inertia that its body has then.
            BodyMass => {
                parameters.bodies.insert(0, v1::BodyParameters { body: body(), mass: number, ..Default::default() })
            }
            BodyCenterOfMass => push!(parameters.bodies, BodyParameters { body: body(), center_of_mass: vector }),
            BodyInertia => {
                let inertia = numbers.first_chunk().map(|&[xx, yy, zz, xy, xz, yz]| Inertia { xx, yy, zz, xy, xz, yz });
                push!(parameters.bodies, BodyParameters { body: body(), inertia });
            }
            BodyFriction => push!(parameters.bodies, BodyParameters { body: body(), friction: number }),
            Gravity => self.gravity = Some(v1::SetGravity { gravity: vector }),
            Unspecified | BodyLocalVelocity | BodyLocalAngularVelocity | BodyContactForce | SensorReading | State => {}
        }
    }

    /// A body's quantities that come in a row share a command, as each one on a base rebuilds its mechanism.
    fn body(&mut self, name: &str) -> &mut v1::SetBody {
        let body = Some(name.into());
        if self.bodies.last().is_none_or(|last| last.body != body) {
            self.bodies.push(v1::SetBody { body, ..Default::default() });
        }
        let last = self.bodies.len() - 1;
        &mut self.bodies[last]
    }
}
