//! Meshes of lines that trace a shape. Their indices come in pairs.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use tickd_client::MeshData;

use crate::render::{Mesh, Primitive, Vertex};

const SEGMENTS_PER_HALF_TURN: u32 = 18;
/// The cosine of the least angle between two faces that makes an edge of their seam.
const FLAT: f32 = 0.9995;

/// At the size of the primitive's own mesh, so that the same scale and stretch fit it.
pub fn of_primitive(primitive: Primitive) -> Mesh {
    let mut wire = Mesh::default();
    let ring = |z: f32| arc(0.0, 2).map(move |round| round.extend(z));
    let sides = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y];
    match primitive {
        Primitive::Box | Primitive::Plane | Primitive::Coil => return of_mesh(&primitive.mesh()),
        Primitive::Sphere | Primitive::Capsule => {
            let ends = if primitive == Primitive::Capsule { [1.0, -1.0] } else { [0.0; 2] };
            for across in [Vec3::X, Vec3::Y] {
                let cap = |from, end| arc(from, 1).map(move |round| (across * round.x + Vec3::Z * round.y, end));
                add_path(&mut wire, cap(0.0, ends[0]).chain(cap(PI, ends[1])).chain([(across, ends[0])]));
            }
            ends.into_iter().for_each(|end| add_path(&mut wire, ring(0.0).map(|point| (point, end))));
        }
        Primitive::Cylinder | Primitive::Cone => {
            let top = if primitive == Primitive::Cone { Vec3::Z } else { Vec3::ONE };
            add_path(&mut wire, ring(-1.0).map(|point| (point, 0.0)));
            add_path(&mut wire, ring(1.0).map(|point| (point * top, 0.0)));
            for side in sides {
                add_path(&mut wire, [side - Vec3::Z, (side + Vec3::Z) * top].into_iter().map(|point| (point, 0.0)));
            }
        }
    }
    wire
}

pub fn of_hull(mesh: &Mesh) -> Result<Mesh, String> {
    let points: Vec<_> = mesh.vertices.iter().map(|vertex| vertex.position.into()).collect();
    let (corners, triangles) = parry3d::transformation::try_convex_hull(&points).map_err(|error| error.to_string())?;
    let positions = corners.into_iter().map(Into::into).collect();
    Ok(of_mesh(&Mesh::from_data(&MeshData { positions, triangles, ..MeshData::default() })?))
}

/// Every edge but those that cross a flat face.
pub fn of_mesh(mesh: &Mesh) -> Mesh {
    let mut faces_by_edge: BTreeMap<[[u32; 3]; 2], Vec<Vec3>> = BTreeMap::new();
    for triangle in mesh.indices.as_chunks().0 {
        let [a, b, c] = triangle.map(|index| Vec3::from(mesh.vertices[index as usize].position));
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
        for edge in [[a, b], [b, c], [c, a]] {
            let mut ends = edge.map(|point| (point + 0.0).to_array().map(f32::to_bits));
            ends.sort_unstable();
            faces_by_edge.entry(ends).or_default().push(normal);
        }
    }
    let mut wire = Mesh::default();
    for (ends, faces) in faces_by_edge {
        if !matches!(faces[..], [one, other] if one.dot(other) > FLAT) {
            add_path(&mut wire, ends.into_iter().map(|bits| (bits.map(f32::from_bits).into(), 0.0)));
        }
    }
    wire
}

fn arc(from: f32, half_turns: u32) -> impl Iterator<Item = Vec2> {
    let angle = move |step| from + 0.5 * TAU * step as f32 / SEGMENTS_PER_HALF_TURN as f32;
    (0..=half_turns * SEGMENTS_PER_HALF_TURN).map(angle).map(Vec2::from_angle)
}

/// Each point comes with its `Vertex::end`.
fn add_path(wire: &mut Mesh, points: impl Iterator<Item = (Vec3, f32)>) {
    let first = wire.vertices.len() as u32;
    wire.vertices.extend(points.map(|(point, end)| Vertex { position: point.into(), end, ..Vertex::default() }));
    wire.indices.extend((first + 1..wire.vertices.len() as u32).flat_map(|index| [index - 1, index]));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_has_twelve_edges_and_so_has_its_hull_with_a_point_inside() {
        assert_eq!(of_primitive(Primitive::Box).indices.len(), 24);
        let vertices = Primitive::Box.mesh().vertices.iter().copied().chain([Vertex::default()]).collect();
        assert_eq!(of_hull(&Mesh { vertices, ..Mesh::default() }).unwrap().indices.len(), 24);
    }
}
