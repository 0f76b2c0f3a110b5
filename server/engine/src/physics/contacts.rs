//! What touched what in the last step. rapier's own lists and events include pairs that are still 2 cm apart.

use std::collections::HashSet;

use rapier3d::prelude::{ColliderHandle, ContactManifold, ContactPair, RigidBodyHandle};

use super::Physics;
use super::members::body_of;
use crate::math::DVec3;
use crate::solids::contact;

/// Seen from the first body.
#[derive(Clone, Copy, Debug)]
pub struct ContactPoint {
    pub bodies: [u32; 2],
    pub position: DVec3,
    /// The way that the first body is pushed.
    pub normal: DVec3,
    pub depth: f64,
    pub force: DVec3,
}

impl ContactPoint {
    pub fn is_touching(&self) -> bool {
        self.depth >= 0.0 || self.force != DVec3::ZERO
    }

    pub fn seen_from(self, body: u32) -> Self {
        let [first, second] = self.bodies;
        if first == body {
            self
        } else {
            Self { bodies: [second, first], normal: -self.normal, force: -self.force, ..self }
        }
    }
}

impl Physics {
    /// Every point that the solver considered, touching or not, each seen from the body with the lower id.
    pub fn contact_points(&self) -> impl Iterator<Item = ContactPoint> {
        let points = self.points_of(self.rapier.contact_pairs());
        points.map(|point| point.seen_from(point.bodies[0].min(point.bodies[1])))
    }

    pub fn contact_points_of(&self, body: u32) -> impl Iterator<Item = ContactPoint> {
        let pairs = self.colliders_of(body).flat_map(|(handle, _)| self.rapier.contact_pairs_with(handle));
        self.points_of(pairs).map(move |point| point.seen_from(body))
    }

    /// Pairs of a body that has a trigger and one that is inside it.
    pub fn triggered(&self) -> impl Iterator<Item = [u32; 2]> {
        let overlaps = self.rapier.narrow_phase.intersection_pairs().filter(|&(_, _, is_inside)| is_inside);
        overlaps.filter_map(|(a, b, _)| {
            let (a, b) = (self.rapier.colliders.get(a)?, self.rapier.colliders.get(b)?);
            let pair = if a.is_sensor() { [a, b] } else { [b, a] };
            (!pair[1].is_sensor()).then(|| pair.map(body_of))
        })
    }

    /// Whether a body is inside another's trigger while neither can move, which rapier does not look at.
    pub fn is_fixed_inside(&self, [trigger, body]: [u32; 2]) -> bool {
        let is_fixed = |body| self.members.get(&body).is_some_and(|it| self.rapier.bodies[it.part].is_fixed());
        let shapes = |body, is_trigger| {
            let colliders = self.colliders_of(body).filter(move |(_, it)| it.is_sensor() == is_trigger);
            colliders.map(|(_, it)| (it.position(), it.shared_shape()))
        };
        is_fixed(trigger)
            && is_fixed(body)
            && shapes(trigger, true).any(|one| shapes(body, false).any(|two| contact(one, two, 0.0).is_some()))
    }

    fn points_of<'a>(&'a self, pairs: impl Iterator<Item = &'a ContactPair>) -> impl Iterator<Item = ContactPoint> {
        // A collider that a command removed or moved stays in its pairs until the next step.
        let body = |handle: ColliderHandle| {
            self.rapier.colliders.get(handle).map(body_of).filter(|body| !self.teleported.contains(body))
        };
        let pairs = pairs.filter_map(move |pair| Some(([body(pair.collider1)?, body(pair.collider2)?], pair)));
        let manifolds = pairs.flat_map(|(bodies, pair)| pair.solver_manifolds().iter().map(move |it| (bodies, it)));
        let finely_stepped = self.finely_stepped();
        manifolds.flat_map(move |(bodies, manifold)| {
            let mut parts = [manifold.data.rigid_body1, manifold.data.rigid_body2].into_iter().flatten();
            let is_fine = parts.any(|part| finely_stepped.contains(&part));
            let usual = self.rapier.integration_parameters.num_solver_iterations;
            self.points_in(bodies, manifold, if is_fine { self.linkage_substeps() } else { usual })
        })
    }

    /// The parts that took more substeps: linkages, and whatever contacts and joints tie to them.
    fn finely_stepped(&self) -> HashSet<RigidBodyHandle> {
        let (rapier, mut unexplored, mut found) = (&self.rapier, self.linkages(), HashSet::new());
        while let Some(part) = unexplored.pop() {
            let Some(rigid) = rapier.bodies.get(part).filter(|it| it.is_dynamic() && found.insert(part)) else {
                continue;
            };
            let pairs = rigid.colliders().iter().flat_map(|&collider| rapier.contact_pairs_with(collider));
            let solved = pairs.flat_map(ContactPair::solver_manifolds).filter(|it| !it.data.solver_contacts.is_empty());
            unexplored.extend(solved.flat_map(|it| [it.data.rigid_body1, it.data.rigid_body2]).flatten());
            unexplored.extend(rapier.impulse_joints.attached_joints(part).flat_map(|(one, two, ..)| [one, two]));
            if let Some(link) = rapier.multibody_joints.rigid_body_link(part) {
                unexplored.extend(rapier.multibody_joints[link.multibody].links().map(|it| it.rigid_body_handle()));
            }
        }
        found
    }

    fn points_in<'a>(
        &'a self,
        bodies: [u32; 2],
        manifold: &'a ContactManifold,
        substeps: usize,
    ) -> impl Iterator<Item = ContactPoint> {
        let (data, parameters) = (&manifold.data, &self.rapier.integration_parameters);
        let normal = -data.normal.as_dvec3();
        let solved =
            || data.solver_contacts.iter().map(|it| (it, &manifold.points[it.contact_indices()[0] as usize].data));
        let pressure: f32 = solved().map(|(_, point)| point.impulse).sum();
        let mut parts = [data.rigid_body1, data.rigid_body2].into_iter().flatten();
        let has_link = parts.any(|part| self.rapier.multibody_joints.rigid_body_link(part).is_some());
        solved().map(move |(contact, point)| {
            // rapier keeps only the last substep's friction, and between rigid bodies only that of the whole patch.
            let share = if has_link { 1.0 } else { point.impulse / pressure.max(f32::MIN_POSITIVE) };
            let friction = point.warmstart_tangent_world * share * substeps as f32;
            let (on_first, on_second) = data.solver_contact_world_points(contact, &self.rapier.bodies);
            ContactPoint {
                bodies,
                position: on_first.midpoint(on_second).as_dvec3(),
                normal,
                depth: (on_second - on_first).as_dvec3().dot(normal),
                force: (normal * f64::from(point.impulse) + friction.as_dvec3()) / f64::from(parameters.dt),
            }
        })
    }
}
