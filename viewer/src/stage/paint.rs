//! A visual's colour, and how its texture lies on it.

use glam::{Quat, Vec3, Vec4};
use tickd_client::v1::{self, BodyKind};

use super::form::Form;
use crate::assets::texture_id;
use crate::render::{Mapping, Marking, Primitive};

/// For moving bodies with no colour of their own, in turn. Neighbours differ in hue and in lightness.
const PALETTE: [[u8; 4]; 7] = [
    [235, 122, 84, 255],
    [72, 150, 220, 255],
    [244, 196, 84, 255],
    [78, 180, 150, 255],
    [160, 128, 214, 255],
    [232, 226, 212, 255],
    [224, 104, 136, 255],
];
const FIXED_COLOR: [u8; 4] = [176, 182, 192, 255];
const PLANE_COLOR: [u8; 4] = [134, 146, 166, 255];
/// Clear, since things pass through it.
const TRIGGER_COLOR: [u8; 4] = [78, 200, 150, 70];
/// Of an outline that the scene does not ask for: its width in points, and its share of the visual's colour.
const OUTLINE_WIDTH: f32 = 1.5;
const OUTLINE_SHADE: f32 = 0.55;

/// For a visual with neither a colour nor a texture.
pub fn default_color(id: u32, body: &v1::Body, form: &Form) -> [u8; 4] {
    match body.kind() {
        _ if body.trigger || (!body.colliders.is_empty() && body.colliders.iter().all(|it| it.trigger)) => {
            TRIGGER_COLOR
        }
        _ if form.is_plane() => PLANE_COLOR,
        BodyKind::Fixed => FIXED_COLOR,
        _ => PALETTE[id as usize % PALETTE.len()],
    }
}

/// For a visual with no texture. A round one is marked to show its spin, unless it has none or is a robot's limb.
pub fn marking(body: &v1::Body, form: &Form) -> Marking {
    let is_limb = !body.model.is_empty() && form.primitive != Some(Primitive::Cylinder);
    match form.primitive {
        Some(Primitive::Box) => Marking::Edges,
        _ if body.kind() == BodyKind::Fixed || is_limb => Marking::None,
        Some(Primitive::Sphere) => Marking::Octants,
        Some(Primitive::Capsule | Primitive::Cylinder | Primitive::Cone) => Marking::Quadrants,
        _ => Marking::None,
    }
}

/// The colour and the width in points of the line round a visual of a planar scene, which has this colour itself.
pub fn outline(body: &v1::Body, visual: &v1::Visual, color: [u8; 4]) -> Option<([u8; 4], f32)> {
    let darker = |channel: u8| (f32::from(channel) * OUTLINE_SHADE) as u8;
    match visual.outline {
        Some(outline) => Some((outline.color.unwrap_or_default().to_rgba(), outline.width as f32)),
        // An image may cut the shape to an outline of its own.
        None if texture_id(body, visual).is_some() => None,
        None => Some(([darker(color[0]), darker(color[1]), darker(color[2]), color[3]], OUTLINE_WIDTH)),
    }
    .filter(|&(_, width)| width > 0.0)
}

pub fn mapping(form: &Form) -> Mapping {
    let (centre, half_size) = form.bounds();
    match form {
        // One image to the square metre.
        _ if form.is_plane() => Mapping::Projected { u: Vec4::X, v: Vec4::NEG_Y },
        _ if form.mesh.has_uvs => Mapping::Uvs,
        _ => Mapping::Boxed { centre, half_size: half_size.max(Vec3::splat(f32::EPSILON)) },
    }
}

/// Stretches an image over a shape as it is seen from the front of a planar scene.
///
/// `toward_viewer` is in the shape's frame.
pub fn planar_mapping(form: &Form, toward_viewer: Vec3, body_from_shape: Quat) -> Mapping {
    if form.is_plane() || (form.primitive.is_none() && form.mesh.has_uvs) {
        return mapping(form);
    }
    // The image turns with a shape's own X. A capsule lies along its Z, so there the body's X says which way is right.
    let sideways = if toward_viewer.x.abs() < 0.5 && form.primitive != Some(Primitive::Capsule) {
        Vec3::X
    } else {
        nearest_axis(body_from_shape.inverse() * Vec3::X)
    };
    let right = sideways.reject_from(toward_viewer).try_normalize().unwrap_or(toward_viewer.any_orthonormal_vector());
    let (centre, half_size) = form.bounds();
    let across = |direction: Vec3| {
        let per_metre = direction / (2.0 * direction.abs().dot(half_size)).max(f32::EPSILON);
        per_metre.extend(0.5 - per_metre.dot(centre))
    };
    Mapping::Projected { u: across(right), v: across(right.cross(toward_viewer)) }
}

fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = Vec3::AXES[direction.abs().max_position()];
    axis * direction.dot(axis).signum()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    #[test]
    fn in_a_planar_scene_an_image_is_upright_and_fills_its_shape_however_that_was_turned_to_lie_there() {
        let capsule = Form { stretch: 1.0, ..Form::simple(Primitive::Capsule, Vec3::ONE) };
        let disc = Form::simple(Primitive::Cylinder, Vec3::new(1.0, 1.0, 0.3));
        let cases = [
            (Form::simple(Primitive::Box, Vec3::new(3.0, 0.3, 1.0)), Quat::IDENTITY, [3.0, 1.0]),
            (disc.clone(), Quat::from_rotation_x(FRAC_PI_2), [1.0, 1.0]),
            (disc, Quat::from_rotation_x(-FRAC_PI_2), [1.0, 1.0]),
            (capsule.clone(), Quat::from_rotation_y(FRAC_PI_2), [2.0, 1.0]),
            (capsule, Quat::IDENTITY, [1.0, 2.0]),
        ];
        for (form, turn, [right, top]) in cases {
            let Mapping::Projected { u, v } = planar_mapping(&form, turn.inverse() * Vec3::NEG_Y, turn) else {
                panic!("not flat")
            };
            for (corner, expected) in [(Vec3::new(-right, 0.0, top), 0.0), (Vec3::new(right, 0.0, -top), 1.0)] {
                let point = (turn.inverse() * corner).extend(1.0);
                assert!([u, v].iter().all(|terms| (terms.dot(point) - expected).abs() < 1e-5), "{:?}", form.primitive);
            }
        }
    }
}
