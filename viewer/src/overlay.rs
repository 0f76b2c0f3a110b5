//! What can be drawn over a scene, and what has to be read from the server for it.

use std::f32::consts::TAU;
use std::{collections::BTreeSet, sync::Arc};

use glam::{Quat, Vec2, Vec3};
use tickd_client::v1::{self, sensor, sensor_reading};
use tickd_client::{Error, FaultKind, View, World, column};

use crate::pose::Pose;

/// In the order of drawing.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
pub enum Overlay {
    Colliders,
    Sleep,
    Lidar,
    Forces,
    Contacts,
    Joints,
    Mass,
    Markers,
}

impl Overlay {
    pub const ALL: [Self; 8] = [
        Self::Colliders,
        Self::Contacts,
        Self::Forces,
        Self::Joints,
        Self::Mass,
        Self::Sleep,
        Self::Lidar,
        Self::Markers,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Colliders => "Colliders",
            Self::Contacts => "Contacts",
            Self::Forces => "Contact forces",
            Self::Joints => "Joint axes",
            Self::Mass => "Centres of mass",
            Self::Sleep => "Sleep",
            Self::Lidar => "Lidar points",
            Self::Markers => "Markers",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Overlays {
    pub shown: BTreeSet<Overlay>,
    /// Bodies' ids.
    pub selected: Vec<u32>,
    pub hovered: Option<u32>,
    /// In the world: where a body is gripped, and where it is pulled to.
    pub drag: Option<[Vec3; 2]>,
    pub markers: Arc<[v1::Marker]>,
    pub probes: Probes,
}

impl Default for Overlays {
    fn default() -> Self {
        let (shown, selected, markers) = ([Overlay::Markers].into(), Vec::new(), Arc::default());
        Self { shown, selected, hovered: None, drag: None, markers, probes: Probes::default() }
    }
}

impl Overlays {
    pub fn shows(&self, overlay: Overlay) -> bool {
        self.shown.contains(&overlay)
    }
}

/// What overlays need that is in no frame. A clone shares the content.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Probes {
    pub contacts: Arc<[v1::Contact]>,
    /// Where rays hit, in the world, each with its distance as a share of its sensor's furthest.
    pub ranged_points: Arc<[(Vec3, f32)]>,
}

impl Probes {
    /// At a tick of the world's history, or in the present. `view` is of the same moment, and places the sensors.
    pub async fn read(world: &World, view: &View, shown: &BTreeSet<Overlay>, tick: Option<u64>) -> Result<Self, Error> {
        let mut probes = Self::default();
        if shown.contains(&Overlay::Contacts) || shown.contains(&Overlay::Forces) {
            probes.contacts = world.at(tick).contacts(None).await?.contacts.into();
        }
        let has_rays =
            |sensor: &&v1::Sensor| matches!(sensor.kind, Some(sensor::Kind::Lidar(_) | sensor::Kind::Ray(_)));
        let sensors: Vec<_> = view.description.sensors.iter().filter(has_rays).collect();
        if shown.contains(&Overlay::Lidar) && !sensors.is_empty() {
            let names: Vec<_> = sensors.iter().map(|sensor| sensor.name.as_str()).collect();
            let readings = match world.at(tick).read_sensors(&names).await {
                // One has been removed since the view was described.
                Err(Error::Refused(fault)) if fault.kind() == FaultKind::NotFound => Vec::new(),
                reply => reply?.readings,
            };
            probes.ranged_points = sensors.iter().zip(&readings).flat_map(|(it, read)| hits(view, it, read)).collect();
        }
        Ok(probes)
    }
}

fn hits(view: &View, sensor: &v1::Sensor, reading: &v1::SensorReading) -> Vec<(Vec3, f32)> {
    let Some(sensor_reading::Kind::Ranges(image)) = &reading.kind else { return Vec::new() };
    let distances: Vec<f32> = column::numbers("distances", &image.distances).unwrap_or_default();
    let furthest = distances.iter().copied().filter(|it| it.is_finite()).fold(f32::MIN_POSITIVE, f32::max);
    let pose = view.body(&sensor.body).map_or(Pose::IDENTITY, Pose::from) * Pose::new(sensor.position, sensor.rotation);
    let rays = (0..).zip(distances).filter(|(_, distance)| distance.is_finite());
    rays.map(|(ray, distance)| (pose.transform_point(direction(sensor, ray) * distance), distance / furthest)).collect()
}

/// Of the ray with this number, in the sensor's frame, as `Lidar` in the schema lays them out.
fn direction(sensor: &v1::Sensor, ray: u32) -> Vec3 {
    let Some(sensor::Kind::Lidar(lidar)) = sensor.kind else { return Vec3::X };
    let columns = lidar.columns().max(1);
    let last = Vec2::new(columns as f32, lidar.rows() as f32) - 1.0;
    let field = Vec2::new(lidar.horizontal_fov() as f32, lidar.vertical_fov as f32);
    let mut apart = field / last.max(Vec2::ONE);
    if field.x > TAU - 0.01 {
        apart.x = TAU / columns as f32;
    }
    let Vec2 { x: left, y: up } = (0.5 * last - Vec2::new((ray % columns) as f32, (ray / columns) as f32)) * apart;
    Quat::from_rotation_z(left) * Quat::from_rotation_y(-up) * Vec3::X
}
