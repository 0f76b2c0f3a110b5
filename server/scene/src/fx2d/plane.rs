//! Fx2D's plane, in three dimensions.

use glam::{DQuat, DVec2};
use tickd_proto::Fault;
use tickd_proto::v1::{Quaternion, Vec3};

use crate::yaml::Value;

/// Of every shape, along Y. Shapes that overlap by more than this would be pushed apart out of the plane.
pub const DEPTH_M: f64 = 1.0;

#[derive(Clone, Copy, Default)]
pub struct Pose {
    pub position: DVec2,
    /// Counter-clockwise.
    pub angle: f64,
}

impl Pose {
    pub fn read(value: &Value) -> Result<Self, Fault> {
        let [x, y, angle] = value.tuple(["x", "y", "theta"], Value::finite_number)?;
        Ok(Self { position: DVec2::new(x, y), angle })
    }

    pub fn turn(self, direction: DVec2) -> DVec2 {
        DVec2::from_angle(self.angle).rotate(direction)
    }

    /// `inner` is given in this frame.
    pub fn then(self, inner: Self) -> Self {
        Self { position: self.position + self.turn(inner.position), angle: self.angle + inner.angle }
    }

    pub fn rotation(self) -> DQuat {
        DQuat::from_rotation_y(-self.angle)
    }
}

pub fn pair(value: &Value) -> Result<DVec2, Fault> {
    value.tuple(["x", "y"], Value::finite_number).map(DVec2::from)
}

pub fn point(point: DVec2) -> Vec3 {
    [point.x, 0.0, point.y].into()
}

/// Seen from -Y, where X is to the right and Z is up, counter-clockwise is about -Y.
pub fn spin(counter_clockwise: f64) -> Vec3 {
    [0.0, 0.0 - counter_clockwise, 0.0].into()
}

pub fn quaternion(rotation: DQuat) -> Quaternion {
    rotation.to_array().into()
}
