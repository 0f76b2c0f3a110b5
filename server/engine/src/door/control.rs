//! The commands that drive, tune and place joints.

use std::cell::LazyCell;
use std::collections::HashSet;

use tickd_proto::Fault;
use tickd_proto::v1::{JointKind, JointValues, SetGains, SetJointState, SetTargets, command::Kind};

use super::joint::{check_gains, check_limits, check_targets, within_limits};
use super::values::{each, number, optional, rotation, vector};
use crate::layout::{Layout, has_position};
use crate::limits::{DURATION_S, EFFORT, VELOCITY};

/// The id of the revolute or prismatic joint that `field` names.
pub fn find_movable(field: &str, name: &str, layout: &Layout) -> Result<u32, Fault> {
    let id = layout.joints.find(field, name)?;
    let immovable = || Fault::invalid(field, "is not a revolute or prismatic joint").with_text(name);
    if has_position(&layout.joints[id]) { Ok(id) } else { Err(immovable()) }
}

pub fn admit_targets(set: SetTargets, layout: &Layout, warnings: &mut Vec<Fault>) -> Result<Kind, Fault> {
    let joints = each("joints", set.joints, warnings, |it, _| {
        find_movable("joint", &it.joint, layout)?;
        check_targets(it.position, it.velocity, it.effort).map_err(|fault| of("joint", &it.joint, fault)).map(|()| it)
    })?;
    let actuators = each("actuators", set.actuators, warnings, |it, _| {
        layout.actuators.find("actuator", &it.actuator)?;
        number("control", it.control, EFFORT).map_err(|fault| of("actuator", &it.actuator, fault)).map(|_| it)
    })?;
    optional("expiry", set.expiry, DURATION_S)?;
    Ok(Kind::SetTargets(SetTargets { joints, actuators, expiry: set.expiry }))
}

pub fn admit_gains(set: SetGains, layout: &Layout, warnings: &mut Vec<Fault>) -> Result<Kind, Fault> {
    let joints = each("joints", set.joints, warnings, |it, _| {
        find_movable("joint", &it.joint, layout)?;
        let checked = check_gains(it.kp, it.kd, it.ki).and_then(|()| check_limits(it.max_effort, it.max_velocity));
        checked.map_err(|fault| of("joint", &it.joint, fault)).map(|()| it)
    })?;
    Ok(Kind::SetGains(SetGains { joints }))
}

pub fn admit_joint_state(set: SetJointState, layout: &Layout, warnings: &mut Vec<Fault>) -> Result<Kind, Fault> {
    let joints = each("joints", set.joints, warnings, |mut it, warnings| {
        let joint = &layout.joints[layout.joints.find("joint", &it.joint)?];
        if it.rotation.is_none() && it.angular_velocity.is_none() {
            find_movable("joint", &it.joint, layout)?;
        } else if joint.kind() != JointKind::Spherical || it.position.or(it.velocity).is_some() {
            let problem = "must be spherical to take a rotation or an angular velocity, and then takes nothing else";
            return Err(Fault::invalid("joint", problem).with_text(&it.joint));
        }
        vector("angular_velocity", it.angular_velocity, VELOCITY)?;
        it.rotation = rotation("rotation", it.rotation).map_err(|fault| of("joint", &it.joint, fault))?;
        if joint.constraint {
            let fault = Fault::invalid("joint", "is a constraint, whose position comes from its bodies");
            return Err(fault.with_text(&it.joint).with_remedy("set those bodies instead"));
        }
        check_targets(it.position, it.velocity, None).map_err(|fault| of("joint", &it.joint, fault))?;
        let mut clamps = Vec::new();
        let limits = joint.limits.filter(|_| joint.mimic.is_none());
        it.position = it.position.map(|position| within_limits(position, limits, &mut clamps));
        warnings.extend(clamps.into_iter().map(|warning| of("joint", &it.joint, warning)));
        Ok(it)
    })?;
    warnings.extend(lone_follower(&joints, layout));
    Ok(Kind::SetJointState(SetJointState { joints }))
}

fn lone_follower(joints: &[JointValues], layout: &Layout) -> Option<Fault> {
    let placed = || joints.iter().filter(|it| it.position.is_some()).map(|it| &it.joint);
    let all_placed = LazyCell::new(|| placed().collect::<HashSet<_>>());
    let leader_of = |joint: &str| Some(&layout.joints[layout.joints.id_of(joint)?].mimic.as_ref()?.joint);
    let mut couples = placed().filter_map(|joint| Some((joint, leader_of(joint)?)));
    let (follower, leader) = couples.find(|(_, leader)| !all_placed.contains(leader))?;
    let problem = format!("joint {follower:?} mimics {leader:?}, and the two will snap together");
    Some(Fault::invalid("", problem).with_remedy("set the leader, which takes it along"))
}

/// Clients give these values by name, so an index alone would not tell a user which is at fault.
pub fn of(noun: &str, name: &str, fault: Fault) -> Fault {
    let named = Fault::new(fault.kind(), format!("{} ({noun} {name:?})", fault.problem()));
    named.with_field(fault.field()).with_value(fault.value())
}
