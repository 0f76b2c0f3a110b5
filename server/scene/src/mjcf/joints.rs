//! `<joint>` and `<freejoint>`.

use glam::DVec3;
use tickd_proto::Fault;
use tickd_proto::v1::{Joint, JointKind, Range};

use super::element::Element;
use super::mass_matrix::MassMatrix;
use super::options::Options;
use super::report::Report;
use super::tree::{Placed, Tree};
use super::unread::NOT_SIMULATED;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Hinge,
    Slide,
    Ball,
    Free,
}

impl Kind {
    pub fn freedoms(self) -> usize {
        match self {
            Self::Hinge | Self::Slide => 1,
            Self::Ball => 3,
            Self::Free => 6,
        }
    }
}

pub struct TreeJoint<'a> {
    pub element: &'a Element,
    pub kind: Kind,
    pub link: usize,
    /// In its link's frame.
    pub anchor: DVec3,
    /// In its link's frame.
    pub axis: DVec3,
    /// In rad or m, whether or not it is in force.
    pub range: Option<Range>,
    /// All but its bodies, anchor and axis.
    pub spec: Joint,
}

impl<'a> TreeJoint<'a> {
    pub fn read(part: Placed<'a>, options: &Options, report: &mut Report) -> Result<Self, Fault> {
        let element = part.element;
        let (kind, scene_kind) = match element.choice("type", &["hinge", "slide", "ball", "free"])? {
            word if word == "free" || element.tag == "freejoint" => (Kind::Free, JointKind::Unspecified),
            "slide" => (Kind::Slide, JointKind::Prismatic),
            "ball" => (Kind::Ball, JointKind::Spherical),
            _ => (Kind::Hinge, JointKind::Revolute),
        };
        let unit = if kind == Kind::Slide { 1.0 } else { element.compiler.angle_unit };
        let range = element.span("range")?.map(|it| Range { lower: it.lower * unit, upper: it.upper * unit });
        let if_on = |flag, value| if options.has(flag) { value } else { 0.0 };
        let mut spec = Joint {
            kind: scene_kind.into(),
            limits: element.in_force("limited", range)?.filter(|_| options.has("limit")),
            damping: if_on("damper", linear_term(element, "damping", report)?),
            stiffness: if_on("spring", linear_term(element, "stiffness", report)?),
            friction: if_on("frictionloss", element.number_or("frictionloss", 0.0)?),
            armature: element.number_or("armature", 0.0)?,
            ..Joint::default()
        };
        let mut axis = DVec3::Z;
        if kind.freedoms() == 1 {
            axis = element.unit("axis", element.vector("axis")?.unwrap_or(axis))?;
            spec.reference = element.number_or("ref", 0.0)? * unit;
            spec.rest_position = element.number("springref")?.map(|rest| rest * unit);
            spec.max_effort = max_effort(element, report)?;
        } else {
            strip(element, kind, &mut spec, report);
        }
        let anchor = part.frame * element.vector("pos")?.unwrap_or_default();
        Ok(Self { element, kind, link: part.link, anchor, axis: part.frame.rotation * axis, range, spec })
    }
}

/// The first coefficient of a polynomial force.
pub fn linear_term(element: &Element, name: &str, report: &mut Report) -> Result<f64, Fault> {
    let [linear, square, cube] = element.padded(name, [0.0; 3])?;
    if square != 0.0 || cube != 0.0 {
        report.note(NOT_SIMULATED, element, &format!("the nonlinear terms of {name}"));
    }
    Ok(linear)
}

fn max_effort(element: &Element, report: &mut Report) -> Result<Option<f64>, Fault> {
    let Some(range) = element.in_force("actuatorfrclimited", element.span("actuatorfrcrange")?)? else {
        return Ok(None);
    };
    if range.lower != -range.upper {
        report.note_named("an uneven actuatorfrcrange is widened to be even", element);
    }
    Ok(Some(range.lower.abs().max(range.upper.abs())))
}

/// Takes from a ball or free joint what only a joint with one position can have.
fn strip(element: &Element, kind: Kind, spec: &mut Joint, report: &mut Report) {
    let has_limits = spec.limits.take().is_some();
    let has_forces = [&mut spec.stiffness, &mut spec.friction].map(std::mem::take) != [0.0; 2];
    if kind == Kind::Ball && (has_limits || has_forces) {
        report.note_named("the range, stiffness and frictionloss of a ball joint are not simulated", element);
    }
    if kind == Kind::Free && (has_forces || spec.damping != 0.0 || spec.armature != 0.0) {
        report
            .note_named("the damping, armature, stiffness and frictionloss of a free joint are not simulated", element);
    }
}

/// The stiffness and damping that `springdamper` asks for on one joint.
pub struct Spring {
    joint: usize,
    stiffness: f64,
    damping: f64,
}

pub fn tuned_springs(tree: &Tree, inertia: &MassMatrix) -> Result<Vec<Spring>, Fault> {
    let mut springs = Vec::new();
    for (index, joint) in tree.joints.iter().enumerate().filter(|(_, joint)| joint.kind.freedoms() == 1) {
        let [time, ratio] = joint.element.padded("springdamper", [0.0; 2])?;
        if time > 0.0 && ratio > 0.0 {
            let mass = inertia.felt_through(&[(index, 1.0)], joint.element)?;
            springs.push(Spring { joint: index, stiffness: mass / (time * ratio).powi(2), damping: 2.0 * mass / time });
        }
    }
    Ok(springs)
}

pub fn set_springs(tree: &mut Tree, springs: Vec<Spring>, options: &Options) {
    for spring in springs {
        let spec = &mut tree.joints[spring.joint].spec;
        spec.stiffness = if options.has("spring") { spring.stiffness } else { 0.0 };
        spec.damping = if options.has("damper") { spring.damping } else { 0.0 };
    }
}
