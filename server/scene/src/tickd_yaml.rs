//! tickd's own scene format. Its keys are the fields of `Scene`.

use glam::{DQuat, EulerRot};
use tickd_proto::Fault;
use tickd_proto::v1::{Background, Body, BodyKind, Color, Plane, Quaternion, Repeat, Round, Scene, Shape};
use tickd_proto::v1::{StepPolicy, Timing, background, shape};

use crate::yaml::{self, Document, Value};
use crate::{Context, Reading};

pub fn read(text: &str, file_name: &str, _context: &Context) -> Result<Reading, Fault> {
    let document = Document::new(yaml::parse(text, file_name)?, file_name);
    let scene = scene(&document.root())?;
    Ok(Reading { scene, map: document.into_map(), warnings: Vec::new() })
}

fn scene(value: &Value) -> Result<Scene, Fault> {
    if !value.is_map() {
        return Err(value.fault("this is not a scene").with_remedy("a scene is a map with keys such as `bodies`"));
    }
    // A newer format may have keys that this reader does not know. The engine refuses it by its version.
    let version = value.optional("version", Value::whole_number)?;
    if version.is_some_and(|version| version > 1) {
        return Ok(Scene { version, ..Default::default() });
    }
    refuse_durations(value)?;
    let map = value.fields(&["version", "timing", "gravity", "sleeping", "background", "bodies"])?;
    let background = |color| Background { kind: Some(background::Kind::Color(color)) };
    Ok(Scene {
        version,
        timing: map.optional("timing", timing)?,
        gravity: map.optional("gravity", Value::vector)?,
        sleeping: map.optional("sleeping", Value::boolean)?,
        background: map.optional("background", color)?.map(background),
        bodies: map.optional("bodies", |bodies| bodies.list(body))?.unwrap_or_default(),
        ..Default::default()
    })
}

fn timing(value: &Value) -> Result<Timing, Fault> {
    refuse_durations(value)?;
    let map = value.fields(&[
        "physics_hz",
        "fixed_update_hz",
        "render_hz",
        "max_catch_up_steps",
        "max_frame_delta",
        "step_policy",
    ])?;
    let policies = [("fixed", StepPolicy::Fixed), ("scaled", StepPolicy::Scaled)];
    Ok(Timing {
        physics_hz: map.optional("physics_hz", Value::number)?,
        fixed_update_hz: map.optional("fixed_update_hz", Value::number)?,
        render_hz: map.optional("render_hz", Value::number)?,
        max_catch_up_steps: map.optional("max_catch_up_steps", Value::whole_number)?,
        max_frame_delta: map.optional("max_frame_delta", Value::number)?,
        step_policy: map.optional("step_policy", |it| it.choice(&policies))?.unwrap_or_default().into(),
    })
}

/// Rates are the only input, so that a rate and a duration can never disagree.
fn refuse_durations(map: &Value) -> Result<(), Fault> {
    let derived = "is derived and cannot be set";
    let durations = ["dt", "physics_dt", "sim_dt", "timestep"].map(|key| (key, "physics_hz"));
    for (key, rate) in durations.into_iter().chain([("fixed_dt", "fixed_update_hz")]) {
        if let Some(value) = map.get(key) {
            let hz = value.number().ok().filter(|&dt| dt > 0.0).map(|dt| format!(": {}", (1e9 / dt).round() / 1e9));
            let remedy = format!("give a rate, `timing: {{{rate}{}}}`", hz.unwrap_or(": HZ".to_owned()));
            return Err(value.fault(derived).with_remedy(remedy));
        }
    }
    let remedy = "give the rates physics_hz and fixed_update_hz, whose ratio it is";
    map.get("decimation").map_or(Ok(()), |value| Err(value.fault(derived).with_remedy(remedy)))
}

fn body(value: &Value) -> Result<Body, Fault> {
    let map = value.fields(&[
        "name",
        "kind",
        "shape",
        "position",
        "rotation",
        "velocity",
        "angular_velocity",
        "mass",
        "friction",
        "restitution",
        "color",
        "repeat",
    ])?;
    let kinds = [("dynamic", BodyKind::Dynamic), ("fixed", BodyKind::Fixed), ("kinematic", BodyKind::Kinematic)];
    Ok(Body {
        name: map.required("name", Value::text)?,
        kind: map.optional("kind", |it| it.choice(&kinds))?.unwrap_or_default().into(),
        shape: map.optional("shape", shape)?,
        position: map.optional("position", Value::vector)?,
        rotation: map.optional("rotation", rotation)?,
        velocity: map.optional("velocity", Value::vector)?,
        angular_velocity: map.optional("angular_velocity", Value::vector)?,
        mass: map.optional("mass", Value::number)?,
        friction: map.optional("friction", Value::number)?,
        restitution: map.optional("restitution", Value::number)?,
        color: map.optional("color", color)?,
        repeat: map.optional("repeat", repeat)?,
        ..Default::default()
    })
}

fn shape(value: &Value) -> Result<Shape, Fault> {
    let plane = shape::Kind::Plane(Plane {});
    match value.as_text() {
        Some("plane") => return Ok(plane.into()),
        Some(_) => {
            let remedy = "write `plane`, or a shape with its size, such as `{box: [1, 1, 1]}` or `{sphere: 0.5}`";
            return Err(value.fault("is not a shape").with_remedy(remedy));
        }
        None => {}
    }
    let kind = match value.variant(&["box", "sphere", "capsule", "cylinder"])? {
        ("box", extents) => shape::Kind::Box(extents.vector()?),
        ("sphere", radius) => shape::Kind::Sphere(radius.number()?),
        ("capsule", size) => shape::Kind::Capsule(round(&size)?),
        (_, size) => shape::Kind::Cylinder(round(&size)?),
    };
    Ok(kind.into())
}

fn round(value: &Value) -> Result<Round, Fault> {
    let map = value.fields(&["radius", "length"])?;
    Ok(Round { radius: map.required("radius", Value::number)?, length: map.required("length", Value::number)? })
}

fn rotation(value: &Value) -> Result<Quaternion, Fault> {
    let finite = |it: &Value| {
        it.number().and_then(|n| n.is_finite().then_some(n).ok_or_else(|| it.fault("must be a finite number")))
    };
    let angles = |list: Value| list.tuple(["roll", "pitch", "yaw"], finite);
    let [roll, pitch, yaw] = match value.variant(&["rpy_deg", "rpy", "quaternion"])? {
        ("rpy_deg", list) => angles(list)?.map(f64::to_radians),
        ("rpy", list) => angles(list)?,
        (_, list) => return list.tuple(["x", "y", "z", "w"], finite).map(Quaternion::from),
    };
    // As in URDF: about the fixed X, then Y, then Z.
    Ok(DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll).to_array().into())
}

fn color(value: &Value) -> Result<Color, Fault> {
    let channels = match value.as_text() {
        Some(text) => hex_channels(text),
        None => value.list(Value::whole_number).ok(),
    };
    match channels.as_deref() {
        Some(&[red, green, blue]) => Ok(Color { red, green, blue, alpha: None }),
        Some(&[red, green, blue, alpha]) => Ok(Color { red, green, blue, alpha: Some(alpha) }),
        _ => Err(value
            .fault("is not a colour")
            .with_remedy("write \"#rrggbb\" in quotes, or 3 or 4 whole numbers from 0 to 255")),
    }
}

fn hex_channels(text: &str) -> Option<Vec<u32>> {
    let digits: Vec<u32> = text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let (pairs, []) = digits.as_chunks::<2>() else { return None };
    Some(pairs.iter().map(|[high, low]| high * 16 + low).collect())
}

fn repeat(value: &Value) -> Result<Repeat, Fault> {
    let map = value.fields(&["count", "spacing"])?;
    let count = map.required("count", |it| it.tuple(["x", "y", "z"], Value::whole_number))?;
    Ok(Repeat { count: count.to_vec(), spacing: Some(map.required("spacing", Value::vector)?) })
}
