use glam::{Quat, Vec3};
use tickd_client::BodyRow;

/// Where a body's frame is in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    /// The pose `fraction` of the way to `later`, turning the short way round.
    pub fn blend(self, later: Self, fraction: f32) -> Self {
        // A body at rest must not tremble by a rounding error.
        if self == later {
            return self;
        }
        let position = self.position + (later.position - self.position) * fraction;
        Self { position, rotation: self.rotation.slerp(later.rotation, fraction) }
    }
}

impl From<&BodyRow> for Pose {
    fn from(row: &BodyRow) -> Self {
        Self { position: row.position.into(), rotation: Quat::from_array(row.rotation) }
    }
}
