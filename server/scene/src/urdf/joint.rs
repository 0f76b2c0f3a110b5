//! A `<joint>`'s axis, limits and dynamics.

use glam::DVec3;
use tickd_proto::v1::{Joint, JointKind, Range};
use tickd_proto::{Fault, WORLD_FRAME};

use super::element::Element;
use super::tree::{Edge, Kind, Tree};
use crate::limits::ENDLESS;

/// The scene's joints for one of the file's: none for a floating one, and three for a planar one.
pub fn read(edge: &Edge, tree: &Tree) -> Result<Vec<Joint>, Fault> {
    let (element, child) = (edge.element, &tree.links[edge.child]);
    let plain = Joint {
        name: edge.name.clone(),
        parent: edge.parent.map_or(WORLD_FRAME, |parent| &tree.links[parent].name).to_owned(),
        child: child.name.clone(),
        anchor: Some(child.pose.translation.to_array().into()),
        ..Joint::default()
    };
    let along = |kind: JointKind, axis: DVec3| -> Result<Joint, Fault> {
        let axis = Some((child.pose.rotation * axis).to_array().into());
        let (damping, friction) = (dynamics(element, "damping")?, dynamics(element, "friction")?);
        let (max_effort, max_velocity) = (maximum(element, "effort")?, maximum(element, "velocity")?);
        Ok(Joint { kind: kind.into(), axis, damping, friction, max_effort, max_velocity, ..plain.clone() })
    };
    Ok(match edge.kind {
        Kind::Fixed => vec![Joint { kind: JointKind::Fixed.into(), ..plain }],
        Kind::Continuous => vec![along(JointKind::Revolute, axis(element)?)?],
        Kind::Revolute => vec![Joint { limits: limits(element)?, ..along(JointKind::Revolute, axis(element)?)? }],
        Kind::Prismatic => vec![Joint { limits: limits(element)?, ..along(JointKind::Prismatic, axis(element)?)? }],
        Kind::Spherical => {
            vec![Joint { kind: JointKind::Spherical.into(), damping: dynamics(element, "damping")?, ..plain }]
        }
        Kind::Floating => {
            if edge.parent.is_some() {
                element.note("a floating joint is no joint here: its child is a free body");
            }
            Vec::new()
        }
        Kind::Planar => {
            element.note("a planar joint becomes three with no limits: NAME_x, NAME_y and NAME_angle");
            let normal = axis(element)?;
            let across = if normal.x.abs() < 0.9 { DVec3::X } else { DVec3::Y };
            let x = across.reject_from_normalized(normal).normalize();
            let named = |suffix: &str, joint| Joint { name: format!("{}_{suffix}", edge.name), ..joint };
            vec![
                named("x", along(JointKind::Prismatic, x)?),
                named("y", Joint { in_series: true, ..along(JointKind::Prismatic, normal.cross(x))? }),
                named("angle", Joint { in_series: true, ..along(JointKind::Revolute, normal)? }),
            ]
        }
    })
}

/// A unit vector in the child's frame.
fn axis(joint: Element) -> Result<DVec3, Fault> {
    let written = joint.child("axis").map_or(Ok(None), |axis| axis.numbers("xyz"))?;
    Ok(written.map_or(DVec3::X, DVec3::from).try_normalize().unwrap_or_else(|| {
        joint.note("the axis is zero, so URDF's default, X, is used");
        DVec3::X
    }))
}

fn limit(joint: Element, attribute: &str) -> Result<Option<f64>, Fault> {
    let numbers = joint.child("limit").map_or(Ok(None), |limit| limit.any_numbers(attribute))?;
    Ok(numbers.map(|[number]| number))
}

fn limits(joint: Element) -> Result<Option<Range>, Fault> {
    let written = (limit(joint, "lower")?, limit(joint, "upper")?);
    let (lower, upper) = (written.0.unwrap_or(0.0), written.1.unwrap_or(0.0));
    let is_unfilled = [Some(lower), Some(upper), limit(joint, "effort")?, limit(joint, "velocity")?] == [Some(0.0); 4];
    let problem = match written {
        (None, None) => "no lower or upper limit is given, so it moves freely",
        _ if is_unfilled => "every limit is 0, as an exporter leaves them, so it moves freely",
        _ if lower <= -ENDLESS && upper >= ENDLESS => return Ok(None),
        _ if lower <= upper => {
            if lower == upper {
                joint.note("the lower and upper limits are equal, so it cannot move");
            }
            return Ok(Some(Range { lower: lower.max(-ENDLESS), upper: upper.min(ENDLESS) }));
        }
        _ => "the lower limit is not below the upper, so it moves freely, as in PyBullet",
    };
    joint.note(problem);
    Ok(None)
}

fn maximum(joint: Element, attribute: &str) -> Result<Option<f64>, Fault> {
    let Some(maximum) = limit(joint, attribute)? else { return Ok(None) };
    if maximum > 0.0 {
        return Ok(Some(maximum).filter(|&it| it < ENDLESS || (attribute == "effort" && it < ENDLESS * ENDLESS)));
    }
    joint.note("an effort or velocity limit of 0 or less is taken as no limit");
    Ok(None)
}

fn dynamics(joint: Element, attribute: &str) -> Result<f64, Fault> {
    let value = joint.child("dynamics").map_or(Ok(None), |dynamics| dynamics.number(attribute))?.unwrap_or(0.0);
    if value < 0.0 {
        joint.note(format!("a negative {attribute} is taken as 0"));
    }
    Ok(value.max(0.0))
}
