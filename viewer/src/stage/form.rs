//! A shape as a mesh at a size.

use glam::{BVec3, Vec3};
use tickd_client::v1::{self, shape::Kind};

use super::inline_meshes::InlineMeshes;
use crate::assets::Assets;
use crate::pose::vector;
use crate::render::{Handle, Mesh, Primitive};

#[derive(Clone, Debug)]
pub struct Form {
    /// `None` for a mesh of the scene's own.
    pub primitive: Option<Primitive>,
    pub mesh: Handle<Mesh>,
    pub scale: Vec3,
    /// See `Look::stretch`.
    pub stretch: f32,
}

impl Form {
    /// `None` for a mesh that has not come or is broken.
    pub fn of(shape: &Kind, assets: &Assets, inline: &mut InlineMeshes) -> Option<Self> {
        let upright = |round: &v1::Round| vector([round.radius, round.radius, 0.5 * round.length].into());
        Some(match shape {
            Kind::Box(size) => Self::simple(Primitive::Box, 0.5 * vector(*size)),
            Kind::Sphere(radius) => Self::simple(Primitive::Sphere, Vec3::splat(*radius as f32)),
            Kind::Capsule(round) => {
                Self { stretch: upright(round).z, ..Self::simple(Primitive::Capsule, Vec3::splat(round.radius as f32)) }
            }
            Kind::Cylinder(round) => Self::simple(Primitive::Cylinder, upright(round)),
            Kind::Cone(round) => Self::simple(Primitive::Cone, upright(round)),
            Kind::Plane(_) => Self::simple(Primitive::Plane, Vec3::ONE),
            Kind::Hull(hull) => Self::own(inline.hull(hull)?, Vec3::ONE),
            Kind::Heightfield(field) => Self::own(inline.heightfield(field)?, Vec3::ONE),
            Kind::Mesh(mesh) => Self::own(assets.mesh(&mesh.asset)?.clone(), mesh.scale.map_or(Vec3::ONE, vector)),
        })
    }

    pub fn simple(primitive: Primitive, scale: Vec3) -> Self {
        Self { primitive: Some(primitive), mesh: primitive.mesh(), scale, stretch: 0.0 }
    }

    pub fn own(mesh: Handle<Mesh>, scale: Vec3) -> Self {
        Self { primitive: None, mesh, scale, stretch: 0.0 }
    }

    /// Its vertices, in its own frame, in m.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        (0..self.mesh.vertices.len()).map(|index| self.point(index))
    }

    pub fn point(&self, index: usize) -> Vec3 {
        let vertex = &self.mesh.vertices[index];
        Vec3::from(vertex.position) * self.scale + Vec3::Z * vertex.end * self.stretch
    }

    pub fn is_plane(&self) -> bool {
        self.primitive == Some(Primitive::Plane)
    }

    /// The centre and half the size of a box that holds it, in its own frame.
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let [low, high] = self.mesh.bounds.map(|corner| corner * self.scale);
        (low.midpoint(high), 0.5 * (high - low).abs() + Vec3::Z * self.stretch)
    }

    /// Spheres (centre and radius) whose hull holds it. A long wall's one sphere would be mostly air.
    pub fn spheres(&self) -> Vec<(Vec3, f32)> {
        let (centre, half) = self.bounds();
        let corner = |bits: u8| Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), half, -half);
        match self.primitive {
            Some(Primitive::Plane | Primitive::Coil) => Vec::new(),
            Some(Primitive::Sphere) => vec![(centre, half.x)],
            Some(Primitive::Capsule) => [-1.0, 1.0].map(|end| (Vec3::Z * end * self.stretch, half.x)).into(),
            _ => (0..8).map(|bits| (centre + corner(bits), 0.0)).collect(),
        }
    }
}
