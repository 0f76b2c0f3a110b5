//! Where each body is in rapier. Bodies that fixed joints weld together share one rigid body: a part.

use std::sync::Arc;

use rapier3d::math::{Pose, Vector};
use rapier3d::prelude::{Collider, PhysicsWorld, RigidBodyHandle};
use serde::{Deserialize, Serialize};
use tickd_proto::packed::BodyRow;
use tickd_proto::v1::Body;

use super::mobility::Freedom;
use crate::math::{self, DPose3, Twist};

#[derive(Clone, Serialize, Deserialize)]
pub struct Member {
    #[serde(skip)]
    pub body: Arc<Body>,
    pub part: RigidBodyHandle,
    /// `None` if the part is this body alone, in its own frame.
    pub part_from_body: Option<Pose>,
    /// Rigid bodies of our own making, which go when this one does.
    pub scaffolding: Vec<RigidBodyHandle>,
    /// The parent, and the parent's part, of a joint that this body's part must not collide across.
    pub hangs_from: Option<(u32, RigidBodyHandle)>,
    /// `None` for a part that no contact can move.
    pub freedom: Option<Arc<Freedom>>,
    pub is_top_of_part: bool,
    pub collides_with_own_model: bool,
    /// Wraps. Watchers only ask whether it has changed.
    pub teleports: u32,
}

/// A body's pose and velocity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Motion {
    pub pose: DPose3,
    /// At the centre of mass.
    pub twist: Twist,
}

impl Motion {
    /// As a body enters the world.
    pub fn of(body: &Body) -> Self {
        let pose = math::pose(body.position, body.rotation);
        let (linear, angular) = (math::vector(body.velocity), math::vector(body.angular_velocity));
        Self { pose, twist: Twist { point: pose * math::vector(body.center_of_mass), linear, angular } }
    }
}

impl Member {
    pub fn pose(&self, rapier: &PhysicsWorld) -> Pose {
        let world_from_part = *rapier.bodies[self.part].position();
        self.part_from_body.map_or(world_from_part, |part_from_body| world_from_part * part_from_body)
    }

    /// In the body's frame.
    pub fn center(&self) -> Vector {
        math::vector(self.body.center_of_mass).as_vec3()
    }

    pub fn motion(&self, rapier: &PhysicsWorld) -> Motion {
        let (pose, [linear, angular]) =
            (DPose3::from(self.pose(rapier)), self.velocities(rapier).map(Vector::as_dvec3));
        Motion { pose, twist: Twist { point: pose * self.center().as_dvec3(), linear, angular } }
    }

    pub fn row(&self, id: u32, rapier: &PhysicsWorld) -> BodyRow {
        let (pose, [velocity, angular_velocity]) = (self.pose(rapier), self.velocities(rapier).map(|it| it.to_array()));
        let (position, rotation) = (pose.translation.to_array(), pose.rotation.to_array());
        BodyRow { id, position, rotation, velocity, angular_velocity, sleeping: rapier.bodies[self.part].is_sleeping() }
    }

    fn velocities(&self, rapier: &PhysicsWorld) -> [Vector; 2] {
        let part = &rapier.bodies[self.part];
        let Some(part_from_body) = self.part_from_body else { return [part.linvel(), part.angvel()] };
        let [linear, angular] = match rapier.multibody_joints.rigid_body_link(self.part) {
            // A link's own velocities are those of the substep before last.
            Some(link) => {
                let multibody = &rapier.multibody_joints[link.multibody];
                let both = multibody.body_jacobian(link.id) * multibody.generalized_velocity();
                [0, 3].map(|first| Vector::from_slice(&both.as_slice()[first..]))
            }
            None => [part.linvel(), part.angvel()],
        };
        let arm = *part.rotation() * (part_from_body * self.center() - part.local_center_of_mass());
        [linear + angular.cross(arm), angular]
    }
}

/// What a collider's user data holds: its body's id, and its place among that body's colliders.
pub fn tag(body: u32, index: usize) -> u128 {
    (index as u128) << 32 | u128::from(body)
}

pub fn body_of(collider: &Collider) -> u32 {
    collider.user_data as u32
}

pub fn index_of(collider: &Collider) -> usize {
    (collider.user_data >> 32) as usize
}

/// Brings a part's colliders to where it is now, and wakes what they touch.
///
/// rapier does the first only in a step, so rays would miss, and leaves a body asleep inside a new fixed one. This can
/// change the bits, so every command that moves a part does it, and no read does.
pub fn refresh_colliders(rapier: &mut PhysicsWorld, part: RigidBodyHandle) {
    let world_from_part = *rapier.bodies[part].position();
    for handle in rapier.bodies[part].colliders().to_vec() {
        let collider = &mut rapier.colliders[handle];
        collider.set_position(world_from_part * collider.position_wrt_parent().copied().unwrap_or_default());
        let bounds = collider.compute_broad_phase_aabb(&rapier.integration_parameters, &rapier.bodies);
        rapier.broad_phase.set_aabb(&rapier.integration_parameters, handle, bounds);

        let queries = rapier.query_pipeline();
        let touched = queries.intersect_aabb_conservative(bounds).filter_map(|(_, it)| it.parent());
        let asleep: Vec<_> = touched.filter(|&other| rapier.bodies[other].is_sleeping()).collect();
        asleep.into_iter().for_each(|other| rapier.wake_up(other, true));
    }
}
