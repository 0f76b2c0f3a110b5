//! What is remembered between runs, beside the window's size and the panels' widths, which egui keeps.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::overlay::{Overlay, Overlays};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub tree: bool,
    pub inspector: bool,
    pub plots: bool,
    pub overlays: BTreeSet<Overlay>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { tree: true, inspector: true, plots: false, overlays: Overlays::default().shown }
    }
}

impl Settings {
    /// What cannot be read is forgotten.
    pub fn load(storage: Option<&dyn eframe::Storage>) -> Self {
        storage.and_then(|storage| eframe::get_value(storage, eframe::APP_KEY)).unwrap_or_default()
    }

    pub fn save(&self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, eframe::APP_KEY, self);
    }
}
