//! Triangle meshes, as the renderer takes them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use tickd_client::MeshData;

use crate::limits::MAX_MESH_BUFFER_BYTES;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    /// Zero means that of the face.
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    /// How much of an instance's stretch moves it along Z, from -1 to 1.
    pub end: f32,
}

/// Triangles wind counter-clockwise, seen from outside.
#[derive(Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub has_uvs: bool,
    /// Whether the backs of its triangles show: it may be open, mirrored or wound carelessly.
    pub two_sided: bool,
    /// The lowest and the highest corner of a box that holds it.
    pub bounds: [Vec3; 2],
}

impl Mesh {
    /// The error says why it cannot be drawn.
    pub fn from_data(data: &MeshData) -> Result<Self, String> {
        data.check().map_err(|fault| fault.to_string())?;
        let bytes = (data.positions.len() * size_of::<Vertex>()).max(size_of_val(data.triangles.as_slice()));
        if bytes > MAX_MESH_BUFFER_BYTES {
            return Err(format!("it has too many triangles ({})", data.triangles.len()));
        }
        let vertex = |(index, &position): (usize, &[f32; 3])| Vertex {
            position,
            normal: data.normals.get(index).copied().unwrap_or_default(),
            uv: data.uvs.get(index).copied().unwrap_or_default(),
            end: 0.0,
        };
        let mut mesh = Self {
            vertices: data.positions.iter().enumerate().map(vertex).collect(),
            indices: data.triangles.as_flattened().to_vec(),
            has_uvs: !data.uvs.is_empty(),
            two_sided: true,
            ..Self::default()
        };
        mesh.measure();
        Ok(mesh)
    }

    pub(super) fn measure(&mut self) {
        let positions = self.vertices.iter().map(|vertex| Vec3::from(vertex.position));
        self.bounds = positions.fold([Vec3::MAX, Vec3::MIN], |[low, high], point| [low.min(point), high.max(point)]);
    }
}
