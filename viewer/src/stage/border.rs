//! The line that a planar scene draws round a shape.

use glam::{Vec2, Vec3};
use tickd_client::MeshData;

use super::form::Form;
use crate::render::Mesh;

/// The furthest that a sharp corner's inner point goes in, in widths of the line.
const MAX_MITRE: f32 = 4.0;

/// A band of no width round a convex shape, level with its front. The shader widens it by its inner points' normals.
pub fn band(form: &Form, toward_viewer: Vec3) -> Result<Mesh, String> {
    let (right, up) = toward_viewer.any_orthonormal_pair();
    let points: Vec<_> = form.points().collect();
    let front = points.iter().map(|point| point.dot(toward_viewer)).fold(f32::MIN, f32::max);
    let corners = convex_outline(points.iter().map(|point| Vec2::new(point.dot(right), point.dot(up))).collect());

    let (mut data, count) = (MeshData::default(), corners.len());
    let inward = |edge: usize| (corners[(edge + 1) % count] - corners[edge % count]).perp().normalize_or_zero();
    for (index, corner) in corners.iter().enumerate() {
        let (before, after) = (inward(index + count - 1), inward(index));
        let mitre = ((before + after) / (1.0 + before.dot(after)).max(f32::EPSILON)).clamp_length_max(MAX_MITRE);
        data.positions.extend([(right * corner.x + up * corner.y + toward_viewer * front).to_array(); 2]);
        data.normals.extend([[0.0; 3], (right * mitre.x + up * mitre.y).into()]);
        let [this, next] = [index, (index + 1) % count].map(|corner| 2 * corner as u32);
        data.triangles.extend([[this, next, next + 1], [this, next + 1, this + 1]]);
    }
    Mesh::from_data(&data)
}

/// Counter-clockwise, by Andrew's monotone chain. Points that differ only by rounding count as one.
fn convex_outline(mut points: Vec<Vec2>) -> Vec<Vec2> {
    let grain = 1e-5 * points.iter().map(|point| point.length()).fold(f32::MIN_POSITIVE, f32::max);
    points.iter_mut().for_each(|point| *point = (*point / grain).round() * grain + 0.0);
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let half = |points: &mut dyn Iterator<Item = &Vec2>| {
        let mut chain: Vec<Vec2> = Vec::new();
        for &point in points {
            while matches!(chain[..], [.., a, b] if (b - a).perp_dot(point - b) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}
