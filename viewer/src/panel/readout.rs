//! A row that shows a signal's value, with a switch for its plot.

use eframe::egui::{Align, Label, Layout, RichText, Ui, text::LayoutJob, vec2};
use eframe::egui::{FontId, TextFormat};

use super::icons::Icon;
use super::style::{ACCENT_TEXT, AXES, BRIGHT, FAINT, ROW};
use super::widgets::{icon_toggle, number, row};
use super::{Asks, Facts};
use crate::action::Action;
use crate::signal::{Signal, Value};

const PART_WIDTH: f32 = 54.0;

/// Its value, if that has come. It goes on being fetched for as long as each frame asks.
pub fn value_of(signal: &Signal, facts: &Facts, asks: &mut Asks) -> Option<Value> {
    facts.access.status.and_then(|status| signal.measure.in_status(status)).or_else(|| {
        asks.signals.insert(signal.clone());
        facts.values.get(signal).copied()
    })
}

pub fn show(ui: &mut Ui, signal: Signal, facts: &Facts, asks: &mut Asks) {
    let unit = signal.measure.caption().1;
    show_in(ui, signal, unit, facts, asks);
}

pub fn show_in(ui: &mut Ui, signal: Signal, unit: &str, facts: &Facts, asks: &mut Asks) {
    let (value, parts) = (value_of(&signal, facts, asks), signal.measure.parts());
    row(ui, caption(signal.measure.caption().0, unit), |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        plot_switch(ui, signal, facts, asks);
        for (index, part) in parts.iter().enumerate().rev() {
            let color = if parts.len() == 1 { BRIGHT } else { AXES[index].lerp_to_gamma(BRIGHT, 0.55) };
            let text = RichText::new(value.map_or_else(|| "-".to_owned(), |value| number(value[index])));
            ui.allocate_ui_with_layout(vec2(PART_WIDTH, ROW), Layout::right_to_left(Align::Center), |ui| {
                ui.set_min_width(PART_WIDTH);
                let label = ui.add(Label::new(text.monospace().color(color)).extend());
                if let Some(value) = value {
                    label.on_hover_text(format!("{part} {} {unit}", value[index]).trim());
                }
            });
        }
    });
}

pub fn plot_switch(ui: &mut Ui, signal: Signal, facts: &Facts, asks: &mut Asks) {
    let name = format!("Plot {}", format!("{} {}", signal.thing, signal.measure.caption().0.to_lowercase()).trim());
    if icon_toggle(ui, Icon::Plot, &name, facts.is_plotted(&signal), ACCENT_TEXT).clicked() {
        asks.act(Action::TogglePlot(signal));
    }
}

pub fn caption(name: &str, unit: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    let format =
        |size, color| TextFormat { valign: Align::Center, ..TextFormat::simple(FontId::proportional(size), color) };
    job.append(name, 0.0, format(13.0, FAINT));
    job.append(unit, 4.0, format(10.5, FAINT.gamma_multiply(0.75)));
    job
}
