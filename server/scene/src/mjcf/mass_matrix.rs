//! The inertia that a joint or an actuator feels at the reference pose, which turns a damping ratio into a damping.

use std::cell::OnceCell;

use glam::DVec3;
use tickd_proto::Fault;

use super::element::Element;
use super::joints::Kind;
use super::tree::Tree;
use crate::limits::MAX_MATRIX_ENTRIES;

pub struct MassMatrix<'t, 'a> {
    tree: &'t Tree<'a>,
    /// Made when first needed. `None` for a model that is too large.
    factors: OnceCell<Option<Factors>>,
}

/// The mass matrix as L' D L, which has the sparsity of the tree.
struct Factors {
    freedoms: Vec<Freedom>,
    /// The first degree of freedom of each joint.
    starts: Vec<usize>,
}

struct Freedom {
    /// The angular velocity that it gives, and the velocity at the world's origin.
    motion: (DVec3, DVec3),
    /// The degrees of freedom that carry it, from the root down, then itself.
    chain: Vec<usize>,
    /// An entry for each of `chain`.
    row: Vec<f64>,
}

impl<'t, 'a> MassMatrix<'t, 'a> {
    pub fn new(tree: &'t Tree<'a>) -> Self {
        Self { tree, factors: OnceCell::new() }
    }

    /// 1 / (J M^-1 J'), where J has a gear for each of some hinges and slides.
    pub fn felt_through(&self, gears: &[(usize, f64)], asker: &Element) -> Result<f64, Fault> {
        let factors = self.factors.get_or_init(|| Factors::new(self.tree)).as_ref();
        let too_large =
            || asker.fault("", "the model is too large to tune a damping ratio").with_remedy("give a damping");
        let Factors { freedoms, starts } = factors.ok_or_else(too_large)?;
        let mut force = vec![0.0; freedoms.len()];
        for &(joint, gear) in gears {
            force[starts[joint]] += gear;
        }
        let mut response = 0.0;
        for (index, freedom) in freedoms.iter().enumerate().rev() {
            let (own, last) = (force[index], freedom.row.len() - 1);
            if own != 0.0 {
                freedom.chain.iter().zip(&freedom.row[..last]).for_each(|(&above, entry)| force[above] -= entry * own);
                response += own * own / freedom.row[last];
            }
        }
        Ok(if response > 0.0 { 1.0 / response } else { 0.0 })
    }
}

impl Factors {
    fn new(tree: &Tree) -> Option<Self> {
        let (mut freedoms, mut starts) = (Vec::<Freedom>::new(), Vec::new());
        // The last degree of freedom that moves each link.
        let mut lasts: Vec<Option<usize>> = Vec::new();
        let mut entries = 0;
        for link in &tree.links {
            let last = lasts.get(link.parent).copied().flatten();
            let mut chain = last.map_or(Vec::new(), |last| freedoms[last].chain.clone());
            for joint in &tree.joints[link.joints.clone()] {
                starts.push(freedoms.len());
                for motion in motions(joint.kind, link.pose * joint.anchor, link.pose.rotation * joint.axis) {
                    let mut row = vec![0.0; chain.len()];
                    row.push(joint.spec.armature);
                    chain.push(freedoms.len());
                    entries += row.len();
                    freedoms.push(Freedom { motion, chain: chain.clone(), row });
                }
            }
            if entries > MAX_MATRIX_ENTRIES {
                return None;
            }
            lasts.push(chain.last().copied());
        }

        let mut carried = Vec::from_iter(tree.links.iter().map(|link| link.solid.moved(link.pose)));
        for (index, link) in tree.links.iter().enumerate().rev() {
            let solid = carried[index];
            carried[link.parent] = carried[link.parent].plus(solid);
            let own = link.joints.clone().flat_map(|it| starts[it]..starts[it] + tree.joints[it].kind.freedoms());
            for freedom in own {
                let velocity = |(turn, slide): (DVec3, DVec3)| slide + turn.cross(solid.center);
                let motion = freedoms[freedom].motion;
                for place in 0..freedoms[freedom].chain.len() {
                    let other = freedoms[freedoms[freedom].chain[place]].motion;
                    freedoms[freedom].row[place] +=
                        solid.mass * velocity(motion).dot(velocity(other)) + other.0.dot(solid.inertia * motion.0);
                }
            }
        }
        factor(&mut freedoms);
        Some(Self { freedoms, starts })
    }
}

fn motions(kind: Kind, anchor: DVec3, axis: DVec3) -> Vec<(DVec3, DVec3)> {
    let turn = |axis: DVec3| (axis, anchor.cross(axis));
    let slide = |axis| (DVec3::ZERO, axis);
    match kind {
        Kind::Hinge => vec![turn(axis)],
        Kind::Slide => vec![slide(axis)],
        Kind::Ball => DVec3::AXES.map(turn).into(),
        Kind::Free => [DVec3::AXES.map(slide), DVec3::AXES.map(turn)].concat(),
    }
}

fn factor(freedoms: &mut [Freedom]) {
    for index in (0..freedoms.len()).rev() {
        let (above, rest) = freedoms.split_at_mut(index);
        let Freedom { chain, row, .. } = &mut rest[0];
        let last = row.len() - 1;
        row[last] = row[last].max(1e-15);
        for place in (0..last).rev() {
            let ratio = row[place] / row[last];
            above[chain[place]].row.iter_mut().zip(&*row).for_each(|(entry, own)| *entry -= ratio * own);
            row[place] = ratio;
        }
    }
}
