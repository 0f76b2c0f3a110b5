//! A reading's warnings, with one line for each kind of repair however many links or joints needed it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};

use tickd_proto::{Fault, shortened};

use crate::limits::MAX_LISTED_IN_URDF;
use crate::{File, xml::Places};

/// The link, joint or other named thing that an element belongs to.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub kind: &'static str,
    pub name: &'a str,
}

impl Display for Owner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() { f.write_str(self.kind) } else { write!(f, "{} {}", self.kind, quoted(self.name)) }
    }
}

pub struct Report<'a> {
    pub file: &'a File,
    pub places: Places<'a>,
    notes: RefCell<Notes>,
}

#[derive(Default)]
struct Notes {
    groups: Vec<Group>,
    /// From a kind of owner and a problem to its group.
    indices: HashMap<(&'static str, String), usize>,
}

struct Group {
    first: Fault,
    kind: &'static str,
    names: Vec<String>,
}

impl<'a> Report<'a> {
    pub fn new(file: &'a File, text: &'a str, warnings: Vec<Fault>) -> Self {
        let report = Self { file, places: Places::new(file, text), notes: RefCell::default() };
        warnings.into_iter().for_each(|warning| report.warn(warning));
        report
    }

    /// A warning that stands alone.
    pub fn warn(&self, warning: Fault) {
        self.notes.borrow_mut().groups.push(Group { first: warning, kind: "", names: Vec::new() });
    }

    /// A warning that joins those with the same problem. The first gives the place.
    pub fn note(&self, owner: Owner, warning: Fault) {
        let Notes { groups, indices } = &mut *self.notes.borrow_mut();
        let index = *indices.entry((owner.kind, warning.problem().to_owned())).or_insert_with(|| {
            groups.push(Group { first: warning, kind: owner.kind, names: Vec::new() });
            groups.len() - 1
        });
        groups[index].names.push(quoted(owner.name));
    }

    pub fn finish(&self) -> Vec<Fault> {
        let merged = |Group { first, kind, mut names }| {
            let mut seen = HashSet::new();
            names.retain(|name: &String| seen.insert(name.clone()));
            if names.len() > 1 { first.with_field(format!("{kind}s {}", listed(&names))) } else { first }
        };
        self.notes.take().groups.into_iter().map(merged).collect()
    }
}

pub fn quoted(name: &str) -> String {
    format!("{:?}", shortened(name.to_owned()))
}

pub fn listed(items: &[String]) -> String {
    match items.split_at_checked(MAX_LISTED_IN_URDF) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => items.join(", "),
    }
}
