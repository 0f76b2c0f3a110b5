//! Fx2D's `Scene.yml`. The scene stands upright: its `(x, y)` is `(x, 0, y)` here.

mod entity;
mod geometry;
mod joint;
mod plane;

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec2;
use tickd_proto::Fault;
use tickd_proto::v1::{Background, Bounds, Color, Scene, Timing, background};

use crate::resources::Resources;
use crate::yaml::{Document, Value};
use crate::{Context, Purpose, Reading, SourceMap};

/// Fields of a body, and where an entity has them.
const BODY_FIELDS: [(&str, &str); 11] = [
    ("", ""),
    (".position", ".pose"),
    (".velocity", ".init_velocity"),
    (".angular_velocity", ".init_velocity"),
    (".mass", ".physics.mass"),
    (".inertia", ".physics.inertia"),
    (".gravity_scale", ".physics.gravity_scale"),
    (".restitution", ".physics.elasticity"),
    (".friction", ".physics.static_friction"),
    (".colliders", ".collision"),
    (".visuals", ".visual"),
];

pub fn is_fx2d(root: &Value) -> bool {
    root.get("entities").or(root.get("scene")).is_some() && root.get("bodies").or(root.get("models")).is_none()
}

pub fn read(document: Document, path: &str, context: &Context, purpose: Purpose) -> Result<Reading, Fault> {
    let mut resources = Resources::new(path, context);
    // As Fx2D's YAML library does.
    let document = document.with_quoted_numbers();
    let root = document.root();
    resources.warnings.extend(root.unknown_keys(&["scene", "entities", "joints"])?.map(ignored));
    let mut scene = match purpose {
        Purpose::World => root.required("scene", |it| settings(it, &mut resources))?,
        Purpose::Spawn => Scene::default(),
    };
    let mut origins = Vec::new();
    let mut poses = HashMap::new();
    let entities = root.or_default("entities", Value::entries)?;
    for (index, (name, value)) in entities.iter().enumerate() {
        let (body, pose) = entity::read(name, value, &mut resources)?;
        scene.bodies.push(body);
        poses.insert(*name, pose);
        origins
            .extend(BODY_FIELDS.map(|(ours, its)| (format!("bodies[{index}]{ours}"), value.path().to_owned() + its)));
    }
    resources.warnings.extend(entities.iter().find_map(|(_, value)| entity::friction_warning(value)));
    for (index, (name, value)) in root.or_default("joints", Value::entries)?.iter().enumerate() {
        scene.joints.push(joint::read(name, value, &poses, &mut resources.warnings)?);
        origins.push((format!("joints[{index}]"), value.path().to_owned()));
    }
    origins
        .extend([("", ""), ("gravity", "scene.gravity"), ("bounds", "scene.size")].map(|(a, b)| (a.into(), b.into())));

    let (written, mut map) = (Arc::new(document.into_map()), SourceMap::default());
    origins.into_iter().for_each(|(field, original)| map.import(field, written.clone(), original));
    resources.finish(scene, map)
}

fn settings(map: &Value, resources: &mut Resources) -> Result<Scene, Fault> {
    resources.warnings.extend(map.unknown_keys(&["size", "gravity", "background"])?.map(ignored));
    let size = map.required("size", |it| {
        let size = plane::pair(it)?;
        if size.min_element() < 1.0 {
            return Err(it.fault("must be at least 1 each way"));
        }
        if size != size.trunc() {
            resources.warnings.push(it.fault("is cut to whole numbers, as Fx2D does"));
        }
        Ok(size.trunc())
    })?;
    let grey = background::Kind::Color(rgba([230, 230, 230, 255]));
    let kind = match map.get("background") {
        Some(name) if name.as_text().is_some() => {
            Some(resources.image(&name)?).filter(|id| !id.is_empty()).map_or(grey, background::Kind::Image)
        }
        Some(channels) => background::Kind::Color(color(&channels)?),
        None => grey,
    };
    let half_depth = plane::DEPTH_M / 2.0;
    Ok(Scene {
        timing: Some(Timing {
            // Fx2D cuts a tick into substeps too.
            physics_hz: Some(240.0),
            fixed_update_hz: Some(60.0),
            max_frame_delta: Some(0.2),
            ..Default::default()
        }),
        gravity: Some(plane::point(map.optional("gravity", plane::pair)?.unwrap_or(DVec2::new(0.0, -9.81)))),
        background: Some(Background { kind: Some(kind) }),
        planar: true,
        bounds: Some(Bounds {
            min: Some([0.0, -half_depth, 0.0].into()),
            max: Some([size.x, half_depth, size.y].into()),
        }),
        ..Default::default()
    })
}

/// Fx2D passes over keys that it does not know, and its own examples hold some.
fn ignored(unknown_key: Fault) -> Fault {
    let warning = Fault::invalid(unknown_key.field(), "unknown key, ignored").at(unknown_key.location().cloned());
    warning.with_remedy(unknown_key.remedy())
}

fn color(value: &Value) -> Result<Color, Fault> {
    let channel = |it: &Value| {
        it.whole_number().ok().filter(|&it| it <= 255).ok_or_else(|| it.fault("must be a whole number from 0 to 255"))
    };
    value.tuple(["red", "green", "blue", "alpha"], channel).map(rgba)
}

fn rgba([red, green, blue, alpha]: [u32; 4]) -> Color {
    Color { red, green, blue, alpha: Some(alpha) }
}

/// Fx2D's YAML library also takes `yes`, `off` and the like.
fn flag(value: &Value) -> Result<bool, Fault> {
    match value.as_text().map(str::to_lowercase).as_deref() {
        Some("y" | "yes" | "on" | "true") => Ok(true),
        Some("n" | "no" | "off" | "false") => Ok(false),
        _ => value.boolean(),
    }
}

fn not_negative(value: &Value) -> Result<f64, Fault> {
    let number = value.finite_number()?;
    if number >= 0.0 { Ok(number) } else { Err(value.fault("must be 0 or more")) }
}
