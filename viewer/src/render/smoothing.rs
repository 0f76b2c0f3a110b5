//! Normals for a mesh that has none, as one from an STL file: round where it is meant to be, and sharp at its edges.

use std::collections::HashMap;

use glam::Vec3;

use super::{Mesh, Vertex};
use crate::limits::{MAX_MESH_BUFFER_BYTES, MAX_SMOOTHED_FACES};

/// The cosine of 33 degrees. Faces that meet at less are one curved surface, as those of a 12-sided rod are.
const CREASE: f32 = 0.839;

/// One corner of one triangle.
struct Corner {
    place: [u32; 3],
    /// Where it is in the mesh's indices.
    slot: usize,
    normal: Vec3,
    weight: f32,
}

impl Mesh {
    /// One that has normals, or would grow too large, stays as it is.
    pub fn smoothed(self) -> Self {
        let has_normals = self.vertices.iter().any(|vertex| vertex.normal != [0.0; 3]);
        if has_normals || self.indices.len() * size_of::<Vertex>() > MAX_MESH_BUFFER_BYTES {
            return self;
        }
        let mut corners = self.corners();
        corners.sort_unstable_by_key(|corner| corner.place);
        let (mut vertices, mut indices, mut made) = (Vec::new(), self.indices.clone(), HashMap::new());
        for together in corners.chunk_by(|a, b| a.place == b.place) {
            let neighbours = if together.len() <= MAX_SMOOTHED_FACES { together } else { &[] };
            made.clear();
            for corner in together {
                let alike = neighbours.iter().filter(|other| other.normal.dot(corner.normal) > CREASE);
                let sum: Vec3 = alike.map(|other| other.normal * other.weight).sum();
                let (index, normal) = (self.indices[corner.slot], sum.normalize_or(corner.normal).to_array());
                indices[corner.slot] = *made.entry((index, normal.map(f32::to_bits))).or_insert_with(|| {
                    vertices.push(Vertex { normal, ..self.vertices[index as usize] });
                    vertices.len() as u32 - 1
                });
            }
        }
        Self { vertices, indices, ..self }
    }

    fn corners(&self) -> Vec<Corner> {
        let point = |slot: usize| Vec3::from(self.vertices[self.indices[slot] as usize].position);
        let corner = |slot: usize| {
            let [first, second] = [1, 2].map(|step| point(slot - slot % 3 + (slot + step) % 3) - point(slot));
            let facing = first.cross(second);
            // By area, so that a large flat face is not bent by its bevel. By angle, so that its cut makes no odds.
            let weight = facing.length() * facing.length().atan2(first.dot(second));
            let place = (point(slot) + 0.0).to_array().map(f32::to_bits);
            Corner { place, slot, normal: facing.normalize_or_zero(), weight }
        };
        (0..self.indices.len()).map(corner).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Primitive;

    #[test]
    fn a_bare_cylinder_gets_a_round_side_and_flat_ends() {
        let model = Primitive::Cylinder.mesh();
        let bare = |vertex: &Vertex| {
            let position = vertex.position.map(|metres| (metres * 1e4).round() / 1e4);
            Vertex { position, ..Vertex::default() }
        };
        let vertices = model.vertices.iter().map(bare).collect();
        let mesh = Mesh { vertices, indices: model.indices.clone(), ..Mesh::default() }.smoothed();
        for (&made, &true_one) in mesh.indices.iter().zip(&model.indices) {
            let made = Vec3::from(mesh.vertices[made as usize].normal);
            // The ends have triangles of no area at their middles.
            assert!(
                made == Vec3::ZERO || made.abs_diff_eq(model.vertices[true_one as usize].normal.into(), 1e-2),
                "{made}"
            );
        }
        assert!(mesh.vertices.iter().filter(|vertex| vertex.normal != [0.0; 3]).count() >= model.vertices.len() - 2);
    }
}
