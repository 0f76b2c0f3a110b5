use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy, BvhNode};
use rapier3d::parry::transformation::try_convex_hull;
use tickd_proto::limits::HEIGHTFIELD_SAMPLES;
use tickd_proto::v1::{Asset, Heightfield, Hull, MeshCollision, MeshShape, Round, Shape, asset, shape::Kind};
use tickd_proto::{Fault, FaultKind, MeshData};

use super::values::{choice, name, number, required, vector};
use crate::layout::Layout;
use crate::limits::{COORDINATE_M, MESH_SCALE, SIZE_M};
use crate::math;

const IMAGE_SIGNATURES: [&[u8]; 2] = [b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"];

pub fn admit_shape(shape: Option<Shape>, layout: &Layout) -> Result<Shape, Fault> {
    let mut kind = required("shape", shape.and_then(|shape| shape.kind))?;
    let (field, checked) = match &mut kind {
        Kind::Box(extents) => ("box", vector("", Some(*extents), SIZE_M).map(drop)),
        Kind::Sphere(radius) => ("sphere", number("", *radius, SIZE_M).map(drop)),
        Kind::Capsule(round) => ("capsule", check_round(round, 0.0)),
        Kind::Cylinder(round) => ("cylinder", check_round(round, *SIZE_M.start())),
        Kind::Cone(round) => ("cone", check_round(round, *SIZE_M.start())),
        Kind::Plane(_) => ("plane", Ok(())),
        Kind::Hull(hull) => ("hull", admit_hull(hull)),
        Kind::Mesh(mesh) => ("mesh", admit_mesh(mesh, layout)),
        Kind::Heightfield(heightfield) => ("heightfield", check_heightfield(heightfield)),
    };
    checked.map(|()| kind.into()).map_err(|fault| fault.within(field).within("shape"))
}

fn check_round(round: &Round, least_length: f64) -> Result<(), Fault> {
    number("radius", round.radius, SIZE_M)?;
    number("length", round.length, least_length..=*SIZE_M.end()).map(drop)
}

fn admit_hull(hull: &mut Hull) -> Result<(), Fault> {
    for (index, &point) in hull.points.iter().enumerate() {
        vector("", Some(point), COORDINATE_M).map_err(|fault| fault.within(format_args!("points[{index}]")))?;
    }
    let points: Vec<_> = hull.points.iter().map(|&point| math::vector(Some(point)).as_vec3()).collect();
    let found = std::panic::catch_unwind(|| try_convex_hull(&points).ok()).ok().flatten();
    let (corners, faces) =
        found.ok_or_else(|| Fault::invalid("points", "must be at least three, and not in a line"))?;
    // parry gives the corners of a flat hull scaled and scaled back, so they are matched by distance.
    let tree = Bvh::from_iter(BvhBuildStrategy::Binned, points.iter().map(|&it| Aabb::new(it, it)).enumerate());
    let indices: Vec<u32> = corners.into_iter().map(|corner| nearest(&points, &tree, corner)).collect();
    hull.triangles = faces.into_iter().flatten().map(|corner| indices[corner as usize]).collect();
    Ok(())
}

/// The first, if several are equally near.
fn nearest(points: &[Vector], tree: &Bvh, to: Vector) -> u32 {
    let distance = |index: u32| points[index as usize].distance_squared(to);
    let to_box = |node: &BvhNode, _| to.clamp(node.mins(), node.maxs()).distance_squared(to);
    let Some((found, least)) = tree.find_best(f32::MAX, to_box, |index, _| Some(distance(index))) else { return 0 };
    tree.leaves(|node| to_box(node, least) <= least).filter(|&index| distance(index) == least).min().unwrap_or(found)
}

fn admit_mesh(mesh: &mut MeshShape, layout: &Layout) -> Result<(), Fault> {
    if !matches!(layout.find_asset("asset", &mesh.asset)?.kind, Some(asset::Kind::Mesh(_))) {
        return Err(Fault::invalid("asset", "is an image, not a mesh").with_text(&mesh.asset));
    }
    let scale = *mesh.scale.get_or_insert([1.0; 3].into());
    vector("scale", Some(scale.to_array().map(f64::abs).into()), MESH_SCALE)?;
    if choice::<MeshCollision>("collision", mesh.collision)? == MeshCollision::Unspecified {
        mesh.set_collision(MeshCollision::Hull);
    }
    Ok(())
}

fn check_heightfield(field: &Heightfield) -> Result<(), Fault> {
    let columns = number("columns", field.columns.into(), 2.0..=u32::MAX.into())?;
    let rows = number("rows", field.rows.into(), 2.0..=u32::MAX.into())?;
    HEIGHTFIELD_SAMPLES.check(u64::from(field.columns) * u64::from(field.rows))?;
    if field.heights.len() as f64 != columns * rows {
        let problem = format!("must hold {columns} x {rows} numbers, but holds {}", field.heights.len());
        return Err(Fault::invalid("heights", problem));
    }
    field.heights.iter().try_for_each(|&height| number("heights", height.into(), COORDINATE_M).map(drop))?;
    number("size_x", field.size_x, SIZE_M)?;
    number("size_y", field.size_y, SIZE_M).map(drop)
}

/// An empty id is no image.
pub fn check_image(field: &str, id: &str, layout: &Layout) -> Result<(), Fault> {
    if id.is_empty() || matches!(layout.find_asset(field, id)?.kind, Some(asset::Kind::Image(_))) {
        return Ok(());
    }
    Err(Fault::invalid(field, "is a mesh, not an image").with_text(id))
}

pub fn admit_asset(asset: Asset, layout: &mut Layout) -> Result<(), Fault> {
    name("id", &asset.id)?;
    if let Some(held) = layout.assets.get(&asset.id) {
        let clash = || Fault::new(FaultKind::AlreadyExists, "a different asset has this id").within("id");
        return if **held == asset { Ok(()) } else { Err(clash().with_text(&asset.id)) };
    }
    match required("mesh", asset.kind.as_ref())? {
        asset::Kind::Mesh(mesh) => drop(MeshData::unpack(mesh).map_err(|fault| fault.within("mesh"))?),
        asset::Kind::Image(file) if IMAGE_SIGNATURES.iter().any(|start| file.starts_with(start)) => {}
        asset::Kind::Image(_) => return Err(Fault::invalid("image", "is not a PNG or JPEG file")),
    }
    layout.add_asset(asset.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hull_names_each_corner_by_its_first_point_whether_it_is_flat_or_not() {
        for height in [0.0, 0.7] {
            let rim = (0..50).map(|it| f64::from(it) * std::f64::consts::TAU / 50.0);
            let rim = rim.map(|angle| [3.0 + angle.cos(), angle.sin(), 0.0].into());
            let once: Vec<_> = [[3.0, 0.0, height].into()].into_iter().chain(rim).collect();
            let mut hull = Hull { points: once.repeat(3), triangles: Vec::new() };
            admit_hull(&mut hull).unwrap();
            let corners = std::collections::BTreeSet::from_iter(hull.triangles);
            assert_eq!(corners, (u32::from(height == 0.0)..=50).collect());
        }
    }
}
