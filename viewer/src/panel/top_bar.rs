//! Which world is shown and how it is doing, the camera and overlay menus, and the panels' switches.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Align, Button, Color32, Label, Layout, PopupCloseBehavior, RichText, Ui};
use tickd_client::v1::Driver;

use super::icons::Icon;
use super::shortcuts::{overlay_key, side_key};
use super::style::{ACCENT_TEXT, BAD, BRIGHT, FAINT, GOOD, TEXT, WARNING};
use super::widgets::{badge, bytes, icon_button, icon_toggle};
use super::{Asks, Facts, Panel, picker};
use crate::access::{Access, Power, batch_place};
use crate::action::{Action, CameraMove};
use crate::camera::Side;
use crate::network::{Connection, Request};
use crate::overlay::Overlay;
use crate::settings::Settings;

pub fn show(ui: &mut Ui, panel: &mut Panel, facts: &Facts, asks: &mut Asks) {
    ui.horizontal_centered(|ui| {
        ui.label(RichText::new("tickd").size(17.0).color(BRIGHT).extra_letter_spacing(0.5));
        ui.add_space(6.0);
        picker::show(ui, facts, asks);
        let (state, color) = state(facts.access);
        badge(ui, Icon::Dot, state, color);
        if let Some(why) = facts.access.read_only() {
            badge(ui, Icon::Lock, "Read-only", ACCENT_TEXT).on_hover_text(why);
        } else if facts.access.status.is_some_and(|status| status.replay.is_some()) {
            badge(ui, Icon::Lock, "Replay", ACCENT_TEXT)
                .on_hover_text(facts.access.forbids(Power::Command).unwrap_or(""));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            panel.shows_help |= icon_button(ui, Icon::Help, "Help").clicked();
            switches(ui, &mut panel.settings);
            ui.add_space(10.0);
            record(ui, facts, asks);
            menu(ui, Icon::Layers, "Overlays", |ui| overlays(ui, &panel.settings, asks));
            menu(ui, Icon::Frame, "Camera", |ui| camera(ui, facts, asks));
            let aside = match facts.access.status.map(|status| &status.waiting_for).filter(|it| !it.is_empty()) {
                Some(awaited) => RichText::new(format!("Waiting for {}", awaited.join(", "))).color(WARNING),
                None => RichText::new(&facts.source.address).weak(),
            };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(aside).truncate()));
        });
    });
}

fn state(access: Access) -> (&'static str, Color32) {
    match access.status {
        None if matches!(access.connection, Connection::NoWorld(_)) => ("No such world", WARNING),
        None => ("Not connected", WARNING),
        Some(status) if !status.failure.is_empty() => ("Failed", BAD),
        Some(status) if batch_place(&status.world).is_some() => ("In a batch", GOOD),
        Some(status) if status.paused => ("Paused", TEXT),
        Some(status) if status.driver() == Driver::Client => ("Client-driven", GOOD),
        Some(_) => ("Playing", GOOD),
    }
}

fn switches(ui: &mut Ui, settings: &mut Settings) {
    for (icon, name, is_on) in [
        (Icon::RightPanel, "Show the inspector", &mut settings.inspector),
        (Icon::BottomPanel, "Show the plots", &mut settings.plots),
        (Icon::LeftPanel, "Show the tree", &mut settings.tree),
    ] {
        *is_on ^= icon_toggle(ui, icon, name, *is_on, TEXT).clicked();
    }
}

fn record(ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
    let (button, hint, request) = match facts.access.status.and_then(|status| status.recording.as_ref()) {
        Some(recording) => (
            Button::new((Icon::Dot.colored(BAD), RichText::new("Stop").color(BAD))).fill(BAD.gamma_multiply(0.12)),
            format!("Stop recording {:?}: {} ticks, {}", recording.recording, recording.ticks, bytes(recording.bytes)),
            Request::StopRecording,
        ),
        None => (
            Button::new((Icon::Dot.colored(FAINT), "Record")).frame_when_inactive(false),
            "Have the server write this world to an MCAP file".to_owned(),
            Request::StartRecording,
        ),
    };
    if facts.gated(ui, request.power(), |ui| ui.add(button).on_hover_text(hint)).clicked() {
        asks.send(request);
    }
}

/// It stays open until a click elsewhere, so that several entries can be tried.
fn menu(ui: &mut Ui, icon: Icon, name: &str, entries: impl FnOnce(&mut Ui)) {
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::from_button(Button::new((icon, name)).frame_when_inactive(false)).config(config).ui(ui, |ui| {
        ui.set_min_width(190.0);
        entries(ui);
    });
}

fn entry(ui: &mut Ui, name: &str, key: &str, is_on: bool) -> bool {
    let mark = Icon::Dot.colored(if is_on { ACCENT_TEXT } else { Color32::TRANSPARENT });
    ui.add(Button::new((mark, name)).shortcut_text(key)).accessible_name(name).clicked()
}

fn camera(ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
    let mut offer = |ui: &mut Ui, name: &str, key: &str, is_on, movement| {
        if entry(ui, name, key, is_on) {
            asks.act(Action::Camera(movement));
        }
    };
    offer(ui, "Frame all", "A", false, CameraMove::FrameAll);
    ui.add_enabled_ui(facts.selection.is_some(), |ui| {
        offer(ui, "Frame the selection", "F", false, CameraMove::FrameSelection);
        offer(ui, "Follow the selection", "T", facts.is_following, CameraMove::ToggleFollowing);
    });
    ui.separator();
    for side in Side::ALL {
        let (key, shift) = side_key(side);
        let key = format!("{}{}", if shift { "Shift " } else { "" }, key.name());
        offer(ui, side.label(), &key, false, CameraMove::LookFrom(side));
    }
    ui.separator();
    offer(ui, "Orthographic", "O", facts.camera.orthographic, CameraMove::ToggleOrthographic);
}

fn overlays(ui: &mut Ui, settings: &Settings, asks: &mut Asks) {
    for (index, overlay) in Overlay::ALL.into_iter().enumerate() {
        let key = overlay_key(index).map_or("", |key| key.symbol_or_name());
        if entry(ui, overlay.label(), key, settings.overlays.contains(&overlay)) {
            asks.act(Action::ToggleOverlay(overlay));
        }
    }
}
