//! `<sensor>` and `<camera>`, as far as tickd has the like.

use glam::{DMat3, DQuat, DVec3};
use glamx::DPose3;
use tickd_proto::Fault;
use tickd_proto::v1::{Camera, ContactSensor, Imu, RaySensor, Sensor, sensor};

use super::document::Document;
use super::element::Element;
use super::geoms::site_pose;
use super::names::{Index, Names};
use super::report::Report;
use super::tree::Tree;
use super::unread::NOT_SIMULATED;
use crate::limits::MAX_CAMERA_PIXELS;
use crate::poses::position_and_rotation;

pub fn read<'a>(
    document: &'a Document,
    tree: &Tree<'a>,
    report: &mut Report,
) -> Result<Vec<(&'a Element, Sensor)>, Fault> {
    let elements = document.section("sensor");
    Index::new("sensor", elements)?;
    let mut names = Names::reserving(elements);
    let mut sensors = Vec::new();
    let mut add = |element, name, link: usize, pose: DPose3, kind| {
        let (position, rotation) = position_and_rotation(pose);
        sensors.push((
            element,
            Sensor { name, body: tree.links[link].name.clone(), position, rotation, kind: Some(kind) },
        ));
    };

    for element in elements {
        let (kind, turn) = match element.tag.as_str() {
            "accelerometer" | "gyro" => (sensor::Kind::Imu(Imu {}), DQuat::IDENTITY),
            "touch" => (sensor::Kind::Contact(ContactSensor {}), DQuat::IDENTITY),
            "rangefinder" if element.has("site") => {
                let max_range = element.number("cutoff")?.filter(|&cutoff| cutoff > 0.0);
                (sensor::Kind::Ray(RaySensor { max_range }), looking(DVec3::Z, DVec3::NEG_X))
            }
            tag => {
                report.note("sensors of these kinds are left out", element, tag);
                continue;
            }
        };
        let site = tree.sites[tree.site_index.find(element, "site")?];
        let name = names.of(element, &format!("{}.{}", element.required("site")?, element.tag));
        if element.tag == "touch" {
            report.note("a touch sensor reads its whole body, not only its site", element, &name);
        }
        for setting in ["noise", "cutoff", "delay", "interval"] {
            let is_used = setting == "cutoff" && element.tag == "rangefinder";
            if !is_used && element.list(setting)?.iter().any(|&number| number != 0.0) {
                report.note(NOT_SIMULATED, element, &format!("sensor {setting}"));
            }
        }
        add(element, name, site.link, site_pose(site)? * turn, kind);
    }

    for (index, part) in tree.cameras.iter().enumerate() {
        let element = part.element;
        let is_orthographic = element.flag("orthographic")? || element.text("projection") == Some("orthographic");
        if is_orthographic || element.text("mode").is_some_and(|mode| mode != "fixed") {
            report.note_named("tracking and orthographic cameras are left out", element);
            continue;
        }
        let name = names.fresh(element.name().unwrap_or(&format!("camera{index}")));
        let pose = part.pose()? * looking(DVec3::NEG_Z, DVec3::Y);
        add(element, name, part.link, pose, sensor::Kind::Camera(camera(element, report)?));
    }
    Ok(sensors)
}

/// The turn that points a sensor's +X and +Z along these.
fn looking(forward: DVec3, up: DVec3) -> DQuat {
    DQuat::from_mat3(&DMat3::from_cols(forward, up.cross(forward), up))
}

fn camera(element: &Element, report: &mut Report) -> Result<Camera, Fault> {
    let pixels = element.array("resolution")?.filter(|&pixels| pixels != [1.0; 2]);
    let excess = pixels.map_or(1.0, |[width, height]| (width * height / MAX_CAMERA_PIXELS).sqrt().ceil().max(1.0));
    if excess > 1.0 {
        report.note_named("these cameras are scaled down to no more pixels than 640 x 480", element);
    }
    let [width, height] = pixels.map_or([None; 2], |pixels| pixels.map(|count| Some((count / excess) as u32)));
    // It is in degrees whatever the compiler's unit.
    let vertical_fov = Some(element.number_or("fovy", 45.0)?.to_radians());
    Ok(Camera { width, height, vertical_fov, ..Camera::default() })
}
