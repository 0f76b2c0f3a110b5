//! Frees a constraint along the axes that the trees at its ends already hold.
//!
//! rapier divides by how freely each locked axis can give. Across a flat linkage that is only rounding, and the loop
//! jams or blows up.

use rapier3d::na::RealField;
use rapier3d::prelude::{GenericJoint, JointAxesMask};
use tickd_proto::v1::JointKind;

use super::Physics;
use crate::mass::principal_axes;
use crate::math::{DMat3, DPose3, DQuat, DVec3, normalized};

/// As a share of what a well placed joint gives. Files that write pi as 3.14 stay below it.
const LEAST_MOBILITY: f64 = 3e-3;
const LEAST_LEVER_M: f64 = 0.01;
/// In rad. A dead point at the start must not pass for an axis that can never move.
const NUDGES: [f64; 3] = [0.0, 0.31, -0.47];
/// A slide is nudged by this many m for each rad.
const SLIDE_NUDGE_M: f64 = 0.1;

impl Physics {
    pub(super) fn free_held_axes(&self, id: u32, built: &mut GenericJoint) {
        let kind = self.layout.joints[id].kind();
        let Some([linear, angular]) = self.mobility_across(id).filter(|_| kind != JointKind::Spring) else { return };
        // Any uneven mix of the two has the axes that they share.
        let mixed = if kind == JointKind::Spherical { linear } else { linear + angular * 0.618 };
        let turn = match kind {
            JointKind::Spherical | JointKind::Fixed => principal_axes(mixed).1,
            _ => DQuat::from_rotation_x(RealField::atan2(2.0 * mixed.y_axis.z, mixed.y_axis.y - mixed.z_axis.z) / 2.0),
        };
        built.local_frame1.rotation *= turn.as_quat();
        built.local_frame2.rotation *= turn.as_quat();
        let axes = [linear, angular].into_iter().flat_map(|spread| DVec3::AXES.map(|axis| (spread, turn * axis)));
        for (index, (spread, axis)) in axes.enumerate() {
            if axis.dot(spread * axis) < LEAST_MOBILITY * LEAST_MOBILITY {
                built.locked_axes.remove(JointAxesMask::from_bits_truncate(1 << index));
            }
        }
    }

    /// J J^T of the linear and of the angular motion between a constraint's ends, in its frame on the parent. `None`
    /// if one end floats free of the other.
    fn mobility_across(&self, id: u32) -> Option<[DMat3; 2]> {
        let (layout, (parent, child)) = (&self.layout, self.layout.ends(id));
        let ends = [parent, Some(child)];
        let moves = |body: &u32| self.rapier.bodies[self.part_of(*body)].is_dynamic();
        let floats = ends.into_iter().flatten().filter(moves).any(|body| !layout.is_grounded(body));
        if floats && parent.map(|parent| layout.top_of(parent)) != Some(layout.top_of(child)) {
            return None;
        }
        let bodies = ends.into_iter().flatten().filter(moves).flat_map(|body| layout.mechanism(body)).collect();
        let mut tree = self.tree(&bodies);
        let links = ends.map(|end| tree.link_of_body(end?));
        let [near, far] = links.map(|link| link.into_iter().flat_map(|it| tree.lineage(it)).collect::<Vec<_>>());
        let between: Vec<_> = near.iter().chain(&far).filter(|it| near.contains(it) != far.contains(it)).collect();

        let mut spreads = [DMat3::ZERO; 2];
        for (round, nudge) in NUDGES.into_iter().enumerate() {
            for (index, &&link) in between.iter().enumerate() {
                let (link, nudge) = (&mut tree.links[link], nudge * (1.0 + 0.37 * ((index + round) % 3) as f64));
                match link.kind {
                    JointKind::Revolute => link.placement.position += nudge,
                    JointKind::Prismatic => link.placement.position += nudge * SLIDE_NUDGE_M,
                    JointKind::Spherical => {
                        link.placement.ball_rotation *= DQuat::from_scaled_axis(DVec3::new(1.0, 0.7, 0.4) * nudge)
                    }
                    _ => {}
                }
            }
            let frames = tree.frames(&tree.positions());
            let at_rest = || parent.map_or(DPose3::IDENTITY, |parent| self.motion(parent).pose);
            let world_from_parent = links[0].map_or_else(at_rest, |link| frames[link].link);
            let world_from_joint = normalized(world_from_parent) * self.joints[&id].placement.parent_from_joint;
            for &&link in &between {
                let joint = normalized(world_from_joint).inv_mul(&normalized(frames[link].joint));
                let lever = joint.translation / joint.translation.length().max(LEAST_LEVER_M);
                let kind = tree.links[link].kind;
                let count = if kind == JointKind::Spherical { 3 } else { usize::from(tree.links[link].moves()) };
                for axis in DVec3::AXES[..count].iter().map(|&axis| joint.rotation * axis) {
                    let motion =
                        if kind == JointKind::Prismatic { [axis, DVec3::ZERO] } else { [lever.cross(axis), axis] };
                    for (spread, way) in spreads.iter_mut().zip(motion) {
                        *spread += DMat3::from_cols(way * way.x, way * way.y, way * way.z) / NUDGES.len() as f64;
                    }
                }
            }
        }
        Some(spreads)
    }
}
