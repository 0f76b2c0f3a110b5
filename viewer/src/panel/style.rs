//! The interface's colours and spacing.

use eframe::egui::{self, Color32, FontId, Stroke, TextStyle, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(56, 118, 222);
pub const ACCENT_TEXT: Color32 = Color32::from_rgb(126, 174, 255);
pub const GOOD: Color32 = Color32::from_rgb(110, 205, 150);
pub const WARNING: Color32 = Color32::from_rgb(240, 190, 90);
pub const BAD: Color32 = Color32::from_rgb(255, 125, 115);
/// Of whatever says that the picture is not of the present.
pub const PAST: Color32 = Color32::from_rgb(186, 154, 255);
/// X, Y and Z.
pub const AXES: [Color32; 3] =
    [Color32::from_rgb(240, 110, 110), Color32::from_rgb(128, 204, 112), Color32::from_rgb(104, 160, 250)];

pub const BAR: Color32 = Color32::from_rgb(17, 19, 23);
pub const PANEL: Color32 = Color32::from_rgb(24, 26, 32);
pub const RAISED: Color32 = Color32::from_rgb(32, 35, 43);
pub const CONTROL: Color32 = Color32::from_rgb(45, 49, 60);
const LINE: Color32 = Color32::from_rgb(42, 46, 55);
pub const FAINT: Color32 = Color32::from_rgb(140, 148, 163);
pub const TEXT: Color32 = Color32::from_rgb(204, 210, 220);
pub const BRIGHT: Color32 = Color32::from_rgb(240, 243, 248);

/// The height of a row of a list, and of a small control.
pub const ROW: f32 = 22.0;

pub fn set_style(egui: &egui::Context) {
    egui.set_theme(egui::Theme::Dark);
    egui.global_style_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Heading, FontId::proportional(17.0)),
            (TextStyle::Monospace, FontId::monospace(11.5)),
        ]);
        style.interaction.selectable_labels = false;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 4.0), vec2(8.0, 3.0));
        (spacing.interact_size.y, spacing.slider_rail_height) = (ROW, 4.0);
        spacing.menu_margin = egui::Margin::same(8);

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, RAISED, BAR);
        (visuals.weak_text_color, visuals.hyperlink_color) = (Some(FAINT), ACCENT_TEXT);
        visuals.window_stroke = Stroke::new(1.0, CONTROL);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (ACCENT, Color32::WHITE);
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        // A blink would draw frames for as long as a field had the keyboard.
        visuals.text_cursor.blink = false;

        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.noninteractive.bg_stroke.color) = (TEXT, LINE);
        let lit = Color32::from_rgb(62, 68, 83);
        for (widget, fill, text) in [
            (&mut widgets.inactive, CONTROL, TEXT),
            (&mut widgets.hovered, lit, BRIGHT),
            (&mut widgets.active, lit, Color32::WHITE),
            (&mut widgets.open, CONTROL, BRIGHT),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, text);
            (widget.corner_radius, widget.expansion) = (4.into(), 0.0);
        }
        widgets.hovered.bg_stroke.color = lit;
        widgets.active.bg_stroke.color = ACCENT_TEXT;
    });
}
