//! tickd's own scene format. Its keys are the fields of `Scene`, and `scenes/scene.schema.json` lists them.

mod body;
mod groups;
mod joint;
mod model;
mod placement;
mod sensor;
mod shape;
mod timing;
mod values;

use tickd_proto::Fault;
use tickd_proto::v1::{Background, Bounds, Scene, background};

use crate::resources::Resources;
use crate::yaml::{Document, Value};
use crate::{Context, Reading, SourceMap};
use groups::Groups;
pub use model::Nesting;

const KEYS: [&str; 13] = [
    "version",
    "timing",
    "gravity",
    "sleeping",
    "background",
    "planar",
    "bounds",
    "group_names",
    "bodies",
    "joints",
    "actuators",
    "sensors",
    "models",
];

pub fn read(document: Document, path: &str, context: &Context, nesting: &Nesting) -> Result<Reading, Fault> {
    let mut resources = Resources::new(path, context);
    let mut imported = SourceMap::default();
    let root = document.root();
    if !root.is_map() {
        return Err(root.fault("this is not a scene").with_remedy("a scene is a map with keys such as `bodies`"));
    }
    // A newer format may have keys that this reader does not know. The engine refuses it by its version.
    let version = root.optional("version", Value::whole_number)?;
    let mut scene = Scene { version, ..Default::default() };
    if version.is_none_or(|version| version <= 1) {
        scene = Scene { version, ..own_parts(&root, &mut resources)? };
        if let Some(models) = root.get("models") {
            imported = model::add_all(&models, &mut scene, &mut resources, nesting)?;
        }
    }
    resources.finish(scene, document.into_map().merged(imported))
}

fn own_parts(value: &Value, resources: &mut Resources) -> Result<Scene, Fault> {
    timing::refuse_durations(value)?;
    // JSON has no comments, so this key is how a JSON file names its schema to an editor.
    let map = value.fields(&[&KEYS[..], &["$schema"]].concat())?;
    let groups = map.or_default("group_names", Groups::read)?;
    Ok(Scene {
        timing: map.optional("timing", timing::read)?,
        gravity: map.optional("gravity", Value::vector)?,
        sleeping: map.optional("sleeping", Value::boolean)?,
        background: map.or_default("background", |it| background(it, resources))?,
        planar: map.or_default("planar", Value::boolean)?,
        bounds: map.optional("bounds", bounds)?,
        bodies: map.or_default("bodies", |all| all.list(|it| body::read(it, &groups, resources)))?,
        joints: map.or_default("joints", |all| all.list(joint::read))?,
        actuators: map.or_default("actuators", |all| all.list(joint::actuator))?,
        sensors: map.or_default("sensors", |all| all.list(sensor::read))?,
        ..Default::default()
    })
}

fn background(value: &Value, resources: &mut Resources) -> Result<Option<Background>, Fault> {
    let kind = match value.as_text() {
        Some(text) if text.contains('.') => {
            Some(resources.image(value)?).filter(|id| !id.is_empty()).map(background::Kind::Image)
        }
        _ => Some(background::Kind::Color(values::color(value)?)),
    };
    Ok(kind.map(|kind| Background { kind: Some(kind) }))
}

fn bounds(value: &Value) -> Result<Bounds, Fault> {
    let map = value.fields(&["min", "max"])?;
    Ok(Bounds { min: Some(map.required("min", Value::vector)?), max: Some(map.required("max", Value::vector)?) })
}
