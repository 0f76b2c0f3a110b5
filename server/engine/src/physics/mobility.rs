//! Drops the contacts that no joint can give way to.
//!
//! rapier divides by how freely a contact can open. Where that is next to nothing, as under a link that only turns
//! about the floor's normal, the impulse has no bound.

use std::sync::Arc;

use rapier3d::math::{Pose, Vector};
use rapier3d::prelude::{ContactModificationContext, ModifiableContacts, RigidBodyHandle, RigidBodySet};
use serde::{Deserialize, Serialize};
use tickd_proto::v1::JointKind;

/// In m for each rad or m of the best placed joint.
const LEAST_OPENING: f32 = 1e-4;

/// One way in which a part can move, and those above it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Freedom {
    pub part: RigidBodyHandle,
    /// `None` for a part that floats.
    pub joint: Option<(Way, Pose)>,
    pub above: Option<Arc<Freedom>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Way {
    Turns,
    Slides,
    Swivels,
}

impl From<JointKind> for Way {
    fn from(kind: JointKind) -> Self {
        match kind {
            JointKind::Revolute => Self::Turns,
            JointKind::Prismatic => Self::Slides,
            _ => Self::Swivels,
        }
    }
}

impl Freedom {
    fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |freedom| freedom.above.as_deref())
    }

    /// How far a unit of it moves `point` along `normal`.
    fn opening(&self, bodies: &RigidBodySet, point: Vector, normal: Vector) -> f32 {
        let Some((way, part_from_joint)) = self.joint else { return f32::INFINITY };
        let world_from_joint = *bodies[self.part].position() * part_from_joint;
        let (axis, lever) =
            (world_from_joint.rotation * Vector::X, (point - world_from_joint.translation).cross(normal));
        match way {
            Way::Turns => axis.dot(lever).abs(),
            Way::Slides => axis.dot(normal).abs(),
            Way::Swivels => lever.length(),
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
