use tickd_proto::Fault;
use tickd_proto::v1::{Camera, ContactSensor, Imu, Lidar, RaySensor, Sensor, sensor::Kind};

use super::values::rotation;
use crate::yaml::Value;

pub fn read(value: &Value) -> Result<Sensor, Fault> {
    let kinds = ["contact", "imu", "ray", "lidar", "camera"];
    let map = value.fields(&[&["name", "body", "position", "rotation"], &kinds[..]].concat())?;
    let kind = match map.one_of(&kinds).map_err(|fault| fault.with_remedy("write, say, `imu: {}`"))? {
        ("contact", settings) => settings.fields(&[]).map(|_| Kind::Contact(ContactSensor {}))?,
        ("imu", settings) => settings.fields(&[]).map(|_| Kind::Imu(Imu {}))?,
        ("ray", settings) => {
            Kind::Ray(RaySensor { max_range: settings.fields(&["max_range"])?.optional("max_range", Value::number)? })
        }
        ("lidar", settings) => Kind::Lidar(lidar(&settings)?),
        (_, settings) => Kind::Camera(camera(&settings)?),
    };
    Ok(Sensor {
        name: map.required("name", Value::text)?,
        body: map.or_default("body", Value::text)?,
        position: map.optional("position", Value::vector)?,
        rotation: map.optional("rotation", rotation)?,
        kind: Some(kind),
    })
}

fn lidar(value: &Value) -> Result<Lidar, Fault> {
    let map = value.fields(&["columns", "rows", "horizontal_fov", "vertical_fov", "min_range", "max_range"])?;
    Ok(Lidar {
        columns: map.optional("columns", Value::whole_number)?,
        rows: map.optional("rows", Value::whole_number)?,
        horizontal_fov: map.optional("horizontal_fov", Value::number)?,
        vertical_fov: map.or_default("vertical_fov", Value::number)?,
        min_range: map.or_default("min_range", Value::number)?,
        max_range: map.optional("max_range", Value::number)?,
    })
}

fn camera(value: &Value) -> Result<Camera, Fault> {
    let map = value.fields(&["width", "height", "vertical_fov", "min_range", "max_range"])?;
    Ok(Camera {
        width: map.optional("width", Value::whole_number)?,
        height: map.optional("height", Value::whole_number)?,
        vertical_fov: map.optional("vertical_fov", Value::number)?,
        min_range: map.or_default("min_range", Value::number)?,
        max_range: map.optional("max_range", Value::number)?,
    })
}
