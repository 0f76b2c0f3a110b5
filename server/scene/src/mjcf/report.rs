//! What was left out or changed, with one warning for each kind.

use std::collections::HashSet;

use tickd_proto::{Fault, Location, printable, shortened};

use super::element::Element;
use crate::limits::MAX_LISTED_IN_MJCF;

#[derive(Default)]
pub struct Report {
    groups: Vec<Group>,
}

struct Group {
    problem: &'static str,
    /// Of the first subject.
    place: Location,
    listed: Vec<String>,
    subjects: HashSet<String>,
}

impl Report {
    /// Adds `subject`, which `element` gave, to the list that follows `problem`.
    pub fn note(&mut self, problem: &'static str, element: &Element, subject: &str) {
        let index = self.groups.iter().position(|group| group.problem == problem).unwrap_or_else(|| {
            self.groups.push(Group { problem, place: element.place(), listed: Vec::new(), subjects: HashSet::new() });
            self.groups.len() - 1
        });
        let group = &mut self.groups[index];
        if group.subjects.insert(subject.to_owned()) && group.listed.len() < MAX_LISTED_IN_MJCF {
            group.listed.push(shortened(printable(subject)));
        }
    }

    /// Lists an element by its name, or failing that by its line.
    pub fn note_named(&mut self, problem: &'static str, element: &Element) {
        self.note(problem, element, &subject(element));
    }

    pub fn warnings(&self) -> impl Iterator<Item = Fault> {
        self.groups.iter().map(|group| {
            let rest = match group.subjects.len() - group.listed.len() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            let problem = format!("{}: {}{rest}", group.problem, group.listed.join(", "));
            Fault::invalid("", problem).at(Some(group.place.clone()))
        })
    }
}

pub fn subject(element: &Element) -> String {
    element.name().map_or_else(|| format!("the {} on line {}", element.tag, element.place.line), str::to_owned)
}
