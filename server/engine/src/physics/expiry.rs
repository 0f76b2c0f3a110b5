//! Targets and controls that lapse.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickd_proto::v1::{JointTarget, SetTargets};

use super::Physics;

/// When each lapses, in simulated seconds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Expiries(BTreeMap<Driven, f64>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Driven {
    Joint(u32),
    Actuator(u32),
}

impl Physics {
    /// `time` is the simulated time now.
    pub fn set_expiries(&mut self, set: &SetTargets, time: f64) {
        if set.expiry.is_none() && self.expiries.0.is_empty() {
            return;
        }
        let joints = set.joints.iter().filter_map(|it| self.layout.joints.id_of(&it.joint)).map(Driven::Joint);
        let actuators = set.actuators.iter().filter_map(|it| self.layout.actuators.id_of(&it.actuator));
        for driven in joints.chain(actuators.map(Driven::Actuator)) {
            match set.expiry {
                Some(expiry) => self.expiries.0.insert(driven, time + expiry),
                None => self.expiries.0.remove(&driven),
            };
        }
    }

    /// `time` is when a step ended. A target goes on if it covers most of the next.
    pub(super) fn release_lapsed(&mut self, time: f64, dt: f64) {
        for (driven, _) in self.expiries.0.extract_if(.., |_, until| *until <= time + dt / 2.0) {
            let release = JointTarget { release: true, ..Default::default() };
            match driven {
                Driven::Joint(id) => self.joints.get_mut(&id).into_iter().for_each(|live| live.motor.aim(&release)),
                Driven::Actuator(id) => self.actuators.get_mut(&id).into_iter().for_each(|live| live.control = None),
            }
        }
    }
}

impl Expiries {
    /// How long it has left at `time`.
    pub fn of(&self, driven: Driven, time: f64) -> Option<f64> {
        self.0.get(&driven).map(|until| until - time)
    }
    pub fn write_bytes(&self, bytes: &mut Vec<u8>) {
        for (driven, until) in &self.0 {
            let (Driven::Joint(id) | Driven::Actuator(id)) = driven;
            bytes.push(matches!(driven, Driven::Joint(_)).into());
            bytes.extend(id.to_le_bytes().into_iter().chain(until.to_le_bytes()));
        }
    }
}
