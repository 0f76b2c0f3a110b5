//! The draw calls for a picture's solids from one point of view. It needs no graphics device.

use std::ops::Range;

use glam::Vec3;

use super::{Batch, BatchKey, Halo, Instance, Layer, Picture};
use crate::limits::MAX_SORTED_CALLS;

/// One draw call: a run of the instance buffer.
pub type Call<'a> = (&'a BatchKey, Range<u32>);

/// The instance buffer holds `in_place`, and then `arranged`.
#[derive(Debug)]
pub struct Plan<'a> {
    pub in_place: &'a [Instance],
    pub arranged: Vec<Instance>,
    /// Translucent solids come last, from far to near.
    pub solids: Vec<Call<'a>>,
    pub halos: Vec<Call<'a>>,
}

impl<'a> Plan<'a> {
    pub fn new(picture: &'a Picture, eye: Vec3) -> Self {
        let (instances, batches) = (&picture.solids.instances, &picture.solids.batches);
        let (rest, clear) = batches.split_at(batches.partition_point(|batch| batch.key.layer != Layer::ClearSolid));
        let in_place = &instances[..rest.last().map_or(0, |batch| batch.instances.end as usize)];
        let mut plan = Self { in_place, arranged: Vec::new(), solids: calls(rest).collect(), halos: Vec::new() };

        let members = clear.iter().enumerate().flat_map(|(batch, it)| it.instances.clone().map(move |at| (batch, at)));
        let distance = |at: u32| eye.distance_squared(instances[at as usize].position.into());
        let mut order: Vec<_> = members.map(|(batch, at)| (batch, at, distance(at))).collect();
        order.sort_by(|a, b| b.2.total_cmp(&a.2));
        if order.chunk_by(|a, b| a.0 == b.0).count() > MAX_SORTED_CALLS.max(clear.len()) {
            order.sort_by_key(|&(batch, ..)| batch);
        }
        for run in order.chunk_by(|a, b| a.0 == b.0) {
            let run = (&clear[run[0].0].key, plan.arrange(run.iter().map(|&(_, at, _)| instances[at as usize])));
            plan.solids.push(run);
        }

        let batch_of = |at: u32| &batches[batches.partition_point(|batch| batch.instances.end <= at)];
        for run in picture.halos.chunk_by(|a, b| batch_of(a.0).instances.contains(&b.0)) {
            let masks = plan.arrange(run.iter().map(|&(at, halo)| mask(instances[at as usize], halo)));
            plan.halos.push((&batch_of(run[0].0).key, masks));
        }
        plan
    }

    fn arrange(&mut self, instances: impl Iterator<Item = Instance>) -> Range<u32> {
        let start = self.in_place.len() + self.arranged.len();
        self.arranged.extend(instances);
        start as u32..(self.in_place.len() + self.arranged.len()) as u32
    }
}

pub fn calls(batches: &[Batch]) -> impl Iterator<Item = Call<'_>> {
    batches.iter().map(|batch| (&batch.key, batch.instances.clone()))
}

/// Each kind of halo has a channel of the mask.
fn mask(mut instance: Instance, halo: Halo) -> Instance {
    instance.look.color = match halo {
        Halo::Selected => [u8::MAX, 0, 0, u8::MAX],
        Halo::Hovered => [0, u8::MAX, 0, u8::MAX],
    };
    instance
}

#[cfg(test)]
mod tests {
    use tickd_client::v1::{self, shape::Kind};

    use super::*;
    use crate::test_views::{body, staged, view_of};

    /// Clear balls and boxes in turn along X. Gives the X of each instance of each of their calls.
    fn clear_calls(count: u32) -> Vec<Vec<f32>> {
        let stage = staged(&view_of((0..count).map(|index| {
            let shape = if index % 2 == 0 { Kind::Sphere(0.1) } else { Kind::Box([0.1; 3].into()) };
            let color = Some(v1::Color { alpha: Some(128), ..Default::default() });
            v1::Body { color, ..body("glass", shape, [f64::from(index), 0.0, 0.0]) }
        })));
        let plan = Plan::new(stage.picture(), Vec3::NEG_X);
        let buffer = [plan.in_place, &plan.arranged].concat();
        let clear = plan.solids.iter().filter(|(key, _)| key.layer == Layer::ClearSolid);
        clear.map(|(_, run)| run.clone().map(|at| buffer[at as usize].position[0]).collect()).collect()
    }

    #[test]
    fn a_few_clear_solids_go_from_far_to_near_and_many_keep_to_a_call_for_each_mesh() {
        assert_eq!(clear_calls(3), [[2.0], [1.0], [0.0]]);
        let many = clear_calls(1000);
        assert_eq!(many.iter().map(Vec::len).collect::<Vec<_>>(), [500, 500]);
        assert!(many.iter().all(|call| call.is_sorted_by(|far, near| far > near)));
    }
}
