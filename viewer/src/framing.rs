//! When the camera frames the scene by itself, and what it then looks at.

use std::sync::Arc;

use glam::{BVec3, DVec3, Vec3};
use tickd_client::View;
use tickd_client::v1::{self, BodyKind, shape::Kind};

use crate::pose::Pose;

/// A fixed body this many times the size of all that moves is scenery, such as a ground made of a box.
const SCENERY_RATIO: f32 = 3.0;

/// Tells a new scene from a reset. The protocol gives both as a new epoch, so this compares their bodies.
#[derive(Debug, Default)]
pub struct SceneTracker {
    /// The scene as it was first seen.
    framed: Option<Arc<v1::Description>>,
    epoch: Option<u64>,
}

impl SceneTracker {
    /// Forgets the epoch, which means nothing on another stream.
    pub fn reconnect(&mut self) {
        self.epoch = None;
    }

    /// Whether this view is the first of its scene that has something to look at.
    pub fn is_new_scene(&mut self, view: &View) -> bool {
        let new_epoch = self.epoch.replace(view.status.epoch) != Some(view.status.epoch);
        if new_epoch {
            self.framed.take_if(|framed| !starts_again(framed, view));
        }
        let is_new = self.framed.is_none() && bodies(&view.description).any(|body| radius(body).is_some());
        if is_new {
            self.framed = Some(view.description.clone());
        }
        is_new
    }
}

/// Spawned bodies come after the scene's own, and either list may have some.
fn starts_again(framed: &v1::Description, view: &View) -> bool {
    let untouched = view.status.tick == 0 && view.status.revision == 0;
    let has_solids = bodies(&view.description).any(|body| radius(body).is_some());
    if untouched {
        has_solids && framed.bodies.starts_with(&view.description.bodies)
    } else {
        let alike = |(old, new): (&v1::Body, &v1::Body)| old.name == new.name && old.shape == new.shape;
        has_solids && bodies(framed).zip(bodies(&view.description)).all(alike)
    }
}

/// The spheres (centre and radius) that a picture of the whole scene should hold.
pub fn subjects(view: &View) -> Vec<(Vec3, f32)> {
    let placed = || bodies(&view.description).zip(view.bodies.iter().map(Pose::from));
    let solids = |fixed: bool| {
        placed().filter(move |(body, pose)| (body.kind() == BodyKind::Fixed) == fixed && pose.position.is_finite())
    };
    let mut subjects: Vec<_> = solids(false).flat_map(|(body, pose)| outline(body, pose)).collect();
    let middle = subjects.iter().map(|&(centre, _)| centre).sum::<Vec3>() / subjects.len().max(1) as f32;
    let size = subjects.iter().map(|&(centre, radius)| centre.distance(middle) + radius).reduce(f32::max);
    for (body, pose) in solids(true) {
        if radius(body).zip(size).is_some_and(|(radius, size)| radius > SCENERY_RATIO * size) {
            // Only its level counts: what moves will probably come to rest there.
            subjects.push((middle.with_z(pose.position.z), 0.0));
        } else {
            subjects.extend(outline(body, pose));
        }
    }
    if size.is_some() {
        let planes = placed().filter(|(body, _)| matches!(shape(body), Some(Kind::Plane(_))));
        let floors = planes.filter(|(_, pose)| (pose.rotation * Vec3::Z).z > 0.99);
        subjects.extend(floors.map(|(_, pose)| (middle.with_z(pose.position.z), 0.0)));
    }
    subjects
}

/// Spheres whose hull holds the body. A long wall's one sphere would be mostly air, so a box gives its corners.
fn outline(body: &v1::Body, pose: Pose) -> Vec<(Vec3, f32)> {
    let Some(Kind::Box(size)) = shape(body) else {
        return radius(body).map(|radius| (pose.position, radius)).into_iter().collect();
    };
    let half = 0.5 * DVec3::from(size.to_array()).as_vec3();
    let corner = |bits: u8| Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), half, -half);
    (0..8).map(|bits| (pose.position + pose.rotation * corner(bits), 0.0)).collect()
}

fn bodies(description: &v1::Description) -> impl Iterator<Item = &v1::Body> {
    description.bodies.iter().filter_map(|entry| entry.body.as_ref())
}

fn shape(body: &v1::Body) -> Option<&Kind> {
    body.shape.as_ref()?.kind.as_ref()
}

/// Of a sphere that holds the body. A plane has none.
fn radius(body: &v1::Body) -> Option<f32> {
    let radius = match shape(body)? {
        Kind::Box(size) => 0.5 * size.x.hypot(size.y).hypot(size.z),
        Kind::Sphere(radius) => *radius,
        Kind::Capsule(round) => round.radius + 0.5 * round.length,
        Kind::Cylinder(round) => round.radius.hypot(0.5 * round.length),
        Kind::Plane(_) => return None,
    };
    Some(radius as f32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_views::{ball, body, view_of};

    fn scene(epoch: u64, tick: u64, balls: &[(&str, f64)]) -> View {
        let floor = body("floor", Kind::Plane(v1::Plane {}), [0.0; 3]);
        let mut view = view_of([floor].into_iter().chain(balls.iter().map(|&(name, x)| ball(name, [x, 0.0, 9.0]))));
        (view.status.epoch, view.status.tick) = (epoch, tick);
        view
    }

    #[test]
    fn first_sight_and_a_load_are_new_but_a_spawn_and_a_reset_are_not() {
        let mut tracker = SceneTracker::default();
        assert!(tracker.is_new_scene(&scene(0, 0, &[("a", 0.0)])));
        assert!(!tracker.is_new_scene(&scene(0, 5, &[("a", 0.0), ("spawned", 1.0)])));
        assert!(!tracker.is_new_scene(&scene(1, 0, &[("a", 0.0)])));
        assert!(!tracker.is_new_scene(&scene(2, 3, &[("a", 0.0), ("spawned", 2.0)])));
        assert!(tracker.is_new_scene(&scene(3, 0, &[("a", 50.0)])));
        assert!(tracker.is_new_scene(&scene(4, 3, &[("b", 0.0)])));
    }

    #[test]
    fn a_restarted_server_is_new_only_with_another_scene() {
        let mut tracker = SceneTracker::default();
        assert!(tracker.is_new_scene(&scene(0, 9, &[("a", 0.0)])));
        tracker.reconnect();
        assert!(!tracker.is_new_scene(&scene(0, 0, &[("a", 0.0)])));
        tracker.reconnect();
        assert!(tracker.is_new_scene(&scene(0, 0, &[("b", 0.0)])));
    }

    #[test]
    fn an_empty_scene_is_framed_when_it_gets_a_body() {
        let mut tracker = SceneTracker::default();
        assert!(!tracker.is_new_scene(&scene(0, 0, &[])));
        assert!(tracker.is_new_scene(&scene(0, 1, &[("a", 0.0)])));
    }

    #[test]
    fn the_picture_holds_the_floor_under_a_body_but_not_all_of_a_huge_one() {
        let expected = [(Vec3::new(2.0, 0.0, 9.0), 0.5), (Vec3::new(2.0, 0.0, 0.0), 0.0)];
        assert_eq!(subjects(&scene(0, 0, &[("a", 2.0)])), expected);

        let mut slab = body("slab", Kind::Box([200.0, 200.0, 1.0].into()), [0.0; 3]);
        slab.set_kind(BodyKind::Fixed);
        assert_eq!(subjects(&view_of([slab, ball("a", [2.0, 0.0, 9.0])])), expected);
    }
}
