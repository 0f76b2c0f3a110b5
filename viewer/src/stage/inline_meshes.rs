//! Meshes for what a description spells out: hulls, heightfields, borders and the wires of colliders.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use glam::Vec3;
use tickd_client::{MeshData, v1};

use super::{border, form::Form, wire};
use crate::render::{Handle, Mesh, Primitive};

/// How far a planar terrain's front reaches below its lowest point, as a share of its width.
const FRONT_DEPTH: f32 = 0.005;

/// By a hash of the shape, so that equal shapes share a mesh, and a spawn does not build a terrain again.
#[derive(Debug, Default)]
pub struct InlineMeshes {
    used: HashMap<u64, Option<Handle<Mesh>>>,
    earlier: HashMap<u64, Option<Handle<Mesh>>>,
    planar: bool,
}

impl InlineMeshes {
    /// Starts on another description. Meshes that two in a row do not use are dropped.
    pub fn next(self, planar: bool) -> Self {
        Self { used: HashMap::new(), earlier: self.used, planar }
    }

    pub fn hull(&mut self, hull: &v1::Hull) -> Option<Handle<Mesh>> {
        let positions: Vec<_> = hull.points.iter().map(|point| point.to_array().map(|metres| metres as f32)).collect();
        self.cached(hash((bits(positions.as_flattened()), &hull.triangles)), || {
            let triangles = hull.triangles.as_chunks().0.to_vec();
            let is_flat = triangles.len() < 4;
            Ok(Mesh {
                two_sided: is_flat,
                ..Mesh::from_data(&MeshData { positions, triangles, ..Default::default() })?
            })
        })
    }

    pub fn heightfield(&mut self, field: &v1::Heightfield) -> Option<Handle<Mesh>> {
        let key =
            hash((field.columns, field.rows, field.size_x.to_bits(), field.size_y.to_bits(), bits(&field.heights)));
        let planar = self.planar;
        self.cached(hash((key, planar)), || {
            let mut data = terrain(field).ok_or("its heights do not fill its grid")?;
            if planar {
                add_front(&mut data, field);
            }
            Mesh::from_data(&data)
        })
    }

    /// The band round a convex shape, which is to be placed as the shape is.
    pub fn border(&mut self, form: &Form, toward_viewer: Vec3) -> Option<Form> {
        // Bodies that are turned in their plane face the viewer alike, but for rounding.
        let facing = (toward_viewer * 1e4).round().as_ivec3();
        // Seen along an axis, these have the same corners at every size, so one band serves them all.
        let scales = form.primitive.is_some_and(|it| it != Primitive::Cone) && facing.abs().element_sum() == 10_000;
        let model = if scales {
            &Form { scale: Vec3::ONE, stretch: form.stretch.ceil().min(1.0), ..form.clone() }
        } else {
            form
        };
        let key = hash((&model.mesh, bits(&model.scale.to_array()), model.stretch.to_bits(), facing, scales));
        let mesh = self.cached(key, || {
            let mut band = border::band(model, facing.as_vec3().normalize_or(Vec3::NEG_Y))?;
            for vertex in band.vertices.iter_mut().filter(|_| scales) {
                vertex.end = model.stretch * vertex.position[2].signum();
                vertex.position[2] -= vertex.end;
            }
            Ok(band)
        })?;
        Some(if scales { Form { primitive: None, mesh, ..*form } } else { Form::own(mesh, Vec3::ONE) })
    }

    /// The lines of a shape's edges: with `as_hull`, those of its convex hull.
    pub fn wire(&mut self, form: &Form, as_hull: bool) -> Option<Handle<Mesh>> {
        self.cached(hash((&form.mesh, as_hull)), || match form.primitive {
            Some(primitive) => Ok(wire::of_primitive(primitive)),
            None if as_hull => wire::of_hull(&form.mesh),
            None => Ok(wire::of_mesh(&form.mesh)),
        })
    }

    fn cached(&mut self, key: u64, build: impl FnOnce() -> Result<Mesh, String>) -> Option<Handle<Mesh>> {
        let warn = |reason: &String| tracing::warn!("cannot show a shape: {reason}");
        let build = || build().inspect_err(warn).ok().filter(|mesh| !mesh.indices.is_empty()).map(Handle::new);
        self.used.entry(key).or_insert_with(|| self.earlier.remove(&key).unwrap_or_else(build)).clone()
    }
}

fn hash(content: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    hasher.finish()
}

fn bits(numbers: &[f32]) -> &[u32] {
    bytemuck::cast_slice(numbers)
}

/// The same triangles as the physics has: a cell's diagonal runs from its (-X, +Y) corner to its (+X, -Y) corner.
fn terrain(field: &v1::Heightfield) -> Option<MeshData> {
    let v1::Heightfield { columns, rows, ref heights, size_x, size_y } = *field;
    if columns < 2 || rows < 2 || columns.checked_mul(rows)? as usize != heights.len() {
        return None;
    }
    let share = |column: u32, row: u32| [column as f32 / (columns - 1) as f32, row as f32 / (rows - 1) as f32];
    let point = |column: u32, row: u32| {
        let [x, y] = share(column, row);
        Vec3::new((x - 0.5) * size_x as f32, (y - 0.5) * size_y as f32, heights[(row * columns + column) as usize])
    };
    let mut data = MeshData::default();
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let along_x = point((column + 1).min(columns - 1), row) - point(column.saturating_sub(1), row);
        let along_y = point(column, (row + 1).min(rows - 1)) - point(column, row.saturating_sub(1));
        let [x, y] = share(column, row);
        data.positions.push(point(column, row).into());
        data.normals.push(along_x.cross(along_y).normalize_or_zero().into());
        data.uvs.push([x, 1.0 - y]);
        if column + 1 < columns && row + 1 < rows {
            let (near, far) = (row * columns + column, (row + 1) * columns + column);
            data.triangles.extend([[near, near + 1, far], [near + 1, far + 1, far]]);
        }
    }
    Some(data)
}

/// A planar scene sees a terrain edge on, where it has no area, so it gets a wall under its nearest row.
fn add_front(data: &mut MeshData, field: &v1::Heightfield) {
    let foot = field.heights.iter().copied().fold(f32::MAX, f32::min) - FRONT_DEPTH * field.size_x as f32;
    for column in 0..field.columns as usize {
        let ([x, y, z], next) = (data.positions[column], data.positions.len() as u32);
        data.positions.extend([[x, y, z], [x, y, foot]]);
        data.normals.extend([Vec3::NEG_Y.to_array(); 2]);
        data.uvs.extend([data.uvs[column]; 2]);
        if column > 0 {
            data.triangles.extend([[next - 2, next - 1, next + 1], [next - 2, next + 1, next]]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(heights: [f32; 4]) -> v1::Heightfield {
        v1::Heightfield { columns: 2, rows: 2, heights: heights.into(), size_x: 2.0, size_y: 4.0 }
    }

    #[test]
    fn a_cell_is_cut_as_the_physics_cuts_it_and_faces_up() {
        let data = terrain(&cell([1.0, 2.0, 3.0, 4.0])).unwrap();
        assert_eq!(data.triangles.len(), 2);
        for triangle in data.triangles {
            let corners = triangle.map(|index| data.positions[index as usize]);
            assert!(corners.contains(&[-1.0, 2.0, 3.0]) && corners.contains(&[1.0, -2.0, 2.0]), "{corners:?}");
            let [a, b, c] = corners.map(Vec3::from);
            assert!((b - a).cross(c - a).z > 0.0);
        }
    }

    #[test]
    fn a_terrain_is_built_once_while_it_stays_and_a_malformed_one_is_left_out() {
        let mut meshes = InlineMeshes::default();
        let first = meshes.heightfield(&cell([0.0; 4])).unwrap();
        meshes = meshes.next(false);
        assert_eq!(meshes.heightfield(&cell([0.0; 4])).unwrap(), first);
        assert_ne!(meshes.heightfield(&cell([1.0; 4])).unwrap(), first);
        assert_eq!(meshes.heightfield(&v1::Heightfield { rows: 3, ..cell([0.0; 4]) }), None);
    }
}
