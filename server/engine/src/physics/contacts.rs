//! What touched what in the last step. rapier's own lists and events include pairs that are still 2 cm apart.

use rapier3d::prelude::{ColliderHandle, ContactManifold, ContactPair};

use super::Physics;
use super::members::body_of;
use crate::math::DVec3;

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
        let points = self.rapier.contact_pairs().flat_map(|pair| self.points_of(pair));
        points.map(|point| point.seen_from(point.bodies[0].min(point.bodies[1])))
    }

    pub fn contact_points_of(&self, body: u32) -> impl Iterator<Item = ContactPoint> {
        let pairs = self.colliders_of(body).flat_map(|(handle, _)| self.rapier.contact_pairs_with(handle));
        pairs.flat_map(|pair| self.points_of(pair)).map(move |point| point.seen_from(body))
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

    fn points_of<'a>(&'a self, pair: &'a ContactPair) -> impl Iterator<Item = ContactPoint> {
        // A collider that a command removed stays in its pairs until the next step.
        let body = |handle: ColliderHandle| self.rapier.colliders.get(handle).map(body_of);
        let bodies = body(pair.collider1).zip(body(pair.collider2));
        let manifolds =
            bodies.into_iter().flat_map(|bodies| pair.solver_manifolds().iter().map(move |it| (bodies, it)));
        manifolds.flat_map(|(bodies, manifold)| self.points_in(bodies.into(), manifold))
    }

    fn points_in<'a>(&'a self, bodies: [u32; 2], manifold: &'a ContactManifold) -> impl Iterator<Item = ContactPoint> {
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
            let friction = point.warmstart_tangent_world * share * parameters.num_solver_iterations as f32;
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
