use tickd_proto::Fault;
use tickd_proto::v1::{Body, BodyKind, Collider, Inertia, MujocoFilter, Outline, Repeat, Visual};

use super::groups::Groups;
use super::shape;
use super::values::{color, rotation};
use crate::resources::Resources;
use crate::yaml::Value;

const KEYS: [&str; 29] = [
    "name",
    "kind",
    "shape",
    "colliders",
    "visuals",
    "position",
    "rotation",
    "velocity",
    "angular_velocity",
    "mass",
    "density",
    "center_of_mass",
    "inertia",
    "friction",
    "restitution",
    "color",
    "texture",
    "invisible",
    "linear_damping",
    "angular_damping",
    "gravity_scale",
    "ccd",
    "lock_rotation",
    "trigger",
    "groups",
    "collides_with",
    "ignore",
    "model",
    "repeat",
];

pub fn read(value: &Value, groups: &Groups, resources: &mut Resources) -> Result<Body, Fault> {
    let map = value.fields(&KEYS)?;
    let kinds = [("dynamic", BodyKind::Dynamic), ("fixed", BodyKind::Fixed), ("kinematic", BodyKind::Kinematic)];
    let colliders = map.or_default("colliders", |all| all.list(|it| collider(it, groups, resources)))?;
    let mut body = Body {
        name: map.required("name", Value::text)?,
        kind: map.or_default("kind", |it| it.choice(&kinds))?.into(),
        shape: map.or_default("shape", |it| shape::solid(it, resources))?,
        colliders: colliders.into_iter().filter(|it| it.shape.is_some()).collect(),
        visuals: Vec::new(),
        position: map.optional("position", Value::vector)?,
        rotation: map.optional("rotation", rotation)?,
        velocity: map.optional("velocity", Value::vector)?,
        angular_velocity: map.optional("angular_velocity", Value::vector)?,
        mass: map.optional("mass", Value::number)?,
        density: map.optional("density", Value::number)?,
        center_of_mass: map.optional("center_of_mass", Value::vector)?,
        inertia: map.optional("inertia", inertia)?,
        friction: map.optional("friction", Value::number)?,
        restitution: map.optional("restitution", Value::number)?,
        color: map.optional("color", color)?,
        texture: map.or_default("texture", |it| resources.image(it))?,
        invisible: map.or_default("invisible", Value::boolean)?,
        linear_damping: map.or_default("linear_damping", Value::number)?,
        angular_damping: map.or_default("angular_damping", Value::number)?,
        gravity_scale: map.optional("gravity_scale", Value::number)?,
        ccd: map.or_default("ccd", Value::boolean)?,
        lock_rotation: map.or_default("lock_rotation", Value::boolean)?,
        trigger: map.or_default("trigger", Value::boolean)?,
        groups: map.optional("groups", |it| groups.mask(it))?,
        collides_with: map.optional("collides_with", |it| groups.mask(it))?,
        ignore: map.or_default("ignore", |all| all.list(Value::text))?,
        model: map.or_default("model", Value::text)?,
        repeat: map.optional("repeat", repeat)?,
    };
    body.visuals = match map.get("visuals") {
        Some(all) => firsts_first(all.list(|it| visual(it, &body, resources))?),
        None if body.invisible || body.trigger => Vec::new(),
        None => colliders_as_visuals(map, &body, resources)?,
    };
    Ok(body)
}

/// With no shape if its mesh is missing.
fn collider(value: &Value, groups: &Groups, resources: &mut Resources) -> Result<Collider, Fault> {
    let map = value.fields(&[
        "shape",
        "position",
        "rotation",
        "friction",
        "larger_friction_wins",
        "restitution",
        "trigger",
        "groups",
        "collides_with",
        "mujoco_filter",
        "creep",
    ])?;
    Ok(Collider {
        shape: map.required("shape", |it| shape::solid(it, resources))?,
        position: map.optional("position", Value::vector)?,
        rotation: map.optional("rotation", rotation)?,
        friction: map.optional("friction", Value::number)?,
        larger_friction_wins: map.or_default("larger_friction_wins", Value::boolean)?,
        restitution: map.optional("restitution", Value::number)?,
        trigger: map.or_default("trigger", Value::boolean)?,
        groups: map.optional("groups", |it| groups.mask(it))?,
        collides_with: map.optional("collides_with", |it| groups.mask(it))?,
        mujoco_filter: map.optional("mujoco_filter", mujoco_filter)?,
        creep: map.or_default("creep", Value::number)?,
    })
}

fn mujoco_filter(value: &Value) -> Result<MujocoFilter, Fault> {
    let map = value.fields(&["contype", "conaffinity"])?;
    let bits = |key| map.or_default(key, Value::whole_number);
    Ok(MujocoFilter { contype: bits("contype")?, conaffinity: bits("conaffinity")? })
}

/// One for each material of its shape. What the scene says of colour or texture replaces a mesh file's own.
fn visual(value: &Value, body: &Body, resources: &mut Resources) -> Result<Vec<Visual>, Fault> {
    let map = value.fields(&["shape", "position", "rotation", "color", "texture", "outline"])?;
    let painted = Visual {
        color: map.optional("color", color)?,
        texture: map.or_default("texture", |it| resources.image(it))?,
        outline: map.optional("outline", outline)?,
        ..placed(map)?
    };
    Ok(dressed(painted, map.required("shape", |it| shape::drawn(it, resources))?, body))
}

/// So that a visual keeps its index, and a fault in it its line, behind a mesh of several materials.
fn firsts_first(mut visuals: Vec<Vec<Visual>>) -> Vec<Visual> {
    let rest: Vec<_> = visuals.iter_mut().flat_map(|parts| parts.split_off(parts.len().min(1))).collect();
    visuals.into_iter().flatten().chain(rest).collect()
}

fn placed(map: &Value) -> Result<Visual, Fault> {
    let (position, rotation) = (map.optional("position", Value::vector)?, map.optional("rotation", rotation)?);
    Ok(Visual { position, rotation, ..Default::default() })
}

fn dressed(written: Visual, parts: Vec<Visual>, body: &Body) -> Vec<Visual> {
    let is_painted = written.color.or(body.color).is_some() || !(written.texture.is_empty() && body.texture.is_empty());
    let dress = |part: Visual| match is_painted {
        true => Visual { shape: part.shape, ..written.clone() },
        false => Visual { shape: part.shape, color: part.color, texture: part.texture, ..written.clone() },
    };
    parts.into_iter().map(dress).collect()
}

/// A collision mesh has no normals or materials, so a body that would be drawn as one gets the whole file as visuals.
fn colliders_as_visuals(map: &Value, body: &Body, resources: &mut Resources) -> Result<Vec<Visual>, Fault> {
    let mut shapes = Vec::from_iter(map.get("shape").map(|shape| (shape, Visual::default())));
    for collider in map.get("colliders").map_or(Ok(Vec::new()), |all| all.list(|it| Ok(it.clone())))? {
        if !collider.or_default("trigger", Value::boolean)? {
            shapes.push((collider.required("shape", |it| Ok(it.clone()))?, placed(&collider)?));
        }
    }
    let mut visuals = Vec::new();
    if shapes.iter().any(|(shape, _)| shape::mesh_file(shape).is_some()) {
        for (shape, written) in shapes {
            visuals.extend(dressed(written, shape::drawn(&shape, resources)?, body));
        }
    }
    Ok(visuals)
}

fn outline(value: &Value) -> Result<Outline, Fault> {
    let map = value.fields(&["color", "width"])?;
    Ok(Outline { color: Some(map.required("color", color)?), width: map.required("width", Value::number)? })
}

fn inertia(value: &Value) -> Result<Inertia, Fault> {
    if !value.is_map() {
        let [xx, yy, zz] = value.tuple(["xx", "yy", "zz"], Value::number)?;
        return Ok(Inertia { xx, yy, zz, ..Default::default() });
    }
    let keys = ["xx", "yy", "zz", "xy", "xz", "yz"];
    let map = value.fields(&keys)?;
    let [xx, yy, zz, xy, xz, yz] = keys.map(|key| map.or_default(key, Value::number));
    Ok(Inertia { xx: xx?, yy: yy?, zz: zz?, xy: xy?, xz: xz?, yz: yz? })
}

fn repeat(value: &Value) -> Result<Repeat, Fault> {
    let map = value.fields(&["count", "spacing"])?;
    let count = map.required("count", |it| it.tuple(["x", "y", "z"], Value::whole_number))?;
    Ok(Repeat { count: count.to_vec(), spacing: Some(map.required("spacing", Value::vector)?) })
}
