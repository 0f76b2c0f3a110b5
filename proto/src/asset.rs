//! Files, meshes and images, named by their content.

use prost::Message;
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::xxh3_128;

use crate::v1::{Asset, Column, Mesh, asset::Kind};
use crate::{Fault, column};

/// The name of an uploaded file, in lower-case hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A mesh's columns as arrays.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshData {
    pub positions: Vec<[f32; 3]>,
    /// Counter-clockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Empty, or one for each position.
    pub normals: Vec<[f32; 3]>,
    /// Empty, or one for each position. (0, 0) is the image's top left.
    pub uvs: Vec<[f32; 2]>,
}

impl MeshData {
    /// Unpacks a mesh. What it gives has a triangle, finite positions and no index out of range.
    pub fn unpack(mesh: &Mesh) -> Result<Self, Fault> {
        let data = Self {
            positions: column::rows("positions", &mesh.positions)?.collect(),
            triangles: column::rows("triangles", &mesh.triangles)?.collect(),
            normals: if mesh.normals.is_some() { column::rows("normals", &mesh.normals)?.collect() } else { vec![] },
            uvs: if mesh.uvs.is_some() { column::rows("uvs", &mesh.uvs)?.collect() } else { vec![] },
        };
        data.check().map(|()| data)
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Fault> {
        let count = self.positions.len();
        let (field, problem) = match self {
            _ if self.triangles.is_empty() => ("triangles", "is empty"),
            _ if self.triangles.as_flattened().iter().any(|&index| index as usize >= count) => {
                ("triangles", "names a position that the mesh does not have")
            }
            _ if self.positions.as_flattened().iter().any(|part| !part.is_finite()) => ("positions", "must be finite"),
            _ if ![0, count].contains(&self.normals.len()) => ("normals", "must have one row for each position"),
            _ if ![0, count].contains(&self.uvs.len()) => ("uvs", "must have one row for each position"),
            _ => return Ok(()),
        };
        Err(Fault::invalid(field, problem))
    }
}

impl Asset {
    pub fn from_mesh(data: &MeshData) -> Self {
        let mesh = Mesh {
            positions: Some(Column::from_rows(data.positions.iter().copied())),
            triangles: Some(Column::from_rows(data.triangles.iter().copied())),
            normals: (!data.normals.is_empty()).then(|| Column::from_rows(data.normals.iter().copied())),
            uvs: (!data.uvs.is_empty()).then(|| Column::from_rows(data.uvs.iter().copied())),
        };
        Self::named_by_content(Kind::Mesh(mesh))
    }

    /// `file` is a PNG or a JPEG.
    pub fn from_image(file: Vec<u8>) -> Self {
        Self::named_by_content(Kind::Image(file))
    }

    #[doc(hidden)]
    pub fn named_by_content(kind: Kind) -> Self {
        let hash = match &kind {
            Kind::Mesh(mesh) => xxh3_128(&mesh.encode_to_vec()),
            Kind::Image(file) => xxh3_128(file),
        };
        Self { id: format!("{hash:032x}"), kind: Some(kind) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn triangle() -> MeshData {
        let positions = vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        MeshData { positions, triangles: vec![[0, 1, 2]], uvs: vec![[0.5; 2]; 3], ..Default::default() }
    }

    fn round_trip(data: &MeshData) -> Result<MeshData, Fault> {
        let Some(Kind::Mesh(mesh)) = Asset::from_mesh(data).kind else { panic!("not a mesh") };
        MeshData::unpack(&mesh)
    }

    #[test]
    fn a_mesh_survives_packing_and_a_bad_index_does_not() {
        assert_eq!(round_trip(&triangle()), Ok(triangle()));
        assert_eq!(
            round_trip(&MeshData { triangles: vec![[0, 1, 3]], ..triangle() }).unwrap_err().field(),
            "triangles"
        );
    }

    #[test]
    fn a_file_is_named_by_its_sha256() {
        assert_eq!(sha256(b"abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    }
}
