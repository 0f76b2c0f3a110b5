//! Planes that meet only what is near them.
//!
//! parry's half-space has no bounds. So rapier pairs a floor with every collider, at a cost that is quadratic, and works
//! out the contacts of each pair at every step. This one has bounds, and the dispatcher hands parry the half-space inside.

use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::mass_properties::MassProperties;
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{FeatureId, HalfSpace, Shape, ShapeType, SharedShape, TypedShape};

/// No body gets this far, as a step is lost in rounding long before. Its cube is still finite in f32.
const EXTENT_M: f32 = 1e9;

#[derive(Clone)]
struct Plane(HalfSpace);

/// Solid below Z = 0.
pub fn plane() -> SharedShape {
    SharedShape::new(Plane(HalfSpace::new(Vector::Z)))
}

/// The shape as parry's queries know it.
pub fn unwrapped(shape: &dyn Shape) -> &dyn Shape {
    shape.as_shape::<Plane>().map_or(shape, |plane| &plane.0)
}

impl Shape for Plane {
    /// Only a plane that is square to an axis has a side to leave out.
    fn compute_aabb(&self, pose: &Pose) -> Aabb {
        let (normal, extent) = (pose.rotation * self.0.normal, Vector::splat(EXTENT_M));
        if normal.cmpne(Vector::ZERO).bitmask().count_ones() != 1 {
            return Aabb::new(-extent, extent);
        }
        Aabb::new(
            Vector::select(normal.cmplt(Vector::ZERO), pose.translation, -extent),
            Vector::select(normal.cmpgt(Vector::ZERO), pose.translation, extent),
        )
    }

    fn compute_local_aabb(&self) -> Aabb {
        self.0.compute_local_aabb()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.0.compute_local_bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vector, subdivisions: u32) -> Option<Box<dyn Shape>> {
        self.0.scale_dyn(scale, subdivisions)
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        self.0.mass_properties(density)
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        self.0.as_typed_shape()
    }

    fn ccd_thickness(&self) -> f32 {
        self.0.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.0.ccd_angular_thickness()
    }
}

impl RayCast for Plane {
    fn cast_local_ray_and_get_normal(&self, ray: &Ray, reach: f32, solid: bool) -> Option<RayIntersection> {
        self.0.cast_local_ray_and_get_normal(ray, reach, solid)
    }
}

impl PointQuery for Plane {
    fn project_local_point(&self, point: Vector, solid: bool) -> PointProjection {
        self.0.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        self.0.project_local_point_and_get_feature(point)
    }
}
