use glam::DVec2;
use tickd_proto::Fault;
use tickd_proto::v1::{Body, BodyKind, Collider, Inertia, Outline, Quaternion, Shape, Vec3, Visual};

use super::geometry::{Geometry, Piece};
use super::plane::{self, Pose};
use super::{color, flag, ignored, not_negative, rgba};
use crate::resources::Resources;
use crate::yaml::Value;

const FRICTION_KEYS: [&str; 2] = ["static_friction", "dynamic_friction"];
const DAMPING_KEYS: [&str; 2] = ["vel_damping", "velocity_damping"];

struct Physics {
    mass: f64,
    /// `None` takes it from the visual.
    inertia: Option<f64>,
    gravity_scale: f64,
    elasticity: f64,
    friction: f64,
    feels_forces: bool,
    ccd: bool,
    is_sensor: bool,
}

impl Default for Physics {
    fn default() -> Self {
        Self {
            mass: 1.0,
            inertia: Some(1.0),
            gravity_scale: 1.0,
            elasticity: 0.1,
            friction: 0.0,
            feels_forces: true,
            ccd: false,
            is_sensor: false,
        }
    }
}

pub fn read(name: &str, map: &Value, resources: &mut Resources) -> Result<(Body, Pose), Fault> {
    let keys = ["pose", "init_velocity", "physics", "visual", "collision"];
    resources.warnings.extend(map.unknown_keys(&keys)?.map(ignored));
    let pose = map.or_default("pose", Pose::read)?;
    let velocity = map.or_default("init_velocity", Pose::read)?;
    let physics = map.or_default("physics", |it| physics(it, &mut resources.warnings))?;
    let (visuals, inertia_of_1_kg) = map.or_default("visual", |it| visuals(it, resources))?;
    let mut body = Body {
        name: name.to_owned(),
        position: Some(plane::point(pose.position)),
        rotation: Some(plane::quaternion(pose.rotation())),
        friction: Some(physics.friction),
        restitution: Some(physics.elasticity),
        trigger: physics.is_sensor,
        colliders: map.or_default("collision", |it| colliders(it, &mut resources.warnings))?,
        invisible: visuals.is_empty(),
        visuals,
        ..Default::default()
    };
    let gravity_scale = if physics.mass > 0.0 { physics.gravity_scale } else { 0.0 };
    if physics.mass > 0.0 && physics.feels_forces {
        let inertia = physics.inertia.unwrap_or(physics.mass * inertia_of_1_kg);
        if inertia == 0.0 && physics.inertia.is_none() {
            let warning = map.fault("cannot turn, as it has no visual shape to take an inertia from");
            resources.warnings.push(warning.with_remedy("give physics.inertia"));
        }
        // Only the part about Y is ever used, and with a locked rotation not even that.
        let each = if inertia > 0.0 { inertia } else { physics.mass };
        body.set_kind(BodyKind::Dynamic);
        body.mass = Some(physics.mass);
        body.center_of_mass = Some(Vec3::default());
        body.inertia = Some(Inertia { xx: each, yy: each, zz: each, ..Default::default() });
        body.lock_rotation = inertia == 0.0;
        body.ccd = physics.ccd;
    } else if gravity_scale != 0.0 || velocity.position != DVec2::ZERO || velocity.angle != 0.0 {
        body.set_kind(BodyKind::Kinematic);
        body.center_of_mass = Some(Vec3::default());
    } else {
        body.set_kind(BodyKind::Fixed);
        return Ok((body, pose));
    }
    body.gravity_scale = Some(gravity_scale);
    body.velocity = Some(plane::point(velocity.position));
    body.angular_velocity = Some(plane::spin(velocity.angle));
    Ok((body, pose))
}

/// If the entity has two different coefficients. One such warning speaks for the whole file.
pub fn friction_warning(entity: &Value) -> Option<Fault> {
    let physics = entity.get("physics")?;
    let [at_rest, sliding] = FRICTION_KEYS.map(|key| physics.or_default(key, Value::number));
    let problem =
        "tickd has one coefficient of friction, so every entity takes the larger of its static and dynamic ones";
    (at_rest != sliding).then(|| physics.fault(problem))
}

fn physics(map: &Value, warnings: &mut Vec<Fault>) -> Result<Physics, Fault> {
    let keys = ["mass", "inertia", "gravity_scale", "elasticity", "external_forces_enabled", "ccd", "sensor"];
    warnings.extend(map.unknown_keys(&[&keys[..], &FRICTION_KEYS, &DAMPING_KEYS].concat())?.map(ignored));
    let damping = DAMPING_KEYS.iter().filter_map(|key| map.get(key)).filter(|it| it.number() != Ok(0.0));
    warnings.extend(damping.map(|it| it.fault("is ignored, as it is by Fx2D")));

    let [at_rest, sliding] = FRICTION_KEYS.map(|key| map.or_default(key, not_negative));
    let (inertia, friction) = (map.optional("inertia", not_negative)?, at_rest?.max(sliding?));
    let mut physics = Physics { inertia, friction, ..Default::default() };
    map.update("mass", &mut physics.mass, not_negative)?;
    map.update("gravity_scale", &mut physics.gravity_scale, Value::finite_number)?;
    map.update("elasticity", &mut physics.elasticity, not_negative)?;
    map.update("external_forces_enabled", &mut physics.feels_forces, flag)?;
    map.update("ccd", &mut physics.ccd, flag)?;
    map.update("sensor", &mut physics.is_sensor, flag)?;
    if physics.elasticity > 1.0 {
        warnings.extend(map.get("elasticity").map(|it| it.fault("is taken as 1, since more would make energy")));
        physics.elasticity = 1.0;
    }
    Ok(physics)
}

fn colliders(map: &Value, warnings: &mut Vec<Fault>) -> Result<Vec<Collider>, Fault> {
    warnings.extend(map.unknown_keys(&["pose", "geometry"])?.map(ignored));
    let offset = map.or_default("pose", Pose::read)?;
    let pieces = map.required("geometry", |it| Geometry::read(it, warnings))?.colliders();
    let collider = |(shape, position, rotation)| Collider { shape, position, rotation, ..Default::default() };
    Ok(pieces.into_iter().map(|piece| collider(placed(piece, offset))).collect())
}

/// With the inertia of 1 kg of that shape.
fn visuals(map: &Value, resources: &mut Resources) -> Result<(Vec<Visual>, f64), Fault> {
    let keys = ["pose", "geometry", "texture", "border_color", "border_thickness"];
    resources.warnings.extend(map.unknown_keys(&keys)?.map(ignored));
    let offset = map.or_default("pose", Pose::read)?;
    let geometry = map.required("geometry", |it| Geometry::read(it, &mut resources.warnings))?;
    let border = Some(map.optional("border_color", color)?.unwrap_or(rgba([10, 10, 10, 255])));
    let width = map.optional("border_thickness", not_negative)?.unwrap_or(2.5);

    let mut look = Visual { color: Some(rgba([200, 200, 200, 255])), ..Default::default() };
    match map.get("texture") {
        Some(name) if name.as_text().is_some() => look.texture = resources.image(&name)?,
        Some(channels) => look.color = Some(color(&channels)?),
        None => {}
    }
    match geometry {
        // A line is all border.
        Geometry::Line(_) => look = Visual { color: border, ..Default::default() },
        _ => look.outline = (width > 0.0).then_some(Outline { color: border, width }),
    }
    if !look.texture.is_empty() {
        look.color = Some(rgba([255; 4]));
    }
    let visual = |(shape, position, rotation)| Visual { shape, position, rotation, ..look.clone() };
    Ok((geometry.visuals().into_iter().map(|piece| visual(placed(piece, offset))).collect(), geometry.inertia()))
}

fn placed(piece: Piece, offset: Pose) -> (Option<Shape>, Option<Vec3>, Option<Quaternion>) {
    let pose = offset.then(piece.pose);
    (Some(piece.kind.into()), Some(plane::point(pose.position)), Some(plane::quaternion(pose.rotation() * piece.tilt)))
}
