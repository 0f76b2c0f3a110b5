use tickd_proto::Fault;
use tickd_proto::v1::{Background, Scene, background};

use super::body::admit_bodies;
use super::draft::Draft;
use super::timing::admit_timing;
use super::values::{color, required, vector};
use crate::limits::ACCELERATION_M_S2;
use crate::time::Timeline;

const FORMAT_VERSION: u32 = 1;
const EARTH_GRAVITY: [f64; 3] = [0.0, 0.0, -9.81];

/// Checks a scene, fills in its defaults and expands its repeats.
pub fn admit_scene(scene: Scene, warnings: &mut Vec<Fault>) -> Result<Scene, Fault> {
    check_version(&scene)?;
    let timing = admit_timing(scene.timing.unwrap_or_default()).map_err(|fault| fault.within("timing"))?;
    let physics_dt = Timeline::new(&timing).physics_dt();
    Ok(Scene {
        version: Some(FORMAT_VERSION),
        timing: Some(timing),
        gravity: vector("gravity", scene.gravity.or(Some(EARTH_GRAVITY.into())), ACCELERATION_M_S2)?,
        sleeping: scene.sleeping.or(Some(true)),
        background: scene.background.map(admit_background).transpose()?,
        bodies: admit_bodies(scene.bodies, physics_dt, &mut Draft::empty(), warnings)?,
    })
}

pub fn check_version(scene: &Scene) -> Result<(), Fault> {
    match scene.version {
        None | Some(FORMAT_VERSION) => Ok(()),
        Some(version) => Err(Fault::invalid("version", format!("this tickd reads scene format {FORMAT_VERSION}"))
            .with_value(version)
            .with_remedy(if version > FORMAT_VERSION { "upgrade tickd" } else { "" })),
    }
}

fn admit_background(background: Background) -> Result<Background, Fault> {
    let background::Kind::Color(value) = required("background.color", background.kind)?;
    Ok(Background { kind: Some(background::Kind::Color(color("background.color", value)?)) })
}
