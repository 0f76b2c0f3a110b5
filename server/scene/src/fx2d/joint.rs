use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use glam::DVec2;
use tickd_proto::v1::{Drive, Joint, JointKind, Range};
use tickd_proto::{Fault, did_you_mean};

use super::plane::{self, Pose};
use super::{ignored, not_negative};
use crate::yaml::Value;

/// Limits this wide each way mean that there are none. Files write pi with a few digits.
const NO_LIMIT_RAD: f64 = PI - 1e-4;
const EFFORT_KEYS: [&str; 3] = ["max_effort", "max_torque", "max_force"];

#[derive(Clone, Copy, Default)]
enum Mode {
    #[default]
    Position,
    Velocity,
    Effort,
}

pub fn read(name: &str, map: &Value, poses: &HashMap<&str, Pose>, warnings: &mut Vec<Fault>) -> Result<Joint, Fault> {
    let kinds = [("revolute", JointKind::Revolute), ("prismatic", JointKind::Prismatic)];
    let kind = map.required("type", |it| it.choice(&kinds))?;
    let own_keys = match kind {
        JointKind::Revolute => ["anchor", "angle_min", "angle_max"],
        _ => ["axis", "position_min", "position_max"],
    };
    let keys = ["type", "parent", "child", "control_mode", "target", "pid"];
    warnings.extend(map.unknown_keys(&[&keys[..], &own_keys, &EFFORT_KEYS].concat())?.map(ignored));

    let entity = |value: &Value| {
        let name = value.text()?;
        let remedy = || did_you_mean(&name, poses.keys().copied()).unwrap_or_default();
        let pose = *poses.get(name.as_str()).ok_or_else(|| value.fault("is not an entity").with_remedy(remedy()))?;
        Ok((name, pose))
    };
    let ((parent, parent_pose), (child, child_pose)) =
        (map.required("parent", entity)?, map.required("child", entity)?);
    let limits = |widest: f64| -> Result<Range, Fault> {
        let lower = map.optional(own_keys[1], Value::number)?.unwrap_or(-widest);
        Ok(Range { lower, upper: map.optional(own_keys[2], Value::number)?.unwrap_or(widest) })
    };
    let mut joint = Joint {
        name: name.to_owned(),
        kind: kind.into(),
        parent,
        child,
        max_effort: EFFORT_KEYS.iter().find_map(|key| map.get(key)).as_ref().map(not_negative).transpose()?,
        drive: Some(drive(map, warnings)?),
        // As in Fx2D, a jointed body stays a free one: it has its own velocity, and stops at the scene's edge.
        constraint: true,
        ..Default::default()
    };
    if kind == JointKind::Revolute {
        let anchor = parent_pose.position + parent_pose.turn(map.or_default("anchor", plane::pair)?);
        let angle = child_pose.angle - parent_pose.angle;
        joint.anchor = Some(plane::point(anchor));
        joint.axis = Some(plane::spin(1.0));
        joint.reference = angle - TAU * (angle / TAU).round();
        joint.limits = Some(limits(PI)?).filter(|it| it.lower > -NO_LIMIT_RAD || it.upper < NO_LIMIT_RAD);
    } else {
        joint.axis = Some(plane::point(parent_pose.turn(map.optional("axis", plane::pair)?.unwrap_or(DVec2::X))));
        joint.limits = Some(limits(1000.0)?);
    }
    Ok(joint)
}

fn drive(map: &Value, warnings: &mut Vec<Fault>) -> Result<Drive, Fault> {
    let modes = [("position", Mode::Position), ("velocity", Mode::Velocity), ("effort", Mode::Effort)];
    let target = Some(map.or_default("target", Value::finite_number)?);
    let [p, i, d] = map.optional("pid", |it| it.tuple(["p", "i", "d"], not_negative))?.unwrap_or([1.0, 0.0, 0.0]);
    let gains = Drive { kp: Some(p), kd: Some(d), ki: i, ..Default::default() };
    Ok(match map.or_default("control_mode", |it| it.choice(&modes))? {
        Mode::Position => Drive { position: target, ..gains },
        Mode::Effort => Drive { effort: target, ..gains },
        Mode::Velocity => {
            let problem = "its D term is ignored: on a velocity target it would act on acceleration";
            warnings.extend(map.get("pid").filter(|_| d > 0.0).map(|it| it.fault(problem)));
            Drive { kd: Some(p), ki: i, velocity: target, ..Default::default() }
        }
    })
}
