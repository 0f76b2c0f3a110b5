//! parry's queries, on unwrapped planes and with mended contacts.

use rapier3d::math::{Pose, Vector};
use rapier3d::parry::query::details::{NormalConstraints, contact_manifolds_composite_shape_shape};
use rapier3d::parry::query::details::{
    contact_manifolds_heightfield_shape_shapes, contact_manifolds_trimesh_shape_shapes,
};
use rapier3d::parry::query::{ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher};
use rapier3d::parry::query::{NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher};
use rapier3d::parry::query::{ShapeCastHit, ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported};
use rapier3d::parry::shape::{Shape, ShapeType};
use rapier3d::prelude::{ContactData, ContactManifold, ContactManifoldData};

use super::plane::unwrapped;
use super::rolling::Rolling;
use super::seams::grazes;

/// rapier does not store it with a world.
pub struct Dispatcher;

type Any<'a> = &'a dyn Shape;
type Answer<T> = Result<T, Unsupported>;

impl QueryDispatcher for Dispatcher {
    fn intersection_test(&self, pose: &Pose, one: Any, two: Any) -> Answer<ShapeIntersection> {
        DefaultQueryDispatcher.intersection_test(pose, unwrapped(one), unwrapped(two))
    }

    fn distance(&self, pose: &Pose, one: Any, two: Any) -> Answer<ShapeDistance> {
        DefaultQueryDispatcher.distance(pose, unwrapped(one), unwrapped(two))
    }

    fn contact(&self, pose: &Pose, one: Any, two: Any, reach: f32) -> Answer<Option<Contact>> {
        DefaultQueryDispatcher.contact(pose, unwrapped(one), unwrapped(two), reach)
    }

    fn closest_points(&self, pose: &Pose, one: Any, two: Any, reach: f32) -> Answer<ClosestPoints> {
        DefaultQueryDispatcher.closest_points(pose, unwrapped(one), unwrapped(two), reach)
    }

    fn cast_shapes(
        &self,
        pose: &Pose,
        velocity: Vector,
        one: Any,
        two: Any,
        options: ShapeCastOptions,
    ) -> Answer<Option<ShapeCastHit>> {
        DefaultQueryDispatcher.cast_shapes(pose, velocity, unwrapped(one), unwrapped(two), options)
    }

    fn cast_shapes_nonlinear(
        &self,
        motion1: &NonlinearRigidMotion,
        one: Any,
        motion2: &NonlinearRigidMotion,
        two: Any,
        start: f32,
        end: f32,
        stops: bool,
    ) -> Answer<Option<ShapeCastHit>> {
        let (one, two) = (unwrapped(one), unwrapped(two));
        DefaultQueryDispatcher.cast_shapes_nonlinear(motion1, one, motion2, two, start, end, stops)
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        one: Any,
        two: Any,
        reach: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Answer<()> {
        use ShapeType::{Cone, Cylinder, HeightField, TriMesh};
        // parry's dispatcher would hand each pair of pieces to itself.
        match (one.shape_type(), two.shape_type()) {
            _ if one.is_convex() && two.is_convex() => {
                manifolds.resize_with(1, ContactManifold::new);
                return self.contact_manifold_convex_convex(pose, one, two, None, None, reach, &mut manifolds[0]);
            }
            (TriMesh, Cylinder | Cone) | (Cylinder | Cone, TriMesh) => {
                contact_manifolds_trimesh_shape_shapes(self, pose, one, two, reach, manifolds, workspace);
            }
            (HeightField, Cylinder | Cone) | (Cylinder | Cone, HeightField) => {
                contact_manifolds_heightfield_shape_shapes(self, pose, one, two, reach, manifolds, workspace);
            }
            (_, Cylinder | Cone) if let Some(pieces) = one.as_composite_shape() => {
                contact_manifolds_composite_shape_shape(self, pose, pieces, two, reach, manifolds, workspace, false);
            }
            (Cylinder | Cone, _) if let Some(pieces) = two.as_composite_shape() => {
                let pose = &pose.inverse();
                contact_manifolds_composite_shape_shape(self, pose, pieces, one, reach, manifolds, workspace, true);
            }
            _ => {
                let (one, two) = (unwrapped(one), unwrapped(two));
                DefaultQueryDispatcher.contact_manifolds(pose, one, two, reach, manifolds, workspace)?;
            }
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pose: &Pose,
        one: Any,
        two: Any,
        normals1: Option<&dyn NormalConstraints>,
        normals2: Option<&dyn NormalConstraints>,
        reach: f32,
        manifold: &mut ContactManifold,
    ) -> Answer<()> {
        let (one, two) = (unwrapped(one), unwrapped(two));
        let find = |manifold: &mut ContactManifold| {
            DefaultQueryDispatcher.contact_manifold_convex_convex(pose, one, two, normals1, normals2, reach, manifold)
        };
        match Rolling::of(one, two) {
            Some(rolling) => rolling.find_contacts(pose, manifold, find)?,
            None => find(manifold)?,
        }
        if grazes(pose, one, two, manifold) {
            manifold.points.clear();
        }
        Ok(())
    }
}
