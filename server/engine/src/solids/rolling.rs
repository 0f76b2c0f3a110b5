//! Cylinders and cones that lie still on flat faces, and roll evenly.
//!
//! parry finds such a contact's normal only to several degrees, and keeps its points while the shape turns away from
//! them. Either gives a steady torque, and a parked cart drives off. Here the normal is the face's own.

use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::{TrackedContact, Unsupported};
use rapier3d::parry::shape::{PolygonalFeature, Shape, ShapeType};
use rapier3d::prelude::{ContactData, ContactManifold};

use super::hull::face_towards;

/// A face whose normal parts the shapes less well than parry's, by this much, is not the one that touches.
const ROUNDING_M: f32 = 1e-5;
/// With more of the normal than this along its axis, parry touches with a cylinder's cap.
const ON_CAP: f32 = 0.5;
/// A hull gives only four corners of a face, and points on them that are this much shallower have missed the contact.
const MISSED_M: f32 = 1e-4;
const TWIN_M: f32 = 1e-4;

/// A cylinder or a cone, and a shape with flat faces.
pub struct Rolling<'a> {
    shapes: [&'a dyn Shape; 2],
    /// Which of them has the faces.
    ground: usize,
}

impl<'a> Rolling<'a> {
    pub fn of(one: &'a dyn Shape, two: &'a dyn Shape) -> Option<Self> {
        use ShapeType::{Cone, Cuboid, Custom, Cylinder, Triangle};
        let ground = match (one.shape_type(), two.shape_type()) {
            (Cuboid | Triangle | Custom, Cylinder | Cone) => 0,
            (Cylinder | Cone, Cuboid | Triangle | Custom) => 1,
            _ => return None,
        };
        Some(Self { shapes: [one, two], ground })
    }

    /// `find` is parry's way.
    pub fn find_contacts(
        &self,
        pose: &Pose,
        manifold: &mut ContactManifold,
        find: impl FnOnce(&mut ContactManifold) -> Result<(), Unsupported>,
    ) -> Result<(), Unsupported> {
        let before = manifold.points.clone();
        if self.is_on_side(manifold) {
            manifold.mark_shapes_deformed();
        }
        find(manifold)?;
        if !self.is_on_side(manifold) {
            return Ok(());
        }
        if let Some(normals) = self.face_normals(pose, manifold) {
            self.touch_face(pose, normals, manifold);
        }
        drop_twins(&mut manifold.points);
        manifold.match_contacts(&before);
        Ok(())
    }

    fn touch_face(&self, pose: &Pose, normals: [Vector; 2], manifold: &mut ContactManifold) {
        let rough = std::mem::take(&mut manifold.points);
        let [one, two] = [0, 1].map(|side| feature(self.shapes[side], normals[side]));
        PolygonalFeature::contacts(pose, &pose.inverse(), normals[0], normals[1], &one, &two, manifold, false);
        if least_gap(&manifold.points) > least_gap(&rough) + MISSED_M {
            manifold.points = rough;
        } else {
            [manifold.local_n1, manifold.local_n2] = normals;
        }
    }

    fn is_on_side(&self, manifold: &ContactManifold) -> bool {
        let along_axis = [manifold.local_n2, manifold.local_n1][self.ground].y;
        let is_cone = self.shapes[1 - self.ground].as_cone().is_some();
        !manifold.points.is_empty() && if is_cone { along_axis > 0.0 } else { along_axis.abs() < ON_CAP }
    }

    /// In each shape's frame, if it is a face that the round one touches.
    fn face_normals(&self, pose: &Pose, manifold: &ContactManifold) -> Option<[Vector; 2]> {
        let rough = [manifold.local_n1, manifold.local_n2][self.ground];
        let ground = self.shapes[self.ground];
        let across = face_towards(ground, rough).or_else(|| {
            let [a, b, c, _] = feature(ground, rough).vertices;
            (b - a).cross(c - a).try_normalize()
        })?;
        let normal = across * across.dot(rough).signum();
        let normals = match self.ground {
            0 => [normal, pose.rotation.inverse() * -normal],
            _ => [pose.rotation * -normal, normal],
        };
        (self.gap(pose, normals[0])? > self.gap(pose, manifold.local_n1)? - ROUNDING_M).then_some(normals)
    }

    /// Along a direction in the first shape's frame. The true normal makes it widest.
    fn gap(&self, pose: &Pose, direction: Vector) -> Option<f32> {
        let [one, two] = self.shapes.map(Shape::as_support_map);
        Some((two?.support_point(pose, -direction) - one?.local_support_point(direction)).dot(direction))
    }
}

fn feature(shape: &dyn Shape, towards: Vector) -> PolygonalFeature {
    let mut feature = PolygonalFeature::default();
    if let Some((features, _)) = shape.as_polygonal_feature_map() {
        features.local_support_feature(towards, &mut feature);
    }
    feature
}

/// parry gives each crossing of an edge twice, under one id, and now and then its deepest point again. Twins would both
/// start a step with the impulse of one, or come and go and shake a grasp.
fn drop_twins(points: &mut Vec<TrackedContact<ContactData>>) {
    for index in (1..points.len()).rev() {
        let TrackedContact { fid1, fid2, local_p1, .. } = points[index];
        if points[..index]
            .iter()
            .any(|it| (it.fid1, it.fid2) == (fid1, fid2) || it.local_p1.distance(local_p1) < TWIN_M)
        {
            points.remove(index);
        }
    }
}

fn least_gap(points: &[TrackedContact<ContactData>]) -> f32 {
    points.iter().map(|point| point.dist).fold(f32::INFINITY, f32::min)
}
