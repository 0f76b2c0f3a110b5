use std::io::Cursor;

use image::ImageReader;
use tickd_proto::v1::{Heightfield, Hull, MeshCollision, MeshShape, Plane, Round, Shape, Vec3, Visual, shape::Kind};
use tickd_proto::{Fault, MeshData};

use crate::mesh;
use crate::resources::{Resources, blamed};
use crate::yaml::Value;

/// A shape to collide with. `None` if its file could not be had, which `resources` then reports.
pub fn solid(value: &Value, resources: &mut Resources) -> Result<Option<Shape>, Fault> {
    match value.as_text() {
        Some("plane") => return Ok(Some(Kind::Plane(Plane {}).into())),
        Some(_) => {
            let remedy = "write `plane`, or a shape with its size, such as `{box: [1, 1, 1]}` or `{sphere: 0.5}`";
            return Err(value.fault("is not a shape").with_remedy(remedy));
        }
        None => {}
    }
    let keys = ["box", "sphere", "capsule", "cylinder", "cone", "hull", "mesh", "heightfield"];
    let kind = match value.variant(&keys)? {
        ("box", extents) => Some(Kind::Box(extents.vector()?)),
        ("sphere", radius) => Some(Kind::Sphere(radius.number()?)),
        ("capsule", size) => Some(Kind::Capsule(round(&size)?)),
        ("cylinder", size) => Some(Kind::Cylinder(round(&size)?)),
        ("cone", size) => Some(Kind::Cone(round(&size)?)),
        ("hull", points) => Some(Kind::Hull(hull(&points)?)),
        ("mesh", mesh) => {
            let settings = mesh_settings(&mesh)?;
            let asset = match mesh_file(value) {
                Some(name) => resources.collision_mesh(&name)?,
                None => Some(resources.add_mesh(&inline_mesh(&mesh)?)),
            };
            asset.map(|asset| Kind::Mesh(MeshShape { asset, ..settings }))
        }
        (_, field) => heightfield(&field, resources)?.map(Kind::Heightfield),
    };
    Ok(kind.map(Shape::from))
}

/// A shape to draw: one visual, or for a mesh file one for each of its materials.
pub fn drawn(value: &Value, resources: &mut Resources) -> Result<Vec<Visual>, Fault> {
    let Some(name) = mesh_file(value) else {
        return Ok(Vec::from_iter(solid(value, resources)?.map(|it| Visual { shape: Some(it), ..Default::default() })));
    };
    let settings = mesh_settings(&value.variant(&["mesh"])?.1)?;
    let visuals = resources.visual_mesh(&name)?.into_iter().map(|part| Visual {
        shape: Some(Kind::Mesh(MeshShape { asset: part.asset, ..settings.clone() }).into()),
        color: part.color,
        texture: part.texture.unwrap_or_default(),
        ..Default::default()
    });
    Ok(visuals.collect())
}

/// The file's name, if a shape is a mesh from a file.
pub fn mesh_file<'a>(shape: &Value<'a>) -> Option<Value<'a>> {
    let mesh = shape.get("mesh")?;
    if mesh.is_map() { mesh.get("file") } else { Some(mesh) }
}

fn round(value: &Value) -> Result<Round, Fault> {
    let map = value.fields(&["radius", "length"])?;
    Ok(Round { radius: map.required("radius", Value::number)?, length: map.required("length", Value::number)? })
}

fn hull(value: &Value) -> Result<Hull, Fault> {
    let points = |all: &Value| all.list(Value::vector);
    let points = if value.is_map() { value.fields(&["points"])?.required("points", points)? } else { points(value)? };
    Ok(Hull { points, triangles: Vec::new() })
}

/// All of a mesh shape but its asset.
fn mesh_settings(value: &Value) -> Result<MeshShape, Fault> {
    if !value.is_map() {
        return Ok(MeshShape::default());
    }
    let map = value.fields(&["file", "positions", "triangles", "scale", "collision"])?;
    map.one_of(&["file", "positions"])?;
    map.one_of(&["file", "triangles"])?;
    let scale = |it: &Value| if it.is_list() { it.vector() } else { it.number().map(|all| Vec3::from([all; 3])) };
    let modes = [
        ("hull", MeshCollision::Hull),
        ("decomposition", MeshCollision::Decomposition),
        ("triangles", MeshCollision::Triangles),
    ];
    Ok(MeshShape {
        asset: String::new(),
        scale: map.optional("scale", scale)?,
        collision: map.or_default("collision", |it| it.choice(&modes))?.into(),
    })
}

fn inline_mesh(map: &Value) -> Result<MeshData, Fault> {
    let position = |it: &Value| Ok(it.vector()?.to_array().map(|part| part as f32));
    let triangle = |it: &Value| it.tuple(["a", "b", "c"], Value::whole_number);
    let mesh = MeshData {
        positions: map.required("positions", |all| all.list(position))?,
        triangles: map.required("triangles", |all| all.list(triangle))?,
        ..Default::default()
    };
    mesh.check().map_err(|fault| fault.within(map.path()).at(map.location()))?;
    Ok(mesh)
}

fn heightfield(value: &Value, resources: &mut Resources) -> Result<Option<Heightfield>, Fault> {
    let map = value.fields(&["size", "heights", "image", "height"])?;
    let [size_x, size_y] = map.required("size", |it| it.tuple(["x", "y"], Value::number))?;
    let (rows, height) = match map.one_of(&["heights", "image"])? {
        ("heights", rows) => (Some(written_rows(&rows)?), map.optional("height", Value::finite_number)?.unwrap_or(1.0)),
        (_, name) => (image_rows(&name, resources)?, map.required("height", Value::finite_number)?),
    };
    Ok(rows.map(|rows| Heightfield {
        columns: rows.first().map_or(0, Vec::len) as u32,
        rows: rows.len() as u32,
        heights: rows.iter().flatten().map(|sample| (sample * height) as f32).collect(),
        size_x,
        size_y,
    }))
}

fn written_rows(value: &Value) -> Result<Vec<Vec<f64>>, Fault> {
    let mut columns = None;
    value.list(|row| {
        if !row.is_list() {
            return Err(row.fault("must be a row of heights").with_remedy("write a list of rows: [[0, 0], [0, 1]]"));
        }
        let samples = row.list(Value::finite_number)?;
        match *columns.get_or_insert(samples.len()) {
            first if first == samples.len() => Ok(samples),
            first => Err(row.fault(format!("has {} heights, and the first row has {first}", samples.len()))),
        }
    })
}

/// From 0 for black to 1 for white, with the top of the image toward +Y, as on a map.
fn image_rows(name: &Value, resources: &mut Resources) -> Result<Option<Vec<Vec<f64>>>, Fault> {
    let Some(file) = resources.open(name)?.filter(|_| !resources.context.files.is_listing()) else { return Ok(None) };
    mesh::spend_on_heightfield(resources.context, &file).map_err(|fault| blamed(fault, name))?;
    let reader = ImageReader::new(Cursor::new(&file.bytes)).with_guessed_format();
    let image = (reader.map_err(Into::into).and_then(ImageReader::decode))
        .map_err(|error| name.fault(format!("cannot be read: {error}")).with_remedy("give a PNG or JPEG"))?;
    let (width, samples) = (image.width().max(1) as usize, image.into_luma16().into_raw());
    let row = |pixels: &[u16]| pixels.iter().map(|&it| f64::from(it) / f64::from(u16::MAX)).collect();
    Ok(Some(samples.chunks(width).rev().map(row).collect()))
}
