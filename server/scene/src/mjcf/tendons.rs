//! `<tendon>`. A fixed one serves actuators and equalities as a sum of joints, but exerts no force of its own.

use tickd_proto::Fault;

use super::document::Document;
use super::element::Element;
use super::names::Index;
use super::report::Report;
use super::tree::Tree;

/// Hinges and slides, each with a factor.
pub type Terms = Vec<(usize, f64)>;

pub struct Tendons<'a> {
    index: Index<'a>,
    /// Each with its terms, unless it is spatial.
    tendons: Vec<(&'a Element, Option<Terms>)>,
}

impl<'a> Tendons<'a> {
    pub fn read(document: &'a Document, tree: &Tree, report: &mut Report) -> Result<Self, Fault> {
        let mut tendons = Vec::new();
        for element in document.section("tendon") {
            if element.tag != "fixed" {
                report.note_named("spatial tendons are not simulated", element);
                tendons.push((element, None));
                continue;
            }
            if has_forces(element)? {
                report.note_named("the limits, springs, damping and friction of tendons are not simulated", element);
            }
            let term = |part: &Element| Ok((scalar_joint(tree, part, "joint")?, part.number_or("coef", 1.0)?));
            tendons.push((element, Some(element.children.iter().map(term).collect::<Result<_, Fault>>()?)));
        }
        Ok(Self { index: Index::new("tendon", document.section("tendon"))?, tendons })
    }

    /// The tendon that an attribute names.
    pub fn find(&self, user: &Element, attribute: &str) -> Result<&(&'a Element, Option<Terms>), Fault> {
        Ok(&self.tendons[self.index.find(user, attribute)?])
    }
}

fn has_forces(tendon: &Element) -> Result<bool, Fault> {
    for name in ["stiffness", "damping", "frictionloss", "armature"] {
        if tendon.list(name)?.iter().any(|&number| number != 0.0) {
            return Ok(true);
        }
    }
    let is_limited = |switch, range| Ok::<_, Fault>(tendon.in_force(switch, tendon.span(range)?)?.is_some());
    Ok(is_limited("limited", "range")? || is_limited("actuatorfrclimited", "actuatorfrcrange")?)
}

/// The hinge or slide that an attribute names.
pub fn scalar_joint(tree: &Tree, user: &Element, attribute: &str) -> Result<usize, Fault> {
    match tree.joint_index.find(user, attribute)? {
        joint if tree.joints[joint].kind.freedoms() == 1 => Ok(joint),
        _ => Err(user.fault(attribute, "must be a hinge or a slide")),
    }
}
