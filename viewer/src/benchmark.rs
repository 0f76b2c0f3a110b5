//! `--benchmark`: the CPU time that a frame of many moving bodies takes, from bytes off the network to instances.
//!
//! It runs the window's own code with no server, no graphics device and an injected clock.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{Quat, Vec3};
use prost::{Message, bytes::Bytes};
use tickd_client::View;
use tickd_client::v1::{self, Column, shape::Kind};

use crate::{assets::Assets, interpolation::Interpolator, overlay::Overlays, render::Plan, stage::Stage};

const BODIES: u32 = 10_000;
const FRAMES: u32 = 600;
/// Frames before the playhead runs between two states, which are not timed.
const WARM_UP: u32 = 60;
const TICK: f64 = 1.0 / 60.0;

pub fn run() -> anyhow::Result<()> {
    let start = Instant::now();
    let mut view = Arc::new(View::merge(None, v1::Frame { description: Some(description()), ..frame(0) }, start)?);
    let (mut interpolator, mut stage) = (Interpolator::new(view.clone()), Stage::default());
    stage.set(&view.description, &Assets::default());
    let overlays = Overlays { selected: vec![1], ..Overlays::default() };
    let (mut poses, mut staging, mut rows) = (Vec::new(), Vec::<u8>::new(), Vec::new());
    let mut calls = 0;
    for tick in 1..=WARM_UP + FRAMES {
        let (bytes, now) = (Bytes::from(frame(tick).encode_to_vec()), start + Duration::from_secs_f64(TICK) * tick);
        let began = Instant::now();
        view = Arc::new(View::merge(Some(&view), v1::Frame::decode(bytes)?, now)?);
        let decoded = Instant::now();
        interpolator.push(view.clone());
        interpolator.advance(now);
        let has_moved = interpolator.write_poses(&mut poses);
        let interpolated = Instant::now();
        stage.place(&poses);
        stage.annotate(&overlays, &view, &poses);
        let plan = Plan::new(stage.picture(), Vec3::ZERO);
        // The copy that the graphics library makes of the instances.
        staging.clear();
        [plan.in_place, &plan.arranged].iter().for_each(|part| staging.extend_from_slice(bytemuck::cast_slice(part)));
        calls = black_box((&staging, &plan)).1.solids.len();
        if tick > WARM_UP {
            anyhow::ensure!(has_moved && interpolator.is_moving(), "the bodies stood still at tick {tick}");
            rows.push([decoded - began, interpolated - decoded, interpolated.elapsed(), began.elapsed()]);
        }
    }

    let build = if cfg!(debug_assertions) { "debug" } else { "release" };
    println!("{BODIES} moving bodies in {calls} batches, {FRAMES} frames, a {build} build; ms for each frame");
    println!("{:12} {:>7} {:>7}", "", "median", "99%");
    for (column, name) in ["decode", "interpolate", "prepare", "total"].into_iter().enumerate() {
        rows.sort_by_key(|row| row[column]);
        let [median, slow] = [50, 99].map(|percent| 1e3 * rows[rows.len() * percent / 100][column].as_secs_f64());
        println!("{name:12} {median:7.3} {slow:7.3}");
    }
    Ok(())
}

fn description() -> v1::Description {
    let round = v1::Round { radius: 0.1, length: 0.3 };
    let shapes = [Kind::Box([0.3; 3].into()), Kind::Sphere(0.2), Kind::Capsule(round), Kind::Cylinder(round)];
    let body = |(id, shape): (u32, &Kind)| {
        let visuals = vec![v1::Visual { shape: Some(shape.clone().into()), ..Default::default() }];
        v1::BodyDescription { id, body: Some(v1::Body { name: format!("body.{id}"), visuals, ..Default::default() }) }
    };
    v1::Description { bodies: (1..=BODIES).zip(shapes.iter().cycle()).map(body).collect(), ..Default::default() }
}

/// Every body moves and tumbles, at up to 15 rad/s. It has every column that a window may ask for.
fn frame(tick: u32) -> v1::Frame {
    let time = f64::from(tick) * TICK;
    let angles = || (1..=BODIES).map(|id| id as f32 + (id % 15 + 1) as f32 * time as f32);
    let vectors = || Some(Column::from_rows(angles().map(|angle| [angle.cos(), angle.sin(), angle])));
    let turn = |angle| Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), angle).to_array();
    let columns = v1::BodyColumns {
        ids: Some(Column::from_rows((1..=BODIES).map(|id| [id]))),
        positions: vectors(),
        rotations: Some(Column::from_rows(angles().map(turn))),
        velocities: vectors(),
        angular_velocities: vectors(),
        sleeping: Some(Column::from_rows(angles().map(|_| [0_u8]))),
    };
    let status = v1::WorldStatus {
        tick: tick.into(),
        time,
        driver: v1::Driver::Server.into(),
        run_mode: v1::RunMode::Paced.into(),
        real_time_factor: 1.0,
        fixed_dt: TICK,
        timing: Some(v1::Timing { render_hz: Some(TICK.recip()), ..Default::default() }),
        ..Default::default()
    };
    v1::Frame { status: Some(status), columns: Some(columns), ..Default::default() }
}
