//! A joint's drive: its gains, limits and targets.

use serde::{Deserialize, Serialize};
use tickd_proto::v1::{Drive, Joint, JointGains, JointTarget};

use super::law::Law;

/// Picked gains carry the joint's greatest load with this error, in rad or m.
const PICKED_SAG: [f64; 2] = [0.01, 0.001];
/// They close an error with at least this time constant, in s.
const PICKED_LAG_S: f64 = 0.05;
/// The greatest effort limit that says something of the load, in weights of the mechanism.
const PLAUSIBLE_WEIGHTS: f64 = 10.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tuning {
    pub kp: Option<f64>,
    pub kd: Option<f64>,
    pub ki: f64,
    pub max_effort: Option<f64>,
    pub max_velocity: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Motor {
    pub tuning: Tuning,
    pub position: Option<f64>,
    pub velocity: Option<f64>,
    pub effort: Option<f64>,
    pub integral: f64,
    /// Whether its position target is only where it started, which any other target replaces.
    pub holds_start: bool,
}

/// What gains are picked from.
pub struct Burden {
    pub slides: bool,
    /// Whether other joints mimic it, as a gripper's do.
    pub leads: bool,
    /// The most effort that gravity could ask for.
    pub weight: f64,
    pub inertia: f64,
}

impl Tuning {
    pub fn change(&mut self, gains: &JointGains) {
        *self = Self {
            kp: gains.kp.or(self.kp),
            kd: gains.kd.or(self.kd),
            ki: gains.ki.unwrap_or(self.ki),
            max_effort: gains.max_effort.or(self.max_effort),
            max_velocity: gains.max_velocity.or(self.max_velocity),
        };
    }

    pub fn describe(&self, joint: &mut Joint) {
        let Self { kp, kd, ki, max_effort, max_velocity } = *self;
        (joint.max_effort, joint.max_velocity) = (max_effort, max_velocity);
        if kp.or(kd).is_some() || ki != 0.0 {
            joint.drive = Some(Drive { kp, kd, ki, ..joint.drive.unwrap_or_default() });
        }
    }
}

impl Motor {
    pub fn new(joint: &Joint, start: f64) -> Self {
        let Drive { kp, kd, ki, position, velocity, effort } = joint.drive.unwrap_or_default();
        let holds_start = kp.is_some() && position.or(velocity).or(effort).is_none();
        let tuning = Tuning { kp, kd, ki, max_effort: joint.max_effort, max_velocity: joint.max_velocity };
        Self {
            tuning,
            position: position.or(holds_start.then_some(start)),
            velocity,
            effort,
            integral: 0.0,
            holds_start,
        }
    }

    pub fn aim(&mut self, target: &JointTarget) {
        self.holds_start &= target.position.is_none();
        if target.release || self.holds_start && target.velocity.or(target.effort).is_some() {
            *self = Self { tuning: self.tuning, ..Self::default() };
        }
        if self.position.is_none() && target.position.is_some() {
            // It was of the velocity's error.
            self.integral = 0.0;
        }
        self.position = target.position.or(self.position);
        self.velocity = target.velocity.or(self.velocity);
        self.effort = target.effort.or(self.effort);
    }

    pub fn is_on(&self) -> bool {
        self.position.or(self.velocity).or(self.effort).is_some()
    }

    /// Whether its velocity target moves it off its position target.
    pub fn is_torn(&self) -> bool {
        let acts = |value: Option<f64>| value.is_some_and(|it| it != 0.0);
        self.position.is_some() && [self.velocity, self.tuning.kp, self.tuning.kd].into_iter().all(acts)
    }

    pub fn lacks_gains(&self) -> bool {
        self.position.is_some() && self.tuning.kp.is_none() || self.is_servo() && self.tuning.kd.is_none()
    }

    fn is_servo(&self) -> bool {
        self.position.or(self.velocity).is_some()
    }

    /// Fills in the gains that its targets need. A given kp gets the kd that damps it critically.
    pub fn pick_gains(&mut self, burden: &Burden) {
        // A huge effort limit is a way of giving none. A gripper that took it at its word would crush what it holds.
        let load = match self.tuning.max_effort.filter(|&max| max > 0.0) {
            Some(max) if max <= PLAUSIBLE_WEIGHTS * burden.weight => max,
            Some(_) if burden.leads => burden.weight / 3.0,
            Some(_) => PLAUSIBLE_WEIGHTS * burden.weight,
            None => burden.weight,
        };
        let picked_kp = rounded(load / PICKED_SAG[usize::from(burden.slides)]);
        let critical = |kp: f64| 2.0 * (kp * burden.inertia).sqrt();
        let kd =
            self.tuning.kp.filter(|&kp| kp > 0.0).map_or(critical(picked_kp).max(PICKED_LAG_S * picked_kp), critical);
        self.tuning.kd.get_or_insert(rounded(kd));
        if self.position.is_some() {
            self.tuning.kp.get_or_insert(picked_kp);
        }
    }

    /// `inertia` is the least that the joint can feel.
    pub fn begin_step(&mut self, position: f64, velocity: f64, inertia: f64, dt: f64) -> Law {
        let Tuning { kp, kd, ki, max_effort, max_velocity } = self.tuning;
        let stiffness = self.position.and(kp).unwrap_or(0.0);
        let damping = kd.filter(|_| self.is_servo()).unwrap_or(0.0);
        let position_error = self.position.map(|target| target - position);
        let velocity_error = self.velocity.unwrap_or(0.0) - velocity;
        let error = position_error.unwrap_or(if self.is_servo() { velocity_error } else { 0.0 });
        let rest = stiffness * position_error.unwrap_or(0.0) + damping * velocity_error + self.effort.unwrap_or(0.0);

        let (max, grown) = (max_effort.unwrap_or(f64::INFINITY), self.integral + error * dt);
        let winds_up = (rest + ki * grown).abs() > max && (rest + ki * grown) * error > 0.0;
        if ki > 0.0 && !winds_up {
            self.integral = grown;
        }
        let law = Law { effort: rest + ki * self.integral, stiffness, damping }.within_effort(max, velocity * dt);
        max_velocity.map_or(law, |max| law.within_velocity(max, velocity, dt / inertia.max(f64::MIN_POSITIVE)))
    }

    pub fn write_bytes(&self, bytes: &mut Vec<u8>) {
        let Tuning { kp, kd, ki, max_effort, max_velocity } = self.tuning;
        let numbers = [
            kp,
            kd,
            Some(ki),
            max_effort,
            max_velocity,
            self.position,
            self.velocity,
            self.effort,
            Some(self.integral),
        ];
        bytes.extend(numbers.into_iter().flat_map(|number| number.unwrap_or(f64::INFINITY).to_le_bytes()));
        bytes.push(self.holds_start.into());
    }
}

/// To three figures, through text: `log10` and `powf` differ between platforms.
fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
