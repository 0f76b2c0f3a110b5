use glam::{DQuat, DVec4};
use glamx::DPose3;
use roxmltree::Node;
use tickd_proto::{Fault, Location};

use super::report::{Owner, Report};
use super::{number, xacro};
use crate::xml;

/// An XML element that knows whose it is, and where to report its faults.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub node: Node<'a, 'a>,
    pub owner: Owner<'a>,
    pub report: &'a Report<'a>,
}

impl<'a> Element<'a> {
    pub fn root(node: Node<'a, 'a>, report: &'a Report<'a>) -> Self {
        Self { node, owner: Owner { kind: "robot", name: "" }, report }
    }

    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    pub fn children(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.elements().filter(move |child| child.node.has_tag_name(name) && child.tag() == name)
    }

    pub fn child(self, name: &'static str) -> Option<Self> {
        self.children(name).next()
    }

    pub fn descend(self, path: &[&'static str]) -> Option<Self> {
        path.iter().try_fold(self, |element, name| element.child(name))
    }

    /// The children of this kind, each as the owner of what is inside it.
    pub fn owners(self, kind: &'static str) -> impl Iterator<Item = Self> {
        self.children(kind).map(move |child| child.into_owner(kind))
    }

    pub fn into_owner(self, kind: &'static str) -> Self {
        let name = self.text("name").or(self.text("reference")).unwrap_or_default();
        Self { owner: Owner { kind, name }, ..self }
    }

    /// With its prefix, if it has one.
    pub fn tag(self) -> String {
        xml::written_name(self.node)
    }

    /// A blank attribute is as good as none.
    pub fn text(self, attribute: &str) -> Option<&'a str> {
        self.node.attribute(attribute).map(str::trim).filter(|text| !text.is_empty())
    }

    pub fn required(self, attribute: &str) -> Result<&'a str, Fault> {
        self.text(attribute).ok_or_else(|| self.lacks(attribute))
    }

    pub fn lacks(self, attribute: &str) -> Fault {
        self.fault(format!("<{}> needs the attribute {attribute}", self.tag()))
    }

    /// Numbers that may be infinite or NaN.
    pub fn any_numbers<const N: usize>(self, attribute: &str) -> Result<Option<[f64; N]>, Fault> {
        let Some(written) = self.text(attribute) else { return Ok(None) };
        let text = xacro::resolve(self, attribute, written)?;
        let (numbers, repair) = number::parse(&text).ok_or_else(|| self.not_numbers(attribute, N))?;
        if let Some(repair) = repair {
            self.note(format!("{attribute} of <{}> {repair}", self.tag()));
        }
        Ok(Some(numbers))
    }

    pub fn numbers<const N: usize>(self, attribute: &str) -> Result<Option<[f64; N]>, Fault> {
        match self.any_numbers::<N>(attribute)? {
            Some(numbers) if !numbers.iter().all(|it| it.is_finite()) => Err(self.not_numbers(attribute, N)),
            numbers => Ok(numbers),
        }
    }

    pub fn number(self, attribute: &str) -> Result<Option<f64>, Fault> {
        Ok(self.numbers(attribute)?.map(|[number]| number))
    }

    fn not_numbers(self, attribute: &str, count: usize) -> Fault {
        let wanted = if count == 1 { "a number".to_owned() } else { format!("{count} numbers") };
        self.attribute_fault(attribute, format!("must be {wanted}"))
    }

    /// The pose that its `<origin>` gives.
    pub fn origin(self) -> Result<DPose3, Fault> {
        let Some(origin) = self.child("origin") else { return Ok(DPose3::IDENTITY) };
        let [roll, pitch, yaw] = origin.numbers("rpy")?.unwrap_or_default();
        let rotation = match origin.numbers("quat_xyzw")?.map(|parts| DVec4::from(parts).try_normalize()) {
            Some(unit) => DQuat::from_vec4(unit.ok_or_else(|| origin.attribute_fault("quat_xyzw", "is zero"))?),
            None => DQuat::from_rotation_z(yaw) * DQuat::from_rotation_y(pitch) * DQuat::from_rotation_x(roll),
        };
        Ok(DPose3::from_parts(origin.numbers("xyz")?.unwrap_or_default().into(), rotation))
    }

    pub fn location(self) -> Location {
        self.report.places.of(self.node)
    }

    /// Makes a fault this element's.
    pub fn blame(self, fault: Fault) -> Fault {
        fault.with_field(self.owner.to_string()).at(Some(self.location()))
    }

    pub fn fault(self, problem: impl Into<String>) -> Fault {
        self.blame(Fault::invalid("", problem))
    }

    pub fn attribute_fault(self, attribute: &str, problem: impl Into<String>) -> Fault {
        let fault = self.fault(problem).with_field(format!("{}.{}.{attribute}", self.owner, self.tag()));
        fault.with_text(self.node.attribute(attribute).unwrap_or_default())
    }

    /// Reports a repair.
    pub fn note(self, problem: impl Into<String>) {
        self.report.note(self.owner, self.fault(problem));
    }
}
