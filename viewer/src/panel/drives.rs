//! Sliders that drive joints and actuators.

use std::f64::consts::{PI, TAU};
use std::ops::RangeInclusive;

use eframe::egui::{Align, Button, Layout, RichText, Slider, SliderClamping, Stroke, Ui, remap_clamp, vec2};
use tickd_client::v1::{self, ActuatorControl, Command, Description, JointTarget, JointValues, SetTargets};

use super::readout::{plot_switch, value_of};
use super::style::{ACCENT, ACCENT_TEXT, FAINT, ROW, TEXT};
use super::widgets::{FIELD_WIDTH, long_list, number, row, section};
use super::{Asks, Facts};
use crate::access::Power;
use crate::action::Action;
use crate::item::{Item, Kind, has_position};
use crate::network::Request;
use crate::signal::{Measure, Signal};

/// The share of a row that its name takes.
const NAME_SHARE: f32 = 0.33;
/// A slider's reach either way where the description gives none, in rad/s or m/s.
const DEFAULT_SPEED: f64 = 10.0;

/// One slider.
struct Drive<'a> {
    label: &'a str,
    /// What a click on the label selects.
    item: Option<Item>,
    range: RangeInclusive<f64>,
    /// Whether the range is of the turn that the target is in, as for a wheel.
    is_endless: bool,
    /// What it sets.
    target: Signal,
    /// What follows that, and is drawn as a bar behind the handle.
    actual: Option<Signal>,
}

pub fn show_all(ui: &mut Ui, description: &Description, facts: &Facts, asks: &mut Asks) {
    let actuators = &description.actuators;
    let controls =
        actuators.iter().map(|it| ActuatorControl { actuator: it.name.clone(), control: 0.0, release: true });
    let release = || SetTargets { actuators: controls.collect(), ..Default::default() };
    list(ui, "Actuators", actuators.len(), release, facts, asks, |ui, index, asks| {
        let (actuator, name) = (&actuators[index], &actuators[index].name);
        control(ui, actuator, last_part(name), Some(Item::new(Kind::Actuator, name)), facts, asks);
    });

    let joints: Vec<_> = description.joints.iter().filter(|joint| is_drivable(joint)).collect();
    let release = || SetTargets { joints: joints.iter().map(|joint| released(joint)).collect(), ..Default::default() };
    list(ui, "Joints", joints.len(), release, facts, asks, |ui, index, asks| {
        let (joint, name) = (joints[index], &joints[index].name);
        position(ui, joint, last_part(name), Some(Item::new(Kind::Joint, name)), facts, asks);
    });
}

fn list(
    ui: &mut Ui,
    title: &str,
    count: usize,
    release: impl FnOnce() -> SetTargets,
    facts: &Facts,
    asks: &mut Asks,
    mut slider: impl FnMut(&mut Ui, usize, &mut Asks),
) {
    if count > 0 {
        section(ui, title, RichText::new(count.to_string()).weak(), true, |ui| {
            ui.add_space(2.0);
            long_list(ui, count, |ui, index| slider(ui, index, asks));
            release_button(ui, &format!("Release all {}", title.to_lowercase()), release, facts, asks);
        });
    }
}

pub fn show_joint(ui: &mut Ui, joint: &v1::Joint, facts: &Facts, asks: &mut Asks) {
    if !is_drivable(joint) {
        return;
    }
    ui.horizontal(|ui| position(ui, joint, "Target", None, facts, asks));
    let (target, actual) = (Measure::JointTargetVelocity.of(&joint.name), Some(Measure::JointVelocity.of(&joint.name)));
    let speed = joint.max_velocity.unwrap_or(DEFAULT_SPEED);
    let drive =
        Drive { label: "Target velocity", item: None, range: -speed..=speed, is_endless: false, target, actual };
    if let Some(velocity) = ui.horizontal(|ui| drive.show(ui, facts, asks)).inner {
        asks.send(aim(JointTarget { velocity: Some(velocity), ..released(joint) }, None));
    }
    let release = || SetTargets { joints: vec![released(joint)], ..Default::default() };
    release_button(ui, "Release", release, facts, asks);
}

pub fn show_actuator(ui: &mut Ui, actuator: &v1::Actuator, facts: &Facts, asks: &mut Asks) {
    ui.horizontal(|ui| control(ui, actuator, "Control", None, facts, asks));
}

fn position(ui: &mut Ui, joint: &v1::Joint, label: &str, item: Option<Item>, facts: &Facts, asks: &mut Asks) {
    let (turns, limits) = (joint.kind() == v1::JointKind::Revolute, finite(joint.limits));
    let (reach, is_endless) = (if turns { PI } else { 1.0 }, turns && limits.is_none());
    let (target, actual) = (Measure::JointTarget.of(&joint.name), Some(Measure::JointPosition.of(&joint.name)));
    let drive = Drive { label, item, range: limits.unwrap_or(-reach..=reach), is_endless, target, actual };
    let Some(position) = drive.show(ui, facts, asks).map(Some) else { return };
    // A target alone would show nothing in a paused world.
    let pose = (facts.access.status.is_some_and(|status| status.paused) && !joint.constraint).then(|| {
        let values = JointValues { joint: joint.name.clone(), position, velocity: Some(0.0), ..Default::default() };
        v1::SetJointState { joints: vec![values] }.into()
    });
    asks.send(aim(
        JointTarget { joint: joint.name.clone(), position, velocity: Some(0.0), ..Default::default() },
        pose,
    ));
}

fn control(ui: &mut Ui, actuator: &v1::Actuator, label: &str, item: Option<Item>, facts: &Facts, asks: &mut Asks) {
    let (range, target) = (finite(actuator.control_range).unwrap_or(-1.0..=1.0), Measure::Control.of(&actuator.name));
    if let Some(control) = (Drive { label, item, range, is_endless: false, target, actual: None }).show(ui, facts, asks)
    {
        let actuators = vec![ActuatorControl { actuator: actuator.name.clone(), control, release: false }];
        let command = SetTargets { actuators, ..Default::default() }.into();
        asks.send(Request::apply(format!("actuator {}", actuator.name), [command]));
    }
}

fn aim(target: JointTarget, with: Option<Command>) -> Request {
    let control = format!("joint {}", target.joint);
    Request::apply(control, with.into_iter().chain([SetTargets { joints: vec![target], ..Default::default() }.into()]))
}

fn released(joint: &v1::Joint) -> JointTarget {
    JointTarget { joint: joint.name.clone(), release: true, ..Default::default() }
}

fn release_button(ui: &mut Ui, name: &str, release: impl FnOnce() -> SetTargets, facts: &Facts, asks: &mut Asks) {
    row(ui, "", |ui| {
        let button = Button::new(RichText::new(name).small().color(ACCENT_TEXT)).frame_when_inactive(false);
        if facts.gated(ui, Power::Command, |ui| ui.add(button).on_hover_text("Let go limp")).clicked() {
            asks.send(Request::apply(name.to_owned(), [release().into()]));
        }
    });
}

fn is_drivable(joint: &v1::Joint) -> bool {
    has_position(joint) && joint.mimic.is_none()
}

fn finite(range: Option<v1::Range>) -> Option<RangeInclusive<f64>> {
    range.filter(|it| (it.upper - it.lower).is_finite()).map(|it| it.lower..=it.upper)
}

fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

impl Drive<'_> {
    /// Fills a row, and gives the value that the user has asked for.
    fn show(self, ui: &mut Ui, facts: &Facts, asks: &mut Asks) -> Option<f64> {
        let name = format!("{} {}", self.target.thing, self.target.measure.caption().0.to_lowercase());
        let confirmed = value_of(&self.target, facts, asks).map(|[value, ..]| value);
        let actual = self.actual.as_ref().and_then(|signal| value_of(signal, facts, asks)).map(|[value, ..]| value);
        ui.spacing_mut().item_spacing.x = 4.0;
        self.show_label(ui, facts, asks);
        let asked = facts.gated(ui, Power::Command, |ui| {
            ui.spacing_mut().slider_width = ui.available_width() - FIELD_WIDTH - ROW - 8.0;
            // While it is held the handle is the pointer's, or it would trail by a round trip.
            let held_id = ui.scope_id().with("held");
            let (held, held_zero) = ui.data_mut(|data| data.remove_temp::<(f64, f64)>(held_id)).unzip();
            let mut value = held.or(confirmed).unwrap_or(0.0);
            let zero = held_zero.unwrap_or(if self.is_endless { TAU * (value / TAU).round() } else { 0.0 });
            let range = zero + self.range.start()..=zero + self.range.end();
            let slider = Slider::new(&mut value, range.clone()).clamping(SliderClamping::Edits).show_value(false);
            let slid = ui.add(slider).accessible_name(format!("{name} slider"));
            if slid.dragged() {
                ui.data_mut(|data| data.insert_temp(held_id, (value, zero)));
            }
            if let Some(actual) = actual.or(confirmed).filter(|_| range.start() < range.end()) {
                let rail = slid.rect.x_range().shrink(4.0);
                let x_of = |value| rail.min + rail.span() * remap_clamp(value, range.clone(), 0.0..=1.0) as f32;
                let (zero, end) = (x_of(zero), x_of(actual));
                ui.painter().hline(zero.min(end)..=zero.max(end), slid.rect.center().y, Stroke::new(4.0, ACCENT));
            }
            let typed = asks.number(ui, &name, held.or(confirmed).map(number).unwrap_or_default());
            typed.or(slid.changed().then_some(value))
        });
        let plotted = if self.item.is_some() { self.actual.unwrap_or(self.target) } else { self.target };
        plot_switch(ui, plotted, facts, asks);
        asked
    }

    fn show_label(&self, ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
        let size = vec2(NAME_SHARE * ui.available_width(), ROW);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            let Some(item) = &self.item else {
                ui.colored_label(FAINT, self.label);
                return;
            };
            let text = RichText::new(self.label).color(if facts.selection == Some(item) { ACCENT_TEXT } else { TEXT });
            let label = ui.add(Button::new(text).frame(false).truncate()).on_hover_text(&*item.name);
            if label.hovered() {
                asks.hovered = Some(item.clone());
            }
            if label.clicked() {
                asks.act(Action::Select(Some(item.clone())));
            }
        });
    }
}
