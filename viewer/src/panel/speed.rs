//! The real-time factor: a slider, a field and a few usual values.

use std::ops::RangeInclusive;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{self, Button, Key, Slider, SliderClamping, TextEdit, Ui};

/// The slider's reach. A typed value goes to the server as it is, to be clamped there.
const RANGE: RangeInclusive<f64> = 0.01..=10.0;
const PRESETS: [f64; 5] = [0.1, 0.5, 1.0, 2.0, 10.0];
const FIELD_WIDTH: f32 = 52.0;

#[derive(Debug, Default)]
pub struct SpeedControl {
    /// What has been typed and not yet entered.
    draft: Option<String>,
}

impl SpeedControl {
    /// Gives the factor that the user asked for, if any, or what is wrong with what they typed.
    pub fn show(&mut self, ui: &mut Ui, confirmed: Option<f64>) -> Result<Option<f64>, String> {
        let mut asked = None;
        let mut entered = None;
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = ui.available_width() - FIELD_WIDTH - ui.spacing().item_spacing.x;
            let mut factor = confirmed.unwrap_or(1.0);
            let slider = Slider::new(&mut factor, RANGE).logarithmic(true).clamping(SliderClamping::Edits);
            if ui.add(slider.max_decimals(3).show_value(false).trailing_fill(true)).changed() {
                asked = Some(factor);
            }
            entered = self.field(ui, confirmed);
        });
        ui.columns(PRESETS.len(), |columns| {
            for (column, preset) in columns.iter_mut().zip(PRESETS) {
                let button = Button::new(preset.to_string()).selected(confirmed == Some(preset));
                if column.add_sized([column.available_width(), 20.0], button).clicked() {
                    asked = Some(preset);
                }
            }
        });
        let Some(text) = entered else { return Ok(asked) };
        text.trim().parse().map(Some).map_err(|_| format!("the real-time factor {text:?} is not a number"))
    }

    /// Gives the text when the typing ends, unless Escape ended it.
    fn field(&mut self, ui: &mut Ui, confirmed: Option<f64>) -> Option<String> {
        let shown = || confirmed.map(|factor| ((factor * 1e4).round() / 1e4).to_string()).unwrap_or_default();
        let mut text = self.draft.clone().unwrap_or_else(shown);
        let field = TextEdit::singleline(&mut text).char_limit(24).align(egui::Align2::CENTER_CENTER);
        let response = ui.add_sized([FIELD_WIDTH, 20.0], field);
        if self.draft.is_none()
            && (response.gained_focus() || response.clicked())
            && let Some(mut state) = TextEdit::load_state(ui.ctx(), response.id)
        {
            // Selected, so that typing replaces it.
            state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
            state.store(ui.ctx(), response.id);
        }
        if response.changed() {
            self.draft = Some(text);
        }
        if ui.memory(|memory| memory.has_focus(response.id)) {
            return None;
        }
        self.draft.take().filter(|_| !ui.input(|input| input.key_pressed(Key::Escape)))
    }
}
