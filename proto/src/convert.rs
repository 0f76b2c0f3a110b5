//! Short ways to build and read messages.

use crate::v1::{self, BodyRef, Color, Command, Quaternion, Scene, SceneSource, Shape, Vec3};
use crate::v1::{body_ref, command, scene_source, shape};

impl From<[f64; 3]> for Vec3 {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

impl Vec3 {
    pub fn to_array(self) -> [f64; 3] {
        [self.x, self.y, self.z]
    }
}

impl From<[f64; 4]> for Quaternion {
    fn from([x, y, z, w]: [f64; 4]) -> Self {
        Self { x, y, z, w }
    }
}

impl Quaternion {
    pub const IDENTITY: Self = Self { x: 0.0, y: 0.0, z: 0.0, w: 1.0 };

    pub fn to_array(self) -> [f64; 4] {
        [self.x, self.y, self.z, self.w]
    }
}

impl Color {
    /// Red, green, blue and alpha, each held to 255.
    pub fn to_rgba(self) -> [u8; 4] {
        [self.red, self.green, self.blue, self.alpha.unwrap_or(255)].map(|channel| channel.min(255) as u8)
    }
}

impl From<shape::Kind> for Shape {
    fn from(kind: shape::Kind) -> Self {
        Self { kind: Some(kind) }
    }
}

impl From<&str> for BodyRef {
    fn from(name: &str) -> Self {
        Self { key: Some(body_ref::Key::Name(name.to_owned())) }
    }
}

impl From<u32> for BodyRef {
    fn from(id: u32) -> Self {
        Self { key: Some(body_ref::Key::Id(id)) }
    }
}

impl From<Scene> for SceneSource {
    fn from(scene: Scene) -> Self {
        Self { source: Some(scene_source::Source::Scene(scene)), ..Self::default() }
    }
}

impl SceneSource {
    /// A scene file's text.
    pub fn text(text: impl Into<String>) -> Self {
        Self { source: Some(scene_source::Source::Text(text.into())), ..Self::default() }
    }

    /// A scene built into the server.
    pub fn builtin(name: impl Into<String>) -> Self {
        Self { source: Some(scene_source::Source::Builtin(name.into())), ..Self::default() }
    }
}

macro_rules! commands {
    ($($kind:ident),*) => {$(
        impl From<v1::$kind> for Command {
            fn from(kind: v1::$kind) -> Self {
                Self { kind: Some(command::Kind::$kind(kind)) }
            }
        }
    )*};
}

commands!(Spawn, Remove, SetBody, ApplyForce, ApplyImpulse, SetGravity, Reset, SetStepDuration);
commands!(RemoveJoint, RemoveModel, RemoveSensor, SetTargets, SetGains, SetJointState, MoveBody);
commands!(SetParameters, SetValues, Schedule, Drag);
