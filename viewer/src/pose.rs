use std::ops::Mul;

use glam::{DQuat, DVec3, Quat, Vec3};
use tickd_client::{BodyRow, View, v1};

/// The cosine of half of 11 degrees. Over less, a straight blend is within 0.002 degrees of the arc, and much cheaper.
const SLIGHT_TURN: f32 = 0.995;

/// Where one frame is in another, such as a body's in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY };

    pub fn new(position: Option<v1::Vec3>, rotation: Option<v1::Quaternion>) -> Self {
        let rotation = rotation.map_or(Quat::IDENTITY, |rotation| DQuat::from_array(rotation.to_array()).as_quat());
        Self { position: vector(position.unwrap_or_default()), rotation }
    }

    /// One for each of the view's bodies.
    pub fn all_in(view: &View) -> Vec<Self> {
        view.bodies.iter().map(Self::from).collect()
    }

    /// With no body, that of the world's own frame.
    pub fn of_body(poses: &[Self], body: Option<usize>) -> Self {
        body.and_then(|index| poses.get(index)).copied().unwrap_or(Self::IDENTITY)
    }

    pub fn transform_point(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    pub fn inverse(self) -> Self {
        let rotation = self.rotation.inverse();
        Self { position: rotation * -self.position, rotation }
    }

    /// The pose `fraction` of the way to `later`, turning the short way round.
    #[inline]
    pub fn blend(self, later: Self, fraction: f32) -> Self {
        // A body at rest must not tremble by a rounding error.
        if self == later {
            return self;
        }
        let position = self.position + (later.position - self.position) * fraction;
        let (from, to) = (self.rotation, later.rotation);
        let is_slight = from.dot(to).abs() > SLIGHT_TURN;
        Self { position, rotation: if is_slight { from.lerp(to, fraction) } else { from.slerp(to, fraction) } }
    }
}

impl From<&BodyRow> for Pose {
    fn from(row: &BodyRow) -> Self {
        Self { position: row.position.into(), rotation: Quat::from_array(row.rotation) }
    }
}

/// `world_from_body * body_from_shape` is `world_from_shape`.
impl Mul for Pose {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { position: self.transform_point(inner.position), rotation: self.rotation * inner.rotation }
    }
}

pub fn vector(message: v1::Vec3) -> Vec3 {
    DVec3::from(message.to_array()).as_vec3()
}
