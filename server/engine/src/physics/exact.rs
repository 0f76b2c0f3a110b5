//! Copies of the physics that continue bit for bit: in memory, and as bytes.

use rapier3d::prelude::{BroadPhaseBvh, ColliderHandle, CollisionPipeline, IslandManager, NarrowPhase};
use rapier3d::prelude::{ColliderSet, PhysicsWorld, RigidBodySet, RigidBodyType, SharedShape};
use serde::{Deserialize, Serialize};
use tickd_proto::v1::{self, Body, Shape, command::Kind, shape};

use super::members::{body_of, index_of};
use super::{Physics, id};
use crate::layout::Layout;
use crate::solids::{Dispatcher, Solids};

/// A clone has no pool.
impl Clone for Physics {
    fn clone(&self) -> Self {
        let rapier = &self.rapier;
        Self {
            rapier: PhysicsWorld {
                gravity: rapier.gravity,
                integration_parameters: rapier.integration_parameters,
                physics_pipeline: Default::default(),
                collision_pipeline: Default::default(),
                islands: rapier.islands.clone(),
                broad_phase: rapier.broad_phase.clone(),
                narrow_phase: rapier.narrow_phase.clone(),
                bodies: rapier.bodies.clone(),
                colliders: rapier.colliders.clone(),
                impulse_joints: rapier.impulse_joints.clone(),
                multibody_joints: rapier.multibody_joints.clone(),
                soft_bodies: rapier.soft_bodies.clone(),
                ccd_solver: Default::default(),
            },
            layout: self.layout.clone(),
            members: self.members.clone(),
            joints: self.joints.clone(),
            actuators: self.actuators.clone(),
            expiries: self.expiries.clone(),
            imus: self.imus.clone(),
            pushes: self.pushes.clone(),
            drags: self.drags.clone(),
            moves: self.moves.clone(),
            slides: self.slides.clone(),
            teleported: self.teleported.clone(),
            contents: self.contents.clone(),
            ..*self
        }
    }
}

/// The physics with balls for some shapes. rapier would store a mesh once for each collider, and lose our hulls and planes.
#[derive(Serialize, Deserialize)]
pub struct Stripped {
    physics: Physics,
    /// The colliders that had changed since the last step, in rapier's order.
    changed: Vec<ColliderHandle>,
}

impl Physics {
    /// Whether a command leaves something that is lost in serializing, until the next step.
    ///
    /// rapier does not store that joints have come or gone, and the run would part from the true one in silence.
    pub fn would_unsettle(&self, command: &Kind, after: &Layout) -> bool {
        let is_jointed = |body: u32| self.planar || self.layout.joints_of(body).next().is_some();
        match command {
            Kind::Spawn(_) => {
                let mut bodies = after.bodies.since(self.layout.bodies.next_id());
                self.planar
                    || after.joints.next_id() != self.layout.joints.next_id()
                    || bodies.any(|(_, body)| has_stripped_shape(body))
            }
            Kind::Remove(v1::Remove { body }) | Kind::SetBody(v1::SetBody { body, .. }) => is_jointed(id(body)),
            Kind::RemoveJoint(_) | Kind::RemoveModel(_) | Kind::SetParameters(_) => true,
            _ => false,
        }
    }

    /// No command since the last step may have unsettled it.
    pub fn stripped(&self) -> Stripped {
        let mut physics = self.clone();
        let (stripped, colliders) = (self.stripped_colliders(), &mut physics.rapier.colliders);
        let changed = colliders.take_modified().to_vec();
        for (handle, _) in stripped {
            colliders[handle].set_shape(SharedShape::ball(1.0));
        }
        colliders.take_modified();
        Stripped { physics, changed }
    }

    fn stripped_colliders(&self) -> Vec<(ColliderHandle, v1::Collider)> {
        let described =
            self.rapier.colliders.iter().map(|(handle, collider)| {
                (handle, &self.layout.bodies[body_of(collider)].colliders[index_of(collider)])
            });
        described.filter(|(_, it)| is_stripped(&it.shape)).map(|(handle, it)| (handle, it.clone())).collect()
    }
}

impl Stripped {
    /// `layout` is the one that it was stripped with.
    pub fn dressed(self, layout: Layout, solids: &mut Solids) -> Physics {
        let Self { mut physics, changed } = self;
        physics.members.iter_mut().for_each(|(&id, member)| member.body = layout.bodies[id].clone());
        physics.joints.iter_mut().for_each(|(&id, live)| live.joint = layout.joints[id].clone());
        physics.actuators.iter_mut().for_each(|(&id, live)| live.actuator = layout.actuators[id].clone());
        physics.layout = layout;
        physics.rapier.narrow_phase.set_query_dispatcher(Dispatcher);
        let stripped = physics.stripped_colliders();
        let PhysicsWorld { colliders, bodies, .. } = &mut physics.rapier;

        // A collider that is marked as changed loses its contacts, and only a pipeline takes the marks off. So one is
        // run on copies.
        let mut unmarked = colliders.clone();
        for (handle, collider) in &stripped {
            unmarked[*handle].set_shape(solids.of_collider(collider, &physics.layout).0);
        }
        if !stripped.is_empty() || !changed.is_empty() {
            let mut bodies = bodies.clone();
            // Fixed bodies make no contacts, which this pipeline could not put in islands.
            bodies.iter_mut().for_each(|(_, body)| body.set_body_type(RigidBodyType::Fixed, false));
            // The first run unmarks the bodies, which would otherwise move their colliders.
            run_pipeline(&mut bodies, &mut colliders.clone());
            unmarked.iter_mut().for_each(drop);
            run_pipeline(&mut bodies, &mut unmarked);
        }
        for (handle, _) in &stripped {
            colliders[*handle] = unmarked[*handle].clone();
        }
        // Borrowing an unmarked collider lists it as changed. All that can have changed in a stripped one is its place.
        for handle in changed.into_iter().filter(|&handle| unmarked.contains(handle)) {
            let own = colliders[handle].clone();
            if stripped.binary_search_by_key(&handle.into_raw_parts().0, |(it, _)| it.into_raw_parts().0).is_ok() {
                colliders[handle].set_position(*own.position());
            } else {
                colliders[handle] = unmarked[handle].clone();
                colliders[handle] = own;
            }
        }
        physics
    }
}

fn run_pipeline(bodies: &mut RigidBodySet, colliders: &mut ColliderSet) {
    let (mut islands, mut broad, mut narrow) = (IslandManager::new(), BroadPhaseBvh::new(), NarrowPhase::new());
    colliders.take_removed();
    CollisionPipeline::new().step(0.0, &mut islands, &mut broad, &mut narrow, bodies, colliders, &(), &());
}

fn has_stripped_shape(body: &Body) -> bool {
    body.colliders.iter().any(|collider| is_stripped(&collider.shape))
}

fn is_stripped(shape: &Option<Shape>) -> bool {
    use shape::Kind::{Heightfield, Hull, Mesh, Plane};
    let kind = shape.as_ref().and_then(|shape| shape.kind.as_ref());
    matches!(kind, Some(Hull(_) | Mesh(_) | Heightfield(_) | Plane(_)))
}
