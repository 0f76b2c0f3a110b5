//! Spring joints, as coils between their anchors.

use std::collections::HashMap;

use glam::{Quat, Vec3};
use tickd_client::v1::{self, JointKind};

use crate::item::indexed_bodies;
use crate::pose::{Pose, vector};

/// Of a coil, as a share of its length at rest.
const RADIUS_SHARE: f32 = 0.06;
/// In m, for a spring with no length at rest.
const MIN_RADIUS: f32 = 0.01;

#[derive(Debug)]
pub struct Spring {
    /// Each is the index of a body, or `None` for the world, and a point in that frame.
    ends: [(Option<usize>, Vec3); 2],
    pub radius: f32,
}

impl Spring {
    pub fn all_in(description: &v1::Description) -> Vec<Self> {
        let mut joints = description.joints.iter().filter(|joint| joint.kind() == JointKind::Spring).peekable();
        if joints.peek().is_none() {
            return Vec::new();
        }
        let bodies: HashMap<_, _> =
            indexed_bodies(description).map(|(index, body)| (body.name.as_str(), (index, body))).collect();
        let end = |name: &str, anchor: Vec3| {
            bodies.get(name).map_or((None, anchor), |&(index, body)| {
                let world_from_body = Pose::new(body.position, body.rotation);
                (Some(index), world_from_body.rotation.inverse() * (anchor - world_from_body.position))
            })
        };
        let spring = |joint: &v1::Joint| {
            let origin = bodies.get(joint.child.as_str()).and_then(|(_, child)| child.position);
            let [start, finish] =
                [joint.anchor, joint.child_anchor].map(|it| vector(it.or(origin).unwrap_or_default()));
            let length = joint.rest_position.map_or(start.distance(finish), |length| length as f32);
            Self {
                ends: [end(&joint.parent, start), end(&joint.child, finish)],
                radius: (RADIUS_SHARE * length).max(MIN_RADIUS),
            }
        };
        joints.map(spring).collect()
    }

    /// The pose of its middle, with Z along it, and half its length.
    pub fn place(&self, poses: &[Pose]) -> (Pose, f32) {
        let [start, finish] = self.ends.map(|(body, point)| Pose::of_body(poses, body).transform_point(point));
        let rotation = Quat::from_rotation_arc(Vec3::Z, (finish - start).normalize_or(Vec3::Z));
        (Pose { position: start.midpoint(finish), rotation }, 0.5 * start.distance(finish))
    }
}
