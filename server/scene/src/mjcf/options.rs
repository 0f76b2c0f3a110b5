//! `<option>`: the time step, gravity, and the flags that turn parts of the physics off.

use std::collections::HashSet;
use std::rc::Rc;

use glam::DVec3;
use tickd_proto::v1::Timing;
use tickd_proto::{Fault, Location};

use super::document::Document;
use super::report::Report;
use super::unread::NOT_SIMULATED;
use crate::Reading;

pub struct Options {
    /// In s.
    timestep: f64,
    gravity: DVec3,
    place: Rc<Location>,
    disabled: HashSet<String>,
    pub disabled_actuator_groups: Vec<f64>,
    pub smaller_friction_wins: bool,
}

impl Options {
    pub fn read(document: &Document, report: &mut Report) -> Result<Self, Fault> {
        let mut options = Self {
            timestep: 0.002,
            gravity: DVec3::new(0.0, 0.0, -9.81),
            place: document.world.place.clone(),
            disabled: HashSet::from(["sleep".to_owned()]),
            disabled_actuator_groups: Vec::new(),
            smaller_friction_wins: false,
        };
        for element in &document.options {
            options.place = element.place.clone();
            options.timestep = element.number_or("timestep", options.timestep)?;
            if options.timestep <= 0.0 {
                return Err(element.fault("timestep", "must be positive"));
            }
            options.gravity = element.vector("gravity")?.unwrap_or(options.gravity);
            options.disabled_actuator_groups.extend(element.list("actuatorgroupdisable")?);
            match element.choice("fricmix", &["max", "min", "geometric"])? {
                "geometric" => report.note(NOT_SIMULATED, element, "option fricmix=geometric"),
                rule => options.smaller_friction_wins |= rule == "min",
            }
            for flags in &element.children {
                for flag in &flags.attributes {
                    match flags.choice(&flag.name, &["enable", "disable"])? {
                        "enable" => options.disabled.remove(&*flag.name),
                        _ => options.disabled.insert(flag.name.to_string()),
                    };
                }
            }
        }
        Ok(options)
    }

    /// Whether the `<flag>` of this name is on, and any that covers it.
    pub fn has(&self, flag: &str) -> bool {
        let covering = match flag {
            "contact" | "equality" | "frictionloss" | "limit" => "constraint",
            "spring" | "damper" => "passive",
            _ => flag,
        };
        !self.disabled.contains(flag) && !self.disabled.contains(covering)
    }

    pub fn apply(&self, reading: &mut Reading) {
        let rate = Some(1.0 / self.timestep);
        reading.scene.timing = Some(Timing { physics_hz: rate, fixed_update_hz: rate, ..Timing::default() });
        reading.scene.gravity = Some(if self.has("gravity") { self.gravity } else { DVec3::ZERO }.to_array().into());
        reading.scene.sleeping = Some(self.has("sleep"));
        for field in ["timing", "gravity"] {
            reading.map.insert(field.to_owned(), Location::clone(&self.place));
        }
    }
}
