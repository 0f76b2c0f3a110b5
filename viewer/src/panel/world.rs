//! The sections about a whole world: its controllers, its health, its gravity, its background and its load report.

use eframe::egui::{self, Key, Label, RichText, TextEdit, Ui};
use tickd_client::v1::{self, Description, WorldStatus};

use super::style::{BAD, GOOD, WARNING};
use super::widgets::{bytes, fact, row, section, short_number};
use super::{Asks, Facts, readout};
use crate::access::Power;
use crate::action::{Action, Backdrop};
use crate::network::Request;
use crate::signal::Measure;

/// A load report can have a line for every body. `tickd check` prints them all.
const LOAD_WARNINGS_SHOWN: usize = 50;
const FIRST_BACKGROUND: [u8; 4] = [30, 30, 30, 255];

/// Each keeps its row, since in a brisk loop the one that is awaited changes with every frame.
pub fn controllers(ui: &mut Ui, status: &WorldStatus) {
    let WorldStatus { controllers, waiting_for, dropped_controllers, .. } = status;
    let mut names: Vec<&String> = controllers.iter().chain(waiting_for).chain(dropped_controllers.keys()).collect();
    names.sort();
    names.dedup();
    if names.is_empty() {
        return;
    }
    section(ui, "Controllers", RichText::new(format!("{} joined", controllers.len())).weak(), true, |ui| {
        for name in names {
            let (state, color) = match (controllers.contains(name), waiting_for.contains(name)) {
                (true, true) => ("awaited", WARNING),
                (true, false) => ("joined", GOOD),
                (false, true) => ("yet to join", WARNING),
                (false, false) => ("dropped", BAD),
            };
            row(ui, name, |ui| ui.colored_label(color, state));
            if let Some(why) = dropped_controllers.get(name) {
                ui.label(RichText::new(why).small().color(BAD));
            }
        }
    });
}

pub fn show(ui: &mut Ui, description: &Description, status: &WorldStatus, facts: &Facts, asks: &mut Asks) {
    section(ui, "World", RichText::new(format!("{} bodies", status.body_count)).weak(), true, |ui| {
        readout::show(ui, Measure::AchievedRtf.of(""), facts, asks);
        readout::show(ui, Measure::StepTime.of(""), facts, asks);
        gravity(ui, description.gravity.unwrap_or_default().to_array(), facts, asks);
        let timing = status.timing.unwrap_or_default();
        let [ticks, steps] = [timing.fixed_update_hz(), timing.physics_hz()].map(short_number);
        fact(ui, "Ticks, physics steps", format!("{ticks} Hz, {steps} Hz"));
        fact(ui, "Dropped time", format!("{:.3} s", status.dropped_wall_time));
        match (status.replay, status.history) {
            (Some(replay), _) => fact(ui, "Replay", if replay.exact { "exact" } else { "recorded poses only" }),
            (None, Some(it)) => fact(ui, "History", format!("{} of {}", bytes(it.bytes), bytes(it.budget_bytes))),
            (None, None) => {}
        }
        if let Some(recording) = &status.recording {
            fact(ui, &format!("Recording {}", recording.recording), bytes(recording.bytes));
        }
    });
}

fn gravity(ui: &mut Ui, mut gravity: [f64; 3], facts: &Facts, asks: &mut Asks) {
    row(ui, readout::caption("Gravity", "m/s²"), |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let size = egui::vec2(3.0 * super::widgets::FIELD_WIDTH + 6.0, ui.available_height());
        // Left to right, for Tab.
        ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
            facts.gated(ui, Power::Command, |ui| {
                for (axis, name) in ["Gravity x", "Gravity y", "Gravity z"].into_iter().enumerate() {
                    if let Some(typed) = asks.number(ui, name, short_number(gravity[axis])) {
                        gravity[axis] = typed;
                        let command = v1::SetGravity { gravity: Some(gravity.into()) };
                        asks.send(Request::apply(name.to_owned(), [command.into()]));
                    }
                }
            });
        });
    });
}

pub fn background(ui: &mut Ui, backdrop: &Backdrop, asks: &mut Asks) {
    section(ui, "Background", RichText::new("in this viewer").weak(), false, |ui| {
        ui.spacing_mut().item_spacing.y = 5.0;
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            if ui.selectable_label(*backdrop == Backdrop::Scene, "The scene's").clicked() {
                asks.act(Action::SetBackground(Backdrop::Scene));
            }
            let mut color = if let Backdrop::Color(color) = backdrop { *color } else { FIRST_BACKGROUND };
            let picked = ui.selectable_label(matches!(backdrop, Backdrop::Color(_)), "A colour").clicked();
            let edited = ui.name_inputs("Background colour", |ui| ui.color_edit_button_srgba_unmultiplied(&mut color));
            if picked || edited.changed() {
                asks.act(Action::SetBackground(Backdrop::Color(color)));
            }
        });
        let id = ui.scope_id().with("path");
        let shown = || if let Backdrop::Image(path) = backdrop { path.display().to_string() } else { String::new() };
        let mut path = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(shown);
        let field = TextEdit::singleline(&mut path).hint_text("An image's path, or drop one on the window");
        let response = ui.add(field.desired_width(f32::INFINITY)).accessible_name("Background image");
        if response.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, path));
        } else if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !path.is_empty() {
            asks.act(Action::SetBackground(Backdrop::Image(path.into())));
        }
    });
}

pub fn load_report(ui: &mut Ui, warnings: &[String]) {
    let note = match warnings.len() {
        0 => RichText::new("no warnings").weak(),
        1 => RichText::new("1 warning").color(WARNING),
        count => RichText::new(format!("{count} warnings")).color(WARNING),
    };
    section(ui, "Load report", note, false, |ui| {
        ui.spacing_mut().item_spacing.y = 6.0;
        ui.add_space(4.0);
        for warning in warnings.iter().take(LOAD_WARNINGS_SHOWN) {
            ui.add(Label::new(warning).selectable(true));
        }
        match warnings.len() {
            0 => _ = ui.weak("Nothing was repaired or ignored."),
            1..=LOAD_WARNINGS_SHOWN => {}
            _ => _ = ui.weak("`tickd check` lists the rest."),
        }
    });
}
