//! What every mesh decoder produces, and the ways of putting it together.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat3, DMat4, Vec3};
use tickd_proto::v1::Color;
use tickd_proto::{Fault, MeshData};

use super::polygon;

#[derive(Debug, Default)]
pub struct Decoded {
    pub surfaces: Vec<Surface>,
    /// The MTL files that it names.
    pub material_libraries: Vec<String>,
    /// A sign that the file is damaged, though it could be read.
    pub doubt: Option<Fault>,
}

#[derive(Clone, Debug, Default)]
pub struct Surface {
    pub data: MeshData,
    pub material: Material,
    /// Which of an OBJ's objects it belongs to.
    pub object: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Material {
    /// Set for one that a material library defines.
    pub name: Option<String>,
    /// For when it has no texture.
    pub color: Option<Color>,
    /// Multiplies the texture.
    pub tint: Option<Color>,
    pub texture: Option<Texture>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Texture {
    File { referrer: String, name: String },
    Embedded(Arc<[u8]>),
}

/// The arrays that the corners of an OBJ's or DAE's faces point into. (0, 0) is a texture's bottom left.
#[derive(Clone, Copy)]
pub struct Arrays<'a> {
    pub positions: &'a [[f32; 3]],
    pub normals: &'a [[f32; 3]],
    pub uvs: &'a [[f32; 2]],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Corner {
    pub position: usize,
    pub normal: Option<usize>,
    pub uv: Option<usize>,
}

/// Turns faces whose corners have an index for each array into a mesh with one index for all.
#[derive(Default)]
pub struct Builder {
    data: MeshData,
    vertices: HashMap<Corner, u32>,
    face: Vec<u32>,
    has_uvs: bool,
}

impl Builder {
    /// `None` if a corner's position does not exist. A bad normal or texture coordinate only costs looks.
    pub fn face(&mut self, arrays: Arrays, corners: &[Corner]) -> Option<()> {
        self.face.clear();
        for &corner in corners {
            let position = *arrays.positions.get(corner.position)?;
            let data = &mut self.data;
            self.face.push(*self.vertices.entry(corner).or_insert_with(|| {
                let uv = corner.uv.and_then(|index| arrays.uvs.get(index)).filter(|[u, v]| (u + v).is_finite());
                self.has_uvs |= uv.is_some();
                data.uvs.push(uv.map_or([0.0; 2], |&[u, v]| [u, 1.0 - v]));
                data.normals.extend(corner.normal.and_then(|index| arrays.normals.get(index)));
                data.positions.push(position);
                data.positions.len() as u32 - 1
            }));
        }
        polygon::triangulate(&self.face, &self.data.positions, &mut self.data.triangles);
        Some(())
    }

    pub fn finish(mut self) -> MeshData {
        if !self.has_uvs {
            self.data.uvs.clear();
        }
        normalize(&mut self.data);
        self.data
    }
}

/// Makes the normals unit ones, or drops them unless every vertex has one.
fn normalize(data: &mut MeshData) {
    let units = data.normals.iter().map(|&normal| Some(Vec3::from(normal).try_normalize()?.to_array()));
    data.normals = units.collect::<Option<Vec<_>>>().filter(|it| it.len() == data.positions.len()).unwrap_or_default();
}

/// A placeholder may be a point or a line.
pub fn has_area(data: &MeshData) -> bool {
    data.triangles.iter().any(|triangle| {
        let [a, b, c] = triangle.map(|index| Vec3::from(data.positions[index as usize]).as_dvec3());
        (b - a).cross(c - a).length_squared() > 0.0
    })
}

pub fn transformed(mut data: MeshData, transform: DMat4) -> MeshData {
    for position in &mut data.positions {
        *position = transform.transform_point3(Vec3::from(*position).as_dvec3()).as_vec3().to_array();
    }
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = DMat3::from_mat4(transform);
    let handedness = x.cross(y).dot(z).signum();
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness;
    for normal in &mut data.normals {
        *normal = (cofactors * Vec3::from(*normal).as_dvec3()).normalize_or_zero().as_vec3().to_array();
    }
    normalize(&mut data);
    if handedness < 0.0 {
        data.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    data
}

/// Builds a mesh of positions alone, in which equal positions are one vertex.
#[derive(Default)]
pub struct Welder {
    pub data: MeshData,
    vertices: HashMap<[u32; 3], u32>,
}

impl Welder {
    pub fn triangle(&mut self, corners: [[f32; 3]; 3]) {
        let triangle = corners.map(|position| self.vertex(position));
        self.data.triangles.push(triangle);
    }

    fn vertex(&mut self, position: [f32; 3]) -> u32 {
        // Adding zero turns -0 into 0.
        let position = position.map(|part| part + 0.0);
        *self.vertices.entry(position.map(f32::to_bits)).or_insert_with(|| {
            self.data.positions.push(position);
            self.data.positions.len() as u32 - 1
        })
    }
}

pub fn weld(surfaces: &[Surface]) -> MeshData {
    let mut welder = Welder::default();
    for Surface { data, .. } in surfaces {
        let mut welded = vec![None; data.positions.len()];
        for triangle in &data.triangles {
            let triangle = triangle.map(|index| {
                *welded[index as usize].get_or_insert_with(|| welder.vertex(data.positions[index as usize]))
            });
            welder.data.triangles.push(triangle);
        }
    }
    welder.data
}

/// Joins the surfaces that share a material and have the same columns, in the order in which they first appear.
pub fn by_material(surfaces: &[Surface]) -> Vec<(&Material, MeshData)> {
    let mut groups: Vec<(&Material, MeshData)> = Vec::new();
    let mut indices = HashMap::new();
    for Surface { data, material, .. } in surfaces {
        let index = *indices.entry((material, data.normals.is_empty(), data.uvs.is_empty())).or_insert_with(|| {
            groups.push((material, MeshData::default()));
            groups.len() - 1
        });
        let group = &mut groups[index].1;
        let first = group.positions.len() as u32;
        group.triangles.extend(data.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
        group.positions.extend(&data.positions);
        group.normals.extend(&data.normals);
        group.uvs.extend(&data.uvs);
    }
    groups
}
