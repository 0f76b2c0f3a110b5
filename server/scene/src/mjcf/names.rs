//! Names: those that a file gives, and stable ones for what it leaves unnamed.

use std::collections::{BTreeMap, HashMap, HashSet};

use tickd_proto::{Fault, WORLD_FRAME};

use super::element::Element;

/// The things of one kind that a file names, each with its index.
pub struct Index<'a> {
    kind: &'static str,
    indices: BTreeMap<&'a str, usize>,
}

impl<'a> Index<'a> {
    pub fn new(kind: &'static str, elements: impl IntoIterator<Item = &'a Element>) -> Result<Self, Fault> {
        let mut indices = BTreeMap::new();
        for (index, element) in elements.into_iter().enumerate() {
            let name = if element.tag == "worldbody" { Some(WORLD_FRAME) } else { element.name() };
            if name.is_some_and(|name| indices.insert(name, index).is_some()) {
                return Err(element.fault("", format!("another {kind} has this name")));
            }
        }
        Ok(Self { kind, indices })
    }

    /// What an attribute of `element` names, if it is there.
    pub fn optional(&self, element: &Element, attribute: &str) -> Result<Option<usize>, Fault> {
        element.has(attribute).then(|| self.find(element, attribute)).transpose()
    }

    pub fn find(&self, element: &Element, attribute: &str) -> Result<usize, Fault> {
        let index = self.indices.get(element.required(attribute)?).copied();
        index.ok_or_else(|| element.unknown(attribute, self.kind, self.indices.keys().copied()))
    }
}

/// The names in use in one of the scene's lists.
pub struct Names {
    /// Those that the file gives, which nothing else may take.
    reserved: HashSet<String>,
    /// How often each has been asked for.
    claimed: HashMap<String, usize>,
}

impl Names {
    pub fn reserving<'a>(elements: impl IntoIterator<Item = &'a Element>) -> Self {
        let given = elements.into_iter().filter_map(Element::name).chain([WORLD_FRAME]);
        Self { reserved: given.map(str::to_owned).collect(), claimed: HashMap::new() }
    }

    /// The name of one of the reserving elements, or else one made from `fallback`.
    pub fn of(&mut self, element: &Element, fallback: &str) -> String {
        match element.name() {
            Some(WORLD_FRAME) => self.fresh(WORLD_FRAME),
            Some(name) => name.to_owned(),
            None => self.fresh(fallback),
        }
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.reserved.contains(name)
    }

    /// `wanted`, or if that is taken `wanted.2` and so on.
    pub fn fresh(&mut self, wanted: &str) -> String {
        loop {
            let count = self.claimed.entry(wanted.to_owned()).or_default();
            *count += 1;
            let name = if *count == 1 { wanted.to_owned() } else { format!("{wanted}.{count}") };
            if self.reserved.insert(name.clone()) {
                return name;
            }
        }
    }
}
