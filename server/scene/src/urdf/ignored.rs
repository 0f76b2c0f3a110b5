//! Names whatever a file has that the reader does not use.

use std::collections::{BTreeMap, HashSet};

use tickd_proto::{did_you_mean, shortened};

use super::element::Element;
use super::report::listed;

/// The attributes and the children that are read of each element. A child marked `*` may be repeated.
const READ: &[(&str, &str, &str)] = &[
    ("robot", "name version", "*link *joint *material *gazebo"),
    ("link", "name concave", "inertial *visual *collision contact"),
    ("inertial", "", "origin mass inertia"),
    ("origin", "xyz rpy quat_xyzw", ""),
    ("inertia", "ixx ixy ixz iyy iyz izz", ""),
    ("visual", "name", "origin geometry material"),
    // Exporters copy the visual's material, which means nothing here.
    ("collision", "name concave", "origin geometry material surface"),
    ("mesh", "filename scale", ""),
    ("material", "name", "color texture"),
    ("contact", "", "lateral_friction restitution"),
    ("gazebo", "reference", "*mu1 *mu2 *collision"),
    ("surface", "", "friction"),
    ("friction", "", "ode"),
    ("ode", "", "mu"),
    ("joint", "name type", "parent child origin axis limit dynamics mimic"),
    ("axis", "xyz", ""),
    ("limit", "lower upper effort velocity", ""),
    ("dynamics", "damping friction", ""),
    ("mimic", "joint multiplier offset", ""),
];

/// Gives one warning for all that is not simulated, and one for each kind of slip.
pub fn report(robot: Element) {
    let mut found = Found::default();
    found.visit(robot, "robot");
    let counted = |(name, count): (String, usize)| if count > 1 { format!("{name} ({count})") } else { name };
    let names: Vec<_> = found.counts.into_iter().map(counted).collect();
    if let Some(first) = found.first {
        robot.report.warn(first.fault(format!("ignored, as not simulated: {}", listed(&names))).with_field(""));
    }
}

#[derive(Default)]
struct Found<'a> {
    first: Option<Element<'a>>,
    counts: BTreeMap<String, usize>,
}

impl<'a> Found<'a> {
    fn visit(&mut self, element: Element<'a>, tag: &str) {
        if tag == "geometry" {
            return element.children("mesh").for_each(|mesh| self.visit(mesh, "mesh"));
        }
        let Some(&(_, attributes, children)) = READ.iter().find(|(name, ..)| *name == tag) else { return };
        for name in element.node.attributes().map(|attribute| attribute.name()) {
            if !attributes.split(' ').any(|known| known == name) && !name.starts_with("xmlns") && tag != "robot" {
                self.add(element, format!("{tag}@{name}"), name, attributes);
            }
        }
        let mut seen = HashSet::new();
        for mut child in element.elements() {
            let name = child.tag();
            let Some(known) = children.split(' ').find(|known| known.trim_start_matches('*') == name) else {
                let path = if tag == "robot" { format!("<{name}>") } else { format!("<{tag}/{name}>") };
                self.add(child, path, &name, if tag == "gazebo" { "" } else { children });
                continue;
            };
            if tag == "robot" {
                child = child.into_owner(known.trim_start_matches('*'));
            }
            if seen.insert(known) || known.starts_with('*') {
                self.visit(child, &name);
            } else {
                child.note(format!("<{tag}> has more than one <{name}>, and only the first is read"));
            }
        }
    }

    fn add(&mut self, element: Element<'a>, path: String, name: &str, known: &str) {
        let known = known.split_whitespace().map(|known| known.trim_start_matches('*'));
        match did_you_mean(name, known).filter(|_| name.len() > 3) {
            Some(remedy) => element.note(format!("{} is ignored; {remedy}", shortened(path))),
            None => {
                self.first.get_or_insert(element);
                *self.counts.entry(shortened(path)).or_default() += 1;
            }
        }
    }
}
