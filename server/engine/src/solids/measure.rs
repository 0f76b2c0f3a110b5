//! The gap between two shapes of any kind.

use rapier3d::math::Pose;
use rapier3d::parry::query::{self, Contact};
use rapier3d::prelude::SharedShape;

use super::unwrapped;

/// The nearest or deepest points of two shapes, if they are within `reach`.
pub fn contact(one: (&Pose, &SharedShape), two: (&Pose, &SharedShape), reach: f32) -> Option<Contact> {
    // parry gives nonsense for a plane that comes second, which is where it puts one that meets a shape of many parts.
    let is_plane = |shape: &SharedShape| unwrapped(&**shape).as_halfspace().is_some();
    if is_plane(two.1) && !is_plane(one.1) {
        return contact(two, one, reach).map(Contact::flipped);
    }
    let (pose, shape) = (two.0, measurable(two.1));
    if is_plane(one.1) {
        if let Some(compound) = shape.as_compound() {
            let contacts = compound.shapes().iter().filter_map(|(at, part)| contact(one, (&(pose * at), part), reach));
            return contacts.min_by(|a, b| a.dist.total_cmp(&b.dist));
        }
        if let Some(mesh) = shape.as_trimesh() {
            let height = |corner: &Pose| one.0.inverse_transform_point(corner.translation).z;
            let corners = mesh.vertices().iter().map(|&it| Pose::from_translation(pose.transform_point(it)));
            let lowest = corners.min_by(|a, b| height(a).total_cmp(&height(b)))?;
            return contact(one, (&lowest, &SharedShape::ball(0.0)), reach);
        }
    }
    query::contact(one.0, unwrapped(&*measurable(one.1)), pose, unwrapped(&*shape), reach).ok()?
}

/// parry measures nothing against a heightfield, so that goes as its triangles.
fn measurable(shape: &SharedShape) -> SharedShape {
    let triangles = shape.as_heightfield().map(|field| field.to_trimesh());
    triangles
        .and_then(|(points, triangles)| SharedShape::trimesh(points, triangles).ok())
        .unwrap_or_else(|| shape.clone())
}
