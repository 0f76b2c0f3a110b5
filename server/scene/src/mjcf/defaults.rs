//! Default classes, written into the elements that use them.

use std::collections::BTreeMap;
use std::rc::Rc;

use tickd_proto::Fault;

use super::compiler::{Compiler, ORIENTATIONS};
use super::element::{Attribute, Element};
use crate::limits::{MAX_DEFAULT_BYTES, MAX_DEFAULTS};

const MAIN: &str = "main";

/// Lists of which an element may give only the start, and inherit the rest.
const PARTIAL_LISTS: [&str; 7] = ["size", "friction", "gear", "gainprm", "biasprm", "damping", "stiffness"];

/// The defaults of one class, its ancestors' first.
type Class = Vec<Rc<Element>>;

pub struct Defaults {
    classes: BTreeMap<String, Class>,
    compiler: Rc<Compiler>,
}

impl Defaults {
    /// `sections` are the top-level `<default>` elements.
    pub fn read<'a>(sections: impl Iterator<Item = &'a Element>, compiler: Rc<Compiler>) -> Result<Self, Fault> {
        let mut defaults = Self { classes: BTreeMap::from([(MAIN.to_owned(), Class::new())]), compiler };
        for section in sections {
            let main = defaults.classes[MAIN].clone();
            defaults.define(section, MAIN, main)?;
            // Older files give the top class a name of their own.
            if let Some(alias) = section.text("class") {
                defaults.classes.insert(alias.to_owned(), defaults.classes[MAIN].clone());
            }
        }
        Ok(defaults)
    }

    fn define(&mut self, element: &Element, name: &str, mut class: Class) -> Result<(), Fault> {
        let (nested, own): (Vec<_>, Vec<_>) = element.children.iter().partition(|child| child.tag == "default");
        for default in &own {
            if let Some(long) = default.attributes.iter().find(|it| it.value.len() > MAX_DEFAULT_BYTES) {
                return Err(default.fault(&long.name, "is too long for a default"));
            }
        }
        class.extend(own.into_iter().cloned().map(Rc::new));
        if class.len() > MAX_DEFAULTS {
            return Err(element.fault("", "this class and its ancestors hold too many defaults"));
        }
        self.classes.insert(name.to_owned(), class.clone());
        for child in nested {
            let name = child.required("class")?;
            if self.classes.contains_key(name) {
                return Err(child.fault("class", "another class has this name"));
            }
            self.define(child, name, class.clone())?;
        }
        Ok(())
    }

    /// Fills in an element of the top-level section called `section`, and all that it holds.
    pub fn apply(&self, element: &mut Element, section: &str) -> Result<(), Fault> {
        self.apply_within(element, section, &self.classes[MAIN])
    }

    fn apply_within(&self, element: &mut Element, section: &str, outer: &Class) -> Result<(), Fault> {
        element.compiler = self.compiler.clone();
        let class = self.named(element, "class")?.unwrap_or(outer);
        let layers: Vec<_> =
            class.iter().filter(|default| is_for(&default.tag, section, &element.tag)).cloned().collect();
        if section == "actuator" {
            element.layers = layers.iter().cloned().chain([Rc::new(element.clone())]).collect();
        }
        for default in layers.iter().rev() {
            inherit(element, default);
        }
        let inner = self.named(element, "childclass")?.unwrap_or(outer);
        // The parts of a tendon or an asset share their tags with other things, and have no defaults.
        let section = if section == "worldbody" { section } else { "" };
        element.children.iter_mut().try_for_each(|child| self.apply_within(child, section, inner))
    }

    fn named(&self, element: &Element, attribute: &str) -> Result<Option<&Class>, Fault> {
        let unknown = || element.unknown(attribute, "default class", self.classes.keys().map(String::as_str));
        element.text(attribute).map(|name| self.classes.get(name).ok_or_else(unknown)).transpose()
    }
}

/// Whether a default with this tag is for an element with that one.
fn is_for(default: &str, section: &str, tag: &str) -> bool {
    match section {
        "actuator" => super::actuators::TAGS.contains(&default),
        "equality" | "tendon" => default == section,
        "worldbody" | "asset" | "contact" => default == tag,
        _ => false,
    }
}

fn inherit(element: &mut Element, default: &Element) {
    let is_oriented = ORIENTATIONS.iter().any(|name| element.has(name));
    for attribute in &default.attributes {
        match element.attributes.iter_mut().find(|own| own.name == attribute.name) {
            Some(own) if PARTIAL_LISTS.contains(&&*own.name) => complete(own, attribute),
            None if !(is_oriented && ORIENTATIONS.contains(&&*attribute.name)) => {
                element.attributes.push(attribute.clone());
            }
            _ => {}
        }
    }
}

fn complete(own: &mut Attribute, default: &Attribute) {
    const LONGEST: usize = 10;
    let mut words: Vec<_> = own.value.split_whitespace().collect();
    words.extend(default.value.split_whitespace().take(LONGEST).skip(words.len()));
    own.value = words.join(" ").into();
}
