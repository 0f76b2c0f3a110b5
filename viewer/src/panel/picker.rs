//! Picks one of the server's worlds.

use eframe::egui::containers::menu::MenuButton;
use eframe::egui::{self, AtomExt, Button, RichText, Ui};

use super::icons::Icon;
use super::style::{BRIGHT, RAISED};
use super::widgets::{icon_button, long_list};
use super::{Asks, Facts};
use crate::access::batch_place;
use crate::action::Action;

const LIST_SIZE: [f32; 2] = [240.0, 320.0];

pub fn show(ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
    let (world, count) = (&facts.source.world, facts.worlds.worlds.len() + facts.worlds.batches.len());
    let name = RichText::new(world).color(BRIGHT).atom_max_width(180.0);
    let button = match count {
        0 | 1 => Button::new((name, Icon::Down)),
        _ => Button::new((name, RichText::new(format!("of {count}")).weak().small(), Icon::Down)),
    };
    let (response, _) = MenuButton::from_button(button.fill(RAISED)).ui(ui, |ui| {
        ui.set_width(LIST_SIZE[0]);
        list(ui, facts, asks);
    });
    response.accessible_name("Worlds");

    let Some((batch, index)) = batch_place(world) else { return };
    let Some(last) = facts.worlds.batches.iter().find(|it| it.batch == batch).map(|it| it.count.saturating_sub(1))
    else {
        return;
    };
    let back = icon_button(ui, Icon::Left, "The batch's previous world").clicked().then(|| index.saturating_sub(1));
    let typed = asks.number(ui, "Index in the batch", index.to_string()).map(|typed| typed as u32);
    let on = icon_button(ui, Icon::Right, "The batch's next world").clicked().then(|| index.saturating_add(1));
    if let Some(index) = back.or(typed).or(on) {
        asks.act(Action::ShowWorld(format!("{batch}/{}", index.min(last))));
    }
}

/// The worlds, and then the batches, each of which opens at its first world.
pub fn list(ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
    let (worlds, batches) = (&facts.worlds.worlds, &facts.worlds.batches);
    if worlds.is_empty() && batches.is_empty() {
        ui.weak("No worlds");
        return;
    }
    let shown = &facts.source.world;
    let shown = batch_place(shown).map_or(shown.as_str(), |(batch, _)| batch);
    egui::ScrollArea::vertical().max_height(LIST_SIZE[1]).show(ui, |ui| {
        long_list(ui, worlds.len() + batches.len(), |ui, index| {
            let (name, note, world) = match index.checked_sub(worlds.len()).map(|index| &batches[index]) {
                Some(batch) => (&batch.batch, format!("{} worlds", batch.count), format!("{}/0", batch.batch)),
                None => (&worlds[index], String::new(), worlds[index].clone()),
            };
            let button = Button::selectable(name == shown, name).right_text(RichText::new(note).small());
            if ui.add(button.truncate().min_size(ui.available_size())).accessible_name(format!("Show {name}")).clicked()
            {
                asks.act(Action::ShowWorld(world));
            }
        });
    });
}
