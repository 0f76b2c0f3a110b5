//! Boxes that lie flush, as the tiles of a floor do.
//!
//! Whatever slides on one has sunk in by a hair, and so would run into the side of the next as into a wall.

use rapier3d::math::{Pose, Vector};
use rapier3d::parry::shape::Shape;
use rapier3d::prelude::ContactManifold;

/// A step that is lower than this stops nothing, and so a ledge that is narrower holds nothing. A body sinks in by 0.03 mm.
const GRAZE_M: f32 = 1e-4;
/// Nor one that is lower than this share of either shape's half thickness, if that is less.
const GRAZE_SHARE: f32 = 0.1;
/// A normal with less than this along an axis is of another side.
const SIDEWAYS: f32 = 0.5;

/// Whether the contacts are on one side of a box, though the other shape hardly reaches below the face next to it.
pub fn grazes(pose: &Pose, one: &dyn Shape, two: &dyn Shape, manifold: &ContactManifold) -> bool {
    let Some(first) = manifold.points.first() else { return false };
    is_grazed(one, two, || *pose, first.local_p1, manifold.local_n1)
        || is_grazed(two, one, || pose.inverse(), first.local_p2, manifold.local_n2)
}

fn is_grazed(tile: &dyn Shape, other: &dyn Shape, pose: impl Fn() -> Pose, point: Vector, normal: Vector) -> bool {
    let Some(half) = tile.as_cuboid().map(|it| it.half_extents) else { return false };
    let is_near_face = |&axis: &usize| normal[axis].abs() < SIDEWAYS && half[axis] - point[axis].abs() < GRAZE_M;
    (0..3).filter(is_near_face).any(|axis| {
        let up = Vector::AXES[axis] * point[axis].signum();
        let lowest = other.as_support_map().map(|it| it.support_point(&pose(), -up).dot(up));
        let graze = GRAZE_M.min(GRAZE_SHARE * half[axis].min(other.ccd_thickness()));
        lowest.is_some_and(|lowest| half[axis] - lowest < graze)
    })
}
