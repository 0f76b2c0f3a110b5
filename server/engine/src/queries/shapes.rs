use std::collections::BTreeSet;

use rapier3d::math::Pose;
use rapier3d::parry::query::{self, Contact};
use rapier3d::prelude::{QueryFilter, SharedShape};
use tickd_proto::v1::{GetDistanceRequest, GetDistanceResponse, OverlapRequest, OverlapResponse};
use tickd_proto::{Fault, FaultKind};

use super::{Query, View};
use crate::door::admit_shape;
use crate::door::values::place;
use crate::math::{self, vector_message};
use crate::physics::body_of;
use crate::solids::Solids;

impl Query for OverlapRequest {
    type Answer = OverlapResponse;

    fn answer(&self, view: &View) -> Result<OverlapResponse, Fault> {
        let (mut position, mut rotation) = (self.position, self.rotation);
        place(&mut position, &mut rotation)?;
        let shape = admit_shape(self.shape.clone(), view.layout())?;
        let (solid, shape_from_solid) =
            Solids::default().get(&shape, view.layout()).map_err(|it| it.within("shape"))?;
        let (solid, pose) = (measurable(&solid), Pose::from(math::pose(position, rotation)) * shape_from_solid);
        let queries = view.physics.queries(QueryFilter::new());
        let overlapping = queries.intersect_aabb_conservative(solid.compute_aabb(&pose)).filter(|(_, it)| {
            matches!(query::contact(&pose, &*solid, it.position(), &*measurable(it.shared_shape()), 0.0), Ok(Some(_)))
        });
        let bodies: BTreeSet<_> = overlapping.map(|(_, collider)| body_of(collider)).collect();
        Ok(OverlapResponse { at: view.at, bodies: bodies.into_iter().map(|body| view.name(body)).collect() })
    }
}

impl Query for GetDistanceRequest {
    type Answer = GetDistanceResponse;

    fn answer(&self, view: &View) -> Result<GetDistanceResponse, Fault> {
        let (body, other) = (view.find_body("body", &self.body)?, view.find_body("other", &self.other)?);
        if body == other {
            return Err(Fault::invalid("other", "is the same body").with_text(&self.other));
        }
        let (ours, theirs) = (view.solids_of(body), view.solids_of(other));
        let pairs = ours.iter().flat_map(|one| theirs.iter().map(move |two| (one, two)));
        let nearest = pairs.filter_map(|(one, two)| nearest(one, two)).min_by(|a, b| a.dist.total_cmp(&b.dist));
        let unsupported =
            || Fault::new(FaultKind::FailedPrecondition, "the distance between these shapes cannot be measured");
        let Contact { dist, point1, point2, .. } = nearest.ok_or_else(unsupported)?;
        let (point, other_point) = (vector_message(point1.as_dvec3()), vector_message(point2.as_dvec3()));
        Ok(GetDistanceResponse { at: view.at, distance: dist.into(), point, other_point })
    }
}

impl View<'_> {
    fn solids_of(&self, body: u32) -> Vec<(Pose, SharedShape)> {
        let solid = self.physics.colliders_of(body).filter(|(_, collider)| !collider.is_sensor());
        let solids: Vec<_> = solid.map(|(_, it)| (*it.position(), measurable(it.shared_shape()))).collect();
        if solids.is_empty() { vec![(self.physics.motion(body).pose.into(), SharedShape::ball(0.0))] } else { solids }
    }
}

/// parry measures nothing against a heightfield, so that goes as its triangles.
fn measurable(shape: &SharedShape) -> SharedShape {
    let triangles = shape.as_heightfield().map(|field| field.to_trimesh());
    triangles
        .and_then(|(points, triangles)| SharedShape::trimesh(points, triangles).ok())
        .unwrap_or_else(|| shape.clone())
}

fn nearest((pose1, shape1): &(Pose, SharedShape), (pose2, shape2): &(Pose, SharedShape)) -> Option<Contact> {
    // The gap bounds the search, which would otherwise visit every triangle of a mesh.
    let gap = query::distance(pose1, &**shape1, pose2, &**shape2).ok()?.distance;
    query::contact(pose1, &**shape1, pose2, &**shape2, gap * 1.01 + 1e-3).ok()?
}
