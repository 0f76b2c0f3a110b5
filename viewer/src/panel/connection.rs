//! Says what the viewer is waiting for.

use eframe::egui::{self, RichText};

use crate::network::{Connection, Source};

const BANNER_WIDTH: f32 = 380.0;

pub fn title(source: &Source, connection: &Connection) -> String {
    format!("{} - tickd", headline(source, connection))
}

/// Lies over the middle of `ui` while there is no connection.
pub fn show_banner(ui: &egui::Ui, source: &Source, connection: &Connection) {
    let reason = match connection {
        Connection::Live | Connection::BadSetting(_) => return,
        Connection::Trying => "No answer yet.",
        Connection::NoServer(reason) | Connection::NoWorld(reason) => reason,
    };
    let area = egui::Area::new(ui.scope_id().with("banner")).pivot(egui::Align2::CENTER_CENTER).fade_in(false);
    area.fixed_pos(ui.max_rect().center()).interactable(false).show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).inner_margin(18).show(ui, |ui| {
            ui.set_width(BANNER_WIDTH);
            ui.label(RichText::new(headline(source, connection)).heading().strong());
            ui.label(reason);
            ui.weak(match connection {
                Connection::NoWorld(_) => "It will be shown as soon as it is made.",
                _ => "Start a server with `tickd serve`. The viewer connects by itself.",
            });
        });
    });
}

fn headline(Source { address, world }: &Source, connection: &Connection) -> String {
    match connection {
        Connection::Live => format!("{world} at {address}"),
        Connection::NoWorld(_) => format!("No world {world:?} at {address}"),
        Connection::Trying | Connection::NoServer(_) | Connection::BadSetting(_) => format!("Trying {address}"),
    }
}
