//! Shapes as rapier's, with the costly ones made once.

mod dispatcher;
mod hull;
mod measure;
mod plane;
mod rolling;
mod seams;

use std::collections::HashMap;
use std::f32::consts::FRAC_1_SQRT_2;
use std::panic::catch_unwind;
use std::sync::{Arc, Weak};

use prost::Message;
use rapier3d::math::{Pose, Rotation, Vector};
use rapier3d::parry::shape::{HeightFieldFlags, TriMeshFlags};
use rapier3d::parry::transformation::vhacd::{VHACD, VHACDParameters};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::SharedShape;
use tickd_proto::v1::{Collider, Heightfield, MeshCollision, MeshShape, Round, Shape, asset, shape::Kind};
use tickd_proto::{Fault, MeshData};
use xxhash_rust::xxh3::xxh3_128;

pub use self::dispatcher::Dispatcher;
use self::hull::hull;
pub use self::measure::contact;
pub use self::plane::{plane, unwrapped};
use crate::layout::Layout;
use crate::math::{pose, vector};

/// rapier's cylinders and cones lie along Y, and ours along Z.
const Z_FROM_Y: Rotation = Rotation::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);
/// rapier's heightfields rise along Y, and store their samples along Z, then X.
const XYZ_FROM_ZXY: Rotation = Rotation::from_xyzw(0.5, 0.5, 0.5, 0.5);

#[derive(Clone, Default)]
pub struct Solids(HashMap<u128, SharedShape>);

/// The same, without keeping them alive, or counting as a use.
#[derive(Clone)]
pub struct WeakSolids(Vec<(u128, Weak<dyn rapier3d::prelude::Shape>)>);

impl WeakSolids {
    pub fn upgrade(&self) -> Solids {
        Solids(self.0.iter().filter_map(|(key, solid)| Some((*key, SharedShape(solid.upgrade()?)))).collect())
    }
}

impl Solids {
    pub fn downgrade(&self) -> WeakSolids {
        WeakSolids(self.0.iter().map(|(&key, solid)| (key, Arc::downgrade(&solid.0))).collect())
    }
    /// rapier's shape for a checked one, and its pose in that one's frame.
    pub fn get(&mut self, shape: &Shape, layout: &Layout) -> Result<(SharedShape, Pose), Fault> {
        let halved = |round: &Round| (round.length as f32 / 2.0, round.radius as f32);
        let (solid, turn) = match shape.kind.as_ref().ok_or_else(|| Fault::invalid("", "is required"))? {
            Kind::Box(extents) => {
                let half = vector(Some(*extents)).as_vec3() / 2.0;
                (SharedShape::cuboid(half.x, half.y, half.z), Rotation::IDENTITY)
            }
            Kind::Sphere(radius) => (SharedShape::ball(*radius as f32), Rotation::IDENTITY),
            Kind::Capsule(round) => (SharedShape::capsule_z(halved(round).0, halved(round).1), Rotation::IDENTITY),
            Kind::Cylinder(round) => (SharedShape::cylinder(halved(round).0, halved(round).1), Z_FROM_Y),
            Kind::Cone(round) => (SharedShape::cone(halved(round).0, halved(round).1), Z_FROM_Y),
            Kind::Plane(_) => (plane(), Rotation::IDENTITY),
            Kind::Hull(it) => {
                let points = || it.points.iter().map(|&point| vector(Some(point)).as_vec3()).collect::<Vec<_>>();
                (self.cached(shape, || hull(&points()))?, Rotation::IDENTITY)
            }
            Kind::Mesh(it) => (self.cached(shape, || mesh(it, layout))?, Rotation::IDENTITY),
            Kind::Heightfield(it) => (self.cached(shape, || Ok(heightfield(it)))?, XYZ_FROM_ZXY),
        };
        Ok((solid, Pose::from_rotation(turn)))
    }

    /// The same for a collider that has passed the door, with its pose in its body's frame.
    pub fn of_collider(&mut self, collider: &Collider, layout: &Layout) -> (SharedShape, Pose) {
        let solid = collider.shape.as_ref().and_then(|shape| self.get(shape, layout).ok());
        let Some((solid, shape_from_solid)) = solid else { unreachable!("the door has made this shape") };
        (solid, Pose::from(pose(collider.position, collider.rotation)) * shape_from_solid)
    }

    pub fn forget_unused(&mut self) {
        self.0.retain(|_, solid| Arc::strong_count(&solid.0) > 1);
    }

    fn cached(
        &mut self,
        shape: &Shape,
        make: impl FnOnce() -> Result<SharedShape, Fault>,
    ) -> Result<SharedShape, Fault> {
        let key = xxh3_128(&shape.encode_to_vec());
        if let Some(solid) = self.0.get(&key) {
            return Ok(solid.clone());
        }
        make().inspect(|solid| drop(self.0.insert(key, solid.clone())))
    }
}

fn heightfield(field: &Heightfield) -> SharedShape {
    let heights = Array2::new(field.columns as usize, field.rows as usize, field.heights.clone());
    let scale = Vector::new(field.size_y as f32, 1.0, field.size_x as f32);
    SharedShape::heightfield_with_flags(heights, scale, HeightFieldFlags::FIX_INTERNAL_EDGES)
}

/// A checked mesh shape's triangles, scaled.
fn scaled_mesh(shape: &MeshShape, layout: &Layout) -> Result<(Vec<Vector>, Vec<[u32; 3]>), Fault> {
    let Some(asset::Kind::Mesh(mesh)) = &layout.find_asset("asset", &shape.asset)?.kind else {
        unreachable!("the door has checked that this is a mesh")
    };
    let MeshData { positions, mut triangles, .. } = MeshData::unpack(mesh)?;
    let scale = shape.scale.map_or(Vector::ONE, |scale| vector(Some(scale)).as_vec3());
    if scale.element_product() < 0.0 {
        triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
    }
    Ok((positions.into_iter().map(|point| Vector::from_array(point) * scale).collect(), triangles))
}

fn mesh(shape: &MeshShape, layout: &Layout) -> Result<SharedShape, Fault> {
    let (points, triangles) = scaled_mesh(shape, layout)?;
    match shape.collision() {
        MeshCollision::Unspecified | MeshCollision::Hull => hull(&points),
        MeshCollision::Decomposition => {
            let whole = hull(&points)?;
            let split = catch_unwind(|| {
                VHACD::decompose(&VHACDParameters::default(), &points, &triangles, true)
                    .compute_exact_convex_hulls(&points, &triangles)
            });
            let split = split.map_err(|_| Fault::invalid("collision", "this mesh cannot be decomposed"))?;
            let pieces: Vec<_> = split.iter().flat_map(|(it, _)| hull(it)).map(|it| (Pose::IDENTITY, it)).collect();
            Ok(if pieces.len() > 1 { SharedShape::compound(pieces) } else { whole })
        }
        MeshCollision::Triangles => {
            let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
            let solid = catch_unwind(|| SharedShape::trimesh_with_flags(points, triangles, flags).ok());
            solid.ok().flatten().ok_or_else(|| Fault::invalid("", "has no triangle with an area"))
        }
    }
}
