//! When the camera frames the scene by itself, and what it then looks at.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use glam::Vec3;
use tickd_client::{View, v1};

use crate::camera::{Camera, corners};
use crate::item::bodies;
use crate::pose::{Pose, vector};
use crate::stage::{Extent, Stage};

/// A fixed body this many times the size of all that moves is scenery, such as a ground made of a box.
const SCENERY_RATIO: f32 = 3.0;
/// The share of the picture's width or height that a framed scene fills.
const FRAMED_SHARE: f32 = 0.8;
/// The same for chosen bodies, which leaves some of their surroundings in view.
const BODIES_SHARE: f32 = 0.55;

/// Tells a new scene from a reset, or from the same scene on a restarted server.
#[derive(Debug, Default)]
pub struct SceneTracker {
    /// The scene as it was first seen.
    framed: Option<Arc<v1::Description>>,
    scene_epoch: Option<u64>,
}

impl SceneTracker {
    /// Forgets the epoch, which means nothing on another stream.
    pub fn reconnect(&mut self) {
        self.scene_epoch = None;
    }

    /// Whether this view is the first of its scene that has something to look at.
    pub fn is_new_scene(&mut self, view: &View) -> bool {
        match self.scene_epoch.replace(view.status.scene_epoch) {
            Some(epoch) if epoch == view.status.scene_epoch => {}
            Some(_) => self.framed = None,
            None => _ = self.framed.take_if(|framed| !look_alike(framed, &view.description)),
        }
        let is_new = self.framed.is_none() && has_solids(&view.description);
        if is_new {
            self.framed = Some(view.description.clone());
        }
        is_new
    }
}

/// Spawned bodies come after the scene's own, and either list may have some.
fn look_alike(old: &v1::Description, new: &v1::Description) -> bool {
    has_solids(new) && bodies(old).zip(bodies(new)).all(|(old, new)| old.name == new.name && old.visuals == new.visuals)
}

fn has_solids(description: &v1::Description) -> bool {
    let is_solid = |shape: &v1::Shape| !matches!(shape.kind, Some(v1::shape::Kind::Plane(_)));
    planar_bounds(description).is_some()
        || bodies(description).flat_map(|body| &body.visuals).flat_map(|visual| &visual.shape).any(is_solid)
}

/// Moves the camera, without turning it, to where the whole scene shows. `stage` is set for `view`.
pub fn frame(camera: &mut Camera, stage: &Stage, view: &View, aspect: f32) {
    match planar_bounds(&view.description) {
        Some(corners) => camera.frame(&corners.map(|corner| (corner, 0.0)), aspect, 1.0),
        None => camera.frame(&subjects(&stage.extents(&Pose::all_in(view))), aspect, FRAMED_SHARE),
    }
}

/// Likewise for the bodies at these indices, where the stage has them now.
pub fn frame_bodies(camera: &mut Camera, stage: &Stage, bodies: &[usize], aspect: f32) {
    frame_extents(camera, stage.placed_extents(), bodies, aspect);
}

/// The same, where `view` has them.
pub fn frame_bodies_in(camera: &mut Camera, stage: &Stage, view: &View, bodies: &[usize], aspect: f32) {
    frame_extents(camera, stage.extents(&Pose::all_in(view)), bodies, aspect);
}

fn frame_extents(camera: &mut Camera, extents: Vec<Extent>, bodies: &[usize], aspect: f32) {
    let bodies: HashSet<_> = bodies.iter().collect();
    let extents = extents.into_iter().filter(|extent| bodies.contains(&extent.body));
    camera.frame(&extents.flat_map(|extent| extent.spheres).collect::<Vec<_>>(), aspect, BODIES_SHARE);
}

/// The index of a body, and of every moving one that joints tie it to.
pub fn mechanism_of(description: &v1::Description, body: usize) -> Vec<usize> {
    let moves = |(_, body): &(usize, &v1::Body)| body.kind() != v1::BodyKind::Fixed;
    let moving = bodies(description).enumerate().filter(moves);
    let index_of: HashMap<_, _> = moving.map(|(index, body)| (body.name.as_str(), index)).collect();
    let mut neighbours: HashMap<usize, Vec<usize>> = HashMap::new();
    for joint in &description.joints {
        if let [Some(&parent), Some(&child)] = [&joint.parent, &joint.child].map(|name| index_of.get(name.as_str())) {
            neighbours.entry(parent).or_default().push(child);
            neighbours.entry(child).or_default().push(parent);
        }
    }
    let (mut found, mut waiting) = (BTreeSet::new(), vec![body]);
    while let Some(next) = waiting.pop() {
        found.insert(next);
        waiting.extend(neighbours.remove(&next).unwrap_or_default());
    }
    found.into_iter().collect()
}

/// Carries the camera along with a body.
#[derive(Debug, Default)]
pub struct Follower {
    last: Option<(u32, Vec3)>,
}

impl Follower {
    /// `body` is an id and a position. A new one is put in the middle, and after that the user's panning is kept.
    pub fn follow(&mut self, camera: &mut Camera, body: Option<(u32, Vec3)>) {
        let body = body.filter(|(_, position)| position.is_finite());
        match (std::mem::replace(&mut self.last, body), body) {
            (Some((followed, then)), Some((id, now))) if followed == id => camera.target += now - then,
            (_, Some((_, now))) => camera.target = now,
            (_, None) => {}
        }
    }
}

/// Two corners of the rectangle that a planar scene plays in.
fn planar_bounds(description: &v1::Description) -> Option<[Vec3; 2]> {
    let bounds = description.bounds.filter(|_| description.planar)?;
    Some([bounds.min?, bounds.max?].map(|corner| vector(corner).with_y(0.0)))
}

/// The spheres (centre and radius) that a picture of the whole scene should hold.
fn subjects(extents: &[Extent]) -> Vec<(Vec3, f32)> {
    let (fixed, moving): (Vec<_>, Vec<_>) = extents.iter().partition(|extent| extent.is_fixed);
    let mut subjects: Vec<_> = moving.iter().flat_map(|extent| extent.spheres.iter().copied()).collect();
    let Some([low, high]) = corners(&subjects) else {
        return fixed.iter().flat_map(|extent| extent.spheres.iter().copied()).collect();
    };
    let (middle, size) = (low.midpoint(high), low.distance(high));
    for extent in fixed {
        // Of scenery and floors only the level counts: what moves will probably come to rest there.
        let level = match corners(&extent.spheres) {
            Some([low, high]) if low.distance(high) > SCENERY_RATIO * size => middle.z.max(low.z).min(high.z),
            None if (extent.pose.rotation * Vec3::Z).z > 0.99 => extent.pose.position.z,
            _ => {
                subjects.extend(&extent.spheres);
                continue;
            }
        };
        subjects.push((middle.with_z(level), 0.0));
    }
    subjects
}

#[cfg(test)]
mod tests {
    use tickd_client::v1::{BodyKind, shape::Kind};

    use super::*;
    use crate::test_views::{ball, body, staged, view_of};

    fn fixed(shape: Kind) -> v1::Body {
        v1::Body { kind: BodyKind::Fixed.into(), ..body("ground", shape, [0.0; 3]) }
    }

    fn scene(scene_epoch: u64, epoch: u64, balls: &[&str]) -> View {
        let balls = balls.iter().map(|name| ball(name, [2.0, 0.0, 9.0]));
        let mut view = view_of([fixed(Kind::Plane(v1::Plane {}))].into_iter().chain(balls));
        (view.status.scene_epoch, view.status.epoch) = (scene_epoch, epoch);
        view
    }

    #[test]
    fn first_sight_and_a_load_are_new_but_a_spawn_and_a_reset_are_not() {
        let mut tracker = SceneTracker::default();
        assert!(tracker.is_new_scene(&scene(0, 0, &["a"])));
        assert!(!tracker.is_new_scene(&scene(0, 0, &["a", "spawned"])));
        assert!(!tracker.is_new_scene(&scene(0, 1, &["a"])));
        assert!(tracker.is_new_scene(&scene(2, 2, &["a"])));
    }

    #[test]
    fn a_restarted_server_is_new_only_with_another_scene() {
        let mut tracker = SceneTracker::default();
        assert!(tracker.is_new_scene(&scene(3, 3, &["a"])));
        tracker.reconnect();
        assert!(!tracker.is_new_scene(&scene(0, 0, &["a"])));
        tracker.reconnect();
        assert!(tracker.is_new_scene(&scene(0, 0, &["b"])));
    }

    #[test]
    fn an_empty_scene_is_framed_when_it_gets_a_body() {
        let mut tracker = SceneTracker::default();
        assert!(!tracker.is_new_scene(&scene(0, 0, &[])));
        assert!(tracker.is_new_scene(&scene(0, 0, &["a"])));
    }

    #[test]
    fn a_followed_body_is_centred_and_then_a_pan_is_kept() {
        let (mut camera, mut follower) = (Camera::default(), Follower::default());
        follower.follow(&mut camera, Some((1, Vec3::X)));
        camera.target += Vec3::Z;
        follower.follow(&mut camera, Some((1, Vec3::Y)));
        assert_eq!(camera.target, Vec3::Y + Vec3::Z);
        follower.follow(&mut camera, Some((2, Vec3::X)));
        assert_eq!(camera.target, Vec3::X);
    }

    #[test]
    fn a_mechanism_does_not_reach_through_what_is_fixed() {
        let mut description = (*scene(0, 0, &["a", "b", "c", "other"]).description).clone();
        let joint = |(parent, child): (&str, &str)| v1::Joint {
            parent: parent.into(),
            child: child.into(),
            ..Default::default()
        };
        description.joints =
            [("ground", "a"), ("a", "b"), ("b", "c"), ("c", "a"), ("ground", "other")].map(joint).into();
        assert_eq!(mechanism_of(&description, 2), [1, 2, 3]);
    }

    #[test]
    fn the_picture_holds_the_floor_under_a_body_but_not_all_of_a_huge_one() {
        for (ground, level) in [(Kind::Plane(v1::Plane {}), 0.0), (Kind::Box([200.0, 200.0, 1.0].into()), 0.5)] {
            let view = view_of([fixed(ground), ball("a", [2.0, 0.0, 9.0])]);
            let expected = [(Vec3::new(2.0, 0.0, 9.0), 0.5), (Vec3::new(2.0, 0.0, level), 0.0)];
            assert_eq!(subjects(&staged(&view).extents(&Pose::all_in(&view))), expected);
        }
    }
}
