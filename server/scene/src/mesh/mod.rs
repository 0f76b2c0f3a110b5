//! Mesh and image files.

mod dae;
mod gltf;
mod image;
mod library;
mod mtl;
mod obj;
mod polygon;
mod stl;
mod surface;

use std::fmt::Display;

use tickd_proto::limits::{HEIGHTFIELD_SAMPLES, TRIANGLES};
use tickd_proto::v1::{Asset, Color};
use tickd_proto::{Fault, FaultKind, MeshData, printable};

pub use image::check_pixels;
pub use library::{Library, StoredPart};
use surface::{Decoded, Material, Surface, Texture};

use crate::limits::MAX_PATHS_SHOWN;
use crate::{Context, File};

/// The triangles of a mesh file that share one material.
struct Part {
    data: MeshData,
    color: Option<Color>,
    texture: Option<Asset>,
}

/// The mesh that the file at `referrer` calls `name`, whole and with no material. It keeps its normals and texture
/// coordinates if all of its triangles have them.
pub fn load_surface(context: &Context, referrer: &str, name: &str) -> Result<MeshData, Fault> {
    let file = open(context, referrer, name)?;
    let mut decoded = decode(context, &file, name)?;
    decoded.surfaces.retain(|surface| !surface.data.triangles.is_empty());
    decoded.surfaces.iter_mut().for_each(|surface| surface.material = Material::default());
    match <[_; 1]>::try_from(surface::by_material(&decoded.surfaces)) {
        Ok([(_, data)]) => Ok(data),
        Err(_) => solid(context, &file, &decoded),
    }
}

/// The image that the file at `referrer` calls `name`, as a PNG or JPEG asset.
pub fn load_image(context: &Context, referrer: &str, name: &str) -> Result<Asset, Fault> {
    let file = open(context, referrer, name)?;
    if context.files.is_listing() {
        return Ok(Asset::default());
    }
    image_asset(context, &file, &file.bytes)
}

/// `bytes` are the file, or lie within it.
fn image_asset(context: &Context, file: &File, bytes: &[u8]) -> Result<Asset, Fault> {
    check_pixels(bytes).map_err(|fault| context.budget.note(of_file(file, &fault)))?;
    image::asset(bytes).map_err(|problem| corrupt(file, problem))
}

/// Before an image is decoded as a heightfield.
pub fn spend_on_heightfield(context: &Context, file: &File) -> Result<(), Fault> {
    let (width, height) = image::dimensions(&file.bytes).unwrap_or_default();
    let samples = u64::from(width) * u64::from(height);
    HEIGHTFIELD_SAMPLES.check(samples).map_err(|fault| context.budget.note(of_file(file, &fault)))?;
    context.budget.spend_body_bytes(samples as usize * size_of::<f32>())
}

/// Whether a fault says that a file could not be had or is of a kind that is not read, rather than that it is broken.
pub fn is_unavailable(fault: &Fault) -> bool {
    matches!(fault.kind(), FaultKind::NotFound | FaultKind::FailedPrecondition)
}

/// A file that is missing is `NotFound`, and lists the paths tried.
pub fn open(context: &Context, referrer: &str, name: &str) -> Result<File, Fault> {
    context.budget.check()?;
    let file = context.files.open(referrer, name).map_err(|missing| {
        let mut tried: Vec<_> = missing.tried.iter().take(MAX_PATHS_SHOWN).map(|path| printable(path)).collect();
        if missing.tried.len() > tried.len() {
            tried.push(format!("and {} more", missing.tried.len() - tried.len()));
        }
        let tried = if tried.is_empty() { String::new() } else { format!(" (tried {})", tried.join(", ")) };
        Fault::new(FaultKind::NotFound, format!("\"{}\" was not found{tried}", printable(name)))
    })?;
    context.budget.open(&file)?;
    if file.bytes.starts_with(b"version https://git-lfs") {
        return Err(unsupported(&file, "it is only a Git LFS pointer").with_remedy("run `git lfs pull`"));
    }
    Ok(file)
}

/// In lower case.
fn extension(name: &str) -> String {
    name.rsplit('.').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub fn is_gltf(name: &str) -> bool {
    matches!(extension(name).as_str(), "gltf" | "glb")
}

/// While files are only being listed, this gives materials and no triangles.
fn decode(context: &Context, file: &File, name: &str) -> Result<Decoded, Fault> {
    let is_listing = context.files.is_listing();
    if file.bytes.is_empty() {
        return Err(corrupt(file, "the file is empty"));
    }
    let decoded = match extension(name).as_str() {
        "stl" | "stla" | "stlb" if is_listing => Ok(Decoded::default()),
        "stl" | "stla" | "stlb" => stl::decode(file),
        "obj" => obj::decode(file, is_listing),
        "dae" => dae::decode(file, is_listing),
        "gltf" | "glb" => gltf::decode(context, file),
        _ => {
            return Err(unsupported(file, "this kind of mesh is not read").with_remedy("use STL, OBJ, DAE or glTF"));
        }
    };
    let mut decoded = decoded.map_err(|fault| context.budget.note(fault))?;
    for Surface { data, .. } in decoded.surfaces.iter_mut().filter(|surface| !surface.data.triangles.is_empty()) {
        context.budget.spend_on_mesh(data)?;
        data.check().map_err(|fault| corrupt(file, format_args!("its {} {}", fault.field(), fault.problem())))?;
        if !surface::has_area(data) {
            *data = MeshData::default();
        }
    }
    Ok(decoded)
}

fn solid(context: &Context, file: &File, decoded: &Decoded) -> Result<MeshData, Fault> {
    let data = surface::weld(&decoded.surfaces);
    if data.triangles.is_empty() && !context.files.is_listing() {
        return Err(corrupt(file, "it has no triangles"));
    }
    Ok(data)
}

/// Gathers a mesh's triangles by material, and fetches the materials and textures.
fn parts(context: &Context, file: &File, decoded: &Decoded, warnings: &mut Vec<Fault>) -> Vec<Part> {
    warnings.extend(decoded.doubt.clone());
    let named = mtl::load(context, file, &decoded.material_libraries, warnings);
    let mut parts = Vec::new();
    for (material, data) in surface::by_material(&decoded.surfaces) {
        let material = material.name.as_ref().and_then(|name| named.get(name).or(only(&named))).unwrap_or(material);
        let texture = material.texture.as_ref().and_then(|texture| {
            let asset = match texture {
                Texture::File { referrer, name } => load_image(context, referrer, name),
                Texture::Embedded(bytes) => image_asset(context, file, bytes),
            };
            asset.map_err(|fault| warnings.push(left_out(file, "a texture", &fault))).ok()
        });
        if !data.triangles.is_empty() {
            let texture = texture.filter(|_| !data.uvs.is_empty());
            let color = if texture.is_some() { Some(material.tint.unwrap_or(WHITE)) } else { material.color };
            parts.push(Part { data, color, texture });
        }
    }
    parts
}

/// Exporters often spell a lone material's name one way in the OBJ and another in the MTL.
fn only(named: &mtl::Materials) -> Option<&Material> {
    named.values().next().filter(|_| named.len() == 1)
}

pub const WHITE: Color = Color { red: 255, green: 255, blue: 255, alpha: None };

/// From red, green, blue and alpha, each 0 to 1.
pub fn color(channels: [f64; 4]) -> Color {
    let [red, green, blue, alpha] = channels.map(|channel| (channel.clamp(0.0, 1.0) * 255.0).round() as u32);
    Color { red, green, blue, alpha: (alpha < 255).then_some(alpha) }
}

/// The path is part of the problem, so that a caller can give the fault the place that names the file.
fn corrupt(file: &File, problem: impl Display) -> Fault {
    Fault::invalid("", format!("{}: {problem}", printable(&file.path)))
}

fn corrupt_at(file: &File, line: impl Display, problem: impl Display) -> Fault {
    Fault::invalid("", format!("{}:{line}: {problem}", printable(&file.path)))
}

fn unsupported(file: &File, problem: &str) -> Fault {
    Fault::new(FaultKind::FailedPrecondition, corrupt(file, problem).problem())
}

fn left_out(file: &File, what: &str, cause: &Fault) -> Fault {
    Fault::new(cause.kind(), corrupt(file, format_args!("{what} is left out: {cause}")).problem())
}

fn check_triangles(file: &File, count: usize) -> Result<(), Fault> {
    TRIANGLES.check(count).map_err(|fault| of_file(file, &fault))
}

fn of_file(file: &File, fault: &Fault) -> Fault {
    let what = if fault.value().is_empty() { String::new() } else { format!("{}: ", fault.value()) };
    let problem = corrupt(file, format_args!("{what}{}", fault.problem()));
    Fault::new(fault.kind(), problem.problem()).with_remedy(fault.remedy())
}

fn endless_nodes(file: &File) -> Fault {
    corrupt(file, "its nodes form a cycle, or are too many")
}

/// A name as a URI spells it, with each `%20` and the like undone.
fn percent_decoded(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8().as_deref().unwrap_or(uri).to_owned()
}

/// A text mesh's text. Its names and comments are often in some 8-bit encoding.
fn lenient_text(file: &File) -> String {
    file.text().unwrap_or_else(|_| crate::text::decode_as(encoding_rs::WINDOWS_1252, &file.bytes))
}

/// A number of a text mesh, which some exporters write with their locale's decimal comma.
fn number(word: &str) -> Option<f32> {
    word.parse().ok().or_else(|| word.replace(',', ".").parse().ok())
}

/// The next `N` words as numbers.
fn numbers<'a, const N: usize>(words: &mut impl Iterator<Item = &'a str>) -> Option<[f32; N]> {
    let mut numbers = [0.0; N];
    for slot in &mut numbers {
        *slot = number(words.next()?)?;
    }
    Some(numbers)
}
