//! glTF and GLB, turned from Y up to Z up as RViz does.
//!
//! Only the gltf crate's JSON types are used: its validator and its readers panic on a bad index or count.

mod buffers;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat4, DQuat, DVec4, Mat4, Quat, Vec3};
use gltf::json::material::AlphaMode;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Node, Root};
use tickd_proto::{Fault, MeshData};

use super::surface::{self, Decoded, Material, Surface, Texture};
use super::{check_triangles, color, corrupt, endless_nodes, lenient_text, percent_decoded, polygon, unsupported};
use crate::limits::{MAX_NODE_DEPTH, MAX_NODE_VISITS};
use crate::{Context, File};
use buffers::Buffers;

const Z_UP_FROM_Y_UP: DMat4 = DMat4::from_cols(DVec4::X, DVec4::Z, DVec4::NEG_Y, DVec4::W);
const GLB_HEADER_BYTES: usize = 12;

pub fn decode(context: &Context, file: &File) -> Result<Decoded, Fault> {
    let (json, blob) = if file.bytes.starts_with(b"glTF") { split_glb(file)? } else { (lenient_text(file), &[][..]) };
    let root = Root::from_str(&json)
        .map_err(|error| corrupt(file, format_args!("it is truncated, or not glTF 2: {error}")))?;
    if root.extensions_required.iter().any(|name| name.ends_with("_compression")) {
        let problem = "its triangles are compressed with Draco or meshopt";
        return Err(unsupported(file, problem).with_remedy("export it without compression"));
    }
    let buffers = Buffers::load(context, file, &root, blob)?;
    let (materials, surfaces) = Default::default();
    let is_listing = context.files.is_listing();
    let mut walk = Walk { file, root: &root, buffers, is_listing, materials, surfaces, visits: 0, elements: 0 };
    let scene = root.scenes.get(root.scene.map_or(0, |index| index.value()));
    for &node in scene.iter().flat_map(|scene| &scene.nodes) {
        walk.node(node, Z_UP_FROM_Y_UP, 0)?;
    }
    if scene.is_none() {
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).try_for_each(|it| walk.primitive(it, Z_UP_FROM_Y_UP))?;
    }
    Ok(Decoded { surfaces: walk.surfaces, ..Decoded::default() })
}

/// The JSON and the binary chunk.
fn split_glb(file: &File) -> Result<(String, &[u8]), Fault> {
    fn chunk<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
        let length = u32::from_le_bytes(*rest.split_off(..8)?.first_chunk()?);
        rest.split_off(..length as usize)
    }
    let truncated = || corrupt(file, "it is truncated: it ends inside a GLB chunk");
    let mut rest = file.bytes.get(GLB_HEADER_BYTES..).ok_or_else(truncated)?;
    let json = chunk(&mut rest).ok_or_else(truncated)?;
    let blob = if rest.is_empty() { rest } else { chunk(&mut rest).ok_or_else(truncated)? };
    Ok((String::from_utf8_lossy(json).trim_end_matches('\0').to_owned(), blob))
}

/// A walk down the scene's nodes, which gathers their surfaces.
struct Walk<'a> {
    file: &'a File,
    root: &'a Root,
    buffers: Buffers<'a>,
    is_listing: bool,
    materials: HashMap<usize, Material>,
    surfaces: Vec<Surface>,
    visits: usize,
    /// Triangles, or vertices where those are more.
    elements: usize,
}

impl Walk<'_> {
    fn visit(&mut self, depth: usize) -> Result<(), Fault> {
        self.visits += 1;
        if depth > MAX_NODE_DEPTH || self.visits > MAX_NODE_VISITS { Err(endless_nodes(self.file)) } else { Ok(()) }
    }

    fn node(&mut self, index: Index<Node>, mesh_from_parent: DMat4, depth: usize) -> Result<(), Fault> {
        self.visit(depth)?;
        let node = self.root.get(index).ok_or_else(|| corrupt(self.file, format_args!("it has no node {index}")))?;
        let mesh_from_node = mesh_from_parent * transform(node);
        if let Some(index) = node.mesh {
            let mesh =
                self.root.get(index).ok_or_else(|| corrupt(self.file, format_args!("it has no mesh {index}")))?;
            mesh.primitives.iter().try_for_each(|primitive| self.primitive(primitive, mesh_from_node))?;
        }
        node.children.iter().flatten().try_for_each(|&child| self.node(child, mesh_from_node, depth + 1))
    }

    fn primitive(&mut self, primitive: &Primitive, transform: DMat4) -> Result<(), Fault> {
        self.visit(0)?;
        let data = if self.is_listing { MeshData::default() } else { self.triangles(primitive)? };
        self.elements += data.triangles.len().max(data.positions.len());
        check_triangles(self.file, self.elements)?;
        let material = primitive.material.map_or_else(Material::default, |index| {
            if !self.materials.contains_key(&index.value()) {
                self.materials.insert(index.value(), self.material(index).unwrap_or_default());
            }
            self.materials[&index.value()].clone()
        });
        self.surfaces.push(Surface { data: surface::transformed(data, transform), material, object: 0 });
        Ok(())
    }

    fn triangles(&self, primitive: &Primitive) -> Result<MeshData, Fault> {
        let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
        let positions = self.buffers.floats(attribute(Semantic::Positions))?;
        let indices = match primitive.indices {
            Some(accessor) => self.buffers.indices(accessor)?,
            None => (0..positions.len() as u32).collect(),
        };
        let triangles: Vec<_> = match primitive.mode {
            Valid(Mode::Triangles) => indices.as_chunks().0.to_vec(),
            Valid(Mode::TriangleStrip) => polygon::strip(&indices).collect(),
            Valid(Mode::TriangleFan) => polygon::fan(&indices).collect(),
            _ => Vec::new(),
        };
        if triangles.is_empty() {
            return Ok(MeshData::default());
        }
        let normals = self.buffers.floats(attribute(Semantic::Normals))?;
        let texture =
            primitive.material.and_then(|it| self.root.get(it)?.pbr_metallic_roughness.base_color_texture.as_ref());
        let uvs = self.buffers.floats(attribute(Semantic::TexCoords(texture.map_or(0, |it| it.tex_coord))))?;
        Ok(MeshData { positions, triangles, normals, uvs })
    }

    fn material(&self, index: Index<gltf::json::Material>) -> Option<Material> {
        let material = self.root.get(index)?;
        let base = &material.pbr_metallic_roughness;
        let [red, green, blue, alpha] = base.base_color_factor.0.map(f64::from);
        let alpha = if material.alpha_mode == Valid(AlphaMode::Blend) { alpha } else { 1.0 };
        let color = Some(color([srgb(red), srgb(green), srgb(blue), alpha]));
        let texture = base.base_color_texture.as_ref().and_then(|info| {
            let image = self.root.get(self.root.get(info.index)?.source)?;
            let bytes: Arc<[u8]> = match &image.uri {
                Some(uri) if !uri.starts_with("data:") => {
                    return Some(Texture::File { referrer: self.file.path.clone(), name: percent_decoded(uri) });
                }
                _ if self.is_listing => return None,
                Some(uri) => buffers::data_uri(uri).unwrap_or_default().into(),
                None => self.buffers.view(image.buffer_view?).unwrap_or_default().into(),
            };
            Some(Texture::Embedded(bytes))
        });
        Some(Material { name: None, color, tint: color, texture })
    }
}

/// From a node's frame to its parent's.
fn transform(node: &Node) -> DMat4 {
    if let Some(matrix) = &node.matrix {
        return Mat4::from_cols_array(matrix).as_dmat4();
    }
    let rotation = node.rotation.and_then(|it| DVec4::from(Quat::from_array(it.0).as_dquat()).try_normalize());
    DMat4::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        node.translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
    )
}

/// glTF's factors are linear.
fn srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
