use tickd_proto::v1::{Body, BodyKind, Quaternion, Repeat, Round, Shape, Vec3, shape};
use tickd_proto::{Fault, FaultKind};

use super::draft::Draft;
use super::values::{choice, color, name, number, required, rotation, vector, velocities, within};
use crate::limits::{COORDINATE_M, FRICTION, MASS_KG, MAX_BODIES, SIZE_M};

const DEFAULT_MASS_KG: f64 = 1.0;
/// A pair takes the smaller coefficient, so against a default floor a body's own friction is the one that counts.
const DEFAULT_FRICTION: f64 = 1.0;

/// Checks bodies, expands their repeats and adds them to the draft.
pub fn admit_bodies(
    bodies: Vec<Body>,
    physics_dt: f64,
    draft: &mut Draft,
    warnings: &mut Vec<Fault>,
) -> Result<Vec<Body>, Fault> {
    let mut admitted = Vec::with_capacity(bodies.len());
    for (index, mut body) in bodies.into_iter().enumerate() {
        within(format_args!("bodies[{index}]"), warnings, |warnings| {
            let repeat = body.repeat.take();
            let body = admit_body(body, physics_dt, warnings)?;
            let copies = match repeat {
                Some(repeat) => copies(&body, &repeat, draft).map_err(|fault| fault.within("repeat"))?,
                None => vec![body],
            };
            for body in copies {
                draft.add(&body)?;
                admitted.push(body);
            }
            Ok(())
        })?;
    }
    Ok(admitted)
}

fn admit_body(body: Body, physics_dt: f64, warnings: &mut Vec<Fault>) -> Result<Body, Fault> {
    name("name", &body.name)?;
    let shape = required("shape", body.shape.and_then(|shape| shape.kind))?;
    check_shape(&shape).map_err(|fault| fault.within("shape"))?;
    let is_plane = matches!(shape, shape::Kind::Plane(_));
    let kind = match choice("kind", body.kind)? {
        BodyKind::Unspecified if is_plane => BodyKind::Fixed,
        BodyKind::Unspecified => BodyKind::Dynamic,
        BodyKind::Dynamic | BodyKind::Kinematic if is_plane => {
            return Err(Fault::invalid("kind", "must be fixed for a plane").with_remedy("use a box for a moving floor"));
        }
        kind => kind,
    };
    check_motion(kind, body.velocity, body.angular_velocity, physics_dt, warnings)?;
    Ok(Body {
        name: body.name,
        kind: kind.into(),
        shape: Some(Shape::from(shape)),
        position: vector("position", body.position.or(Some(Vec3::default())), COORDINATE_M)?,
        rotation: rotation("rotation", body.rotation)?.or(Some(Quaternion::IDENTITY)),
        velocity: body.velocity.or(Some(Vec3::default())),
        angular_velocity: body.angular_velocity.or(Some(Vec3::default())),
        mass: Some(number("mass", body.mass.unwrap_or(DEFAULT_MASS_KG), MASS_KG).map_err(massless_remedy)?),
        friction: Some(number("friction", body.friction.unwrap_or(DEFAULT_FRICTION), FRICTION)?),
        restitution: Some(number("restitution", body.restitution.unwrap_or(0.0), 0.0..=1.0)?),
        color: body.color.map(|value| color("color", value)).transpose()?,
        repeat: None,
    })
}

/// Other simulators spell an immovable body as mass 0.
fn massless_remedy(fault: Fault) -> Fault {
    if fault.value() == "0" { fault.with_remedy("for a body that never moves, set kind to fixed") } else { fault }
}

pub fn check_motion(
    kind: BodyKind,
    linear: Option<Vec3>,
    angular: Option<Vec3>,
    physics_dt: f64,
    warnings: &mut Vec<Fault>,
) -> Result<(), Fault> {
    velocities(linear, angular, physics_dt, warnings)?;
    for (field, value) in [("velocity", linear), ("angular_velocity", angular)] {
        if kind == BodyKind::Fixed && value.is_some_and(|value| value != Vec3::default()) {
            return Err(Fault::invalid(field, "must be zero for a fixed body").with_remedy("make the body kinematic"));
        }
    }
    Ok(())
}

fn check_shape(shape: &shape::Kind) -> Result<(), Fault> {
    match *shape {
        shape::Kind::Box(extents) => vector("box", Some(extents), SIZE_M).map(drop),
        shape::Kind::Sphere(radius) => number("sphere", radius, SIZE_M).map(drop),
        shape::Kind::Capsule(Round { radius, length }) => {
            number("capsule.radius", radius, SIZE_M)?;
            number("capsule.length", length, 0.0..=*SIZE_M.end()).map(drop)
        }
        shape::Kind::Cylinder(Round { radius, length }) => {
            number("cylinder.radius", radius, SIZE_M)?;
            number("cylinder.length", length, SIZE_M).map(drop)
        }
        shape::Kind::Plane(_) => Ok(()),
    }
}

fn copies(body: &Body, repeat: &Repeat, draft: &Draft) -> Result<Vec<Body>, Fault> {
    let bad_count = |fault: Fault| fault.with_value(format_args!("{:?}", repeat.count));
    let &[nx @ (1..), ny @ (1..), nz @ (1..)] = repeat.count.as_slice() else {
        return Err(bad_count(Fault::invalid("count", "must be three numbers, each at least 1")));
    };
    let total = u128::from(nx) * u128::from(ny) * u128::from(nz);
    if total + draft.len() as u128 > MAX_BODIES as u128 {
        return Err(bad_count(too_many_bodies().within("count")));
    }
    let spacing = required("spacing", vector("spacing", repeat.spacing, COORDINATE_M)?)?;
    if (0..3).any(|axis| repeat.count[axis] > 1 && spacing.to_array()[axis] == 0.0) {
        return Err(Fault::invalid("spacing", "is 0 along an axis with several copies, so they would coincide"));
    }
    let origin = body.position.unwrap_or_default();
    let copy = |index: u32| {
        let [i, j, k] = [index % nx, index / nx % ny, index / (nx * ny)].map(f64::from);
        let position = Vec3::from([origin.x + i * spacing.x, origin.y + j * spacing.y, origin.z + k * spacing.z]);
        let position = vector("spacing", Some(position), COORDINATE_M)
            .map_err(|_| Fault::invalid("spacing", format!("puts a copy beyond {:e} m", COORDINATE_M.end())))?;
        let copy = Body { name: format!("{}.{index}", body.name), position, ..body.clone() };
        name("", &copy.name).map(|()| copy)
    };
    (0..total as u32).map(copy).collect()
}

pub fn too_many_bodies() -> Fault {
    Fault::new(FaultKind::ResourceExhausted, format!("would pass the limit of {MAX_BODIES} bodies in a world"))
}
