//! Checks on single values.

use std::ops::RangeInclusive;

use tickd_proto::v1::{Color, Quaternion, Range, Vec3};
use tickd_proto::{Fault, brief};

use crate::limits::{COORDINATE_M, MAX_NAME_BYTES, SPEED_CAP_M_S, TURN_CAP_RAD_PER_STEP, VELOCITY};

pub fn number(field: &str, value: f64, range: RangeInclusive<f64>) -> Result<f64, Fault> {
    if range.contains(&value) {
        return Ok(value);
    }
    let (low, high) = range.into_inner();
    let problem = match value {
        _ if !value.is_finite() => "must be a finite number".to_owned(),
        ..=0.0 if low > 0.0 => "must be positive".to_owned(),
        ..0.0 if low == 0.0 => "must not be negative".to_owned(),
        _ if low == f64::MIN_POSITIVE => format!("must be at most {}", brief(high)),
        _ => format!("must be from {} to {}", brief(low), brief(high)),
    };
    Err(Fault::invalid(field, problem).with_number(value))
}

pub fn optional(field: &str, value: Option<f64>, range: RangeInclusive<f64>) -> Result<(), Fault> {
    value.map_or(Ok(()), |value| number(field, value, range).map(drop))
}

pub fn range(field: &str, value: Option<Range>) -> Result<(), Fault> {
    let Range { lower, upper } = value.unwrap_or_default();
    for (end, value) in [("lower", lower), ("upper", upper)] {
        number(end, value, f64::MIN..=f64::MAX).map_err(|fault| fault.within(field))?;
    }
    let reversed =
        || Fault::invalid(field, "must give the lower end first").with_value(format_args!("{:?}", [lower, upper]));
    if lower <= upper { Ok(()) } else { Err(reversed()) }
}

/// Checks a `position` and a `rotation`, and fills them in.
pub fn place(position: &mut Option<Vec3>, turn: &mut Option<Quaternion>) -> Result<(), Fault> {
    *position = vector("position", position.or(Some(Vec3::default())), COORDINATE_M)?;
    *turn = rotation("rotation", *turn)?.or(Some(Quaternion::IDENTITY));
    Ok(())
}

pub fn vector(field: &str, value: Option<Vec3>, range: RangeInclusive<f64>) -> Result<Option<Vec3>, Fault> {
    for (axis, component) in value.iter().flat_map(|value| ["x", "y", "z"].into_iter().zip(value.to_array())) {
        number(axis, component, range.clone()).map_err(|fault| fault.within(field))?;
    }
    Ok(value)
}

pub fn required<T>(field: &str, value: Option<T>) -> Result<T, Fault> {
    value.ok_or_else(|| Fault::invalid(field, "is required"))
}

/// A typed 0.707 is normalised. A quaternion that is a unit one to f32's precision keeps its bits.
pub fn rotation(field: &str, value: Option<Quaternion>) -> Result<Option<Quaternion>, Fault> {
    let Some(parts) = value.map(Quaternion::to_array) else { return Ok(None) };
    let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
    match (length - 1.0).abs() {
        ..1e-6 => Ok(value),
        ..1e-2 => Ok(Some(parts.map(|part| part / length).into())),
        _ => Err(Fault::invalid(field, format!("must be a unit quaternion, but its length is {}", brief(length)))
            .with_value(format_args!("{parts:?}"))
            .with_remedy("the order is x, y, z, w, and no rotation is [0, 0, 0, 1]")),
    }
}

/// Checks both velocities, and warns of one that rapier will cap.
pub fn velocities(
    linear: Option<Vec3>,
    angular: Option<Vec3>,
    dt: f64,
    warnings: &mut Vec<Fault>,
) -> Result<(), Fault> {
    let checks = [
        ("velocity", linear, SPEED_CAP_M_S, "m/s", ""),
        ("angular_velocity", angular, TURN_CAP_RAD_PER_STEP / dt, "rad/s", "raise physics_hz to spin faster"),
    ];
    for (field, value, cap, unit, remedy) in checks {
        let parts = vector(field, value, VELOCITY)?.unwrap_or_default().to_array();
        if parts.iter().map(|part| part * part).sum::<f64>() > cap * cap {
            warnings.push(Fault::invalid(field, format!("will be capped at {cap:.0} {unit}")).with_remedy(remedy));
        }
    }
    Ok(())
}

pub fn color(field: &str, value: Color) -> Result<Color, Fault> {
    let alpha = value.alpha.unwrap_or(255);
    for (channel, level) in [("red", value.red), ("green", value.green), ("blue", value.blue), ("alpha", alpha)] {
        number(channel, level.into(), 0.0..=255.0).map_err(|fault| fault.within(field))?;
    }
    Ok(Color { alpha: Some(alpha), ..value })
}

pub fn name(field: &str, value: &str) -> Result<(), Fault> {
    let problem = match value {
        "" => return Err(Fault::invalid(field, "is required")),
        "world" => "is reserved for the world's own frame".to_owned(),
        _ if value.len() > MAX_NAME_BYTES => format!("must be at most {MAX_NAME_BYTES} bytes long"),
        _ if value.contains(char::is_control) => "must not hold control characters".to_owned(),
        _ => return Ok(()),
    };
    Err(Fault::invalid(field, problem).with_text(value))
}

/// An enum field's value. One from a newer schema is refused, where prost would read it as unspecified.
pub fn choice<E: TryFrom<i32>>(field: &str, value: i32) -> Result<E, Fault> {
    E::try_from(value).map_err(|_| Fault::invalid(field, "is not a value that this server knows").with_value(value))
}

/// Runs a check on the fields of `parent`, and puts its error and warnings under that path.
pub fn within<T>(
    parent: impl std::fmt::Display,
    warnings: &mut Vec<Fault>,
    check: impl FnOnce(&mut Vec<Fault>) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let mut inner = Vec::new();
    let result = check(&mut inner);
    warnings.extend(inner.into_iter().map(|warning| warning.within(&parent)));
    result.map_err(|fault| fault.within(&parent))
}

/// Runs a check on each item of the list `field`.
pub fn each<T, U>(
    field: &str,
    items: Vec<T>,
    warnings: &mut Vec<Fault>,
    mut check: impl FnMut(T, &mut Vec<Fault>) -> Result<U, Fault>,
) -> Result<Vec<U>, Fault> {
    let check_one =
        |(index, item)| within(format_args!("{field}[{index}]"), warnings, |warnings| check(item, warnings));
    items.into_iter().enumerate().map(check_one).collect()
}
