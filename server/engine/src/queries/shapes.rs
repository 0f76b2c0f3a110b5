use std::collections::BTreeSet;

use rapier3d::math::Pose;
use rapier3d::parry::query::Contact;
use rapier3d::prelude::{QueryFilter, SharedShape};
use tickd_proto::v1::{GetDistanceRequest, GetDistanceResponse, OverlapRequest, OverlapResponse};
use tickd_proto::{Fault, FaultKind};

use super::{Query, View};
use crate::door::admit_shape;
use crate::door::values::place;
use crate::math::{self, vector_message};
use crate::physics::body_of;
use crate::solids::{Solids, contact};

impl Query for OverlapRequest {
    type Answer = OverlapResponse;

    fn answer(&self, view: &View) -> Result<OverlapResponse, Fault> {
        let (mut position, mut rotation) = (self.position, self.rotation);
        place(&mut position, &mut rotation)?;
        let shape = admit_shape(self.shape.clone(), view.layout())?;
        let (solid, shape_from_solid) =
            Solids::default().get(&shape, view.layout()).map_err(|it| it.within("shape"))?;
        let pose = Pose::from(math::pose(position, rotation)) * shape_from_solid;
        let queries = view.physics.queries(QueryFilter::new());
        let overlapping = queries
            .intersect_aabb_conservative(solid.compute_aabb(&pose))
            .filter(|(_, it)| contact((&pose, &solid), (it.position(), it.shared_shape()), 0.0).is_some());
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
        let solids: Vec<_> = solid.map(|(_, it)| (*it.position(), it.shared_shape().clone())).collect();
        if solids.is_empty() { vec![(self.physics.motion(body).pose.into(), SharedShape::ball(0.0))] } else { solids }
    }
}

/// The search widens by steps, since it visits every triangle of a mesh that is within its reach.
fn nearest((pose1, shape1): &(Pose, SharedShape), (pose2, shape2): &(Pose, SharedShape)) -> Option<Contact> {
    [0.1, 3.0, 100.0, 1e7].into_iter().find_map(|reach| contact((pose1, shape1), (pose2, shape2), reach))
}
