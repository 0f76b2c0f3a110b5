use std::collections::HashMap;

use tickd_proto::{Fault, Location};

/// Where each field of a scene was written, and what its file calls it. Empty for a scene that came as a message.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// `None` for a field that is not the file's.
    places: HashMap<String, Option<Location>>,
    labels: HashMap<String, String>,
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

    /// Whether the scene came from text.
    pub fn is_text(&self) -> bool {
        !self.places.is_empty()
    }

    /// Marks a field as no longer the file's, so that an error in it is not blamed on the file.
    pub fn disown(&mut self, field: &str) {
        self.places.insert(field.to_owned(), None);
    }

    /// Gives a fault the place of its field, or of the nearest one around it that was written.
    pub fn locate(&self, fault: Fault) -> Fault {
        let field = fault.field().to_owned();
        let place = ends(&field).find_map(|end| self.places.get(&field[..end])).cloned().flatten();
        let labelled = ends(&field).find_map(|end| Some(self.labels.get(&field[..end])?.clone() + &field[end..]));
        fault.with_field(labelled.unwrap_or(field)).at(place)
    }
}

/// Where the field and each of its parents end, longest first.
fn ends(field: &str) -> impl Iterator<Item = usize> {
    std::iter::once(field.len()).chain(field.rmatch_indices(['.', '[']).map(|(end, _)| end)).chain([0])
}
