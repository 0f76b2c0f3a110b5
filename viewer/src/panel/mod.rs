//! The controls and readouts. They show only what the server has confirmed, never what was just asked of it.

mod connection;
mod speed;
mod style;

use std::collections::VecDeque;

use eframe::egui::{self, Align, Button, Layout, RichText, Ui};
use tickd_client::View;
use tickd_client::v1::{Driver, RunMode, WorldStatus};

pub use self::connection::{show_banner, title};
use self::speed::SpeedControl;
pub use self::style::set_style;
use self::style::{ACCENT, BAD, GOOD, WARNING, section};
use crate::limits::MAX_NOTICES;
use crate::network::{Notice, Request, Source};

const WIDTH: f32 = 264.0;
/// A load report can have a line for every body. `tickd check` prints them all.
const LOAD_WARNINGS_SHOWN: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Facts<'a> {
    pub source: &'a Source,
    /// `None` while there is no connection.
    pub view: Option<&'a View>,
    pub hotkeys: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Send(Request),
    FrameScene,
}

#[derive(Debug, Default)]
pub struct Panel {
    speed: SpeedControl,
    /// Newest first.
    notices: VecDeque<Notice>,
}

impl Panel {
    pub fn notify(&mut self, notice: Notice) {
        let (Notice::Warning(text) | Notice::Refusal(text)) = &notice;
        tracing::warn!("{text}");
        self.notices.retain(|earlier| *earlier != notice);
        self.notices.push_front(notice);
        self.notices.truncate(MAX_NOTICES);
    }

    pub fn show(&mut self, ui: &mut Ui, facts: Facts) -> Vec<Action> {
        let mut actions = Vec::new();
        let frame = egui::Frame::side_top_panel(ui.style()).inner_margin(14);
        egui::Panel::left("controls").exact_size(WIDTH).resizable(false).frame(frame).show(ui, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| actions = self.contents(ui, facts));
        });
        actions
    }

    fn contents(&mut self, ui: &mut Ui, Facts { source, view, hotkeys }: Facts) -> Vec<Action> {
        let status = view.map(|view| &view.status);
        let mut actions = Vec::new();
        header(ui, source, status);
        if source.is_in_batch() {
            ui.weak("Only its batch steps this world, so there is no playback to control.");
        }
        ui.add_enabled_ui(status.is_some() && !source.is_in_batch(), |ui| {
            actions.extend(transport(ui, status).map(Action::Send));
            section(ui, "Real-time factor");
            match self.speed.show(ui, status.map(|status| status.real_time_factor)) {
                Ok(factor) => actions.extend(factor.map(Request::SetRealTimeFactor).map(Action::Send)),
                Err(problem) => self.notify(Notice::Refusal(problem)),
            }
        });
        status.into_iter().for_each(|status| controllers(ui, status));
        self.problems(ui, view);
        readouts(ui, status);
        section(ui, "View");
        if ui.add_enabled(view.is_some(), Button::new("Frame the scene")).clicked() {
            actions.push(Action::FrameScene);
        }
        let mouse = [("Drag", "orbit"), ("Right drag", "pan"), ("Scroll", "zoom")];
        let keys = [("Enter", "play or pause"), ("Space", "pause, then step")];
        for (input, effect) in mouse.into_iter().chain(keys.into_iter().filter(|_| hotkeys && !source.is_in_batch())) {
            row(ui, input, RichText::new(effect).weak());
        }
        actions
    }

    fn problems(&mut self, ui: &mut Ui, view: Option<&View>) {
        if let Some(failure) = view.map(|view| &view.status.failure).filter(|failure| !failure.is_empty()) {
            section(ui, "The world has failed");
            ui.colored_label(BAD, failure);
        }
        if !self.notices.is_empty() {
            section(ui, "Messages");
            for notice in &self.notices {
                match notice {
                    Notice::Warning(text) => ui.colored_label(WARNING, text),
                    Notice::Refusal(text) => ui.colored_label(BAD, text),
                };
            }
            if ui.button("Dismiss").clicked() {
                self.notices.clear();
            }
        }
        if let Some(warnings) = view.map(|view| &view.description.warnings).filter(|warnings| !warnings.is_empty()) {
            let heading = RichText::new(format!("Load warnings: {}", warnings.len())).color(WARNING);
            egui::CollapsingHeader::new(heading).id_salt("load warnings").show(ui, |ui| {
                for warning in warnings.iter().take(LOAD_WARNINGS_SHOWN) {
                    ui.label(warning);
                }
                if warnings.len() > LOAD_WARNINGS_SHOWN {
                    ui.weak("`tickd check` lists the rest.");
                }
            });
        }
    }
}

fn header(ui: &mut Ui, source: &Source, status: Option<&WorldStatus>) {
    let (state, color) = match status {
        None => ("Not connected", WARNING),
        Some(status) if !status.failure.is_empty() => ("Failed", BAD),
        Some(_) if source.is_in_batch() => ("In a batch", GOOD),
        Some(status) if status.paused => ("Paused", WARNING),
        Some(status) if status.driver() == Driver::Client => ("Client-driven", GOOD),
        Some(_) => ("Playing", GOOD),
    };
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.colored_label(color, state);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(egui::Label::new(RichText::new(&source.world).heading().strong()).truncate());
            });
        });
    });
    ui.weak(&source.address);
    ui.add_space(6.0);
}

fn transport(ui: &mut Ui, status: Option<&WorldStatus>) -> Option<Request> {
    let (label, request) = match status {
        Some(status) if !status.paused => ("Pause", Request::Pause),
        _ => ("Play", Request::Play),
    };
    let buttons = [
        (Button::new(RichText::new(label).strong()).fill(ACCENT), request),
        (Button::new("Step"), Request::Step),
        (Button::new("Reset"), Request::Reset),
    ];
    let mut clicked = None;
    ui.columns(buttons.len(), |columns| {
        for (column, (button, request)) in columns.iter_mut().zip(buttons) {
            if column.add_sized([column.available_width(), 30.0], button).clicked() {
                clicked = Some(request);
            }
        }
    });
    clicked
}

/// The line for whoever is awaited is always there: in a brisk loop its text changes with every frame.
fn controllers(ui: &mut Ui, status: &WorldStatus) {
    let WorldStatus { controllers, waiting_for, dropped_controllers, .. } = status;
    if controllers.is_empty() && waiting_for.is_empty() && dropped_controllers.is_empty() {
        return;
    }
    section(ui, "Controllers");
    let list = |names: &[String]| if names.is_empty() { "nobody".to_owned() } else { names.join(", ") };
    ui.label(format!("Joined: {}", list(controllers)));
    let waiting = RichText::new(format!("Waiting for {}", list(waiting_for)));
    ui.add(egui::Label::new(if waiting_for.is_empty() { waiting.weak() } else { waiting.color(WARNING) }).truncate());
    for (name, why) in dropped_controllers {
        ui.colored_label(BAD, format!("Dropped {name}: {why}"));
    }
}

fn readouts(ui: &mut Ui, status: Option<&WorldStatus>) {
    section(ui, "World");
    let mut readout = |name: &str, value: fn(&WorldStatus) -> String| {
        row(ui, name, RichText::new(status.map_or_else(|| "-".to_owned(), value)).monospace().strong());
    };
    readout("Simulation time", |status| format!("{:.3} s", status.time));
    readout("Tick", |status| status.tick.to_string());
    readout("Achieved RTF", |status| format!("{:.3}", status.achieved_real_time_factor));
    readout("Dropped time", |status| format!("{:.3} s", status.dropped_wall_time));
    readout("Bodies", |status| status.body_count.to_string());
    if status.is_some_and(|status| status.run_mode() == RunMode::HeadlessFast) {
        ui.weak("This world is not paced, so it ignores the real-time factor.");
    }
}

fn row(ui: &mut Ui, name: &str, value: RichText) {
    ui.horizontal(|ui| {
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(value));
    });
}
