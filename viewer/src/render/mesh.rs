//! Triangle meshes. The built-in ones reach from -1 to 1, and an instance scales them.

use std::f32::consts::{FRAC_PI_2, TAU};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// Sides of a round shape. Its outline is then off by under half a percent of its radius.
const SIDES: u32 = 36;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MeshId {
    Box,
    Sphere,
    Capsule,
    Cylinder,
    Plane,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    /// Which way along Z an instance's stretch moves it: -1, 0 or 1.
    end: f32,
}

/// Triangles wind counter-clockwise, seen from outside.
#[derive(Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

/// A circle about Z on a round shape. Both vectors are (away from the axis, along it).
struct Ring {
    position: Vec2,
    normal: Vec2,
    end: f32,
}

impl Mesh {
    pub fn of(id: MeshId) -> Self {
        let mut mesh = Self::default();
        match id {
            MeshId::Box => {
                for (u, v) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
                    mesh.add_square(u.cross(v), u, v);
                    mesh.add_square(v.cross(u), v, u);
                }
            }
            MeshId::Plane => mesh.add_square(Vec3::ZERO, Vec3::X, Vec3::Y),
            MeshId::Sphere => mesh.add_rings(hemisphere(-FRAC_PI_2, 0.0).chain(hemisphere(0.0, 0.0).skip(1))),
            MeshId::Capsule => mesh.add_rings(hemisphere(-FRAC_PI_2, -1.0).chain(hemisphere(0.0, 1.0))),
            MeshId::Cylinder => {
                let outline = [Vec2::NEG_Y, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::Y];
                for (edge, normal) in outline.windows(2).zip([Vec2::NEG_Y, Vec2::X, Vec2::Y]) {
                    mesh.add_rings(edge.iter().map(|&position| Ring { position, normal, end: 0.0 }));
                }
            }
        }
        mesh
    }

    fn add_square(&mut self, centre: Vec3, u: Vec3, v: Vec3) {
        let first = self.vertices.len() as u32;
        let vertex = |corner: Vec3| Vertex { position: (centre + corner).into(), normal: u.cross(v).into(), end: 0.0 };
        self.vertices.extend([-u - v, u - v, u + v, v - u].map(vertex));
        self.add_quad([first, first + 1, first + 2, first + 3]);
    }

    /// Joins each ring to the one before, from the bottom up.
    fn add_rings(&mut self, rings: impl Iterator<Item = Ring>) {
        for (count, Ring { position, normal, end }) in rings.enumerate() {
            let first = self.vertices.len() as u32;
            for side in 0..SIDES {
                let outward = Vec2::from_angle(TAU * side as f32 / SIDES as f32);
                let [position, normal] = [position, normal].map(|flat| (outward * flat.x).extend(flat.y).into());
                self.vertices.push(Vertex { position, normal, end });
                if count > 0 {
                    let (this, next) = (first + side, first + (side + 1) % SIDES);
                    self.add_quad([this - SIDES, next - SIDES, next, this]);
                }
            }
        }
    }

    fn add_quad(&mut self, [a, b, c, d]: [u32; 4]) {
        self.indices.extend([a, b, c, a, c, d]);
    }
}

/// The rings of a quarter turn of latitude.
fn hemisphere(from_latitude: f32, end: f32) -> impl Iterator<Item = Ring> {
    (0..=SIDES / 4).map(move |ring| {
        let normal = Vec2::from_angle(from_latitude + TAU * ring as f32 / SIDES as f32);
        Ring { position: normal, normal, end }
    })
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use super::*;

    /// The signed volume is right only if the surface is closed and wound outward.
    #[test]
    fn each_solid_has_its_volume_and_normals_that_face_out() {
        let ball = 4.0 / 3.0 * PI;
        let solids =
            [(MeshId::Box, 8.0), (MeshId::Sphere, ball), (MeshId::Capsule, ball + 4.0 * PI), (MeshId::Cylinder, TAU)];
        for (id, expected) in solids {
            let mesh = Mesh::of(id);
            let mut volume = 0.0;
            for triangle in mesh.indices.chunks(3) {
                let corners = [0, 1, 2].map(|corner| mesh.vertices[triangle[corner] as usize]);
                let [a, b, c] = corners.map(|vertex| Vec3::from(vertex.position) + Vec3::Z * 2.0 * vertex.end);
                volume += a.dot(b.cross(c)) / 6.0;
                let facing = (b - a).cross(c - a);
                let agrees = |vertex: &Vertex| facing.normalize().dot(vertex.normal.into()) > 0.98;
                assert!(facing.length() < 1e-6 || corners.iter().all(agrees), "{id:?}");
            }
            assert!((volume / expected - 1.0).abs() < 0.02, "{id:?}: {volume}");
        }
    }
}
