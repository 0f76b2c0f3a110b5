//! Looks through a world's history, which leaves the world alone, and rewinds or forks to what it shows.

use eframe::egui::{self, Align, Align2, Button, FontId, Layout, Rect, RichText, Role, Sense, Stroke, StrokeKind, Ui};
use eframe::egui::{WidgetInfo, pos2, vec2};
use tickd_client::v1::{HistoryStatus, WorldStatus};

use super::icons::Icon;
use super::style::{ACCENT, BAR, BRIGHT, CONTROL, FAINT, GOOD, PAST, RAISED};
use super::widgets::{icon_button, round_step};
use super::{Asks, Facts};
use crate::access::Power;
use crate::action::Action;
use crate::network::Request;

const HEIGHT: f32 = 30.0;
/// The least room between two labelled marks.
const MARK_SPACING: f32 = 70.0;

/// Shows the tick that is this many after the one shown. `None` if the world keeps no history.
pub fn look_by(facts: &Facts, ticks: i64) -> Option<Action> {
    let status = facts.access.status?;
    look_at(status, facts.past.unwrap_or(status.tick).saturating_add_signed(ticks))
}

/// Shows the nearest tick that the history holds. The world's own tick is the present.
pub fn look_at(status: &WorldStatus, tick: u64) -> Option<Action> {
    let history = status.history?;
    let tick = tick.min(history.last_tick.max(status.tick)).max(history.first_tick);
    Some(Action::LookAt(Some(tick).filter(|&tick| tick != status.tick)))
}

pub fn show(ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
    ui.allocate_ui_with_layout(vec2(ui.available_width(), HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        let Some(status) = facts.access.status else { return };
        let Some(history) = status.history else {
            ui.weak("This world keeps no history to look through.");
            if facts.gated(ui, Power::Manage, |ui| ui.button("Keep a history")).clicked() {
                asks.send(Request::KeepHistory);
            }
            return;
        };
        for (icon, name, ticks) in [(Icon::Left, "Look one tick back", -1), (Icon::Right, "Look one tick on", 1)] {
            if icon_button(ui, icon, name).clicked() {
                asks.actions.extend(look_by(facts, ticks));
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            buttons(ui, status, facts, asks);
            ui.add_space(4.0);
            asks.actions.extend(track(ui, status, history, facts.past).and_then(|tick| look_at(status, tick)));
        });
    });
}

/// From the right. They are always there, so that the track keeps its length under the pointer.
fn buttons(ui: &mut Ui, status: &WorldStatus, facts: &Facts, asks: &mut Asks) {
    let live = match facts.past {
        Some(_) => Button::new((Icon::Dot.colored(BAR), RichText::new("Go live").color(BAR))).fill(PAST),
        None => Button::new((Icon::Dot.colored(GOOD), "Live")).fill(RAISED),
    };
    if ui.add(live.gap(3.0).min_size(vec2(76.0, 0.0))).clicked() {
        asks.act(Action::LookAt(None));
    }
    facts.gated(ui, Power::Travel, |ui| {
        if ui.button("Fork here").on_hover_text("Copy the world at this tick, and show the copy").clicked() {
            asks.send(Request::Fork(facts.past));
        }
        let (label, hint) = match status.replay {
            Some(_) => ("Seek here", "Take the recording to this tick, for every client"),
            None => ("Rewind here", "Take the world back to this tick, and forget what came after"),
        };
        let rewind = ui.add_enabled(facts.past.is_some(), Button::new(label)).on_hover_text(hint);
        if let Some(tick) = facts.past.filter(|_| rewind.clicked()) {
            asks.send(Request::Rewind(tick));
        }
    });
}

/// Gives the tick that the pointer has gone to.
fn track(ui: &mut Ui, status: &WorldStatus, history: HistoryStatus, past: Option<u64>) -> Option<u64> {
    let (outer, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::CLICK | Sense::DRAG);
    let shown = past.unwrap_or(status.tick);
    response.widget_info(|| WidgetInfo::slider(true, shown as f64, "Timeline"));
    let rail = Rect::from_x_y_ranges(outer.x_range().shrink(6.0), outer.bottom() - 10.0..=outer.bottom() - 5.0);
    let (first, length) = (history.first_tick, history.last_tick.saturating_sub(history.first_tick).max(1) as f64);
    let x_of = |tick: f64| rail.left() + rail.width() * ((tick - first as f64) / length).clamp(0.0, 1.0) as f32;
    let tick_at =
        |x: f32| first + (f64::from((x - rail.left()) / rail.width()).clamp(0.0, 1.0) * length).round() as u64;

    let painter = ui.painter_at(outer);
    // Marks stand at round times, counted back from the present.
    let time_of = |tick: f64| status.time + (tick - status.tick as f64) * status.fixed_dt;
    let gap = round_step(status.fixed_dt * (length * f64::from(MARK_SPACING / rail.width())).max(1.0));
    let first_mark = (time_of(first as f64) / gap - 1e-6).ceil();
    for mark in (0..=(rail.width() / MARK_SPACING) as u32).map(|index| (first_mark + f64::from(index)) * gap) {
        let tick = status.tick as f64 + (mark - status.time) / status.fixed_dt;
        if tick <= first as f64 + length {
            let (x, decimals) = (x_of(tick), (-gap.log10()).ceil().max(0.0) as usize);
            painter.vline(x, outer.top() + 5.0..=rail.top(), Stroke::new(1.0, CONTROL));
            let (text, font) = (format!("{:.decimals$} s", mark.abs()), FontId::proportional(10.5));
            let label = painter.layout_no_wrap(text, font, FAINT);
            if x + 4.0 + label.size().x < outer.right() {
                painter.galley(pos2(x + 4.0, outer.top() + 3.0), label, FAINT);
            }
        }
    }
    painter.rect_filled(rail, 3, CONTROL);
    painter.rect_filled(rail.with_max_x(x_of(status.tick as f64)), 3, ACCENT);
    if let Some(pointer) = response.hover_pos() {
        painter.vline(x_of(tick_at(pointer.x) as f64), outer.y_range(), Stroke::new(1.0, FAINT));
    }
    let (x, color) = (x_of(shown as f64), if past.is_some() { PAST } else { BRIGHT });
    painter.vline(x, outer.top() + 2.0..=rail.top(), Stroke::new(1.5, color));
    painter.circle(pos2(x, rail.center().y), 5.0, color, Stroke::new(1.0, BAR));

    // A history grows under a pointer that is held still, which must not move the picture.
    let has_moved = ui.input(|input| input.pointer.any_pressed() || input.pointer.delta().x != 0.0);
    response.interact_pointer_pos().filter(|_| has_moved).map(|pointer| tick_at(pointer.x))
}

/// Frames the picture, so that nobody takes the past for a world that has stopped.
pub fn mark_the_past(ui: &Ui, facts: &Facts) {
    let (Some(_), Some(view), Some(present)) = (facts.past, facts.view, facts.access.status) else { return };
    let (painter, picture) = (ui.painter(), ui.max_rect());
    painter.rect_stroke(picture, 0, Stroke::new(2.0, PAST), StrokeKind::Inside);
    let behind = present.time - view.status.time;
    let text = format!("{:.2} s {} the world", behind.abs(), if behind < 0.0 { "ahead of" } else { "behind" });
    let label = painter.layout_no_wrap(text.clone(), FontId::proportional(12.5), BAR);
    let tab = Align2::CENTER_TOP.anchor_size(picture.center_top(), label.size() + vec2(20.0, 8.0));
    painter.rect_filled(tab, egui::CornerRadius { sw: 6, se: 6, ..Default::default() }, PAST);
    painter.galley(tab.min + vec2(10.0, 4.0), label, BAR);
    let response = ui.interact(tab, ui.scope_id().with("past"), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
}
