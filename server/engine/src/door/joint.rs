use std::f64::consts::TAU;

use rapier3d::math::Pose;
use tickd_proto::limits::{LINKS, Limit};
use tickd_proto::v1::{BodyKind, Collider, Drive, Joint, JointKind, Range};
use tickd_proto::{Fault, WORLD_FRAME, brief};

use super::Draft;
use super::control::find_movable;
use super::values::{choice, name, number, optional, range, vector};
use crate::layout::{Layout, has_position, passes_mujoco_filter};
use crate::limits::{COEFFICIENT, COORDINATE_M, EFFORT, GEAR, JOINT_POSITION, VELOCITY};
use crate::math::{self, DVec3};
use crate::solids::contact;

const SUNK_M: f32 = 1e-4;
const MAX_SHAPES_COMPARED: usize = 100;

impl Draft<'_> {
    pub fn admit_joint(&mut self, mut joint: Joint, warnings: &mut Vec<Fault>) -> Result<u32, Fault> {
        name("name", &joint.name)?;
        if choice::<JointKind>("kind", joint.kind)? == JointKind::Unspecified {
            return Err(Fault::invalid("kind", "is required"));
        }
        check_numbers(&joint)?;
        self.admit_axis(&mut joint)?;
        self.admit_ends(&mut joint)?;
        warnings.extend(self.moves_nothing(&joint));
        drop_what_does_not_apply(&mut joint, warnings);
        joint.collide.get_or_insert(joint.kind == JointKind::Spring as i32);
        if joint.collide() && self.is_sunk_in_parent(&joint) {
            joint.collide = Some(false);
            let problem = "is turned off: the child overlaps its parent where they are joined, and would jam";
            warnings.push(Fault::invalid("collide", problem));
        }
        if has_position(&joint) {
            admit_start(&mut joint, warnings);
        }
        self.layout.add_joint(joint)
    }

    /// A weld between fixed bodies holds nothing either, but robot files are full of them, and they stay put.
    fn moves_nothing(&self, joint: &Joint) -> Option<Fault> {
        let bodies = &self.layout.bodies;
        let kinds =
            [&joint.parent, &joint.child].map(|it| bodies.id_of(it).map_or(BodyKind::Fixed, |id| bodies[id].kind()));
        let stays_put = joint.kind() == JointKind::Fixed && kinds == [BodyKind::Fixed; 2];
        let fault = || Fault::invalid("child", "is not dynamic, nor is the parent, so the joint does nothing");
        (!stays_put && !kinds.contains(&BodyKind::Dynamic))
            .then(|| fault().with_text(&joint.child).with_remedy("make the child dynamic, or leave out its fixed base"))
    }

    /// A contact next to a pivot that cannot move gets an impulse without bound.
    fn is_sunk_in_parent(&mut self, joint: &Joint) -> bool {
        let layout = &self.layout;
        let ends = layout.bodies.id_of(&joint.parent).zip(layout.bodies.id_of(&joint.child));
        let turns = matches!(joint.kind(), JointKind::Revolute | JointKind::Spherical) && !joint.constraint;
        let Some(ends) = ends.filter(|&(parent, child)| turns && parent.min(child) >= self.first_new_body) else {
            return false;
        };
        let [ours, theirs] = <[u32; 2]>::from(ends).map(|id| {
            let body = &layout.bodies[id];
            let placed = |collider: &'_ Collider| {
                let (solid, body_from_solid) = self.solids.of_collider(collider, layout);
                (Pose::from(math::pose(body.position, body.rotation)) * body_from_solid, solid, collider.mujoco_filter)
            };
            body.colliders.iter().filter(|it| !it.trigger).take(MAX_SHAPES_COMPARED).map(placed).collect::<Vec<_>>()
        });
        let mut pairs = ours.iter().flat_map(|one| theirs.iter().map(move |two| (one, two)));
        pairs.any(|(one, two)| {
            passes_mujoco_filter(one.2, two.2)
                && contact((&one.0, &one.1), (&two.0, &two.1), 0.0).is_some_and(|it| it.dist < -SUNK_M)
        })
    }

    fn admit_axis(&self, joint: &mut Joint) -> Result<(), Fault> {
        let kind = joint.kind();
        if self.planar && kind == JointKind::Spherical {
            return Err(Fault::invalid("kind", "cannot be spherical in a planar scene").with_remedy("use revolute"));
        }
        if !has_position(joint) {
            joint.axis = None;
            return Ok(());
        }
        let turns_in_plane = self.planar && kind == JointKind::Revolute;
        let usual = if turns_in_plane { DVec3::Y } else { DVec3::Z };
        joint.axis = vector("axis", joint.axis, COORDINATE_M)?.or(math::vector_message(usual));
        let axis =
            math::vector(joint.axis).try_normalize().ok_or_else(|| Fault::invalid("axis", "must not be zero"))?;
        match axis.y.abs() {
            ..0.999_999 if turns_in_plane => Err(Fault::invalid("axis", "must lie along Y in a planar scene")),
            1e-3.. if self.planar && !turns_in_plane => Err(Fault::invalid("axis", "must have no Y in a planar scene")),
            _ => Ok(()),
        }
    }

    /// Decides whether it joins a tree or is a constraint.
    fn admit_ends(&self, joint: &mut Joint) -> Result<(), Fault> {
        let layout = &self.layout;
        if joint.parent.is_empty() {
            WORLD_FRAME.clone_into(&mut joint.parent);
        }
        let parent = (joint.parent != WORLD_FRAME).then(|| layout.bodies.find("parent", &joint.parent)).transpose()?;
        let child = layout.bodies.find("child", &joint.child)?;
        if parent == Some(child) {
            return Err(Fault::invalid("child", "is also the parent").with_text(&joint.child));
        }
        if joint.in_series {
            let moves = |it: &Joint| !it.constraint && (has_position(it) || it.kind() == JointKind::Spherical);
            let previous = layout
                .joints
                .get(layout.joints.next_id() - 1)
                .filter(|_| layout.joints.next_id() > self.first_new_joint);
            let follows = |it: &Joint| moves(it) && (&it.parent, &it.child) == (&joint.parent, &joint.child);
            let problem = "needs this joint and the one before it to be moving tree joints between the same bodies";
            let is_sound = moves(joint) && previous.is_some_and(|it| follows(it));
            return if is_sound { Ok(()) } else { Err(Fault::invalid("in_series", problem)) };
        }
        if joint.constraint {
            return Ok(());
        }
        let lineage: Vec<_> = parent.into_iter().flat_map(|parent| layout.lineage(parent)).collect();
        check_mechanism_size(&LINKS, lineage.len() + 1)?;
        joint.constraint = joint.kind() == JointKind::Spring
            || layout.bodies[child].kind() != BodyKind::Dynamic
            || parent.is_some_and(|parent| layout.bodies[parent].kind() == BodyKind::Kinematic)
            || layout.joints_above(child).next().is_some()
            || lineage.contains(&child);
        Ok(())
    }
}

pub fn check_mechanism_size(limit: &Limit, size: usize) -> Result<(), Fault> {
    let remedy =
        "for a long chain, set constraint on its joints; hang separate mechanisms from world, not from one fixed body";
    limit.check(size).map_err(|_| limit.exceeded_but(remedy))
}

/// Ties a joint to the one that it mimics, once all of a scene's joints are there.
pub fn admit_mimic(id: u32, layout: &mut Layout, warnings: &mut Vec<Fault>) -> Result<(), Fault> {
    let joint = layout.joints[id].clone();
    let Some(mimic) = &joint.mimic else { return Ok(()) };
    let leader = find_movable("mimic.joint", &mimic.joint, layout)?;
    let refuse = |problem: &str| Err(Fault::invalid("mimic.joint", problem).with_text(&mimic.joint));
    if layout.joints[leader].constraint || !layout.can_couple(leader, id) {
        return refuse("is not a tree joint of the same mechanism");
    }
    let leaders = std::iter::successors(Some(leader), |&joint| layout.leader_of(joint));
    if leaders.take(layout.joints.len()).any(|leader| leader == id) {
        return refuse("leads back to this joint");
    }
    if let (Some(own), Some(led)) = (joint.limits, layout.joints[leader].limits) {
        let ends = [led.lower, led.upper].map(|end| mimic.multiplier() * end + mimic.offset);
        if let Some(end) = ends.into_iter().find(|end| !(own.lower - 1e-3..=own.upper + 1e-3).contains(end)) {
            let problem = format!("are ignored, since the joint that it mimics takes it to {}", brief(end));
            warnings.push(Fault::invalid("limits", problem));
        }
    }
    layout.couple(leader, id);
    Ok(())
}

fn check_numbers(joint: &Joint) -> Result<(), Fault> {
    vector("anchor", joint.anchor, COORDINATE_M)?;
    vector("child_anchor", joint.child_anchor, COORDINATE_M)?;
    number("reference", joint.reference, JOINT_POSITION)?;
    optional("position", joint.position, JOINT_POSITION)?;
    optional("rest_position", joint.rest_position, JOINT_POSITION)?;
    number("velocity", joint.velocity, VELOCITY)?;
    range("limits", joint.limits)?;
    let Joint { damping, friction, armature, stiffness, .. } = *joint;
    for (field, value) in
        [("damping", damping), ("friction", friction), ("armature", armature), ("stiffness", stiffness)]
    {
        number(field, value, COEFFICIENT)?;
    }
    check_limits(joint.max_effort, joint.max_velocity)?;
    if let Some(mimic) = &joint.mimic {
        optional("mimic.multiplier", mimic.multiplier, GEAR)?;
        number("mimic.offset", mimic.offset, JOINT_POSITION)?;
    }
    let Drive { kp, kd, ki, position, velocity, effort } = joint.drive.unwrap_or_default();
    let checked = check_gains(kp, kd, Some(ki)).and_then(|()| check_targets(position, velocity, effort));
    checked.map_err(|fault| fault.within("drive"))
}

pub fn check_gains(kp: Option<f64>, kd: Option<f64>, ki: Option<f64>) -> Result<(), Fault> {
    [("kp", kp), ("kd", kd), ("ki", ki)].into_iter().try_for_each(|(field, gain)| optional(field, gain, COEFFICIENT))
}

pub fn check_limits(max_effort: Option<f64>, max_velocity: Option<f64>) -> Result<(), Fault> {
    // Files spell no limit as any huge number.
    optional("max_effort", max_effort, 0.0..=f64::MAX)?;
    optional("max_velocity", max_velocity, f64::MIN_POSITIVE..=f64::MAX)
}

pub fn check_targets(position: Option<f64>, velocity: Option<f64>, effort: Option<f64>) -> Result<(), Fault> {
    optional("position", position, JOINT_POSITION)?;
    optional("velocity", velocity, VELOCITY)?;
    optional("effort", effort, EFFORT)
}

fn drop_what_does_not_apply(joint: &mut Joint, warnings: &mut Vec<Fault>) {
    let (kind, has_position, is_tree) = (joint.kind(), has_position(joint), !joint.constraint);
    let (is_spring, is_ball) = (kind == JointKind::Spring, kind == JointKind::Spherical);
    let kind_name = kind.as_str_name().trim_start_matches("JOINT_KIND_").to_lowercase();
    let role = if is_tree || is_spring { "" } else { " that is a constraint" };
    macro_rules! only_if {
        ($applies:expr => $($field:ident),*) => {$(
            if !$applies && std::mem::take(&mut joint.$field) != Joint::default().$field {
                warnings.push(Fault::invalid(stringify!($field), format!("is ignored on a {kind_name} joint{role}")));
            }
        )*};
    }
    joint.position.take_if(|position| *position == joint.reference);
    only_if!(has_position => reference, limits, max_effort, max_velocity, drive);
    only_if!((has_position && is_tree) => position, velocity, mimic, friction);
    only_if!(((has_position || is_ball) && is_tree) => armature);
    only_if!((has_position || is_spring) => stiffness, rest_position);
    only_if!((kind != JointKind::Fixed) => damping);
    only_if!(is_spring => child_anchor);
    if !is_tree && kind == JointKind::Revolute && joint.limits.take_if(|it| it.upper - it.lower >= TAU).is_some() {
        warnings.push(Fault::invalid("limits", "are ignored on a constraint, since they span a whole turn"));
    }
}

/// Starting outside its limits would throw a mechanism.
fn admit_start(joint: &mut Joint, warnings: &mut Vec<Fault>) {
    let start = joint.position.unwrap_or(joint.reference);
    if let Some(mimic) = &mut joint.mimic {
        mimic.multiplier.get_or_insert(1.0);
        joint.position = Some(start);
    } else if !joint.constraint {
        joint.position = Some(within_limits(start, joint.limits, warnings));
    } else if joint.limits.is_some_and(|limits| !(limits.lower..=limits.upper).contains(&start)) {
        warnings.push(Fault::invalid("limits", "leave out where this constraint starts, so it will jump"));
    }
}

pub fn within_limits(position: f64, limits: Option<Range>, warnings: &mut Vec<Fault>) -> f64 {
    let clamped = limits.map_or(position, |limits| position.clamp(limits.lower, limits.upper));
    // A position that was read back from f32 may be a hair outside.
    if (clamped - position).abs() > 1e-6 {
        let problem = format!("is outside the joint's limits, so it is set to {}", brief(clamped));
        warnings.push(Fault::invalid("position", problem).with_number(position));
    }
    clamped
}
