//! What a world is made of and how it is joined, with nothing of its motion.
//!
//! Its maps are persistent, so a copy costs nothing. The door tries a list of commands on a copy before any is applied.

mod bulk;
mod removal;
mod saved;
mod table;
mod touching;

use std::collections::BTreeSet;
use std::sync::Arc;

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};
use tickd_proto::v1::{Actuator, Asset, Body, BodyKind, Joint, JointKind, Model, Scene, Sensor};
use tickd_proto::{Fault, FaultKind};

pub use self::bulk::Bulk;
pub use self::table::{Named, Table};
pub use self::touching::{Side, any_may_touch, passes_mujoco_filter};

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub bodies: Table<Body>,
    pub joints: Table<Joint>,
    pub actuators: Table<Actuator>,
    pub sensors: Table<Sensor>,
    pub models: Table<Model>,
    pub assets: RedBlackTreeMapSync<String, Arc<Asset>>,
    asset_bytes: usize,
    /// Pairs of a body and a joint that names it.
    attachments: RedBlackTreeSetSync<(u32, u32)>,
    /// Pairs of a joint and one that mimics it.
    followers: RedBlackTreeSetSync<(u32, u32)>,
}

/// Whether a joint of this kind has one coordinate.
pub fn has_position(joint: &Joint) -> bool {
    matches!(joint.kind(), JointKind::Revolute | JointKind::Prismatic)
}

impl Layout {
    /// Everything that was added since `earlier`, as a scene with no settings.
    pub fn scene_since(&self, earlier: &Self) -> Scene {
        let assets = self.assets.iter().filter(|(id, _)| !earlier.assets.contains_key(*id));
        Scene {
            bodies: self.bodies.copies_since(earlier.bodies.next_id()),
            joints: self.joints.copies_since(earlier.joints.next_id()),
            actuators: self.actuators.copies_since(earlier.actuators.next_id()),
            sensors: self.sensors.copies_since(earlier.sensors.next_id()),
            models: self.models.copies_since(earlier.models.next_id()),
            assets: assets.map(|(_, asset)| Asset::clone(asset)).collect(),
            ..Default::default()
        }
    }

    pub fn find_asset(&self, field: &str, id: &str) -> Result<&Arc<Asset>, Fault> {
        self.assets.get(id).ok_or_else(|| Fault::new(FaultKind::NotFound, "no such asset").within(field).with_text(id))
    }

    /// Its parent and child must be there. What it mimics may come later: see `couple`.
    pub fn add_joint(&mut self, joint: Joint) -> Result<u32, Fault> {
        let id = self.joints.add(joint)?;
        for body in self.bodies_of(id) {
            self.attachments.insert_mut((body, id));
        }
        Ok(id)
    }

    pub fn couple(&mut self, leader: u32, follower: u32) {
        self.followers.insert_mut((leader, follower));
    }

    /// A joint's parent, which is `None` for the world, and its child.
    pub fn ends(&self, joint: u32) -> (Option<u32>, u32) {
        let joint = &self.joints[joint];
        (self.bodies.id_of(&joint.parent), self.bodies.id_of(&joint.child).unwrap_or_default())
    }

    pub fn bodies_of(&self, joint: u32) -> impl Iterator<Item = u32> + use<> {
        let (parent, child) = self.ends(joint);
        parent.into_iter().chain([child])
    }

    /// In rising order of id.
    pub fn joints_of(&self, body: u32) -> impl Iterator<Item = u32> {
        paired_with(&self.attachments, body)
    }

    pub fn tree_joints_of(&self, body: u32) -> impl Iterator<Item = u32> {
        self.joints_of(body).filter(|&joint| !self.joints[joint].constraint)
    }

    /// The tree joints that a body hangs from: none, one, or several in series.
    pub fn joints_above(&self, body: u32) -> impl Iterator<Item = u32> {
        self.tree_joints_of(body).filter(move |&joint| self.joints[joint].child == self.bodies[body].name)
    }

    pub fn parent_of(&self, body: u32) -> Option<u32> {
        self.ends(self.joints_above(body).next()?).0
    }

    /// The body itself, its parent, and so on up its tree.
    pub fn lineage(&self, body: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(body), |&body| self.parent_of(body))
    }

    pub fn top_of(&self, body: u32) -> u32 {
        self.lineage(body).last().unwrap_or(body)
    }

    /// The nearest joint above a body that lets it move.
    pub fn moving_joint_above(&self, body: u32) -> Option<u32> {
        let mut joints = self.lineage(body).flat_map(|body| self.joints_above(body));
        joints.find(|&joint| self.joints[joint].kind() != JointKind::Fixed)
    }

    /// Whether its tree stands on a fixed body or hangs from the world.
    pub fn is_grounded(&self, body: u32) -> bool {
        let top = self.top_of(body);
        self.bodies[top].kind() == BodyKind::Fixed || self.joints_above(top).next().is_some()
    }

    /// Whether a joint fixes something to this kinematic body that can go wherever it is put.
    pub fn carries(&self, body: u32, joint: u32) -> bool {
        let (parent, child) = self.ends(joint);
        parent == Some(body)
            && self.joints[joint].kind() == JointKind::Fixed
            && [body, child].map(|it| self.bodies[it].kind()) == [BodyKind::Kinematic, BodyKind::Dynamic]
            && !self.is_grounded(child)
            && self.moving_joint_above(child).is_none()
    }

    /// Every body that fixed joints tie to this one, constraints included, and itself.
    pub fn fixed_to(&self, body: u32) -> BTreeSet<u32> {
        let (mut found, mut unexplored) = (BTreeSet::from([body]), vec![body]);
        while let Some(body) = unexplored.pop() {
            let welds = self.joints_of(body).filter(|&joint| self.joints[joint].kind() == JointKind::Fixed);
            unexplored.extend(welds.flat_map(|joint| self.bodies_of(joint)).filter(|&body| found.insert(body)));
        }
        found
    }

    /// A constraint that would be left behind if this body were put somewhere else.
    pub fn torn_by_moving(&self, body: u32) -> Option<u32> {
        let riders = self.joints_of(body).filter(|&joint| self.carries(body, joint)).map(|joint| self.ends(joint).1);
        let moved: BTreeSet<_> = self.mechanisms(riders.chain([body])).into_iter().flatten().collect();
        moved.iter().flat_map(|&body| self.joints_of(body)).find(|&id| {
            let (joint, (parent, child)) = (&self.joints[id], self.ends(id));
            let is_whole = parent.is_some_and(|parent| moved.contains(&parent)) && moved.contains(&child);
            joint.constraint && joint.kind() != JointKind::Spring && !is_whole
        })
    }

    pub fn leader_of(&self, joint: u32) -> Option<u32> {
        self.joints.id_of(&self.joints[joint].mimic.as_ref()?.joint)
    }

    /// Whether two tree joints can be simulated in one set of coordinates.
    pub fn can_couple(&self, joint: u32, other: u32) -> bool {
        let (a, b) = (self.ends(joint).1, self.ends(other).1);
        self.top_of(a) == self.top_of(b) || self.is_grounded(a) && self.is_grounded(b)
    }

    /// Every body that tree joints and mimics tie to this one, and itself.
    pub fn mechanism(&self, body: u32) -> BTreeSet<u32> {
        let (mut found, mut unexplored) = (BTreeSet::from([body]), vec![body]);
        while let Some(body) = unexplored.pop() {
            for joint in self.tree_joints_of(body) {
                let tied = paired_with(&self.followers, joint).chain(self.leader_of(joint)).chain([joint]);
                unexplored.extend(tied.flat_map(|joint| self.bodies_of(joint)).filter(|&body| found.insert(body)));
            }
        }
        found
    }

    /// The mechanisms that hold these bodies, each once. A body with no tree joint is one by itself.
    pub fn mechanisms(&self, bodies: impl IntoIterator<Item = u32>) -> Vec<BTreeSet<u32>> {
        let (mut seen, mut mechanisms) = (BTreeSet::new(), Vec::new());
        for body in bodies {
            if !seen.contains(&body) && self.bodies.get(body).is_some() {
                let mechanism = self.mechanism(body);
                seen.extend(mechanism.iter().copied());
                mechanisms.push(mechanism);
            }
        }
        mechanisms
    }
}

fn paired_with(pairs: &RedBlackTreeSetSync<(u32, u32)>, first: u32) -> impl Iterator<Item = u32> {
    pairs.range((first, 0)..=(first, u32::MAX)).map(|&(_, second)| second)
}
