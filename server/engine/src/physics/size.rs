//! Estimates of what the physics costs, from counts alone, so that they are the same on every run.

use rapier3d::prelude::{Collider, ContactManifold, ContactPair, MultibodyLink, RigidBody};

use super::Physics;
use super::joints::LiveJoint;
use super::members::Member;

/// A joint costs a step about as much as this many free bodies.
const WORK_PER_JOINT: u64 = 4;
const WORK_OF_AN_EMPTY_STEP: u64 = 4;
/// For the broad phase, the islands, the graphs and the allocator's own share.
const OTHER_BYTES_PER_BODY: usize = 512;
const OTHER_BYTES_PER_PAIR: usize = 192;

impl Physics {
    /// Of the last step, in steps of one free body.
    pub fn work(&self) -> u64 {
        self.work_with(self.rapier.islands.num_active_bodies())
    }

    /// The same with every body awake, which is about what a clone costs.
    pub fn full_work(&self) -> u64 {
        self.work_with(self.members.len())
    }

    fn work_with(&self, bodies: usize) -> u64 {
        WORK_OF_AN_EMPTY_STEP + bodies as u64 + WORK_PER_JOINT * self.joints.len() as u64
    }

    /// Of a clone, less the meshes and descriptions that it shares.
    pub fn bytes(&self) -> usize {
        let rapier = &self.rapier;
        let manifold = |it: &ContactManifold| {
            size_of::<ContactManifold>() + size_of_val(&it.points[..]) + size_of_val(&it.data.solver_contacts[..])
        };
        let pairs = rapier.narrow_phase.contact_pairs().map(|pair| {
            size_of::<ContactPair>() + OTHER_BYTES_PER_PAIR + pair.manifolds().iter().map(manifold).sum::<usize>()
        });
        // Twelve numbers for each link and coordinate, and four square matrices.
        let multibodies = rapier.multibody_joints.multibodies().map(|it| {
            let (links, coordinates) = (it.num_links(), it.ndofs());
            links * size_of::<MultibodyLink>() + size_of::<f32>() * coordinates * (12 * links + 4 * coordinates)
        });
        size_of::<Self>()
            + rapier.bodies.len() * (size_of::<RigidBody>() + OTHER_BYTES_PER_BODY)
            + rapier.colliders.len() * size_of::<Collider>()
            + self.members.len() * 2 * size_of::<Member>()
            + self.joints.len() * 2 * size_of::<LiveJoint>()
            + pairs.chain(multibodies).sum::<usize>()
    }
}
