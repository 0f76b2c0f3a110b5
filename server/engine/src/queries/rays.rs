use rapier3d::math::Vector;
use rapier3d::prelude::{Collider, QueryFilter, QueryPipeline, Ray};
use tickd_proto::limits::RAYS;
use tickd_proto::v1::{CastRaysRequest, CastRaysResponse, Column, RayHit};
use tickd_proto::{Fault, column};

use super::{Query, View};
use crate::door::values::number;
use crate::limits::{COORDINATE_M, RANGE_M};
use crate::math;
use crate::physics::body_of;

const DEFAULT_DISTANCE_M: f64 = 1000.0;

#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: f32,
    pub normal: Vector,
    pub body: u32,
}

/// Distances are in lengths of `ray.dir`. A ray that starts inside a solid hits it at 0.
pub fn cast(queries: &QueryPipeline, ray: &Ray, max: f32) -> Hit {
    match queries.cast_ray_and_get_normal(ray, max, true) {
        Some((handle, hit)) => {
            Hit { distance: hit.time_of_impact, normal: hit.normal, body: body_of(&queries.colliders[handle]) }
        }
        None => Hit { distance: f32::INFINITY, normal: Vector::ZERO, body: 0 },
    }
}

impl Query for CastRaysRequest {
    type Answer = CastRaysResponse;

    fn answer(&self, view: &View) -> Result<CastRaysResponse, Fault> {
        let max = number("max_distance", self.max_distance.unwrap_or(DEFAULT_DISTANCE_M), RANGE_M)? as f32;
        let mut ignored = view.find_bodies("ignore", &self.ignore)?;
        ignored.sort_unstable();
        let is_seen = |_, collider: &Collider| ignored.binary_search(&body_of(collider)).is_err();
        let queries = view.physics.queries(QueryFilter::new().predicate(&is_seen));
        let hits: Vec<_> = rays(self)?.iter().map(|ray| cast(&queries, ray, max)).collect();

        let mut answer = CastRaysResponse { at: view.at, ..Default::default() };
        if self.directions.is_none() {
            answer.hits.extend(hits.into_iter().map(|hit| RayHit {
                body: if hit.body == 0 { String::new() } else { view.name(hit.body) },
                distance: hit.distance.into(),
                normal: math::vector_message(hit.normal.as_dvec3()),
            }));
            return Ok(answer);
        }
        answer.distances = Some(Column::from_rows(hits.iter().map(|hit| [hit.distance])));
        answer.normals = Some(Column::from_rows(hits.iter().map(|hit| hit.normal.to_array())));
        answer.bodies = Some(Column::from_rows(hits.iter().map(|hit| [hit.body])));
        for hit in hits.iter().filter(|hit| hit.body != 0) {
            answer.names.entry(hit.body).or_insert_with(|| view.name(hit.body));
        }
        Ok(answer)
    }
}

fn rays(request: &CastRaysRequest) -> Result<Vec<Ray>, Fault> {
    let is_packed = request.origins.is_some() || request.directions.is_some();
    let (origins, directions): (Vec<Vector>, Vec<Vector>) = if is_packed {
        if !request.rays.is_empty() {
            return Err(Fault::invalid("rays", "cannot be given together with origins and directions"));
        }
        let read = |name, rows| column::rows(name, rows).map(|rows| rows.map(Vector::from_array).collect());
        (read("origins", &request.origins)?, read("directions", &request.directions)?)
    } else {
        request
            .rays
            .iter()
            .map(|ray| (math::vector(ray.origin).as_vec3(), math::vector(ray.direction).as_vec3()))
            .unzip()
    };
    RAYS.check(directions.len())?;
    if ![1, directions.len()].contains(&origins.len()) {
        let problem = format!("must have 1 row or {}, as directions has, but has {}", directions.len(), origins.len());
        return Err(Fault::invalid("origins", problem));
    }
    let ray = |(index, (&origin, direction)): (usize, (&Vector, Vector))| {
        let bad = |part: &str, problem: &str| {
            let field = if is_packed { format!("{part}s[{index}]") } else { format!("rays[{index}].{part}") };
            Fault::invalid(&field, problem)
        };
        if !origin.to_array().iter().all(|&part| COORDINATE_M.contains(&part.into())) {
            return Err(bad("origin", &format!("must be finite, and within {:e} m", COORDINATE_M.end())));
        }
        Ok(Ray::new(origin, direction.try_normalize().ok_or_else(|| bad("direction", "must be finite, and not zero"))?))
    };
    origins.iter().cycle().zip(directions).enumerate().map(ray).collect()
}
