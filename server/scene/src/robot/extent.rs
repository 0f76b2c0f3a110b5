//! How far the shapes that a URDF has reach along each axis.

use glam::DVec3;
use glamx::DPose3;
use tickd_proto::MeshData;
use tickd_proto::v1::{Asset, Shape, asset, shape::Kind};

#[derive(Clone, Copy)]
pub struct Extent {
    pub min: DVec3,
    pub max: DVec3,
}

impl Extent {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn of(shape: &Option<Shape>, pose: DPose3, assets: &[Asset]) -> Self {
        let Some(Shape { kind: Some(kind) }) = shape else { return Self::EMPTY };
        if let Kind::Mesh(mesh) = kind {
            let data = match assets.iter().find(|it| it.id == mesh.asset).and_then(|it| it.kind.as_ref()) {
                Some(asset::Kind::Mesh(packed)) => MeshData::unpack(packed).unwrap_or_default(),
                _ => MeshData::default(),
            };
            let scale = mesh.scale.map_or(DVec3::ONE, |scale| scale.to_array().into());
            let points = data.positions.iter().map(|it| pose * (scale * DVec3::from(it.map(f64::from))));
            return points.fold(Self::EMPTY, |so_far, point| so_far.with(Self { min: point, max: point }));
        }
        let reach = DVec3::from(DVec3::AXES.map(|axis| {
            let along = pose.rotation.inverse() * axis;
            match kind {
                Kind::Box(size) => along.abs().dot(size.to_array().into()) / 2.0,
                Kind::Sphere(radius) => *radius,
                Kind::Capsule(round) => round.radius + along.z.abs() * round.length / 2.0,
                Kind::Cylinder(round) => round.radius * along.truncate().length() + along.z.abs() * round.length / 2.0,
                _ => 0.0,
            }
        }));
        Self { min: pose.translation - reach, max: pose.translation + reach }
    }

    pub fn with(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}
