//! The `<geometry>` of a `<collision>` or a `<visual>`.

use glam::{DQuat, DVec3};
use glamx::DPose3;
use tickd_proto::Fault;
use tickd_proto::v1::{Plane, Round, shape::Kind};

use super::element::Element;
use super::xacro;
use crate::limits::LEAST_SIZE_M;

pub enum Geometry<'a> {
    Primitive(Kind),
    Mesh { element: Element<'a>, name: String, scale: [f64; 3] },
}

/// The shape of a `<collision>` or `<visual>`, and its pose on the link.
pub fn read(holder: Element) -> Result<Option<(Geometry, DPose3)>, Fault> {
    let left_out = |what: &str| {
        holder.note(format!("a <{}> {what}, and is left out", holder.tag()));
        Ok(None)
    };
    let shape =
        holder.child("geometry").and_then(|it| it.elements().find(|it| !matches!(&*it.tag(), "material" | "origin")));
    let Some(shape) = shape else { return left_out("has no geometry") };
    let mut pose = holder.origin()?;
    let tag = shape.tag();
    let size = |attribute| sizes(shape, attribute).map(|[size]| size);
    let kind = match tag.trim_start_matches("drake:") {
        "box" => solid(shape, sizes(shape, "size")?, 2).map(|size| Kind::Box(size.into())),
        "sphere" => solid(shape, [size("radius")?], 1).map(|[radius]| Kind::Sphere(radius)),
        "cylinder" => (solid(shape, [size("radius")?, size("radius")?, size("length")?], 2))
            .map(|[radius, _, length]| Kind::Cylinder(Round { radius, length })),
        "capsule" => {
            let length = size("length")?;
            solid(shape, [size("radius")?], 1).map(|[radius]| Kind::Capsule(Round { radius, length }))
        }
        "plane" => {
            let normal = shape.numbers("normal")?.map_or(DVec3::Z, DVec3::from).normalize_or(DVec3::Z);
            pose.rotation *= DQuat::from_rotation_arc(DVec3::Z, normal);
            Some(Kind::Plane(Plane {}))
        }
        "mesh" => {
            let Some(name) = shape.text("filename") else { return left_out("names no mesh file") };
            let (name, scale) = (xacro::resolve(shape, "filename", name)?.into_owned(), scale(shape)?);
            if scale.contains(&0.0) {
                return left_out("has a mesh scale of zero");
            }
            return Ok(Some((Geometry::Mesh { element: shape, name, scale }, pose)));
        }
        _ => return left_out(&format!("is a <{tag}>, which is not simulated")),
    };
    kind.map_or_else(|| left_out("has no size"), |kind| Ok(Some((Geometry::Primitive(kind), pose))))
}

fn sizes<const N: usize>(shape: Element, attribute: &str) -> Result<[f64; N], Fault> {
    let sizes = shape.numbers::<N>(attribute)?.ok_or_else(|| shape.lacks(attribute))?;
    if sizes.iter().any(|&size| size < 0.0) {
        shape.note("a negative size is taken as positive");
    }
    Ok(sizes.map(f64::abs))
}

/// Thickens a flat shape. One with fewer than `needed` real sizes is a placeholder.
fn solid<const N: usize>(shape: Element, sizes: [f64; N], needed: usize) -> Option<[f64; N]> {
    let real = sizes.iter().filter(|&&size| size >= LEAST_SIZE_M).count();
    if (needed..N).contains(&real) {
        shape.note("a shape with no thickness is given 0.01 mm");
    }
    (real >= needed).then(|| sizes.map(|size| size.max(LEAST_SIZE_M)))
}

/// PyBullet takes one number for all three.
fn scale(mesh: Element) -> Result<[f64; 3], Fault> {
    let is_single = mesh.text("scale").is_some_and(|text| text.parse::<f64>().is_ok());
    let scale = if is_single { mesh.number("scale")?.map(|scale| [scale; 3]) } else { mesh.numbers("scale")? };
    Ok(scale.unwrap_or([1.0; 3]))
}
