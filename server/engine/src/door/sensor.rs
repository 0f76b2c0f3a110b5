use std::f64::consts::{FRAC_PI_3, PI, TAU};

use tickd_proto::limits::RAYS;
use tickd_proto::v1::{Camera, Lidar, Sensor, sensor::Kind};
use tickd_proto::{Fault, WORLD_FRAME};

use super::values::{name, number, place, required};
use crate::layout::Layout;
use crate::limits::RANGE_M;

const DEFAULT_RANGE_M: f64 = 100.0;

pub fn admit_sensor(mut sensor: Sensor, layout: &Layout, warnings: &mut Vec<Fault>) -> Result<Sensor, Fault> {
    name("name", &sensor.name)?;
    place(&mut sensor.position, &mut sensor.rotation)?;
    let kind = required("kind", sensor.kind.as_mut())?;
    let body = if ["", WORLD_FRAME].contains(&sensor.body.as_str()) {
        WORLD_FRAME.clone_into(&mut sensor.body);
        None
    } else {
        Some(&layout.bodies[layout.bodies.find("body", &sensor.body)?])
    };
    match kind {
        Kind::Contact(_) => {
            let body = body.ok_or_else(|| Fault::invalid("body", "is required: a contact sensor feels one body"))?;
            if body.colliders.is_empty() {
                let fault =
                    Fault::invalid("body", "has no collider, so the sensor feels nothing").with_text(&body.name);
                warnings.push(fault.with_remedy("put it on the body that touches"));
            }
        }
        Kind::Imu(_) => {}
        Kind::Ray(ray) => admit_ranges(0.0, &mut ray.max_range).map_err(|fault| fault.within("ray"))?,
        Kind::Lidar(lidar) => {
            admit_lidar(lidar).map_err(|fault| fault.within("lidar"))?;
            if lidar.rows() > 1 && lidar.vertical_fov == 0.0 {
                warnings.push(Fault::invalid("lidar.vertical_fov", "is 0, so every row is the same"));
            }
        }
        Kind::Camera(camera) => admit_camera(camera).map_err(|fault| fault.within("camera"))?,
    }
    Ok(sensor)
}

fn admit_lidar(lidar: &mut Lidar) -> Result<(), Fault> {
    check_grid(("columns", *lidar.columns.get_or_insert(360)), ("rows", *lidar.rows.get_or_insert(1)))?;
    // A typed 6.2832 means a full turn.
    number("horizontal_fov", *lidar.horizontal_fov.get_or_insert(TAU), 0.0..=TAU + 0.01)?;
    number("vertical_fov", lidar.vertical_fov, 0.0..=PI + 0.01)?;
    admit_ranges(lidar.min_range, &mut lidar.max_range)
}

fn admit_camera(camera: &mut Camera) -> Result<(), Fault> {
    check_grid(("width", *camera.width.get_or_insert(160)), ("height", *camera.height.get_or_insert(120)))?;
    number("vertical_fov", *camera.vertical_fov.get_or_insert(FRAC_PI_3), 1e-3..=3.1)?;
    admit_ranges(camera.min_range, &mut camera.max_range)
}

fn check_grid(across: (&str, u32), down: (&str, u32)) -> Result<(), Fault> {
    for (field, count) in [across, down] {
        number(field, count.into(), 1.0..=u32::MAX.into())?;
    }
    RAYS.check(u64::from(across.1) * u64::from(down.1))
}

fn admit_ranges(min: f64, max: &mut Option<f64>) -> Result<(), Fault> {
    let max = number("max_range", *max.get_or_insert(DEFAULT_RANGE_M), RANGE_M)?;
    number("min_range", min, 0.0..=max).map(drop)
}
