//! Turns overlays into a picture's wires, halos, strokes and labels.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use tickd_client::View;
use tickd_client::v1::{self, JointKind, MarkerKind};

use super::{Stage, colliders, landmarks::Landmarks, place};
use crate::limits::{MAX_LABELS, MAX_STROKES};
use crate::overlay::{Overlay, Overlays};
use crate::pose::{Pose, vector};
use crate::render::{Batches, Halo, Label, Pen, Picture};

const CONTACT: Pen = Pen { color: [255, 72, 72, 255], width: 7.0, through: 0.85 };
const FORCE: Pen = Pen { color: [255, 160, 40, 255], width: 2.5, through: 0.75 };
const TURNING_JOINT: Pen = Pen { color: [64, 224, 255, 255], width: 2.0, through: 0.9 };
const SLIDING_JOINT: Pen = Pen { color: [255, 112, 240, 255], ..TURNING_JOINT };
const CENTRE_OF_MASS: Pen = Pen { color: [255, 255, 255, 255], width: 12.0, through: 1.0 };
const DRAG: Pen = Pen { color: [255, 176, 48, 255], width: 2.0, through: 0.8 };
const LIDAR: Pen = Pen { color: [0; 4], width: 3.5, through: 0.0 };
/// From a sensor's nearest point to its furthest.
const LIDAR_RAMP: [[f32; 3]; 4] =
    [[255.0, 64.0, 96.0], [255.0, 208.0, 48.0], [64.0, 232.0, 144.0], [64.0, 176.0, 255.0]];
const MARKER_THROUGH: f32 = 0.4;
const MARKER_COLOR: [u8; 4] = [255, 255, 0, 255];
/// The arrow for a body's mean weight, and the longest, in `Landmarks::size`.
const WEIGHT_LENGTH: f32 = 1.5;
const LONGEST_FORCE: f32 = 8.0;
const RING_SEGMENTS: u32 = 20;

impl Stage {
    /// Replaces the picture's overlays. The stage is set for `view`, and was last placed at `poses`.
    pub fn annotate(&mut self, overlays: &Overlays, view: &View, poses: &[Pose]) {
        self.mark_solids(overlays, view);
        if !overlays.shows(Overlay::Colliders) {
            (self.picture.wires, self.wire_pieces) = (Batches::default(), None);
        } else if self.wire_pieces.is_none() {
            let (wires, pieces) = colliders::wires(&view.description, &self.assets, &mut self.inline_meshes);
            (self.picture.wires, self.wire_pieces) = (wires, Some(pieces));
        }
        place(&mut self.picture.wires, self.wire_pieces.as_deref().unwrap_or_default(), poses);

        self.picture.strokes.clear();
        self.picture.labels.clear();
        if let Some([grip, pointer]) = overlays.drag {
            let knob = Pen { width: 8.0, ..DRAG };
            self.picture.strokes.extend([DRAG.line(grip, pointer), knob.dot(grip), knob.dot(pointer)]);
        }
        if overlays.shown.iter().any(|&overlay| overlay != Overlay::Markers || !overlays.markers.is_empty()) {
            let landmarks = self.landmarks.get_or_insert_with(|| Landmarks::new(&view.description, &self.pieces));
            let mut sketch = Sketch { picture: &mut self.picture, landmarks, poses };
            overlays.shown.iter().for_each(|&overlay| sketch.add(overlay, overlays));
        }
        self.picture.strokes.truncate(MAX_STROKES);
        self.picture.labels.truncate(MAX_LABELS);
    }

    fn mark_solids(&mut self, overlays: &Overlays, view: &View) {
        let shows_sleep = overlays.shows(Overlay::Sleep);
        if shows_sleep | std::mem::replace(&mut self.shows_sleep, shows_sleep) {
            for (piece, instance) in self.pieces.iter().zip(&mut self.picture.solids.instances) {
                let row = piece.moving_body().and_then(|index| view.bodies.get(index));
                instance.look.set_asleep(shows_sleep && row.is_some_and(|row| row.sleeping));
            }
        }

        self.picture.halos.clear();
        let mut selected: Vec<_> = overlays.selected.iter().filter_map(|&id| view.index_of(id)).collect();
        selected.sort_unstable();
        let hovered = overlays.hovered.and_then(|id| view.index_of(id));
        if selected.is_empty() && hovered.is_none() {
            return;
        }
        for (index, piece) in (0..).zip(&self.pieces).filter(|(_, piece)| !piece.form.is_plane()) {
            match piece.body() {
                Some(body) if selected.binary_search(&body).is_ok() => self.picture.halos.push((index, Halo::Selected)),
                Some(body) if hovered == Some(body) => self.picture.halos.push((index, Halo::Hovered)),
                _ => {}
            }
        }
    }
}

struct Sketch<'a> {
    picture: &'a mut Picture,
    landmarks: &'a Landmarks,
    poses: &'a [Pose],
}

impl Sketch<'_> {
    fn add(&mut self, overlay: Overlay, Overlays { probes, markers, .. }: &Overlays) {
        let position = |contact: &v1::Contact| vector(contact.position.unwrap_or_default());
        match overlay {
            Overlay::Colliders | Overlay::Sleep => {}
            Overlay::Contacts => {
                self.picture.strokes.extend(probes.contacts.iter().map(|it| CONTACT.dot(position(it))))
            }
            Overlay::Forces => probes.contacts.iter().for_each(|it| self.add_force(position(it), it)),
            Overlay::Joints => self.add_joints(),
            Overlay::Mass => {
                let in_world = |&(body, point)| Pose::of_body(self.poses, Some(body)).transform_point(point);
                let centres = self.landmarks.centres_of_mass.iter().map(in_world);
                self.picture.strokes.extend(centres.map(|centre| CENTRE_OF_MASS.quartered_dot(centre)));
            }
            Overlay::Lidar => {
                let dot = |&(point, reach)| Pen { color: ramp(reach), ..LIDAR }.dot(point);
                self.picture.strokes.extend(probes.ranged_points.iter().map(dot));
            }
            Overlay::Markers => markers.iter().for_each(|marker| self.add_marker(marker)),
        }
    }

    /// Of the two equal and opposite forces, it draws the one that pushes up, which is clear of the ground.
    fn add_force(&mut self, at: Vec3, contact: &v1::Contact) {
        let Landmarks { size, weight, .. } = *self.landmarks;
        let arrow =
            (vector(contact.force.unwrap_or_default()) / weight * WEIGHT_LENGTH).clamp_length_max(LONGEST_FORCE);
        let is_down = contact.normal.is_some_and(|normal| normal.z < -1e-3);
        if arrow.length() > 0.01 {
            self.picture.strokes.push(FORCE.arrow(at, at + size * if is_down { -arrow } else { arrow }));
        }
    }

    fn add_joints(&mut self) {
        let (size, strokes) = (self.landmarks.size, &mut self.picture.strokes);
        for joint in &self.landmarks.joints {
            let child = Pose::of_body(self.poses, Some(joint.child));
            let (anchor, axis) = (child.transform_point(joint.anchor), child.rotation * joint.axis);
            let ring = |axis: Vec3| {
                let (u, v) = axis.any_orthonormal_pair();
                let point = move |step: u32| {
                    let round = Vec2::from_angle(TAU * step as f32 / RING_SEGMENTS as f32) * 0.45 * size;
                    anchor + u * round.x + v * round.y
                };
                (0..RING_SEGMENTS).map(move |step| TURNING_JOINT.line(point(step), point(step + 1)))
            };
            let (tail, tip) = (anchor - 0.6 * size * axis, anchor + 1.4 * size * axis);
            match joint.kind {
                JointKind::Revolute => strokes.extend(ring(axis).chain([TURNING_JOINT.arrow(tail, tip)])),
                JointKind::Prismatic => strokes.push(SLIDING_JOINT.arrow(tail, tip)),
                JointKind::Spherical => strokes.extend(Vec3::AXES.into_iter().flat_map(|it| ring(child.rotation * it))),
                JointKind::Fixed | JointKind::Spring | JointKind::Unspecified => {}
            }
        }
    }

    fn add_marker(&mut self, marker: &v1::Marker) {
        let frame = match self.landmarks.index_of.get(&marker.body) {
            Some(&body) => Pose::of_body(self.poses, Some(body)),
            None if matches!(marker.body.as_str(), "" | "world") => Pose::IDENTITY,
            None => return,
        };
        let points: Vec<_> = marker.points.iter().map(|&point| frame.transform_point(vector(point))).collect();
        let color = marker.color.map_or(MARKER_COLOR, v1::Color::to_rgba);
        let pen = Pen { color, width: marker.size() as f32, through: MARKER_THROUGH };
        let (strokes, pairs) = (&mut self.picture.strokes, points.as_chunks().0.iter());
        match marker.kind() {
            MarkerKind::Points => strokes.extend(points.iter().map(|&point| pen.dot(point))),
            MarkerKind::Lines => strokes.extend(pairs.map(|&[start, end]| pen.line(start, end))),
            MarkerKind::Path => strokes.extend(points.windows(2).map(|pair| pen.line(pair[0], pair[1]))),
            MarkerKind::Arrows => strokes.extend(pairs.map(|&[tail, tip]| pen.arrow(tail, tip))),
            MarkerKind::Text => {
                let label = |&position| Label { position, text: marker.text.clone(), height: pen.width, color };
                self.picture.labels.extend(points.first().map(label));
            }
            MarkerKind::Unspecified => {}
        }
    }
}

/// `reach` is from 0 to 1.
fn ramp(reach: f32) -> [u8; 4] {
    let along = reach.clamp(0.0, 1.0) * (LIDAR_RAMP.len() - 1) as f32;
    let step = (along as usize).min(LIDAR_RAMP.len() - 2);
    let color = Vec3::from(LIDAR_RAMP[step]).lerp(LIDAR_RAMP[step + 1].into(), along - step as f32);
    color.extend(255.0).to_array().map(|channel| channel as u8)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_1_SQRT_2;
    use std::sync::Arc;

    use super::*;
    use crate::test_views::{ball, staged, view_of};

    /// A ball that was made at (0, 0, 2), and has since fallen by 1 m and turned a quarter about Z.
    fn annotated(overlays: &Overlays) -> Stage {
        let heavy = v1::Body {
            kind: v1::BodyKind::Dynamic.into(),
            mass: Some(2.0),
            center_of_mass: Some([0.1, 0.0, 0.0].into()),
            ..ball("ball", [0.0, 0.0, 2.0])
        };
        let mut view = view_of([heavy]);
        Arc::get_mut(&mut view.description).unwrap().joints.push(v1::Joint {
            kind: JointKind::Prismatic.into(),
            child: "ball".into(),
            anchor: Some([1.0, 0.0, 2.0].into()),
            axis: Some([0.0, 3.0, 0.0].into()),
            ..Default::default()
        });
        (view.bodies[0].position, view.bodies[0].rotation) =
            ([0.0, 0.0, 1.0], [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]);
        let mut stage = staged(&view);
        stage.annotate(overlays, &view, &Pose::all_in(&view));
        stage
    }

    #[track_caller]
    fn assert_strokes(overlays: &Overlays, expected: &[[[f32; 3]; 2]]) {
        let strokes = annotated(overlays).picture.strokes;
        let drawn: Vec<_> = strokes.iter().flat_map(|stroke| [stroke.start, stroke.end]).flatten().collect();
        let expected = expected.as_flattened().as_flattened();
        assert_eq!(drawn.len(), expected.len(), "{strokes:?}");
        assert!(drawn.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{strokes:?}");
    }

    fn showing(overlay: Overlay) -> Overlays {
        Overlays { shown: [overlay].into(), ..Overlays::default() }
    }

    #[test]
    fn an_axis_and_a_centre_of_mass_move_with_their_body() {
        assert_strokes(&showing(Overlay::Joints), &[[[0.3, 1.0, 1.0], [-0.7, 1.0, 1.0]]]);
        assert_strokes(&showing(Overlay::Mass), &[[[0.0, 0.1, 1.0]; 2]]);
    }

    #[test]
    fn a_marker_is_in_its_bodys_frame_and_is_hidden_without_that_body() {
        let marker = |body: &str| v1::Marker {
            kind: MarkerKind::Lines.into(),
            points: vec![[0.0; 3].into(), [1.0, 0.0, 0.0].into()],
            body: body.into(),
            ..Default::default()
        };
        let overlays = Overlays { markers: ["ball", "gone", ""].map(marker).into(), ..Overlays::default() };
        assert_strokes(&overlays, &[[[0.0, 0.0, 1.0], [0.0, 1.0, 1.0]], [[0.0; 3], [1.0, 0.0, 0.0]]]);
    }

    #[test]
    fn a_force_points_up_in_proportion_to_weight_until_it_is_the_longest() {
        let contact = |z: f64| v1::Contact {
            normal: Some([0.0, 0.0, z.signum()].into()),
            force: Some([0.0, 0.0, z].into()),
            ..Default::default()
        };
        let mut overlays = showing(Overlay::Forces);
        overlays.probes.contacts = [19.62, -9.81, 1e6].map(contact).into();
        assert_strokes(&overlays, &[0.75, 0.375, 4.0].map(|z| [[0.0; 3], [0.0, 0.0, z]]));
    }
}
