//! The small values that many keys take.

use glam::{DQuat, EulerRot};
use tickd_proto::Fault;
use tickd_proto::v1::{Color, Quaternion, Range};

use crate::yaml::Value;

pub fn rotation(value: &Value) -> Result<Quaternion, Fault> {
    let angles = |list: Value| list.tuple(["roll", "pitch", "yaw"], Value::finite_number);
    let [roll, pitch, yaw] = match value.variant(&["rpy_deg", "rpy", "quaternion"])? {
        ("rpy_deg", list) => angles(list)?.map(f64::to_radians),
        ("rpy", list) => angles(list)?,
        (_, list) => return list.tuple(["x", "y", "z", "w"], Value::finite_number).map(Quaternion::from),
    };
    // As in URDF: about the fixed X, then Y, then Z.
    Ok(DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll).to_array().into())
}

pub fn color(value: &Value) -> Result<Color, Fault> {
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

pub fn range(value: &Value) -> Result<Range, Fault> {
    if value.is_map() {
        let map = value.fields(&["lower", "upper"])?;
        return Ok(Range {
            lower: map.required("lower", Value::number)?,
            upper: map.required("upper", Value::number)?,
        });
    }
    value.tuple(["lower", "upper"], Value::number).map(|[lower, upper]| Range { lower, upper })
}
