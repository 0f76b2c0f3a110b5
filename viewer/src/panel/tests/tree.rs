use eframe::egui::Role;
use egui_kittest::kittest::NodeT;

use super::*;

fn rows(window: &Window) -> Vec<String> {
    window.query_all_by_role(Role::TreeItem).filter_map(|row| row.accesskit_node().label()).collect()
}

fn pile() -> View {
    view_of((0..10_000).map(|index| ball(&format!("crate.{index}"), [0.0; 3])))
}

#[test]
fn a_model_holds_its_bodies_and_joints_and_a_click_selects_or_folds() {
    let mut window = open(robot_cell());
    assert_eq!(rows(&window), ["arm", "Bodies", "arm/base", "arm/hand", "Joints", "arm/elbow", "Bodies", "ball"]);
    assert_eq!(click(&mut window, "arm/hand"), [select(Kind::Body, "arm/hand")]);
    assert_eq!(click(&mut window, "arm"), [select(Kind::Model, "arm")]);
    assert_eq!(click_along(&mut window, "arm", 0.05), []);
    assert_eq!(rows(&window), ["arm", "Bodies", "ball"]);
}

#[test]
fn a_search_takes_words_in_any_case_and_enter_selects_the_first_match() {
    let mut window = open(robot_cell());
    type_text(&mut window, "/");
    type_text(&mut window, "ELB arm");
    assert_eq!(rows(&window), ["arm", "Joints", "arm/elbow"]);
    assert_eq!(press(&mut window, Key::Enter), [select(Kind::Joint, "arm/elbow")]);

    type_text(&mut window, "/");
    type_text(&mut window, "zzz");
    assert!(shows(&window, "Nothing matches"));
    assert_eq!(press(&mut window, Key::Escape), [], "the Escape that ends a search keeps the selection");
    assert_eq!(rows(&window).len(), 8);
}

#[test]
fn of_ten_thousand_bodies_only_the_rows_on_the_screen_are_made() {
    let mut window = open(pile());
    assert_eq!(rows(&window), ["Bodies", "crate"]);
    change(&mut window, |bench| bench.selection = Some(Item::new(Kind::Body, "crate.7000")));
    let rows = rows(&window);
    assert!(rows.contains(&"crate.7000".to_owned()) && rows.len() < 40, "{rows:?}");
}

#[test]
fn a_new_description_shows_at_once_and_keeps_the_folds() {
    let mut window = open(robot_cell());
    click_along(&mut window, "arm", 0.05);
    change(&mut window, |bench| {
        let mut description = (*bench.view.description).clone();
        description.bodies.push(v1::BodyDescription { id: 9, body: Some(ball("late", [0.0; 3])) });
        bench.view.description = Arc::new(description);
    });
    assert_eq!(rows(&window), ["arm", "Bodies", "ball", "late"]);
}
