//! Joints, and the actuators that drive them.

use tickd_proto::Fault;
use tickd_proto::v1::{Actuator, Drive, Joint, JointKind, Mimic, Transmission};

use super::values::range;
use crate::yaml::Value;

/// The keys that tune a joint, which a model's entry can also set for the joints in its file.
pub const TUNING_KEYS: [&str; 11] = [
    "position",
    "velocity",
    "limits",
    "damping",
    "friction",
    "armature",
    "stiffness",
    "rest_position",
    "max_effort",
    "max_velocity",
    "drive",
];

const STRUCTURE_KEYS: [&str; 12] = [
    "name",
    "kind",
    "parent",
    "child",
    "anchor",
    "axis",
    "child_anchor",
    "reference",
    "mimic",
    "collide",
    "in_series",
    "constraint",
];

pub fn read(value: &Value) -> Result<Joint, Fault> {
    let map = value.fields(&[&STRUCTURE_KEYS[..], &TUNING_KEYS[..]].concat())?;
    let kinds = [
        ("fixed", JointKind::Fixed),
        ("revolute", JointKind::Revolute),
        ("prismatic", JointKind::Prismatic),
        ("spherical", JointKind::Spherical),
        ("spring", JointKind::Spring),
    ];
    let mut joint = Joint {
        name: map.required("name", Value::text)?,
        kind: map.required("kind", |it| it.choice(&kinds))?.into(),
        parent: map.or_default("parent", Value::text)?,
        child: map.required("child", Value::text)?,
        anchor: map.optional("anchor", Value::vector)?,
        axis: map.optional("axis", Value::vector)?,
        child_anchor: map.optional("child_anchor", Value::vector)?,
        reference: map.or_default("reference", Value::number)?,
        mimic: map.optional("mimic", mimic)?,
        collide: map.optional("collide", Value::boolean)?,
        in_series: map.or_default("in_series", Value::boolean)?,
        constraint: map.or_default("constraint", Value::boolean)?,
        ..Default::default()
    };
    tune(&mut joint, map)?;
    Ok(joint)
}

/// Overwrites what `map` gives of the tuning keys.
pub fn tune(joint: &mut Joint, map: &Value) -> Result<(), Fault> {
    map.update("position", &mut joint.position, Value::number)?;
    map.update("velocity", &mut joint.velocity, Value::number)?;
    map.update("limits", &mut joint.limits, range)?;
    map.update("damping", &mut joint.damping, Value::number)?;
    map.update("friction", &mut joint.friction, Value::number)?;
    map.update("armature", &mut joint.armature, Value::number)?;
    map.update("stiffness", &mut joint.stiffness, Value::number)?;
    map.update("rest_position", &mut joint.rest_position, Value::number)?;
    map.update("max_effort", &mut joint.max_effort, Value::number)?;
    map.update("max_velocity", &mut joint.max_velocity, Value::number)?;
    map.get("drive").map_or(Ok(()), |it| tune_drive(joint.drive.get_or_insert_default(), &it))
}

fn tune_drive(drive: &mut Drive, value: &Value) -> Result<(), Fault> {
    let map = value.fields(&["kp", "kd", "ki", "position", "velocity", "effort"])?;
    map.update("kp", &mut drive.kp, Value::number)?;
    map.update("kd", &mut drive.kd, Value::number)?;
    map.update("ki", &mut drive.ki, Value::number)?;
    map.update("position", &mut drive.position, Value::number)?;
    map.update("velocity", &mut drive.velocity, Value::number)?;
    map.update("effort", &mut drive.effort, Value::number)
}

fn mimic(value: &Value) -> Result<Mimic, Fault> {
    if !value.is_map() {
        return Ok(Mimic { joint: value.text()?, ..Default::default() });
    }
    let map = value.fields(&["joint", "multiplier", "offset"])?;
    Ok(Mimic {
        joint: map.required("joint", Value::text)?,
        multiplier: map.optional("multiplier", Value::number)?,
        offset: map.or_default("offset", Value::number)?,
    })
}

pub fn actuator(value: &Value) -> Result<Actuator, Fault> {
    let keys = ["name", "joints", "gain", "bias", "stiffness", "damping", "control_range", "force_range", "control"];
    let map = value.fields(&keys)?;
    Ok(Actuator {
        name: map.required("name", Value::text)?,
        joints: map.required("joints", |all| all.list(transmission))?,
        gain: map.optional("gain", Value::number)?,
        bias: map.or_default("bias", Value::number)?,
        stiffness: map.or_default("stiffness", Value::number)?,
        damping: map.or_default("damping", Value::number)?,
        control_range: map.optional("control_range", range)?,
        force_range: map.optional("force_range", range)?,
        control: map.or_default("control", Value::number)?,
    })
}

fn transmission(value: &Value) -> Result<Transmission, Fault> {
    if !value.is_map() {
        return Ok(Transmission { joint: value.text()?, gear: None });
    }
    let map = value.fields(&["joint", "gear"])?;
    Ok(Transmission { joint: map.required("joint", Value::text)?, gear: map.optional("gear", Value::number)? })
}
