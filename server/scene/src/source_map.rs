use std::collections::HashMap;

use tickd_proto::{Fault, Location};

/// Where in a file each field of a scene was written. Empty for a scene that came as a message.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    file: String,
    places: HashMap<String, (u64, u64)>,
}

impl SourceMap {
    pub(crate) fn new(file: &str) -> Self {
        Self { file: file.to_owned(), places: HashMap::new() }
    }

    pub(crate) fn insert(&mut self, field: String, line: u64, column: u64) {
        self.places.insert(field, (line, column));
    }

    /// Whether the scene came from text.
    pub fn is_text(&self) -> bool {
        !self.places.is_empty()
    }

    /// Marks a field as no longer the file's, so that an error in it is not blamed on the file.
    pub fn disown(&mut self, field: &str) {
        self.places.insert(field.to_owned(), (0, 0));
    }

    /// Gives a fault the place of its field, or of the nearest one around it that was written.
    pub fn locate(&self, fault: Fault) -> Fault {
        let field = fault.field();
        let ends = field.rmatch_indices(['.', '[']).map(|(end, _)| end);
        let place = std::iter::once(field.len()).chain(ends).chain([0]).find_map(|end| self.places.get(&field[..end]));
        let place = place.filter(|&&(line, _)| line > 0);
        fault.at(place.map(|&(line, column)| Location { file: self.file.clone(), line, column }))
    }
}
