//! Inverse kinematics: Levenberg-Marquardt within the joints' limits, from several starts.

use std::f64::consts::TAU;

use rapier3d::na::{Matrix6, Vector6};
use tickd_proto::v1::{JointKind, Range};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Tree;
use crate::math::{DQuat, DVec3, rotation_vector};

const STARTS: u64 = 40;
const STEPS_FROM_A_START: usize = 80;
/// In rad or m. Longer steps leap to solutions far from the start.
const LONGEST_STEP: f64 = 0.5;

pub struct Goal {
    pub link: usize,
    pub position: Option<DVec3>,
    pub rotation: Option<DQuat>,
    /// The links whose joints may move.
    pub free: Vec<usize>,
    pub tolerance: f64,
}

pub struct Attempt {
    pub positions: Vec<f64>,
    pub position_error: DVec3,
    pub rotation_error: DVec3,
}

impl Attempt {
    pub fn is_within(&self, tolerance: f64) -> bool {
        self.position_error.length().max(self.rotation_error.length()) <= tolerance
    }

    fn error(&self) -> Vector6<f64> {
        stacked([self.position_error, self.rotation_error])
    }

    fn is_better_than(&self, other: &Self) -> bool {
        self.error().norm_squared() < other.error().norm_squared()
    }
}

impl Tree {
    /// The first solution that is found, or else the nearest miss. The same question always gets the same answer.
    pub fn reach(&self, goal: &Goal, start: &[f64]) -> Attempt {
        let mut best = self.descend(goal, start.to_vec());
        for seed in 1..STARTS {
            if best.is_within(goal.tolerance) {
                break;
            }
            let attempt = self.descend(goal, self.scattered(goal, start, seed));
            if attempt.is_better_than(&best) {
                best = attempt;
            }
        }
        for &link in &goal.free {
            let is_leader = self.links.iter().any(|it| it.mimic.is_some_and(|mimic| mimic.link == link));
            let nearer = best.positions[link] - ((best.positions[link] - start[link]) / TAU).round() * TAU;
            if self.links[link].kind == JointKind::Revolute && !is_leader && self.clamped(link, nearer) == nearer {
                best.positions[link] = nearer;
            }
        }
        best
    }

    fn scattered(&self, goal: &Goal, start: &[f64], seed: u64) -> Vec<f64> {
        let mut positions = start.to_vec();
        for &link in &goal.free {
            let share = xxh3_64_with_seed(&(link as u64).to_le_bytes(), seed) as f64 / u64::MAX as f64;
            let [lower, upper] = [-TAU, TAU].map(|span| self.clamped(link, start[link] + span));
            positions[link] = lower + share * (upper - lower);
        }
        positions
    }

    fn descend(&self, goal: &Goal, start: Vec<f64>) -> Attempt {
        let mut best = self.attempt(goal, start);
        let mut damping: f64 = 1e-2;
        for _ in 0..STEPS_FROM_A_START {
            // Going on a little past the tolerance costs one step, and leaves room for rounding.
            if best.is_within(goal.tolerance / 100.0) || damping > 1e4 {
                break;
            }
            let mut positions = best.positions.clone();
            for (&link, change) in goal.free.iter().zip(self.step(goal, &best, damping)) {
                positions[link] += change;
            }
            let attempt = self.attempt(goal, positions);
            (best, damping) = match attempt.is_better_than(&best) {
                true => (attempt, (damping / 4.0).max(1e-10)),
                false => (best, damping * 8.0),
            };
        }
        best
    }

    fn step(&self, goal: &Goal, from: &Attempt, damping: f64) -> Vec<f64> {
        let frames = self.frames(&from.positions);
        let counted = [goal.position.is_some(), goal.rotation.is_some()].map(f64::from);
        let mut columns = vec![Vector6::zeros(); goal.free.len()];
        let jacobian = self.jacobian(&frames, goal.link, frames[goal.link].link.translation);
        for link in self.lineage(goal.link) {
            let Some(source) = self.source_of(link, |it| goal.free.contains(&it)) else { continue };
            let column = stacked([0, 1].map(|half| jacobian[link][half] * counted[half] * source.multiplier));
            goal.free.iter().zip(&mut columns).filter(|(it, _)| **it == source.link).for_each(|(_, it)| *it += column);
        }

        let solve = |columns: &[Vector6<f64>]| -> Vec<f64> {
            let square = columns.iter().fold(Matrix6::identity() * damping, |sum, it| sum + it * it.transpose());
            let pull = square.cholesky().map_or(Vector6::zeros(), |factors| factors.solve(&from.error()));
            columns.iter().map(|column| column.dot(&pull)).collect()
        };
        // A joint that presses on its limit is left out, so that the others make up for it.
        for (index, change) in solve(&columns).into_iter().enumerate() {
            let (link, position) = (goal.free[index], from.positions[goal.free[index]]);
            if change != 0.0 && self.clamped(link, position + change) == position {
                columns[index] = Vector6::zeros();
            }
        }
        let changes = solve(&columns);
        let longest = changes.iter().fold(LONGEST_STEP, |longest, change| longest.max(change.abs()));
        changes.into_iter().map(|change| change * LONGEST_STEP / longest).collect()
    }

    fn attempt(&self, goal: &Goal, mut positions: Vec<f64>) -> Attempt {
        for &link in &goal.free {
            positions[link] = self.clamped(link, positions[link]);
        }
        self.follow(&mut positions, true, |link| goal.free.contains(&link));
        let pose = self.frames(&positions)[goal.link].link;
        Attempt {
            positions,
            position_error: goal.position.map_or(DVec3::ZERO, |wanted| wanted - pose.translation),
            rotation_error: goal.rotation.map_or(DVec3::ZERO, |it| rotation_vector(it * pose.rotation.inverse())),
        }
    }

    fn clamped(&self, link: usize, position: f64) -> f64 {
        self.links[link].limits.map_or(position, |Range { lower, upper }| position.clamp(lower, upper))
    }
}

fn stacked([top, bottom]: [DVec3; 2]) -> Vector6<f64> {
    Vector6::new(top.x, top.y, top.z, bottom.x, bottom.y, bottom.z)
}
