//! Mesh and image files.

use tickd_proto::v1::{Asset, Color};
use tickd_proto::{Fault, MeshData};

use crate::Context;

/// The triangles of a mesh file that share one material.
pub struct Part {
    pub data: MeshData,
    pub color: Option<Color>,
    pub texture: Option<Asset>,
}

/// Decodes the mesh that the file at `referrer` calls `name`, with its materials. A missing material or texture is a
/// warning. A missing mesh is `NotFound`, and lists the paths tried.
pub fn load_visual(
    _context: &Context,
    _referrer: &str,
    _name: &str,
    _warnings: &mut Vec<Fault>,
) -> Result<Vec<Part>, Fault> {
    Err(Fault::invalid("", "meshes cannot be read yet"))
}

/// As `load_visual`, but as one mesh of positions and triangles alone, asking for no material.
pub fn load_collision(_context: &Context, _referrer: &str, _name: &str) -> Result<MeshData, Fault> {
    Err(Fault::invalid("", "meshes cannot be read yet"))
}

/// The image that the file at `referrer` calls `name`, as a PNG or JPEG asset.
pub fn load_image(_context: &Context, _referrer: &str, _name: &str) -> Result<Asset, Fault> {
    Err(Fault::invalid("", "images cannot be read yet"))
}
