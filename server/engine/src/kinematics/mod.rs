//! A mechanism as a tree of links, in f64. The physics is built from one, and reads about arms are answered from one.
//!
//! rapier's own kinematics are in f32, ignore limits and know nothing of frames that are welded into a link.

mod dynamics;
mod inverse;

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use tickd_proto::v1::{JointKind, Range};

pub use self::inverse::Goal;
use crate::layout::Layout;
use crate::mass::Mass;
use crate::math::{DPose3, DQuat, DVec3, normalized};

/// Where a joint is on its bodies, and how far it has moved. Its axis is the X of its frames.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Placement {
    pub parent_from_joint: DPose3,
    pub child_from_joint: DPose3,
    pub position: f64,
    pub velocity: f64,
    /// For a spherical joint, in its frame on the parent.
    pub ball_rotation: DQuat,
    pub ball_velocity: DVec3,
}

#[derive(Clone, Debug)]
pub struct Link {
    /// `None` between two joints in series.
    pub body: Option<u32>,
    /// `None` is the world.
    pub parent: Option<usize>,
    /// `None` for a base.
    pub joint: Option<u32>,
    /// Fixed for a base, which is held where it is.
    pub kind: JointKind,
    pub placement: Placement,
    pub reference: f64,
    pub limits: Option<Range>,
    pub armature: f64,
    pub mimic: Option<Mimic>,
    /// In its own frame.
    pub mass: Mass,
}

#[derive(Clone, Copy, Debug)]
pub struct Mimic {
    pub link: usize,
    pub multiplier: f64,
    pub offset: f64,
}

/// Parents come before their children. Lists of positions, velocities and efforts have one number for each link.
#[derive(Clone, Debug)]
pub struct Tree {
    pub links: Vec<Link>,
}

/// Where a link is.
#[derive(Clone, Copy, Debug)]
pub struct Frames {
    pub link: DPose3,
    /// On the parent.
    pub joint: DPose3,
}

impl Frames {
    pub fn axis(&self) -> DVec3 {
        self.joint.rotation * DVec3::X
    }
}

impl Link {
    pub fn has_position(&self) -> bool {
        matches!(self.kind, JointKind::Revolute | JointKind::Prismatic)
    }

    pub fn moves(&self) -> bool {
        self.kind != JointKind::Fixed
    }

    fn base(body: u32, world_from_body: DPose3, mass: Mass) -> Self {
        Self {
            body: Some(body),
            parent: None,
            joint: None,
            kind: JointKind::Fixed,
            placement: Placement { parent_from_joint: world_from_body, ..Default::default() },
            reference: 0.0,
            limits: None,
            armature: 0.0,
            mimic: None,
            mass,
        }
    }
}

impl Tree {
    /// `pose` is only asked about bases.
    pub fn new(
        layout: &Layout,
        mechanism: &BTreeSet<u32>,
        pose: impl Fn(u32) -> DPose3,
        placement: impl Fn(u32) -> Placement,
    ) -> Self {
        let mut links = Vec::with_capacity(mechanism.len());
        let tops = mechanism.iter().rev().filter(|&&body| layout.parent_of(body).is_none());
        let mut unvisited: Vec<(u32, Option<usize>)> = tops.map(|&body| (body, None)).collect();
        while let Some((body, mut parent)) = unvisited.pop() {
            let is_welded_to_world = |joint: &u32| parent.is_none() && layout.joints[*joint].kind() == JointKind::Fixed;
            let above: Vec<_> = layout.joints_above(body).filter(|joint| !is_welded_to_world(joint)).collect();
            let mass = Mass::of(&layout.bodies[body]);
            if above.is_empty() {
                links.push(Link::base(body, pose(body), mass));
            }
            for &id in &above {
                let (joint, is_last) = (&layout.joints[id], Some(&id) == above.last());
                links.push(Link {
                    body: is_last.then_some(body),
                    parent: parent.replace(links.len()),
                    joint: Some(id),
                    kind: joint.kind(),
                    placement: placement(id),
                    reference: joint.reference,
                    limits: joint.limits,
                    armature: joint.armature,
                    mimic: None,
                    mass: if is_last { mass } else { Mass::NONE },
                });
            }
            let below = layout.tree_joints_of(body).map(|joint| layout.ends(joint).1).filter(|&child| child != body);
            let children: BTreeSet<_> = below.collect();
            unvisited.extend(children.into_iter().rev().map(|child| (child, Some(links.len() - 1))));
        }

        let by_joint: HashMap<_, _> =
            links.iter().zip(0..).filter_map(|(it, index)| Some((it.joint?, index))).collect();
        for link in &mut links {
            link.mimic = link.joint.and_then(|joint| {
                let (leader, mimic) = (layout.leader_of(joint)?, layout.joints[joint].mimic.as_ref()?);
                Some(Mimic { link: *by_joint.get(&leader)?, multiplier: mimic.multiplier(), offset: mimic.offset })
            });
            // They follow from the leader's. Where a file makes the two disagree, they would fight.
            link.limits = link.limits.filter(|_| link.mimic.is_none());
        }
        Self { links }
    }

    pub fn link_of_body(&self, body: u32) -> Option<usize> {
        self.links.iter().position(|link| link.body == Some(body))
    }

    pub fn link_of_joint(&self, joint: u32) -> Option<usize> {
        self.links.iter().position(|link| link.joint == Some(joint))
    }

    /// The link itself, its parent, and so on.
    pub fn lineage(&self, link: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(link), |&link| self.links[link].parent)
    }

    pub fn positions(&self) -> Vec<f64> {
        self.links.iter().map(|link| link.placement.position).collect()
    }

    pub fn velocities(&self) -> Vec<f64> {
        self.links.iter().map(|link| link.placement.velocity).collect()
    }

    /// How a link follows the first joint up its chain of mimics that `is_source`, if any is.
    pub fn source_of(&self, link: usize, is_source: impl Fn(usize) -> bool) -> Option<Mimic> {
        let further = |near: &Mimic| {
            let far = self.links[near.link].mimic?;
            let (multiplier, offset) = (near.multiplier * far.multiplier, near.multiplier * far.offset + near.offset);
            Some(Mimic { link: far.link, multiplier, offset })
        };
        let itself = Mimic { link, multiplier: 1.0, offset: 0.0 };
        std::iter::successors(Some(itself), further).find(|source| is_source(source.link))
    }

    /// Brings the joints that mimic the given ones into line. Offsets apply to positions, and not to their rates.
    pub fn follow(&self, values: &mut [f64], are_positions: bool, is_given: impl Fn(usize) -> bool) {
        for link in (0..values.len()).filter(|&link| !is_given(link)) {
            if let Some(source) = self.source_of(link, &is_given) {
                values[link] =
                    source.multiplier * values[source.link] + if are_positions { source.offset } else { 0.0 };
            }
        }
    }

    pub fn frames(&self, positions: &[f64]) -> Vec<Frames> {
        let mut frames: Vec<Frames> = Vec::with_capacity(self.links.len());
        for (link, position) in self.links.iter().zip(positions) {
            let Placement { parent_from_joint, child_from_joint, ball_rotation, .. } = link.placement;
            let joint = link.parent.map_or(parent_from_joint, |it| normalized(frames[it].link) * parent_from_joint);
            let moved = match link.kind {
                JointKind::Revolute => DPose3::from_rotation(DQuat::from_rotation_x(position - link.reference)),
                JointKind::Prismatic => DPose3::from_translation(DVec3::X * (position - link.reference)),
                _ => DPose3::from_rotation(ball_rotation),
            };
            let pose = if link.joint.is_some() { joint * moved * child_from_joint.inverse() } else { joint };
            frames.push(Frames { link: pose, joint });
        }
        frames
    }

    /// For each joint, the velocity of `point` and the angular velocity that a unit of its rate gives `link`.
    pub fn jacobian(&self, frames: &[Frames], link: usize, point: DVec3) -> Vec<[DVec3; 2]> {
        let mut columns = vec![[DVec3::ZERO; 2]; self.links.len()];
        for above in self.lineage(link) {
            let (axis, anchor) = (frames[above].axis(), frames[above].joint.translation);
            match self.links[above].kind {
                JointKind::Revolute => columns[above] = [axis.cross(point - anchor), axis],
                JointKind::Prismatic => columns[above] = [axis, DVec3::ZERO],
                _ => {}
            }
        }
        columns
    }
}
