//! Messages over the foot of the picture: what is wrong with the world, and what became of the user's requests.

use std::collections::VecDeque;

use eframe::egui::{self, Align, Align2, Color32, Label, Layout, RichText, Stroke, Ui, vec2};
use tickd_client::v1::WorldStatus;

use super::icons::Icon;
use super::style::{BAD, TEXT, WARNING};
use super::widgets::icon_button;
use crate::limits::MAX_NOTICES;
use crate::network::Notice;

const WIDTH: f32 = 420.0;
const GAP: f32 = 10.0;
/// In seconds. A refusal stays until it is dismissed, or the scene changes.
const INFO_SHOWN_FOR: f64 = 5.0;
const WARNING_SHOWN_FOR: f64 = 8.0;

/// Oldest first, each with the time at which it was first shown.
#[derive(Debug, Default)]
pub struct Notices(VecDeque<(Notice, Option<f64>)>);

impl Notices {
    pub fn add(&mut self, notice: Notice) {
        match &notice {
            Notice::Info(text) => tracing::info!("{text}"),
            Notice::Warning(text) | Notice::Refusal(text) => tracing::warn!("{text}"),
        }
        self.0.retain(|(earlier, _)| *earlier != notice && !matches!(earlier, Notice::Info(_)));
        if self.0.len() == MAX_NOTICES {
            self.0.pop_front();
        }
        self.0.push_back((notice, None));
    }

    pub fn forget_refusals(&mut self) {
        self.0.retain(|(notice, _)| !matches!(notice, Notice::Refusal(_)));
    }

    pub fn show(&mut self, ui: &Ui, status: Option<&WorldStatus>) {
        let now = ui.input(|input| input.time);
        self.0.retain_mut(|(notice, shown_at)| {
            let shown_for = match notice {
                Notice::Info(_) => INFO_SHOWN_FOR,
                Notice::Warning(_) => WARNING_SHOWN_FOR,
                Notice::Refusal(_) => return true,
            };
            let left = *shown_at.get_or_insert(now) + shown_for - now;
            ui.ctx().request_repaint_after_secs(left.max(0.0) as f32);
            left > 0.0
        });
        let faults = status.map(faults).unwrap_or_default();
        if faults.is_empty() && self.0.is_empty() {
            return;
        }
        let picture = ui.max_rect();
        let area = egui::Area::new(ui.scope_id().with("notices")).pivot(Align2::LEFT_BOTTOM).fade_in(false);
        area.fixed_pos(picture.left_bottom() + vec2(GAP, -GAP)).show(ui.ctx(), |ui| {
            ui.set_width(WIDTH.min(picture.width() - 2.0 * GAP).max(WIDTH / 2.0));
            self.0.retain(|(notice, _)| match notice {
                Notice::Info(text) => !card(ui, text, TEXT, true),
                Notice::Warning(text) => !card(ui, text, WARNING, true),
                Notice::Refusal(text) => !card(ui, text, BAD, true),
            });
            faults.iter().for_each(|fault| _ = card(ui, fault, BAD, false));
        });
    }
}

/// They last for as long as they are true.
fn faults(status: &WorldStatus) -> Vec<String> {
    let recording = status.recording.as_ref().map_or("", |recording| &recording.failure);
    let faults = [
        ("The world has failed", &*status.failure),
        ("The recording has ended early", recording),
        ("The world is not being stored", &status.storage_failure),
    ];
    faults.into_iter().filter(|(_, why)| !why.is_empty()).map(|(what, why)| format!("{what}: {why}")).collect()
}

/// Returns whether it was dismissed.
fn card(ui: &mut Ui, text: &str, color: Color32, can_dismiss: bool) -> bool {
    let frame = egui::Frame::popup(ui.style()).stroke(Stroke::new(1.0, color.gamma_multiply(0.5)));
    let card = frame.inner_margin(egui::Margin::symmetric(10, 5)).show(ui, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let dismissed = can_dismiss && icon_button(ui, Icon::Close, "Dismiss").clicked();
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                ui.add_space(3.0);
                ui.add(Label::new(RichText::new(text).color(color)).selectable(true).wrap());
                ui.add_space(3.0);
            });
            dismissed
        })
    });
    card.inner.inner
}
