//! Counts the pairs of shapes that are on top of each other, and stops at the limit.
//!
//! A pair is charged to its smaller shape, so a floor or a tray may meet any number. Each shape has an allowance that
//! covers the neighbours in a dense pile, so only what grows as a square is counted.

use std::cell::OnceCell;
use std::collections::HashMap;

use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::parry::query::intersection_test;
use rapier3d::prelude::{Collider, IntegrationParameters, SharedShape};
use tickd_proto::limits::OVERLAPS;

use super::placing::Placing;
use super::standing::Standing;
use crate::layout::Layout;
use crate::limits::{FREE_NEIGHBOURS, FREE_OVERLAPS, NEIGHBOURS_PER_OVERLAP};
use crate::physics::{body_of, index_of};
use crate::solids::{Solids, unwrapped};

/// A body, and a place among its colliders.
type Key = (u32, usize);

pub struct Census<'a> {
    placing: &'a Placing<'a>,
    layout: &'a Layout,
    /// The placed ones, and then those of the world that have come up.
    shapes: Vec<Shape<'a>>,
    placed: Bvh,
    unmoved: HashMap<Key, usize>,
    /// In neighbours.
    total: u64,
}

struct Shape<'a> {
    key: Key,
    solid: SharedShape,
    pose: Pose,
    /// Two shapes are neighbours if these meet, and rapier then looks at the pair in every step.
    bounds: Aabb,
    size: f32,
    standing: OnceCell<Standing<'a>>,
    is_counted: bool,
}

impl<'a> Census<'a> {
    pub fn new(placing: &'a Placing<'a>, layout: &'a Layout, solids: &mut Solids) -> Self {
        let mut shapes = Vec::new();
        for (&id, &pose) in &placing.poses {
            for (index, collider) in layout.bodies.get(id).into_iter().flat_map(|it| &it.colliders).enumerate() {
                let (solid, body_from_solid) = solids.of_collider(collider, layout);
                shapes.push(Shape::new((id, index), solid, Pose::from(pose) * body_from_solid));
            }
        }
        let placed = Bvh::from_iter(BvhBuildStrategy::Binned, shapes.iter().map(|it| it.bounds).enumerate());
        Self { placing, layout, shapes, placed, unmoved: HashMap::new(), total: 0 }
    }

    /// A body that is placed in a crowd, if the world's crowds would then pass the limit.
    pub fn culprit(mut self) -> Option<u32> {
        let crowded = (0..self.shapes.len()).find(|&shape| self.is_in_crowd(shape))?;
        if !self.is_over() {
            for collider in self.placing.physics.into_iter().flat_map(|it| it.colliders()) {
                self.adopt(collider);
            }
            self.count_all(Vec::from_iter(0..self.shapes.len()));
        }
        self.is_over().then_some(self.shapes[crowded].key.0)
    }

    fn is_over(&self) -> bool {
        self.total > OVERLAPS.get() * NEIGHBOURS_PER_OVERLAP
    }

    fn is_in_crowd(&mut self, shape: usize) -> bool {
        let around = self.around(shape);
        if around.len() > FREE_OVERLAPS {
            self.count_all(around);
        }
        self.total > 0
    }

    /// The smallest go first, since they have the most to count.
    fn count_all(&mut self, mut shapes: Vec<usize>) {
        shapes.retain(|&shape| !self.shapes[shape].is_counted);
        shapes.sort_unstable_by(|&one, &two| self.shapes[one].order(&self.shapes[two]));
        for shape in shapes {
            if !self.is_over() {
                self.count(shape);
            }
        }
    }

    fn count(&mut self, shape: usize) {
        self.shapes[shape].is_counted = true;
        let (around, own) = (self.around(shape), &self.shapes[shape]);
        let larger = Vec::from_iter(around.into_iter().map(|it| &self.shapes[it]).filter(|it| own.order(it).is_lt()));
        if larger.len() > FREE_OVERLAPS {
            let overlaps = larger.iter().filter(|other| own.overlaps(other, self.layout)).count();
            self.total += larger.len().saturating_sub(FREE_NEIGHBOURS) as u64
                + overlaps.saturating_sub(FREE_OVERLAPS) as u64 * NEIGHBOURS_PER_OVERLAP;
        }
    }

    /// A shape and its neighbours.
    fn around(&mut self, shape: usize) -> Vec<usize> {
        let bounds = self.shapes[shape].bounds;
        let mut around = Vec::from_iter(self.placed.intersect_aabb(&bounds).map(|it| it as usize));
        for collider in self.placing.physics.into_iter().flat_map(|it| it.colliders_near(bounds.loosened(reach()))) {
            around.extend(self.adopt(collider).filter(|&it| self.shapes[it].bounds.intersects(&bounds)));
        }
        around
    }

    /// One of the world's colliders, if it will stay where it is.
    fn adopt(&mut self, collider: &Collider) -> Option<usize> {
        let key = (body_of(collider), index_of(collider));
        if let Some(&known) = self.unmoved.get(&key) {
            return Some(known);
        }
        if self.placing.poses.contains_key(&key.0) || self.layout.bodies.get(key.0).is_none() {
            return None;
        }
        self.unmoved.insert(key, self.shapes.len());
        self.shapes.push(Shape::new(key, collider.shared_shape().clone(), *collider.position()));
        Some(self.shapes.len() - 1)
    }
}

impl<'a> Shape<'a> {
    fn new(key: Key, solid: SharedShape, pose: Pose) -> Self {
        let bounds = solid.compute_aabb(&pose).loosened(reach());
        let size = solid.compute_local_aabb().extents().max_element();
        Self { key, solid, pose, bounds, size, standing: OnceCell::new(), is_counted: false }
    }

    fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.size.total_cmp(&other.size).then(self.key.cmp(&other.key))
    }

    fn overlaps(&self, other: &Self, layout: &'a Layout) -> bool {
        let [one, two] = [self, other].map(|it| it.standing.get_or_init(|| Standing::of(it.key, layout)));
        one.pushes(two)
            && intersection_test(&self.pose, unwrapped(&*self.solid), &other.pose, unwrapped(&*other.solid))
                .is_ok_and(|it| it.intersecting)
    }
}

fn reach() -> f32 {
    IntegrationParameters::default().prediction_distance() / 2.0
}
