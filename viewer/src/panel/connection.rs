//! Says, over the middle of the picture, what the viewer is waiting for, or what dropping a file would do.

use eframe::egui::{self, RichText, Ui};

use super::{Asks, Facts, picker};
use crate::access::Power;
use crate::action::is_image;
use crate::network::{Connection, Source};

const BANNER_WIDTH: f32 = 380.0;

pub fn title(source: &Source, connection: &Connection) -> String {
    format!("{} - tickd", headline(source, connection))
}

pub fn show_banner(ui: &Ui, facts: &Facts, asks: &mut Asks) {
    let connection = facts.access.connection;
    let reason = match connection {
        Connection::Live | Connection::BadSetting(_) => return,
        // Another world of a server that answers is a moment away.
        Connection::Trying if !facts.worlds.worlds.is_empty() => return,
        Connection::Trying => "No answer yet.",
        Connection::NoServer(reason) | Connection::NoWorld(reason) => reason,
    };
    banner(ui, "waiting", &headline(facts.source, connection), |ui| {
        ui.label(reason);
        if let Connection::NoWorld(_) = connection {
            ui.weak("It will be shown as soon as it is made. Drop a scene file here to make it, or pick another.");
            ui.separator();
            picker::list(ui, facts, asks);
        } else {
            ui.weak("Start a server with `tickd serve`. The viewer connects by itself.");
        }
    });
}

pub fn show_drop_hint(ui: &Ui, facts: &Facts) {
    let Some(path) = ui.input(|input| input.raw.hovered_files.first()?.path.clone()) else { return };
    let effect = match facts.access.forbids(Power::Load) {
        _ if is_image(&path) => "Drop it to make it the background.".to_owned(),
        Some(why) => why.to_owned(),
        None => format!("Drop it to load it in place of the world {:?}.", facts.source.world),
    };
    banner(ui, "drop", &path.file_name().unwrap_or_default().to_string_lossy(), |ui| _ = ui.label(effect));
}

fn banner(ui: &Ui, id: &str, headline: &str, contents: impl FnOnce(&mut Ui)) {
    let area = egui::Area::new(ui.scope_id().with(id)).pivot(egui::Align2::CENTER_CENTER).fade_in(false);
    area.fixed_pos(ui.max_rect().center()).show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).inner_margin(18).show(ui, |ui| {
            ui.set_width(BANNER_WIDTH);
            ui.label(RichText::new(headline).heading().strong());
            contents(ui);
        });
    });
}

fn headline(Source { address, world, .. }: &Source, connection: &Connection) -> String {
    match connection {
        Connection::Live => format!("{world} at {address}"),
        Connection::NoWorld(_) => format!("No world {world:?} at {address}"),
        Connection::Trying | Connection::NoServer(_) | Connection::BadSetting(_) => format!("Trying {address}"),
    }
}
