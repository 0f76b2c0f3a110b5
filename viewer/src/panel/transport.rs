//! Play, step, reset, the real-time factor and the clock.

use std::ops::RangeInclusive;

use eframe::egui::{Align, Button, Color32, Layout, RichText, Slider, SliderClamping, Ui, vec2};
use tickd_client::v1::{RunMode, WorldStatus};

use super::icons::Icon;
use super::style::{ACCENT, BRIGHT, PAST, RAISED};
use super::widgets::short_number;
use super::{Asks, Facts};
use crate::access::Power;
use crate::network::Request;

/// The slider's reach. A typed value goes to the server as it is, to be clamped there.
const SPEEDS: RangeInclusive<f64> = 0.01..=10.0;
const PRESETS: [f64; 5] = [0.1, 0.5, 1.0, 2.0, 10.0];
/// A bar narrower than this has no room for them.
const WIDTH_FOR_PRESETS: f32 = 900.0;
const HEIGHT: f32 = 26.0;

pub fn show(ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
    let (status, is_wide) = (facts.access.status, ui.available_width() >= WIDTH_FOR_PRESETS);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        let (icon, label, toggle) = match status {
            Some(status) if !status.paused => (Icon::Pause, "Pause", Request::Pause),
            _ => (Icon::Play, "Play", Request::Play),
        };
        let main = Button::new((icon.colored(Color32::WHITE), RichText::new(label).color(Color32::WHITE)));
        for (button, request) in [
            (main.fill(ACCENT), toggle),
            (Button::new((Icon::Step, "Step")), Request::Step),
            (Button::new((Icon::Reset, "Reset")), Request::Reset),
        ] {
            if facts.gated(ui, request.power(), |ui| ui.add(button.min_size(vec2(72.0, HEIGHT)))).clicked() {
                asks.send(request);
            }
        }
        ui.add_space(12.0);
        facts.gated(ui, Power::Playback, |ui| speed(ui, status, is_wide, asks));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| clock(ui, facts));
    });
}

fn speed(ui: &mut Ui, status: Option<&WorldStatus>, with_presets: bool, asks: &mut Asks) {
    let confirmed = status.map(|status| status.real_time_factor);
    let label = ui.weak("Speed");
    if status.is_some_and(|status| status.run_mode() == RunMode::HeadlessFast) {
        label.on_hover_text("This world is not paced, so it ignores the real-time factor.");
    }
    ui.spacing_mut().slider_width = 110.0;
    ui.visuals_mut().extreme_bg_color = RAISED;
    let mut factor = confirmed.unwrap_or(1.0);
    let slider = Slider::new(&mut factor, SPEEDS).logarithmic(true).clamping(SliderClamping::Edits);
    let slid = ui.add(slider.max_decimals(3).show_value(false).trailing_fill(true)).accessible_name("Speed slider");
    let typed = asks.number(ui, "Real-time factor", confirmed.map(short_number).unwrap_or_default());
    let mut asked = typed.or(slid.changed().then_some(factor));
    ui.spacing_mut().item_spacing.x = 1.0;
    for preset in PRESETS.into_iter().filter(|_| with_presets) {
        let text = RichText::new(format!("{preset}×"));
        let is_set = confirmed == Some(preset);
        let button = Button::new(if is_set { text.color(BRIGHT) } else { text.weak() });
        if ui.add(button.frame_when_inactive(is_set)).clicked() {
            asked = Some(preset);
        }
    }
    if let Some(factor) = asked {
        asks.send(Request::SetRealTimeFactor(factor));
    }
}

/// Of the picture, from the right.
fn clock(ui: &mut Ui, facts: &Facts) {
    let Some(status) = facts.view.map(|view| &view.status) else { return };
    let color = if facts.past.is_some() { PAST } else { BRIGHT };
    ui.label(RichText::new(format!("{:.3} s", status.time)).monospace().size(15.0).color(color));
    ui.add_space(8.0);
    ui.label(RichText::new(format!("tick {}", status.tick)).monospace().weak());
}
