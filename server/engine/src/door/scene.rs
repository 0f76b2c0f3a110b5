use std::sync::{Arc, OnceLock};

use tickd_proto::Fault;
use tickd_proto::v1::{Background, Bounds, Scene, background};

use super::Draft;
use super::shape::check_image;
use super::timing::admit_timing;
use super::values::{color, required, vector};
use crate::layout::Layout;
use crate::limits::{ACCELERATION_M_S2, COORDINATE_M};
use crate::math;
use crate::run::Run;
use crate::solids::Solids;
use crate::time::Timeline;

const FORMAT_VERSION: u32 = 1;
const EARTH_GRAVITY: [f64; 3] = [0.0, 0.0, -9.81];

/// A scene that has passed the door: what a reset goes back to.
#[derive(Clone)]
pub struct Start {
    /// With every list empty.
    pub settings: Scene,
    pub layout: Layout,
    /// What was repaired or ignored on its way here.
    pub load_report: Arc<[String]>,
    /// Kept by [`Run::again`].
    pub built: OnceLock<Run>,
}

/// Checks a scene, fills in its defaults and expands its repeats.
pub fn admit_scene(mut scene: Scene, solids: &mut Solids, warnings: &mut Vec<Fault>) -> Result<Start, Fault> {
    check_version(&scene)?;
    let timing = admit_timing(scene.timing.unwrap_or_default()).map_err(|fault| fault.within("timing"))?;
    let mut settings = Scene {
        version: Some(FORMAT_VERSION),
        timing: Some(timing),
        gravity: vector("gravity", scene.gravity.or(Some(EARTH_GRAVITY.into())), ACCELERATION_M_S2)?,
        sleeping: scene.sleeping.or(Some(true)),
        planar: scene.planar,
        bounds: scene.bounds.map(admit_bounds).transpose().map_err(|fault| fault.within("bounds"))?,
        ..Default::default()
    };
    let background = scene.background.take();
    let physics_dt = Timeline::new(&timing).physics_dt();
    let mut draft = Draft::new(Layout::default(), solids, physics_dt, scene.planar);
    draft.admit_contents(scene, warnings)?;
    settings.background = background.map(|it| admit_background(it, &draft.layout)).transpose()?;
    Ok(Start { settings, layout: draft.layout, load_report: Arc::default(), built: OnceLock::new() })
}

pub fn check_version(scene: &Scene) -> Result<(), Fault> {
    match scene.version {
        None | Some(FORMAT_VERSION) => Ok(()),
        Some(version) => Err(Fault::invalid("version", format!("this tickd reads scene format {FORMAT_VERSION}"))
            .with_value(version)
            .with_remedy(if version > FORMAT_VERSION { "upgrade tickd" } else { "" })),
    }
}

fn admit_background(background: Background, layout: &Layout) -> Result<Background, Fault> {
    let kind = match required("background.color", background.kind)? {
        background::Kind::Color(value) => background::Kind::Color(color("background.color", value)?),
        background::Kind::Image(id) => {
            check_image("background.image", &id, layout).map(|()| background::Kind::Image(id))?
        }
    };
    Ok(Background { kind: Some(kind) })
}

fn admit_bounds(bounds: Bounds) -> Result<Bounds, Fault> {
    required("min", vector("min", bounds.min, COORDINATE_M)?)?;
    required("max", vector("max", bounds.max, COORDINATE_M)?)?;
    let is_ordered = math::vector(bounds.min).cmple(math::vector(bounds.max)).all();
    if is_ordered { Ok(bounds) } else { Err(Fault::invalid("max", "must not be below min")) }
}
