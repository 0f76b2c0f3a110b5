use glam::{DQuat, DVec3};
use tickd_proto::v1::{Quaternion, Vec3};

#[derive(Clone, Copy, Debug, Default)]
pub struct Pose {
    pub translation: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    /// Roll, pitch and yaw turn about the fixed X, Y and Z, in that order.
    pub fn new(xyz: [f64; 3], [roll, pitch, yaw]: [f64; 3]) -> Self {
        let rotation = DQuat::from_rotation_z(yaw) * DQuat::from_rotation_y(pitch) * DQuat::from_rotation_x(roll);
        Self { translation: xyz.into(), rotation }
    }

    pub fn then(self, inner: Self) -> Self {
        Self {
            translation: self.translation + self.rotation * inner.translation,
            rotation: (self.rotation * inner.rotation).normalize(),
        }
    }

    pub fn position(self) -> Option<Vec3> {
        Some(self.translation.to_array().into())
    }

    pub fn rotation(self) -> Option<Quaternion> {
        Some(self.rotation.to_array().into())
    }
}
