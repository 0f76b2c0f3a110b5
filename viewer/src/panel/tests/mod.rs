//! The panels under egui_kittest, which finds and works their widgets as a screen reader would.

mod controls;
mod timeline;
mod tree;

use std::{mem, sync::Arc};

use eframe::egui::{self, Event, Key, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use tickd_client::{View, v1};

use super::*;
use crate::item::Kind;
use crate::network::Connection;
use crate::test_views::{TICK, ball, view_of};

/// What the app would hold.
struct Bench {
    panel: Panel,
    view: View,
    worlds: WatchWorldsResponse,
    read_only: bool,
    past: Option<u64>,
    selection: Option<Item>,
    values: Values,
    traces: Traces,
    actions: Vec<Action>,
    signals: BTreeSet<Signal>,
}

type Window = Harness<'static, Bench>;

impl Bench {
    fn frame(&mut self, ui: &mut Ui) {
        let (connection, status) = (&Connection::Live, Some(&self.view.status));
        let facts = Facts {
            source: &Source {
                address: "127.0.0.1:50051".into(),
                world: "default".into(),
                options: Default::default(),
                compact: false,
            },
            access: Access {
                connection,
                status,
                read_only: self.read_only,
                denial: None,
                in_the_past: self.past.is_some(),
            },
            worlds: &self.worlds,
            view: Some(&self.view),
            past: self.past,
            selection: self.selection.as_ref(),
            values: &self.values,
            traces: &self.traces,
            shows_plots: self.panel.settings.plots,
            backdrop: &Backdrop::Scene,
            camera: Camera::default(),
            is_following: false,
            hotkeys: true,
        };
        let mut asks = Asks::default();
        self.panel.show_around(ui, &facts, &mut asks);
        egui::CentralPanel::no_frame().show(ui, |ui| self.panel.show_over(ui, &facts, &mut asks));
        self.actions.append(&mut asks.actions);
        self.signals = asks.signals;
    }
}

/// A ball and a robot of one joint, playing at tick 600, with a history from tick 100.
fn robot_cell() -> View {
    let link = |name| v1::Body { model: "arm".into(), ..ball(name, [0.0; 3]) };
    let mut view = view_of([ball("ball", [0.0; 3]), link("arm/base"), link("arm/hand")]);
    let description = Arc::get_mut(&mut view.description).unwrap();
    description.gravity = Some([0.0, 0.0, -9.81].into());
    description.models.push(v1::Model { name: "arm".into(), ..Default::default() });
    description.joints.push(v1::Joint {
        name: "arm/elbow".into(),
        kind: v1::JointKind::Revolute.into(),
        parent: "arm/base".into(),
        child: "arm/hand".into(),
        limits: Some(v1::Range { lower: -1.0, upper: 3.0 }),
        ..Default::default()
    });
    (view.status.tick, view.status.time) = (600, 600.0 * TICK);
    view.status.history = Some(v1::HistoryStatus { first_tick: 100, last_tick: 600, ..Default::default() });
    view
}

fn open(view: View) -> Window {
    let bench = Bench {
        panel: Panel::default(),
        view,
        worlds: WatchWorldsResponse { worlds: vec!["default".into()], batches: Vec::new() },
        read_only: false,
        past: None,
        selection: None,
        values: Values::new(),
        traces: Traces::default(),
        actions: Vec::new(),
        signals: BTreeSet::new(),
    };
    let builder = Harness::builder().with_size(vec2(1280.0, 800.0)).with_max_steps(20).with_context_setup(set_style);
    builder.build_ui_state(|ui, bench: &mut Bench| bench.frame(ui), bench)
}

/// Changes what the server has said, and lets the panels settle.
fn change(window: &mut Window, change: impl FnOnce(&mut Bench)) {
    change(window.state_mut());
    window.run();
}

/// What has been asked for since the last call.
fn actions(window: &mut Window) -> Vec<Action> {
    window.run();
    mem::take(&mut window.state_mut().actions)
}

fn click(window: &mut Window, label: &str) -> Vec<Action> {
    window.get_by_label(label).click();
    actions(window)
}

fn press(window: &mut Window, key: Key) -> Vec<Action> {
    window.key_press(key);
    actions(window)
}

fn type_text(window: &mut Window, text: &str) {
    window.event(Event::Text(text.into()));
    window.run();
}

fn enter(window: &mut Window, field: &str, text: &str) -> Vec<Action> {
    click(window, field);
    type_text(window, text);
    press(window, Key::Enter)
}

/// Clicks this share of the way along a widget.
fn click_along(window: &mut Window, label: &str, share: f32) -> Vec<Action> {
    let place = window.get_by_label(label).rect().lerp_inside([share, 0.5]);
    window.hover_at(place);
    window.drag_at(place);
    window.drop_at(place);
    actions(window)
}

fn shows(window: &Window, label: &str) -> bool {
    window.query_all_by_label(label).next().is_some()
}

fn select(kind: Kind, name: &str) -> Action {
    Action::Select(Some(Item::new(kind, name)))
}
