//! Finds the visual that a ray meets first. It uses the triangles that are drawn, so it agrees with the picture.

use glam::{Vec2, Vec3};

use super::{Stage, form::Form};
use crate::camera::Ray;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Its body's, in the description.
    pub index: usize,
    /// In the world.
    pub point: Vec3,
}

impl Stage {
    /// Among the bodies as they were last placed. One that moves is reached through a trigger or a glass wall.
    pub fn pick(&self, ray: Ray) -> Option<Hit> {
        let moves = |piece: usize| self.pieces[piece].moving_body().is_some();
        let is_glass = |piece: usize| !moves(piece) && self.picture.solids.instances[piece].look.color[3] < u8::MAX;
        let first = self.first_met(ray, |_| true)?;
        let behind = if is_glass(first.0) { self.first_met(ray, |piece| !is_glass(piece)) } else { None };
        let (piece, distance) = behind.filter(|&(piece, _)| moves(piece)).unwrap_or(first);
        Some(Hit { index: self.pieces[piece].body()?, point: ray.at(distance) })
    }

    /// The index of a body's piece, of those that count, and how far along the ray it is.
    fn first_met(&self, ray: Ray, counts: impl Fn(usize) -> bool) -> Option<(usize, f32)> {
        let mut nearest: Option<(usize, f32)> = None;
        for (index, (piece, instance)) in self.pieces.iter().zip(&self.picture.solids.instances).enumerate() {
            if piece.body().is_none() || instance.look.is_border() || !counts(index) {
                continue;
            }
            let shape_from_world = instance.pose().inverse();
            let origin = shape_from_world.transform_point(ray.origin);
            let local = Ray { origin, direction: shape_from_world.rotation * ray.direction };
            let limit = nearest.map_or(f32::INFINITY, |(_, distance)| distance);
            if let Some(distance) = distance_to(&piece.form, local, limit).filter(|&distance| distance <= limit) {
                nearest = Some((index, distance));
            }
        }
        nearest
    }
}

/// `ray` is in the shape's frame. What is beyond `limit` may be missed.
fn distance_to(form: &Form, ray: Ray, limit: f32) -> Option<f32> {
    if form.is_plane() {
        return (ray.origin.z > 0.0 && ray.direction.z < -1e-6).then(|| -ray.origin.z / ray.direction.z);
    }
    let (centre, half_size) = form.bounds();
    let [low, high] = [-half_size, half_size].map(|corner| (centre + corner - ray.origin) / ray.direction);
    let (enters, leaves) = (low.min(high).max_element().max(0.0), low.max(high).min_element());
    if enters > leaves.min(limit) {
        return None;
    }
    // Starting at the box keeps the sums precise for a ray from far away.
    let near = Ray { origin: ray.at(enters), ..ray };
    let triangles = form.mesh.indices.as_chunks().0.iter();
    let distances = triangles.filter_map(|corners| crossing(near, corners.map(|index| form.point(index as usize))));
    distances.map(|distance| enters + distance).filter(|&distance| distance >= 0.0).reduce(f32::min)
}

/// How far along the ray's line it crosses the triangle, from either side.
fn crossing(ray: Ray, [a, b, c]: [Vec3; 3]) -> Option<f32> {
    let (first, second, offset) = (b - a, c - a, ray.origin - a);
    let (normal, turned) = (first.cross(second), offset.cross(ray.direction));
    let facing = -ray.direction.dot(normal);
    // Rounding gives a sliver, such as one at a sphere's pole, any slope at all.
    if facing.abs() <= 1e-5 * first.length_squared().max(second.length_squared()) {
        return None;
    }
    let shares = Vec2::new(second.dot(turned), -first.dot(turned)) / facing;
    // The slack closes the cracks between neighbours.
    (shares.min_element() >= -1e-5 && shares.element_sum() <= 1.0 + 1e-5).then(|| offset.dot(normal) / facing)
}

#[cfg(test)]
mod tests {
    use tickd_client::v1::{self, shape::Kind};

    use super::*;
    use crate::test_views::{ball, body, staged, view_of};

    #[test]
    fn a_ray_meets_the_nearest_surface_and_not_a_bounding_box() {
        let capsule = Kind::Capsule(v1::Round { radius: 0.25, length: 2.0 });
        let stage = staged(&view_of([
            body("floor", Kind::Plane(v1::Plane {}), [0.0; 3]),
            body("box", Kind::Box([2.0, 2.0, 1.0].into()), [0.0, 0.0, 1.0]),
            ball("ball", [0.0, 0.0, 3.0]),
            body("capsule", capsule, [5.0, 0.0, 2.0]),
        ]));
        for (x, y, index, height) in [(0.0, 0.0, 2, 3.5), (0.45, 0.45, 1, 1.5), (5.0, 0.0, 3, 3.25), (3.0, 0.0, 0, 0.0)]
        {
            let hit = stage.pick(Ray { origin: Vec3::new(x, y, 100.0), direction: Vec3::NEG_Z }).unwrap();
            assert!(hit.index == index && hit.point.abs_diff_eq(Vec3::new(x, y, height), 1e-3), "{hit:?}");
        }
        assert_eq!(stage.pick(Ray { origin: Vec3::Z * 4.0, direction: Vec3::Z }), None);
    }

    #[test]
    fn a_body_inside_a_trigger_is_picked_and_beside_it_the_trigger_is() {
        let fixed = |name, shape| v1::Body { kind: v1::BodyKind::Fixed.into(), ..body(name, shape, [0.0; 3]) };
        let goal = v1::Body { trigger: true, ..fixed("goal", Kind::Box([4.0; 3].into())) };
        let stage = staged(&view_of([fixed("floor", Kind::Plane(v1::Plane {})), goal, ball("ball", [0.0, 0.0, 1.0])]));
        let picked = |x| stage.pick(Ray { origin: Vec3::new(x, 0.0, 100.0), direction: Vec3::NEG_Z }).unwrap().index;
        assert_eq!([0.0, 1.0, 3.0].map(picked), [2, 1, 0]);
    }
}
