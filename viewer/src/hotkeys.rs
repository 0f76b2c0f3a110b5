//! Takes the playback keys out of the input before egui sees them, so that they never also click a focused button.

use std::mem;

use eframe::egui::{Event, Key};

use crate::network::Request;

#[derive(Debug)]
pub struct Hotkeys {
    enabled: bool,
    enter_is_down: bool,
    /// Events that wait for the next frame, when it is known who has the keyboard.
    deferred: Vec<Event>,
}

impl Hotkeys {
    pub fn new(enabled: bool) -> Self {
        Self { enabled, enter_is_down: false, deferred: Vec::new() }
    }

    /// Whether another frame is needed for input that has already come.
    pub fn has_deferred(&self) -> bool {
        !self.deferred.is_empty()
    }

    /// Replaces the hotkeys in one frame's `events` by requests. `typing` is whether a text field has the keyboard.
    pub fn take(&mut self, events: &mut Vec<Event>, typing: bool) -> Vec<Request> {
        let mut all = mem::take(&mut self.deferred);
        all.append(events);
        self.deferred = all.split_off(count_for_this_frame(&all, typing));

        let mut requests = Vec::new();
        for event in all {
            // egui marks repeats only after this.
            let enter_was_down = self.enter_is_down;
            match event {
                Event::Key { key: Key::Enter, pressed, .. } => self.enter_is_down = pressed,
                Event::WindowFocused(false) => self.enter_is_down = false,
                _ => {}
            }
            match event {
                Event::Key { key: key @ (Key::Enter | Key::Space), pressed: true, modifiers, .. }
                    if self.enabled && !typing =>
                {
                    match key {
                        _ if modifiers.alt || modifiers.command || modifiers.ctrl => {}
                        Key::Space => requests.push(Request::PauseOrStep),
                        _ if enter_was_down => {}
                        _ => requests.push(Request::Toggle),
                    }
                }
                other => events.push(other),
            }
        }
        requests
    }
}

/// One slow frame can hold a click on a field, the typing and its Enter, but egui gives a whole frame's keys to one
/// widget. So keys and a move of the focus never share a frame. Nor do a button's release and the pointer's way on,
/// since egui would take the click, or the end of the drag, to be where the pointer is last.
fn count_for_this_frame(events: &[Event], typing: bool) -> usize {
    let (mut keys_used, mut focus_moved, mut released) = (false, false, false);
    let must_wait = |event: &Event| {
        let ends_typing = typing && matches!(event, Event::Key { key: Key::Enter, pressed: true, .. });
        let clashes = (focus_moved && uses_focus(event)) || (keys_used && may_move_focus(event));
        released |= matches!(event, Event::PointerButton { pressed: false, .. });
        keys_used |= uses_focus(event);
        focus_moved |= may_move_focus(event) || ends_typing;
        clashes || (released && matches!(event, Event::PointerMoved(_)))
    };
    events.iter().position(must_wait).unwrap_or(events.len())
}

fn may_move_focus(event: &Event) -> bool {
    match event {
        Event::PointerButton { .. } | Event::Key { key: Key::Tab | Key::Escape, pressed: true, .. } => true,
        Event::Text(text) => text == "/",
        _ => false,
    }
}

fn uses_focus(event: &Event) -> bool {
    matches!(event, Event::Key { pressed: true, .. } | Event::Text(_) | Event::Paste(_))
}

#[cfg(test)]
mod tests {
    use eframe::egui::{Modifiers, PointerButton, Pos2};

    use super::*;

    fn key(key: Key, pressed: bool) -> Event {
        Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE }
    }

    fn taps(keys: &[Key]) -> Vec<Event> {
        keys.iter().flat_map(|&tapped| [key(tapped, true), key(tapped, false)]).collect()
    }

    #[test]
    fn every_press_in_a_frame_counts_and_none_reaches_a_button() {
        let mut events = taps(&[Key::Enter, Key::Space, Key::Space, Key::Enter]);
        let requests = Hotkeys::new(true).take(&mut events, false);
        assert_eq!(requests, [Request::Toggle, Request::PauseOrStep, Request::PauseOrStep, Request::Toggle]);
        assert!(!events.iter().any(uses_focus));
    }

    #[test]
    fn turned_off_they_are_left_to_the_widgets() {
        let mut events = taps(&[Key::Enter, Key::Space]);
        assert_eq!(Hotkeys::new(false).take(&mut events, false), []);
        assert_eq!(events, taps(&[Key::Enter, Key::Space]));
    }

    #[test]
    fn a_key_does_not_reach_the_widget_that_a_later_tab_picks() {
        let mut hotkeys = Hotkeys::new(false);
        let mut events = taps(&[Key::Enter, Key::Tab]);
        hotkeys.take(&mut events, false);
        assert_eq!((events, hotkeys.deferred), (taps(&[Key::Enter]), taps(&[Key::Tab])));
    }

    #[test]
    fn what_is_typed_after_a_slash_waits_for_the_search_field() {
        let mut hotkeys = Hotkeys::new(true);
        let mut events = [vec![Event::Text("/".into())], taps(&[Key::A, Key::Enter])].concat();
        assert_eq!(hotkeys.take(&mut events, false), []);
        assert_eq!(hotkeys.deferred, taps(&[Key::A, Key::Enter]));
    }

    #[test]
    fn a_held_space_keeps_stepping_but_a_held_enter_toggles_once() {
        let mut events = [Key::Enter, Key::Enter, Key::Space, Key::Space].map(|held| key(held, true)).to_vec();
        let requests = Hotkeys::new(true).take(&mut events, false);
        assert_eq!(requests, [Request::Toggle, Request::PauseOrStep, Request::PauseOrStep]);
    }

    #[test]
    fn the_enter_that_ends_typing_does_nothing_even_when_held() {
        let mut hotkeys = Hotkeys::new(true);
        assert_eq!(hotkeys.take(&mut vec![key(Key::Enter, true)], true), []);
        assert_eq!(hotkeys.take(&mut vec![key(Key::Enter, true), key(Key::Enter, false)], false), []);
        assert_eq!(hotkeys.take(&mut taps(&[Key::Enter]), false), [Request::Toggle]);
    }

    #[test]
    fn a_click_typing_and_a_hotkey_in_one_frame_each_go_where_they_were_meant() {
        let click = Event::PointerButton {
            pos: Pos2::ZERO,
            button: PointerButton::Primary,
            pressed: true,
            modifiers: Modifiers::NONE,
        };
        let mut hotkeys = Hotkeys::new(true);
        let mut events = [vec![click.clone()], taps(&[Key::Space, Key::Enter, Key::Space])].concat();
        assert_eq!(hotkeys.take(&mut events, false), []);
        assert_eq!(events, [click]);

        let mut events = Vec::new();
        assert_eq!(hotkeys.take(&mut events, true), []);
        assert_eq!(events, taps(&[Key::Space, Key::Enter]));

        assert_eq!(hotkeys.take(&mut Vec::new(), false), [Request::PauseOrStep]);
        assert!(!hotkeys.has_deferred());
    }

    #[test]
    fn a_click_stays_where_it_was_made_though_the_pointer_goes_on_in_the_same_frame() {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        let [press, release] =
            [true, false].map(|pressed| Event::PointerButton { pos: Pos2::ZERO, button, pressed, modifiers });
        let (click, away) =
            (vec![press, Event::PointerMoved(Pos2::ZERO), release], Event::PointerMoved(Pos2::new(90.0, 0.0)));
        let (mut hotkeys, mut events) = (Hotkeys::new(true), [click.clone(), vec![away.clone()]].concat());
        hotkeys.take(&mut events, false);
        assert_eq!(events, click);

        events.clear();
        hotkeys.take(&mut events, false);
        assert_eq!(events, [away]);
    }
}
