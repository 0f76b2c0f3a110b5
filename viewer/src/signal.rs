//! The values that the inspector shows and the plots draw, and how they are cut out of a flat array.

use std::collections::{BTreeMap, BTreeSet};
use std::{ops::Range, sync::Arc};

use glam::{DQuat, EulerRot};
use tickd_client::v1::{self, Description, Quantity, Selector, WorldStatus, sensor};

use crate::item::{Entry, Item, Kind};

/// A signal with one part uses only the first.
pub type Value = [f64; 3];
pub type Values = BTreeMap<Signal, Value>;

/// Some signals at one tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub epoch: u64,
    pub tick: u64,
    pub time: f64,
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Signal {
    pub measure: Measure,
    /// Empty for a measure of the whole world.
    pub thing: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    JointPosition,
    JointTarget,
    JointVelocity,
    JointTargetVelocity,
    JointEffort,
    Control,
    Position,
    Rotation,
    Velocity,
    Spin,
    ContactForce,
    SensedForce,
    SensedRotation,
    SensedSpin,
    SensedAcceleration,
    Nearest,
    Ray(usize),
    AchievedRtf,
    StepTime,
}

impl Measure {
    pub fn of(self, thing: &str) -> Signal {
        Signal { measure: self, thing: thing.into() }
    }

    /// Its name and its unit. A joint's unit depends on the joint.
    pub fn caption(self) -> (&'static str, &'static str) {
        match self {
            Self::JointPosition => ("Position", ""),
            Self::JointTarget => ("Target", ""),
            Self::JointVelocity => ("Velocity", ""),
            Self::JointTargetVelocity => ("Target velocity", ""),
            Self::JointEffort => ("Effort", ""),
            Self::Control => ("Control", ""),
            Self::Position => ("Position", "m"),
            Self::Rotation | Self::SensedRotation => ("Rotation", "deg"),
            Self::Velocity => ("Velocity", "m/s"),
            Self::Spin | Self::SensedSpin => ("Spin", "rad/s"),
            Self::ContactForce | Self::SensedForce => ("Contact", "N"),
            Self::SensedAcceleration => ("Accel.", "m/s²"),
            Self::Nearest => ("Nearest", "m"),
            Self::Ray(_) => ("Distance", "m"),
            Self::AchievedRtf => ("Achieved RTF", ""),
            Self::StepTime => ("Step time", "ms"),
        }
    }

    pub fn parts(self) -> &'static [&'static str] {
        match self {
            Self::Rotation | Self::SensedRotation => &["roll", "pitch", "yaw"],
            Self::Position | Self::Velocity | Self::Spin | Self::ContactForce => &["x", "y", "z"],
            Self::SensedForce | Self::SensedSpin | Self::SensedAcceleration => &["x", "y", "z"],
            _ => &[""],
        }
    }

    /// `None` unless it is a measure of the whole world.
    pub fn in_status(self, status: &WorldStatus) -> Option<Value> {
        match self {
            Self::AchievedRtf => Some([status.achieved_real_time_factor; 3]),
            Self::StepTime => Some([status.tick_wall_time * 1e3; 3]),
            _ => None,
        }
    }

    fn source(self) -> Option<(Kind, Quantity)> {
        Some(match self {
            Self::JointPosition => (Kind::Joint, Quantity::JointPosition),
            Self::JointTarget => (Kind::Joint, Quantity::JointTargetPosition),
            Self::JointVelocity => (Kind::Joint, Quantity::JointVelocity),
            Self::JointTargetVelocity => (Kind::Joint, Quantity::JointTargetVelocity),
            Self::JointEffort => (Kind::Joint, Quantity::JointEffort),
            Self::Control => (Kind::Actuator, Quantity::ActuatorControl),
            Self::Position => (Kind::Body, Quantity::BodyPosition),
            Self::Rotation => (Kind::Body, Quantity::BodyRotation),
            Self::Velocity => (Kind::Body, Quantity::BodyVelocity),
            Self::Spin => (Kind::Body, Quantity::BodyAngularVelocity),
            Self::ContactForce => (Kind::Body, Quantity::BodyContactForce),
            Self::AchievedRtf | Self::StepTime => return None,
            _ => (Kind::Sensor, Quantity::SensorReading),
        })
    }

    /// `numbers` are all that its selector picks.
    fn cut_from(self, numbers: &[f64]) -> Option<Value> {
        let vector = |start: usize| numbers.get(start..)?.first_chunk().copied();
        match self {
            Self::Rotation | Self::SensedRotation => {
                let (yaw, pitch, roll) = DQuat::from_array(*numbers.first_chunk()?).to_euler(EulerRot::ZYX);
                Some([roll, pitch, yaw].map(f64::to_degrees))
            }
            Self::SensedSpin => vector(4),
            Self::SensedAcceleration => vector(7),
            Self::Nearest => Some([numbers.iter().copied().reduce(f64::min)?; 3]),
            Self::Ray(index) => Some([*numbers.get(index)?; 3]),
            _ if self.parts().len() == 3 => vector(0),
            _ => Some([*numbers.first()?; 3]),
        }
    }
}

/// How many numbers a sensor reads.
pub fn reading_width(sensor: &v1::Sensor) -> Option<usize> {
    Some(match sensor.kind? {
        sensor::Kind::Contact(_) => 3,
        sensor::Kind::Imu(_) => 10,
        sensor::Kind::Ray(_) => 1,
        sensor::Kind::Lidar(lidar) => lidar.columns() as usize * lidar.rows() as usize,
        sensor::Kind::Camera(camera) => camera.width() as usize * camera.height() as usize,
    })
}

/// What to ask a world for some signals, and where each will be in its answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    sources: Vec<(Selector, Range<usize>)>,
    signals: Vec<(Signal, Range<usize>)>,
}

impl Query {
    /// It leaves out the signals of things that are gone, and those that are in the status.
    pub fn new(signals: &BTreeSet<Signal>, description: &Description) -> Self {
        let mut query = Self::default();
        for signal in signals {
            query.add(signal, description);
        }
        query
    }

    fn add(&mut self, signal: &Signal, description: &Description) -> Option<()> {
        let (kind, quantity) = signal.measure.source()?;
        let width = match (Item { kind, name: signal.thing.clone() }).find(description)? {
            Entry::Sensor(sensor) => reading_width(sensor)?,
            Entry::Body(_) if quantity == Quantity::BodyRotation => 4,
            _ => signal.measure.parts().len(),
        };
        let selector = Selector { quantity: quantity.into(), patterns: vec![signal.thing.to_string()] };
        let known = self.sources.iter().find(|(source, _)| *source == selector).map(|(_, range)| range.clone());
        let range = known.unwrap_or_else(|| {
            let range = self.width()..self.width() + width;
            self.sources.push((selector, range.clone()));
            range
        });
        self.signals.push((signal.clone(), range));
        Some(())
    }

    /// Numbers in the answer.
    pub fn width(&self) -> usize {
        self.sources.last().map_or(0, |(_, range)| range.end)
    }

    pub fn selectors(&self) -> Vec<Selector> {
        self.sources.iter().map(|(selector, _)| selector.clone()).collect()
    }

    /// An answer of another width is about a world that has changed since, and gives nothing.
    pub fn read(&self, answer: &[f64]) -> Values {
        let cut = |(signal, range): &(Signal, Range<usize>)| {
            Some((signal.clone(), signal.measure.cut_from(&answer[range.clone()])?))
        };
        if answer.len() == self.width() { self.signals.iter().filter_map(cut).collect() } else { Values::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::Measure::*;
    use super::*;
    use crate::test_views::{ball, view_of};

    #[test]
    fn signals_share_a_sensors_reading_and_those_that_are_gone_are_not_asked_for() {
        let mut description = (*view_of([ball("a", [0.0; 3])]).description).clone();
        let lidar = sensor::Kind::Lidar(v1::Lidar { columns: Some(3), rows: Some(1), ..Default::default() });
        description.sensors.push(v1::Sensor { name: "eye".into(), kind: Some(lidar), ..Default::default() });
        let signals = [Position.of("gone"), Rotation.of("a"), Nearest.of("eye"), Ray(2).of("eye"), StepTime.of("")];
        let query = Query::new(&signals.into(), &description);
        assert_eq!((query.selectors().len(), query.width()), (2, 7));

        let (sin, cos) = 15_f64.to_radians().sin_cos();
        let values = query.read(&[0.0, 0.0, sin, cos, 5.0, 2.0, 9.0]);
        assert!(glam::DVec3::from(values[&Rotation.of("a")]).abs_diff_eq([0.0, 0.0, 30.0].into(), 1e-9));
        assert_eq!((values[&Nearest.of("eye")][0], values[&Ray(2).of("eye")][0]), (2.0, 9.0));
        assert!(query.read(&[0.0; 6]).is_empty());
    }
}
