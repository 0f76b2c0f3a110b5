//! An XML element that outlives its file, and its attributes as typed values.

use std::rc::Rc;

use glam::{DQuat, DVec3};
use tickd_proto::v1::Range;
use tickd_proto::{Fault, Location, did_you_mean, printable, shortened};

use super::compiler::Compiler;
use crate::SourceMap;
use crate::limits::ENDLESS;

#[derive(Clone, Debug, Default)]
pub struct Element {
    pub tag: String,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Element>,
    pub place: Rc<Location>,
    /// That of the model that it was written in, which an attached model brings along.
    pub compiler: Rc<Compiler>,
    /// For an actuator: its defaults from the outermost class in, then itself as it was written.
    pub layers: Vec<Rc<Element>>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Rc<str>,
    pub value: Rc<str>,
    /// Of the element that it was written on, which may be a default.
    pub place: Rc<Location>,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|it| &*it.name == name)
    }

    /// An empty attribute counts as absent.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|it| &*it.value).filter(|value| !value.trim().is_empty())
    }

    pub fn has(&self, name: &str) -> bool {
        self.text(name).is_some()
    }

    pub fn name(&self) -> Option<&str> {
        self.text("name")
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.attributes.retain(|it| &*it.name != name);
        self.attributes.push(Attribute { name: name.into(), value: value.into(), place: self.place.clone() });
    }

    pub fn required(&self, name: &str) -> Result<&str, Fault> {
        self.text(name).ok_or_else(|| self.fault(name, "is required"))
    }

    /// Any count of numbers. None if the attribute is absent.
    pub fn list(&self, name: &str) -> Result<Vec<f64>, Fault> {
        let words = self.text(name).unwrap_or_default().split_whitespace();
        let parse = |word: &str| {
            let number = word.trim_end_matches(',').parse::<f64>().ok().filter(|number| !number.is_nan());
            number.ok_or_else(|| self.fault(name, format!("{:?} is not a number", shortened(word.to_owned()))))
        };
        words.map(parse).collect()
    }

    pub fn array<const N: usize>(&self, name: &str) -> Result<Option<[f64; N]>, Fault> {
        let list = self.list(name)?;
        match list.len() {
            0 => Ok(None),
            _ if list.iter().any(|number| number.is_infinite()) => Err(self.fault(name, "must be finite")),
            count => list.try_into().map(Some).map_err(|_| self.wrong_count(name, &N.to_string(), count)),
        }
    }

    /// As many numbers as were written, then the rest of `numbers`.
    pub fn padded<const N: usize>(&self, name: &str, mut numbers: [f64; N]) -> Result<[f64; N], Fault> {
        let list = self.list(name)?;
        let start = numbers.get_mut(..list.len());
        start.ok_or_else(|| self.wrong_count(name, &format!("at most {N}"), list.len()))?.copy_from_slice(&list);
        Ok(numbers)
    }

    fn wrong_count(&self, name: &str, wanted: &str, count: usize) -> Fault {
        self.fault(name, format!("has {count} numbers, and takes {wanted}"))
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>, Fault> {
        Ok(self.array(name)?.map(|[number]| number))
    }

    pub fn number_or(&self, name: &str, default: f64) -> Result<f64, Fault> {
        Ok(self.number(name)?.unwrap_or(default))
    }

    pub fn integer(&self, name: &str, default: i64) -> Result<i64, Fault> {
        match self.number(name)? {
            Some(number) if number.fract() != 0.0 => Err(self.fault(name, "must be a whole number")),
            number => Ok(number.map_or(default, |number| number as i64)),
        }
    }

    pub fn vector(&self, name: &str) -> Result<Option<DVec3>, Fault> {
        Ok(self.array(name)?.map(DVec3::from_array))
    }

    /// `direction` as a unit vector, where `name` is the attribute that gave it.
    pub fn unit(&self, name: &str, direction: DVec3) -> Result<DVec3, Fault> {
        direction.try_normalize().ok_or_else(|| self.fault(name, "gives no direction"))
    }

    pub fn quaternion(&self, name: &str) -> Result<Option<DQuat>, Fault> {
        let unit = |parts| scalar_first(parts).ok_or_else(|| self.fault(name, "is no rotation"));
        self.array(name)?.map(unit).transpose()
    }

    /// One of `choices`, of which the first is the default.
    pub fn choice(&self, name: &str, choices: &[&'static str]) -> Result<&'static str, Fault> {
        let word = self.text(name).map_or(choices[0], str::trim);
        choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(word)).ok_or_else(|| {
            let remedy = did_you_mean(word, choices.iter().copied()).unwrap_or_default();
            self.fault(name, format!("must be one of {}", choices.join(", "))).with_remedy(remedy)
        })
    }

    pub fn flag(&self, name: &str) -> Result<bool, Fault> {
        Ok(self.choice(name, &["false", "true"])? == "true")
    }

    /// A range as written, whether or not it is in force.
    pub fn span(&self, name: &str) -> Result<Option<Range>, Fault> {
        let finite = |end: f64| if end.is_finite() { end } else { ENDLESS.copysign(end) };
        match self.list(name)?[..] {
            [] => Ok(None),
            [lower, upper] => Ok(Some(Range { lower: finite(lower), upper: finite(upper) })),
            ref list => Err(self.wrong_count(name, "2", list.len())),
        }
    }

    /// `range`, if the attribute called `switch` puts it in force.
    pub fn in_force(&self, switch: &str, range: Option<Range>) -> Result<Option<Range>, Fault> {
        Ok(match self.choice(switch, &["auto", "true", "false"])? {
            "auto" => range.filter(|range| self.compiler.auto_limits && range.lower < range.upper),
            "true" => range,
            _ => None,
        })
    }

    /// Itself and everything in it, in no set order.
    pub fn descendants(&self) -> impl Iterator<Item = &Element> {
        let mut stack = vec![self];
        std::iter::from_fn(move || stack.pop().inspect(|element| stack.extend(element.children.iter().rev())))
    }

    pub fn place(&self) -> Location {
        Location::clone(&self.place)
    }

    /// Such as `geom "foot"`.
    pub fn label(&self) -> String {
        let tag = shortened(printable(&self.tag));
        self.name().map_or(tag.clone(), |name| format!("{tag} {:?}", shortened(name.to_owned())))
    }

    /// Has faults in the scene's `field` point here.
    pub fn mark(&self, map: &mut SourceMap, field: String) {
        map.insert(field.clone(), self.place());
        map.label(field, self.label());
    }

    /// A fault in an attribute, or with "" in the element as a whole.
    pub fn fault(&self, name: &str, problem: impl Into<String>) -> Fault {
        let fault = Fault::invalid(name, problem).within(self.label());
        match self.attribute(name) {
            Some(attribute) => fault.with_text(&attribute.value).at(Some(Location::clone(&attribute.place))),
            None => fault.at(Some(self.place())),
        }
    }

    /// Gives a fault in the file that it names this element's label and place.
    pub fn blame(&self, fault: Fault) -> Fault {
        let place = fault.location().cloned().unwrap_or_else(|| self.place());
        fault.within(self.label()).at(Some(place))
    }

    /// The fault of an attribute that names a `kind` of thing that the model lacks.
    pub fn unknown<'a>(&self, name: &str, kind: &str, known: impl IntoIterator<Item = &'a str>) -> Fault {
        let remedy = did_you_mean(self.text(name).unwrap_or_default(), known).unwrap_or_default();
        self.fault(name, format!("no {kind} has this name")).with_remedy(remedy)
    }
}

/// MuJoCo's `w x y z`, of any length but 0.
pub fn scalar_first([w, x, y, z]: [f64; 4]) -> Option<DQuat> {
    glam::DVec4::new(x, y, z, w).try_normalize().map(DQuat::from_vec4)
}
