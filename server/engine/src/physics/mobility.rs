//! Drops the contacts that no joint can give way to.
//!
//! rapier divides by how freely a contact can open. Where that is next to nothing, as under a link that only turns
//! about the floor's normal, the impulse has no bound.

use std::sync::Arc;

use rapier3d::math::{Pose, Vector};
use rapier3d::prelude::{ContactModificationContext, ModifiableContacts, RigidBodyHandle, RigidBodySet};
use tickd_proto::v1::JointKind;

/// In m for each rad or m of the best placed joint.
const LEAST_OPENING: f32 = 1e-4;

/// One way in which a part can move, and those above it.
pub struct Freedom {
    pub part: RigidBodyHandle,
    /// `None` for a part that floats.
    pub joint: Option<(JointKind, Pose)>,
    pub above: Option<Arc<Freedom>>,
}

impl Freedom {
    fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |freedom| freedom.above.as_deref())
    }

    /// How far a unit of it moves `point` along `normal`.
    fn opening(&self, bodies: &RigidBodySet, point: Vector, normal: Vector) -> f32 {
        let Some((kind, part_from_joint)) = self.joint else { return f32::INFINITY };
        let world_from_joint = *bodies[self.part].position() * part_from_joint;
        let (axis, lever) =
            (world_from_joint.rotation * Vector::X, (point - world_from_joint.translation).cross(normal));
        match kind {
            JointKind::Revolute => axis.dot(lever).abs(),
            JointKind::Prismatic => axis.dot(normal).abs(),
            _ => lever.length(),
        }
    }
}

pub fn drop_immovable(context: &mut ContactModificationContext, sides: [Option<&Freedom>; 2]) {
    let ModifiableContacts::Rigid(manifold) = &mut context.contacts else { return };
    let (bodies, normal) = (context.bodies, *manifold.normal);
    let [ours, theirs] = sides.map(|side| side.into_iter().flat_map(Freedom::lineage).collect::<Vec<_>>());
    // What moves both sides opens nothing.
    let shared = ours.iter().rev().zip(theirs.iter().rev()).take_while(|(one, two)| one.part == two.part).count();
    manifold.solver_contacts.retain(|contact| {
        let mut own = ours[..ours.len() - shared].iter().chain(&theirs[..theirs.len() - shared]);
        own.any(|freedom| freedom.opening(bodies, contact.anchor1, normal) > LEAST_OPENING.max(-contact.dist))
    });
}
