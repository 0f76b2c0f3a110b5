//! Vectors and poses in f64, to and from messages.

pub use glamx::{DMat3, DPose3, DQuat, DVec3};
use tickd_proto::v1::{Quaternion, Vec3};

use crate::stored::number_as_stored;

pub fn vector(value: Option<Vec3>) -> DVec3 {
    DVec3::from_array(value.unwrap_or_default().to_array().map(number_as_stored))
}

pub fn rotation(value: Option<Quaternion>) -> DQuat {
    DQuat::from_array(value.unwrap_or(Quaternion::IDENTITY).to_array().map(number_as_stored))
}

pub fn pose(position: Option<Vec3>, turn: Option<Quaternion>) -> DPose3 {
    DPose3::from_parts(vector(position), rotation(turn))
}

/// The door lets through quaternions that are unit only to f32's precision, and rapier's are no better.
pub fn normalized(pose: DPose3) -> DPose3 {
    DPose3::from_parts(pose.translation, pose.rotation.normalize())
}

/// The axis times the angle of the shorter way round.
pub fn rotation_vector(turn: DQuat) -> DVec3 {
    if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis()
}

pub fn vector_message(value: DVec3) -> Option<Vec3> {
    Some(value.to_array().into())
}

pub fn rotation_message(value: DQuat) -> Option<Quaternion> {
    Some(value.to_array().into())
}

/// The velocity of a rigid body, in the world frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Twist {
    /// The point that `linear` is the velocity of.
    pub point: DVec3,
    pub linear: DVec3,
    pub angular: DVec3,
}

impl Twist {
    pub fn at(&self, point: DVec3) -> DVec3 {
        self.linear + self.angular.cross(point - self.point)
    }

    pub fn is_still(&self) -> bool {
        self.linear == DVec3::ZERO && self.angular == DVec3::ZERO
    }
}
