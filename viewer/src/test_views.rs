//! Views for unit tests, as a server with the default timing would send them.

use std::sync::Arc;

use tickd_client::v1::{self, shape::Kind};
use tickd_client::{BodyRow, View};

use crate::{assets::Assets, pose::Pose, stage::Stage};

pub const TICK: f64 = 1.0 / 60.0;

pub fn body(name: &str, shape: Kind, position: [f64; 3]) -> v1::Body {
    let visuals = vec![v1::Visual { shape: Some(shape.into()), ..Default::default() }];
    v1::Body { name: name.into(), visuals, position: Some(position.into()), ..Default::default() }
}

pub fn ball(name: &str, position: [f64; 3]) -> v1::Body {
    body(name, Kind::Sphere(0.5), position)
}

/// Tick 0 of a world that plays at a real-time factor of 1.
pub fn view_of(bodies: impl IntoIterator<Item = v1::Body>) -> View {
    let bodies: Vec<_> = (1..).zip(bodies).map(|(id, body)| v1::BodyDescription { id, body: Some(body) }).collect();
    let row = |entry: &v1::BodyDescription| BodyRow {
        id: entry.id,
        position: entry.body.as_ref().unwrap().position.unwrap().to_array().map(|metres| metres as f32),
        rotation: [0.0, 0.0, 0.0, 1.0],
        ..Default::default()
    };
    let status = v1::WorldStatus {
        driver: v1::Driver::Server.into(),
        run_mode: v1::RunMode::Paced.into(),
        real_time_factor: 1.0,
        fixed_dt: TICK,
        timing: Some(v1::Timing { render_hz: Some(60.0), ..Default::default() }),
        ..Default::default()
    };
    let rows = bodies.iter().map(row).collect();
    View::new(status, Arc::new(v1::Description { bodies, ..Default::default() }), rows)
}

pub fn staged(view: &View) -> Stage {
    let mut stage = Stage::default();
    stage.set(&view.description, &Assets::default());
    stage.place(&Pose::all_in(view));
    stage
}
