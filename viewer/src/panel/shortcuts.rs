//! Input that is for no widget: a dropped file, and the keys of the camera, the timeline and the switches.

use eframe::egui::{Event, Key, Ui};

use super::{Asks, Facts, Panel, timeline};
use crate::action::{Action, CameraMove};
use crate::camera::Side;
use crate::overlay::Overlay;

const DIGITS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];
/// Ticks that an arrow moves by with Shift.
const STRIDE: i64 = 10;

/// The key, and whether it takes Shift.
pub fn side_key(side: Side) -> (Key, bool) {
    match side {
        Side::Right => (Key::X, false),
        Side::Left => (Key::X, true),
        Side::Front => (Key::Y, false),
        Side::Back => (Key::Y, true),
        Side::Top => (Key::Z, false),
        Side::Bottom => (Key::Z, true),
    }
}

/// For the overlay at this index of `Overlay::ALL`.
pub fn overlay_key(index: usize) -> Option<Key> {
    DIGITS.get(index).copied()
}

pub fn take(ui: &Ui, panel: &mut Panel, facts: &Facts, asks: &mut Asks) {
    // Escape takes the keyboard from a widget before the frame begins, so the last frame is asked.
    let id = ui.scope_id().with("had the keyboard");
    let has_focus = ui.memory(|memory| memory.focused().is_some());
    let was_busy = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), has_focus));
    let dropped = ui.input(|input| input.raw.dropped_files.first().map(|file| Action::for_file(file.path())));
    asks.actions.extend(dropped);
    if ui.ctx().text_edit_focused() {
        return;
    }
    // Each key goes on from the last, though they come in one frame.
    let mut past = facts.past;
    for event in ui.input(|input| input.events.clone()) {
        if let Event::Text(text) = &event {
            punctuation(ui, text, panel);
        }
        let Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { continue };
        let stride = if modifiers.shift { STRIDE } else { 1 };
        let look_by = |ticks| timeline::look_by(&Facts { past, ..*facts }, ticks);
        match key {
            _ if modifiers.command || modifiers.ctrl || modifiers.alt => {}
            Key::ArrowLeft if !has_focus => asks.actions.extend(look_by(-stride)),
            Key::ArrowRight if !has_focus => asks.actions.extend(look_by(stride)),
            _ if repeat => {}
            Key::Escape if was_busy || panel.shows_help || ui.ctx().any_popup_open() => {}
            Key::F1 => panel.shows_help ^= true,
            Key::P => panel.settings.plots ^= true,
            _ => asks.actions.extend(action(key, modifiers.shift, facts)),
        }
        if let Some(&Action::LookAt(tick)) = asks.actions.last() {
            past = tick;
        }
    }
}

/// These go by the character, since each keyboard layout has them on other keys.
fn punctuation(ui: &Ui, text: &str, panel: &mut Panel) {
    match text {
        "?" => panel.shows_help ^= true,
        "/" => (panel.settings.tree, panel.tree.wants_keyboard) = (true, true),
        "[" => panel.settings.tree ^= true,
        "]" => panel.settings.inspector ^= true,
        _ => return,
    }
    ui.input_mut(|input| input.events.retain(|event| !matches!(event, Event::Text(other) if other == text)));
}

fn action(key: Key, shift: bool, facts: &Facts) -> Option<Action> {
    if let Some(index) = DIGITS.iter().position(|&digit| digit == key) {
        return Overlay::ALL.get(index).copied().map(Action::ToggleOverlay);
    }
    Some(Action::Camera(match key {
        Key::Escape => return Some(Action::Select(None)),
        Key::Home => return timeline::look_at(facts.access.status?, 0),
        Key::End => return timeline::look_at(facts.access.status?, u64::MAX).or(Some(Action::LookAt(None))),
        Key::A => CameraMove::FrameAll,
        Key::F => CameraMove::FrameSelection,
        Key::T => CameraMove::ToggleFollowing,
        Key::O => CameraMove::ToggleOrthographic,
        _ => CameraMove::LookFrom(Side::ALL.into_iter().find(|&side| side_key(side) == (key, shift))?),
    }))
}
