//! Every key and gesture, on one card.

use eframe::egui::{self, Color32, RichText, Ui};

use super::icons::Icon;
use super::style::{ACCENT_TEXT, BRIGHT, CONTROL};
use super::widgets::{icon_button, row};

type Topic = (&'static str, &'static [(&'static str, &'static str)]);

const PLAYBACK: Topic = ("Playback", &[("Play or pause", "Enter"), ("Pause, then step", "Space")]);
const TIMELINE: Topic = (
    "Timeline",
    &[
        ("Look one tick back or on", "Left,Right"),
        ("Ten ticks", "Shift,Left,Right"),
        ("Oldest tick, or newest", "Home,End"),
    ],
);
const BODIES: Topic = (
    "Bodies",
    &[
        ("Select", "Click"),
        ("Select and frame", "Double click"),
        ("Pull the selected body", "Drag"),
        ("Pull any body", "Ctrl,Drag"),
        ("Search the tree", "/"),
        ("Select nothing", "Esc"),
    ],
);
const CAMERA: Topic = (
    "Camera",
    &[
        ("Orbit", "Drag"),
        ("Pan", "Right drag"),
        ("Zoom", "Scroll"),
        ("Frame all, or the selection", "A,F"),
        ("Follow the selection", "T"),
        ("Look along an axis", "X,Y,Z"),
        ("Orthographic", "O"),
    ],
);
const WINDOW: Topic = (
    "Window",
    &[
        ("Overlays", "1 to 8"),
        ("Tree, plots, inspector", "[,P,]"),
        ("Larger or smaller text", "Ctrl,+,-"),
        ("Load a scene or checkpoint", "Drop a file"),
        ("This help", "?"),
    ],
);

/// Returns whether it stays open.
pub fn show(ui: &Ui, hotkeys: bool) -> bool {
    let left: &[Topic] = if hotkeys { &[PLAYBACK, TIMELINE, BODIES] } else { &[TIMELINE, BODIES] };
    let frame = egui::Frame::popup(ui.style()).inner_margin(20).corner_radius(8);
    let modal =
        egui::Modal::new(ui.scope_id().with("help")).frame(frame).backdrop_color(Color32::from_black_alpha(140));
    let shown = modal.show(ui.ctx(), |ui| {
        ui.set_width(620.0);
        let title = RichText::new("Keys and mouse").heading().color(BRIGHT);
        let closed = row(ui, title, |ui| icon_button(ui, Icon::Close, "Close the help").clicked());
        ui.spacing_mut().item_spacing = egui::vec2(36.0, 2.0);
        ui.columns(2, |columns| {
            for (ui, topics) in columns.iter_mut().zip([left, &[CAMERA, WINDOW]]) {
                topics.iter().for_each(|topic| show_topic(ui, topic));
            }
        });
        closed
    });
    !(shown.inner || shown.should_close())
}

fn show_topic(ui: &mut Ui, (title, rows): &Topic) {
    ui.add_space(10.0);
    ui.colored_label(ACCENT_TEXT, *title);
    for (effect, keys) in *rows {
        row(ui, *effect, |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for key in keys.rsplit(',') {
                let cap = egui::Button::new(RichText::new(key).small().color(BRIGHT)).sense(egui::Sense::hover());
                ui.add(cap.small().fill(CONTROL).min_size(egui::vec2(20.0, 18.0)));
            }
        });
    }
}
