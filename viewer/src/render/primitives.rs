//! The meshes of the simple shapes. They reach from -1 to 1, and an instance scales them.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::OnceLock;

use glam::{Vec2, Vec3};

use super::Handle;
use super::mesh::{Mesh, Vertex};

/// Sides of a round shape. Its outline is then off by under half a percent of its radius.
const SIDES: u32 = 36;
/// Bands up a cone. With only one, its shading and texture would be skewed toward the tip.
const CONE_BANDS: u32 = 8;
const COIL_TURNS: u32 = 10;
const COIL_RINGS_PER_TURN: u32 = 16;
const WIRE_SIDES: u32 = 6;
/// As a share of the coil's radius.
const WIRE_RADIUS: f32 = 0.16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Box,
    Sphere,
    Capsule,
    Cylinder,
    Cone,
    Plane,
    /// A spring along Z. All of its length comes from an instance's stretch.
    Coil,
}

/// A circle about Z on a round shape. Both vectors are (away from the axis, along it).
struct Ring {
    position: Vec2,
    normal: Vec2,
    end: f32,
    /// How far down an image that is wrapped round Z it lies. `None` on a flat end, where the image lies flat.
    v: Option<f32>,
}

impl Primitive {
    pub fn mesh(self) -> Handle<Mesh> {
        static MESHES: [OnceLock<Handle<Mesh>>; Primitive::Coil as usize + 1] = [const { OnceLock::new() }; _];
        MESHES[self as usize].get_or_init(|| Handle::new(self.build())).clone()
    }

    fn build(self) -> Mesh {
        let mut mesh = Mesh { has_uvs: !matches!(self, Self::Box | Self::Plane), ..Mesh::default() };
        let side = |radius: f32, z: f32, normal| Ring {
            position: Vec2::new(radius, z),
            normal,
            end: 0.0,
            v: Some(0.5 - 0.5 * z),
        };
        match self {
            Self::Box => {
                for (u, v) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
                    mesh.add_square(u.cross(v), u, v);
                    mesh.add_square(v.cross(u), v, u);
                }
            }
            Self::Plane => mesh.add_square(Vec3::ZERO, Vec3::X, Vec3::Y),
            Self::Sphere => mesh.add_rings(hemisphere(-FRAC_PI_2, 0.0).chain(hemisphere(0.0, 0.0).skip(1))),
            Self::Capsule => mesh.add_rings(hemisphere(-FRAC_PI_2, -1.0).chain(hemisphere(0.0, 1.0))),
            Self::Cylinder => {
                mesh.add_rings(disc([0.0, 1.0], -1.0));
                mesh.add_rings([-1.0, 1.0].map(|z| side(1.0, z, Vec2::X)));
                mesh.add_rings(disc([1.0, 0.0], 1.0));
            }
            Self::Cone => {
                mesh.add_rings(disc([0.0, 1.0], -1.0));
                let heights = (0..=CONE_BANDS).map(|band| band as f32 / CONE_BANDS as f32);
                mesh.add_rings(heights.map(|up| side(1.0 - up, 2.0 * up - 1.0, Vec2::new(2.0, 1.0).normalize())));
            }
            Self::Coil => mesh.add_tube((0..=COIL_TURNS * COIL_RINGS_PER_TURN).map(wire_ring)),
        }
        mesh.measure();
        mesh
    }
}

impl Mesh {
    fn add_square(&mut self, centre: Vec3, u: Vec3, v: Vec3) {
        let first = self.vertices.len() as u32;
        let normal = u.cross(v).into();
        let vertex = |corner: Vec3| Vertex { position: (centre + corner).into(), normal, ..Vertex::default() };
        self.vertices.extend([-u - v, u - v, u + v, v - u].map(vertex));
        self.add_quad([first, first + 1, first + 2, first + 3]);
    }

    /// From the bottom up. An image's seam is at +Y, so that its middle faces the front.
    fn add_rings(&mut self, rings: impl IntoIterator<Item = Ring>) {
        self.add_tube(rings.into_iter().map(|Ring { position, normal, end, v }| {
            (0..=SIDES).map(move |side| {
                let u = side as f32 / SIDES as f32;
                let outward = Vec2::from_angle(FRAC_PI_2 + TAU * u);
                let [position, normal] = [position, normal].map(|flat| (outward * flat.x).extend(flat.y));
                let uv = v.map_or([0.5 + 0.5 * position.x, 0.5 - 0.5 * position.y * normal.z], |v| [u, v]);
                Vertex { position: position.into(), normal: normal.into(), uv, end }
            })
        }));
    }

    /// Joins each loop of vertices to the one before. A loop ends where it starts.
    fn add_tube(&mut self, loops: impl Iterator<Item = impl Iterator<Item = Vertex>>) {
        for (count, vertices) in loops.enumerate() {
            let first = self.vertices.len() as u32;
            self.vertices.extend(vertices);
            let length = self.vertices.len() as u32 - first;
            for this in (first..first + length - 1).filter(|_| count > 0) {
                self.add_quad([this - length, this + 1 - length, this + 1, this]);
            }
        }
    }

    fn add_quad(&mut self, [a, b, c, d]: [u32; 4]) {
        self.indices.extend([a, b, c, a, c, d]);
    }
}

/// The rings of a quarter turn of latitude. A capsule's caps take a quarter of an image each.
fn hemisphere(from_latitude: f32, end: f32) -> impl Iterator<Item = Ring> {
    (0..=SIDES / 4).map(move |ring| {
        let latitude = from_latitude + TAU * ring as f32 / SIDES as f32;
        let normal = Vec2::from_angle(latitude);
        let v = 0.5 - (latitude / PI + 0.5 * end) / (1.0 + end.abs());
        Ring { position: normal, normal, end, v: Some(v) }
    })
}

/// A flat end at `z`, which is -1 or 1.
fn disc(radii: [f32; 2], z: f32) -> [Ring; 2] {
    radii.map(|radius| Ring { position: Vec2::new(radius, z), normal: Vec2::new(0.0, z), end: 0.0, v: None })
}

/// A loop round a coil's wire. The first and last turns close in on the axis, where the anchors are.
fn wire_ring(ring: u32) -> impl Iterator<Item = Vertex> {
    let turns = ring as f32 / COIL_RINGS_PER_TURN as f32;
    let outward = Vec2::from_angle(TAU * turns).extend(0.0);
    let centre = outward * turns.min(COIL_TURNS as f32 - turns).min(1.0);
    (0..=WIRE_SIDES).map(move |side| {
        let round = Vec2::from_angle(TAU * side as f32 / WIRE_SIDES as f32);
        let normal = Vec3::Z * round.x + outward * round.y;
        let end = 2.0 * turns / COIL_TURNS as f32 - 1.0;
        Vertex { position: (centre + normal * WIRE_RADIUS).into(), normal: normal.into(), uv: [0.0; 2], end }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The signed volume is right only if the surface is closed and wound outward.
    #[test]
    fn each_solid_has_its_volume_and_normals_that_face_out() {
        let ball = 4.0 / 3.0 * PI;
        let solids = [
            (Primitive::Box, 8.0),
            (Primitive::Sphere, ball),
            (Primitive::Capsule, ball + 4.0 * PI),
            (Primitive::Cylinder, TAU),
            (Primitive::Cone, TAU / 3.0),
        ];
        for (id, expected) in solids {
            let mesh = id.mesh();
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
