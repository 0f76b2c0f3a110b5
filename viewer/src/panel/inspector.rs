//! What is selected: its live values, and what its description says.

use eframe::egui::{Button, Label, RichText, Ui};
use tickd_client::View;
use tickd_client::v1::{self, Description, sensor, shape};

use super::icons::Icon;
use super::style::{ACCENT_TEXT, BRIGHT};
use super::widgets::{fact, icon_button, icon_toggle, row, section, short_number};
use super::{Asks, Facts, drives, readout};
use crate::action::{Action, CameraMove};
use crate::item::{Entry, Item, Kind, bodies, has_position};
use crate::signal::{Measure, reading_width};

pub fn show(ui: &mut Ui, view: &View, facts: &Facts, asks: &mut Asks) {
    let found = facts.selection.map(|item| (item, item.find(&view.description)));
    let note = found.and_then(|(_, entry)| entry).map(sort).unwrap_or_default();
    section(ui, "Selection", RichText::new(note).weak(), true, |ui| {
        ui.add_space(3.0);
        let Some((item, entry)) = found else {
            ui.weak("Click a body, or a row of the tree.");
            return;
        };
        heading(ui, item, facts, asks);
        match entry {
            None => _ = ui.weak("It is not in the world at this tick."),
            Some(Entry::Model(model)) => show_model(ui, model, &view.description),
            Some(Entry::Body(body)) => show_body(ui, body, &view.description, facts, asks),
            Some(Entry::Joint(joint)) => show_joint(ui, joint, facts, asks),
            Some(Entry::Actuator(actuator)) => show_actuator(ui, actuator, facts, asks),
            Some(Entry::Sensor(sensor)) => show_sensor(ui, sensor, facts, asks),
        }
    });
}

fn sort(entry: Entry) -> String {
    let last_word = |name: &str| name.rsplit('_').next().unwrap_or(name).to_lowercase();
    match entry {
        Entry::Model(_) => "model".to_owned(),
        Entry::Body(body) => format!("{} body", last_word(body.kind().as_str_name())),
        Entry::Joint(joint) => format!("{} joint", last_word(joint.kind().as_str_name())),
        Entry::Actuator(_) => "actuator".to_owned(),
        Entry::Sensor(sensor) => String::from(match sensor.kind {
            Some(sensor::Kind::Contact(_)) => "contact sensor",
            Some(sensor::Kind::Imu(_)) => "IMU",
            Some(sensor::Kind::Ray(_)) => "ray sensor",
            Some(sensor::Kind::Lidar(_)) => "lidar",
            Some(sensor::Kind::Camera(_)) => "camera",
            None => "sensor",
        }),
    }
}

fn heading(ui: &mut Ui, item: &Item, facts: &Facts, asks: &mut Asks) {
    row(ui, RichText::new(&*item.name).size(15.0).color(BRIGHT), |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        if icon_button(ui, Icon::Close, "Select nothing").clicked() {
            asks.act(Action::Select(None));
        }
        if icon_toggle(ui, Icon::Follow, "Follow it", facts.is_following, ACCENT_TEXT).clicked() {
            asks.act(Action::Camera(CameraMove::ToggleFollowing));
        }
        if icon_button(ui, Icon::Frame, "Frame it").clicked() {
            asks.act(Action::Camera(CameraMove::FrameSelection));
        }
    });
    ui.add_space(2.0);
}

/// A row that names another item, and selects it when clicked.
fn link(ui: &mut Ui, label: &str, kind: Kind, name: &str, asks: &mut Asks) {
    row(ui, RichText::new(label).weak(), |ui| {
        ui.set_max_width(ui.available_width());
        if kind == Kind::Body && name == "world" {
            ui.add(Label::new(name));
        } else if ui.add(Button::new(RichText::new(name).color(ACCENT_TEXT)).frame(false).truncate()).clicked() {
            asks.act(Action::Select(Some(Item::new(kind, name))));
        }
    });
}

fn show_model(ui: &mut Ui, model: &v1::Model, description: &Description) {
    let masses: Vec<f64> = bodies(description).filter(|it| it.model == model.name).map(v1::Body::mass).collect();
    fact(ui, "Bodies", masses.len().to_string());
    fact(ui, "Mass", format!("{} kg", short_number(masses.iter().sum())));
    fact(ui, "Self-collision", if model.self_collision { "on" } else { "off" });
}

fn show_body(ui: &mut Ui, body: &v1::Body, description: &Description, facts: &Facts, asks: &mut Asks) {
    for measure in [Measure::Position, Measure::Rotation, Measure::Velocity, Measure::Spin, Measure::ContactForce] {
        readout::show(ui, measure.of(&body.name), facts, asks);
    }
    if body.kind() == v1::BodyKind::Dynamic {
        fact(ui, "Mass", format!("{} kg", short_number(body.mass())));
    }
    match &body.colliders[..] {
        [only] => fact(ui, "Collider", only.shape.as_ref().and_then(|it| it.kind.as_ref()).map_or("", shape_name)),
        colliders => fact(ui, "Colliders", colliders.len().to_string()),
    }
    if let Some(first) = body.colliders.first() {
        let [friction, restitution] = [first.friction(), first.restitution()].map(short_number);
        fact(ui, "Friction, restitution", format!("{friction}, {restitution}"));
    }
    if let Some(joint) = description.joints.iter().find(|joint| joint.child == body.name) {
        link(ui, "Joint", Kind::Joint, &joint.name, asks);
    }
}

fn shape_name(shape: &shape::Kind) -> &'static str {
    match shape {
        shape::Kind::Box(_) => "box",
        shape::Kind::Sphere(_) => "sphere",
        shape::Kind::Capsule(_) => "capsule",
        shape::Kind::Cylinder(_) => "cylinder",
        shape::Kind::Plane(_) => "plane",
        shape::Kind::Cone(_) => "cone",
        shape::Kind::Hull(_) => "hull",
        shape::Kind::Mesh(_) => "mesh",
        shape::Kind::Heightfield(_) => "heightfield",
    }
}

fn show_joint(ui: &mut Ui, joint: &v1::Joint, facts: &Facts, asks: &mut Asks) {
    if has_position(joint) {
        let turns = joint.kind() == v1::JointKind::Revolute;
        let units = if turns { ["rad", "rad/s", "N m"] } else { ["m", "m/s", "N"] };
        for (measure, unit) in
            [Measure::JointPosition, Measure::JointVelocity, Measure::JointEffort].into_iter().zip(units)
        {
            readout::show_in(ui, measure.of(&joint.name), unit, facts, asks);
        }
        drives::show_joint(ui, joint, facts, asks);
        if let Some(limits) = joint.limits {
            fact(
                ui,
                "Limits",
                format!("{} to {} {}", short_number(limits.lower), short_number(limits.upper), units[0]),
            );
        }
        if let Some(most) = joint.max_effort {
            fact(ui, "Most effort", format!("{} {}", short_number(most), units[2]));
        }
        if let Some(drive) = joint.drive.filter(|drive| drive.kp.or(drive.kd).is_some()) {
            fact(ui, "kp, kd, ki", [drive.kp(), drive.kd(), drive.ki].map(short_number).join(", "));
        }
    }
    if let Some(mimic) = &joint.mimic {
        link(ui, "Mimics", Kind::Joint, &mimic.joint, asks);
    }
    link(ui, "Parent", Kind::Body, &joint.parent, asks);
    link(ui, "Child", Kind::Body, &joint.child, asks);
}

fn show_actuator(ui: &mut Ui, actuator: &v1::Actuator, facts: &Facts, asks: &mut Asks) {
    drives::show_actuator(ui, actuator, facts, asks);
    fact(ui, "Gain", short_number(actuator.gain()));
    for transmission in &actuator.joints {
        let label = format!("Gear {}", short_number(transmission.gear()));
        link(ui, &label, Kind::Joint, &transmission.joint, asks);
    }
}

fn show_sensor(ui: &mut Ui, sensor: &v1::Sensor, facts: &Facts, asks: &mut Asks) {
    let measures = match sensor.kind {
        Some(sensor::Kind::Contact(_)) => vec![Measure::SensedForce],
        Some(sensor::Kind::Imu(_)) => vec![Measure::SensedRotation, Measure::SensedSpin, Measure::SensedAcceleration],
        Some(sensor::Kind::Ray(_)) => vec![Measure::Ray(0)],
        Some(_) => vec![Measure::Ray(pick_ray(ui, sensor, asks)), Measure::Nearest],
        None => Vec::new(),
    };
    measures.into_iter().for_each(|measure| readout::show(ui, measure.of(&sensor.name), facts, asks));
    link(ui, "Body", Kind::Body, &sensor.body, asks);
}

fn pick_ray(ui: &mut Ui, sensor: &v1::Sensor, asks: &mut Asks) -> usize {
    let (id, last) = (ui.scope_id().with(&sensor.name), reading_width(sensor).unwrap_or(1).saturating_sub(1));
    let mut index = ui.data(|data| data.get_temp(id)).unwrap_or(last / 2);
    row(ui, RichText::new(format!("Ray, 0 to {last}")).weak(), |ui| {
        index = asks.number(ui, "Ray", index.to_string()).map_or(index, |typed| typed as usize).min(last);
    });
    ui.data_mut(|data| data.insert_temp(id, index));
    index
}
