//! Between a scene's positions and rotations, and poses that can be multiplied.

use glam::{DQuat, DVec3};
use glamx::DPose3;
use tickd_proto::v1::{Quaternion, Vec3};

pub fn vector(vector: Option<Vec3>) -> DVec3 {
    vector.unwrap_or_default().to_array().into()
}

pub fn pose(position: Option<Vec3>, rotation: Option<Quaternion>) -> DPose3 {
    DPose3::from_parts(vector(position), DQuat::from_array(rotation.unwrap_or(Quaternion::IDENTITY).to_array()))
}

pub fn position_and_rotation(pose: DPose3) -> (Option<Vec3>, Option<Quaternion>) {
    (Some(pose.translation.to_array().into()), Some(pose.rotation.to_array().into()))
}

pub fn normalized(pose: DPose3) -> DPose3 {
    DPose3::from_parts(pose.translation, pose.rotation.normalize())
}
