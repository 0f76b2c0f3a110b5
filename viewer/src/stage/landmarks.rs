//! Where a description's joints and centres of mass are on their bodies, and how large to draw things near them.

use std::collections::HashMap;

use glam::Vec3;
use tickd_client::v1::{self, BodyKind, JointKind};

use super::Piece;
use crate::item::indexed_bodies;
use crate::pose::{Pose, vector};

/// In m, for a scene in which nothing that moves is drawn.
const FALLBACK_SIZE: f32 = 0.1;
/// In m/s^2. Forces are measured against weight on Earth, so that they also have a scale with no gravity.
const GRAVITY: f32 = 9.81;

#[derive(Debug, Default)]
pub struct Landmarks {
    pub index_of: HashMap<String, usize>,
    pub joints: Vec<JointAxis>,
    /// Of each dynamic body that has a mass: its index, and a point in its frame.
    pub centres_of_mass: Vec<(usize, Vec3)>,
    /// Half the size of the median moving body's largest visual, in m.
    pub size: f32,
    /// The mean weight of the dynamic bodies, in N.
    pub weight: f32,
}

/// In its child's frame.
#[derive(Debug)]
pub struct JointAxis {
    pub kind: JointKind,
    pub child: usize,
    pub anchor: Vec3,
    pub axis: Vec3,
}

impl Landmarks {
    pub(super) fn new(description: &v1::Description, pieces: &[Piece]) -> Self {
        let index_of: HashMap<_, _> =
            indexed_bodies(description).map(|(index, body)| (body.name.clone(), index)).collect();
        let axis = |joint: &v1::Joint| {
            let child = *index_of.get(&joint.child)?;
            let body = description.bodies[child].body.as_ref()?;
            let child_from_world = Pose::new(body.position, body.rotation).inverse();
            let anchor = joint.anchor.map_or(Vec3::ZERO, |anchor| child_from_world.transform_point(vector(anchor)));
            let axis = child_from_world.rotation * joint.axis.map_or(Vec3::Z, vector).normalize_or(Vec3::Z);
            Some(JointAxis { kind: joint.kind(), child, anchor, axis })
        };
        let heavy: Vec<_> =
            indexed_bodies(description).filter(|(_, it)| it.kind() == BodyKind::Dynamic && it.mass() > 0.0).collect();
        let mass = heavy.iter().map(|(_, body)| body.mass() as f32).sum::<f32>() / heavy.len().max(1) as f32;
        // A mesh has a visual for each of its materials, and most of those are screws and labels.
        let mut sizes = vec![0.0; description.bodies.len()];
        for (body, piece) in pieces.iter().filter_map(|piece| Some((piece.moving_body()?, piece))) {
            sizes[body] = piece.form.bounds().1.max_element().max(sizes[body]);
        }
        sizes.retain(|&size| size > 0.0);
        sizes.sort_by(f32::total_cmp);
        Self {
            joints: description.joints.iter().filter_map(axis).collect(),
            centres_of_mass: heavy
                .iter()
                .map(|(index, it)| (*index, it.center_of_mass.map_or(Vec3::ZERO, vector)))
                .collect(),
            size: sizes.get(sizes.len() / 2).copied().unwrap_or(FALLBACK_SIZE),
            weight: if mass > 0.0 { mass * GRAVITY } else { GRAVITY },
            index_of,
        }
    }
}

#[cfg(test)]
mod tests {
    use tickd_client::v1::shape::Kind;

    use super::*;
    use crate::test_views::{ball, body, staged, view_of};

    #[test]
    fn a_bodys_small_parts_do_not_shrink_the_overlays() {
        let mut link = ball("link", [0.0; 3]);
        (0..3).for_each(|_| link.visuals.extend(body("screw", Kind::Sphere(0.001), [0.0; 3]).visuals));
        let view = view_of([link]);
        assert_eq!(Landmarks::new(&view.description, &staged(&view).pieces).size, 0.5);
    }
}
