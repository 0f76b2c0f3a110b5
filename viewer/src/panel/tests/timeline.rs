use eframe::egui::Modifiers;

use super::*;

fn look_at(tick: u64) -> [Action; 1] {
    [Action::LookAt(Some(tick))]
}

#[test]
fn the_track_and_the_keys_only_look_and_stay_within_the_history() {
    let mut window = open(robot_cell());
    assert_eq!(click_along(&mut window, "Timeline", 0.5), look_at(350));
    assert_eq!(click_along(&mut window, "Timeline", 0.001), look_at(100));
    assert_eq!(click_along(&mut window, "Timeline", 0.999), [Action::LookAt(None)]);
    assert_eq!(press(&mut window, Key::ArrowLeft), look_at(599));
    assert_eq!(press(&mut window, Key::Home), look_at(100));

    change(&mut window, |bench| bench.past = Some(105));
    assert_eq!(click(&mut window, "Look one tick on"), look_at(106));
    window.key_press_modifiers(Modifiers::SHIFT, Key::ArrowLeft);
    assert_eq!(actions(&mut window), look_at(100));
    assert_eq!(click(&mut window, "Go live"), [Action::LookAt(None)]);
    assert_eq!(press(&mut window, Key::End), [Action::LookAt(None)]);
}

#[test]
fn rewind_and_fork_go_to_the_tick_that_is_shown() {
    let mut window = open(robot_cell());
    assert_eq!(click(&mut window, "Rewind here"), []);
    assert_eq!(click(&mut window, "Fork here"), [Action::Send(Request::Fork(None))]);
    change(&mut window, |bench| bench.past = Some(250));
    assert_eq!(click(&mut window, "Rewind here"), [Action::Send(Request::Rewind(250))]);
    assert_eq!(click(&mut window, "Fork here"), [Action::Send(Request::Fork(Some(250)))]);
    assert_eq!(click_along(&mut window, "arm/elbow target slider", 0.5), [], "the past takes no commands");
}

#[test]
fn a_recording_is_scrubbed_ahead_of_its_tick_too_and_takes_no_commands() {
    let mut view = robot_cell();
    (view.status.tick, view.status.replay) = (100, Some(Default::default()));
    let mut window = open(view);
    assert_eq!(click_along(&mut window, "Timeline", 0.999), look_at(600));
    assert_eq!(press(&mut window, Key::End), look_at(600));
    assert_eq!(click_along(&mut window, "arm/elbow target slider", 0.5), []);
    assert_eq!(click(&mut window, "Reset"), []);
    change(&mut window, |bench| bench.past = Some(600));
    assert_eq!(click(&mut window, "Seek here"), [Action::Send(Request::Rewind(600))]);
}

#[test]
fn a_world_with_no_history_is_offered_one() {
    let mut view = robot_cell();
    view.status.history = None;
    let mut window = open(view);
    assert_eq!(press(&mut window, Key::ArrowLeft), []);
    assert_eq!(click(&mut window, "Keep a history"), [Action::Send(Request::KeepHistory)]);
}
