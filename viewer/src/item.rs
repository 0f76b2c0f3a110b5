//! The things in a world that can be selected. They go by name, which outlasts a reset and a restarted server.

use std::sync::Arc;

use tickd_client::v1::{self, Description};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Model,
    Body,
    Joint,
    Actuator,
    Sensor,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub kind: Kind,
    pub name: Arc<str>,
}

/// What a description says of an item.
#[derive(Clone, Copy, Debug)]
pub enum Entry<'a> {
    Model(&'a v1::Model),
    Body(&'a v1::Body),
    Joint(&'a v1::Joint),
    Actuator(&'a v1::Actuator),
    Sensor(&'a v1::Sensor),
}

impl Item {
    pub fn new(kind: Kind, name: &str) -> Self {
        Self { kind, name: name.into() }
    }

    pub fn find<'a>(&self, description: &'a Description) -> Option<Entry<'a>> {
        let name = &*self.name;
        match self.kind {
            Kind::Model => description.models.iter().find(|it| it.name == name).map(Entry::Model),
            Kind::Body => bodies(description).find(|it| it.name == name).map(Entry::Body),
            Kind::Joint => description.joints.iter().find(|it| it.name == name).map(Entry::Joint),
            Kind::Actuator => description.actuators.iter().find(|it| it.name == name).map(Entry::Actuator),
            Kind::Sensor => description.sensors.iter().find(|it| it.name == name).map(Entry::Sensor),
        }
    }

    /// The indices of the bodies that stand for it in the picture.
    pub fn bodies(&self, description: &Description) -> Vec<usize> {
        let Some(entry) = self.find(description) else { return Vec::new() };
        let driven = |actuator: &v1::Actuator, body: &v1::Body| {
            let drives = |joint: &v1::Joint| actuator.joints.iter().any(|it| it.joint == joint.name);
            description.joints.iter().any(|joint| joint.child == body.name && drives(joint))
        };
        let stands_for_it = |body: &v1::Body| match entry {
            Entry::Model(model) => body.model == model.name,
            Entry::Body(own) => body.name == own.name,
            Entry::Joint(joint) => body.name == joint.child,
            Entry::Actuator(actuator) => driven(actuator, body),
            Entry::Sensor(sensor) => body.name == sensor.body,
        };
        indexed_bodies(description).filter(|(_, body)| stands_for_it(body)).map(|(index, _)| index).collect()
    }
}

pub fn bodies(description: &Description) -> impl Iterator<Item = &v1::Body> {
    description.bodies.iter().filter_map(|entry| entry.body.as_ref())
}

/// Each with its index, which is also that of its row in a view.
pub fn indexed_bodies(description: &Description) -> impl Iterator<Item = (usize, &v1::Body)> {
    description.bodies.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.body.as_ref()?)))
}

/// Whether it has a position, a velocity and an effort.
pub fn has_position(joint: &v1::Joint) -> bool {
    matches!(joint.kind(), v1::JointKind::Revolute | v1::JointKind::Prismatic)
}

pub fn can_move(body: &v1::Body) -> bool {
    body.kind() != v1::BodyKind::Fixed
}
