use std::collections::HashMap;
use std::sync::Arc;

use tickd_proto::{Fault, Location};

/// Where each field of a scene was written, and what its file calls it. Empty for a scene that came as a message.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// `None` for a field that is not the file's.
    places: HashMap<String, Option<Location>>,
    labels: HashMap<String, String>,
    /// Fields that came from another file: its map, and what they are there.
    imports: HashMap<String, (Arc<SourceMap>, String)>,
}

impl SourceMap {
    /// `field` is a path in the scene, such as `bodies[3]` or `joints[0].limits`.
    pub(crate) fn insert(&mut self, field: String, location: Location) {
        self.places.insert(field, Some(location));
    }

    /// Has faults say `label`, such as `link "hand"`, where they would say `field`.
    pub(crate) fn label(&mut self, field: String, label: String) {
        self.labels.insert(field, label);
    }

    /// Notes that `field` is `original` in the scene that `source` maps.
    pub(crate) fn import(&mut self, field: String, source: Arc<Self>, original: String) {
        self.imports.insert(field, (source, original));
    }

    /// Both maps in one. Where they differ, `other` wins.
    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.places.extend(other.places);
        self.labels.extend(other.labels);
        self.imports.extend(other.imports);
        self
    }

    /// Whether the scene came from text.
    pub fn is_text(&self) -> bool {
        !(self.places.is_empty() && self.imports.is_empty())
    }

    /// Marks a field as no longer the file's, so that an error in it is not blamed on the file.
    pub fn disown(&mut self, field: &str) {
        self.places.insert(field.to_owned(), None);
    }

    /// Gives a fault the place of its field, or of the nearest one around it that was written.
    pub fn locate(&self, fault: Fault) -> Fault {
        let field = fault.field().to_owned();
        let is_known = |part: &str| self.places.contains_key(part) || self.imports.contains_key(part);
        let (nearest, rest) = field.split_at(ends(&field).find(|&end| is_known(&field[..end])).unwrap_or(0));
        if let Some((source, original)) = self.imports.get(nearest) {
            return source.locate(fault.with_field(format!("{original}{rest}")));
        }
        let place = self.places.get(nearest).cloned().flatten();
        let labelled = ends(&field).find_map(|end| Some(self.labels.get(&field[..end])?.clone() + &field[end..]));
        fault.with_field(labelled.unwrap_or(field)).at(place)
    }
}

/// Where the field and each of its parents end, longest first.
fn ends(field: &str) -> impl Iterator<Item = usize> {
    std::iter::once(field.len()).chain(field.rmatch_indices(['.', '[']).map(|(end, _)| end)).chain([0])
}
