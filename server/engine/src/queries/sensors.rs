use std::f64::consts::TAU;

use rapier3d::prelude::{Collider, QueryFilter, Ray};
use tickd_proto::Fault;
use tickd_proto::limits::RAYS;
use tickd_proto::v1::{Camera, Column, Contact, ContactReading, GetContactsRequest, GetContactsResponse, ImuReading};
use tickd_proto::v1::{Lidar, RangeImage, ReadSensorsRequest, ReadSensorsResponse, SensorReading};
use tickd_proto::v1::{sensor::Kind, sensor_reading};

use super::rays::cast;
use super::{Query, View};
use crate::math::{self, DPose3, DQuat, DVec3, normalized, rotation_message, vector_message};
use crate::physics::{ContactPoint, body_of};

impl Query for GetContactsRequest {
    type Answer = GetContactsResponse;

    fn answer(&self, view: &View) -> Result<GetContactsResponse, Fault> {
        let contacts = match self.body.as_str() {
            "" => view.contacts(view.physics.contact_points()),
            name => view.contacts(view.physics.contact_points_of(view.find_body("body", name)?)),
        };
        Ok(GetContactsResponse { at: view.at, contacts })
    }
}

impl Query for ReadSensorsRequest {
    type Answer = ReadSensorsResponse;

    fn answer(&self, view: &View) -> Result<ReadSensorsResponse, Fault> {
        let sensors = &view.layout().sensors;
        let find = |(index, name): (usize, &String)| sensors.find(&format!("sensors[{index}]"), name);
        let mut ids: Vec<_> = self.sensors.iter().enumerate().map(find).collect::<Result<_, _>>()?;
        if ids.is_empty() {
            ids.extend(sensors.iter().map(|(id, _)| id));
        }
        let rays = ids.iter().filter_map(|&id| Scan::of(sensors[id].kind?)).map(|scan| scan.columns * scan.rows);
        RAYS.check(rays.map(|rays| rays as usize).sum::<usize>())
            .map_err(|fault| fault.with_remedy("read fewer sensors at once"))?;
        let read = |id: u32| SensorReading { name: sensors[id].name.clone(), kind: view.read_sensor(id) };
        Ok(ReadSensorsResponse { at: view.at, readings: ids.into_iter().map(read).collect() })
    }
}

impl View<'_> {
    fn contacts(&self, points: impl Iterator<Item = ContactPoint>) -> Vec<Contact> {
        let mut points: Vec<_> = points.filter(ContactPoint::is_touching).collect();
        points.sort_by_key(|point| point.bodies);
        let message = |ContactPoint { bodies: [body, other], position, normal, depth, force }| Contact {
            body: self.name(body),
            other: self.name(other),
            position: vector_message(position),
            normal: vector_message(normal),
            depth,
            force: vector_message(force),
        };
        points.into_iter().map(message).collect()
    }

    pub(crate) fn read_sensor(&self, id: u32) -> Option<sensor_reading::Kind> {
        let sensor = &self.layout().sensors[id];
        let body = self.layout().bodies.id_of(&sensor.body);
        let motion = body.map(|body| self.physics.motion(body)).unwrap_or_default();
        let pose = normalized(motion.pose * math::pose(sensor.position, sensor.rotation));
        Some(match sensor.kind? {
            Kind::Contact(_) => {
                let contacts = self.contacts(self.physics.contact_points_of(body?));
                let force = vector_message(contacts.iter().map(|contact| math::vector(contact.force)).sum());
                sensor_reading::Kind::Contact(ContactReading { force, contacts })
            }
            Kind::Imu(_) => sensor_reading::Kind::Imu(ImuReading {
                rotation: rotation_message(pose.rotation),
                angular_velocity: vector_message(pose.inverse_transform_vector(motion.twist.angular)),
                acceleration: vector_message(
                    pose.inverse_transform_vector(self.physics.acceleration(id) - self.physics.gravity()),
                ),
            }),
            kind => sensor_reading::Kind::Ranges(self.scan(&Scan::of(kind)?, pose, body)),
        })
    }

    fn scan(&self, scan: &Scan, pose: DPose3, body: Option<u32>) -> RangeImage {
        let own = body.map(|body| self.layout().fixed_to(body)).unwrap_or_default();
        let is_seen = |_, collider: &Collider| !own.contains(&body_of(collider));
        let queries = self.physics.queries(QueryFilter::new().predicate(&is_seen));
        let pixels = (0..scan.rows).flat_map(|row| (0..scan.columns).map(move |column| (column, row)));
        let look = |(column, row)| {
            let direction = pose.rotation * scan.direction(column, row);
            let ray = Ray::new((pose.translation + direction * scan.min).as_vec3(), direction.as_vec3());
            let hit = cast(&queries, &ray, (scan.max - scan.min) as f32);
            (hit.distance + scan.min as f32, hit.body)
        };
        let (distances, bodies): (Vec<_>, Vec<_>) = pixels.map(look).unzip();
        RangeImage {
            distances: Some(Column::from_numbers(scan.columns, distances)),
            bodies: Some(Column::from_numbers(scan.columns, bodies)),
        }
    }
}

/// The rays of a sensor.
struct Scan {
    columns: u32,
    rows: u32,
    min: f64,
    max: f64,
    /// Between neighbours, across and down: angles for a lidar, and for a camera lengths at 1 m.
    pitch: [f64; 2],
    is_camera: bool,
}

impl Scan {
    fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Contact(_) | Kind::Imu(_) => None,
            Kind::Ray(ray) => {
                Some(Self { columns: 1, rows: 1, min: 0.0, max: ray.max_range(), pitch: [0.0; 2], is_camera: false })
            }
            Kind::Lidar(lidar) => Some(Self::of_lidar(lidar)),
            Kind::Camera(camera) => Some(Self::of_camera(camera)),
        }
    }

    fn of_lidar(lidar: Lidar) -> Self {
        let (columns, rows, across) = (lidar.columns(), lidar.rows(), lidar.horizontal_fov());
        let gaps = |rays: u32| f64::from(rays.max(2) - 1);
        let across = if across > TAU - 0.01 { TAU / f64::from(columns) } else { across / gaps(columns) };
        let pitch = [across, lidar.vertical_fov / gaps(rows)];
        Self { columns, rows, min: lidar.min_range, max: lidar.max_range(), pitch, is_camera: false }
    }

    fn of_camera(camera: Camera) -> Self {
        let (columns, rows) = (camera.width(), camera.height());
        let pitch = [2.0 * rapier3d::na::ComplexField::tan(camera.vertical_fov() / 2.0) / f64::from(rows); 2];
        Self { columns, rows, min: camera.min_range, max: camera.max_range(), pitch, is_camera: true }
    }

    /// A camera's has an X of 1, so that distances along it are depths.
    fn direction(&self, column: u32, row: u32) -> DVec3 {
        let from_middle = |index: u32, count: u32| f64::from(count - 1) / 2.0 - f64::from(index);
        let (left, up) =
            (from_middle(column, self.columns) * self.pitch[0], from_middle(row, self.rows) * self.pitch[1]);
        if self.is_camera {
            DVec3::new(1.0, left, up)
        } else {
            DQuat::from_rotation_z(left) * DQuat::from_rotation_y(-up) * DVec3::X
        }
    }
}
