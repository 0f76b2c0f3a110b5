//! The panel's colours and spacing.

use eframe::egui::{self, Color32, RichText};

pub const ACCENT: Color32 = Color32::from_rgb(52, 112, 200);
pub const GOOD: Color32 = Color32::from_rgb(110, 205, 150);
pub const WARNING: Color32 = Color32::from_rgb(240, 190, 90);
pub const BAD: Color32 = Color32::from_rgb(255, 125, 115);

pub fn set_style(egui: &egui::Context) {
    egui.set_theme(egui::Theme::Dark);
    egui.global_style_mut(|style| {
        style.spacing.item_spacing = egui::vec2(6.0, 5.0);
        style.spacing.button_padding = egui::vec2(8.0, 3.0);
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        visuals.panel_fill = Color32::from_rgb(26, 29, 35);
        visuals.window_fill = visuals.panel_fill;
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_rgb(186, 192, 202);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_rgb(220, 224, 230);
        visuals.widgets.inactive.bg_fill = Color32::from_rgb(52, 57, 68);
        visuals.widgets.inactive.weak_bg_fill = visuals.widgets.inactive.bg_fill;
        // A blink would draw frames for as long as a field had the keyboard.
        visuals.text_cursor.blink = false;
    });
}

pub fn section(ui: &mut egui::Ui, name: &str) {
    ui.add_space(14.0);
    ui.label(RichText::new(name.to_uppercase()).size(10.5).extra_letter_spacing(0.8).weak());
}
